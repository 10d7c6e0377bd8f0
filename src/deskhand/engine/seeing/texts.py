"""Values that are longer than a tree read carries."""

from deskhand.backends.protocol import Element
from deskhand.core.deadline import Deadline
from deskhand.engine.job import Job

MAX_CHARS = 1_000_000


async def whole_value(job: Job, element: Element, deadline: Deadline) -> tuple[str | None, bool]:
    """The value, and whether that is all of it."""
    if not element.node.clipped:
        return element.node.value, True
    text, length = await job.backend.reader.text(element, slice(MAX_CHARS), deadline)
    return text, length <= MAX_CHARS
