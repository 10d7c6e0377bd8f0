"""Test harness for the checks: runs commands, waits for the app's events, and asserts."""

import time
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from deskhand.conformance.oracle import Oracle
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, Json
from deskhand.core.geometry import Rect
from deskhand.core.replies import RectJson, WindowJson
from deskhand.spec import COMMANDS
from deskhand.spec.actions import ActionReply

T = TypeVar("T")
PASSWORD = "hunter2-secret"
# In the app's own pixels.
PAD_WIDTH, PAD_HEIGHT = 240, 160
_POLL_SECONDS = 0.01


class CommandPort(Protocol):
    def __call__(self, command: str, args: Json, *, headed: bool) -> Any:
        """The command's data, or a DeskhandError. Unless headed, real input is forbidden."""


class Failed(Exception):
    """The back end did, or said, the wrong thing."""


class Refused(Exception):
    """What the check needs is withheld here."""


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise Failed(complaint)


def expect_equal(subject: str, found: object, wanted: object) -> None:
    expect(found == wanted, f"{subject} is {found!r}, not {wanted!r}")


def expect_verified(result: ActionReply) -> None:
    expect_equal("The delivery", result["disposition"]["delivery"], Delivery.VERIFIED.value)


def is_refusal(error: DeskhandError) -> bool:
    return error.code in (Code.PLATFORM_NOT_SUPPORTED, Code.PERM_DENIED)


def rect_of(bounds: RectJson | None) -> Rect:
    if bounds is None:
        raise Failed("No bounds were given")
    return Rect(*map(round, (bounds["x"], bounds["y"], bounds["width"], bounds["height"])))


class Harness:
    def __init__(
        self, port: CommandPort, app: Oracle, *, real_input: bool, patience_ms: int
    ) -> None:
        self.app = app
        self.real_input = real_input
        self.patience_ms = patience_ms
        self._port = port

    @property
    def on_wayland(self) -> bool:
        """There an app is told neither where its window is nor that it is minimized."""
        return self.app.about["platform"].startswith("wayland")

    def run(self, command: str, target: str | None = None, **args: object) -> Any:
        """A command that may not use real input."""
        return self._port(command, self._scoped(command, target, args), headed=False)

    def headed(self, command: str, target: str | None = None, **args: object) -> Any:
        """A command that takes the focus, the pointer or the keyboard."""
        self.require_real_input()
        return self._port(command, self._scoped(command, target, args), headed=True)

    def require_real_input(self) -> None:
        if not self.real_input:
            raise Refused("It takes the focus, the pointer or the keyboard; add --headed")

    def fails(
        self, code: Code, command: str, target: str | None = None, **args: object
    ) -> DeskhandError:
        try:
            self.run(command, target, **args)
        except DeskhandError as error:
            if error.code is not code:
                raise
            return error
        raise Failed(f"{command} reported success where {code.value} was due")

    def show(self, scene: str, *arguments: object, landmark: str) -> None:
        """Have the app show a scene, and wait until the tree has it."""
        self.app.tell(scene, *arguments)
        self.run("wait", element=landmark)

    def show_form(self) -> None:
        self.show("form", PASSWORD, landmark="button:Count")

    def show_pad(self, colour: str = "#808080") -> None:
        self.show("pad", colour, landmark=":Pad")

    def refs(self, role: str, name: str) -> list[str]:
        found = self.run("find", role=role, name=name, exact=True)["matches"]
        expect(found, f"No {role} {name!r} was found")
        return [each["ref_id"] for each in found]

    def window(self, title: str | None = None) -> WindowJson:
        wanted = title or self.app.about["title"]

        def listed() -> list[WindowJson]:
            return [each for each in self.run("list-windows") if each["title"] == wanted]

        return self.until(listed, f"No window {wanted!r} is listed")[0]

    def until(self, probe: Callable[[], T], complaint: str) -> T:
        """The probe's first true result."""
        deadline = Deadline(self.patience_ms)
        while not (result := probe()):
            expect(not deadline.expired, complaint)
            time.sleep(_POLL_SECONDS)
        return result

    def becomes(self, subject: str, probe: Callable[[], object], wanted: object) -> None:
        try:
            self.until(lambda: probe() == wanted, "")
        except Failed:
            expect_equal(subject, probe(), wanted)

    def saw(self, event: str, value: object) -> None:
        """Wait until this is the latest such event in the app."""
        self.becomes(f"The app's last {event!r}", lambda: self.app.events(event)[-1:], [value])

    def clicked_only(self, *clicks: object) -> None:
        """A last click marks the end, since a button may act some time after it was pressed."""
        self.run("click", "button:Count")
        self.becomes("What was clicked", lambda: self.app.events("clicked"), [*clicks, "Count"])

    def _scoped(self, command: str, target: str | None, args: Json) -> Json:
        """Whatever can be confined to the app is."""
        names = {arg.name for arg in COMMANDS[command].args}
        defaults = {
            "app": str(self.app.about["pid"]),
            "ref_id": target,
            "timeout": self.patience_ms,
            "timeout_ms": self.patience_ms,
        }
        return {k: v for k, v in defaults.items() if k in names and v is not None} | args
