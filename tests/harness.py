"""Driving deskhand from outside, on a private desktop, with apps that report what they saw."""

import contextlib
import itertools
import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from deskhand.core.process import Process
from deskhand.host import processes

ROOT = Path(__file__).parent.parent
APPS = ROOT / "tests" / "apps"
DESKHAND = str(Path(sys.executable).with_name("deskhand"))
WINDOWS = sys.platform == "win32"
# Under Wine the package is on the path, but not installed.
COMMAND = [sys.executable, "-m", "deskhand"] if WINDOWS else [DESKHAND]
SYSTEM_PYTHON = "/usr/bin/python3"
PATIENCE = 30
CHROMIUM_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--test-type",
]
FIREFOX_OFFLINE = {
    # No name is ever looked up, and nothing but the page itself is asked for.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "dom.push.connection.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.translations.enable": False,
    "signon.rememberSignons": False,
    "termsofuse.bypassNotification": True,
}
# What `stir` does to the widgets of a test app.
CHANGES = ("grow", "drop", "rename", "flip", "disable", "hide", "move", "reorder")
# The toolkits whose bridge a private desktop leaves off.
SCRIPTS = {"gtk2": "gtk2_app.py", "swing": "SwingApp.java"}
# Without the optimising compiler it starts in half the time.
JAVA = ("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
_serial = itertools.count()


def eventually(probe, seconds=PATIENCE):
    """The probe's first truthy result."""
    end = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < end, "the condition never came true"
        time.sleep(0.02)
    return result


def nodes(tree):
    yield tree
    for child in tree.get("children", ()):
        yield from nodes(child)


def arguments(*words):
    return [f"--arg={word}" for word in words]


def bridged():
    """What goes before a command to give it the variables that `launch` would."""
    from deskhand.backends.linux.bridges import with_bridges

    return ("env", *(f"{name}={value}" for name, value in with_bridges({}).items()))


def gtk4_version():
    code = "import gi; gi.require_version('Gtk', '4.0'); from gi.repository import Gtk"
    minor = subprocess.check_output([SYSTEM_PYTHON, "-c", f"{code}; print(Gtk.MINOR_VERSION)"])
    return 4, int(minor)


def browser_launch(user, browser, url):
    """The command that opens a page in a fresh profile, which reaches nothing but loopback."""
    profile = user.folder / f"{browser}-{next(_serial)}"
    if browser == "webkit":
        browser, words = SYSTEM_PYTHON, (APPS / "webkit_app.py", 3, url)
    elif browser == "chromium":
        words = (*CHROMIUM_OFFLINE, f"--user-data-dir={profile}", f"--app={url}")
    else:
        profile.mkdir()
        lines = (
            f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in FIREFOX_OFFLINE.items()
        )
        (profile / "user.js").write_text("\n".join(lines))
        browser, words = "firefox-esr", ("--no-remote", "--profile", profile, url)
    return ("launch", browser, *arguments(*words), "--timeout", 90_000)


class User:
    """Someone with a home of their own, who shares nothing with whoever runs the tests."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.home.mkdir()
        self.env = {
            "PATH": f"{Path(DESKHAND).parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "DESKHAND_RUNTIME_DIR": str(self.folder / "run"),
        }
        if WINDOWS:
            needed = ("PATH", "PATHEXT", "SYSTEMROOT", "TEMP")
            self.env |= {name: os.environ[name] for name in needed} | {
                "USERPROFILE": str(self.home)
            }
        self._children = []

    def run(self, *argv, env=None, stdin=b"", program=None, cwd=None):
        return subprocess.run(
            [*([program] if program else COMMAND), *map(os.fspath, argv)],
            env={k: v for k, v in (self.env | (env or {})).items() if v is not None},
            input=stdin,
            capture_output=True,
            cwd=cwd or self.home,
            timeout=170,
        )

    def call(self, *argv, **options):
        done = self.run(*map(str, argv), **options)
        assert done.stderr == b"", done.stderr.decode()
        envelope = json.loads(done.stdout)
        assert (done.returncode == 0) == envelope["ok"]
        return envelope

    def ok(self, *argv, **options):
        envelope = self.call(*argv, **options)
        assert envelope["ok"], envelope["error"]
        return envelope["data"]

    def fails(self, code, *argv, **options):
        envelope = self.call(*argv, **options)
        assert not envelope["ok"], envelope["data"]
        assert envelope["error"]["code"] == code, envelope["error"]
        return envelope["error"]

    def ref(self, app, role, name=None, *more):
        named = ["--name", name, "--exact"] if name else []
        query = ["find", "--app", app, "--role", role, *named, *(more or ["--first"])]
        return eventually(lambda: self.ok(*query)["match"])["ref_id"]

    def background(self, *argv, **options):
        child = subprocess.Popen(
            [*COMMAND, *map(str, argv)],
            env=self.env,
            cwd=self.home,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **options,
        )
        self._children.append(child)
        return child

    def start(self, *command, **options):
        """Run a program on the desktop, and wait until its window can be read."""
        name = self.env["DESKHAND_DESKTOP"]
        child = self.background("desktop", "exec", name, "--", *command, **options)

        def ready():
            assert child.poll() is None, f"{command[0]} exited with {child.returncode}"
            windows = self.ok("list-windows", "--app", child.pid)
            return any(window["accessible"] and "bounds" in window for window in windows)

        eventually(ready)
        return child

    def x(self, *command):
        """Ask xdotool, which knows nothing of deskhand."""
        name = self.env["DESKHAND_DESKTOP"]
        return self.run("desktop", "exec", name, "--", "xdotool", *command).stdout.decode().strip()

    def end_children(self):
        while self._children:
            with self._children.pop() as child:
                child.kill()

    def close(self):
        self.end_children()
        if (self.folder / "run" / "desktops").exists():
            for desktop in self.ok("desktop", "list")["desktops"]:
                self.ok("desktop", "stop", desktop["name"])
        for record in (self.folder / "run").glob("*.pid"):
            with contextlib.suppress(FileNotFoundError):
                pid, instance = record.read_text().split()
                processes.end([Process(int(pid), instance)])


@contextlib.contextmanager
def new_user(*, desktop):
    # Short, because sockets live below it.
    folder = tempfile.mkdtemp(prefix="dh-", dir=None if WINDOWS else "/tmp")
    user = User(folder)
    try:
        if desktop:
            user.ok("desktop", "start", "test")
            user.env["DESKHAND_DESKTOP"] = "test"
        yield user
    finally:
        user.close()
        # An engine that is ending by itself has no record any more, and is closing its journal.
        eventually(lambda: shutil.rmtree(folder, ignore_errors=True) or not os.path.exists(folder))


class Oracle:
    """The app's side of the story."""

    def __init__(self):
        self._log = []

    def record(self, line):
        self._log.append(tuple(json.loads(line)))

    def tell(self, *order):
        done = len(self.events("done"))
        self._send(json.dumps(order))
        eventually(lambda: len(self.events("done")) > done)

    def events(self, name):
        return [value for event, value in self._log if event == name]

    def saw(self, name, value):
        return eventually(lambda: self.events(name)[-1:] == [value])

    def settled(self, name):
        """The events so far, once the app has dealt with everything before this call."""
        self.tell("ping")
        return self.events(name)

    def forget(self):
        self._log.clear()


class NativeApp(Oracle):
    def __init__(self, user, toolkit, script=None):
        super().__init__()
        self.toolkit = toolkit
        script = APPS / (script or SCRIPTS.get(toolkit, f"{toolkit[:-1]}_app.py"))
        self.title = f"{toolkit}-{next(_serial)}"
        command = (*JAVA, script) if toolkit == "swing" else (SYSTEM_PYTHON, script, toolkit[-1])
        if toolkit in SCRIPTS:
            command = (*bridged(), *command)
        self.process = user.start(*command, self.title, stdin=subprocess.PIPE)
        self.name = str(self.process.pid)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def version(self):
        self.tell("version")
        return self.events("version")[-1]

    def _read(self):
        for line in self.process.stdout:
            self.record(line)

    def _send(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def close(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()


class WebApp(Oracle):
    def __init__(self, user, toolkit):
        super().__init__()
        self.toolkit = toolkit
        self._user = user
        self._orders = queue.Queue()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{self._server.server_port}/"
        self.name = str(user.ok(*browser_launch(user, toolkit, url))["pid"])
        self.tell("ping")

    def _send(self, line):
        self._orders.put(line)

    def _handler(self):
        app = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                if self.path == "/orders":
                    self.reply(app._orders.get().encode(), "application/json")
                else:
                    self.reply((APPS / "page.html").read_bytes(), "text/html")

            def do_POST(self):
                app.record(self.rfile.read(int(self.headers["Content-Length"])))
                self.reply(b"", "text/plain")

            def reply(self, body, kind):
                with contextlib.suppress(ConnectionError):
                    self.send_response(200)
                    self.send_header("Content-Type", kind)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler

    def close(self):
        self._user.call("close-app", self.name, "--force")
        self._orders.put("[]")
        self._server.shutdown()
        self._server.server_close()


def open_app(user, toolkit):
    kind = WebApp if toolkit in ("chromium", "firefox", "webkit") else NativeApp
    return contextlib.closing(kind(user, toolkit))
