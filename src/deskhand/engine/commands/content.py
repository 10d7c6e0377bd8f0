"""read: the text of a long field, a terminal or a document."""

from deskhand.core.errors import invalid
from deskhand.core.gaps import advice_on, gaps_in
from deskhand.core.tree import Gap
from deskhand.core.views.text_view import document_text
from deskhand.engine.job import Job
from deskhand.engine.observe.documents import whole_document
from deskhand.engine.observe.resolve import Target
from deskhand.engine.registry import handler
from deskhand.spec.observation import Read, ReadReply


@handler
async def read(job: Job, args: Read) -> ReadReply:
    target = Target.of(job, args)
    element = await target.awaited(job.deadline)
    node, start, length = element.node, args.start, args.length
    if "secure" in node.states:
        raise invalid("A secure field's text is never read")
    if node.terminal or not node.clipped:
        node = (await whole_document(job, element)).node
    if node.clipped:
        _, total = await job.backend.reader.text(element, slice(0), job.deadline)
    else:
        total = len(whole := document_text(node))
    first = max(0, total + start) if start < 0 else min(start, total)
    span = slice(first, min(first + length, total))
    text = (await job.backend.reader.text(element, span, job.deadline))[0] if node.clipped else None
    reply: ReadReply = {
        "ref": args.ref_id,
        "text": whole[span] if text is None else text,
        "start": span.start,
        "end": span.stop,
        "total_chars": total,
        "complete": True,
    }
    target.name_in(reply, element)
    gaps = {gap for child in node.children for gap in gaps_in(child)}
    if node.gap and node.gap is not Gap.TEXT:
        gaps.add(node.gap)
    elif node.clipped and node.children:
        # The text of a long container has only a mark in the place of each child.
        return reply | {"complete": False, "suggestion": "Read the elements inside it too."}
    if not gaps:
        return reply
    # The body is what a document's text means.
    return reply | {"complete": gaps == {Gap.NOTES}, "suggestion": advice_on(gaps)}
