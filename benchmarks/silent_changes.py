"""python -m benchmarks.silent_changes: which changes of a tree come with no event.

Out of view they have no pixel either, so only a whole read finds them.
"""

import asyncio
import json
import re
import sys
from functools import partial

from benchmarks.figures import Figure, report
from deskhand.backends.linux.watcher import watching
from deskhand.core.deadline import Deadline
from tests.harness import CHANGES, new_user, open_app
from tests.services import job_of

TOOLKITS = ("gtk3", "gtk4", "qt5", "qt6")
_PARTS = 12
# Far longer than any of these toolkits holds an event back.
_LISTENING_SECONDS = 0.2


async def unannounced(user, app):
    """How many changes were made, and the kinds of those that sent no event."""
    env, deadline, events = user.env | user.ok("desktop", "env")["env"], Deadline(30_000), []

    def tree():
        found = user.ok("snapshot", "--app", app.name, "--max-depth", 50)["tree"]
        return re.sub(r"@\w+:e\d+", "", json.dumps(found))

    async def stir(*changes):
        before = await asyncio.to_thread(tree)
        events.clear()
        await asyncio.to_thread(partial(app.tell, "stir", "", changes))
        await asyncio.sleep(_LISTENING_SECONDS)
        is_silent = not events
        return [is_silent] if await asyncio.to_thread(tree) != before else []

    async with job_of(user, env) as job:
        directory = job.backend.directory
        [window] = await directory.windows(await directory.apps(deadline, app.name), deadline)
    async with watching(env, window, events.append):
        await stir(*(("grow", number, number) for number in range(_PARTS)))
        made = [
            (kind, e) for kind in CHANGES for n in range(4) for e in await stir((kind, n, n + 1))
        ]
    return len(made), [kind for kind, is_silent in made if is_silent]


def figures():
    with new_user(desktop=True) as user:
        for toolkit in TOOLKITS:
            with open_app(user, toolkit) as app:
                app.tell("jumble")
                made, silent = asyncio.run(unannounced(user, app))
            detail = f"of {made}: {', '.join(dict.fromkeys(silent))}"
            yield Figure(f"{toolkit}: changes with no event", len(silent), detail)


if __name__ == "__main__":
    sys.exit(report(figures()))
