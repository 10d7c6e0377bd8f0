"""Commands about the clipboard, notifications, the tray and the cursor overlay."""

from collections.abc import Sequence
from typing import Annotated, Literal, NotRequired, TypedDict

from deskhand.core.replies import Disposition, NotificationJson, TrayItemJson
from deskhand.spec.actions import ActionReply
from deskhand.spec.model import Arg, Changes, Limit, R, Via
from deskhand.spec.shared import UNLESS_APPS, Action, Piped, Reading, Timed, Timeout
from deskhand.spec.validation import UsageError

MAX_IMAGE_BYTES = 32 * 1024 * 1024
# The caller reads the file, and gives the engine this and its base64 in place of the path.
IMAGE_PREFIX = "data:image/png;base64,"

_SHARED = "all apps share the clipboard"
_IGNORED = Arg("Accepted and ignored.")


class ClipboardReply(TypedDict, total=False):
    type: str
    found: bool
    withheld: bool
    note: str
    text: str
    file_urls: list[str]
    width: int
    height: int
    # A PNG as base64, which the caller replaces by where it saved it.
    data: str
    path: str


class ClipboardGet(
    Timed[ClipboardReply],
    name="clipboard-get",
    runs_in="caller",
    module="clipboard",
    changes=Changes.NOTHING,
    via=Via.USUAL,
    tool="clipboard",
    admitted_by=UNLESS_APPS,
    escapes=_SHARED,
):
    """Read the clipboard."""

    # It had this flag before other commands did, and so is not `Formatted`.
    format: Annotated[
        Literal["text", "auto", "image", "file-urls"],
        Arg("What to read; auto tries files, then an image, then text."),
    ] = "text"
    out: Annotated[
        str | None, Arg("Where to save an image. Without it, in the state folder.", "path")
    ] = None


class ClipboardAction(
    Timed[ActionReply],
    Action[ActionReply],
    undo="clipboard",
    replaces=True,
    admitted_by=Limit.INSTALLED_ONLY,
    escapes=_SHARED,
): ...


