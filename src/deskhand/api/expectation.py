"""`expect`: assertions that wait."""

from deskhand.api.locator import Locator
from deskhand.core.errors import invalid

# As long as an action waits. The 30 s of `wait` would make every failing test slow.
_TIMEOUT_MS = 5000


class Expectation:
    """From `expect`. Each method returns once its condition holds, or raises TIMEOUT."""

    def __init__(self, locator: Locator) -> None:
        self._locator = locator

    def to_be_visible(self, *, timeout_ms: int = _TIMEOUT_MS) -> None:
        """Exactly one element matches, and it is on the screen."""
        self._wait("visible", timeout_ms)

    def to_be_enabled(self, *, timeout_ms: int = _TIMEOUT_MS) -> None:
        """Exactly one element matches, and it is not disabled."""
        self._wait("enabled", timeout_ms)

    def to_have_value(self, value: str, *, timeout_ms: int = _TIMEOUT_MS) -> None:
        """Exactly one element matches, and this is its whole value."""
        self._wait("value", timeout_ms, value)

    def to_be_gone(self, *, timeout_ms: int = _TIMEOUT_MS) -> None:
        """The app's window shows no match, or the app has ended."""
        locator = self._locator
        # --wait-for-gone searches a whole window, which would answer another question.
        if locator._within or locator._is_ref:
            raise invalid(
                f"to_be_gone takes a plain locator, not {locator!r}",
                'Name what should go by its own text, such as row="TEXT".',
            )
        locator._run(
            "snapshot", app=locator._app, wait_for_gone=locator._target, wait_timeout=timeout_ms
        )

    def _wait(self, predicate: str, timeout_ms: int, value: str | None = None) -> None:
        locator = self._locator
        locator._run(
            "wait",
            element=locator._target,
            app=locator._app,
            within=locator._within,
            predicate=predicate,
            value=value,
            timeout=timeout_ms,
        )


def expect(locator: Locator) -> Expectation:
    """Assert something of an element, as in `expect(field).to_have_value("42")`."""
    if not isinstance(locator, Locator):
        raise invalid(
            f"expect takes a Locator, not {type(locator).__name__}",
            """Write expect(app.locator('button="Save"')).""",
        )
    return Expectation(locator)
