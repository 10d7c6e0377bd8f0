"""Recipe isolation: a user's recipe runs in a process of its own. `worker.py` is the other end.

It is no sandbox. It keeps a recipe's accidents from the caller, which may be an MCP server whose
stdin and stdout are the protocol.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
from typing import IO, Any

from deskhand.core.errors import DeskhandError, Json, invalid
from deskhand.tasks.documents import plain
from deskhand.tasks.plan import MAX_STEPS
from deskhand.tasks.recipes.context import Look
from deskhand.tasks.shapes import InputValue

MAX_SECONDS = 600.0


def steps_from(
    path: str, root: str, inputs: dict[str, InputValue], home: str, look: Look
) -> tuple[list[Any], str]:
    if not os.path.isfile(path):
        raise invalid(f"{path} is missing", "Write it, with a function plan(context).")
    # -P keeps the working folder, which may be full of downloads, off the import path.
    command = [sys.executable, "-B", "-P", "-m", f"{__package__}.worker"]
    order = {"path": path, "root": root, "inputs": inputs, "home": home, "most": MAX_STEPS + 1}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdin is not None
        assert worker.stdout is not None
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            worker.kill()

        timer = threading.Timer(MAX_SECONDS, give_up)
        timer.start()
        try:
            result = _converse(worker.stdin, worker.stdout, order, look)
        finally:
            timer.cancel()
            worker.kill()
            with contextlib.suppress(BrokenPipeError):
                worker.stdin.close()
    if "steps" in result:
        return plain(result["steps"], result["source"]), result["source"]
    if "error" in result:
        raise DeskhandError.from_json(result["error"])
    if overdue.is_set():
        raise invalid(f"{path} gave no steps in {MAX_SECONDS:g} s", "Look for an endless loop.")
    raise invalid(
        f"{path} ended its process with status {worker.returncode}, and gave no steps",
        "Return from plan(context), or raise an exception.",
    )


def _converse(orders: IO[bytes], answers: IO[bytes], order: Json, look: Look) -> Json:
    """The worker's last message, which is empty if it died first."""
    while True:
        with contextlib.suppress(BrokenPipeError):
            orders.write(json.dumps(order).encode() + b"\n")
            orders.flush()
        line = answers.readline()
        message: Json = json.loads(line) if line.endswith(b"\n") else {}
        if "look" not in message:
            return message
        try:
            order = {"data": look(message["look"], message["args"])}
        except DeskhandError as error:
            order = {"error": error.to_json()}
