"""xdotool as the person who is being recorded."""

import json
import signal
import subprocess
import threading
from datetime import datetime

from tests.harness import DESKHAND, PATIENCE, eventually


class Person:
    """Unlike xdotool alone, a person pauses between acts. This one waits for the recorder."""

    def __init__(self, user, app, *options):
        self._user, self._app = user, app
        self._env = user.env | user.ok("desktop", "env", "test")["env"]
        self.told = []
        self.recorder = subprocess.Popen(
            [DESKHAND, "record", "--app", app, "--verbose", *options],
            env=user.env,
            cwd=user.home,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._listener = threading.Thread(target=lambda: self.told.extend(self.recorder.stderr))
        self._listener.start()
        eventually(lambda: any("recording" in line for line in self.told))

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.recorder.kill()
        self._listener.join()
        self.recorder.__exit__(*failure)

    def does(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._env, check=True)

    def clicks(self, locator, *scope, button=1):
        box = self._user.ok("get", locator, "--app", self._app, *scope, "--property", "bounds")
        x, y, width, height = (int(box["value"][key]) for key in ("x", "y", "width", "height"))
        self.pauses()
        self.does("mousemove", x + min(width // 2, 20), y + height // 2, "click", button)

    def types(self, text):
        self.does("type", text)

    def pauses(self):
        now = datetime.now().isoformat(timespec="milliseconds")

        def seen():
            # Any key makes the recorder look, and Shift is no gesture.
            self.does("key", "shift")
            return any(line.split()[1] > now for line in self.told if "read the app" in line)

        eventually(seen)

    def interrupts(self):
        self.recorder.send_signal(signal.SIGINT)
        return self.result()

    def result(self):
        self.recorder.wait(PATIENCE)
        self.printed = self.recorder.stdout.read()
        return json.loads(self.printed)
