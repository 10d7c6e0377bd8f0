"""Private desktop start-up: display, buses and window manager, each confirmed in turn."""

import contextlib
import os
import secrets
import select
import shlex
import shutil
import socket
import struct
import subprocess
import sys
from collections.abc import Mapping, Sequence

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.desktops import environment, record, sway
from deskhand.desktops.record import DesktopRecord
from deskhand.desktops.sandbox import bubblewrap
from deskhand.desktops.sandbox.store import Sandbox
from deskhand.host import processes
from deskhand.host.folders import private_folder, replace_file
from deskhand.host.namespaces import namespaces_of
from deskhand.host.paths import SANDBOX
from deskhand.host.processes import spawn

_BUS_PACKAGES = {"dbus-daemon": "dbus", "dbus-send": "dbus"}
PACKAGES = {"Xvfb": "xvfb", **_BUS_PACKAGES, "xprop": "x11-utils", "openbox": "openbox"}
_WAYLAND_PACKAGES = {"sway": "sway", **_BUS_PACKAGES}
# Openbox reloads the Compose table at each keymap change, which stalls it while Unicode is typed.
_OPENBOX_ENV = {"XCOMPOSEFILE": os.devnull}
# No key bindings: they would swallow keys meant for apps.
_OPENBOX_CONFIG = b"""<openbox_config xmlns="http://openbox.org/3.4/rc">
<keyboard/><desktops><number>1</number></desktops>
<theme><animateIconify>no</animateIconify></theme>
</openbox_config>"""
_TRAY = "org.kde.StatusNotifierWatcher"
# The session bus starts these modules when their names are asked for.
_OWN_SERVICES = {
    "org.freedesktop.Notifications": "deskhand.backends.linux.notifications.server",
    _TRAY: "deskhand.backends.linux.tray.watcher",
}
_FAMILY_WILD = 0xFFFF
_DISPLAY_ATTEMPTS = 5
_DISPLAYS = "/tmp/.X11-unix"


def require_programs(search_path: str | None, *, wayland: bool) -> None:
    needed = _WAYLAND_PACKAGES if wayland else PACKAGES
    missing = [program for program in needed if not shutil.which(program, path=search_path)]
    if missing:
        packages = " ".join(sorted({needed[program] for program in missing}))
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"A private desktop needs {', '.join(missing)}",
            f"Run: sudo apt-get install {packages}",
        )


