"""Translation of AT-SPI objects into nodes: roles, names, states and actions."""

import html
import re

from msgspec.structs import replace

from deskhand.backends.linux.atspi import composites, gaps, swing, web_controls
from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import ROLE_NAMES, VERBS, Role, State
from deskhand.backends.linux.atspi.hidden_parts import (
    park_background_tabs,
    park_left_out,
    park_unmapped,
)
from deskhand.backends.linux.atspi.objects import Accessible, is_real
from deskhand.backends.linux.atspi.quirks import EMPTY_LABEL, Toolkit
from deskhand.backends.linux.atspi.sheets import as_table, is_drawn_sheet
from deskhand.backends.linux.atspi.unsure_states import with_one_focus, with_unknown_ticks
from deskhand.core.tree import Gap, Node, descend
from deskhand.core.vocabulary import BUTTONS, CHECKABLE, CONTROLS, OUT_OF_SIGHT, ROLES, ROWS

_PLAIN_STATES = {
    "busy": State.BUSY,
    "checked": State.CHECKED,
    "expanded": State.EXPANDED,
    "focused": State.FOCUSED,
    "haspopup": State.HAS_POPUP,
    "indeterminate": State.INDETERMINATE,
    "invalid": State.INVALID_ENTRY,
    "modal": State.MODAL,
    "multiselectable": State.MULTISELECTABLE,
    "required": State.REQUIRED,
    "selected": State.SELECTED,
}
_LIBRARY_CLASS = re.compile(r"(?:Gtk|Adw|Hdy)[A-Z]\w*")
_ANY_CLASS = re.compile(r"(?:[A-Z][a-z0-9]+){2,}")
_ICON_NAME = re.compile(r"[\w.-]+-symbolic|[a-z0-9]+(?:[-_][a-z0-9]+)+")
_RICH_TEXT = re.compile(r"<(qt|html)>.*</\1>", re.DOTALL)
_TAG = re.compile("<style.*?</style>|<[^<>]*>", re.DOTALL)
_NAMED_BY_CONTENT = BUTTONS | CHECKABLE | {"tab", "option", "cell"}
_CLOSABLE = frozenset({"menu", "menuitem", "option", "list", "listbox", "separator"})
_HOLD_A_VALUE = frozenset({"textfield", "incrementor", "slider", "progressbar", "combobox"})
_SELECTABLE = ROWS | {"tab", "cell"}
_CHECK_ITEMS = (Role.CHECK_MENU_ITEM, Role.RADIO_MENU_ITEM)
_HEADERS = (Role.COLUMN_HEADER, Role.TABLE_COLUMN_HEADER)
_POPUPS = frozenset({"menu", "menuitem", "combobox"})
_ORDERED = _POPUPS | {"menubar", "tablist"}
_NOTHING: frozenset[str] = frozenset()
_Kind = tuple[str, frozenset[str], tuple[str, ...]]


