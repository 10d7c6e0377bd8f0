"""Resolving a ref or a locator to the live element that it means, and reading that again."""

import asyncio
import contextlib
import re
import time
from collections.abc import Iterator, Sequence
from typing import Self

from msgspec.structs import replace

from deskhand.backends.protocol import Detail, Element
from deskhand.core import identity
from deskhand.core.anchors import Anchor, AnchorFinder, Rule, row_name
from deskhand.core.cells import parse_cell
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind, invalid
from deskhand.core.gaps import advice_on, gaps_hiding
from deskhand.core.identity import fingerprinter_of
from deskhand.core.matching import is_in_partial, is_partial, locate, matches, near_misses, shown
from deskhand.core.replies import ElementJson
from deskhand.core.selector import HasText, Ref, Selector, parse_selector, parse_target
from deskhand.core.tree import FROM_PIXELS, Gap, Node, NodePath, Tree, descend
from deskhand.core.vocabulary import OUT_OF_SIGHT, ROWS
from deskhand.core.windows import MAX_CANDIDATES, Window, narrow
from deskhand.engine.job import Job
from deskhand.engine.observe.own_changes import anchor_key
from deskhand.engine.observe.positions import order_for
from deskhand.engine.observe.records import BranchReader, catch_up
from deskhand.engine.observe.refmaps import SavedRef
from deskhand.engine.observe.reload import reload_rows, reload_rows_around
from deskhand.engine.observe.scope import windows_in_scope
from deskhand.engine.observe.tables import body_of, cell_at
from deskhand.engine.policy.real_input import allows_real_input
from deskhand.engine.polling import comes_true, polling
from deskhand.spec.actions import ElementAction
from deskhand.spec.observation import ReadingReply
from deskhand.spec.shared import Scope, Targeted

# A look that begins at the deadline still gets long enough to be worth making.
LAST_LOOK_MS = 400
_IN_TABLES = (None, "row", "cell", "option", "statictext", "treeitem")
_IN_MENUS = (None, "menu", "menuitem", "separator")
MAX_CHARS = 1_000_000
_NAME_CHARS = 100
# "Install all" may be drawn a moment before "Install".
_PARTIAL_GRACE_MS = 500
_NEAR_MISSES = 3
_RAISE_MS, _REDRAW_SECONDS = 2000, 0.1
# The roles that drawn text and its containers have.
_DRAWN = (None, "statictext", "row", "group", "popover", "window", "dialog")


