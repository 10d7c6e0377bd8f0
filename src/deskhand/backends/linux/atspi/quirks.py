"""The quirks table: how apps differ, by toolkit, version and program.

`Toolkit` names each behaviour, and `TABLE` says who has it. No other code asks which toolkit or
app it is talking to. The tests in tests/desktop hold the rows to real apps.
"""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from deskhand.backends.linux.atspi.constants import SCREEN_COORDINATES, WINDOW_COORDINATES, Role
from deskhand.backends.quirks import Quirks

Version = tuple[int, int]


class Spreadsheet(NamedTuple):
    """How an app's cells are worked through its name box and its formula bar."""

    # Which of the bar's buttons cancels an edit. It can be used only while there is one.
    cancel_button: int
    # The rows and columns that a sheet is taken to have, where it does not say.
    least_size: tuple[int, int] = (0, 0)


class Toolkit(Struct, frozen=True):
    """How one app behaves on the accessibility bus."""

    # What the engine allows for. A row sets these by their own names, such as `lag_ms`.
    for_engine: Quirks = Quirks()

    # Reading

    # Cache.GetItems gives most of the tree.
    bulk_read: bool = True
    # Most of that is in closed menus, and takes longer than asking for all that a view shows.
    bulk_read_is_menus: bool = False
    # What is neither VISIBLE nor SHOWING is hidden, and its actions tell nothing else about it.
    says_what_is_hidden: bool = False
    # Properties.GetAll works. It crashes Qt, and would get past LibreOffice's guards.
    gives_all_properties: bool = False
    # An object is in the bulk read only once its parent has been asked for it.
    lazy_cache: bool = False
    # A web engine: actions follow the page's scripts, and ids are attributes.
    web: bool = False
    # Every part of the interface that might one day be shown is listed, as not VISIBLE.
    lists_dormant_widgets: bool = False
    # A window's root pane has a copy of the menu bar, which is listed as shown and never is.
    repeats_menu_bar: bool = False
    # What it draws itself is reported too high by its menu bar, until the pointer moves over it.
    misplaces_root_pane: bool = False
    # Controls expose the widgets that they are built from.
    composite_controls: bool = False
    # Rows are labels, a spinner is written through its editor, and a window has no extents.
    swing_controls: bool = False
    # A row of a list or a tree is another object each time that it is asked for.
    remakes_rows: bool = False
    # AccessibleId may be other than empty.
    gives_ids: bool = True
    # A container of a native widget crashes the app if asked for it once it has been destroyed.
    keeps_dead_widgets: bool = False
    # A chart that has been destroyed stays on the bus, with its axes and other parts. To ask for
    # the name of one crashes the app, and no call can tell safely that it is still alive.
    keeps_dead_shapes: bool = False
    # An open <details> never gets its content, if the page paused in its summary while loading.
    loses_disclosed_content: bool = False

    # Roles and names

    # A switch has the role of a check box, and differs by its "toggle" action.
    switches_are_check_boxes: bool = False
    # A list item that has a name and can be selected is a plain option, not a row of widgets.
    named_items_are_options: bool = True
    # Unnamed widgets are named after their class.
    class_names: bool = False
    # Some names say their label twice: "7 7", "_OK OK".
    doubles_labels: bool = False
    # An expander's name grows by all that it reveals.
    names_expander_by_content: bool = False
    # The role that plain boxes have, and that widgets which draw themselves do not.
    box_role: int | None = None
    # Those have it too, and only boxes have an orientation.
    boxes_differ_by_orientation: bool = False
    # An empty placeholder and a canvas that takes no focus are alike in the tree.
    placeholders_look_drawn: bool = False
    # A popover is a modal panel of the window, and its items are plain buttons.
    popovers_are_panels: bool = False
    # A wizard's closed pages, and a search bar that is not revealed, are VISIBLE.
    unmapped_boxes_stay_visible: bool = False
    # A field is labelled by its group's title too, though a label of its own may stand beside it.
    labels_stray: bool = False
    # A field inside its label has its own value in its name.
    names_field_by_value: bool = False
    # A name may be rich text, with its markup.
    names_hold_markup: bool = False
    # Widgets are listed in the order of their raising, whatever their places.
    lists_by_stacking: bool = False
    # A tab list is named after its open tab.
    names_tab_list_by_tab: bool = False

    # States

    # SHOWING means on screen.
    reports_showing: bool = True
    # A modal dialog has the MODAL state. If not, only the window system tells it from any other.
    reports_modal: bool = True
    # Items of a closed menu or list are not VISIBLE, though they work.
    hides_closed_items: bool = False
    # A disabled container says so, and the widgets in it do not.
    disables_by_container: bool = False
    # A table or a list is SHOWING even on a hidden page.
    tables_always_show: bool = False
    # A spin button that can be typed into is not EDITABLE.
    spin_buttons_lack_editable: bool = False
    # PRESSED is how any toggle says that it is on.
    pressed_means_checked: bool = False
    # The open tab is FOCUSED, wherever the focus is, and not SELECTED.
    open_tab_is_focused: bool = False
    # Each widget whose focus proxy has the focus is FOCUSED too, as all in Kate's status bar are.
    proxies_share_focus: bool = False
    # A combo box is FOCUSED in place of its entry.
    combo_box_keeps_focus: bool = False
    # In a notebook that hides its tabs, the open one is not SELECTED.
    open_tab_is_unmarked: bool = False
    # A tab's children are its page, which is out of sight unless the tab is selected.
    tabs_hold_pages: bool = False
    # A docked panel behind another's tab stays VISIBLE, far above and left of its parent.
    parks_panels: bool = False
    # So do the subwindows under a maximized one, as in the other tabs of an MDI area.
    covers_subwindows: bool = False
    # A stack's other pages stay VISIBLE. Only that they contain no point gives them away.
    keeps_pages_visible: bool = False

    # Text

    # What offsets into text, and the length given to InsertText, count.
    offset_unit: str = "utf-32-le"
    length_unit: str = "utf-8"
    # EditableText writes take effect, rather than being acknowledged and ignored.
    writes_text: bool = True
    # They can carry characters beyond 16 bits, such as emoji.
    writes_astral: bool = True
    # GetSelection takes its offsets for UTF-16 and converts them again, so each emoji before one
    # makes it one less. Where that lands within an emoji, it gives an empty range.
    converts_selection_twice: bool = False
    # A selection that is made in a window without the focus reads back.
    selects_in_background: bool = True
    # Masked entries give their text in clear, under the role of a plain entry.
    leaks_masked_text: bool = False
    # Text is held by its container, not by child nodes.
    inline_text: bool = False
    # A document lists only the paragraphs in view, whose relations lead to the others.
    lists_paragraphs_in_view: bool = False
    # The Value interface keeps only 32 bits of a number.
    single_precision: bool = False
    # A number field's Text may stay as it was before an edit. Its "valuetext" attribute does not.
    number_text_lags: bool = False
    # An option may keep its state after a script chose another, and its action on the chosen one
    # leaves none chosen. The combo box's own "posinset" attribute follows the choice.
    option_states_lag: bool = False

    # Tables

    # A table's children are its cells, up to 2^31 of them, with no rows between.
    flat_tables: bool = False
    # It has a page's actions, values and texts only some time after anyone first asks for them.
    fetches_pages_on_demand: bool = False
    # The pages of tabs that are not open are VISIBLE, and only lack SHOWING.
    lists_background_tabs: bool = False
    # GetColumnHeader gives that column's, not one object that is shared by all.
    gives_headers: bool = True
    # It makes a new object each time, which stands for that column for good.
    remakes_headers: bool = False
    # A header's extents are those that it would have with no scrolling, from left to right.
    misplaces_headers: bool = False
    # It asks the app's model for the first row, and some models crash if they have none.
    headers_need_a_row: bool = False
    # A cell that has scrolled under a header keeps its place there, and may say that it shows.
    scrolls_under_headers: bool = False
    # A hidden column is listed like any other. Its header has no width.
    lists_hidden_columns: bool = False
    # Table.AddRowSelection works. If not, selecting a cell selects its row and makes it current.
    selects_rows: bool = True
    # A cell with an icon keeps its text in a child.
    nests_cell_text: bool = False
    # A cell's "toggle" action ticks its box. Elsewhere it may flip the cell's selection.
    toggle_ticks_cell: bool = False
    # Each lookup or hit test of a sheet's cell makes a new object, whose 7 kB are never freed.
    leaks_cells: bool = False
    # Each lookup of a tree's cell makes a new object. A table's are kept.
    remakes_tree_cells: bool = False
    spreadsheet: Spreadsheet | None = None
    # A tree view of the old kind is a plain widget, with only its headers' buttons in it.
    draws_tree_views: bool = False
    # A sheet is a canvas, with no cells in the tree.
    draws_sheets: bool = False

    # Actions and selection

    # A panel that can be selected is something to click, and lists no action.
    selects_panels: bool = False
    # An action runs inside the call that asks for it, and so does any dialog that it opens.
    acts_in_dispatch: bool = False
    # An action runs without GDK's lock. If the app uses that, a dialog leaves it locked for good.
    acts_without_lock: bool = False
    # A table without true column headers is a GtkCList, whose cells are placed too high.
    misplaces_plain_cells: bool = False
    # A container that is collapsed to no size, and all in it, says that it shows.
    collapses_panes: bool = False
    # A button acts this long after its reply, and loses a second press until then.
    press_delay_ms: int = 0
    # A button's or a list's only action is named in the user's language.
    translates_verbs: bool = False
    # Value.CurrentValue can be set. If not, trying may crash the app.
    sets_values: bool = True
    # An object of these roles whose first action is one of these has no other that a read uses.
    sole_verb_roles: tuple[str, ...] = ()
    sole_verbs: tuple[str, ...] = ()
    # Containers list their window's commands as actions of their own.
    containers_list_commands: bool = False
    # Labels list the action that opens a context menu, but it works only in text fields.
    context_menu_only_in_fields: bool = False
    # Check boxes and radio buttons have no action, and take a real click.
    check_boxes_lack_actions: bool = False
    # So do the rows of a list box or a flow box, which need not be SELECTABLE to take one.
    rows_lack_actions: bool = False
    # Component.GrabFocus works.
    grabs_focus: bool = True
    # A combo box's own Selection reads and commits its choice. Elsewhere it may only highlight.
    combo_box_has_selection: bool = False
    # The "select" action of a closed list's option takes effect.
    selects_closed_options: bool = True
    # SelectChild counts the children that are listed, and no hidden rows.
    selects_by_index: bool = True
    # A virtual list lists all the rows that its SelectChild counts, not just those in view.
    lists_loaded_rows: bool = False

    # Geometry

    # Extents count from the window's content, whichever origin is asked for.
    window_extents: bool = False
    # Its scale is a whole number.
    whole_scales: bool = False
    # Extents leave out the padding of every ancestor.
    omits_padding: bool = False
    # A hit test finds the parts of a popover that has closed, and they say that they show.
    hits_closed_popovers: bool = False
    # Scroll bars count pixels, this many to a notch of the wheel. If 0, they say what a step is.
    notch_pixels: int = 0
    # The scroll bars that the app draws itself, which alone have actions, take any value for 0.
    own_bars_take_no_value: bool = False

    @property
    def space(self) -> int:
        """The origin to ask extents from. Qt 5.15 garbles those that count from the window."""
        return WINDOW_COORDINATES if self.window_extents else SCREEN_COORDINATES

    def can_write(self, text: str) -> bool:
        return self.writes_text and (self.writes_astral or max(text, default="") <= "\uffff")


