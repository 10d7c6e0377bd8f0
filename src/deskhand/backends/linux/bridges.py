"""Accessibility bridges: the variables that turn a toolkit's on, and why an app's is off."""

import glob
import os
import shutil
from collections.abc import Mapping
from typing import NamedTuple

from deskhand.backends.programs import ACCESSIBLE_ENVIRONMENT
from deskhand.host import procfs

_LIBRARY_FOLDERS = ("/usr/lib/*-linux-*", "/usr/lib64", "/usr/lib")
_GTK2_MODULES = ("gail", "atk-bridge")
_JAVA_JARS = (
    "/usr/share/java/java-atk-wrapper.jar",
    "/usr/lib*/java-atk-wrapper/java-atk-wrapper.jar",
)
_JAVA_BRIDGE = "org.GNOME.Accessibility.AtkWrapper"
ENABLE = (
    "dbus-send --session --print-reply --dest=org.a11y.Bus /org/a11y/bus "
    "org.freedesktop.DBus.Properties.Set string:org.a11y.Status string:IsEnabled "
    "variant:boolean:true"
)
_NOTICES = (
    "Picked up JAVA_TOOL_OPTIONS",
    'Not loading module "atk-bridge"',
    "qt.accessibility.atspi:",
)
_RELAUNCH = "close the app and start it with `launch`"
# By a file that the process has loaded. One that draws with another toolkit comes before it.
_TOOLKITS = {
    "Chromium": ("chrome_100_percent.pak",),
    "Firefox": ("libxul.so",),
    "JavaFX": ("libglassgtk",),
    "Java": ("libawt_xawt.so",),
    "Qt": ("libQt5Gui.", "libQt6Gui."),
    "GTK 4": ("libgtk-4.",),
    "GTK 3": ("libgtk-3.",),
    "GTK 2": ("libgtk-x11-2.0.",),
    "Tk": ("libtk8", "libtk9", "libtcl9tk"),
    "FLTK": ("libfltk.",),
    "Motif": ("libXm.",),
    "Xaw": ("libXaw",),
    "SDL": ("libSDL",),
}
_BRIDGELESS = frozenset({"JavaFX", "Tk", "FLTK", "Motif", "Xaw", "SDL"})
_SWITCHED_OFF = {"GTK 4": "GTK_A11Y=none", "GTK 3": "NO_AT_BRIDGE=1", "GTK 2": "NO_AT_BRIDGE=1"}


class Diagnosis(NamedTuple):
    """Why an app has no tree."""

    cause: str
    reason: str
    # None where nothing would give it one.
    fix: str | None = None


def with_bridges(env: Mapping[str, str], *, java: bool = True) -> dict[str, str]:
    """The environment, with every installed bridge on. Any program may start any toolkit."""
    result = {**env, **ACCESSIBLE_ENVIRONMENT}
    if result.get("GTK_A11Y") == "none":
        del result["GTK_A11Y"]
    if _has_gtk2_bridge():
        modules = [*filter(None, env.get("GTK_MODULES", "").split(":")), *_GTK2_MODULES]
        result["GTK_MODULES"] = ":".join(dict.fromkeys(modules))
    options = env.get("JAVA_TOOL_OPTIONS", "")
    # With the property and without the class, Java exits.
    if java and _JAVA_BRIDGE not in options and (jar := _java_jar()):
        bridge = f"-Djavax.accessibility.assistive_technologies={_JAVA_BRIDGE}"
        result["JAVA_TOOL_OPTIONS"] = f"-Xbootclasspath/a:{jar} {bridge} {options}".rstrip()
    return result


def is_bridge_notice(line: str) -> bool:
    """Whether a line of a program's error output only remarks on its bridge or variables."""
    return any(notice in line for notice in _NOTICES)


def broke_java(errors: str) -> bool:
    """Whether this error output is that of a Java which could not load the bridge."""
    lines = (line for line in errors.splitlines() if not is_bridge_notice(line))
    return any("AtkWrapper" in line and "Error" in line for line in lines) or (
        "no atk-wrapper in java.library.path" in errors
    )


def toolkit_of(pid: int) -> str | None:
    files = {os.path.basename(path) for path in procfs.mapped_files(pid)}
    found = (name for name, marks in _TOOLKITS.items() if any(f.startswith(marks) for f in files))
    return next(found, None)


def diagnose(pid: int, *, enabled: bool) -> Diagnosis:
    """For a process that is not on the bus. `enabled` is org.a11y.Status.IsEnabled."""
    toolkit, variables = toolkit_of(pid), procfs.environment(pid)
    launched = "AGENT_DESKTOP_LAUNCHED=1" in variables
    if toolkit in _BRIDGELESS:
        return Diagnosis("no_bridge", f"it is drawn with {toolkit}, which has none to give")
    if packages := _missing_packages(toolkit):
        return Diagnosis(
            "package_missing",
            f"the accessibility bridge of {toolkit} is not installed",
            f"Run `sudo apt-get install {packages}`, then {_RELAUNCH}.",
        )
    if (switch := _SWITCHED_OFF.get(toolkit or "")) in variables:
        return Diagnosis("bridge_off", f"it was started with {switch}", _restart(switch))
    if toolkit in ("GTK 2", "Java", "Chromium") and not launched:
        return Diagnosis("bridge_off", f"{toolkit} has its bridge off by default", _restart())
    if toolkit == "Java" and (library := _library("jni/libatk-wrapper.so")):
        return Diagnosis(
            "bridge_off",
            "its Java did not load the system's bridge",
            f"Close the app and start it with LD_LIBRARY_PATH={os.path.dirname(library)} in the "
            "environment of `launch`. A Java older than the system's cannot load it.",
        )
    if not enabled and not (toolkit or "").startswith("GTK"):
        return Diagnosis(
            "accessibility_off",
            "this desktop has org.a11y.Status.IsEnabled off",
            f"Run `{ENABLE}`, then start the app again.",
        )
    if not launched:
        return Diagnosis("unknown", "it is not on the accessibility bus", _restart())
    reason = "it was started with every bridge on, and has not joined the bus"
    return Diagnosis("unknown", reason, "If it is still starting, try `snapshot` in a moment.")


def _restart(without: str | None = None) -> str:
    rest = f", without {without}" if without else ", which turns accessibility on"
    return f"Close the app and start it with `launch`{rest}."


def _missing_packages(toolkit: str | None) -> str | None:
    if toolkit == "GTK 2" and not _has_gtk2_bridge():
        return "libgail-common libatk-adaptor"
    if toolkit == "Java" and not _java_jar():
        return "libatk-wrapper-java libatk-wrapper-java-jni x11-utils"
    return None


def _has_gtk2_bridge() -> bool:
    return all(_library(f"gtk-2.0/modules/lib{name}.so") for name in _GTK2_MODULES)


def _java_jar() -> str | None:
    """Only if the rest of the bridge is there too. It finds the bus by running xprop."""
    native = _library("jni/libatk-wrapper.so") or _library("java-atk-wrapper/libatk-wrapper.so*")
    return _first(*_JAVA_JARS) if native and shutil.which("xprop", path=os.defpath) else None


def _library(name: str) -> str | None:
    return _first(*(f"{folder}/{name}" for folder in _LIBRARY_FOLDERS))


def _first(*patterns: str) -> str | None:
    return next((path for pattern in patterns for path in sorted(glob.glob(pattern))), None)
