"""Wait checks: a wait ends when its condition holds, and not before."""

from deskhand.conformance.harness import Harness, expect, expect_equal
from deskhand.core.errors import Code

_SOON_MS = 150


def text(harness: Harness) -> None:
    harness.show_form()
    harness.app.tell("finish", _SOON_MS)
    harness.run("wait", text="Finished")
    harness.app.tell("about")
    expect(harness.app.events("finished"), "The wait ended before the text was there")


def actionable(harness: Harness) -> None:
    harness.show_form()
    [late] = harness.refs("button", "Late")
    harness.app.tell("finish", _SOON_MS)
    harness.run("click", late)
    harness.clicked_only("Late")


def window(harness: Harness) -> None:
    harness.app.tell("second", "Latecomer", False, _SOON_MS)
    found = harness.run("wait", window="Latecomer")["window"]
    expect_equal(
        "The window", (found["title"], found["pid"]), ("Latecomer", harness.app.about["pid"])
    )


def timeout(harness: Harness) -> None:
    harness.show_form()
    harness.fails(Code.TIMEOUT, "wait", text="Finished", timeout=_SOON_MS)


CHECKS = (text, actionable, window, timeout)
