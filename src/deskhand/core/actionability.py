"""Actionability: whether an element is visible, enabled and not behind a modal dialog."""

from deskhand.core.replies import ActionabilityJson
from deskhand.core.tree import NodePath
from deskhand.core.windows import Window

_NEEDS = {"click": "Click", "type": "TypeText", "set-value": "SetValue", "clear": "SetValue"}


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
