"""The clipboard is shared with apps. What it held is put back after each check."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator

from PIL import Image

from deskhand.conformance.trial import Refused, Trial, expect_verified
from deskhand.core.errors import Json
from deskhand.spec import COMMANDS
from deskhand.spec.services import MAX_IMAGE_BYTES

_TEXT = "Zoë 漢字 🙂"
_COMMAND_KEY = "meta" if sys.platform == "darwin" else "ctrl"


def text(trial: Trial) -> None:
    with _borrowed(trial):
        expect_verified(trial.run("clipboard-set", text=_TEXT))
        _pastes(trial, "text", _TEXT)
        expect_verified(trial.run("clipboard-clear"))
        _pastes(trial, "text", "")


def copied(trial: Trial) -> None:
    trial.show_form()
    trial.headed("focus", "textfield:Name")
    with _borrowed(trial):
        for key in "ac":
            trial.headed("press", combo=f"{_COMMAND_KEY}+{key}")
        trial.becomes("The clipboard", lambda: trial.run("clipboard-get").get("text"), "Ada")


def image(trial: Trial) -> None:
    with _borrowed(trial) as folder:
        path = os.path.join(folder, "patch.png")
        Image.new("RGB", (3, 2), "#336699").save(path)
        expect_verified(trial.run("clipboard-set", image=path))
        _pastes(trial, "image", "#336699")


def files(trial: Trial) -> None:
    with _borrowed(trial) as folder:
        path = os.path.join(folder, "a é.txt")
        open(path, "w").close()
        expect_verified(trial.run("clipboard-set", file_url=[path]))
        _pastes(trial, "files", [path.replace(os.sep, "/")])


def _pastes(trial: Trial, kind: str, wanted: object) -> None:
    trial.becomes(f"The {kind} that the app pastes", lambda: trial.app.tell("pasted")[kind], wanted)


@contextlib.contextmanager
def _borrowed(trial: Trial) -> Iterator[str]:
    """Yields a scratch folder. What could not be put back is never taken."""
    if trial.on_wayland:
        # Only the window with the focus is shown the clipboard.
        trial.headed("focus-window")
    with tempfile.TemporaryDirectory() as scratch:
        folder = os.path.realpath(scratch)
        held = trial.run("clipboard-get", format="auto", out=os.path.join(folder, "kept.png"))
        content = _to_put_back(trial, held)
        try:
            yield folder
        finally:
            trial.run("clipboard-set" if content else "clipboard-clear", None, **content)


def _to_put_back(trial: Trial, held: Json) -> Json:
    limit = next(arg.maximum for arg in COMMANDS["clipboard-set"].args if arg.name == "text")
    if "text" in held and len(held["text"].encode()) <= (limit or 0) and "\0" not in held["text"]:
        return {"text": held["text"]}
    if "path" in held and os.path.getsize(held["path"]) <= MAX_IMAGE_BYTES:
        return {"image": held["path"]}
    if "file_urls" in held and all(map(os.path.exists, held["file_urls"])):
        return {"file_url": held["file_urls"]}
    if held.get("found") is False and not held.get("withheld") and not trial.app.tell("formats"):
        return {}
    raise Refused("The clipboard holds something that could not be put back; copy a word first")


CHECKS = (text, copied, image, files)
