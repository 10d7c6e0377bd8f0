"""The apps, and what is done to them. Each process that is signalled belongs to this desktop."""

import contextlib
import random
import signal
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.harness import SYSTEM_PYTHON, eventually

# GTK 4 and Qt take a quarter and a tenth of a second for each press, so they are chosen less often.
APPS = {"north": 8, "south": 8, "west": 1, "east": 3}
_TOOLKITS = {"north": "gtk3", "south": "gtk3", "west": "gtk4", "east": "qt6"}
_BLOWS = {"rebuild": 10, "stop": 4, "kill": 3, "kill the engine": 2, "restart the bus": 1}


class Chaos:
    def __init__(self, user, log, seed):
        self.dealt = Counter()
        self._user, self._log = user, log
        self._chance = random.Random(seed)
        self._apps = {}
        self._start(*APPS)

    def strike(self, *, spare_the_engine):
        blows = {k: v for k, v in _BLOWS.items() if not (spare_the_engine and "engine" in k)}
        [blow] = self._chance.choices([*blows], blows.values())
        name = self._chance.choice([*APPS])
        app = self._apps[name]
        if blow == "rebuild":
            app.send_signal(signal.SIGUSR1)
        elif blow == "stop":
            app.send_signal(signal.SIGSTOP)
            time.sleep(self._chance.uniform(0.1, 3))
            app.send_signal(signal.SIGCONT)
        elif blow == "kill":
            self._start(name)
        elif blow == "kill the engine":
            self.engine().kill()
        else:
            self._restart_bus()
        self.dealt[blow] += 1

    def engine(self):
        return psutil.Process(eventually(lambda: self._user.ok("status")["engine"])["pid"])

    def _restart_bus(self):
        mark = self._user.ok("desktop", "env")["env"]["XDG_RUNTIME_DIR"]
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                is_ours = process.environ().get("XDG_RUNTIME_DIR") == mark
                if is_ours and "at-spi" in " ".join(process.cmdline()):
                    process.kill()
        # No toolkit joins a new bus by itself.
        self._start(*APPS)

    def _start(self, *names):
        shop = Path(__file__).with_name("shop.py")
        for name in names:
            if old := self._apps.get(name):
                old.kill()
                old.communicate()
            command = (SYSTEM_PYTHON, "-B", shop, _TOOLKITS[name], name, self._log)
            self._apps[name] = self._user.background("desktop", "exec", "test", "--", *command)
        for name in names:
            looking = ("find", "--app", self._apps[name].pid, "--name", "Ship")
            eventually(lambda argv=looking: self._user.call(*argv).get("data", {}).get("matches"))
