"""The caller's side of the clipboard commands: the files that they read, name and write."""

import base64
import os
import time
from pathlib import Path

from deskhand.core.errors import invalid
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import handler
from deskhand.dispatch.files import output_path
from deskhand.dispatch.remote import ask_engine
from deskhand.host import paths
from deskhand.host.folders import private_folder, remove_file, replace_file
from deskhand.spec.actions import ActionReply
from deskhand.spec.services import (
    IMAGE_PREFIX,
    MAX_IMAGE_BYTES,
    ClipboardGet,
    ClipboardReply,
    ClipboardSet,
)
from deskhand.spec.validation import UsageError

_KEPT_IMAGES = 32


@handler
def clipboard_get(caller: Caller, args: ClipboardGet) -> ClipboardReply:
    target = args.out and output_path(args.out)
    found = ask_engine(caller, args.replace(out=None))
    if "data" in found:
        target = target or _new_image_path(caller)
        replace_file(target, base64.b64decode(found.pop("data")))
        found["path"] = os.path.abspath(args.out or target)
    return found


@handler
def clipboard_set(caller: Caller, args: ClipboardSet) -> ActionReply:
    if args.file_url:
        args = args.replace(file_url=[_file_url(path) for path in args.file_url], image=None)
    elif args.image:
        args = args.replace(image=_image_url(args.image))
    elif args.text is None:
        raise UsageError("clipboard-set needs TEXT, --stdin, --image or --file-url", args.spec)
    return ask_engine(caller, args)


def _file_url(path: str) -> str:
    if not os.path.exists(path):
        raise invalid(f"{path} does not exist", "Give --file-url the path of a file or folder.")
    # Only the folder is resolved: copying a link must not copy what it points to.
    folder, name = os.path.split(path.rstrip(os.sep) or os.sep)
    return Path(os.path.normpath(os.path.join(os.path.realpath(folder), name))).as_uri()


def _image_url(path: str) -> str:
    if not os.path.isfile(path):
        raise invalid(f"{path} is not a file", "Give --image the path of a PNG.")
    with open(path, "rb") as file:
        content = file.read(MAX_IMAGE_BYTES + 1)
    if len(content) > MAX_IMAGE_BYTES:
        raise invalid(
            f"{path} is over the limit of {MAX_IMAGE_BYTES} bytes",
            "Scale it down, or copy it with --file-url.",
        )
    return IMAGE_PREFIX + base64.b64encode(content).decode()


def _new_image_path(caller: Caller) -> str:
    """Older images make room for it."""
    namespace = private_folder(paths.namespace(caller.home, caller.session))
    folder = Path(private_folder(f"{namespace}/{'clipboard' if caller.session else 'tmp'}"))
    for old in sorted(folder.glob("clipboard-*.png"), reverse=True)[_KEPT_IMAGES - 1 :]:
        remove_file(str(old))
    return f"{folder}/clipboard-{time.time_ns()}-{os.getpid()}.png"
