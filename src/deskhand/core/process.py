"""The identity of a running program, and how it ended."""

from typing import NamedTuple

from deskhand.core.replies import ExitJson, ProcessJson


class Process(NamedTuple):
    """One run of a program. `instance` tells it from a later one with the same pid."""

    pid: int
    instance: str

    def to_json(self) -> ProcessJson:
        return {"pid": self.pid, "instance": self.instance}


class Exit(NamedTuple):
    """The end of an app."""

    app: str
    process: Process
    # Negative for a signal, as in `subprocess`. None if it is not known.
    returncode: int | None = None

    @property
    def signal(self) -> str | None:
        import signal

        if self.returncode is None or self.returncode >= 0:
            return None
        names = {each.value: each.name for each in signal.Signals}
        return names.get(-self.returncode, str(-self.returncode))

    @property
    def crashed(self) -> bool:
        """No exit code is a crash: a dialog program answers "no" with one."""
        return self.signal not in (None, "SIGTERM", "SIGINT", "SIGHUP")

    def __str__(self) -> str:
        if self.returncode is None:
            how = "has ended; its exit status is not known"
        elif self.signal:
            verb = "crashed with" if self.crashed and self.signal != "SIGKILL" else "was killed by"
            how = f"{verb} signal {-self.returncode} ({self.signal})"
        else:
            how = f"exited with code {self.returncode}"
        return f"{self.app} (pid {self.process.pid}) {how}"

    def to_json(self) -> ExitJson:
        fields: ExitJson = {"app": self.app, "pid": self.process.pid}
        if self.signal:
            fields["signal"] = self.signal
        elif self.returncode is not None:
            fields["exit_code"] = self.returncode
        return fields


class ProcessStatus(NamedTuple):
    process: Process
    # The program's name, which Linux cuts short.
    comm: str
    stopped: bool
    parent: int
    # The pid of its session's leader. Windows has no such sessions, and gives 0.
    session: int