class Target:
    """An element as a command names it."""

    def __init__(
        self, job: Job, text: str, scope: Scope, within: str | None = None, cell: str | None = None
    ) -> None:
        self._job = job
        self._scope = scope
        # Whether the last search found its element by a part of a text.
        self.partial = False
        self._has_searched = False
        self._grace: Deadline | None = None
        self._acts = self._has_raised = False
        self._cell = cell and parse_cell(cell)
        if cell and not self._cell:
            raise invalid(f"Invalid cell {cell!r}", "Write a column's letter and a row, as in D7.")
        self.name = parse_target(text)
        if within and isinstance(self.name, Ref):
            raise invalid("--within narrows a locator; a ref needs none")
        self._within = parse_selector(within) if within else None
        self._saved = job.refs.load(self.name) if isinstance(self.name, Ref) else None
        # As a ref was given out, whatever has been confirmed since.
        self.seen = self._saved
        if self._saved:
            job.apps[self._saved.window.process] = self._saved.window.app
            job.ocr |= self._saved.path[-1].startswith(FROM_PIXELS)
        if self._saved and self._saved.run_end:
            raise invalid(
                f"{text} stands for folded elements, not for one",
                f"Open it with `snapshot --root {text}`.",
            )

    @classmethod
    def of(cls, job: Job, args: Targeted[object]) -> Self:
        cell = args.target_cell if isinstance(args, ElementAction) else None
        return cls(job, args.ref_id, args.scope, args.within, cell)

    @property
    def is_ref(self) -> bool:
        return isinstance(self.name, Ref)

    def describe(self, element: Element) -> ElementJson:
        return element_json(self._job, element.node, partial=self.partial)

    def name_in(self, reply: ReadingReply, element: Element) -> None:
        """Whoever read by ref knows the element already."""
        if not self.is_ref:
            reply["element"] = self.describe(element)

    async def for_reading(self, deadline: Deadline, moment: float | None = None) -> Element:
        """As it was no earlier than that moment, or else the last action."""
        began, element = time.monotonic(), await self._read(deadline)
        is_behind = began < await catch_up(self._job, element.window, moment)
        return await self._read(deadline) if is_behind else element

    async def _read(self, deadline: Deadline) -> Element:
        if self._saved and self.is_ref:
            with self._noted():
                return await reread(self._job, self._saved, deadline)
        return (await self._resolve(deadline))[0]

    async def for_acting(self, deadline: Deadline) -> tuple[Element, SavedRef]:
        """A partial match is taken only once the whole name has had a moment to appear."""
        self._acts = True
        found = await self._resolve(deadline)
        if await reload_rows_around(self._job, found[0]):
            found = await self._resolve(deadline)
        if self.partial and self._grace is None:
            left_ms = int(deadline.remaining * 1000)
            self._grace = Deadline(min(_PARTIAL_GRACE_MS, left_ms // 2))
        while self.partial and self._grace and not self._grace.expired:
            await asyncio.sleep(min(self._grace.remaining, 0.1))
            found = await self._resolve(deadline)
        return found

    async def _resolve(self, deadline: Deadline) -> tuple[Element, SavedRef]:
        element, saved = await self._named(deadline)
        if not self._cell:
            return element, saved
        table = body_of(element)
        cell = await cell_at(self._job, table, *self._cell)
        part = replace(save_part(cell), records=saved.records, epoch=saved.epoch)
        if table.node.grid:
            # Its row was read with this column alone, and so is like no row of a whole read.
            part = replace(part, fingerprint=replace(part.fingerprint, anchors=()))
        return cell, part

    async def _named(self, deadline: Deadline) -> tuple[Element, SavedRef]:
        if isinstance(self.name, Selector):
            found = await self._search(self.name, deadline)
            self._job.note("locator.resolve", selector=str(self.name))
            return found
        assert self._saved
        if self._saved.path[-1].startswith(FROM_PIXELS):
            await self._uncover(
                await self._job.backend.directory.refresh(self._saved.window, deadline)
            )
        with self._noted():
            element, self._saved = await recheck(self._job, self._saved, deadline)
        return element, self._saved

    async def _uncover(self, window: Window) -> None:
        """Drawn text must be in sight to be checked, and a click would raise its window anyway."""
        job = self._job
        if not self._acts or self._has_raised or window.focused or not allows_real_input(job):
            return
        self._has_raised = True

        async def is_in_front() -> bool:
            return (await job.backend.directory.refresh(window, job.deadline)).focused

        async with job.lease.held(job.deadline):
            await job.backend.screen.arrange(window, "focus", job.deadline)
            await comes_true(is_in_front, _RAISE_MS)
        await asyncio.sleep(_REDRAW_SECONDS)

    @contextlib.contextmanager
    def _noted(self) -> Iterator[None]:
        try:
            yield
        except DeskhandError as error:
            self._job.note("ref.resolve.error", ref=str(self.name), code=error.code.value)
            raise
        self._job.note("ref.resolve.ok", ref=str(self.name))

    async def awaited(self, deadline: Deadline) -> Element:
        """For reading, once a locator matches."""
        async for _ in polling(deadline):
            try:
                return await self.for_reading(deadline)
            except DeskhandError as error:
                if not may_yet_match(error):
                    raise
                missing = error
        raise missing

    async def _search(self, selector: Selector, deadline: Deadline) -> tuple[Element, SavedRef]:
        detail, is_first = detail_for(selector, self._within), not self._has_searched
        self._has_searched = True
        if is_first and selector.role not in _IN_MENUS:
            # A match in sight beats all that is concealed, which is most of a large window.
            try:
                element, saved = await self._match(
                    selector, detail._replace(concealed=False), deadline
                )
            except DeskhandError as error:
                if error.code is not Code.ELEMENT_NOT_FOUND:
                    raise
            else:
                if not element.node.states & OUT_OF_SIGHT:
                    return element, saved
        return await self._match(selector, detail, deadline)

    async def _match(
        self, selector: Selector, detail: Detail, deadline: Deadline
    ) -> tuple[Element, SavedRef]:
        windows = await windows_in_scope(self._job, self._scope, deadline)
        windows = narrow(
            windows,
            lambda w: w.blocked_by is None,
            lambda w: w.address,
            lambda w: w.address or not (w.minimized or w.other_workspace),
        )
        if len(windows) == 1 and detail.drawn_text and (self._job.ocr or not windows[0].address):
            await self._uncover(windows[0])
            windows = [await self._job.backend.directory.refresh(windows[0], deadline)]
        for window in windows:
            await reload_rows(self._job, window)
        reader = self._job.backend.reader
        deadline = deadline.at_least(LAST_LOOK_MS)
        read = [(window, await reader.read(window, deadline, detail)) for window in windows]
        if any(tree.timed_out for _, tree in read):
            raise unproven(selector)
        roots = [NodePath(tree.root) for _, tree in read]
        order = await order_for(self._job, read, selector, self._within)
        found = locate(selector, roots, self._within, order)
        # A popup may be listed both in its window and as a window of its own.
        owners = {tree.root: window.process for window, tree in read}
        found = list(
            {(owners[each.lineage()[0].node], each.node.address): each for each in found}.values()
        )
        if len(found) > 1 and shown(found):
            raise self._ambiguous(found, read)
        if len(found) != 1:
            raise absence(self._job, selector, self._within, roots)
        [place] = found
        self.partial = is_partial(selector, place.node) or any(
            is_in_partial(each, place) for each in (self._within, selector.container)
        )
        # Among rows that were being rebuilt there may have been a better match, or a twin.
        is_steady = all(each.node.missing is not Gap.REBUILT for each in place.ancestors())
        if not (all(tree.complete for _, tree in read) or (is_steady and not self.partial)):
            raise unproven(selector)
        window, tree = next(each for each in read if each[1].root is place.lineage()[0].node)
        if self._acts and "doubtful" in place.node.states:
            raise self._doubtful(window, tree, place)
        saved = replace(save_in(window, tree, place), located=True)
        if place.node.from_pixels:
            # A counter above it would keep every locator out. Its row and its twins still count.
            kept = (each for each in saved.fingerprint.anchors if not each.leeway)
            seen = replace(saved.fingerprint, anchors=tuple(kept))
            saved = replace(saved, fingerprint=seen, part=_named_part(selector))
        # A locator means whatever record is shown. Only undo has to know which one that was.
        return Element(window, place), saved if self._job.spec.undo else replace(saved, records=())

    def _doubtful(self, window: Window, tree: Tree, place: NodePath) -> DeskhandError:
        [ref] = self._job.save(window, tree, [place]).refs.values()
        return DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{str(self.name)!r} matches only a doubtful reading, {place.node.name!r}",
            "If `screenshot` shows that it is the right one, use the candidate's ref_id.",
            candidates=[{"ref_id": ref, "element": place.node.name, "window": window.title}],
        )

    def _ambiguous(
        self, found: Sequence[NodePath], read: Sequence[tuple[Window, Tree]]
    ) -> DeskhandError:
        candidates: list[dict[str, str]] = []
        for window, tree in read:
            own = [each for each in found[:MAX_CANDIDATES] if each.lineage()[0].node is tree.root]
            if own:
                refs, fingerprinter = self._job.save(window, tree, own).refs, fingerprinter_of(tree)
                candidates += [
                    {
                        "ref_id": refs[place.node.address],
                        "element": identity.describe(fingerprinter.fingerprint(place)),
                        "window": window.title,
                        **_locator_for(place, found),
                    }
                    for place in own
                ]
        return DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{len(found)} elements match {str(self.name)!r}",
            "Use a candidate's ref_id or locator, or narrow it with --within 'row=\"TEXT\"'.",
            candidates=candidates,
        )


