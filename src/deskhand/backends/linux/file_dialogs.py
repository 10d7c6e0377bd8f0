"""File dialogs: telling one from other windows, and the keys that accept it."""

import gettext
import os
from collections.abc import Mapping

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.objects import path_of
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.quirks import FILE_DIALOG_CLASSES
from deskhand.backends.linux.atspi.registry import Registry
from deskhand.backends.linux.atspi.scheduler import Routine, run_routine
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.backends.linux.window_system import WindowSystem
from deskhand.backends.programs import is_chromium
from deskhand.backends.protocol import FileDialog
from deskhand.core.deadline import Deadline
from deskhand.core.keys import Combo
from deskhand.core.windows import Window
from deskhand.host import processes

# A chooser is near the root, and what has more children than this is content.
_DEPTH, _MOST_CHILDREN = 5, 8


async def file_dialog(
    registry: Registry, system: WindowSystem, window: Window, deadline: Deadline
) -> FileDialog:
    classes = () if window.handle is None else await system.classes(window.handle, deadline)
    is_proven = not FILE_DIALOG_CLASSES.isdisjoint(classes)
    if window.address and not is_proven:
        peer = await registry.owner(window, deadline)
        is_proven = await run_routine(peer, _has_chooser(peer, window, window.address), deadline)
    if window.address is None and is_chromium(f"/proc/{window.process.pid}/exe"):
        # Seen in Chromium 156: Cancel is the default button, so Return would choose nothing.
        variables = (each.partition("=") for each in processes.environment(window.process.pid))
        return FileDialog(is_proven, _mnemonics({name: value for name, _, value in variables}))
    if "TkChooseDir" in classes:
        # Seen in Tk 8.6: the first Return only enters the folder.
        return FileDialog(is_proven, FileDialog().accept_keys * 2)
    return FileDialog(is_proven)


def _has_chooser(peer: Peer, window: Window, root: str) -> Routine[bool]:
    toolkit, level = peer.toolkit, [root]
    # An app may put a chooser in a plain window of its own.
    may_be_one = window.kind != "window" or root in peer.frames[1:]
    may_descend = toolkit.class_names or (may_be_one and not toolkit.keeps_dead_widgets)
    naming = "Name" if toolkit.class_names or not toolkit.gives_ids else "AccessibleId"
    for _ in range(_DEPTH if may_descend else 1):
        roles = yield [Call(path, at.ACCESSIBLE, "GetRole") for path in level]
        names = yield [get(path, at.ACCESSIBLE, naming) for path in level]
        parts = (part for name in names for part in expect(name, "").split("."))
        if at.Role.FILE_CHOOSER in roles or not FILE_DIALOG_CLASSES.isdisjoint(parts):
            return True
        counts = yield [get(path, at.ACCESSIBLE, "ChildCount") for path in level]
        listed = yield [
            Call(path, at.ACCESSIBLE, "GetChildren")
            for path, count in zip(level, counts, strict=True)
            if 0 < expect(count, 0) <= _MOST_CHILDREN
        ]
        level = [path for each in listed for path in map(path_of, expect(each, [])) if path]
        if not level:
            break
    return False


def _mnemonics(env: Mapping[str, str]) -> tuple[Combo, ...]:
    """Those of GTK's Open and Save buttons, in the language of the app."""
    locale = env.get("LC_ALL") or env.get("LC_MESSAGES") or env.get("LANG") or "C"
    preferred = "" if locale in ("C", "POSIX") else env.get("LANGUAGE", "")
    languages = [*filter(None, preferred.split(":")), locale]
    folder = os.path.join(os.sep, "usr", "share", "locale")
    catalog = gettext.translation("gtk30", folder, languages, fallback=True)
    keys = []
    for label in ("_Open", "_Save"):
        marked = catalog.pgettext("Stock label", label).partition("_")[2] or label[1]
        keys.append(Combo(("alt",), marked[0].lower()))
    return tuple(dict.fromkeys(keys))
