"""Clipboard formats: the targets, MIME types and encodings of each kind of content."""

from deskhand.backends.protocol import Clip, ClipKind
from deskhand.core.errors import Code, DeskhandError, Kind

MAX_BYTES = 32 * 1024 * 1024
SECRET_HINT = "x-kde-passwordManagerHint"
_URI_LIST = "text/uri-list"
_COPIED_FILES = "x-special/gnome-copied-files"
_UTF8 = ("UTF8_STRING", "text/plain;charset=utf-8", "text/plain")
_LATIN1 = "STRING"

# Best first.
TARGETS: dict[ClipKind, tuple[str, ...]] = {
    "file_urls": (_URI_LIST, _COPIED_FILES),
    "image": ("image/png",),
    "text": (*_UTF8, _LATIN1),
}


def offers(clip: Clip) -> dict[str, bytes]:
    """The clip in each form that a pasting program may ask for."""
    if clip.kind == "file_urls":
        return {
            _URI_LIST: clip.content.replace(b"\n", b"\r\n") + b"\r\n",
            _COPIED_FILES: b"copy\n" + clip.content,
        }
    forms = dict.fromkeys(TARGETS[clip.kind], clip.content)
    if _LATIN1 in forms:
        try:
            forms[_LATIN1] = clip.content.decode().encode("latin-1")
        except UnicodeEncodeError:
            del forms[_LATIN1]
    return forms


def understand(kind: ClipKind, target: str, data: bytes) -> Clip | None:
    """None for a list of links with no file among them."""
    if kind == "file_urls":
        urls = [line for line in data.rstrip(b"\0").splitlines() if line.startswith(b"file:")]
        return Clip(kind, b"\n".join(urls)) if urls else None
    return Clip(kind, data.decode("latin-1").encode() if target == _LATIN1 else data)


def too_large() -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        f"The clipboard's content is over the limit of {MAX_BYTES} bytes",
        "Copy less, or have the app save it to a file.",
    )


def silent_owner() -> DeskhandError:
    return DeskhandError(
        Code.TIMEOUT,
        "The program that owns the clipboard did not hand over its content in time",
        "It may be stopped or busy. Raise --timeout-ms. `clipboard-set` replaces the content.",
        kind=Kind.DEADLINE,
    )
