"""What a worker can be asked, and what xa11y's errors mean."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import xa11y

from deskhand.backends.portable import systems
from deskhand.backends.portable.facts import Shot
from deskhand.backends.portable.worker.devices import Devices
from deskhand.backends.portable.worker.elements import Elements
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.geometry import Point


class Verbs:
    def __init__(self) -> None:
        system = systems.native()
        self._elements = elements = Elements(system)
        self._devices = devices = Devices(system)
        self._verbs: dict[str, Callable[..., object]] = {
            "layers": system.layers,
            "request_access": system.request_access,
            "pids": system.pids,
            "panes": system.panes,
            "displays": system.displays,
            "panes_at": lambda point: system.panes_at(Point(*point)),
            "reach": elements.reach,
            "foreground": elements.foreground,
            "frames": elements.frames,
            "read": elements.read,
            "act": elements.act,
            "act_on_window": elements.act_on_window,
            "capture": _capture,
            "check_input": devices.check,
            "input": devices.send,
            "hold": devices.hold,
            "holds": devices.holds,
            "release": devices.release,
        }

    @property
    def handles(self) -> int:
        return self._elements.handles

    def run(self, verb: str, arguments: Sequence[Any]) -> object:
        with _translated():
            return self._verbs[verb](*arguments)

    def close(self) -> None:
        self._devices.close()


def _capture(area: Sequence[int]) -> Shot:
    x, y, width, height = area
    shot = xa11y.screenshot(region=(x, y, width, height))
    return Shot(shot.width, shot.height, shot.pixels)


@contextlib.contextmanager
def _translated() -> Iterator[None]:
    """None of these says whether something was sent. The engine takes that as uncertain."""
    try:
        yield
    except xa11y.PermissionDeniedError as error:
        advice = "`deskhand permissions --guide` has the steps."
        raise DeskhandError(Code.PERM_DENIED, str(error), advice) from None
    except xa11y.AccessibilityNotEnabledError as error:
        advice = "Close the app, and start it with `launch`."
        raise DeskhandError(Code.ACTION_NOT_SUPPORTED, str(error), advice) from None
    except xa11y.ActionNotSupportedError as error:
        # xa11y has one class for what the platform lacks and for what an element does.
        lacking = str(error).startswith("Unsupported:")
        code = Code.PLATFORM_NOT_SUPPORTED if lacking else Code.ACTION_FAILED
        raise DeskhandError(code, str(error), "Take a snapshot to see its state.") from None
    except xa11y.XA11yError as error:
        advice = "Take a snapshot to see the app's state."
        raise DeskhandError(
            Code.ACTION_FAILED, str(error), advice, kind=Kind.PLATFORM_ERROR
        ) from None