def absence(
    job: Job, selector: Selector, within: Selector | None, roots: Sequence[NodePath]
) -> DeskhandError:
    """The error for no match. Its advice is about the first link that found nothing."""
    message = f"Nothing matches {str(selector)!r}" + (f" within {str(within)!r}" if within else "")
    missed, gaps = None, set()
    for stage in (selector.inside(within) if within else selector).stages():
        found = [place for root in roots for place in matches(stage.bare, root)]
        kept = [place for root in roots for place in matches(stage._replace(container=None), root)]
        gaps = {gap for root in roots for gap in gaps_for(stage, root.node)}
        missed = near_miss_advice(job, stage, roots)
        if (count := len(shown(found))) and not kept:
            filters = " >> ".join(map(str, stage.filters))
            missed = f"{str(stage.bare)!r} has {count} matches, and {filters!r} leaves none."
        elif " >> " in (stage.text or "") and not missed:
            missed = 'A text with no quotes runs to the end. In a chain, write role~"text".'
        if not (roots := kept):
            break
    if not gaps:
        return DeskhandError(
            Code.ELEMENT_NOT_FOUND, message, missed or "`snapshot` shows what is there."
        )
    message += " in the part that was read"
    advice = " ".join(filter(None, [missed, advice_on(gaps)]))
    return DeskhandError(Code.ELEMENT_NOT_FOUND, message, advice, complete=False)


