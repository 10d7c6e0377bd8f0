"""Policy: which apps a person lets a caller use, and the error for going beyond a limit."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deskhand.core.errors import Code, DeskhandError, Kind

ASK_THE_PERSON = "Only the person who set the limit can lift it."


class AppLimit(NamedTuple):
    """An empty `allow` allows all. Deny beats allow."""

    allow: Sequence[str]
    deny: Sequence[str]

    def allows(self, *names: str) -> bool:
        """Whether --allow-app has one of these names."""
        return not _folded(self.allow).isdisjoint(_folded(names))

    def denies(self, *names: str) -> bool:
        return not _folded(self.deny).isdisjoint(_folded(names))

    def permits(self, *names: str) -> bool:
        """For an app that goes by all these names."""
        return (not self.allow or self.allows(*names)) and not self.denies(*names)


def denied(limit: str, message: str, suggestion: str = ASK_THE_PERSON) -> DeskhandError:
    """It carries no recovery hint, since no retry and no option of the caller's can help."""
    return DeskhandError(
        Code.POLICY_DENIED, message, suggestion, kind=Kind.LIMIT, limit=limit, retryable=False
    )


def off_limits(subject: str) -> DeskhandError:
    """`subject` must hold nothing that was read from the app."""
    return denied(
        "apps",
        f"{subject} is outside the limits set with --allow-app and --deny-app",
        f"`list-windows` shows the apps that may be used. {ASK_THE_PERSON}",
    )


def not_secure(subject: str) -> DeskhandError:
    return denied(
        "secrets",
        f"A secret goes only into a secure field, and {subject} is not one",
        "Nothing was sent. Choose a field marked secure, or turn off its 'show password'. "
        "Some are marked only once they hold text: `set-value` an x, and try again.",
    )


def _folded(names: Iterable[str]) -> set[str]:
    return {name.casefold().removesuffix(".desktop") for name in names}