class Row(NamedTuple):
    """The quirks of the apps that match. A key that is None matches all."""

    # ToolkitName, in lower case.
    toolkit: str | None
    # The toolkit's versions, from `since` up to but not including `before`.
    since: Version | None
    before: Version | None
    # The name of the app's process.
    program: str | None
    quirks: Mapping[str, object]

    def matches(self, toolkit: str, version: Version, program: str) -> bool:
        return (
            self.toolkit in (None, toolkit)
            and self.program in (None, program)
            and (self.since is None or version >= self.since)
            and (self.before is None or version < self.before)
        )


def row(
    toolkit: str | None = None,
    *,
    since: Version | None = None,
    before: Version | None = None,
    program: str | None = None,
    **quirks: object,
) -> Row:
    return Row(toolkit, since, before, program, quirks)


# Stands for any toolkit that no row names.
OTHER = "other"
_LIBREOFFICE = "soffice.bin"

# Every row that matches is applied, so a later one overrides an earlier one.
# Above each are the versions that it was seen on.
TABLE = (
    # Listing a table's children can hang an app, so a stranger's are never listed.
    row(OTHER, acts_in_dispatch=True, flat_tables=True, tabs_hold_pages=True),
    # GTK 2.24, whose bridge is called GAIL.
    row(
        "gail",
        sole_verb_roles=("menuitem", "menu"),
        sole_verbs=("click",),
        gives_all_properties=True,
        editors_mark_user_edits=True,
        shortcuts_come_first=True,
        whole_scales=True,
        tabs_hold_pages=True,
        open_tab_is_unmarked=True,
        combo_box_keeps_focus=True,
        misplaces_plain_cells=True,
        unmapped_boxes_stay_visible=True,
        marks_open_menus=False,
        press_leaves_menu_open=False,
        flat_tables=True,
        nests_cell_text=True,
        acts_in_dispatch=True,
        toggle_ticks_cell=True,
        combo_box_has_selection=True,
        acts_on_current_row=False,
        focus_moves_current_row=True,
    ),
    # GTK 3.24, 4.8 and 4.18.
    row("gtk", whole_scales=True, notch_pixels=51, press_leaves_menu_open=False),
    row("gtk", editors_mark_user_edits=True, shortcuts_come_first=True),
    # GTK 3.24.
    row(
        "gtk",
        before=(4, 0),
        gives_all_properties=True,
        says_what_is_hidden=True,
        tabs_hold_pages=True,
        flat_tables=True,
        scrolls_under_headers=True,
        nests_cell_text=True,
        popovers_are_panels=True,
        rows_lack_actions=True,
        sole_verb_roles=("menuitem", "menu"),
        sole_verbs=("click",),
        unmapped_boxes_stay_visible=True,
        box_role=Role.FILLER,
        acts_in_dispatch=True,
        acts_without_lock=True,
        toggle_ticks_cell=True,
        ticking_opens_row=True,
        combo_box_has_selection=True,
        acts_on_current_row=False,
        focus_moves_current_row=True,
    ),
    # GTK 4.8 and 4.18. The first sets SHOWING on main windows alone, the second on everything.
    row(
        "gtk",
        since=(4, 0),
        lazy_cache=True,
        box_role=Role.PANEL,
        only_open_menus=("menuitem", "menubutton"),
        composite_controls=True,
        switches_are_check_boxes=True,
        named_items_are_options=False,
        doubles_labels=True,
        names_expander_by_content=True,
        reports_showing=False,
        disables_by_container=True,
        pressed_means_checked=True,
        leaks_masked_text=True,
        press_delay_ms=250,
        sole_verb_roles=("button", "switch"),
        sole_verbs=("click",),
        containers_list_commands=True,
        context_menu_only_in_fields=True,
        check_boxes_lack_actions=True,
        grabs_focus=False,
        selects_by_index=False,
        window_extents=True,
        draws_tree_views=True,
    ),
    # GTK 4.8.
    row("gtk", since=(4, 0), before=(4, 10), gives_ids=False, lists_loaded_rows=True),
    row("gtk", since=(4, 0), before=(4, 10), keeps_pages_visible=True),
    row("gtk", since=(4, 0), before=(4, 12), class_names=True),
    # GTK 4.18.
    row("gtk", since=(4, 10), omits_padding=True, hits_closed_popovers=True),
    row("gtk", since=(4, 12), boxes_differ_by_orientation=True, placeholders_look_drawn=True),
    # Qt 5.15, 6.4 and 6.8. The press is animated for 100 ms, on a timer that may run 5% late.
    row(
        "qt",
        bulk_read=False,
        says_what_is_hidden=True,
        names_tab_list_by_tab=True,
        labels_stray=True,
        lists_by_stacking=True,
        names_hold_markup=True,
        reports_modal=False,
        hides_closed_items=True,
        open_tab_is_focused=True,
        proxies_share_focus=True,
        tabs_hold_pages=True,
        parks_panels=True,
        covers_subwindows=True,
        lists_hidden_columns=True,
        headers_need_a_row=True,
        remakes_headers=True,
        remakes_tree_cells=True,
        misplaces_headers=True,
        hides_scroll_bars=True,
        scrolls_under_headers=True,
        collapses_panes=True,
        placeholders_look_drawn=True,
        offset_unit="utf-16-le",
        length_unit="utf-16-le",
        flat_tables=True,
        api_skips_validators=True,
        ticking_is_no_click=True,
        spin_buttons_lack_editable=True,
        arrow_offset=-6,
        check_box_offset=10,
        press_delay_ms=110,
        sole_verb_roles=("menuitem",),
        sole_verbs=("press", "showmenu"),
    ),
    # Qt 5.15.
    row("qt", before=(6, 0), tables_report_focus=False, tables_always_show=True),
    # Chromium 156. The renderer batches changes to the tree.
    row("chromium", lag_ms=250, web=True, lists_dormant_widgets=True, hides_closed_items=True),
    row("chromium", numbers_are_text=True, single_precision=True, number_text_lags=True),
    row("chromium", converts_selection_twice=True, press_leaves_menu_open=False),
    row("chromium", option_states_lag=True, loses_disclosed_content=True),
    row("chromium", sole_verb_roles=("link",), sole_verbs=("jump",)),
    # Firefox 140.
    row(
        "gecko",
        lag_ms=100,
        fetches_pages_on_demand=True,
        lists_background_tabs=True,
        gives_all_properties=True,
        only_open_menus=("menuitem",),
        web=True,
        hides_closed_items=True,
        writes_text=False,
        selects_in_background=False,
        numbers_are_text=True,
        inline_text=True,
        selects_closed_options=False,
        press_leaves_menu_open=False,
    ),
    # WebKitGTK 2.50.
    row(
        "webkitgtk",
        page_lists_are_windows=True,
        names_field_by_value=True,
        lag_ms=100,
        web=True,
        bulk_read=False,
        hides_closed_items=True,
        writes_text=False,
        numbers_are_text=True,
        inline_text=True,
        selects_closed_options=False,
        press_leaves_menu_open=False,
    ),
    # Swing in OpenJDK 17, through java-atk-wrapper 0.40.
    row(
        "j2se-access-bridge",
        swing_controls=True,
        remakes_rows=True,
        menu_outlasts_focus=True,
        bulk_read=False,
        gives_ids=False,
        names_tab_list_by_tab=True,
        hides_closed_items=True,
        tabs_hold_pages=True,
        flat_tables=True,
        offset_unit="utf-16-le",
        translates_verbs=True,
        sets_values=False,
        writes_astral=False,
        gives_headers=False,
        selects_rows=False,
        combo_box_has_selection=True,
        acts_on_current_row=False,
    ),
    # LibreOffice 7.4 and 25.2, through GTK 3.24. It does not report a version of its own.
    row(program=_LIBREOFFICE, flat_tables=True, names_cells_by_position=True),
    row(program=_LIBREOFFICE, scrolls_under_headers=False),
    row("gtk", before=(4, 0), program=_LIBREOFFICE, misplaces_root_pane=True),
    # LibreOffice 7.4.
    row(program=_LIBREOFFICE, lists_paragraphs_in_view=True, gives_all_properties=False),
    # LibreOffice 7.4.
    row("gtk", before=(4, 0), program=_LIBREOFFICE, leaks_cells=True, keeps_dead_widgets=True),
    row("gtk", before=(4, 0), program=_LIBREOFFICE, combo_lists_are_windows=True),
    row("gtk", before=(4, 0), program=_LIBREOFFICE, bulk_read_is_menus=True),
    row("gtk", before=(4, 0), program=_LIBREOFFICE, own_bars_take_no_value=True),
    row(program=_LIBREOFFICE, unmapped_boxes_stay_visible=False, editors_mark_user_edits=False),
    row(program=_LIBREOFFICE, options_need_click=True, shapes_need_click=True, selects_panels=True),
    row("gtk", before=(4, 0), program=_LIBREOFFICE, keeps_dead_shapes=True, repeats_menu_bar=True),
    row(program=_LIBREOFFICE, spreadsheet=Spreadsheet(cancel_button=3)),
    # Evince 43 counts a page's distance from the first one twice.
    row(program="evince", misplaces_pages=True),
    # Thunar 4.18 and 4.20 tell GTK of a new order under the wrong path.
    row(program="thunar", reload_button=("_Reload",)),
    row(program="Thunar", reload_button=("_Reload",)),
    # Emacs 28.
    row(program="emacs", menus_need_click=True),
    row(program="emacs-gtk", menus_need_click=True),
    # Gnumeric 1.12. Its name box would take a cell beyond the sheet for a name to define.
    row(
        program="gnumeric",
        draws_sheets=True,
        spreadsheet=Spreadsheet(cancel_button=0, least_size=(65_536, 256)),
    ),
)


