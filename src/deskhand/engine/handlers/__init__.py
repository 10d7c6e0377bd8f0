"""One function for each command that runs in the engine, a file for each group."""

from deskhand.engine.handlers import (
    apps,
    clipboard,
    cursor,
    elements,
    notifications,
    observation,
    pictures,
    tray,
    waits,
)
from deskhand.engine.job import Handler

HANDLERS: dict[str, Handler] = {
    **apps.HANDLERS,
    **clipboard.HANDLERS,
    **cursor.HANDLERS,
    **elements.HANDLERS,
    **notifications.HANDLERS,
    **observation.HANDLERS,
    **pictures.HANDLERS,
    **tray.HANDLERS,
    **waits.HANDLERS,
}
