"""Real keys reach the app as they were written."""

from deskhand.conformance.trial import Trial, expect_verified


def combinations(trial: Trial) -> None:
    trial.show_pad()
    for combo, seen in (("ctrl+shift+k", "ctrl+shift+k"), ("f5", "f5"), ("escape", "esc")):
        trial.headed("press", combo=combo)
        trial.saw("key down", seen)


def text(trial: Trial) -> None:
    _types(trial, " Lovelace, 1815!")


def text_beyond_the_layout(trial: Trial) -> None:
    _types(trial, " é漢")


def held(trial: Trial) -> None:
    trial.show_pad()
    trial.headed("focus-window")
    trial.headed("key-down", combo="shift")
    try:
        trial.headed("press", combo="f5")
        trial.saw("key down", "shift+f5")
    finally:
        trial.headed("key-up", combo="shift")
    trial.headed("press", combo="f6")
    trial.saw("key down", "f6")


def _types(trial: Trial, text: str) -> None:
    trial.show_form()
    expect_verified(trial.headed("type", "textfield:Name", text=text))
    trial.saw("Name", "Ada" + text)


CHECKS = (combinations, text, text_beyond_the_layout, held)
