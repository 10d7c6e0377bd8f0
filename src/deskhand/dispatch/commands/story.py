"""The command story, a demo: a task changes files, a control and a window, and all come back.

Each claim is checked by looking at the thing itself, and never taken from the task's report.
"""

import contextlib
import json
import os
import secrets
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from deskhand.core.errors import Code, Delivery, DeskhandError
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import execute, handler
from deskhand.dispatch.task_service import PlanSource, TaskService
from deskhand.journal import audit
from deskhand.journal.store import Journal
from deskhand.spec.actions import SetValue
from deskhand.spec.apps import CloseWindow, Launch, ListWindows
from deskhand.spec.observation import Get
from deskhand.spec.system import StartDesktop, StopDesktop
from deskhand.spec.tasks import Story
from deskhand.tasks.plan import FORMAT_VERSION, ROOT
from deskhand.tasks.shapes import Claim, PlanFields, StepFields, StoryReport

_APP = "gnome-calculator"
_FILES = {"notes.txt": "to do\n", "old/draft.txt": "a draft\n", "report.txt": "the report\n"}
_FILED = {"done/report.txt": "the report\n", "notes.txt": "filed\n"}
_VALUE, _NEW_VALUE = "12", "42"
_DISPLAY = "textfield"
_SHIFT = 60
_SESSIONS = ("DESKHAND_SESSION", "AGENT_DESKTOP_SESSION")


class _State(NamedTuple):
    texts: dict[str, str]
    # Of each file and folder: inode, mode, and a file's time of change.
    stamps: dict[str, tuple[int, int, int]]
    value: object
    place: tuple[int, int]


@handler
def story(caller: Caller, command: Story) -> StoryReport:
    if not shutil.which(_APP, path=caller.own_env.get("PATH")):
        raise DeskhandError(
            Code.APP_NOT_FOUND,
            f"The story needs {_APP}, which is not installed",
            f"Install it; on Debian or Ubuntu: sudo apt install {_APP}",
        )
    with contextlib.ExitStack() as stack:
        stack.enter_context(_ending_in_order())
        scratch = os.path.realpath(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="deskhand-story-"))
        )
        # A state folder of its own keeps all this out of the person's journal.
        env = {name: value for name, value in caller.own_env.items() if name not in _SESSIONS}
        env["DESKHAND_HOME"] = os.path.join(scratch, "state")
        options = caller.options.to_json() | {"session": None, "trace": None}
        if caller.desktop_name is None:
            options["desktop"] = stack.enter_context(_own_desktop(Caller({}, env)))
        actor = Caller(options, env)
        window_id = stack.enter_context(_own_window(actor))
        return _Demo(actor, Path(scratch, "files"), window_id).run(fail=command.fail)