# The name of a label with no text, where widgets are named after their class.
EMPTY_LABEL = "GtkLabel"

# What a file dialog calls itself: as its window's class or role, or in an object's id or name.
# Seen in GTK 3.24 and 4.8, Qt 6.4 and Tk 8.6.
FILE_DIALOG_CLASSES = frozenset(
    {"GtkFileChooserDialog", "GtkFileChooserWidget", "QFileDialog", "TkFDialog", "TkChooseDir"}
)


def recognise(name: str, version: str, program: str, table: tuple[Row, ...] = TABLE) -> Toolkit:
    """The behaviour of an app, from its ToolkitName and Version and the name of its process."""
    toolkit = name.lower() if any(each.toolkit == name.lower() for each in table) else OTHER
    major, minor, *_ = *(int(part) for part in version.split(".") if part.isdecimal()), 0, 0
    found: dict[str, object] = {}
    for each in table:
        if each.matches(toolkit, (major, minor), program):
            found |= each.quirks
    for_engine = Quirks._make(
        found.pop(field, default) for field, default in Quirks()._asdict().items()
    )
    return replace(Toolkit(for_engine), **found)


# An app that has not yet said what it is.
UNKNOWN = recognise("", "", "")


def length_in(unit: str, text: str) -> int:
    return len(text.encode(unit)) // len(" ".encode(unit))
