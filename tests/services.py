"""What the tests of clipboard, notifications, tray and overlay share."""

import contextlib
import subprocess

from deskhand import backends
from deskhand.engine.job import Caches, Job, Request
from deskhand.engine.lease import Lease
from deskhand.engine.undo.writer import Journals, JournalWriter
from deskhand.host import processes
from deskhand.spec.waits import Wait

VERIFIED = {"delivery": "delivered_verified", "retry": "unsafe"}
_BARE_BUS = """<busconfig><type>session</type><listen>unix:path={path}</listen>
<policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""


def on_desktop(user, *command):
    """The arguments of deskhand that run a program on the user's desktop."""
    return ("desktop", "exec", user.env["DESKHAND_DESKTOP"], "--", *command)


def output_of(user, *command):
    done = user.run(*on_desktop(user, *command))
    assert done.returncode == 0, done.stderr
    return done.stdout


def helpers(user, module):
    """The user's running processes of one of deskhand's modules."""
    return [
        each.process
        for each in processes.everyone()
        if f"deskhand.backends.linux.{module}" in processes.command_line(each.process.pid)
        and f"HOME={user.home}" in processes.environment(each.process.pid)
    ]


@contextlib.contextmanager
def bare_bus(user):
    """The variables of a session bus on which no service runs or can be started."""
    config = user.folder / "bus.conf"
    config.write_text(_BARE_BUS.format(path=user.folder / "bus"))
    command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={config}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bus:
        try:
            yield {"DBUS_SESSION_BUS_ADDRESS": bus.stdout.readline().strip()}
        finally:
            bus.terminate()


@contextlib.asynccontextmanager
async def job_of(user, env, command=None, **request):
    """A job with a back end of its own, for calling the engine's functions directly."""
    backend = backends.connect(env)
    request = Request("wait", {}, str(user.home / ".deskhand"), **request)
    lease = Lease(str(user.folder / "lease"))
    journals = Journals()
    journal = JournalWriter(journals, request.home, {}, None)
    try:
        yield Job(request, command or Wait(), backend, lease, Caches(), journal)
    finally:
        journals.close()
        await backend.close()
