"""A scripted agent: it knows the public CLI and nothing else."""

import contextlib
import json
import queue
import subprocess
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.harness import APPS, SYSTEM_PYTHON, arguments

TASKS = {}


def task(*, real_input):
    """Register a task. One that needs no real input runs with --headless, and is watched."""

    def register(function):
        TASKS[function.__name__] = (function, real_input)
        return function

    return register


class Agent:
    def __init__(self, user, real_input):
        self.user = user
        self.folder = user.home
        self.calls = 0
        self.sent_real_input = False
        self._policy = [] if real_input else ["--headless"]
        self._scope = []
        self._untouched = None

    def launch(self, program, *words):
        self.use(self.user.ok("launch", program, *arguments(*words), "--timeout", 90_000)["pid"])

    def run(self, *command, **options):
        """Start a program whose exit code or output will be the judge."""
        process = self.user.start(*command, **options)
        self.use(process.pid)
        return process

    def fixture(self, toolkit, *order):
        script = APPS / f"{toolkit[:-1]}_app.py"
        process = self.run(SYSTEM_PYTHON, script, toolkit[-1], "Fixture", stdin=subprocess.PIPE)
        process.stdin.write(json.dumps(order).encode() + b"\n")
        process.stdin.flush()
        process.stdout.readline()
        return process

    def use(self, pid):
        self._scope = ["--app", pid]
        if self._policy:
            # Someone else's window has the focus, and must keep it.
            self.user.start("zenity", "--info", "--title=Bystander")
            self.user.ok("focus-window", "--title", "Bystander")
            self._untouched = self._pointer_and_focus()

    def do(self, *argv):
        self.calls += 1
        data = self.user.ok(*self._policy, *argv, *self._scope)
        self.sent_real_input |= "physical_synthetic" in json.dumps(data)
        if self._untouched:
            now = self._pointer_and_focus()
            assert now == self._untouched, f"{argv} moved {self._untouched} to {now}"
        return data

    def _pointer_and_focus(self):
        return self.user.x("getmouselocation").split()[:2], self.user.x("getactivewindow")


def reports(process):
    """What a fixture app said happened to it, once it has been told to end."""
    process.stdin.close()
    return [tuple(json.loads(line)) for line in process.stdout]


@contextlib.contextmanager
def serving(page):
    """A page on loopback. Yields its address, and a queue of the forms that were posted."""
    posted = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(page.encode() if self.command == "GET" else b"Thank you")

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            posted.put(dict(urllib.parse.parse_qsl(body)))
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", posted
        finally:
            server.shutdown()
