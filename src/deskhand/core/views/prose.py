"""A document's text, put together from its elements."""

from deskhand.core.cells import cell_text
from deskhand.core.tree import Node

_INLINE = frozenset({"statictext", "link"})


def document_text(node: Node) -> str:
    """A line for each block, with tabs between a row's cells."""
    if node.value is not None or not node.children:
        return node.name if node.value is None else node.value
    if node.role == "row" and any(child.role == "cell" for child in node.children):
        return "\t".join(map(cell_text, node.children))
    lines: list[str] = []
    joins = False
    for child in node.children:
        text = "" if "hidden" in child.states else document_text(child)
        if text and joins and child.role in _INLINE:
            lines[-1] += f" {text}"
        elif text or (child.role == "paragraph" and child.value is not None):
            lines.append(text)
            joins = child.role in _INLINE
    return "\n".join(lines) or node.name