class NodeBuilder:
    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._kinds: dict[object, _Kind] = {}
        self.complete = True

    def window(self, item: Accessible) -> Node:
        if self._toolkit.unmapped_boxes_stay_visible:
            park_unmapped(item)
        if self._toolkit.lists_background_tabs:
            park_background_tabs(item)
        node = self._node(item, _NOTHING, in_popup=False, is_root=True)
        if self._toolkit.proxies_share_focus:
            node = with_one_focus(node)
        return node if node.role in ("dialog", "alert", "menu") else replace(node, role="window")

    def _child(self, item: Accessible, inherited: frozenset[str], in_popup: bool) -> Node:
        setting = (inherited, in_popup, item.parked)
        if not item.built or item.built[0] != setting:
            item.built = setting, self._node(item, inherited, in_popup=in_popup)
        return item.built[1]

    def _node(
        self, item: Accessible, inherited: frozenset[str], *, in_popup: bool, is_root: bool = False
    ) -> Node:
        if item.toolkit and item.toolkit is not self._toolkit:
            return self._in_plug(item, item.toolkit, inherited)
        if not item.states & State.VISIBLE and _leads_to_plug(item):
            item.states |= State.VISIBLE | State.SHOWING
        if self._toolkit.swing_controls:
            swing.mend(item)
        if self._toolkit.names_field_by_value and item.role == Role.LABEL:
            web_controls.name_by_label(item)
        if _is_open_tab(item):
            # It has the states of its label, which a field for renaming it may replace.
            item.states |= State.VISIBLE | State.SHOWING if item.states & State.SELECTED else 0
            item.states |= State.SELECTED if self._toolkit.open_tab_is_unmarked else 0
        if item.role == Role.MENU_BAR and self._toolkit.unmapped_boxes_stay_visible:
            for menu in item.children:
                menu.parked |= not menu.states & State.VISIBLE
        if item.role == Role.PANEL and item.name and self._toolkit.labels_stray:
            _unname_buttons(item)
        if item.role in (Role.POPUP_MENU, Role.MENU_BAR) and self._toolkit.hides_closed_items:
            park_left_out(item)
        if item.parked and not is_root:
            inherited |= {"hidden"}
        role, states, actions = self._kind(item, inherited, in_popup, is_root)
        cut = not item.finished
        children: tuple[Node, ...] = ()
        if item.children:
            passed_on = self._passed_on(item, role, states)
            in_popup = in_popup or role in _POPUPS
            living = [child for child in item.children if not child.vanished]
            children = tuple(
                [self._child(c, passed_on, in_popup) for c in living if c.role is not None]
            )
            cut |= len(children) < len(living)
            if len(children) == item.child_count and all(c.role == Role.PAGE for c in living):
                children = tuple(replace(c, label=f"Page {n}") for n, c in enumerate(children, 1))
        self.complete &= not cut
        if item.role == Role.TABLE_ROW and not is_real(item.address):
            return _row_of(item, _without_headers(item, children))
        value = _value(item)
        is_rich = self._toolkit.web and role == "textfield" and at.EMBEDDED in (value or "")
        if is_rich and not item.clipped:
            value = web_controls.editor_text(item, inline_text=self._toolkit.inline_text)
        elif self._toolkit.web and role == "incrementor" and not item.secure:
            text = web_controls.spin_button_text(item)
            value = value if text is None else text
        elif self._toolkit.inline_text and value and role not in _HOLD_A_VALUE:
            children, value = _with_text_runs(item, value, children, states), None
        name = self._name(item, role, children)
        # A cell's text is data, which may well be a page's source.
        if self._toolkit.names_hold_markup and role != "cell" and _RICH_TEXT.fullmatch(name):
            name = " ".join(html.unescape(_TAG.sub(" ", name)).split())
        if role == "statictext":
            name, value = name or " ".join((value or "").split()), None
            if children and (self._toolkit.web or not name):
                # A web label is a box around its text and its field.
                role, name, actions = "group", "", ()
        elif role == "combobox":
            if self._toolkit.option_states_lag:
                children = web_controls.selected_by_position(item, children)
            if self._toolkit.composite_controls:
                children = composites.combo_box_parts(children)
            name, value = self._combobox(item, name, children)
            if self._toolkit.combo_box_keeps_focus and "focused" in states:
                children = tuple(
                    replace(c, states=c.states | {"focused"}) if c.role == "textfield" else c
                    for c in children
                )
            if self._toolkit.composite_controls:
                children = tuple(map(composites.without_choice, children))
        elif role == "tablist" and self._toolkit.names_tab_list_by_tab:
            # With that name, choosing a tab would make its ref stale.
            name, value = "", name or None
        elif item.role == Role.ICON and role == "option":
            name, value = name or value or "", None
        elif role in ("cell", "heading") and value and at.VALUE not in item.interfaces:
            name, value = (name, value) if at.EDITABLE_TEXT in item.interfaces else (value, None)
        node = Node(
            item.address,
            role,
            name,
            value,
            "" if item.description in (name, value) else item.description,
            item.attributes.get("id", ""),
            states,
            actions,
            children,
            item.grid,
            item.limits,
            item.controls,
            multiline=bool(item.states & State.MULTI_LINE),
            terminal=item.role == Role.TERMINAL,
            rich=is_rich,
            clipped=item.clipped,
            cut=cut,
            blank=item.blank,
            borrows_name=self._toolkit.labels_stray and bool(name) and name == item.label,
            has_submenu=item.role == Role.MENU and role == "menuitem",
            popup_for=item.popup_for,
            unordered=self._toolkit.lists_by_stacking and role not in _ORDERED and not item.grid,
            missing=gaps.gap_of(item, role, states, children, self._toolkit),
        )
        if self._toolkit.web and (role == "datefield" or web_controls.is_time_input(item)):
            return web_controls.as_one_field(replace(node, role="datefield"))
        if self._toolkit.popovers_are_panels and item.role == Role.PANEL and "modal" in states:
            return with_unknown_ticks(node, item)
        if self._toolkit.rows_lack_actions and item.role == Role.LIST_ITEM:
            is_mute = not any(each.interactive for each in descend(node))
            return replace(node, actions=("Click", *actions)) if is_mute else node
        if role == "group" and self._toolkit.for_engine.combo_lists_are_windows:
            return composites.as_combo_box(node)
        if self._toolkit.draws_sheets and is_drawn_sheet(item):
            return as_table(node)
        return composites.mended(node, item) if self._toolkit.composite_controls else node

    def _in_plug(self, item: Accessible, toolkit: Toolkit, inherited: frozenset[str]) -> Node:
        builder = NodeBuilder(toolkit)
        node = builder._node(item, inherited, in_popup=False)
        self.complete &= builder.complete
        return node

    def _kind(
        self, item: Accessible, inherited: frozenset[str], in_popup: bool, is_root: bool
    ) -> _Kind:
        """Role, states and actions. Thousands of nodes share a few dozen answers."""
        facts = (item.role, item.states, item.verbs, tuple(item.interfaces), item.secure)
        shape = (not item.name, item.address == item.path, item.grid is None, not item.path)
        key = (facts, shape, item.attributes.get("xml-roles"), inherited, in_popup, is_root)
        if (kind := self._kinds.get(key)) is None:
            role = self._role(item)
            states = self._states(item, role, in_popup or role in _POPUPS, is_root) | inherited
            kind = self._kinds[key] = (role, states, self._actions(item, role))
        return kind

    def _role(self, item: Accessible) -> str:
        states = item.states
        match item.role:
            case Role.TEXT if not states & State.EDITABLE and not self._is_entry(item):
                return "document"
            case Role.LAYERED_PANE if at.SELECTION in item.interfaces:
                return "listbox"
            case Role.ICON if states & State.SELECTABLE:
                return "option"
            case Role.TERMINAL if not states & State.FOCUSABLE or states & State.READ_ONLY:
                return "document"
            case Role.PUSH_BUTTON | Role.TOGGLE_BUTTON if states & State.HAS_POPUP:
                return "menubutton"
            case Role.TOGGLE_BUTTON if states & State.EXPANDABLE:
                return "button"
            case Role.CHECK_BOX if (
                self._toolkit.switches_are_check_boxes and "toggle" in item.verbs
            ):
                return "switch"
            case Role.LIST if self._toolkit.web:
                return "list"
            case Role.LIST if at.SELECTION in item.interfaces or at.TABLE in item.interfaces:
                return "listbox"
            case Role.LIST_ITEM if (
                states & State.SELECTABLE and item.name and self._toolkit.named_items_are_options
            ):
                return "option"
            case Role.LANDMARK if item.attributes.get("xml-roles") in ROLES:
                return item.attributes["xml-roles"]
        role = ROLE_NAMES.get(item.role or 0, "unknown")
        # GTK3 and Firefox make one object of a submenu and the item that opens it.
        # While it is disabled it lists no action.
        is_disabled = item.role == Role.MENU and item.name and not states & State.SENSITIVE
        is_opener = role == "menu" and bool("click" in item.verbs or is_disabled)
        is_opener &= not self._toolkit.web or bool(states & State.HAS_POPUP)
        return "menuitem" if is_opener else role

    def _is_entry(self, item: Accessible) -> bool:
        """A text of one line, whether or not it may be changed."""
        is_line = item.states & State.SINGLE_LINE or at.EDITABLE_TEXT in item.interfaces
        return bool(is_line) and not item.states & State.MULTI_LINE and not self._toolkit.web

    def _states(self, item: Accessible, role: str, in_popup: bool, is_root: bool) -> frozenset[str]:
        bits = item.states
        extra = []
        # GTK4 never sets ENABLED, and Chromium's read-only inputs set neither.
        usable = bits & (State.ENABLED | State.SENSITIVE | State.READ_ONLY)
        can_be_disabled = role in CONTROLS or role in ROWS or self._toolkit.disables_by_container
        if not usable and can_be_disabled and item.path:
            extra.append("disabled")
        if bits & State.PRESSED:
            is_on = role == "switch" or self._toolkit.pressed_means_checked
            extra.append("checked" if is_on else "pressed")
        is_fixed = bits & State.READ_ONLY or (
            (item.role, role) == (Role.TEXT, "textfield") and not bits & State.EDITABLE
        )
        if is_fixed and role in ("textfield", "document", "incrementor", "cell"):
            extra.append("readonly")
        if role == "tab" and self._toolkit.open_tab_is_focused and bits & State.FOCUSED:
            bits = bits & ~State.FOCUSED | State.SELECTED
        if item.secure:
            extra.append("secure")
        if is_root or not item.path:
            pass
        elif not bits & State.VISIBLE and not bits & State.DEFUNCT:
            is_option_group = self._toolkit.web and role == "group" and bool(item.name)
            closed = in_popup and (role in _CLOSABLE or is_option_group)
            closed &= self._toolkit.hides_closed_items or role == "menu"
            extra.append("offscreen" if closed or not is_real(item.address) else "hidden")
        elif not bits & State.SHOWING and self._toolkit.reports_showing:
            extra.append("offscreen")
        return frozenset([*(name for name, bit in _PLAIN_STATES.items() if bits & bit), *extra])

    def _passed_on(self, item: Accessible, role: str, states: frozenset[str]) -> frozenset[str]:
        # LibreOffice marks some panels invisible while it shows what is in them.
        shows = not item.parked and any(
            child.states & State.SHOWING and not (child.grid and self._toolkit.tables_always_show)
            for child in item.children
        )
        # Qt's cells say that they show, wherever their table is.
        shows &= item.grid is None and is_real(item.address)
        # All that lies in a parked panel, however deep, says that it shows.
        shows &= not (self._toolkit.parks_panels and item.states & State.VISIBLE)
        hides = "hidden" in states and not shows
        closed_page = role == "tab" and self._toolkit.tabs_hold_pages and "selected" not in states
        passed = frozenset({"hidden"}) if hides or closed_page else _NOTHING
        disables = self._toolkit.disables_by_container and "disabled" in states
        return passed | {"disabled"} if disables else passed

    def _name(self, item: Accessible, role: str, children: tuple[Node, ...]) -> str:
        name = " ".join(item.name.replace(at.EMBEDDED, "").split())
        if self._toolkit.class_names and role not in ("statictext", "window", "dialog"):
            name = _without_class_name(name, role, children)
        elif self._toolkit.class_names and name == EMPTY_LABEL:
            name = ""
        if role == "tab" and self._toolkit.tabs_hold_pages:
            # What is in its page is no name for it.
            children = ()
        if (
            self._toolkit.names_expander_by_content
            and role == "button"
            and item.states & State.EXPANDABLE
        ):
            texts = (each for c in children for each in descend(c) if each.role == "statictext")
            return next((each.name for each in texts), name)
        if self._toolkit.doubles_labels and " " in name and role in CONTROLS:
            label = _inner_text(children, role)
            name = label if name.replace("_", "") == f"{label} {label}".replace("_", "") else name
        if name:
            return name
        if role in _NAMED_BY_CONTENT or (role == "group" and "click" in item.verbs):
            name = _inner_text(children, role)
        if role in CONTROLS:
            hint = item.attributes.get("placeholder-text") or item.attributes.get("placeholder")
            # A GTK3 slider's description is its value. An icon in a field stands in for a label.
            has_icon = any(child.role == "image" for child in children)
            tooltip = item.description if item.number is None or has_icon else ""
            found = next((each for each in (name, item.label, hint, tooltip) if _says(each)), None)
            return found or _inner_hint(children, role)
        return name

    def _combobox(
        self, item: Accessible, name: str, children: tuple[Node, ...]
    ) -> tuple[str, str | None]:
        """Toolkits name a combo box after its choice. That is its value, and it changes."""
        inside = [node for child in children for node in descend(child)]
        if self._toolkit.web:
            return name, web_controls.choice_of(item, inside)
        if self._toolkit.composite_controls:
            faces = (child for child in children if composites.as_popover(child) is child)
            face = (node for child in faces for node in descend(child))
            value = next((n.name for n in list(face)[::-1] if n.role == "statictext"), None)
        else:
            value = item.text or item.name
            is_a_choice = any(node.name == value for node in inside)
            if self._toolkit.labels_stray and item.label.endswith(value) and not is_a_choice:
                # With nothing chosen, it is named after its label or its group.
                name, value = "", ""
            # Its selection tells only the top level of a nested choice.
            top = next((n for n in inside if n.name == item.text and n.role == "menuitem"), None)
            if top and top.children:
                below = {node.name for node in descend(top)}
                return item.label or (
                    "" if name in below else name
                ), name if name in below else None
        value = next((node.value for node in inside if node.role == "textfield"), value)
        return item.label or ("" if _is_part_of_choice(name, value) else name), value

    def _actions(self, item: Accessible, role: str) -> tuple[str, ...]:
        bits = item.states
        is_spin_button = role == "incrementor" and self._toolkit.spin_buttons_lack_editable
        is_field = role in ("textfield", "incrementor", "combobox")
        editable = (
            (at.EDITABLE_TEXT in item.interfaces or is_field)
            and not bits & State.READ_ONLY
            and (
                bits & State.EDITABLE
                or role == "paragraph"
                or item.role == Role.TERMINAL
                or is_spin_button
            )
            and (is_field or not self._toolkit.web)
        )
        numeric = at.VALUE in item.interfaces and role in ("slider", "incrementor", "cell")
        clickable = (
            any(verb in item.verbs for verb in VERBS["Click"])
            or (bits & State.SELECTABLE and role in _SELECTABLE)
            # A shape, or the picture of a slide.
            or (bits & State.SELECTABLE and role == "group" and self._toolkit.selects_panels)
            or (role in ("menuitem", "radiobutton") and item.verbs)
            or (role in ("checkbox", "radiobutton") and self._toolkit.check_boxes_lack_actions)
            # The button inside it takes the click.
            or (role == "combobox" and self._toolkit.composite_controls)
        )
        opens = bits & State.EXPANDABLE and (clickable or set(item.verbs) & set(VERBS["Expand"]))
        ticks = role == "cell" and "toggle" in item.verbs and self._toolkit.toggle_ticks_cell
        offered = {
            "Click": clickable,
            "SetValue": (editable and item.role != Role.TERMINAL)
            or numeric
            or (role == "cell" and bits & State.EDITABLE),
            "TypeText": editable,
            "SetFocus": bits & State.FOCUSABLE and role in CONTROLS and self._toolkit.grabs_focus,
            "Select": role in ("combobox", "listbox", "tablist") or item.grid,
            "Toggle": clickable
            and (role in CHECKABLE or item.role in _CHECK_ITEMS or bits & State.CHECKABLE or ticks),
            "Expand": opens,
            "Collapse": opens,
        }
        return tuple(name for name, present in offered.items() if present)


