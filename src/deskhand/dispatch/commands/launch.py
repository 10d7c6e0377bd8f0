"""The `launch` command. The caller starts the app, which so has its folder and variables."""

import os
import time
from collections.abc import Sequence
from functools import partial

from deskhand.backends.programs import ACCESSIBLE_ENVIRONMENT, Program
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, Kind, invalid
from deskhand.core.replies import WindowJson
from deskhand.dispatch import devtools
from deskhand.dispatch.caller import ALIAS, Caller
from deskhand.dispatch.executor import execute, handler
from deskhand.dispatch.journal_entry import LocalJournalWriter
from deskhand.dispatch.launch_policy import permitted_program
from deskhand.dispatch.remote import ask_engine
from deskhand.dispatch.series import launch_with_diff
from deskhand.host import processes
from deskhand.host.exit_status import spawn_app
from deskhand.spec.apps import FocusWindow, Launch, LaunchReply, ListWindows

MARK = "DESKHAND_LAUNCHED"
# How long a window may be up without a tree, or a launcher gone without a window.
_GRACE_MS = 3000
_POLL_SECONDS = 0.03
_PLACED = {"bounds", "bounds_withheld"}


@handler
def launch(caller: Caller, args: Launch) -> LaunchReply:
    start = partial(_journaled, caller, args)
    return launch_with_diff(caller, args, start) if args.diff and not caller.series else start()


def _journaled(caller: Caller, args: Launch) -> LaunchReply:
    entry = LocalJournalWriter(caller, args)
    try:
        reply = _launch(caller, args)
    except DeskhandError as error:
        entry.end(error.delivery, error.code.value)
        if entry.fault:
            error.details["journal_error"] = entry.fault
        raise
    entry.end(Delivery(reply["disposition"]["delivery"]))
    return reply | {"journal_error": entry.fault} if entry.fault else reply


def _launch(caller: Caller, args: Launch) -> LaunchReply:
    result = _attach_or_start(caller, args)
    if not (args.activate and "window" in result):
        return result
    try:
        focus = execute(caller, FocusWindow(window_id=result["window"]["id"]))
    except DeskhandError as error:
        error.message = f"{result['app']} is running, but did not get the focus: {error.message}"
        if error.delivery is Delivery.NOT_DELIVERED:
            error.delivery = Delivery(result["disposition"]["delivery"])
        raise
    return result | _result(focus["focused"], Delivery.VERIFIED)


def _attach_or_start(caller: Caller, args: Launch) -> LaunchReply:
    variables = _variables(args.env)
    if args.cwd and not os.path.isdir(args.cwd):
        raise invalid(f"--cwd {args.cwd} is not a folder")
    name = args.subject.encode(errors="replace").decode() or args.app
    running = _windows(caller, name)
    port = None
    if args.cdp is not None:
        if running:
            raise devtools.already_running(name, running[0]["pid"])
        port = devtools.free_port(args.cdp)
        args = args.replace(args=devtools.with_switches(args.args, port))
    if running and args.no_attach:
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"{name} is already running (pid {running[0]['pid']})",
            "Close it first, or leave out --no-attach.",
        )
    # Attaching in spite of arguments would report success and ignore them.
    if running and not (args.args or variables or args.cwd):
        return _result(running[0], Delivery.NOT_DELIVERED)

    program = permitted_program(caller, args.app)
    before = {window["id"] for window in _windows(caller)}
    start = _StartedApp(caller, program, args, variables)
    deadline = Deadline(args.timeout_ms)
    try:
        result = start.await_window(before, deadline)
        if port is not None:
            result["cdp"] = devtools.await_endpoint(port, result["pid"], deadline)
        return result
    except DeskhandError as error:
        error.delivery = Delivery.UNVERIFIED
        raise


class _StartedApp:
    def __init__(
        self, caller: Caller, program: Program, args: Launch, variables: dict[str, str]
    ) -> None:
        self._caller = caller
        self._program = program
        token = os.urandom(8).hex()
        self._mark = f"{MARK}={token}"
        env = {**caller.env, **ACCESSIBLE_ENVIRONMENT, **variables, MARK: token}
        env.pop(ALIAS, None)
        command = program.command_line(args.args, private=caller.desktop is not None)
        try:
            self._child = spawn_app(
                command, env, cwd=args.cwd or program.folder, own_env=caller.env
            )
        except OSError as failure:
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"{command[0]} cannot be run: {failure.strerror}",
                "Check that it runs from a shell.",
            ) from None
        self._process = processes.identify(self._child.pid)
        if caller.desktop and self._process:
            caller.desktop.adopt(self._process)

    def await_window(self, before: set[str], deadline: Deadline) -> LaunchReply:
        treeless: Deadline | None = None
        orphaned: Deadline | None = None
        while True:
            family = self._family()
            named = _windows(self._caller, self._program.name) if not family else []
            # A single-instance app hands over to its running self, in another process.
            ours = named or [each for each in _windows(self._caller) if each["pid"] in family]
            new = [window for window in ours if window["id"] not in before]
            # A window has bounds once the window manager has put it on the screen.
            if ready := [each for each in new if each["accessible"] and _PLACED & each.keys()]:
                return self._described(ready[0])
            if new:
                treeless = treeless or Deadline(_GRACE_MS)
            elif not family:
                orphaned = orphaned or Deadline(0 if self._child.wait() else _GRACE_MS)
            if new and treeless and (treeless.expired or deadline.expired):
                return self._described(new[0])
            if orphaned and (orphaned.expired or deadline.expired):
                return self._after_exit(named)
            if deadline.expired:
                return self._without_window(family)
            time.sleep(_POLL_SECONDS)

    def _family(self) -> set[int]:
        return {
            each.process.pid
            for each in processes.everyone()
            if self._child.pid in (each.process.pid, each.session)
            or self._mark in processes.environment(each.process.pid)
        }

    def _described(self, window: WindowJson) -> LaunchReply:
        result = _result(window, Delivery.VERIFIED)
        if not window["accessible"]:
            result["suggestion"] = "It shows no accessibility tree; `screenshot --app` shows it."
        return result | {"renderer": "chromium"} if self._program.is_chromium else result

    def _after_exit(self, named: list[WindowJson]) -> LaunchReply:
        code = self._child.wait()
        if named and code == 0:
            return _result(named[0], Delivery.UNVERIFIED)
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"{self._program.name} {ending} before it opened a window",
            "Run it from a shell, or with `desktop exec`, to see what it prints.",
            kind=Kind.CRASHED if code < 0 else Kind.EXITED,
            exit_code=code,
        )

    def _without_window(self, family: set[int]) -> LaunchReply:
        process = processes.identify(min(family, default=self._child.pid))
        if process is None:
            return self._after_exit([])
        return {
            "app": self._program.name,
            "pid": process.pid,
            "process_instance": process.instance,
            "disposition": Delivery.UNVERIFIED.to_json(),
            "suggestion": "It is running and has opened no window yet; try `wait --window`.",
        }


def _windows(caller: Caller, app: str | None = None) -> list[WindowJson]:
    return ask_engine(caller, ListWindows(app=app))


def _result(window: WindowJson, delivery: Delivery) -> LaunchReply:
    return {
        "app": window["app_name"],
        "pid": window["pid"],
        "process_instance": window["process_instance"],
        "window": window,
        "disposition": delivery.to_json(),
    }


def _variables(assignments: Sequence[str]) -> dict[str, str]:
    pairs = [assignment.partition("=") for assignment in assignments]
    if not all(name and equals for name, equals, _ in pairs):
        raise invalid("--env takes NAME=VALUE")
    return {name: value for name, _, value in pairs}
