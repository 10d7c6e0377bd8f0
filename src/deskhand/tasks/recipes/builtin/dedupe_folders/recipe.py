"""The recipe dedupe-folders, which moves duplicate files to .trash."""

from deskhand.tasks.recipes.builtin.duplicates import duplicates
from deskhand.tasks.recipes.builtin.files import files_below
from deskhand.tasks.recipes.builtin.moves import MovePlanner
from deskhand.tasks.recipes.context import Context
from deskhand.tasks.shapes import StepFields


def plan(context: Context) -> list[StepFields]:
    endings = tuple(f".{each.lstrip('*.').lower()}" for each in context.inputs["extensions"])
    files = [
        file
        for file in files_below(context)
        if file.size >= context.inputs["min_bytes"] and file.name.lower().endswith(endings or "")
    ]
    spare = []
    for group in duplicates(context.root, files):
        spare += sorted(group, key=lambda file: (file.modified_ns, len(file.path), file.path))[1:]
    moves = MovePlanner(context.root)
    for file in sorted(spare):
        moves.discard(file.path)
    return moves.steps
