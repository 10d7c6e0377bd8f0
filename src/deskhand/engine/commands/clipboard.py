"""The clipboard commands. The caller reads and writes the files."""

import base64
import struct
import sys
from urllib.parse import unquote, urlsplit

from deskhand.backends.protocol import Clip, ClipKind, Secret
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.engine.actions.outcome import Outcome, Verify
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.job import Job
from deskhand.engine.registry import handler
from deskhand.engine.undo import capture
from deskhand.spec.services import (
    IMAGE_PREFIX,
    ClipboardClear,
    ClipboardGet,
    ClipboardReply,
    ClipboardSet,
)

_KINDS: dict[str, tuple[ClipKind, ...]] = {
    "text": ("text",),
    "image": ("image",),
    "file-urls": ("file_urls",),
    "auto": ("file_urls", "image", "text"),
}
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_PNG_END = b"IEND\xaeB`\x82"
_READ_BACK_MS = 2000
_RIVAL = "Another program, such as a clipboard manager, took it. Look with clipboard-get."


@handler
async def clipboard_get(job: Job, args: ClipboardGet) -> ClipboardReply:
    absent: ClipboardReply = {"type": args.format.replace("-", "_"), "found": False}
    try:
        clip = await job.backend.services.clipboard.read(_KINDS[args.format], job.deadline)
    except Secret:
        return absent | {"withheld": True, "note": "Its owner marks the content as a password."}
    return {"type": clip.kind, **_describe(clip)} if clip else absent


@handler
async def clipboard_set(job: Job, args: ClipboardSet) -> ActionResult:
    return await _change(job, _given(args))


@handler
async def clipboard_clear(job: Job, args: ClipboardClear) -> ActionResult:
    return await _change(job, None)


async def write(outcome: Outcome, clip: Clip | None) -> Verify:
    """None empties the clipboard."""
    job = outcome.job
    clipboard = job.backend.services.clipboard
    plan = clipboard.write(clip, job.deadline) if clip else clipboard.clear(job.deadline)
    if not await outcome.send(await plan):
        raise DeskhandError(
            Code.ACTION_FAILED,
            "The clipboard could not be taken over",
            "Try again; `deskhand doctor` checks the display.",
        )

    async def verify() -> None:
        if clip is None and not await clipboard.is_empty(job.deadline):
            raise outcome.contradicted("The clipboard was filled again at once", _RIVAL)
        if clip and not await _holds(job, clip):
            raise outcome.contradicted("The clipboard does not hold what was written", _RIVAL)
        outcome.verified("clipboard_content")

    return verify


async def _change(job: Job, clip: Clip | None) -> ActionResult:
    outcome = Outcome(job)
    outcome.more["target"] = {"kind": "clipboard"}
    if clip:
        outcome.more["type"] = clip.kind
    subject = DesktopSubject(outcome, capture=capture.clipboard(job))
    return await perform(job, subject, lambda _: write(outcome, clip))


async def _holds(job: Job, clip: Clip) -> bool:
    patience = job.deadline.at_least(_READ_BACK_MS)
    try:
        return await job.backend.services.clipboard.read([clip.kind], patience) == clip
    except Secret:
        return False


def _given(args: ClipboardSet) -> Clip:
    urls, image = args.file_url, args.image
    if urls and all(url.startswith("file:") for url in urls):
        return Clip("file_urls", "\n".join(urls).encode())
    if image and image.startswith(IMAGE_PREFIX):
        png = base64.b64decode(image.removeprefix(IMAGE_PREFIX))
        if _png_size(png) is None:
            raise invalid("--image is not a complete PNG file", "Convert it to PNG first.")
        return Clip("image", png)
    # The caller turns paths into URLs, except when it is reading standard input instead.
    if urls or image or args.text is None:
        raise invalid("--stdin cannot be used with --image or --file-url", "Give one of them.")
    return Clip("text", args.text.encode())


def _describe(clip: Clip) -> ClipboardReply:
    if clip.kind != "image":
        text = clip.content.decode(errors="replace")
        if clip.kind == "text":
            return {"text": text}
        return {"file_urls": [_path(url) for url in text.split("\n")]}
    if (size := _png_size(clip.content)) is None:
        raise DeskhandError(
            Code.ACTION_FAILED,
            "What the clipboard's owner offers as a PNG is not one",
            "Copy the image again.",
        )
    return {"width": size[0], "height": size[1], "data": base64.b64encode(clip.content).decode()}


def _png_size(data: bytes) -> tuple[int, ...] | None:
    whole = data.startswith(_PNG_START) and _PNG_END in data
    return struct.unpack_from(">II", data, len(_PNG_START)) if whole else None


def _path(url: str) -> str:
    """A file on another host, or with a name that JSON cannot hold, stays a URL."""
    try:
        if sys.platform == "win32":
            from urllib.request import url2pathname

            return url2pathname(url.removeprefix("file:"))
        parts = urlsplit(url)
        return unquote(parts.path, errors="strict") if parts.netloc in ("", "localhost") else url
    except ValueError:
        return url
