"""Clipboard checks: apps paste what was set. What it held is put back after each check."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import TypedDict

from PIL import Image

from deskhand.conformance.harness import Harness, Refused, expect_verified
from deskhand.spec import COMMANDS
from deskhand.spec.services import MAX_IMAGE_BYTES, ClipboardReply

_TEXT = "Zoë 漢字 🙂"
_COMMAND_KEY = "meta" if sys.platform == "darwin" else "ctrl"


class _Content(TypedDict, total=False):
    """Arguments for `clipboard-set`: one of them, or none for an empty clipboard."""

    text: str
    image: str
    file_url: list[str]


def text(harness: Harness) -> None:
    with _borrowed(harness):
        expect_verified(harness.run("clipboard-set", text=_TEXT))
        _pastes(harness, "text", _TEXT)
        expect_verified(harness.run("clipboard-clear"))
        _pastes(harness, "text", "")


def copied(harness: Harness) -> None:
    harness.show_form()
    harness.headed("focus", "textfield:Name")
    with _borrowed(harness):
        for key in "ac":
            harness.headed("press", combo=f"{_COMMAND_KEY}+{key}")
        harness.becomes("The clipboard", lambda: harness.run("clipboard-get").get("text"), "Ada")


def image(harness: Harness) -> None:
    with _borrowed(harness) as folder:
        path = os.path.join(folder, "patch.png")
        Image.new("RGB", (3, 2), "#336699").save(path)
        expect_verified(harness.run("clipboard-set", image=path))
        _pastes(harness, "image", "#336699")


def files(harness: Harness) -> None:
    with _borrowed(harness) as folder:
        path = os.path.join(folder, "a é.txt")
        open(path, "w").close()
        expect_verified(harness.run("clipboard-set", file_url=[path]))
        _pastes(harness, "files", [path.replace(os.sep, "/")])


def _pastes(harness: Harness, kind: str, wanted: object) -> None:
    harness.becomes(
        f"The {kind} that the app pastes", lambda: harness.app.tell("pasted")[kind], wanted
    )


@contextlib.contextmanager
def _borrowed(harness: Harness) -> Iterator[str]:
    """Yields a scratch folder. What could not be put back is never taken."""
    if harness.on_wayland:
        # Only the window with the focus is shown the clipboard.
        harness.headed("focus-window")
    with tempfile.TemporaryDirectory() as scratch:
        folder = os.path.realpath(scratch)
        held = harness.run("clipboard-get", format="auto", out=os.path.join(folder, "kept.png"))
        content = _to_put_back(harness, held)
        try:
            yield folder
        finally:
            harness.run("clipboard-set" if content else "clipboard-clear", None, **content)


def _to_put_back(harness: Harness, held: ClipboardReply) -> _Content:
    limit = next(arg.maximum for arg in COMMANDS["clipboard-set"].args if arg.name == "text")
    if "text" in held and len(held["text"].encode()) <= (limit or 0) and "\0" not in held["text"]:
        return {"text": held["text"]}
    if "path" in held and os.path.getsize(held["path"]) <= MAX_IMAGE_BYTES:
        return {"image": held["path"]}
    if "file_urls" in held and all(map(os.path.exists, held["file_urls"])):
        return {"file_url": held["file_urls"]}
    if held.get("found") is False and not held.get("withheld") and not harness.app.tell("formats"):
        return {}
    raise Refused("The clipboard holds something that could not be put back; copy a word first")


CHECKS = (text, copied, image, files)
