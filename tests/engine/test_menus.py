"""menu by a last name, behind a dialog, and find-menu."""

import pytest

from deskhand.backends.protocol import Grab
from deskhand.backends.quirks import Quirks
from deskhand.core.geometry import Rect
from tests.engine.memory.widgets import Button, Widget


class Item(Button):
    role = "menuitem"

    def __init__(self, name, *items):
        super().__init__(name, *items)
        for item in items:
            item.set_state("offscreen")

    def click(self):
        for item in self.children:
            item.set_state("offscreen", False)
        if not self.children:
            super().click()


def bar(*more):
    export = Item("Export", Item("PDF…"), Item("Options"))
    menus = Item("File", Item("Save As…"), export), Item("Tools", Item("Options"))
    return Widget("", *menus, *more, role="menubar")


def test_a_last_name_is_followed_along_its_path(desktop):
    app = desktop.launch(bar(), quirks=Quirks(press_leaves_menu_open=False))
    assert desktop.run("menu", path="pdf", app="shop")["path"] == "File > Export > PDF…"
    assert app.log == [("click", "PDF…")]


def test_a_name_that_two_have_needs_more_of_the_path(desktop):
    app = desktop.launch(bar())
    error = desktop.fail("menu", path="Options", app="shop")
    assert error.details["items"] == ["File > Export > Options", "Tools > Options"]
    assert app.log == []
    reply = desktop.run("menu", path="Export > Options", app="shop")
    assert reply["path"] == "File > Export > Options"


def test_a_part_of_a_name_is_only_suggested(desktop):
    app = desktop.launch(bar(Item("Quit")))
    assert "'File > Save As…'" in desktop.fail("menu", path="Save", app="shop").suggestion
    # Nor is an item of the bar pressed to see whether it has a menu.
    assert app.log == []


@pytest.mark.parametrize("has_tree", [True, False])
def test_a_modal_dialog_in_front_is_the_reason_given(desktop, has_tree):
    app = desktop.launch(bar())
    app.open("Unsaved", Button("OK"), modal=True).has_tree = has_tree
    error = desktop.fail("menu", path="File > Save As", app="shop")
    assert (error.details["cause"], app.log) == ("blocked_by_modal_dialog", [])
    assert "'Unsaved'" in error.message


def test_a_search_lists_paths_and_says_what_it_could_not_see(desktop):
    app = desktop.launch(bar())
    found = desktop.run("find-menu", text="options EXP", app="shop")
    assert found == {"items": ["File > Export > Options"], "complete": True}
    app.window.children[0].add(Item("Recent"))
    found = desktop.run("find-menu", text="letter", app="shop")
    assert (found["items"], found["complete"], app.received) == ([], False, [])
    assert "Recent" in found["suggestion"]


def test_a_window_with_no_menus_points_to_its_menu_button(desktop):
    desktop.launch(Button("Options"))
    assert "menu button" in desktop.fail("menu", path="Save As", app="shop").suggestion


def popover(name, *items):
    """A menu button, and the panel of plain buttons that it shows and hides."""
    panel = Widget("", *items, states="hidden")
    button = Button(name, role="switch")
    button.click = lambda: panel.states.symmetric_difference_update({"hidden"})
    panel.popup_for = button.address
    return button, panel


def test_a_popover_of_plain_buttons_is_a_menu(desktop):
    button, panel = popover("Menu", Button("Print…"), Button("Tools"))
    app = desktop.launch(button, panel)
    assert desktop.run("find-menu", text="print", app="shop")["items"] == ["Menu > Print…"]
    desktop.run("menu", path="print", app="shop")
    assert (app.log, panel.states) == ([("click", "Print…")], set())
    app["Tools"].click = lambda: panel.add(Button("Spelling"))
    desktop.run("menu", path="Menu > Tools > Spelling", app="shop")
    assert app.log[1:] == [("click", "Spelling")]


def test_a_popover_is_closed_again_after_a_refusal(desktop):
    button, panel = popover("Menu", Button("Paste", states="disabled"))
    app = desktop.launch(button, panel)
    assert "disabled" in desktop.fail("menu", path="Paste", app="shop").message
    assert (app.log, panel.states) == ([], {"hidden"})


def test_an_item_that_two_popovers_have_needs_the_name_of_its_button(desktop):
    app = desktop.launch(
        *popover("Ann", Button("Delete")), *popover("Bob", bobs := Button("Delete"))
    )
    assert desktop.fail("menu", path="Delete", app="shop").code == "AMBIGUOUS_TARGET"
    bobs.then = lambda: app.log.append("Bob's")
    desktop.run("menu", path="Bob > Delete", app="shop")
    assert app.log == [("click", "Delete"), "Bob's"]


@pytest.mark.parametrize("has_menus", [False, True])
def test_a_window_in_front_is_passed_over_only_if_it_has_no_menus(desktop, has_menus):
    app = desktop.launch(bar())
    menus = [Widget("", Item("Help", Item("About")), role="menubar")] * has_menus
    app.open("Palette", Button("Red"), *menus)
    (desktop.fail if has_menus else desktop.run)("menu", path="File > Save As", app="shop")
    assert app.log == [("click", "Save As…")] * (not has_menus)


def test_a_click_that_opens_a_submenu_is_told_of_no_path(desktop):
    desktop.launch(bar())
    assert "caveat" not in desktop.run("click", "menuitem:Export").get("details", {})


def test_a_path_that_ends_at_a_submenu_says_so(desktop):
    app = desktop.launch(bar())
    assert "submenu" in desktop.run("menu", path="File > Export", app="shop")["details"]["caveat"]
    assert app.log == []


def test_a_shortcut_after_a_name_may_be_left_out_but_counts_where_it_is_given(desktop):
    items = Item("New Ctrl+N"), Item("Send Ctrl+Alt+Del"), Item("Send Ctrl+Alt+F1")
    app = desktop.launch(bar(Item("Guest", *items)), quirks=Quirks(press_leaves_menu_open=False))
    for path in ("Guest > New", "New", "Send Ctrl+Alt+F1"):
        desktop.run("menu", path=path, app="shop")
    assert desktop.fail("menu", path="Guest > Send", app="shop").code == "AMBIGUOUS_TARGET"
    assert [name for _, name in app.log] == ["New Ctrl+N", "New Ctrl+N", "Send Ctrl+Alt+F1"]


def test_a_path_goes_on_through_the_twin_that_has_a_submenu(desktop):
    disk = Item("Disk", Item("Save"), Item("Save", Item("As…")))
    app = desktop.launch(bar(disk), quirks=Quirks(press_leaves_menu_open=False))
    desktop.run("menu", path="Disk > Save > As", app="shop")
    assert app.log == [("click", "As…")]


def test_a_popup_that_is_not_in_the_tree_is_not_denied(desktop):
    desktop.launch(bar())
    assert desktop.fail("snapshot", surface="menu", app="shop").message == "No menu is open"
    desktop.backend.input.grabbed = Grab([Rect(0, 0, 90, 90)])
    assert "not in the tree" in desktop.fail("snapshot", surface="menu", app="shop").message
    assert "not in the tree" in desktop.fail("menu", path="New", app="shop").suggestion


def test_menus_that_need_a_click_are_opened_by_one(desktop):
    quirks = Quirks(press_leaves_menu_open=False, menus_need_click=True)
    app = desktop.launch(bar(), quirks=quirks)
    desktop.run("menu", path="File > Save As", app="shop", real_input="allowed")
    assert app.received.count("pointer") == 1
    assert app.log == [("click", "Save As…")]
