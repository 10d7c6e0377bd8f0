"""One diff for a series of commands, as in a batch: each app's baseline is kept until the end."""

from collections.abc import Sequence

from deskhand.backends.protocol import Element
from deskhand.core.errors import DeskhandError
from deskhand.core.process import Process
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.diff import Baseline, Diff, WindowDiff
from deskhand.engine.observe.looks import ShownWindow
from deskhand.engine.observe.scope import windows_in_scope
from deskhand.spec.requests import SeriesDiff
from deskhand.spec.shared import Diffing, Scope

# A caller that dies never asks for its diff.
_MOST_SERIES = 16
# By each series' random key. Not an engine's own: an inline one lasts for one request.
_BASELINES: dict[str, dict[Process, Baseline]] = {}


class Pause:
    """In place of a step's own diff: the next step starts only once the app has settled."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self.watching = baseline.watching

    async def diff(self, *, waited: bool) -> None:
        await self._baseline.settle(waited=waited)


async def baseline_for(
    job: Job, window: Window | None, element: Element | None
) -> Baseline | Pause | None:
    """None if nothing is to be done afterwards. `element` is what will be acted on."""
    args, key = job.command, job.request.series
    if key is None:
        wanted = isinstance(args, Diffing) and args.diff
        return await Baseline.take(job, window, element) if wanted else None
    if window is None and isinstance(args, Diffing):
        window = await _first_in(job, args.scope)
    if window is None:
        return None
    kept = _BASELINES.setdefault(key, {})
    if len(_BASELINES) > _MOST_SERIES:
        del _BASELINES[next(iter(_BASELINES))]
    # What is read back has happened. A click or a key may yet open the window for the next step.
    reads_back = job.spec.undo is not None or job.spec.transient
    if window.process in kept:
        kept[window.process].last_action = args
        return None if reads_back else Pause(await Baseline.take(job, window, pictured=False))
    kept[window.process] = await Baseline.take(job, window, element)
    return None if reads_back else Pause(kept[window.process])


async def series_diff(job: Job, args: SeriesDiff) -> Diff:
    kept = _BASELINES.pop(job.request.series or "", {})
    launched = [await _first_in(job, Scope(window_id=each)) for each in args.launched]
    diffs = [
        await (await Baseline.empty(job, window, args.known)).diff(waited=False)
        for window in launched
        if window
    ]
    diffs += [await each.continued_by(job).diff(waited=False) for each in kept.values()]
    if not diffs:
        return Diff(False, failure="No app's windows were compared. Take a snapshot.")
    return _merged(diffs, [*kept])


async def _first_in(job: Job, scope: Scope) -> Window | None:
    try:
        return (await windows_in_scope(job, scope, job.deadline))[0]
    except DeskhandError:
        return None


def _merged(diffs: Sequence[Diff], compared: Sequence[Process]) -> Diff:
    """Each app's diff also has what other apps opened. The earliest baseline counts."""
    if len(diffs) == 1:
        return diffs[0]
    opened: dict[str, WindowDiff] = {}
    closed: list[ShownWindow] = []
    for diff in diffs:
        opened |= {each.window.id: each for each in diff.open if each.window.id not in opened}
        closed += [c for c in diff.closed if c.window.id or c.window.process not in compared]
    described = {key for key, each in opened.items() if any(each.changes)}
    return Diff(
        all(diff.settled or diff.failure for diff in diffs),
        [*opened.values()],
        closed,
        [each for diff in diffs for each in diff.redrawn if each[0].id not in described],
        [*dict.fromkeys(n for diff in diffs for n in (*diff.doubts, diff.failure) if n)],
    )
