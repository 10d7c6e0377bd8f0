"""Actionability: whether an element is visible, enabled and not behind a modal dialog."""

from deskhand.core.replies import ActionabilityJson
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import CHECKABLE, ROWS
from deskhand.core.windows import Window

_NEEDS = {"click": "Click", "type": "TypeText", "set-value": "SetValue", "clear": "SetValue"}

_BY_KEYS = (
    "If it takes keys, `click` it and use `type-text`. "
    "Unless an editor has opened, letters may act as shortcuts."
)
_BY_CLICK = "`click` it, and read what that changed."
_BY_POINTER = "Take a `screenshot`, and use `mouse-click` or `press`."
# The action that each command needs, and what may work on an element that lacks it.
_WAYS: dict[str, tuple[str | None, str]] = {
    "click": ("Click", _BY_POINTER),
    "type": ("TypeText", _BY_KEYS),
    "set-value": ("SetValue", _BY_KEYS),
    "clear": ("SetValue", _BY_KEYS),
    "select-text": ("TypeText", "`click` it, and select with keys, as in `press shift+end`."),
    "select": ("Select", "`click` it, and then `click` the choice that appears."),
    "focus": ("SetFocus", _BY_CLICK),
    **dict.fromkeys(("check", "uncheck", "toggle"), ("Toggle", _BY_CLICK)),
    **dict.fromkeys(("expand", "collapse"), ("Expand", "`click` or `double-click` it.")),
}


def obstacles(window: Window, place: NodePath) -> dict[str, str | None]:
    """Each check that waiting may mend, with the reason it fails, if it does."""
    states = place.node.states
    blocker = window.blocked_by
    openers = (each.node for each in place.ancestors() if each.node.role == "menuitem")
    closed = next((each for each in openers if "disabled" in each.states), None)
    unreachable = f"its menu {closed.name!r} is disabled" if closed else None
    return {
        "visible": "it is hidden" if "hidden" in states else None,
        "enabled": "it is disabled" if "disabled" in states else unreachable,
        "unblocked": None if blocker is None else f"the modal dialog {blocker!r} is open",
    }


def support(place: NodePath, action: str) -> dict[str, str | None]:
    offered = _NEEDS[action] in place.node.actions
    return {"supported_action": None if offered else f"it offers no {_NEEDS[action]}"}


def can_be(state: str, node: Node) -> bool:
    """As far as its app would tell."""
    if state == "checked" and node.hides_tick:
        return False
    return {
        "checked": node.role in CHECKABLE or node.role == "menuitem" or "Toggle" in node.actions,
        "expanded": "Expand" in node.actions or node.role in ("combobox", "treeitem"),
        "selected": node.role in ROWS or node.role in ("tab", "cell", "menuitem"),
    }.get(state, True)


def report(checks: dict[str, str | None]) -> ActionabilityJson:
    return {
        "actionable": not any(checks.values()),
        "checks": [
            {"check": name, "status": "fail", "reason": reason}
            if reason
            else {"check": name, "status": "pass"}
            for name, reason in checks.items()
        ],
    }


def other_ways(command: str, place: NodePath) -> str:
    """What to do instead of a command that an element does not take."""
    node, (needed, fallback) = place.node, _WAYS.get(command, (None, _BY_POINTER))
    inside = (each for each in descend(node) if each is not node and needed in each.actions)
    if (inner := next(inside, None)) and not node.grid:
        return f"Name the {inner.role} inside it; `snapshot --root REF` gives its ref."
    if node.grid and needed in ("SetValue", "TypeText"):
        return "Name one of its cells with --cell, as in B2."
    if node.role == "row" and place.parent and place.parent.node.grid and needed == "SetValue":
        return "Name one of its cells, or its table with --cell, as in B2."
    if "readonly" in node.states and needed in ("SetValue", "TypeText"):
        return "It is read-only. Look for a button or a menu item that lets it be edited."
    if "Select" in node.actions and needed != "Select":
        return "Choose in it with `select`."
    if "Toggle" in node.actions and needed != "Toggle":
        return "Set it with `check` or `uncheck`."
    return fallback