def _leads_to_plug(item: Accessible) -> bool:
    """A socket, and what WebKit wraps a page in, say nothing of whether they are shown."""
    if not item.children:
        return item.missing is Gap.EMBEDDED and not item.states
    child = item.children[0]
    if child.toolkit is not item.toolkit:
        return not item.states
    return bool(item.toolkit) and any(c.role == Role.DOCUMENT_WEB for c in (child, *child.children))


def _unname_buttons(group: Accessible) -> None:
    """Those with only an icon are named after it. One alone may really have that name."""
    alike = [c for c in group.children if (c.role, c.name) == (Role.PUSH_BUTTON, group.name)]
    for button in alike if len(alike) > 1 else ():
        button.name = ""


def _is_open_tab(item: Accessible) -> bool:
    return item.role == Role.PAGE_TAB and any(c.states & State.SHOWING for c in item.children)


def _value(item: Accessible) -> str | None:
    if item.secure:
        return None
    # A spin button that has been emptied still holds a number, which its app does not use.
    is_emptied = item.role == Role.SPIN_BUTTON and item.text == "" and not item.children
    if item.number is not None and not (item.text or is_emptied):
        return f"{item.number:.12g}"
    return item.text


def _without_headers(row: Accessible, cells: tuple[Node, ...]) -> tuple[Node, ...]:
    """Qt gives a column's header in place of a cell that its model cannot place."""
    headers = {each.address for each in row.children if each.role in _HEADERS}
    return tuple(
        Node(each.address, "cell", missing=Gap.DRAWN) if each.address in headers else each
        for each in cells
    )


