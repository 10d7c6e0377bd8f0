"""Suite runner: selects checks, runs them, and gives a verdict on each."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, NotRequired, TypedDict

from deskhand.conformance.checks import CHECKS
from deskhand.conformance.harness import Failed, Harness, Refused, is_refusal
from deskhand.conformance.oracle import Silent
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, invalid

Status = Literal["passed", "failed", "refused"]


class VerdictJson(TypedDict):
    check: str
    status: Status
    reason: NotRequired[str]
    ms: int


class Verdict(NamedTuple):
    check: str
    status: Status
    reason: str | None
    ms: int

    def to_json(self) -> VerdictJson:
        if self.reason is None:
            return {"check": self.check, "status": self.status, "ms": self.ms}
        return {"check": self.check, "status": self.status, "reason": self.reason, "ms": self.ms}


def chosen(only: Sequence[str]) -> list[str]:
    """The checks that these names of groups or checks mean. With none, all."""
    groups = {name: name.partition(".")[0] for name in CHECKS}
    for name in only:
        if name not in groups and name not in groups.values():
            known = ", ".join(dict.fromkeys(groups.values()))
            raise invalid(f"There is no check {name!r}", f"Name a check or a group: {known}.")
    return [name for name, group in groups.items() if not only or {name, group} & set(only)]


def run(harness: Harness, names: Sequence[str]) -> Iterator[Verdict]:
    _await_tree(harness)
    for name in names:
        clock = Deadline(0)
        yield Verdict(name, *_judge(harness, CHECKS[name]), clock.elapsed_ms)


def _await_tree(harness: Harness) -> None:
    """Without it every check would be refused, and that must not pass for a result."""
    try:
        harness.until(lambda: harness.window()["accessible"], "Its window shows no tree")
    except Failed as failure:
        raise DeskhandError(
            Code.WINDOW_NOT_FOUND,
            f"The app that the checks work on is running, but cannot be read. {failure}",
            "`deskhand doctor` names what is missing.",
        ) from None


def _judge(harness: Harness, check: Callable[[Harness], None]) -> tuple[Status, str | None]:
    try:
        harness.app.reset()
        check(harness)
    except Refused as refusal:
        return "refused", str(refusal)
    except DeskhandError as error:
        return "refused" if is_refusal(error) else "failed", f"{error.code}: {error.message}"
    except (Failed, Silent) as failure:
        return "failed", str(failure)
    except (LookupError, TypeError, ValueError) as surprise:
        return "failed", f"A reply has an unexpected shape: {surprise!r}"
    return "passed", None
