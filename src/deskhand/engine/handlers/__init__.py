"""One function for each command that runs in the engine, a file for each group."""

from deskhand.engine.handlers import (
    apps,
    choosing,
    editing,
    keyboard,
    menus,
    mouse,
    observation,
    panes,
    pictures,
    pressing,
    reading,
    waits,
    windows,
)
from deskhand.engine.job import Handler

HANDLERS: dict[str, Handler] = {
    **apps.HANDLERS,
    **choosing.HANDLERS,
    **editing.HANDLERS,
    **keyboard.HANDLERS,
    **menus.HANDLERS,
    **mouse.HANDLERS,
    **observation.HANDLERS,
    **panes.HANDLERS,
    **pictures.HANDLERS,
    **pressing.HANDLERS,
    **reading.HANDLERS,
    **waits.HANDLERS,
    **windows.HANDLERS,
}
