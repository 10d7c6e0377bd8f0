"""A wait ends when its condition holds, and not before."""

from deskhand.conformance.trial import Trial, expect, expect_equal
from deskhand.core.errors import Code

_SOON_MS = 150


def text(trial: Trial) -> None:
    trial.show_form()
    trial.app.tell("finish", _SOON_MS)
    trial.run("wait", text="Finished")
    trial.app.tell("about")
    expect(trial.app.events("finished"), "The wait ended before the text was there")


def actionable(trial: Trial) -> None:
    trial.show_form()
    [late] = trial.refs("button", "Late")
    trial.app.tell("finish", _SOON_MS)
    trial.run("click", late)
    trial.clicked_only("Late")


def window(trial: Trial) -> None:
    trial.app.tell("second", "Latecomer", False, _SOON_MS)
    found = trial.run("wait", window="Latecomer")["window"]
    expect_equal(
        "The window", (found["title"], found["pid"]), ("Latecomer", trial.app.about["pid"])
    )


def timeout(trial: Trial) -> None:
    trial.show_form()
    trial.fails(Code.TIMEOUT, "wait", text="Finished", timeout=_SOON_MS)


CHECKS = (text, actionable, window, timeout)
