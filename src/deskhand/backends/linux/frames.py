"""Window matching: pairs an app's accessible frames with its native windows, and gives ids."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi import swing
from deskhand.backends.linux.atspi.constants import ROLE_NAMES, State, state_bits
from deskhand.backends.linux.atspi.objects import path_of
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call, ErrorReply, get
from deskhand.backends.linux.window_system import Toplevel, ToplevelList
from deskhand.core.geometry import Rect
from deskhand.core.process import Process
from deskhand.core.windows import App, Window, id_by_address, id_by_handle

_MAX_WINDOWS = 256
_REMEMBERED_IDS = 2000
# In an app's own units, how far rounding may put a window's size off.
_ROUNDING = 2


class AccessibleFrame(NamedTuple):
    path: str
    role: str
    title: str
    states: int
    extents: Rect
    # A dialog of a toolkit that does not say whether it is modal.
    maybe_modal: bool
    whole_scales: bool = False

    @property
    def is_showing(self) -> bool:
        return bool(self.states & State.SHOWING)

    @property
    def is_active(self) -> bool:
        return bool(self.states & State.ACTIVE)

    @property
    def is_list(self) -> bool:
        return not self.title and self.role in ("list", "table", "outline")

    def lies_at(self, area: Rect) -> bool:
        """At any scale: its corner is then the same share of its size away from the origin."""
        scaled = self.extents.scaled(area.width / max(self.extents.width, 1))
        return math.dist(scaled[:2], area[:2]) <= area.width / 20 + 2 * _ROUNDING

    @property
    def is_modal(self) -> bool:
        return self.role in ("dialog", "alert") and bool(self.states & State.MODAL)


_Trait = tuple[Callable[[AccessibleFrame], Hashable], Callable[[Toplevel], Hashable]]
# A frame stands in for its missing title, and so matches nothing. A window with a header bar may
# have none in its tree, and an alert none on the screen.
_TRAITS: list[_Trait] = [
    (lambda f: (f.title or f, f.is_showing), lambda n: (n.title, not n.minimized)),
    (lambda f: f.title or f, lambda n: n.title),
    (lambda f: (f.title, f.extents), lambda n: (n.title, n.bounds)),
    (lambda f: (f.title or f, f.is_active), lambda n: (n.title, n.focused)),
    (lambda f: f.extents, lambda n: n.bounds),
    (lambda f: (f.extents, f.is_active), lambda n: (n.bounds, n.focused)),
    # Qt leaves out the title bar, and calls an untitled window after its app only on the screen.
    (lambda f: f.is_showing and f.extents, lambda n: n.content),
    # A toolkit may add the app's name to the title that it gives the window manager.
    (
        lambda f: (f.title or f, f.is_showing),
        lambda n: (n.title.rpartition(" — ")[0], not n.minimized),
    ),
]
_WEAK_TRAITS: list[_Trait] = [
    (lambda f: (f.title, f.is_showing), lambda n: (n.title, not n.minimized)),
    (lambda f: (f.title, f.is_active), lambda n: (n.title, n.focused)),
    (lambda f: bool(f.title and f.is_showing), lambda n: True),
    (lambda f: f.role != "menu" and f.is_showing, lambda n: True),
]


class WindowIds:
    """Keeps one id on each window while its handle or its tree comes and goes.

    An id is made from the handle, which is there whether or not the app answers, so engines agree
    on it. Only a window that is first seen with no handle is named by its root.
    """

    def __init__(self) -> None:
        # Each as it was last listed, by its handle and by its root. The least recent first.
        self._last: dict[tuple[Process, int | str], Window] = {}

    def keep(self, windows: Sequence[Window]) -> list[Window]:
        """One app's windows, with the ids that they had before."""
        ids: dict[Window, str] = {}
        for window in windows:
            if last := self._recall(window.process, window.handle):
                ids[window] = last.id
        for window in windows:
            last = None if window in ids else self._recall(window.process, window.address)
            # Another handle is another window, unless it is this one hidden and shown again.
            if last and (None in (last.handle, window.handle) or last.title == window.title):
                ids[window] = window.id if last.id in ids.values() else last.id
        kept = [replace(each, id=ids.get(each, each.id)) for each in windows]
        for window in kept:
            for key in (window.handle, window.address):
                if key is not None:
                    self._last.pop((window.process, key), None)
                    self._last[window.process, key] = window
        while len(self._last) > _REMEMBERED_IDS:
            del self._last[next(iter(self._last))]
        return kept

    def _recall(self, process: Process, key: int | str | None) -> Window | None:
        return None if key is None else self._last.get((process, key))


