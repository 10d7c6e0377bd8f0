"""Commands about the clipboard, notifications, the tray and the cursor overlay."""

from typing import Any

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import STDIN, timeout_ms

MAX_IMAGE_BYTES = 32 * 1024 * 1024
# The caller reads the file, and gives the engine this and its base64 in place of the path.
IMAGE_PREFIX = "data:image/png;base64,"

_TIMEOUT = timeout_ms(5000)
_FROM_APP = Arg("app", "text", "Part of the sending app's name.")
_INDEX = Arg("index", "int", "From list-notifications.", positional=True, required=True, minimum=1)
_EXPECTED = (
    Arg("expected_app", "text", "Its whole app_name. Give this, or the title.", literal=True),
    Arg("expected_title", "text", "Its whole title.", literal=True),
)


def _ignored(name: str, kind: Any, default: object = None) -> Arg:
    return Arg(name, kind, "Accepted and ignored.", default)


_CLIPBOARD = (
    Command(
        "clipboard-get",
        "Read the clipboard.",
        (
            Arg(
                "format",
                "text",
                "What to read; auto tries files, then an image, then text.",
                "text",
                choices=("text", "auto", "image", "file-urls"),
            ),
            Arg("out", "path", "Where to save an image. Without it, in the state folder."),
            _TIMEOUT,
        ),
    ),
    Command(
        "clipboard-set",
        "Put files, an image or text on the clipboard: the first of these that is given.",
        (
            Arg("text", "text", "The text.", positional=True, maximum=128 * 1024, literal=True),
            STDIN,
            Arg("image", "path", "A PNG file.", maximum=MAX_IMAGE_BYTES * 3 // 2),
            Arg("file_url", "path", "A file or folder, as a file manager copies it.", repeats=True),
            timeout_ms(10_000),
        ),
        mutates=True,
        exclusive=(("text", "stdin"),),
    ),
    Command("clipboard-clear", "Empty the clipboard.", (_TIMEOUT,), mutates=True),
)

_NOTIFICATIONS = (
    Command(
        "list-notifications",
        "List the notifications, the newest first.",
        (
            _FROM_APP,
            Arg("text", "text", "Part of the title or body."),
            Arg("limit", "int", "List at most this many."),
            _TIMEOUT,
        ),
    ),
    Command(
        "dismiss-notification",
        "Dismiss one notification.",
        (_INDEX, *_EXPECTED, _FROM_APP, _TIMEOUT),
        mutates=True,
    ),
    Command(
        "dismiss-all-notifications",
        "Dismiss every notification, or those of one app.",
        (_FROM_APP, _TIMEOUT),
        mutates=True,
    ),
    Command(
        "notification-action",
        "Press a button of a notification.",
        (
            _INDEX,
            Arg("action", "text", "The button's label.", positional=True, required=True),
            *_EXPECTED,
            _TIMEOUT,
        ),
        mutates=True,
    ),
)

_TRAY = (
    Command(
        "open-system-surface",
        "Reach a part of the desktop's shell, and list what it holds.",
        (Arg("surface", "text", "Which: system-tray.", required=True), _TIMEOUT),
        mutates=True,
    ),
    Command("list-tray", "List the tray's items and their menus.", (_TIMEOUT,)),
    Command(
        "tray-action",
        "Activate a tray item, or choose an entry of its menu.",
        (
            Arg("item", "text", "Its id, name or title.", positional=True, required=True),
            Arg("entry", "text", "The entry's path, such as 'Status > Away'.", positional=True),
            _TIMEOUT,
        ),
        mutates=True,
    ),
)

_OVERLAY = (
    Command(
        "cursor-overlay enable",
        "Mark on the screen where this session acts.",
        (
            Arg("multi_agent", "flag", "Give each --agent-id a colour of its own."),
            Arg("accent", "text", "The ring's colour, as #RRGGBB.", "#4299FF"),
            Arg("rim", "text", "The colour of its edges.", "#111318"),
            Arg("fill", "text", "The colour of a dot in its centre. Without it there is none."),
            Arg("size", "number", "Its scale, from 0.25 to 8.", 1.0),
            _ignored("label", "text"),
            _ignored("max_words", "int", 6),
            _ignored("no_ripple", "flag"),
            _ignored("no_highlight", "flag"),
            _ignored("image", "path"),
            _ignored("hotspot", "text"),
            _ignored("pointer_image", "path"),
            _ignored("pointer_hotspot", "text"),
            _ignored("travel_ms", "text"),
            _ignored("bow", "number"),
            _ignored("overshoot", "number"),
            _ignored("tremor", "number"),
            _ignored("dwell_ms", "int"),
            _ignored("motion_seed", "int")._replace(maximum=2**64 - 1),
        ),
        mutates=True,
    ),
    Command("cursor-overlay disable", "Stop marking where this session acts.", mutates=True),
)

COMMANDS = (*_CLIPBOARD, *_NOTIFICATIONS, *_TRAY, *_OVERLAY)
