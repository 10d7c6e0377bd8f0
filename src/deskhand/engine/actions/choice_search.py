"""Finding the row or option that a choice names: in a table, a list, or down a tree."""

from itertools import compress, takewhile

from deskhand.backends.protocol import Element
from deskhand.core import choices
from deskhand.core.choices import Choice, choices_in
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.tree import Gap, Grid, NodePath
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt, is_in_page
from deskhand.engine.actions.rows import arrow_in, turn
from deskhand.engine.actions.virtual_list import page_to_row, scroll_to_row
from deskhand.engine.observe.tables import rows_at
from deskhand.engine.polling import settled

_SHOWN_COLUMNS = 30
# How many rows are read, in turn, in search of the end of an open row's own.
_SPANS = (16, 128, 1024)


async def find_choice(attempt: Attempt, choice: Choice) -> NodePath:
    names = choices.path_in(choice.text or "")
    is_tree = any("Expand" in each.node.actions for each in choices_in(attempt.element.place))
    if is_tree and len(names) > 1 and not await _positions(attempt, choice.text or ""):
        return await _down_the_tree(attempt, names)
    grid = attempt.node.grid
    return await (_in_grid(attempt, grid, choice) if grid else _among_rows(attempt, choice))


async def _in_grid(attempt: Attempt, grid: Grid, choice: Choice) -> NodePath:
    job, text = attempt.job, choice.text
    if text is None:
        row = (choice.row or 1) - 1
    else:
        rows = await job.backend.reader.rows_named(attempt.element, text, job.deadline)
        if len(rows) != 1:
            drawn = choices_in(attempt.element.place)
            raise choices.ambiguous(text, rows) if rows else choices.absent(text, drawn)
        row = rows[0]
    columns = range(min(grid.columns, _SHOWN_COLUMNS))
    [place] = await rows_at(job, attempt.element, range(row, row + 1), columns)
    if text is not None and grid.columns <= _SHOWN_COLUMNS:
        # The table may have changed while it was searched.
        choices.pick([place], text, None)
    attempt.details |= {"row": row + 1, "rows": grid.rows}
    return place


async def _among_rows(attempt: Attempt, choice: Choice) -> NodePath:
    job, (text, row) = attempt.job, choice
    found = choices_in(attempt.element.place)
    if not found and "Select" not in attempt.node.actions:
        raise attempt.unsupported("it holds no choices")
    if not found and attempt.node.gap is Gap.DRAWN:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"Cannot choose in {attempt.subject}: its app draws the choices and does not list them",
            "`focus` it, and `type-text` the start of the choice.",
        )
    if is_in_page(attempt) and attempt.node.role not in ("tablist", "menu"):
        is_loaded = choices.reading(found, text) if text is not None else not attempt.node.gap
        if found and not is_loaded and (place := await page_to_row(attempt, choice)):
            return place
        found = choices_in(attempt.element.place)
    is_virtual = await job.backend.actor.highlight(attempt.element, 0, job.deadline)
    bar = is_virtual and await job.backend.actor.scroller(
        attempt.element, job.deadline, vertical=True
    )
    around = (each.node for each in attempt.element.place.ancestors())
    if not bar or bar.pane.node is not next(
        n for n in around if n.role not in ("table", "outline")
    ):
        return found[choices.pick(found, text, row)]
    # Rows that are not loaded are not checked for a twin.
    attempt.details["identity_unproven"] = text is not None
    if text is not None and choices.reading(found, text):
        return found[choices.pick(found, text, None)]
    return await scroll_to_row(attempt, bar, choice)


async def _down_the_tree(tree: Attempt, names: list[str]) -> NodePath:
    """Opens each row on the way. That changes no data, so a retry stays safe."""
    job, within, children = tree.job, range(await _size(tree)), list[int]()
    for depth, name in enumerate(names, 1):
        found = [each for each in await _positions(tree, name) if each in within]
        found = [each for each in found if each in children] or found
        if len(found) > 1:
            raise choices.ambiguous(name, found)
        if not found:
            near = [await _row_at(tree, each) for each in within[:_SHOWN_COLUMNS]]
            raise choices.absent(name, near)
        if depth < len(names):
            delivery = job.delivery
            are_children = await _open(tree, found[0])
            within = range(found[0] + 1, found[0] + 1 + len(are_children))
            children = list(compress(within, are_children))
            job.delivery = delivery
            tree.more.pop("post_state", None)
    row = await _row_at(tree, found[0])
    # The tree may have changed while it was searched.
    choices.pick([row], names[-1], None)
    return row


async def _open(tree: Attempt, position: int) -> list[bool]:
    """For each row below it, whether that is known to be directly below."""
    row = await _row_at(tree, position)
    if nested := choices_in(row):
        nodes = {each.node for each in nested}
        return [nodes.isdisjoint(e.node for e in each.ancestors()) for each in nested]
    if "Expand" not in row.node.actions:
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND, f"{choices.labels(row.node)[0]!r} has no rows below it"
        )
    if "expanded" in row.node.states and (below := await _indented_below(tree, position)):
        return below
    # Closing it would move a selection that is below it, so that comes last.
    size = await _size(tree)
    for wanted in (False, True)[("expanded" not in row.node.states) :]:
        arrow = arrow_in(tree.on(Element(tree.element.window, await _row_at(tree, position))))
        await (await turn(arrow, wanted=wanted))()
        before, size = size, await settled(lambda: _size(tree), size, READ_BACK_MS)
    below = await _indented_below(tree, position)
    return below if len(below) == size - before else [False] * (size - before)


async def _indented_below(tree: Attempt, position: int) -> list[bool]:
    """The same by a flat tree's indents. Empty if they do not tell."""
    if not (grid := (await tree.reread()).grid):
        return []
    columns = range(min(grid.columns, _SHOWN_COLUMNS))
    for span in _SPANS:
        part = range(position, min(position + span, grid.rows))
        rows = await rows_at(tree.job, tree.element, part, columns)
        own, *depths = (each.node.depth for each in rows)
        below = list(takewhile(own.__lt__, depths))
        if len(below) < len(depths) or part.stop == grid.rows:
            return [each == below[0] for each in below]
    return []


async def _size(tree: Attempt) -> int:
    grid = (await tree.reread()).grid
    return grid.rows if grid else len(choices_in(tree.element.place))


async def _positions(tree: Attempt, text: str) -> list[int]:
    if tree.node.grid:
        return await tree.job.backend.reader.rows_named(tree.element, text, tree.job.deadline)
    rows = choices_in(tree.element.place)
    return [rows.index(each) for each in choices.reading(rows, text)]


async def _row_at(tree: Attempt, position: int) -> NodePath:
    if grid := tree.node.grid:
        columns = range(min(grid.columns, _SHOWN_COLUMNS))
        return (await rows_at(tree.job, tree.element, range(position, position + 1), columns))[0]
    return choices_in(tree.element.place)[position]
