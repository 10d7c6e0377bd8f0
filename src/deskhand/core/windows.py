"""Apps and windows, and the choice of one window where a command names an app."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Rect
from deskhand.core.process import Process
from deskhand.core.replies import AppJson, WindowJson

MAX_CANDIDATES = 10


class App(Struct, frozen=True):
    name: str
    process: Process
    accessible: bool
    foreground: bool
    stopped: bool = False
    # Of its windows, where the window system lists them without asking the app.
    handles: frozenset[int] = frozenset()
    # Of the dialogs that other processes show for its windows, as a plug-in or a portal does.
    guest_handles: frozenset[int] = frozenset()

    def to_json(self) -> AppJson:
        fields: AppJson = {
            "name": self.name,
            "pid": self.process.pid,
            "process_instance": self.process.instance,
            "presentation": "foreground" if self.foreground else "background",
            "accessible": self.accessible,
        }
        return fields | {"unresponsive": True} if self.stopped else fields


class Window(Struct, frozen=True, omit_defaults=True):
    id: str
    title: str
    app: str
    process: Process
    # Its root element, if it has a tree; and the window system's handle, if that is proven.
    address: str | None = None
    handle: int | None = None
    # window, dialog, sheet (a modal dialog), alert or menu.
    kind: str = "window"
    bounds: Rect | None = None
    focused: bool = False
    minimized: bool = False
    maximized: bool = False
    unresponsive: bool = False
    # The title of the modal dialog that keeps input from it.
    blocked_by: str | None = None
    # The compositor does not tell where it is, so its elements' bounds count from its own corner.
    bounds_withheld: bool = False
    other_workspace: bool = False
    # It calls itself a splash screen; or only looks like one, by having no title bar.
    splash: bool = False
    undecorated: bool = False
    # Screen pixels to each of the units that its app counts in.
    scale: float = 1.0

    def answers_to(self, window_id: str) -> bool:
        """Another engine, or an earlier release, may have named it by its handle or its root."""
        pid = self.process.pid
        return window_id in (
            self.id,
            self.handle is not None and id_by_handle(pid, self.handle),
            self.address and id_by_address(pid, self.address),
        )

    def to_json(self) -> WindowJson:
        fields: WindowJson = {
            "id": self.id,
            "title": self.title,
            "app_name": self.app,
            "pid": self.process.pid,
            "process_instance": self.process.instance,
            "is_focused": self.focused,
            "minimized": self.minimized,
            "maximized": self.maximized,
            "visible": not (self.minimized or self.other_workspace),
            "accessible": self.address is not None,
        }
        if self.bounds:
            fields["bounds"] = self.bounds.to_json()
        if self.bounds_withheld:
            fields["bounds_withheld"] = True
        if self.other_workspace:
            fields["other_workspace"] = True
        return fields | {"unresponsive": True} if self.unresponsive else fields


def id_by_handle(pid: int, handle: int) -> str:
    return f"w-{pid}-x{handle}"


def id_by_address(pid: int, address: str) -> str:
    return f"w-{pid}-{address.rpartition('/')[2]}"


def pid_in(window_id: str) -> str | None:
    found = re.match(r"w-(\d+)-", window_id)
    return found[1] if found else None


def narrow(windows: Sequence[Window], *tests: Callable[[Window], object]) -> list[Window]:
    """Apply each preference in turn, passing over one that no window meets."""
    left = list(windows)
    for test in tests:
        left = [window for window in left if test(window)] or left
    return left


def choose(windows: Sequence[Window], subject: str) -> Window:
    left = narrow(
        [window for window in windows if window.kind != "menu"],
        lambda window: not window.splash,
        lambda window: not window.minimized,
        lambda window: window.blocked_by is None,
        lambda window: window.focused,
        lambda window: not window.other_workspace,
        lambda window: window.address,
    )
    if not left:
        raise no_window(subject)
    if len(left) > 1:
        raise DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{len(left)} windows match {subject}",
            "Pass one of the candidates' ids as --window-id.",
            candidates=[window.to_json() for window in left[:MAX_CANDIDATES]],
        )
    return left[0]


def require_unblocked(window: Window) -> None:
    if window.blocked_by is not None:
        raise blocked(f"The modal dialog {window.blocked_by!r} keeps input from {window.title!r}")


def blocked(message: str, last_report: object = None) -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        message,
        "Answer the dialog first; `snapshot --app` shows it.",
        cause="blocked_by_modal_dialog",
        last_report=last_report,
    )


def no_window(subject: str, advice: str | None = None) -> DeskhandError:
    return DeskhandError(
        Code.WINDOW_NOT_FOUND,
        f"No window matches {subject}",
        advice or "`list-windows` shows the open ones; name one with --app or --window-id.",
    )


def window_gone(window: Window) -> DeskhandError:
    return DeskhandError(
        Code.WINDOW_NOT_FOUND,
        f"The window {window.title!r} of {window.app} (pid {window.process.pid}) is gone",
        "It was closed, or its app ended or restarted. Take a new snapshot.",
    )


def not_on_screen(window: Window) -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        f"The window {window.title!r} is on another workspace or rolled up, so it has no pixels",
        "Bring it forward with `focus-window`.",
    )


def only_app(apps: Sequence[App], name: str) -> App:
    if len(apps) > 1:
        raise DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{len(apps)} running apps are called {name!r}",
            "Give the pid of one instead of the name.",
            candidates=[app.to_json() for app in apps[:MAX_CANDIDATES]],
        )
    return apps[0]


def unresponsive(app: str, process: Process, *, stopped: bool) -> DeskhandError:
    return DeskhandError(
        Code.APP_UNRESPONSIVE,
        f"{app} (pid {process.pid}) {'is stopped' if stopped else 'does not answer'}",
        f"Resume it with: kill -CONT {process.pid}"
        if stopped
        else "It may be busy: try again, with a longer timeout if need be.",
        pid=process.pid,
    )


def lost_keyboard() -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        "Another window took the focus just before the keys",
        "They were held back. `list-windows` shows what has the focus.",
        cause="frame_not_active",
    )
