"""Input methods: whether one stands between the keyboard and an app."""

import asyncio
import contextlib
import os
import subprocess

from deskhand.host import processes

_VARIABLES = ("GTK_IM_MODULE", "QT_IM_MODULE", "XMODIFIERS")
# These only compose accents, or leave the choice to XMODIFIERS or to the compositor.
_PLAIN = ("", "none", "simple", "gtk-im-context-simple", "compose", "local", "xim", "wayland")
# For each framework, the commands that ask for its state, and how their answer starts when keys
# pass through unchanged.
_QUERIES = {
    "ibus": ((("ibus", "engine"),), ("xkb:",)),
    "fcitx": ((("fcitx5-remote",), ("fcitx-remote",)), ("0", "1")),
}
_PATIENCE_SECONDS = 1


async def active_input_method(pid: int) -> str | None:
    """The one that the app was started with, unless that says that it is off or is not running."""
    env = dict(each.partition("=")[::2] for each in processes.environment(pid) if each)
    named = (env.get(variable, "").removeprefix("@im=") for variable in _VARIABLES)
    name = next((each for each in named if each not in _PLAIN), None)
    if name is None or (framework := name.removesuffix("5")) not in _QUERIES:
        return name
    commands, idle = _QUERIES[framework]
    for command in commands:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            state = await asyncio.to_thread(_ask, command, env)
            return None if not state or state.startswith(idle) else name
    return name


def _ask(command: tuple[str, ...], env: dict[str, str]) -> str:
    # Only what finds the app's session. Its search path is not ours to run programs from.
    wanted = ("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "HOME", "IBUS_ADDRESS")
    session = {key: value for key, value in env.items() if key in wanted or key.startswith("XDG_")}
    session["PATH"] = os.environ.get("PATH", os.defpath)
    done = subprocess.run(
        command, env=session, capture_output=True, text=True, timeout=_PATIENCE_SECONDS, check=False
    )
    return done.stdout.strip() if done.returncode == 0 else ""
