"""The `desktop` commands."""

import os
import shlex
import signal
import sys
from typing import NoReturn

from deskhand.core.errors import Code, DeskhandError, Json
from deskhand.desktops import lifecycle, record, vnc
from deskhand.desktops.environment import LEAKS
from deskhand.dispatch.caller import Caller, require_private_desktops
from deskhand.host import processes

# No handler here can work without them.
require_private_desktops()


def start(caller: Caller, args: Json) -> Json:
    size = args["size"] or lifecycle.DEFAULT_SIZE
    name = _name(caller, args)
    desktop, started = lifecycle.start(name, size, caller.own_env, wayland=args["wayland"])
    next_step = f"export DESKHAND_DESKTOP={desktop.name}"
    return {**desktop.to_json(), "started": started, "next": next_step}


def stop(caller: Caller, args: Json) -> Json:
    name = _name(caller, args)
    return {"name": name, "stopped": lifecycle.stop(name, caller.own_env)}


def list_(caller: Caller, args: Json) -> Json:
    return {"desktops": [each.to_json() for each in lifecycle.running(caller.own_env)]}


def env(caller: Caller, args: Json) -> Json | str:
    desktop = record.require(_name(caller, args), caller.own_env)
    unset = [name for name in LEAKS if name not in desktop.variables]
    if not args["shell"]:
        return {"name": desktop.name, "env": desktop.variables, "unset": unset}
    exports = (f"export {name}={shlex.quote(value)}" for name, value in desktop.variables.items())
    return "\n".join([f"unset {' '.join(unset)}", *exports])


def view(caller: Caller, args: Json) -> Json:
    name = _name(caller, args)
    served = vnc.start(name, caller.own_env, control=args["control"])
    return {
        "name": name,
        "host": vnc.HOST,
        "port": served.port,
        "password": served.password,
        "view_only": not args["control"],
        "pid": served.process.pid,
        "next": f"vncviewer {vnc.HOST}::{served.port}",
    }


def exec_(caller: Caller, args: Json) -> NoReturn:
    desktop = record.require(args["name"], caller.own_env)
    if process := processes.identify(os.getpid()):
        desktop.adopt(process)
    # Python ignores these, and the program would inherit that.
    if sys.platform != "win32":
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
    program = args["command"][0]
    try:
        os.execvpe(program, args["command"], desktop.enter(caller.own_env))
    except (OSError, ValueError) as failure:
        raise DeskhandError(
            Code.APP_NOT_FOUND,
            f"Cannot run {program!r}: {getattr(failure, 'strerror', failure)}",
            "Give a command on PATH, or the path of an executable.",
        ) from None


def _name(caller: Caller, args: Json) -> str:
    return args["name"] or caller.desktop_name or "default"


HANDLERS = {
    "desktop start": start,
    "desktop stop": stop,
    "desktop list": list_,
    "desktop env": env,
    "desktop view": view,
    "desktop exec": exec_,
}