class ClipboardSet(
    Piped[ActionReply],
    ClipboardAction,
    name="clipboard-set",
    exclusive=(("text", "stdin"),),
    runs_in="caller",
    module="clipboard",
    step="clipboard.set",
    tool="clipboard",
):
    """Put files, an image or text on the clipboard: the first of these that is given."""

    text: Annotated[
        str | None,
        Arg("The text.", positional=True, maximum=128 * 1024, literal=True, essential=True),
    ] = None
    image: Annotated[str | None, Arg("A PNG file.", "path", maximum=MAX_IMAGE_BYTES * 3 // 2)] = (
        None
    )
    file_url: Annotated[
        Sequence[str], Arg("A file or folder, as a file manager copies it.", "path")
    ] = ()
    timeout_ms: Timeout = 10_000


class ClipboardClear(ClipboardAction, name="clipboard-clear", step="clipboard.clear"):
    """Empty the clipboard."""


class Coverage(TypedDict, total=False):
    """Present where older notifications may be showing, unknown to deskhand."""

    complete: bool
    monitoring_since: int
    note: str


class NotificationsReply(Coverage):
    count: int
    notifications: list[NotificationJson]


class FromApp(Timed[R]):
    app: Annotated[str | None, Arg("Part of the sending app's name.")] = None

    @property
    def subject(self) -> str:
        return self.app or super().subject


class ListNotifications(
    FromApp[NotificationsReply], Reading[NotificationsReply], name="list-notifications"
):
    """List the notifications, the newest first."""

    text: Annotated[str | None, Arg("Part of the title or body.")] = None
    limit: Annotated[int | None, Arg("List at most this many.")] = None


class OnNotification(Timed[R], Action[R]):
    index: Annotated[int, Arg("From list-notifications.", positional=True, minimum=1)]
    expected_app: Annotated[
        str | None, Arg("Its whole app_name. Give this, or the title.", literal=True)
    ] = None
    expected_title: Annotated[str | None, Arg("Its whole title.", literal=True)] = None

    def check(self) -> None:
        if self.expected_app is None and self.expected_title is None:
            raise UsageError(
                f"{self.spec.name} needs --expected-app or --expected-title",
                self.spec,
                "Each new notification shifts the indexes.",
            )


class DismissedReply(TypedDict):
    dismissed: NotificationJson
    disposition: Disposition


class DismissNotification(
    OnNotification[DismissedReply], FromApp[DismissedReply], name="dismiss-notification"
):
    """Dismiss one notification."""


class AllDismissedReply(Coverage):
    dismissed_count: int
    disposition: Disposition
    failures: NotRequired[list[str]]
    failed_count: NotRequired[int]


class DismissAllNotifications(
    FromApp[AllDismissedReply], Action[AllDismissedReply], name="dismiss-all-notifications"
):
    """Dismiss every notification, or those of one app."""


class NotificationAction(OnNotification[ActionReply], name="notification-action"):
    """Press a button of a notification."""

    action: Annotated[str, Arg("The button's label.", positional=True)]


class TrayReply(TypedDict):
    count: int
    items: list[TrayItemJson]
    surface: NotRequired[str]
    disposition: NotRequired[Disposition]


class OpenSystemSurface(Timed[TrayReply], Action[TrayReply], name="open-system-surface"):
    """Reach a part of the desktop's shell, and list what it holds."""

    surface: Annotated[str, Arg("Which: system-tray.")]


class ListTray(Timed[TrayReply], Reading[TrayReply], name="list-tray"):
    """List the tray's items and their menus."""


class TrayAction(Timed[ActionReply], Action[ActionReply], name="tray-action"):
    """Activate a tray item, or choose an entry of its menu."""

    item: Annotated[str, Arg("Its id, name or title.", positional=True)]
    entry: Annotated[
        str | None, Arg("The entry's path, such as 'Status > Away'.", positional=True)
    ] = None


class OverlayJson(TypedDict, total=False):
    enabled: bool
    max_words: int
    style: dict[str, str | float | bool]
    multi_agent: bool


class OverlayReply(TypedDict):
    session_id: str
    next: str
    activation: dict[str, str]
    rendered: bool
    cursor_overlay: OverlayJson


class OverlayCommand(
    Action[OverlayReply],
    changes=Changes.OWN_STATE,
    via=Via.CODE | Via.MCP,
    instead="Run it before the batch.",
): ...


class EnableOverlay(OverlayCommand, name="cursor-overlay enable"):
    """Mark on the screen where this session acts."""

    multi_agent: Annotated[bool, Arg("Give each --agent-id a colour of its own.")] = False
    accent: Annotated[str, Arg("The ring's colour, as #RRGGBB.")] = "#4299FF"
    rim: Annotated[str, Arg("The colour of its edges.")] = "#111318"
    fill: Annotated[
        str | None, Arg("The colour of a dot in its centre. Without it there is none.")
    ] = None
    size: Annotated[float, Arg("Its scale, from 0.25 to 8.")] = 1.0
    label: Annotated[str | None, _IGNORED] = None
    max_words: Annotated[int, _IGNORED] = 6
    no_ripple: Annotated[bool, _IGNORED] = False
    no_highlight: Annotated[bool, _IGNORED] = False
    image: Annotated[str | None, _IGNORED._replace(kind="path")] = None
    hotspot: Annotated[str | None, _IGNORED] = None
    pointer_image: Annotated[str | None, _IGNORED._replace(kind="path")] = None
    pointer_hotspot: Annotated[str | None, _IGNORED] = None
    travel_ms: Annotated[str | None, _IGNORED] = None
    bow: Annotated[float | None, _IGNORED] = None
    overshoot: Annotated[float | None, _IGNORED] = None
    tremor: Annotated[float | None, _IGNORED] = None
    dwell_ms: Annotated[int | None, _IGNORED] = None
    motion_seed: Annotated[int | None, _IGNORED._replace(maximum=2**64 - 1)] = None


class DisableOverlay(OverlayCommand, name="cursor-overlay disable"):
    """Stop marking where this session acts."""
