"""The handlers of the commands that run in the engine. Importing one registers its handlers."""

from deskhand.engine.handlers import (  # noqa: F401
    apps,
    choosing,
    clipboard,
    cursor,
    editing,
    keyboard,
    menus,
    mouse,
    notifications,
    observation,
    panes,
    pictures,
    pressing,
    reading,
    tray,
    undoing,
    waits,
    windows,
)
from deskhand.engine.registry import HANDLERS

__all__ = ["HANDLERS"]
