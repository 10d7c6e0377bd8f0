"""The recipe browser-tabs, which lists the titles of open browser tabs in a file."""

import re
from datetime import date
from pathlib import Path

from deskhand.core.errors import Code, DeskhandError
from deskhand.core.replies import WindowJson
from deskhand.tasks.recipes.builtin.moves import MovePlanner
from deskhand.tasks.recipes.context import Context, pattern_in
from deskhand.tasks.shapes import StepFields

# Chromium adds this to a tab's name, and the figure changes from one read to the next.
_MEMORY_NOTE = r" - (High m|M)emory usage - [\d.,]+ [KMG]B$"
_READ_MS = 30_000


def plan(context: Context) -> list[StepFields]:
    titles = [title for window in _browsers(context) for title in _tabs(context, window)]
    if not titles:
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND,
            "The browser shows no tabs",
            "It may have started with accessibility off: start it with `deskhand launch`.",
        )
    stem = f"tabs-{date.today()}"
    content = "# Open tabs\n\n" + "".join(f"- {_as_text(t)}\n" for t in dict.fromkeys(titles))
    for entry in context.entries():
        is_list = entry.name.startswith(stem) and entry.is_file(follow_symlinks=False)
        if is_list and Path(entry).read_bytes() == content.encode():
            return []
    path = MovePlanner(context.root).claim("", f"{stem}.md")
    return [{"kind": "fs.write", "path": path, "content": content}]


def _browsers(context: Context) -> list[WindowJson]:
    app, title = pattern_in(context, "app"), pattern_in(context, "title")
    windows: list[WindowJson] = [
        window
        for window in context.look("list-windows")
        if app.search(window["app_name"]) and title.search(window["title"])
    ]
    if not windows:
        raise DeskhandError(
            Code.WINDOW_NOT_FOUND,
            "No browser's window is open",
            "`list-windows` shows the open ones; see the inputs app and title.",
        )
    for window in windows:
        # A list that left a window out would pass for a whole one.
        if not window["accessible"]:
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED,
                f"The window {window['title']!r} of {window['app_name']} cannot be read",
                "Start the browser with `deskhand launch`, or leave it out with the input app.",
            )
    return sorted(windows, key=lambda window: window["id"])


def _tabs(context: Context, window: WindowJson) -> list[str]:
    which = {"app": window["app_name"], "window_id": window["id"]}
    found = context.look("find", **which, role="tab", limit=0, timeout_ms=_READ_MS)
    return [
        re.sub(_MEMORY_NOTE, "", tab["name"])
        for tab in found["matches"]
        # A page may have tabs of its own.
        if "name" in tab and not any(part.startswith("webarea") for part in tab["path"])
    ]


def _as_text(title: str) -> str:
    """A page chooses its title, which must not become a link, a picture or a terminal's order."""
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", title).split())
    return re.sub(r"[\\`*_\[\]<>&~]|^[#+-]", r"\\\g<0>", line)
