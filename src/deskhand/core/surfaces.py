"""Menus and dialogs, whether they are windows of their own or part of one."""

from deskhand.core.errors import invalid

# Every status call loads this module, so it names the kinds and leaves trees to core.popups.
SURFACES = ("window", "focused", "sheet", "alert", "menu", "menubar", "popover")


def surface_named(text: str) -> str:
    kind = text.replace("_", "-")
    if kind not in SURFACES:
        raise invalid(
            f"This desktop has no surface {text!r}",
            f"Surfaces: {', '.join(SURFACES)}.",
            supported_surfaces=list(SURFACES),
            requested_surface=kind,
        )
    return kind
