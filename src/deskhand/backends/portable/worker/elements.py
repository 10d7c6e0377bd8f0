"""xa11y's elements: tree reads, and actions on the elements that were read."""

import itertools
import sys
from collections.abc import Sequence
from typing import Any

import xa11y
from msgspec.structs import replace

from deskhand.backends.portable.messages import ElementInfo, WindowPair
from deskhand.backends.portable.passwords import withhold
from deskhand.backends.portable.systems import System
from deskhand.backends.portable.window_pairs import paired
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Rect

MAX_NODES = 30_000
_MAX_DEPTH = 120
# A read comes straight after a listing of its app's windows, and need not repeat it.
_FRESH_MS = 50
_FLAGS = "enabled visible focused active selected editable focusable modal required busy".split()
_MAY_BE_UNKNOWN = ("expanded", "minimized", "maximized", "fullscreen")
# On Windows a failed write is reported as unsupported too, so that proves nothing.
_WRITES = ("set_value", "type_text")


class Elements:
    def __init__(self, system: System) -> None:
        self.handles = 0
        self._system = system
        self._numbers = itertools.count(1)
        # Each keeps the native element that it was read from, whatever takes its place.
        self._held: dict[int, xa11y.Element] = {}
        self._listed: tuple[int, list[WindowPair], Deadline] = (0, [], Deadline(0))

    def reach(self) -> int:
        """The number of apps that xa11y sees."""
        apps = xa11y.App.list()
        self.handles += len(apps)
        return len(apps)

    def foreground(self) -> int:
        self.handles += 1
        try:
            return xa11y.App.foreground(timeout=0).pid or 0
        except xa11y.SelectorNotMatchedError:
            return 0

    def window_pairs(self, pid: int) -> list[WindowPair]:
        """Top first."""
        # A window that is opening or moving may be seen at two moments, and then does not pair.
        for _ in range(3):
            before = self._system.native_windows(pid)
            roots = [self._info(each) for each in self._roots(pid)]
            if self._system.native_windows(pid) == before:
                break
        pairs = paired(roots, before)
        self._listed = (pid, pairs, Deadline(_FRESH_MS))
        return pairs

    def read(self, pid: int, key: str, budget_ms: float) -> list[ElementInfo]:
        """The window's tree, or nothing if it is gone."""
        deadline = Deadline(budget_ms)
        listed_pid, pairs, fresh = self._listed
        if listed_pid != pid or fresh.expired:
            pairs = self.window_pairs(pid)
        root = next((replace(each.root) for each in pairs if each.key == key and each.root), None)
        # UI Automation also shows a dialog inside the window that owns it.
        windows = {each.root.native_id for each in pairs if each.root and sys.platform == "win32"}
        pending, count = [(root, 0)] if root else [], 0
        while pending:
            info, depth = pending.pop()
            if deadline.expired or count > MAX_NODES or depth > _MAX_DEPTH:
                info.cut = True
            elif "secure" not in info.flags:
                found = map(self._info, self._held[info.handle].children())
                info.children = [each for each in found if each.native_id not in windows - {""}]
                count += len(info.children)
                pending += [(child, depth + 1) for child in reversed(info.children)]
        return [root] if root else []

    def act(self, handle: int, method: str, arguments: Sequence[Any]) -> bool:
        """False if the element does not offer it, in which case nothing was sent."""
        try:
            getattr(self._held[handle], method)(*arguments)
        except xa11y.ActionNotSupportedError:
            if method in _WRITES:
                raise
            return False
        return True

    def act_on_window(self, pid: int, key: str, method: str, arguments: Sequence[int]) -> None:
        pair = next((each for each in self.window_pairs(pid) if each.key == key), None)
        if pair is None or pair.root is None:
            raise DeskhandError(
                Code.WINDOW_NOT_FOUND,
                "The window is gone, or has no tree through which to reach it",
                "`list-windows` shows the open ones.",
            )
        if method == "move_to" and pair.native:
            arguments = [a + b for a, b in zip(arguments, pair.native.inset, strict=True)]
        getattr(self._held[pair.root.handle], method)(*arguments)

    def _roots(self, pid: int) -> list[xa11y.Element]:
        self.handles += 1
        try:
            app = xa11y.App.by_pid(pid, timeout=0)
            roots = app.children()
            if sys.platform == "win32":
                # There the children lack dialogs that have an owner, and the windows lack menus.
                self.handles += len(roots)
                roots = list({each.stable_id: each for each in (*roots, *app.windows())}.values())
        except xa11y.SelectorNotMatchedError:
            return []
        return roots

    def _info(self, element: xa11y.Element) -> ElementInfo:
        handle, raw, box = next(self._numbers), element.raw, element.bounds
        self._held[handle] = element
        self.handles += 1
        flags = {name for name in (*_FLAGS, *_MAY_BE_UNKNOWN) if getattr(element, name)}
        flags |= {"expandable"} if element.expanded is not None else set()
        flags |= {element.checked} if element.checked else set()
        native = (
            raw.get(key) for key in ("ax_subrole", "ax_role", "control_type_id", "atspi_role")
        )
        number = element.numeric_value
        info = ElementInfo(
            handle,
            element.role,
            str(next(filter(None, native), "")),
            element.name or "",
            element.value if number is None else f"{number:.12g}",
            element.description or "",
            # On Linux it is the element's address, which the other two systems cannot match.
            "" if sys.platform == "linux" else element.stable_id or "",
            frozenset(flags),
            frozenset(element.actions),
            Rect(box.x, box.y, box.width, box.height) if box else None,
        )
        hints = [str(raw.get(key, "")) for key in ("class_name", "automation_id", "ax_role")]
        return withhold(info, hints, lambda: self._system.may_mask(element.pid or 0, info))
