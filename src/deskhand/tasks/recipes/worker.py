"""The worker process that runs a user's recipe. It exchanges JSON lines with `isolation.py`."""

import io
import json
import os
import queue
import runpy
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from itertools import islice

from deskhand.core.errors import DeskhandError, Json, invalid
from deskhand.tasks.recipes.context import Context

_RETURN_STEPS = 'Return a list of steps, such as [{"kind": "fs.mkdir", "path": "done"}].'


class _Channel:
    """Takes stdin and stdout for itself, so that no program that the recipe starts has them."""

    def __init__(self) -> None:
        self._incoming, self._outgoing = os.dup(0), os.fdopen(os.dup(1), "w")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._received: queue.SimpleQueue[Json] = queue.SimpleQueue()
        self._turn = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self) -> Json:
        return self._received.get()

    def send(self, message: Json) -> None:
        print(json.dumps(message, default=_path_as_text), file=self._outgoing, flush=True)

    def look(self, command: str, args: Mapping[str, object]) -> object:
        with self._turn:
            self.send({"look": str(command), "args": args})
            reply = self.receive()
        if "error" in reply:
            raise DeskhandError.from_json(reply["error"])
        return reply["data"]

    def _listen(self) -> None:
        for line in os.fdopen(self._incoming):
            self._received.put(json.loads(line))
        # The caller is gone, perhaps killed, and a recipe must not outlive it.
        os._exit(1)


class _Printed(BaseException):
    """Not an Exception, so that a recipe's own handlers let it through."""


class _NoOutput(io.TextIOBase):
    def write(self, text: str) -> int:
        raise _Printed(text)


def main() -> None:
    channel = _Channel()
    order = channel.receive()
    path = source = order["path"]
    sys.stdout = _NoOutput()
    sys.path.append(os.path.dirname(path))
    try:
        os.chdir(order["root"])
        plan = runpy.run_path(path, run_name="recipe").get("plan")
        if not callable(plan):
            raise invalid("there is no function plan(context)", "Define it at the top level.")
        if code := getattr(plan, "__code__", None):
            source = f"{code.co_filename}, line {code.co_firstlineno}"
        steps = plan(Context(order["root"], order["inputs"], order["home"], channel.look))
        if not isinstance(steps, list | tuple | Iterator):
            raise invalid(f"plan returned {steps!r:.80}", _RETURN_STEPS)
        result = {"steps": list(islice(steps, order["most"])), "source": source}
        sys.stderr.flush()
        channel.send(result)
    except BaseException as fault:
        error = _explained(fault)
        error.message = f"{_place_of(fault, os.path.dirname(path)) or source}: {error.message}"
        channel.send({"error": error.to_json()})


def _path_as_text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value).replace(os.sep, "/")
    raise invalid(f"a plan cannot hold {value!r:.80}", "Use text, numbers, lists and dicts.")


def _explained(fault: BaseException) -> DeskhandError:
    if isinstance(fault, DeskhandError):
        return fault
    if isinstance(fault, _Printed):
        return invalid(f"it printed {fault.args[0]!r:.200}", "Print to sys.stderr instead.")
    if isinstance(fault, SystemExit):
        return invalid(f"it exited with {fault.code!r:.200}", _RETURN_STEPS)
    problem = fault.msg if isinstance(fault, SyntaxError) else fault
    return invalid(
        f"{type(fault).__name__}: {problem!s:.500}", "Correct the recipe there, or its inputs."
    )


def _place_of(fault: BaseException, folder: str) -> str | None:
    """The innermost line that is the recipe's own."""
    places = [(each.filename, each.lineno) for each in traceback.extract_tb(fault.__traceback__)]
    if isinstance(fault, SyntaxError):
        places.append((fault.filename or "", fault.lineno))
    own = [f"{file}, line {line}" for file, line in places if file.startswith(folder + os.sep)]
    return own[-1] if own else None


if __name__ == "__main__":
    main()
