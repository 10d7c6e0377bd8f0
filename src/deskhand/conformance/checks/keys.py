"""Keyboard checks: real keys reach the app as they were written."""

from deskhand.conformance.harness import Harness, expect_verified


def combinations(harness: Harness) -> None:
    harness.show_pad()
    for combo, seen in (("ctrl+shift+k", "ctrl+shift+k"), ("f5", "f5"), ("escape", "esc")):
        harness.headed("press", combo=combo)
        harness.saw("key down", seen)


def text(harness: Harness) -> None:
    _types(harness, " Lovelace, 1815!")


def text_beyond_the_layout(harness: Harness) -> None:
    _types(harness, " é漢")


def held(harness: Harness) -> None:
    harness.show_pad()
    harness.headed("focus-window")
    harness.headed("key-down", combo="shift")
    try:
        harness.headed("press", combo="f5")
        harness.saw("key down", "shift+f5")
    finally:
        harness.headed("key-up", combo="shift")
    harness.headed("press", combo="f6")
    harness.saw("key down", "f6")


def _types(harness: Harness, text: str) -> None:
    harness.show_form()
    expect_verified(harness.headed("type", "textfield:Name", text=text))
    harness.saw("Name", "Ada" + text)


CHECKS = (combinations, text, text_beyond_the_layout, held)
