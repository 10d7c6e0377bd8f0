"""Quirks: the ways in which apps differ, as far as the engine must know them."""

from typing import NamedTuple

from deskhand.core.geometry import Point


class Quirks(NamedTuple):
    """What the engine must allow for in one app. The defaults suit a toolkit that is not known."""

    # How far the tree may trail what the app shows.
    lag_ms: int = 0
    # How far a control may reach beyond its bounds, sideways and up or down.
    control_padding: Point = Point(18, 6)
    # Where popups are the compositor's, one opens only after the window has had a key or a click.
    popups_need_input: bool = True
    # A menu ignores the pointer until it has moved within the menu.
    menus_need_motion: bool = True
    # What is typed into a cell gains a suggested ending, which Return would accept.
    completes_cells: bool = True
    # A field that takes line breaks says so.
    marks_multiline: bool = True
    # A spin button is a text field to its app, which gets a number only as text.
    numbers_are_text: bool = False
    # A line that is written through the API passes no validator, and counts as no edit.
    api_skips_validators: bool = False
    # Apps can tell a person's edit of a text of many lines from the API's, and may ignore that.
    editors_mark_user_edits: bool = False
    # A window's shortcuts get a key before the field that has the focus does, even ctrl+a.
    shortcuts_come_first: bool = False
    # Ticking a button through the API is no click to its app, and runs no command.
    ticking_is_no_click: bool = False
    # Apps go by a list's current row, rather than by its highlight.
    acts_on_current_row: bool = True
    # Focusing a cell makes its row the current one, and does nothing else. If not, a click must.
    focus_moves_current_row: bool = False
    # A combo box that holds no choices shows them in a window of their own.
    combo_lists_are_windows: bool = False
    # Selecting an option through the API lights it up, and the app does not hear of it.
    options_need_click: bool = False
    # Only a click takes the prompt out of a slide's empty text box. The API makes it real text.
    shapes_need_click: bool = False
    # The bounds of a document's pages are wrong. Only their states tell which are in view.
    misplaces_pages: bool = False
    # The names of a toolbar's button, hidden or not, without which rows that move keep old texts.
    reload_button: tuple[str, ...] = ()
    # A table's or list's scroll bars are in no tree, and lie over its last rows and columns.
    hides_scroll_bars: bool = False
    # A table says when it has the focus.
    tables_report_focus: bool = True
    # Ticking a cell through the API also opens its row, as a double click would.
    ticking_opens_row: bool = False
    # Where a row's arrow and check box are only drawn: how far right of its cell's edge they are.
    arrow_offset: int | None = None
    check_box_offset: int | None = None
    # A page's combo box shows its choices as the rows of a popup window.
    page_lists_are_windows: bool = False
    # Pressing a menu's item through the API leaves the menu open.
    press_leaves_menu_open: bool = True
    # And it stays open under a dialog that the item opens, out of the reach of Escape.
    menu_outlasts_focus: bool = False
    # Only a click on the bar brings its menus up to date, and lets them have the keyboard.
    menus_need_click: bool = False
    # The items of an open menu say that they are shown. If not, only its popup tells.
    marks_open_menus: bool = True
    # The menu bar is in the tree only of the window that has the focus.
    menus_follow_focus: bool = False
    # The roles whose top-level entries do nothing but open a menu when they are pressed.
    only_open_menus: tuple[str, ...] = ()
    # A sheet's cells are named by position, which stays right where their indices overflow.
    names_cells_by_position: bool = False