def read_frames(peer: Peer) -> Routine[list[AccessibleFrame]]:
    """They are usually those of the last time, so those are asked about in the same round trip."""
    toolkit, likely = peer.toolkit, peer.frames
    children, *replies = yield [Call(at.ROOT, at.ACCESSIBLE, "GetChildren"), *_questions(likely)]
    peer.frames = paths = list(filter(None, map(path_of, expect(children, []))))[-_MAX_WINDOWS:]
    if paths != likely:
        replies = yield _questions(paths)
    frames = []
    for index, path in enumerate(paths):
        role, title, states, extents = replies[4 * index : 4 * index + 4]
        if toolkit.swing_controls:
            extents = yield from swing.window_extents(path)
        if not any(isinstance(reply, ErrorReply) for reply in (role, states, extents)):
            name = ROLE_NAMES.get(role, "window")
            bits = state_bits(states)
            if bits & State.VISIBLE and not toolkit.reports_showing:
                bits |= State.SHOWING
            maybe_modal = name in ("dialog", "alert") and not toolkit.reports_modal
            facts = (path, name, expect(title, ""), bits, Rect(*extents), maybe_modal)
            frames.append(AccessibleFrame(*facts, toolkit.whole_scales))
    return [frame for frame in frames if frame.role != "tooltip"]


def _questions(paths: Sequence[str]) -> list[Call]:
    return [
        call
        for path in paths
        for call in (
            Call(path, at.ACCESSIBLE, "GetRole"),
            get(path, at.ACCESSIBLE, "Name"),
            Call(path, at.ACCESSIBLE, "GetState"),
            Call(path, at.COMPONENT, "GetExtents", "u", (at.SCREEN_COORDINATES,)),
        )
    ]


def join(app: App, frames: Sequence[AccessibleFrame], listing: ToplevelList) -> list[Window]:
    pairs, managed = _pair(frames, listing.toplevels), listing.managed
    # Java does not tell the window manager that a dialog is modal.
    modal = {native: native._replace(modal=True) for f, native in pairs.items() if f.is_modal}
    natives = [modal.get(each, each) for each in listing.toplevels]
    pairs = {frame: modal.get(native, native) for frame, native in pairs.items()}
    spare = [native for native in natives if native not in pairs.values() and not native.splash]
    scales = {frame: _scale(frame, native) for frame, native in pairs.items()}
    windows = []
    for frame in frames:
        native = pairs.get(frame)
        # Closed Qt dialogs linger; minimized windows of some toolkits are not SHOWING either.
        if native or frame.states & State.SHOWING:
            popup = frame.role == "menu" or (not frame.title and managed and not (native or spare))
            # A popup has no window to be measured against, and goes by the app's others.
            scale = scales.get(frame) or max(scales.values(), default=1.0)
            windows.append(_window(app, frame, native, natives, popup=popup, scale=scale))
    unmatched = {window.title for window in windows if window.handle is None}
    windows += [_window(app, None, each, natives) for each in spare if each.title not in unmatched]
    return _on_wayland(windows, frames, listing) if listing.wayland else windows


def _scale(frame: AccessibleFrame, native: Toplevel) -> float:
    """No toolkit tells its scale, but each tells a window's size: with the title bar, or without.

    Width and height must agree, since an app may not have caught up with a resize.
    """
    _, _, width, height = frame.extents
    if native.content is None or min(width, height) <= 1:
        return 1.0
    if frame.whole_scales:
        # Rounded, since the app may count a shadow or a border that the window system does not.
        ratio = min(native.content.width / width, native.bounds.height / height)
        return float(max(1, round(ratio)))
    for area in (native.content, native.bounds):
        ratio = area.width / width
        if abs(area.height / ratio - height) <= _ROUNDING + height / width:
            # Scales are set in steps of 5% or of 1/96, and the measure is not as exact as that.
            steps = (round(ratio * count) / count for count in (1, 4, 20, 96))
            return next((s for s in steps if abs(width * s - area.width) <= s * _ROUNDING), ratio)
    return 1.0


