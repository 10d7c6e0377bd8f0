"""The process, inside a task's desktop, in which the user's function runs."""

import os
import pickle
import sys
import traceback
from collections.abc import Coroutine
from pathlib import Path

from deskhand import Desktop
from deskhand.fleet.outcome import describe

# In the task's folder.
CALL = "call"
REPLY = "reply"


def call(search_path: list[str], function: bytes, task: bytes) -> tuple[bytes | None, str | None]:
    """The pickled value, or else the error."""
    import cloudpickle

    sys.path += [entry for entry in search_path if entry not in sys.path]
    step = "The worker cannot load the function or its task: "
    try:
        perform, argument = pickle.loads(function), pickle.loads(task)
        step = ""
        value = perform(Desktop(os.environ["DESKHAND_DESKTOP"]), argument)
        if isinstance(value, Coroutine):
            import asyncio

            value = asyncio.run(value)
        step = "The function's result cannot be pickled: "
        return cloudpickle.dumps(value), None
    except BaseException as fault:
        traceback.print_exc()
        return None, step + describe(fault)


def main() -> None:
    folder = Path(sys.argv[1])
    reply = call(*pickle.loads((folder / CALL).read_bytes()))
    draft = folder / "draft"
    draft.write_bytes(pickle.dumps(reply))
    draft.replace(folder / REPLY)
    # A thread that the function left running must not hold the task up.
    os._exit(0)
