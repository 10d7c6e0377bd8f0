"""The pasteboard of macOS. This has never run. Only its names were checked, against pyobjc's."""

import importlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from deskhand.backends.protocol import Clip, ClipKind, Secret
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError

# pyobjc makes its names at run time, and has no types.
AppKit, objc = map(importlib.import_module, ("AppKit", "objc"))

_TYPES = {
    "text": AppKit.NSPasteboardTypeString,
    "image": AppKit.NSPasteboardTypePNG,
    "file_urls": AppKit.NSPasteboardTypeFileURL,
}
# Password managers add this, by the convention of nspasteboard.org.
_SECRET_HINT = "org.nspasteboard.ConcealedType"


class MacClipboard:
    def read(self, kinds: Sequence[ClipKind], deadline: Deadline) -> Clip | None:
        readers = {"text": _text, "image": _image, "file_urls": _file_urls}
        with objc.autorelease_pool():
            board = AppKit.NSPasteboard.generalPasteboard()
            if _SECRET_HINT in (board.types() or ()):
                raise Secret
            found = ((kind, readers[kind](board)) for kind in kinds)
            return next(
                (Clip(kind, content) for kind, content in found if content is not None), None
            )

    def is_empty(self) -> bool:
        with objc.autorelease_pool():
            return not AppKit.NSPasteboard.generalPasteboard().types()

    def replace(self, clip: Clip | None, deadline: Deadline) -> None:
        with objc.autorelease_pool():
            items = _items(clip) if clip else []
            board = AppKit.NSPasteboard.generalPasteboard()
            board.clearContents()
            if items and not board.writeObjects_(items):
                raise DeskhandError(
                    Code.ACTION_FAILED, "The pasteboard did not take the content", "Try again."
                )


def _items(clip: Clip) -> list[Any]:
    """Each file is an item of its own."""
    items = []
    for part in clip.content.split(b"\n") if clip.kind == "file_urls" else [clip.content]:
        item = AppKit.NSPasteboardItem.alloc().init()
        item.setData_forType_(
            AppKit.NSData.dataWithBytes_length_(part, len(part)), _TYPES[clip.kind]
        )
        items.append(item)
    return items


def _text(board: Any) -> bytes | None:
    text = board.stringForType_(_TYPES["text"])
    return None if text is None else str(text).encode(errors="replace")


def _image(board: Any) -> bytes | None:
    if png := board.dataForType_(_TYPES["image"]):
        return bytes(png)
    if tiff := board.dataForType_(AppKit.NSPasteboardTypeTIFF):
        converted = io.BytesIO()
        Image.open(io.BytesIO(bytes(tiff))).convert("RGBA").save(converted, "PNG")
        return converted.getvalue()
    return None


def _file_urls(board: Any) -> bytes | None:
    urls = []
    for item in board.pasteboardItems() or ():
        url = str(item.stringForType_(_TYPES["file_urls"]) or "")
        # The Finder refers to a file by its id.
        if url.startswith("file:///.file/id="):
            path = AppKit.NSURL.URLWithString_(url).path()
            url = Path(str(path)).as_uri() if path else ""
        urls.append(url)
    return "\n".join(filter(None, urls)).encode() or None
