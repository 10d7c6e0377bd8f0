"""What a limit refuses from a command's name and arguments alone, before any of it runs.

Which app a command reaches is known only in the engine: see `engine/confinement.py`.
"""

from deskhand.core.errors import Json
from deskhand.core.limits import denied
from deskhand.dispatch.caller import Caller
from deskhand.spec.model import Command

# Whatever these start or hand out is under no limit.
_WAYS_OUT = ("desktop exec", "alias", "verify")
_HELD = "held input goes on to whichever app comes to the front"
_RECORDED = "a trace may hold any app"
_ABOUT_EVERY_APP = {
    "desktop env": "it gives access to every app",
    "desktop stop": "it ends every app",
    "desktop view": "it shows every app",
    "key-down": _HELD,
    "key-up": _HELD,
    "mouse-down": _HELD,
    "mouse-up": _HELD,
    "trace export": _RECORDED,
    "trace show": _RECORDED,
}
# Arguments that aim real input with no element. Once a window is named, the handlers prove that
# it has the focus, or is on top at the point.
_RAW_AIMS = ("combo", "xy", "from_xy", "to_xy")
_LAUNCH_EXTRAS = ("args", "env", "cwd", "cdp")


def admit(caller: Caller, command: Command, args: Json) -> None:
    if caller.options["read_only"] and _changes_something(command):
        raise denied("read_only", f"{command.name} is not allowed with --read-only")
    if caller.options["installed_only"]:
        _admit_installed_only(command, args)
    if caller.limits_apps:
        _admit_app_limit(command, args)


def _changes_something(command: Command) -> bool:
    # A batch is what its entries are, and each of them comes through here.
    return (command.mutates and command.name != "batch") or command.name == "engine stop"


def _admit_installed_only(command: Command, args: Json) -> None:
    if command.name in _WAYS_OUT:
        raise denied("installed_only", f"{command.name} is not allowed with --installed-only")
    for arg in command.args if command.name == "launch" else ():
        if arg.name in _LAUNCH_EXTRAS and args[arg.name] not in (None, []):
            raise denied(
                "installed_only",
                f"launch takes no {arg.flag} with --installed-only",
                "Launch the app as it is, and open files from its menus.",
            )


def _admit_app_limit(command: Command, args: Json) -> None:
    refusal = "is not allowed while apps are limited"
    if command.name in _WAYS_OUT:
        raise denied("apps", f"{command.name} {refusal}: what it runs would not be")
    if reason := _ABOUT_EVERY_APP.get(command.name):
        raise denied("apps", f"{command.name} {refusal}: {reason}")
    if args.get("combo") and args.get("force"):
        raise denied(
            "apps", f"{command.name} --force {refusal}: such keys act on the whole desktop"
        )
    aims = command.name == "mouse-wheel" or any(args.get(name) is not None for name in _RAW_AIMS)
    if aims and not (args.get("app") or args.get("window_id")):
        raise denied(
            "apps",
            f"{command.name} with no window {refusal}: it could reach any app",
            "Name the window with --app or --window-id. Points then count from its corner.",
        )
