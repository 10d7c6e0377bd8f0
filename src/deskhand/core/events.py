"""Events for `wait --event`: the windows, apps and surfaces that came or went between two looks."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from deskhand.core.replies import EventJson
from deskhand.core.windows import App, Window


class OpenSurface(Struct, frozen=True):
    app: App
    id: str
    type: str
    title: str | None = None


class DesktopState(Struct, frozen=True):
    apps: list[App] = []
    windows: list[Window] = []
    surfaces: list[OpenSurface] = []

    def counts(self) -> dict[str, int]:
        return {
            "apps": len(self.apps),
            "windows": len(self.windows),
            "surfaces": len(self.surfaces),
        }

    def is_silent(self, pid: int) -> bool:
        """Whether the app did not answer, so that what it seems to lack proves nothing."""
        return any(app.stopped and app.process.pid == pid for app in self.apps) or any(
            window.unresponsive and window.process.pid == pid for window in self.windows
        )


def changes(kind: str, before: DesktopState, after: DesktopState) -> list[EventJson]:
    """The events of one kind, as `wait --event` names and reports them."""
    only_in = _COMPARISONS[kind]
    found = only_in(before, after) if kind in DISAPPEARANCES else only_in(after, before)
    return [EventJson(kind=reported_as(kind)) | fields for fields in found]


def reported_as(kind: str) -> str:
    return "focus_changed_window" if kind == "focus-changed" else kind.replace("-", "_")


def _apps_only_in(state: DesktopState, other: DesktopState) -> Iterator[EventJson]:
    known = {app.process for app in other.apps}
    return (_app_fields(app) for app in state.apps if app.process not in known)


def _windows_only_in(state: DesktopState, other: DesktopState) -> Iterator[EventJson]:
    for window in state.windows:
        # The window system still lists the windows of a silent app, if it ever knew them.
        provable = window.handle is not None or not other.is_silent(window.process.pid)
        if provable and not any(_same(window, each) for each in other.windows):
            yield _window_fields(window)


def _focus_only_in(state: DesktopState, other: DesktopState) -> Iterator[EventJson]:
    for window in state.windows:
        if window.focused and not any(
            each.focused and _same(window, each) for each in other.windows
        ):
            yield _window_fields(window)


def _surfaces_only_in(state: DesktopState, other: DesktopState) -> Iterator[EventJson]:
    known = {(each.app.process, each.id) for each in other.surfaces}
    for surface in state.surfaces:
        process = surface.app.process
        if (process, surface.id) not in known and not other.is_silent(process.pid):
            title: EventJson = {"title": surface.title} if surface.title else {}
            yield _app_fields(surface.app) | {"surface": surface.type} | title


def _same(one: Window, other: Window) -> bool:
    """A baseline may come from another engine, which need not have given the same id."""
    by_handle = one.handle is not None and one.handle == other.handle
    return one.process == other.process and (one.id == other.id or by_handle)


def _app_fields(app: App) -> EventJson:
    return {"app": app.name, "pid": app.process.pid}


def _window_fields(window: Window) -> EventJson:
    return {
        "app": window.app,
        "pid": window.process.pid,
        "title": window.title,
        "window_id": window.id,
    }


DISAPPEARANCES = frozenset({"window-closed", "app-terminated", "surface-dismissed"})
_COMPARISONS: dict[str, Callable[[DesktopState, DesktopState], Iterator[EventJson]]] = {
    "window-opened": _windows_only_in,
    "window-closed": _windows_only_in,
    "app-launched": _apps_only_in,
    "app-terminated": _apps_only_in,
    "focus-changed": _focus_only_in,
    "surface-appeared": _surfaces_only_in,
    "surface-dismissed": _surfaces_only_in,
}
