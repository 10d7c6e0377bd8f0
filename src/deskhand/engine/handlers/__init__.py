"""One function for each command that runs in the engine, a file for each group."""

from deskhand.engine.handlers import (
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
from deskhand.engine.job import Handler

HANDLERS: dict[str, Handler] = {
    **apps.HANDLERS,
    **choosing.HANDLERS,
    **clipboard.HANDLERS,
    **cursor.HANDLERS,
    **editing.HANDLERS,
    **keyboard.HANDLERS,
    **menus.HANDLERS,
    **mouse.HANDLERS,
    **notifications.HANDLERS,
    **observation.HANDLERS,
    **panes.HANDLERS,
    **pictures.HANDLERS,
    **pressing.HANDLERS,
    **reading.HANDLERS,
    **tray.HANDLERS,
    **undoing.HANDLERS,
    **waits.HANDLERS,
    **windows.HANDLERS,
}
