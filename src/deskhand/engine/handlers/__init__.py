"""One function for each command that runs in the engine, a file for each group."""

from deskhand.engine.handlers import apps, elements, observation, pictures, waits
from deskhand.engine.job import Handler

HANDLERS: dict[str, Handler] = {
    **apps.HANDLERS,
    **elements.HANDLERS,
    **observation.HANDLERS,
    **pictures.HANDLERS,
    **waits.HANDLERS,
}
