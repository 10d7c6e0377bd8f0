"""--diff: what an action changed in its app's windows."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError, Json
from deskhand.core.targets import Ref, parse_target
from deskhand.core.tree import Place, Tree
from deskhand.core.views import view
from deskhand.core.views.changes import Changes, compare, wording
from deskhand.core.views.outline import Shown
from deskhand.core.views.shapes import node_json
from deskhand.core.windows import Window
from deskhand.engine.job import Job, polling
from deskhand.engine.seeing.presenting import give_refs, heading, within_budget
from deskhand.engine.seeing.scope import windows_in_scope
from deskhand.engine.seeing.surfaces import read_each, sibling_windows

# An app has settled once it has changed and then stayed the same for this long.
_QUIET_MS = 100
# It is taken not to react at all after this long, and never to settle after this.
_REACTION_MS, _SETTLE_MS = 600, 3000
_MAX_LISTED = 20


class Sight(NamedTuple):
    window: Window
    tree: Tree
    shown: Shown


class _Entry(NamedTuple):
    """One change, in both forms of a reply."""

    kind: str
    text: str
    fields: Json


class Difference:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._anchor: Window | None = None
        self._before: dict[str, Sight] = {}

    async def begin(self) -> None:
        """If the app cannot be read yet, all of it will have appeared."""
        job = self._job
        with contextlib.suppress(DeskhandError):
            named = job.args.get("ref_id") or job.args.get("to") or job.args.get("from")
            if named and isinstance(target := parse_target(named), Ref):
                self._anchor = job.snapshots.pin(target).window
            else:
                self._anchor = (await windows_in_scope(job, job.deadline))[0]
            self._before = await self._look(job.deadline)

    async def finish(self, *, waited: bool) -> Json | list[str]:
        self._anchor = self._job.window or self._anchor
        try:
            after, settled = await self._settle(0 if waited else _REACTION_MS)
        except DeskhandError as error:
            # The action was sent. That its app is now too busy to be read does not fail it.
            note = f"The app could not be read afterwards: {error.code}. Take a snapshot."
            return [f"# {note}"] if self._is_text else {"settled": False, "suggestion": note}
        entries = [
            entry
            for key, sight in after.items()
            for entry in self._of_window(self._before.get(key), sight, len(after))
        ]
        entries += [_closed(sight) for key, sight in self._before.items() if key not in after]
        if self._is_text:
            notes = [] if settled else ["# It was still changing, or too large to read whole."]
            return [*([each.text for each in entries] or ["no change"]), *notes]
        kinds = ("appeared", "changed", "vanished")
        lists = {kind: [each.fields for each in entries if each.kind == kind] for kind in kinds}
        return {**lists, "settled": settled}

    @property
    def _is_text(self) -> bool:
        return bool(self._job.args["format"] == "text")

    async def _settle(self, reaction_ms: int) -> tuple[dict[str, Sight], bool]:
        deadline, reaction = Deadline(_SETTLE_MS), Deadline(reaction_ms)
        first = last = _wordings(self._before)
        quiet = Deadline(_QUIET_MS)
        async for _ in polling(deadline):
            sights = await self._look(deadline)
            if (now := _wordings(sights)) != last:
                last, quiet = now, Deadline(_QUIET_MS)
            elif quiet.expired and (now != first or reaction.expired):
                return sights, all(sight.tree.complete for sight in sights.values())
        return sights, False

    async def _look(self, deadline: Deadline) -> dict[str, Sight]:
        job, sights = self._job, {}
        windows = await sibling_windows(job, self._anchor, deadline) if self._anchor else []
        seen: set[str] = set()
        async for window, tree in read_each(job, windows, deadline):
            shown = view.view(Place(tree.root))
            addresses = {each.place.node.address for each in shown.walk()}
            if window.kind != "menu" or (shown.children and not addresses & seen):
                sights[window.id] = Sight(window, tree, shown)
            seen |= addresses
        return sights

    def _of_window(self, old: Sight | None, new: Sight, windows: int) -> Iterator[_Entry]:
        window, tree, root = new
        changes = compare(old.shown, root) if old else Changes([root], [], [])
        changed = changes.changed[:_MAX_LISTED]
        share = (0.5 if changed or changes.vanished else 1) / (windows if old else 1.5)
        appeared = within_budget(self._job, changes.appeared, share)
        items = [*appeared, *(now for _, now in changed)]
        wanted = any(each.has_ref for item in items for each in item.walk())
        refs = give_refs(self._job, window, tree, items)[1] if wanted else {}
        for item in appeared:
            lines = list(view.render(item, refs))
            if item.place.parent is None:
                lines[0] = heading(window, tree.root)
            text = "\n".join(f"+ {line}" for line in lines)
            yield _Entry("appeared", text, node_json(item, refs, {}))
        for was, now in changed:
            fields = node_json(now, refs, {}) | {"was": _bare(was)}
            yield _Entry("changed", f"~ {view.line(now, refs.get(now))}", fields)
        for item in changes.vanished[:_MAX_LISTED]:
            yield _Entry("vanished", f"- {view.describe(item.place.node, 60)}", _bare(item))
        for kind, sign in (("changed", "~"), ("vanished", "-")):
            if (more := len(getattr(changes, kind)) - _MAX_LISTED) > 0:
                yield _Entry(kind, f"{sign} … {more} more; take a snapshot", {"omitted": more})


def _closed(sight: Sight) -> _Entry:
    return _Entry("vanished", f"- {heading(sight.window, sight.tree.root)}", _bare(sight.shown))


def _bare(shown: Shown) -> Json:
    return node_json(Shown(shown.place, [], has_ref=False), {}, {})


def _wordings(sights: dict[str, Sight]) -> dict[str, list[str]]:
    return {key: list(map(wording, sight.shown.walk())) for key, sight in sights.items()}
