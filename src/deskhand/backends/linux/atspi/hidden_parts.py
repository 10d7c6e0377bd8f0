"""Hidden parts that their toolkit calls visible: closed pages, covered panels and columns."""

from collections.abc import Sequence

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role, State
from deskhand.backends.linux.atspi.objects import Accessible, path_of
from deskhand.backends.linux.atspi.peer import expect
from deskhand.backends.linux.atspi.quirks import Toolkit
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call, ErrorReply, get
from deskhand.core.geometry import Rect

_BOXES = (Role.FILLER, Role.PANEL, Role.FRAME)
_PANES = (Role.FILLER, Role.PANEL, Role.LIST, Role.TABLE, Role.TREE)
CONTAINERS = frozenset({*_BOXES, *_PANES, Role.LAYERED_PANE, Role.TOGGLE_BUTTON})
_PAGERS = ("AdwLeaflet", "AdwSqueezer")
# What a row of tabs and a border take from the area that a maximized subwindow fills.
_TABS_PIXELS = 60


def mark(item: Accessible, toolkit: Toolkit) -> Routine[None]:
    """It, or those of its children that are out of sight."""
    item.displaced = yield from is_displaced(item, toolkit)
    item.parked |= item.displaced
    if toolkit.keeps_pages_visible and _holds_pages(item):
        for page in item.children:
            page.parked |= yield from _is_unmapped(page.path)
        if at.COMPONENT not in item.interfaces and item.children:
            item.parked |= all(page.parked for page in item.children)
    elif toolkit.keeps_pages_visible and item.role == Role.FILLER and item.children:
        item.parked |= yield from _is_collapsed(item.path)
    if toolkit.unmapped_boxes_stay_visible and item.role == Role.TOGGLE_BUTTON:
        is_closed = item.states & State.EXPANDABLE and not item.states & State.EXPANDED
        for content in item.children if is_closed else ():
            content.parked = True
    if toolkit.covers_subwindows and item.role == Role.LAYERED_PANE and len(item.children) > 1:
        yield from _find_covered(item)


def is_displaced(item: Accessible, toolkit: Toolkit) -> Routine[bool]:
    """Moved outside its parent, or given no size."""
    may_be_parked = toolkit.parks_panels and item.role in (Role.FRAME, Role.PANEL) and item.name
    if may_be_parked and (yield from _is_parked(item.path)):
        return True
    may_collapse = toolkit.collapses_panes and item.role in _PANES and item.states & State.SHOWING
    return bool(may_collapse and (yield from _is_collapsed(item.path)))


def hidden_columns(headers: Sequence[str | None]) -> Routine[list[bool]]:
    """For each header, whether its column is given no width."""
    rects = yield from _extents([each or at.NULL for each in headers])
    is_measured = any(each.width > 0 for each in rects)
    return [is_measured and each.width == 0 for each in rects]


def _extents(
    paths: Sequence[str], unknown: tuple[int, ...] = (0, 0, -1, -1)
) -> Routine[list[Rect]]:
    asking = (at.COMPONENT, "GetExtents", "u", (at.SCREEN_COORDINATES,))
    replies = yield [Call(path, *asking) for path in paths]
    return [Rect(*expect(each, unknown)) for each in replies]


def _find_covered(area: Accessible) -> Routine[None]:
    """Only the active subwindow stays maximized."""
    [role] = yield [Call(area.children[0].path, at.ACCESSIBLE, "GetRole")]
    if role != Role.FRAME:
        return
    whole, *rects = yield from _extents([each.path for each in (area, *area.children)])
    fill = [max(whole.width - e.width, whole.height - e.height) <= _TABS_PIXELS for e in rects]
    if fill.count(True) == 1:
        for subwindow, is_on_top in zip(area.children, fill, strict=True):
            subwindow.parked |= not is_on_top


def find_pages(box: Accessible) -> Routine[None]:
    """A view stack looks like any box, but for showing just one of its children."""
    unmapped = []
    for child in box.children:
        if (yield from _is_unmapped(child.path)):
            unmapped.append(child)
    if len(unmapped) == len(box.children) - 1:
        for page in unmapped:
            page.parked = True


def park_unmapped(item: Accessible) -> None:
    """Where nothing scrolls, a box or a box's part that does not show is a closed page or bar."""
    if not item.states & State.SHOWING or item.role in (Role.SCROLL_PANE, Role.TOOL_BAR):
        return
    for child in item.children:
        is_part = item.role in _BOXES or (child.role in _BOXES and item.role != Role.PAGE_TAB)
        is_unmapped = child.states & State.VISIBLE and not child.states & State.SHOWING
        # A viewport that lies further in than it is wide takes itself for scrolled away.
        is_unmapped = is_unmapped and not any(e.states & State.SHOWING for e in child.children)
        if is_part and is_unmapped and child.role != Role.MENU:
            child.parked = True
        park_unmapped(child)
    if item.role == Role.INFO_BAR:
        # It hides by a revealer of its own.
        content = [each for revealer in item.children for each in revealer.children]
        item.parked |= bool(content) and all(each.parked for each in content)


def park_background_tabs(item: Accessible) -> None:
    """Of a browser itself. In a page, such a panel may only have scrolled away."""
    pages = [child for child in item.children if child.role == Role.SCROLL_PANE]
    if any(each.states & State.SHOWING for each in pages):
        for page in pages:
            page.parked |= not page.states & State.SHOWING
    for child in item.children:
        if child.role != Role.DOCUMENT_WEB:
            park_background_tabs(child)


def park_left_out(menu: Accessible) -> None:
    """While a menu or a menu bar shows, an item that is not VISIBLE is not in it."""
    if any(each.states & State.SHOWING for each in menu.children):
        for item in menu.children:
            item.parked |= not item.states & (State.VISIBLE | State.SENSITIVE)


def _is_parked(path: str) -> Routine[bool]:
    extents = Call(path, at.COMPONENT, "GetExtents", "u", (at.SCREEN_COORDINATES,))
    own, reference = yield [extents, get(path, at.ACCESSIBLE, "Parent")]
    if (parent := path_of(reference)) is None or parent == at.ROOT:
        return False
    [around] = yield [extents._replace(path=parent)]
    if ErrorReply in (type(own), type(around)):
        return False
    panel, outer = Rect(*own), Rect(*around)
    return panel.x + panel.width < outer.x and panel.y + panel.height < outer.y


def _is_collapsed(path: str) -> Routine[bool]:
    [rect] = yield from _extents([path], unknown=(0, 0, 1, 1))
    return min(rect.width, rect.height) <= 0


def _holds_pages(item: Accessible) -> bool:
    """A stack wraps each page in an object that is no widget. A revealer has no name or role of its
    own, and is told from a box by having no direction.
    """
    is_bin = len(item.children) == 1 and not item.states & (State.HORIZONTAL | State.VERTICAL)
    is_wrapper = item.role == Role.PANEL and (is_bin or at.COMPONENT not in item.interfaces)
    return is_wrapper or item.name in _PAGERS


def _is_unmapped(path: str) -> Routine[bool]:
    """gtk_widget_contains is false of any point then, and takes no account of scrolling."""
    [extents] = yield [Call(path, at.COMPONENT, "GetExtents", "u", (at.WINDOW_COORDINATES,))]
    if isinstance(extents, ErrorReply):
        return False
    x, y, width, height = extents
    centre = (x + width // 2, y + height // 2, at.WINDOW_COORDINATES)
    [contains] = yield [Call(path, at.COMPONENT, "Contains", "iiu", centre)]
    return contains is False