async def recheck(
    job: Job, saved: SavedRef, deadline: Deadline, reader: BranchReader | None = None
) -> tuple[Element, SavedRef]:
    """The element, if its fingerprint still holds. Usually only its own row is read."""
    window = await job.backend.directory.refresh(saved.window, deadline)
    containers = {
        anchor.container for anchor in saved.fingerprint.anchors if anchor.rule.reads_subtree
    }
    top = next((i for i, each in enumerate(saved.path) if each in containers), len(saved.path) - 1)

    def is_own(seen: Anchor, now: Anchor) -> bool:
        key = anchor_key(seen.rule, seen.container, saved.fingerprint.address)
        return job.expected(saved, key, seen.digest) == now.digest

    branch = await (reader or BranchReader(job, window, deadline)).tree_with(saved.path, top)
    if branch and branch.complete:
        place, finder = NodePath(branch.root).find(saved.path[-1]), AnchorFinder(branch.root)
        if place and (now := identity.confirmed(saved.fingerprint, place, finder, is_own)):
            return Element(window, place), replace(saved, fingerprint=now)
    tree = await job.backend.reader.read(window, deadline.at_least(LAST_LOOK_MS))
    place = identity.identify(saved.fingerprint, tree, is_own)
    now = fingerprinter_of(tree).fingerprint(place)
    return Element(window, place), replace(saved, window=window, fingerprint=now, path=place.path())


async def reread(job: Job, saved: SavedRef, deadline: Deadline) -> Element:
    """The element by address and role alone, so that Play may have become Pause."""
    window = await job.backend.directory.refresh(saved.window, deadline)
    branch = await job.backend.reader.read_branch(window, saved.path, len(saved.path) - 1, deadline)
    if (
        branch
        and (place := _same_object(saved, branch))
        and (branch.complete or not place.node.cut)
    ):
        return Element(window, place)
    tree = await job.backend.reader.read(window, deadline.at_least(LAST_LOOK_MS))
    return Element(window, _same_object(saved, tree) or identity.identify(saved.fingerprint, tree))


def element_json(job: Job, node: Node, *, partial: bool = False) -> ElementJson:
    """Never with a value, nor with a name that repeats text which came by --stdin."""
    fields: ElementJson = {"role": node.role}
    name = node.known_as or (row_name(node) if node.role in ROWS else "")
    if name and not job.journal.secrets.occur_in(name):
        fields["name"] = name if len(name) <= _NAME_CHARS else f"{name[:_NAME_CHARS]}…"
    if partial:
        fields["partial"] = True
    if "hidden" in node.states:
        fields["hidden"] = True
    if node.from_pixels:
        fields["ocr"] = True
    if "doubtful" in node.states:
        fields["doubtful"] = True
    return fields


def near_miss_advice(job: Job, selector: Selector, roots: Sequence[NodePath]) -> str | None:
    """What was passed over and why, as locators that would mean it."""
    misses: dict[str, str] = {}
    for node, reason in (miss for root in roots for miss in near_misses(selector.bare, root)):
        name = element_json(job, node).get("name")
        misses.setdefault(name or node.role, f"{_written(node, name)}: {reason}")
    listed = "; ".join(list(misses.values())[:_NEAR_MISSES])
    return f"Passed over {listed}. `snapshot` shows what is there." if listed else None


