"""Clean-up of a local Ray's agents, which outlive a killed node by a minute."""

import contextlib
import json
import os
import sys
from pathlib import Path

from deskhand.core.process import Process
from deskhand.host import processes

_RECORD = "agents.json"
# To be run in the node's folder.
END_COMMAND = (sys.executable, "-P", "-c", f"from {__name__} import end; end('.')")


def record(folder: Path) -> None:
    """Note the children of the node that this process has started in `folder`."""
    everyone = processes.everyone()
    node = {
        each.process.pid
        for each in everyone
        if each.parent == os.getpid()
        and any(str(folder) in word for word in processes.command_line(each.process.pid))
    }
    agents = [each.process for each in everyone if each.parent in node]
    (folder / _RECORD).write_text(json.dumps(agents))


def end(folder: Path | str) -> None:
    with contextlib.suppress(FileNotFoundError):
        agents = json.loads(Path(folder, _RECORD).read_text())
        processes.end((Process(*each) for each in agents), grace_ms=500)
