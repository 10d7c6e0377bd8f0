"""Commands about deskhand itself and its private desktops."""

from deskhand.spec.model import Arg, Command


def _local(name: str, summary: str, *args: Arg, mutates: bool = False) -> Command:
    return Command(name, summary, args, mutates=mutates, runs_in="caller")


_NAME = Arg("name", "text", "The desktop: that of --desktop, or `default`.", positional=True)

COMMANDS = (
    _local("version", "Print the version."),
    _local("status", "Describe the desktop, the engine and the latest snapshot."),
    _local(
        "permissions",
        "Say whether the accessibility tree and the screen can be read.",
        Arg("request", "flag", "Ask for what is missing. Linux has no prompt, so it only reports."),
        Arg("guide", "flag", "Walk through the system's settings (macOS only)."),
    ),
    _local("doctor", "Check each layer of the desktop, and name the fix for the first missing."),
    _local("engine stop", "End this desktop's engine. The next command starts a new one."),
    _local(
        "desktop start",
        "Start a private desktop, unless it is running.",
        _NAME,
        Arg("size", "text", "The screen, as WIDTHxHEIGHT (1280x800)."),
        Arg("wayland", "flag", "Run headless sway, not Xvfb and Openbox."),
        mutates=True,
    ),
    _local("desktop stop", "End a private desktop and all it started.", _NAME, mutates=True),
    _local("desktop list", "List the private desktops, clearing away crashed ones."),
    _local(
        "desktop env",
        "Give the variables that put a program on a private desktop.",
        _NAME,
        Arg("shell", "flag", "Print shell commands for `eval`, not JSON."),
    ),
    _local(
        "desktop view",
        "Serve a private desktop to a VNC viewer on this machine, with a new password.",
        _NAME,
        Arg("control", "flag", "Let the viewer use the pointer and the keyboard too."),
        mutates=True,
    ),
    _local(
        "desktop exec",
        "Run a program on a private desktop, with its own output and exit code.",
        _NAME._replace(help="The desktop.", required=True),
        Arg(
            "command",
            "path",
            "The program, after --.",
            None,
            True,
            required=True,
            repeats=True,
            literal=True,
        ),
        mutates=True,
    ),
    _local(
        "alias",
        "Write the commands agent-desktop and agent-desktop-run into a folder.",
        Arg("folder", "path", "Where to write them.", None, True, required=True, spelling="dir"),
        mutates=True,
    ),
)
