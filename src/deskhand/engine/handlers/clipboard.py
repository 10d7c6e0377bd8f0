"""The clipboard commands. The caller reads and writes the files."""

import base64
import struct
import sys
from urllib.parse import unquote, urlsplit

from deskhand.backends.protocol import Route
from deskhand.backends.services import Clip, ClipKind, Secret
from deskhand.core.errors import Code, DeskhandError, Json, invalid
from deskhand.engine.acting.outcome import Outcome
from deskhand.engine.job import Handler, Job
from deskhand.engine.journaling import keeping
from deskhand.spec.services import IMAGE_PREFIX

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


async def clipboard_get(job: Job) -> Json:
    wanted = job.args["format"]
    absent = {"type": wanted.replace("-", "_"), "found": False}
    try:
        clip = await job.backend.services.clipboard.read(_KINDS[wanted], job.deadline)
    except Secret:
        return absent | {"withheld": True, "note": "Its owner marks the content as a password."}
    return {"type": clip.kind, **_describe(clip)} if clip else absent


async def clipboard_set(job: Job) -> Json:
    clip, clipboard = _given(job.args), job.backend.services.clipboard
    async with job.lease.held(job.deadline), keeping.clipboard(job):
        outcome = await _change(job, await clipboard.write(clip, job.deadline))
        outcome.more["type"] = clip.kind
        try:
            found = await clipboard.read([clip.kind], job.deadline.at_least(_READ_BACK_MS))
        except Secret:
            found = None
    if found != clip:
        raise outcome.contradicted("The clipboard does not hold what was written", _RIVAL)
    outcome.verified("clipboard_content")
    return outcome.to_json()


async def clipboard_clear(job: Job) -> Json:
    clipboard = job.backend.services.clipboard
    async with job.lease.held(job.deadline), keeping.clipboard(job):
        outcome = await _change(job, await clipboard.clear(job.deadline))
        if not await clipboard.is_empty(job.deadline):
            raise outcome.contradicted("The clipboard was filled again at once", _RIVAL)
    outcome.verified("clipboard_content")
    return outcome.to_json()


async def _change(job: Job, route: Route) -> Outcome:
    outcome = Outcome(job)
    outcome.more["target"] = {"kind": "clipboard"}
    if not await outcome.send(route):
        raise DeskhandError(
            Code.ACTION_FAILED,
            "The clipboard could not be taken over",
            "Try again; `deskhand doctor` checks the display.",
        )
    return outcome


def _given(args: Json) -> Clip:
    urls, image = args["file_url"], args["image"]
    if urls and all(url.startswith("file:") for url in urls):
        return Clip("file_urls", "\n".join(urls).encode())
    if image and image.startswith(IMAGE_PREFIX):
        png = base64.b64decode(image.removeprefix(IMAGE_PREFIX))
        if _png_size(png) is None:
            raise invalid("--image is not a complete PNG file", "Convert it to PNG first.")
        return Clip("image", png)
    # The caller turns paths into URLs, except when it is reading standard input instead.
    if urls or image or args["text"] is None:
        raise invalid("--stdin cannot be used with --image or --file-url", "Give one of them.")
    return Clip("text", args["text"].encode())


def _describe(clip: Clip) -> Json:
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


HANDLERS: dict[str, Handler] = {
    "clipboard-get": clipboard_get,
    "clipboard-set": clipboard_set,
    "clipboard-clear": clipboard_clear,
}