def _row_of(row: Accessible, cells: tuple[Node, ...]) -> Node:
    # A selection leaves out hidden columns.
    drawn = [cell for cell in cells if "hidden" not in cell.states] or cells
    states = frozenset.intersection(*(cell.states for cell in drawn)) if cells else _NOTHING
    shared = states & {"selected", "offscreen", "hidden", "disabled"}
    # It also leaves out a column that only draws, such as a bar.
    selectable = {each.address for each in row.children if each.states & State.SELECTABLE}
    if {"selected" in each.states for each in drawn if each.address in selectable} == {True}:
        shared |= {"selected"}
    arrow = next((cell for cell in cells if "Expand" in cell.actions), None)
    shared |= arrow.states & {"expanded"} if arrow else _NOTHING
    # A tick that is only drawn has no line of its own in a view.
    if any("checked" in cell.states and "Toggle" not in cell.actions for cell in cells):
        shared |= {"checked"}
    actions = ("Click", "Expand", "Collapse") if arrow else ("Click",)
    return Node(row.address, "row", states=shared, actions=actions, children=cells)


def _without_class_name(name: str, role: str, children: tuple[Node, ...]) -> str:
    if role in ("tab", "tablist", "group") and name in ("Tab", "Tab list"):
        return ""
    if _LIBRARY_CLASS.fullmatch(name):
        return ""
    if role not in CONTROLS:
        return "" if _ANY_CLASS.fullmatch(name) else name
    label = _inner_text(children, role)
    return label if label and _ANY_CLASS.fullmatch(name) else name


