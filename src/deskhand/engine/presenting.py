"""Turning a read into a saved snapshot and its reply."""

from collections.abc import Iterator

from deskhand.core.errors import Json
from deskhand.core.outline import Shape, outline
from deskhand.core.shapes import node_json
from deskhand.core.targets import Ref
from deskhand.core.tree import Node, Place, Tree, descend, has_unread_cells
from deskhand.core.windows import Window
from deskhand.engine.job import Job


async def snapshot_data(
    job: Job, window: Window, tree: Tree, root: Place | None = None, drilled: Ref | None = None
) -> Json:
    shape = Shape(**{key: job.args[key] for key in Shape.__struct_fields__ if key in job.args})
    shown = outline(root or Place(tree.root), shape)
    shown.has_ref |= drilled is not None
    everything = list(shown.walk())
    places = [each.place for each in everything if each.has_ref]
    bounds = {}
    if job.args.get("include_bounds"):
        shown_places = [each.place for each in everything]
        bounds = await job.backend.reader.bounds(window, shown_places, job.deadline)
    if drilled:
        saved = job.snapshots.drill(drilled, tree, shown.place, places)
        job.note_saved("snapshot.root.saved", saved, window)
    else:
        saved = job.save(window, tree, places)
    return {
        "app": window.app,
        "window": {"id": window.id, "title": window.title},
        "snapshot_id": saved.snapshot_id,
        "ref_count": saved.ref_count,
        "complete": True,
        "tree": node_json(shown, saved.refs, bounds),
    } | caveats(tree, shown.place)


def _content(root: Place) -> Iterator[Node]:
    return (node for child in root.node.children for node in descend(child))


def caveats(tree: Tree, root: Place) -> Json:
    """What a reply must add when its read did not see everything."""
    if not tree.complete:
        return {
            "complete": False,
            "truncated": True,
            "identity_unproven": True,
            "nodes_observed": sum(1 for _ in descend(tree.root)),
            "suggestion": "The window was too large for the timeout, or changed while it was "
            "read. Read it again with a longer --timeout-ms.",
        }
    if has_unread_cells(root.node):
        advice = (
            "Of a large table only rows near the view were read. `table` and `select` reach more."
        )
        return {"suggestion": advice}
    if root.parent is None and not any(each.name or each.interactive for each in _content(root)):
        return {
            "suggestion": "The window shows nothing to the accessibility bus. It may still be "
            "loading; Chromium and Electron need --force-renderer-accessibility, which `launch` "
            "adds. Otherwise use `screenshot --app` and the mouse commands."
        }
    return {}