def _named_part(selector: Selector) -> str:
    """A regular expression for the text by which a locator has found its element."""
    held = (each.text for each in selector.filters if isinstance(each, HasText) and each.wanted)
    for each in (selector, *held):
        if each.text and not each.exact:
            words = r"\s+".join(map(re.escape, each.text.split()))
            return each.text if each.is_pattern else f"(?i){words}"
    return ""


def _written(node: Node, name: str | None) -> Selector:
    if name == node.name:
        return Selector(node.role, name, exact=True)
    return Selector(node.role, name and name.removesuffix("…"))


def _locator_for(candidate: NodePath, found: Sequence[NodePath]) -> dict[str, str]:
    """The exact form, where that tells it from the others."""
    node = candidate.node
    exact = Selector(node.role, node.name, exact=True)
    alike = {each.node for place in found for each in matches(exact, place)}
    return {"locator": str(exact)} if 0 < len(node.name) <= _NAME_CHARS and alike == {node} else {}


def detail_for(*selectors: Selector | None) -> Detail:
    parts = [part for each in selectors if each for part in each.parts()]
    return Detail(
        undrawn_cells=any(each.role in _IN_TABLES and each.by != "labelled" for each in parts),
        every_id=any(each.by == "id" for each in parts),
        drawn_text=any(
            each.role in _DRAWN and each.by not in ("labelled", "id")
            for each in selectors[:1]
            if each
        ),
    )


def gaps_for(selector: Selector, root: Node) -> set[Gap]:
    by_text = bool(selector.text) or any(isinstance(each, HasText) for each in selector.filters)
    roles = ["textfield", "checkbox", "combobox"] if selector.by == "labelled" else [selector.role]
    by_text &= selector.by not in ("labelled", "id")
    return {gap for role in roles for gap in gaps_hiding(root, role, by_text=by_text)}


async def whole_value(job: Job, element: Element, deadline: Deadline) -> tuple[str | None, bool]:
    """The value, and whether that is all of it."""
    if not element.node.clipped:
        return element.node.value, True
    text, length = await job.backend.reader.text(element, slice(MAX_CHARS), deadline)
    return text, length <= MAX_CHARS


def unproven(selector: Selector) -> DeskhandError:
    return DeskhandError(
        Code.TIMEOUT,
        f"The window could not be read in time to prove what {str(selector)!r} means",
        "Try again with a longer timeout.",
        kind=Kind.LOCATOR_INCOMPLETE,
    )


def _same_object(saved: SavedRef, tree: Tree) -> NodePath | None:
    address = saved.fingerprint.address
    place = NodePath(tree.root).find(address) if identity.is_stable(address) else None
    return place if place and place.node.role == saved.fingerprint.role else None


def save_part(element: Element) -> SavedRef:
    """For a part of what a command named, such as a row, of which only a branch was read.

    Its twins were not read, so none may stand in for it; nor was any context but its own row.
    Where addresses are not stable there are no branches, and only all the fingerprint will do.
    """
    root = element.place.lineage()[0].node
    if not identity.is_stable(element.node.address):
        complete = not any(node.cut for node in descend(root))
        return save_in(element.window, Tree(root, complete), element.place)
    branch = Tree(root, complete=False)
    saved = save_in(element.window, branch, element.place)
    own = (
        c
        for c in saved.fingerprint.anchors
        if c.rule is Rule.ROW and c.container in saved.path[-2:]
    )
    return replace(saved, fingerprint=replace(saved.fingerprint, anchors=tuple(own)), records=())


def save_in(window: Window, tree: Tree, place: NodePath) -> SavedRef:
    fingerprinter = fingerprinter_of(tree)
    records = fingerprinter.records_of(place)
    return SavedRef(window, fingerprinter.fingerprint(place), place.path(), records=records)


def may_yet_match(error: DeskhandError) -> bool:
    """A window that is opening may be on the screen before its app lists it."""
    return error.code is Code.ELEMENT_NOT_FOUND or error.details.get("cause") == "window_unlisted"