class Startup:
    def __init__(self, desktop: DesktopRecord, env: dict[str, str], deadline: Deadline) -> None:
        self._desktop = desktop
        self._env = env
        self._deadline = deadline
        self._log = f"{desktop.folder}/log"

    def run(self, size: str, sandbox: Sandbox | None) -> None:
        if not self._desktop.wayland:
            self._write_cookie()
        if sandbox:
            self._start_sandbox(sandbox)
        if self._desktop.wayland:
            self._start_compositor(size)
            self._start_buses()
            return
        self._start_display(size)
        address = self._start_buses()
        # Qt 5 finds the bus through this root property alone.
        self._run(["xprop", "-root", "-f", "AT_SPI_BUS", "8s", "-set", "AT_SPI_BUS", address])
        self.start_window_manager()

    def _start_sandbox(self, sandbox: Sandbox) -> None:
        """From here on, services start inside it."""
        if sys.platform != "linux":
            raise NotImplementedError
        desktop = self._desktop
        assert desktop.sandbox
        # Not the desktop's whole folder: through its record and its engine, a program could act
        # outside.
        children = [*environment.FOLDERS.values(), "sway" if desktop.wayland else "x11"]
        shared = [private_folder(f"{desktop.folder}/{child}") for child in children]
        shared += [] if desktop.wayland else [desktop.variables["XAUTHORITY"]]
        places = {path: path for path in shared}
        if not desktop.wayland:
            places[_DISPLAYS] = f"{desktop.folder}/x11"
            os.chmod(places[_DISPLAYS], 0o1777)
        bubblewrap.hide(sandbox)
        address = f"{desktop.folder}/init"
        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            number = listener.fileno()
            command = bubblewrap.command(
                sandbox, places, number, network=desktop.sandbox["network"]
            )
            # The first process's variables can be read inside.
            env = {"PATH": self._env.get("PATH", os.defpath), record.MARK: desktop.token}
            if not self._spawn("sandbox", command, env, os.sep, keep=[number]):
                raise bubblewrap.failure(sandbox, self._complaint())
        bwrap = desktop.services["sandbox"].pid
        [init] = (each.process for each in processes.everyone() if each.parent == bwrap)
        desktop.services["sandbox"] = init
        desktop.variables[SANDBOX] = f"{init.pid}:{address}"

    def _start_buses(self) -> str:
        """Returns the address of the accessibility bus."""
        _register_services(self._desktop.variables["XDG_DATA_HOME"])
        address = self._desktop.variables["DBUS_SESSION_BUS_ADDRESS"]
        bus = ["dbus-daemon", "--session", "--nofork", f"--address={address}", "--print-address=1"]
        self._require("session bus", self._serve("bus", bus))
        accessibility = self._start_accessibility()
        # Qt 6.8 looks for a tray once, and only among the services that are running.
        start = "org.freedesktop.DBus.StartServiceByName"
        bus_itself = ("--session", "--dest=org.freedesktop.DBus", "/org/freedesktop/DBus")
        self._call(*bus_itself, start, f"string:{_TRAY}", "uint32:0")
        return accessibility

    def start_window_manager(self) -> None:
        config = f"{self._desktop.variables['XDG_RUNTIME_DIR']}/openbox.xml"
        replace_file(config, _OPENBOX_CONFIG)
        # Openbox claims the screen before it manages windows; its startup hook runs after.
        openbox = [
            "openbox",
            "--sm-disable",
            "--config-file",
            config,
            "--startup",
            shlex.join(["echo", "ready"]),
        ]
        self._require("window manager", self._serve("window_manager", openbox, **_OPENBOX_ENV))

    def _start_compositor(self, size: str) -> None:
        home = sway.prepare(self._desktop)
        env = sway.environment(self._desktop, self._env)
        with sway.command(self._desktop, size) as command:
            self._require("display", self._spawn("display", command, env, home))
        self._desktop.variables.update(sway.sockets(home))
        seat = [sys.executable, "-P", "-m", "deskhand.backends.linux.wayland.seat"]
        self._require("keyboard", self._serve("seat", seat))

    def _write_cookie(self) -> None:
        fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
        entry = b"".join(struct.pack(">H", len(field)) + field for field in fields)
        replace_file(self._desktop.variables["XAUTHORITY"], struct.pack(">H", _FAMILY_WILD) + entry)

    def _start_display(self, size: str) -> None:
        cookie = self._desktop.variables["XAUTHORITY"]
        # Without -noreset the server forgets root properties whenever its last client leaves.
        options = ["-screen", "0", f"{size}x24", "-auth", cookie, "-nolisten", "tcp", "-noreset"]
        for _ in range(_DISPLAY_ATTEMPTS):
            # High and random: never a person's :0, and never a display that just ended.
            display = self._desktop.variables["DISPLAY"] = f":{1000 + secrets.randbelow(50_000)}"
            if os.path.lexists(display_socket(display)):
                continue
            if self._serve("display", ["Xvfb", display, "-displayfd", "1", *options]):
                if self._desktop.sandbox:
                    self._link_display(display)
                return
        self._require("display", started=False)

    def _link_display(self, display: str) -> None:
        """A client outside the sandbox looks for the socket in the usual place."""
        with contextlib.suppress(FileExistsError):
            os.mkdir(_DISPLAYS)
            os.chmod(_DISPLAYS, 0o1777)
        link = display_socket(display)
        os.symlink(f"{self._desktop.folder}/x11/{os.path.basename(link)}", link)

    def _start_accessibility(self) -> str:
        launcher = ["--session", "--dest=org.a11y.Bus", "/org/a11y/bus"]
        address = self._call(*launcher, "org.a11y.Bus.GetAddress").strip()
        self._call(
            *launcher,
            "org.freedesktop.DBus.Properties.Set",
            *("string:org.a11y.Status", "string:IsEnabled", "variant:boolean:true"),
        )
        # Qt 6 publishes one empty node unless the registry is already up when it starts.
        self._call(
            f"--bus={address}",
            "--dest=org.a11y.atspi.Registry",
            "/org/a11y/atspi/accessible/root",
            "org.a11y.atspi.Accessible.GetChildren",
        )
        return address

    def _call(self, *arguments: str) -> str:
        return self._run(["dbus-send", "--print-reply=literal", *arguments])

    def _run(self, command: Sequence[str]) -> str:
        try:
            return subprocess.run(
                command,
                env=self._desktop.enter(self._env),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=self._deadline.remaining,
                check=True,
            ).stdout
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as failure:
            raise DeskhandError(
                Code.PLATFORM_NOT_SUPPORTED,
                f"A service of the private desktop did not start: {failure.stderr or failure!s}",
                "Run: sudo apt-get install at-spi2-core",
            ) from failure

    def _serve(self, service: str, command: Sequence[str], **more: str) -> bool:
        return self._spawn(service, command, self._desktop.enter(self._env) | more, "/")

    def _spawn(
        self,
        service: str,
        command: Sequence[str],
        env: Mapping[str, str],
        cwd: str,
        keep: Sequence[int] = (),
    ) -> bool:
        """Start a service, and report whether it printed the line that says it is ready."""
        listen, speak = os.pipe()
        with open(listen, "rb", buffering=0) as output, open(self._log, "ab") as log:
            errors = log.fileno()
            try:
                if inside := namespaces_of(self._desktop.variables):
                    pid = inside.spawn(command, env, cwd=cwd, stdout=speak, stderr=errors)
                else:
                    pid = spawn(command, env, cwd=cwd, stdout=speak, stderr=errors, keep=keep).pid
            finally:
                os.close(speak)
            if process := processes.identify(pid):
                self._desktop.services[service] = process
                self._desktop.save()
            # Xvfb writes the line in two parts, and dies if the pipe closes between them.
            while select.select([output], [], [], self._deadline.remaining)[0]:
                chunk = output.read(4096)
                if not chunk or chunk.endswith(b"\n"):
                    return bool(chunk)
            return False

    def _require(self, layer: str, started: bool) -> None:
        if not started:
            raise DeskhandError(
                Code.PLATFORM_NOT_SUPPORTED,
                f"The private desktop's {layer} did not start: {self._complaint()}",
                "Fix the cause that it names, then run `deskhand desktop start` again.",
            )

    def _complaint(self) -> str:
        with open(self._log, errors="replace") as log:
            return " ".join(log.read().split())[-400:] or "it printed nothing"


def _register_services(data_home: str) -> None:
    """The bus looks here before the system's folders, so these win over an installed server."""
    folder = f"{data_home}/dbus-1/services"
    os.makedirs(folder, exist_ok=True)
    for name, module in _OWN_SERVICES.items():
        command = shlex.join([sys.executable, "-P", "-m", module])
        entry = f"[D-BUS Service]\nName={name}\nExec={command}\n"
        replace_file(f"{folder}/{name}.service", os.fsencode(entry))


def display_socket(display: str) -> str:
    return f"{_DISPLAYS}/X{display.removeprefix(':')}"
