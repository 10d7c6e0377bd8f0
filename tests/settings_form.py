"""The `settings` form of the test apps, as the app and the X server report it."""

import subprocess

from deskhand import Desktop
from deskhand.core.errors import DeskhandError
from tests.harness import PATIENCE, eventually

PATIENT = {"timeout_ms": PATIENCE * 1000}


class Settings:
    """Commands run in this process, since there are hundreds of them."""

    def __init__(self, user, app):
        self.user, self.app = user, app
        self.run = Desktop(env=user.env).run
        self.x_env = user.env | self.run("desktop env", name="test")["env"]
        self._window = None

    def reset(self):
        self.app.tell("settings")
        self.app.forget()
        # A page's tree lags behind the page.
        eventually(lambda: self._shows_new_form())
        return self

    def do(self, command, target=None, **args):
        aim = {"ref_id": target, **PATIENT} if target else {}
        return self.run(command, app=self.app.name, **aim, **args)

    def ref(self, target):
        role, _, name = target.partition(":")
        found = self.run(
            "find", app=self.app.name, role=role or None, name=name or None, first=True
        )
        return found["match"]["ref_id"]

    def has_radio_buttons(self):
        """GTK 4.8 calls them check boxes."""
        found = self.run("find", app=self.app.name, role="radiobutton")["matches"]
        assert found or self.app.version() < [4, 10]
        return bool(found)

    def controls(self):
        self.app.tell("state")
        return self.app.events("state")[-1]

    def geometry(self):
        if not self._window:
            # The search dies if any window, such as the clipboard's, closes meanwhile.
            search = ("xdotool", "search", "--name", f"^{self.app.title}$")
            self._window = eventually(lambda: self.x(*search)).split()[-1]
        flags = self.x("xprop", "-id", self._window, "_NET_WM_STATE")
        place = self.x("xdotool", "getwindowgeometry", self._window).split()
        marks = {"minimized": "HIDDEN" in flags, "maximized": "MAXIMIZED" in flags}
        return {"position": place[3], "extent": place[-1]} | marks

    def clipboard(self):
        return self.x("xclip", "-selection", "clipboard", "-out")

    def everything(self):
        return self.controls() | self.geometry() | {"clipboard": self.clipboard()}

    def x(self, *command):
        done = subprocess.run(command, env=self.x_env, capture_output=True, timeout=PATIENCE)
        return done.stdout.decode()

    def step(self, kind, target=None, **fields):
        aim = {"target": target, **PATIENT} if target else {}
        return {"kind": kind, "app": self.app.name, **aim, **fields}

    def total_is(self, number):
        return [self.step("ui.value", "textfield:Total", equals=str(number), timeout_ms=5000)]

    def adding(self, total, *, guarded=True):
        """A click that makes the total this, with the click that takes it back."""
        undo = self.step("ui.click", "button:Remove", post=self.total_is(total - 1))
        undo |= {"pre": self.total_is(total)} if guarded else {}
        return self.step("ui.click", "button:Add", post=self.total_is(total), undo=[undo])

    def plan(self, *steps, **more):
        scopes = {"ui.input": self.app.name, "clipboard": "*", "fs.write": ".", "fs.delete": "."}
        capabilities = [{"id": key, "scope": at, "reason": "A test"} for key, at in scopes.items()]
        return {"name": "test", "capabilities": capabilities, "steps": list(steps), **more}

    def _shows_new_form(self):
        try:
            return self.do("get", "textfield:Name")["value"] == "Ada"
        except DeskhandError:
            return False


IMPOSSIBLE = {"kind": "path.exists", "path": "never", "timeout_ms": 0}
