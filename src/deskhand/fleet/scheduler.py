"""Task scheduler: submits tasks to Ray, limits concurrency and retries the lost ones."""

from collections import Counter, deque
from collections.abc import Generator, Sequence
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from deskhand.fleet.outcome import describe
from deskhand.fleet.worker import TaskReport, TaskSetup, run_task


def reports(
    setup: TaskSetup, tasks: Sequence[bytes], concurrency: int | None, retries: int
) -> Generator[tuple[int, int, TaskReport]]:
    """Each task's index, attempts and last report, as they finish. Closing it cancels the rest."""
    # Ray would rerun a lost task unasked, and would not say that it had.
    remote = ray.remote(num_cpus=1, max_retries=0)(run_task)
    shared = ray.put(setup)
    waiting = deque(range(len(tasks)))
    attempts: Counter[int] = Counter()
    submitted: dict[Any, int] = {}
    try:
        while waiting or submitted:
            while waiting and len(submitted) < (concurrency or len(tasks)):
                index = waiting.popleft()
                attempts[index] += 1
                submitted[remote.remote(shared, tasks[index])] = index
            [finished], _ = ray.wait(list(submitted))
            index = submitted.pop(finished)
            report = _fetch(finished)
            if report.status == "lost" and attempts[index] <= retries:
                waiting.appendleft(index)
            else:
                yield index, attempts[index], report
    finally:
        for reference in submitted:
            ray.cancel(reference, force=True)


def _fetch(reference: Any) -> TaskReport:
    try:
        report: TaskReport = ray.get(reference)
    except RayTaskError as error:
        return TaskReport("failed", f"The worker cannot run the task: {describe(error.cause)}")
    except RayError as error:
        return TaskReport("lost", f"The worker was lost: {describe(error)}")
    return report
