"""The clipboard of Windows. This has run under Wine, and never on Windows."""

import contextlib
import ctypes
import io
import struct
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.request import url2pathname

from PIL import BmpImagePlugin, Image

from deskhand.backends.portable.systems import win32
from deskhand.backends.protocol import Clip, ClipKind, Secret
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind

assert sys.platform == "win32"

user, kernel, shell = win32.user, win32.kernel, win32.shell

_DIB, _TEXT, _FILES = 8, 13, 15
_PNG = user.RegisterClipboardFormatW("PNG")
# Password managers add one of these.
_SECRET_HINTS = [
    user.RegisterClipboardFormatW(name)
    for name in ("ExcludeClipboardContentFromMonitorProcessing", "Clipboard Viewer Ignore")
]
_MESSAGE_ONLY = -3
_MOVEABLE = 2
_HOW_MANY = 0xFFFFFFFF
_LONGEST_PATH = 32_768
# DROPFILES: the list starts after these 20 bytes, and is in UTF-16.
_DROP_HEADER = struct.pack("<IiiII", 20, 0, 0, 0, 1)
_PNG_END = b"IEND\xaeB`\x82"
_RETRY_SECONDS = 0.01


class WindowsClipboard:
    def read(self, kinds: Sequence[ClipKind], deadline: Deadline) -> Clip | None:
        readers = {"text": _text, "image": _image, "file_urls": _file_urls}
        with _opened(deadline):
            if any(map(user.IsClipboardFormatAvailable, _SECRET_HINTS)):
                raise Secret
            found = ((kind, readers[kind]()) for kind in kinds)
            return next(
                (Clip(kind, content) for kind, content in found if content is not None), None
            )

    def is_empty(self) -> bool:
        return not user.CountClipboardFormats()

    def replace(self, clip: Clip | None, deadline: Deadline) -> None:
        forms = _forms(clip) if clip else {}
        with _opened(deadline):
            if not user.EmptyClipboard():
                raise ctypes.WinError(ctypes.get_last_error())
            for form, content in forms.items():
                _put(form, content)


@contextlib.contextmanager
def _opened(deadline: Deadline) -> Iterator[None]:
    """Only a window can own the clipboard. What it has put there outlives it."""
    owner = user.CreateWindowExW(0, "STATIC", None, 0, 0, 0, 0, 0, _MESSAGE_ONLY, None, None, None)
    try:
        while not user.OpenClipboard(owner):
            if deadline.expired:
                raise DeskhandError(
                    Code.TIMEOUT,
                    "Another program keeps the clipboard open",
                    "Try again, or raise --timeout-ms.",
                    kind=Kind.DEADLINE,
                )
            time.sleep(_RETRY_SECONDS)
        try:
            yield
        finally:
            user.CloseClipboard()
    finally:
        user.DestroyWindow(owner)


def _forms(clip: Clip) -> dict[int, bytes]:
    if clip.kind == "text":
        return {_TEXT: (clip.content.decode() + "\0").encode("utf-16-le")}
    if clip.kind == "file_urls":
        paths = (
            url2pathname(url.removeprefix("file:")) for url in clip.content.decode().split("\n")
        )
        return {_FILES: _DROP_HEADER + ("\0".join(paths) + "\0\0").encode("utf-16-le")}
    # Older programs take only a bitmap.
    bitmap = io.BytesIO()
    Image.open(io.BytesIO(clip.content)).convert("RGB").save(bitmap, "DIB")
    return {_PNG: clip.content, _DIB: bitmap.getvalue()}


def _text() -> bytes | None:
    data = _get(_TEXT)
    return data and data.decode("utf-16-le", "replace").partition("\0")[0].encode()


def _image() -> bytes | None:
    if png := _get(_PNG):
        # A block of memory may be longer than what was put in it.
        return b"".join(png.rpartition(_PNG_END)[:2]) or png
    if bitmap := _get(_DIB):
        converted = io.BytesIO()
        BmpImagePlugin.DibImageFile(io.BytesIO(bitmap)).save(converted, "PNG")
        return converted.getvalue()
    return None


def _file_urls() -> bytes | None:
    drop, urls = user.GetClipboardData(_FILES), []
    path = ctypes.create_unicode_buffer(_LONGEST_PATH)
    for index in range(shell.DragQueryFileW(drop, _HOW_MANY, None, 0) if drop else 0):
        shell.DragQueryFileW(drop, index, path, _LONGEST_PATH)
        urls.append(Path(path.value).absolute().as_uri())
    return "\n".join(urls).encode() or None


def _get(form: int) -> bytes | None:
    block = user.GetClipboardData(form)
    if not (address := block and kernel.GlobalLock(block)):
        return None
    try:
        return ctypes.string_at(address, kernel.GlobalSize(block))
    finally:
        kernel.GlobalUnlock(block)


def _put(form: int, content: bytes) -> None:
    block = kernel.GlobalAlloc(_MOVEABLE, len(content))
    if address := block and kernel.GlobalLock(block):
        ctypes.memmove(address, content, len(content))
        kernel.GlobalUnlock(block)
    # From here on the block is the system's.
    if not (address and user.SetClipboardData(form, block)):
        failure = ctypes.WinError(ctypes.get_last_error())
        kernel.GlobalFree(block)
        raise failure
