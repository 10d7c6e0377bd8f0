"""The `desktop` commands: start, stop, list, enter and view private desktops."""

import os
import shlex
import signal
import sys
from typing import NoReturn, TypedDict

from deskhand.core.errors import Code, DeskhandError
from deskhand.desktops import lifecycle, record, vnc
from deskhand.desktops.environment import LEAKS
from deskhand.desktops.record import DesktopJson
from deskhand.dispatch.caller import Caller, require_private_desktops
from deskhand.dispatch.executor import handler
from deskhand.host import processes
from deskhand.spec.system import (
    DesktopCommand,
    DesktopEnv,
    ExecOnDesktop,
    ListDesktops,
    StartDesktop,
    StopDesktop,
    ViewDesktop,
)


class StartDesktopReply(DesktopJson):
    started: bool
    next: str


class StopDesktopReply(TypedDict):
    name: str
    stopped: bool


class DesktopsReply(TypedDict):
    desktops: list[DesktopJson]


class DesktopEnvReply(TypedDict):
    name: str
    env: dict[str, str]
    unset: list[str]


class ViewDesktopReply(TypedDict):
    name: str
    host: str
    port: int
    password: str
    view_only: bool
    pid: int
    next: str


@handler
def start(caller: Caller, args: StartDesktop) -> StartDesktopReply:
    require_private_desktops()
    size = args.size or lifecycle.DEFAULT_SIZE
    name = _name(caller, args)
    desktop, started = lifecycle.start(name, size, caller.own_env, wayland=args.wayland)
    next_step = f"export DESKHAND_DESKTOP={desktop.name}"
    return {**desktop.to_json(), "started": started, "next": next_step}


@handler
def stop(caller: Caller, args: StopDesktop) -> StopDesktopReply:
    require_private_desktops()
    name = _name(caller, args)
    return {"name": name, "stopped": lifecycle.stop(name, caller.own_env)}


@handler
def list_(caller: Caller, args: ListDesktops) -> DesktopsReply:
    require_private_desktops()
    return {"desktops": [each.to_json() for each in lifecycle.running(caller.own_env)]}


@handler
def env(caller: Caller, args: DesktopEnv) -> DesktopEnvReply | str:
    require_private_desktops()
    desktop = record.require(_name(caller, args), caller.own_env)
    unset = [name for name in LEAKS if name not in desktop.variables]
    if not args.shell:
        return {"name": desktop.name, "env": desktop.variables, "unset": unset}
    exports = (f"export {name}={shlex.quote(value)}" for name, value in desktop.variables.items())
    return "\n".join([f"unset {' '.join(unset)}", *exports])


@handler
def view(caller: Caller, args: ViewDesktop) -> ViewDesktopReply:
    require_private_desktops()
    name = _name(caller, args)
    served = vnc.start(name, caller.own_env, control=args.control)
    return {
        "name": name,
        "host": vnc.HOST,
        "port": served.port,
        "password": served.password,
        "view_only": not args.control,
        "pid": served.process.pid,
        "next": f"vncviewer {vnc.HOST}::{served.port}",
    }


@handler
def exec_(caller: Caller, args: ExecOnDesktop) -> NoReturn:
    require_private_desktops()
    desktop = record.require(args.name, caller.own_env)
    if process := processes.identify(os.getpid()):
        desktop.adopt(process)
    # Python ignores these, and the program would inherit that.
    if sys.platform != "win32":
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
    program = args.command[0]
    try:
        os.execvpe(program, list(args.command), desktop.enter(caller.own_env))
    except (OSError, ValueError) as failure:
        raise DeskhandError(
            Code.APP_NOT_FOUND,
            f"Cannot run {program!r}: {getattr(failure, 'strerror', failure)}",
            "Give a command on PATH, or the path of an executable.",
        ) from None


def _name(caller: Caller, args: DesktopCommand) -> str:
    return args.name or caller.desktop_name or "default"