def _inner_text(children: tuple[Node, ...], role: str) -> str:
    if role == "tab" and any(child.interactive for child in children):
        children = tuple(child for child in children if not child.interactive)
    texts = []
    pending = list(children[::-1])
    while pending:
        node = pending.pop()
        if node.role in ("statictext", "cell") and node.name:
            texts.append(node.name)
        elif node.role in ("group", "unknown"):
            pending += node.children[::-1]
    # The icon in a GTK3 cell may be named after the text beside it.
    return " ".join(dict.fromkeys(texts) if role == "cell" else texts)


def _inner_hint(children: tuple[Node, ...], role: str) -> str:
    images = (node for child in children for node in descend(child) if node.role == "image")
    hint = next(filter(_says, (image.name or image.description for image in images)), "")
    # An icon's file name tells what a button does, and not what a field is for.
    return "" if role in _HOLD_A_VALUE and _ICON_NAME.fullmatch(hint) else hint


def _says(text: str | None) -> bool:
    return bool(text and text.strip())


def _is_part_of_choice(name: str, choice: str | None) -> bool:
    """GTK3 gives the first text column of the chosen row, such as the sign of a currency."""
    return name == choice or f"({name})" in (choice or "") or not any(map(str.isalnum, name))


def _with_text_runs(
    item: Accessible, text: str, children: tuple[Node, ...], states: frozenset[str]
) -> tuple[Node, ...]:
    """Give each stretch of a container's text a node, in its place among the children."""
    merged: list[Node] = []
    runs = text.split(at.EMBEDDED)
    for index, run in enumerate(runs):
        if words := " ".join(run.split()):
            shown = states & OUT_OF_SIGHT
            merged.append(Node(f"{item.address}#t{index}", "statictext", words, states=shown))
        merged += children[index : index + 1 if index < len(runs) - 1 else None]
    return tuple(merged)