def _on_wayland(
    windows: list[Window], frames: Sequence[AccessibleFrame], listing: ToplevelList
) -> list[Window]:
    """Only the app knows which dialogs are modal, and it does not know where its popups are."""
    doubtful = {frame.path for frame in frames if frame.maybe_modal}
    withheld = listing.withheld
    opened = {each.handle: each.opened for each in listing.toplevels}
    # Oldest first, as far as can be told: sway's ids only grow, and a new dialog has the focus.
    stack = sorted(
        (each for each in windows if each.kind != "menu"),
        key=lambda each: (opened.get(each.handle or 0, 0), each.handle or 0, each.focused),
    )
    # Taking a dialog for modal costs a refusal. The other mistake presses what nobody could.
    sheets = [
        each
        for each in stack
        if (each.kind == "sheet" or (each.address in doubtful and len(stack) > 1))
        and not each.minimized
    ]

    def completed(window: Window) -> Window:
        if withheld and window.handle is not None:
            # It is Xwayland's, which tells all.
            return window
        if window.kind == "menu":
            return replace(window, bounds=None, bounds_withheld=True)
        return replace(
            window,
            kind="sheet" if window in sheets else window.kind,
            blocked_by=sheets[-1].title if sheets and window is not sheets[-1] else None,
            bounds_withheld=withheld,
        )

    return [completed(window) for window in windows]


def _pair(
    frames: Sequence[AccessibleFrame], natives: Sequence[Toplevel]
) -> dict[AccessibleFrame, Toplevel]:
    """Only where a trait singles out one of each: real input must not go to a guess."""
    pairs: dict[AccessibleFrame, Toplevel] = {}
    # A second pass pairs what the first left alone with its partner.
    for of_frame, of_native in (*_TRAITS * 2, *(*_WEAK_TRAITS, *_TRAITS) * 2):
        if len(pairs) == min(len(frames), len(natives)):
            break
        left = [frame for frame in frames if frame not in pairs]
        spare = [native for native in natives if native not in pairs.values()]
        counts = Counter(map(of_frame, left))
        for frame in left:
            alike = [native for native in spare if of_native(native) == of_frame(frame)]
            if len(alike) == 1 and counts[of_frame(frame)] == 1:
                pairs[frame] = alike[0]
    return pairs


def _window(
    app: App,
    frame: AccessibleFrame | None,
    native: Toplevel | None,
    natives: Sequence[Toplevel],
    *,
    popup: bool = False,
    scale: float = 1.0,
) -> Window:
    states = frame.states if frame else 0
    role = frame.role if frame else "window"
    if popup or role == "menu":
        kind = "menu"
    elif states & State.MODAL or (native and native.modal):
        kind = "sheet"
    else:
        kind = role if role in ("dialog", "alert") else "window"
    claimed = frame.extents.scaled(scale) if frame and popup else None
    pid, path = app.process.pid, frame.path if frame else ""
    return Window(
        id=id_by_handle(pid, native.handle) if native else id_by_address(pid, path),
        title=(native.title if native else "") or (frame.title if frame else ""),
        app=app.name,
        process=app.process,
        address=frame.path if frame else None,
        handle=native.handle if native else None,
        kind=kind,
        bounds=native.bounds if native else claimed,
        focused=native.focused if native else bool(states & State.ACTIVE),
        minimized=bool(native and native.minimized),
        maximized=bool(native and native.maximized),
        unresponsive=app.stopped,
        blocked_by=_blocker(native, natives) if native else None,
        other_workspace=bool(native and native.other_workspace),
        splash=bool(native and native.splash),
        undecorated=bool(native and native.undecorated),
        scale=scale,
    )


def _blocker(window: Toplevel, stack: Sequence[Toplevel]) -> str | None:
    """The dialog to answer first. The window's own may be waiting for another."""
    chain = [window]
    while (dialog := _dialog_over(chain[-1], stack)) and dialog not in chain:
        chain.append(dialog)
    return chain[-1].title if len(chain) > 1 else None


def _dialog_over(window: Toplevel, stack: Sequence[Toplevel]) -> Toplevel | None:
    handles, found = {each.handle for each in stack}, []
    for position, other in enumerate(stack):
        if other.modal and other is not window and not other.minimized:
            orphan = other.parent not in handles and window.parent != other.handle
            on_top = not window.modal or position > stack.index(window)
            # Of two modal dialogs of one window, the later has the input.
            is_rival = window.modal and other.parent in handles and other.parent == window.parent
            is_later = is_rival and other.opened > window.opened
            if other.parent == window.handle or (orphan and on_top) or is_later:
                found.append(other)
    return max(found, key=lambda each: each.opened, default=None)
