"""Jobs, and the scripted agent that does them with the MCP server's default tools."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MOST_CALLS = 15
# An agent that works from screenshots would not make these calls, so they cost it nothing.
_LOOKING = {"list_windows", "snapshot", "find", "read", "wait"}
_PATIENCE_MS = 90_000


class Job(NamedTuple):
    function: Callable
    app: str
    in_ci: bool


JOBS = {}


def job(app, *, in_ci=False):
    """Register a whole piece of work in a real app. Its docstring is the request."""

    def register(function):
        assert function.__name__ not in JOBS, f"two jobs are called {function.__name__}"
        JOBS[function.__name__] = Job(function, app, in_ci)
        return function

    return register


def step(action, **arguments):
    """One entry for `McpAgent.steps`."""
    return {"action": action, **arguments}


def ref_in(reply, pattern):
    """The ref on the first line of a view or diff that matches."""
    lines = (line for line in reply.splitlines() if re.search(pattern, line))
    refs = [found[0] for line in lines if (found := re.search(r"@\w+:e\d+", line))]
    assert refs, f"no line with a ref matches {pattern!r}:\n{reply}"
    return refs[0]


class McpAgent:
    """Every call counts. `user` is only for laying out files beforehand, and for judging."""

    def __init__(self, user, connection, log=None):
        self.user = user
        self.folder = user.home
        self.app = None
        self.replies = []
        self.actions = 0
        self._connection = connection
        self._schemas = {name: tool.input_schema for name, tool in connection.tools().items()}
        self._log = log

    @property
    def calls(self):
        return len(self.replies)

    @property
    def config(self):
        """Where the desktop's apps keep their settings."""
        return Path(self.user.ok("desktop", "env")["env"]["XDG_CONFIG_HOME"])

    def launch(self, program, *words, **arguments):
        """Later calls go to this app, unless they name an `app` or a `window_id`."""
        words = [str(word) for word in words]
        reply = self.call("launch", app=program, args=words, timeout=_PATIENCE_MS, **arguments)
        self.app = re.search(r"\bpid\W+(\d+)", reply)[1]
        return reply

    def call(self, tool, /, **arguments):
        """The reply's text. The job fails if the call does."""
        assert tool != "screenshot", "a job is done without screenshots"
        if "app" in self._schemas[tool]["properties"] and "window_id" not in arguments:
            arguments = {"app": self.app} | arguments
        # Paths become text.
        sent = json.dumps(arguments, default=str, ensure_ascii=False)
        result = self._connection.call(tool, **json.loads(sent))
        reply = "\n".join(block.text for block in result.content)
        self.replies.append(reply)
        self.actions += tool not in _LOOKING
        if self._log:
            self._log(f"> {tool} {sent}\n{reply}")
        assert not result.is_error, f"{tool} {sent}\n{reply}"
        assert self.calls <= MOST_CALLS, f"the job takes more than {MOST_CALLS} calls"
        return reply

    def act(self, action, ref_id, **arguments):
        return self.call("act", action=action, ref_id=ref_id, **arguments)

    def steps(self, *steps, **arguments):
        return self.call("steps", steps=steps, **{"timeout_ms": 2 * _PATIENCE_MS} | arguments)