class _Demo:
    def __init__(self, caller: Caller, root: Path, window_id: str) -> None:
        self._caller = caller
        self._root = root
        self._window_id = window_id
        self._tasks = TaskService(None, None)
        self._claims: list[Claim] = []

    def run(self, *, fail: bool) -> StoryReport:
        before = self._set_up()
        place = (before.place[0] + _SHIFT, before.place[1] + _SHIFT)
        source = PlanSource(str(self._root), text=json.dumps(self._plan(place, fail)))
        preview = self._tasks.preview(self._caller, source)
        self._claim("preview", "Nothing has changed yet", self._look() == before)

        task_id, changed = self._apply(source, preview["digest"], fail)
        self._claim("apply", f"The files are now {', '.join(_FILED)}", changed.texts == _FILED)
        self._claim("apply", f"The display reads {_NEW_VALUE}", changed.value == _NEW_VALUE)
        self._claim("apply", f"The window is at {place}", changed.place == place)

        restored_by, state = ("rollback", "rolled_back") if fail else ("undo", "undone")
        if not fail:
            self._tasks.undo(self._caller, task_id, force=False)
        after = self._look()
        self._claim(
            restored_by,
            f"{', '.join(_FILES)} are back, with the same bytes, inodes, modes and times",
            (after.texts, after.stamps) == (before.texts, before.stamps),
        )
        self._claim(restored_by, f"The display reads {_VALUE} again", after.value == _VALUE)
        self._claim(
            restored_by, f"The window is back at {before.place}", after.place == before.place
        )

        with contextlib.closing(Journal(self._caller.home)) as journal:
            task, chain = journal.task(task_id), audit.verify(journal)
        self._claim("journal", f"It has the task as {state}", bool(task and task.state == state))
        self._claim("journal", f"Its {chain['entries']} entries form one chain", chain["verified"])
        return {"steps": preview["steps"], "restored_by": restored_by, "claims": self._all_held()}

    def _set_up(self) -> _State:
        for name, text in _FILES.items():
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._root / name).write_text(text)
        execute(self._caller, SetValue(ref_id=_DISPLAY, window_id=self._window_id, value=_VALUE))
        return self._look()

    def _plan(self, place: tuple[int, int], fail: bool) -> PlanFields:
        window: StepFields = {"app": _APP, "window_id": self._window_id}
        last: StepFields = {"kind": "fs.write", "path": "notes.txt", "content": _FILED["notes.txt"]}
        doomed: StepFields = {"kind": "fs.mkdir", "path": "sent"}
        receipt: StepFields = {"kind": "path.exists", "path": "sent/receipt.txt", "timeout_ms": 0}
        return {
            "version": FORMAT_VERSION,
            "name": "story",
            "description": "",
            "capabilities": [
                {"id": "fs.write", "scope": ROOT, "reason": "File the report, and note it"},
                {"id": "fs.delete", "scope": "old", "reason": "Drop the drafts"},
                {"id": "ui.input", "scope": _APP, "reason": "Enter a number, and move the window"},
            ],
            "steps": [
                {"kind": "fs.move", "from": "report.txt", "to": "done/report.txt"},
                {"kind": "fs.delete", "path": "old"},
                last,
                {"kind": "ui.set-value", "target": _DISPLAY, "value": _NEW_VALUE, **window},
                {"kind": "window.move", "x": place[0], "y": place[1], **window},
                *([doomed | {"post": [receipt]}] if fail else []),
            ],
        }

    def _apply(self, source: PlanSource, digest: str, fail: bool) -> tuple[str, _State]:
        """The task's id, and how things stood after its last sound step."""
        seen: list[_State] = []

        def look_before_the_failure(done: int, total: int) -> None:
            if done == total - 1:
                seen.append(self._look())

        self._caller.progress = look_before_the_failure if fail else None
        try:
            applied = self._tasks.apply(self._caller, source, digest, allow_irreversible=False)
            return applied["task_id"], self._look()
        except DeskhandError as error:
            if not seen or error.code is not Code.TASK_FAILED:
                raise
            return error.details["task_id"], seen[0]

    def _look(self) -> _State:
        texts, stamps = {}, {}
        for path in sorted(self._root.rglob("*")):
            name, found = path.relative_to(self._root).as_posix(), path.lstat()
            stamps[name] = (found.st_ino, found.st_mode, found.st_mtime_ns if path.is_file() else 0)
            if path.is_file():
                texts[name] = path.read_text()
        value = execute(self._caller, Get(ref_id=_DISPLAY, window_id=self._window_id))["value"]
        windows = execute(self._caller, ListWindows(app=_APP))
        [bounds] = (each["bounds"] for each in windows if each["id"] == self._window_id)
        return _State(texts, stamps, value, (round(bounds["x"]), round(bounds["y"])))

    def _claim(self, stage: str, claim: str, holds: bool) -> None:
        self._claims.append({"after": stage, "claim": claim, "holds": holds})

    def _all_held(self) -> list[Claim]:
        if false := next((each for each in self._claims if not each["holds"]), None):
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"After the {false['after']}, this did not hold: {false['claim']}",
                "`deskhand doctor` checks the desktop. If that is sound, this is a bug.",
                delivery=Delivery.UNVERIFIED,
                claims=self._claims,
            )
        return self._claims


@contextlib.contextmanager
def _own_desktop(owner: Caller) -> Iterator[str]:
    name = f"story-{secrets.token_hex(4)}"
    try:
        execute(owner, StartDesktop(name=name))
        yield name
    finally:
        execute(owner, StopDesktop(name=name))


@contextlib.contextmanager
def _own_window(caller: Caller) -> Iterator[str]:
    """A new window even if the calculator is open already, and with no settings saved."""
    opened = execute(caller, Launch(app=_APP, env=["GSETTINGS_BACKEND=memory"]))
    if opened["disposition"]["delivery"] != Delivery.VERIFIED:
        raise DeskhandError(
            Code.WINDOW_NOT_FOUND,
            f"{_APP} opened no new window",
            "`deskhand doctor` checks the desktop.",
            delivery=Delivery.UNVERIFIED,
        )
    try:
        yield opened["window"]["id"]
    finally:
        # Someone may have closed it, and that must not hide what went wrong because of it.
        with contextlib.suppress(DeskhandError):
            execute(caller, CloseWindow(window_id=opened["window"]["id"]))


@contextlib.contextmanager
def _ending_in_order() -> Iterator[None]:
    """Have SIGTERM and a closed terminal clean up as Ctrl-C does."""
    with contextlib.ExitStack() as stack:
        for number in signal.Signals:
            is_ours = threading.current_thread() is threading.main_thread()
            fatal = number.name in ("SIGTERM", "SIGHUP")
            if is_ours and fatal and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield
