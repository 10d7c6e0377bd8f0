"""Commands about apps, windows and displays."""

import os
from collections.abc import Sequence
from typing import Annotated, NotRequired, TypedDict

from deskhand.core.policy import denied
from deskhand.core.replies import AppJson, Disposition, RectJson, SurfaceJson, WindowJson
from deskhand.spec.actions import ActionReply, DiffJson
from deskhand.spec.model import Arg, Limit, R, Via
from deskhand.spec.shared import APP, TIMEOUT, Action, Reading, Scoped, Timed, Timeout, Viewing

_POSITION = Arg("", minimum=-32_767, maximum=32_767, essential=True)
_SIZE = _POSITION._replace(minimum=1)


class DevToolsJson(TypedDict):
    port: int
    http_endpoint: str
    websocket_url: str
    product: str


class LaunchReply(TypedDict):
    app: str
    pid: int
    process_instance: str
    # Absent while it has opened none.
    window: NotRequired[WindowJson]
    disposition: Disposition
    suggestion: NotRequired[str]
    # The end of its error output, while it has opened no window.
    stderr: NotRequired[str]
    renderer: NotRequired[str]
    cdp: NotRequired[DevToolsJson]
    journal_error: NotRequired[str]
    diff: NotRequired[DiffJson | str]


class Launch(
    Timed[LaunchReply],
    Viewing[LaunchReply],
    Action[LaunchReply],
    name="launch",
    runs_in="caller",
    module="launch",
    tool="launch",
):
    """Start an app with accessibility on, and wait for its window."""

    app: Annotated[
        str, Arg("A path, a command, or a desktop entry's id or name.", "path", positional=True)
    ]
    timeout_ms: Annotated[int, TIMEOUT._replace(name="timeout")] = 30_000
    args: Annotated[
        Sequence[str], Arg("An argument for it.", "path", spelling="arg", literal=True)
    ] = ()
    env: Annotated[Sequence[str], Arg("NAME=VALUE for its environment.", "path")] = ()
    cwd: Annotated[str | None, Arg("Its working folder.", "path")] = None
    no_attach: Annotated[bool, Arg("Fail if it is already running.")] = False
    diff: Annotated[bool, Arg("Return what its new windows show, with refs.")] = False
    activate: Annotated[bool, Arg("Give its window the focus.")] = False
    cdp: Annotated[
        int | None,
        Arg(
            "Open Chromium's DevTools protocol on this loopback port, or on a free one.",
            maximum=65_535,
            implied=0,
        ),
    ] = None

    @property
    def subject(self) -> str:
        return os.path.basename(self.app)

    def admit(self, limit: Limit) -> None:
        super().admit(limit)
        extras = {"arg": self.args, "env": self.env, "cwd": self.cwd, "cdp": self.cdp is not None}
        for flag, given in extras.items():
            if given and limit is Limit.INSTALLED_ONLY:
                raise denied(
                    "installed_only",
                    f"launch takes no --{flag} with --installed-only",
                    "Launch the app as it is, and open files from its menus.",
                )


class CloseApp(Timed[ActionReply], Action[ActionReply], name="close-app", tool="window"):
    """Ask an app to close, and wait until it has."""

    app: Annotated[str, APP._replace(positional=True)]
    force: Annotated[
        bool, Arg("End a hung app by signals. Unsaved work is lost.", essential=True)
    ] = False
    timeout_ms: Timeout = 10_000

    @property
    def subject(self) -> str:
        return self.app


class _Listing(Reading[R], via=Via.USUAL | Via.RECIPE): ...


class AppsReply(TypedDict):
    apps: list[AppJson]


class ListApps(Timed[AppsReply], _Listing[AppsReply], name="list-apps"):
    """List the running apps."""

    app: Annotated[str | None, Arg("Part of the name.")] = None


class ListWindows(
    Timed[list[WindowJson]], _Listing[list[WindowJson]], name="list-windows", tool="list_windows"
):
    """List the open windows, the focused first."""

    app: Annotated[str | None, APP] = None
    window_id: Annotated[str | None, Arg("Only the window that has this id.")] = None


class DisplayJson(TypedDict):
    id: str
    bounds: RectJson
    is_primary: bool
    scale: float
    work_area: NotRequired[RectJson]


class ListDisplays(_Listing[list[DisplayJson]], name="list-displays"):
    """List the displays, the primary first. A `work_area` leaves out the panels."""


class SurfacesReply(TypedDict):
    pid: int
    surfaces: list[SurfaceJson]


class ListSurfaces(_Listing[SurfacesReply], name="list-surfaces"):
    """List an app's windows, dialogs and open menus."""

    app: Annotated[str | None, APP] = None


class FocusReply(TypedDict):
    focused: WindowJson
    disposition: Disposition


class FocusWindow(
    Scoped[FocusReply], Action[FocusReply], name="focus-window", step="window.focus", tool="window"
):
    """Raise a window and focus it."""

    title: Annotated[str | None, Arg("Part of its title.")] = None


class WindowAction(Scoped[ActionReply], Action[ActionReply]): ...


class CloseWindow(
    WindowAction, Timed[ActionReply], name="close-window", step="window.close", tool="window"
):
    """Ask one window to close, and wait until it has."""


class MoveWindow(WindowAction, name="move-window", undo="position", step="window.move"):
    """Move a window."""

    x: Annotated[float, _POSITION._replace(help="Its left edge.")]
    y: Annotated[float, _POSITION._replace(help="The top of its title bar.")]


class ResizeWindow(WindowAction, name="resize-window", undo="bounds", step="window.resize"):
    """Resize a window."""

    width: Annotated[float, _SIZE._replace(help="With its frame.")]
    height: Annotated[float, _SIZE._replace(help="With its title bar.")]


class Arrangement(WindowAction, undo="arrangement", tool="window"): ...


class Maximize(Arrangement, name="maximize", step="window.maximize"):
    """Maximize a window."""


class Minimize(Arrangement, name="minimize", step="window.minimize"):
    """Minimize a window."""


class Restore(Arrangement, name="restore", step="window.restore"):
    """Undo minimize, or else maximize."""
