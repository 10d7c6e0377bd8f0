"""How toolkits differ, with the versions each difference was seen on.

tests/desktop/test_toolkits.py holds each of these to a real app.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace


class Toolkit(Struct, frozen=True):
    name: Literal["gtk3", "gtk4", "qt", "chromium", "firefox", "unknown"]
    # Cache.GetItems gives most of the tree. Qt 5.15 and 6.4 answer with an empty list.
    bulk_read: bool = True
    # An object is in the bulk read only once its parent has been asked for it (GTK 4.8, 4.18).
    lazy_cache: bool = False
    # A table's children are its cells, up to 2^31 of them (LibreOffice 7.4), with no rows between.
    flat_tables: bool = False
    # A web engine: actions follow the page's scripts, and ids are attributes.
    web: bool = False
    # A button acts this long after its reply, and loses a second press until then.
    press_delay_ms: int = 0
    # The tree may trail the page by this much.
    lag_ms: int = 0
    # An object of these roles whose first action is one of these has no other.
    sole_verb_roles: tuple[str, ...] = ()
    sole_verbs: tuple[str, ...] = ()
    # What offsets into text, and the length given to InsertText, count.
    offset_unit: str = "utf-32-le"
    length_unit: str = "utf-8"
    # EditableText writes take effect. Firefox 140 acknowledges and ignores them.
    writes_text: bool = True
    # The "select" action of a closed list's option takes effect. Firefox 140 ignores it.
    selects_closed_options: bool = True
    # SHOWING means on screen. GTK 4.8 sets it on main windows alone, 4.18 on everything.
    reports_showing: bool = True
    # A modal dialog has the MODAL state. In Qt 5.15 to 6.8 only X11 tells it from any other.
    reports_modal: bool = True
    # Items of a closed menu or list are not VISIBLE, though they work.
    hides_closed_items: bool = False
    # Unnamed widgets are named after their class (GTK 4.8).
    class_names: bool = False
    # AccessibleId may be other than empty. In GTK 4.8 it never is.
    gives_ids: bool = True
    # Masked entries give their text in clear, under the role of a plain entry.
    leaks_masked_text: bool = False
    # Extents count from the window's content, whichever origin is asked for.
    window_extents: bool = False
    # Extents leave out the padding of every ancestor (GTK 4.18).
    omits_padding: bool = False
    # Component.GrabFocus works.
    grabs_focus: bool = True
    # SelectChild counts the children that are listed. A GTK4 list box counts hidden rows too.
    selects_by_index: bool = True
    # A virtual list's SelectChild counts the rows that are loaded. GTK 4.8 lists all of those,
    # and 4.18 only the ones in view.
    lists_loaded_rows: bool = False
    # A docked panel behind another's tab stays VISIBLE, far above and left of its parent.
    parks_panels: bool = False
    # Text is held by its container, not by child nodes.
    inline_text: bool = False


# GTK 3.24, and LibreOffice 7.4 and 25.2 through it.
GTK3 = Toolkit("gtk3", flat_tables=True)
# GTK 4.8 and 4.18.
GTK4 = Toolkit(
    "gtk4",
    lazy_cache=True,
    press_delay_ms=250,
    sole_verb_roles=("button", "switch"),
    sole_verbs=("click",),
    reports_showing=False,
    leaks_masked_text=True,
    window_extents=True,
    grabs_focus=False,
    selects_by_index=False,
)
# Qt 5.15, 6.4 and 6.8. The press is animated for 100 ms, on a timer that may run 5% late.
QT = Toolkit(
    "qt",
    bulk_read=False,
    flat_tables=True,
    press_delay_ms=110,
    reports_modal=False,
    offset_unit="utf-16-le",
    length_unit="utf-16-le",
    parks_panels=True,
    sole_verb_roles=("menuitem",),
    sole_verbs=("press", "showmenu"),
    hides_closed_items=True,
)
# Chromium 156. The renderer batches changes to the tree.
CHROMIUM = Toolkit("chromium", web=True, lag_ms=250, hides_closed_items=True)
# Firefox 140.
FIREFOX = Toolkit(
    "firefox",
    web=True,
    lag_ms=100,
    writes_text=False,
    selects_closed_options=False,
    hides_closed_items=True,
    inline_text=True,
)
UNKNOWN = Toolkit("unknown", flat_tables=True)


def recognise(name: str, version: str) -> Toolkit:
    major, minor = [*(int(part) for part in version.split(".") if part.isdecimal()), 0, 0][:2]
    if name.lower() == "gtk" and major >= 4:
        version_number = (major, minor)
        return replace(
            GTK4,
            class_names=version_number < (4, 12),
            gives_ids=version_number >= (4, 10),
            lists_loaded_rows=version_number < (4, 10),
            omits_padding=version_number >= (4, 10),
        )
    known = {"gtk": GTK3, "qt": QT, "chromium": CHROMIUM, "gecko": FIREFOX}
    return known.get(name.lower(), UNKNOWN)


def length_in(unit: str, text: str) -> int:
    return len(text.encode(unit)) // len(" ".encode(unit))
