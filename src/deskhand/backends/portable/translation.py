"""From xa11y's words to deskhand's: roles, names, states, actions and addresses."""

import hashlib
from collections import Counter

from deskhand.backends.portable.facts import Fact
from deskhand.backends.portable.link import Worker
from deskhand.core.identity import POSITIONAL
from deskhand.core.tree import Node, Tree
from deskhand.core.vocabulary import CHECKABLE, CONTROLS, ROLES, ROWS

VALUE_CHARS = 4096

# The others differ from ours by an underscore at most.
_ROLES = {
    "text_area": "textfield",
    "list_item": "option",
    "tab_group": "tablist",
    "table_row": "row",
    "table_cell": "cell",
    "split_group": "group",
    "spin_button": "incrementor",
    "scroll_thumb": "handle",
}
# What xa11y folds into one role.
_NATIVE_ROLES = {
    "AXScrollArea": "scrollarea",
    "AXRadioGroup": "radiogroup",
    "AXPopover": "popover",
    "AXOutline": "outline",
    "AXMenuButton": "menubutton",
    "AXDisclosureTriangle": "disclosure",
    "50023": "outline",
    "scroll pane": "scrollarea",
    "tree": "outline",
}
_UIA_DOCUMENT = "50030"
_STATES = {
    **{name: name for name in "busy expanded focused modal required secure selected".split()},
    "on": "checked",
    "mixed": "indeterminate",
}
_CHOICES = ROWS | {"tab", "cell"}
_NAMED_BY_CONTENT = CHECKABLE | {"button", "link", "menuitem", "tab", "option", "cell"}


class LiveNode(Node, frozen=True, eq=False, kw_only=True):
    """A node that carries its own way back to the element, since its address is none."""

    fact: Fact
    worker: Worker
    # How often anything had been scrolled when it was read.
    epoch: int


def root_address(key: str) -> str:
    return POSITIONAL + key


class Translation:
    def __init__(self, platform: str, worker: Worker, epoch: int) -> None:
        self._platform = platform
        self._worker = worker
        self._epoch = epoch
        self._complete = True

    def tree(self, root: Fact, address: str) -> Tree:
        role = root.role if root.role in ("dialog", "alert", "menu") else "window"
        node = self._node(root, role, address, frozenset(), is_root=True)
        return Tree(node, self._complete)

    def _node(
        self, fact: Fact, role: str, address: str, inherited: frozenset[str], is_root: bool = False
    ) -> LiveNode:
        self._complete &= not fact.cut
        states = inherited | (frozenset() if is_root else self._states(fact, role))
        children = self._children(fact, address, states & {"hidden"} | inherited)
        name, value = _name(fact, role), fact.value
        if role == "statictext" or (value == name and role not in ("textfield", "combobox")):
            value = None
        if role in ("textfield", "document") and "secure" not in states:
            # xa11y gives none for an empty one.
            value = value or ""
        return LiveNode(
            address,
            role,
            name,
            None if role in CHECKABLE or role == "tab" else value and value[:VALUE_CHARS],
            "" if fact.description in (name, value) else fact.description,
            "" if fact.native_id.startswith("hwnd:") else fact.native_id,
            states,
            self._actions(fact, role),
            children,
            multiline=fact.role in ("text_area", "web_area"),
            clipped=len(value or "") > VALUE_CHARS,
            cut=fact.cut,
            fact=fact,
            worker=self._worker,
            epoch=self._epoch,
        )

    def _children(self, fact: Fact, address: str, passed: frozenset[str]) -> tuple[Node, ...]:
        # A Mac's sheet is part of the window that it blocks.
        sheet = next((each for each in fact.children if each.native_role == "AXSheet"), None)
        seen: Counter[tuple[str, str]] = Counter()
        children = []
        for child in fact.children:
            role = _role(child)
            seen[role, child.name] += 1
            place = f"{address}\0{role}\0{child.name}\0{seen[role, child.name]}"
            own = POSITIONAL + hashlib.blake2b(place.encode(), digest_size=8).hexdigest()
            blocked = {"disabled"} if sheet and child is not sheet else set()
            children.append(self._node(child, role, own, passed | blocked))
        return tuple(children)

    def _states(self, fact: Fact, role: str) -> frozenset[str]:
        states = {_STATES[flag] for flag in fact.flags if flag in _STATES}
        if "enabled" not in fact.flags and (role in CONTROLS or role in ROWS):
            states.add("disabled")
        if "visible" not in fact.flags:
            # UI Automation says it of what is only scrolled away, and Qt of a closed menu's items.
            merely_unseen = self._platform == "win32" or role in ("menu", "menuitem", "option")
            states.add("offscreen" if merely_unseen else "hidden")
        if role == "textfield" and not _is_editable(fact):
            states.add("readonly")
        if fact.native_role == "AXSheet":
            states.add("modal")
        # A Mac's switches and tabs say it with their value, and Qt's open tab with the focus.
        if role in ("switch", "tab") and fact.value == "1":
            states.add("checked" if role == "switch" else "selected")
        if role == "tab" and self._platform == "linux" and "focused" in states:
            states = states - {"focused"} | {"selected"}
        return frozenset(states)

    def _actions(self, fact: Fact, role: str) -> tuple[str, ...]:
        # A field "presses" by submitting its form.
        presses = role != "textfield" and bool(fact.actions & {"press", "toggle"})
        editable = role in ("textfield", "combobox", "incrementor") and _is_editable(fact)
        opens = "expandable" in fact.flags
        offered = {
            "Click": presses or role in _CHOICES,
            "SetValue": editable or role in ("slider", "incrementor"),
            "TypeText": editable,
            "SetFocus": "focusable" in fact.flags and role in CONTROLS,
            "Select": role in ("combobox", "listbox", "tablist"),
            "Toggle": presses and role in CHECKABLE,
            "Expand": opens,
            "Collapse": opens,
        }
        return tuple(name for name, present in offered.items() if present)


def _role(fact: Fact) -> str:
    if fact.native_role == _UIA_DOCUMENT and "set_value" in fact.actions and not fact.children:
        # Notepad's page. xa11y takes every document for a web page.
        return "textfield"
    if fact.role == "list" and any(child.role == "list_item" for child in fact.children):
        return "listbox"
    role = _NATIVE_ROLES.get(fact.native_role) or _ROLES.get(fact.role, fact.role.replace("_", ""))
    return role if role in ROLES else "unknown"


def _is_editable(fact: Fact) -> bool:
    by_pattern = fact.role not in ("text_field", "text_area") and "set_value" in fact.actions
    return "editable" in fact.flags or by_pattern


def _name(fact: Fact, role: str) -> str:
    name = fact.name or ((fact.value or "") if role == "statictext" else "")
    if not name and role in _NAMED_BY_CONTENT:
        name = " ".join(child.name for child in fact.children if child.role == "static_text")
    return " ".join((name or (fact.description if role in CONTROLS else "")).split())
