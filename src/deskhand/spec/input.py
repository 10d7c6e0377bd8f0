"""Commands for the real keyboard and pointer."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import REF, SCOPE, WITHIN, timeout_ms

_PIXELS = 32_767
_COMBO = Arg("combo", "text", "As in ctrl+s or return.", None, True, required=True, literal=True)
_FORCE = Arg("force", "flag", "Allow a combination that acts on the whole session.")
_HOLD = Arg("hold_ms", "int", "Let go after this long.", 10_000, minimum=1, maximum=600_000)
_XY = Arg("xy", "text", "X,Y on the screen; with a window named, from its corner.", required=True)
_BUTTON = Arg("button", "text", "Which button.", "left", choices=("left", "right", "middle"))
_MODIFIERS = Arg("modifiers", "text", "ctrl, alt, shift or meta, held meanwhile.", repeats=True)


def _input(name: str, summary: str, *args: Arg) -> Command:
    return Command(name, summary, args, mutates=True)


def _signed(name: str, help: str, limit: int, *, required: bool = False) -> Arg:
    return Arg(name, "number", help, required=required, minimum=-limit, maximum=limit)


COMMANDS = (
    _input("press", "Press a key combination.", _COMBO, *SCOPE, _FORCE)._replace(waits=True),
    _input("key-down", "Hold keys down.", _COMBO, _FORCE, _HOLD),
    _input("key-up", "Let held keys go.", _COMBO, _FORCE),
    _input(
        "hover",
        "Move the pointer over an element or to a point.",
        REF,
        _XY._replace(required=False),
        *SCOPE,
        WITHIN,
        timeout_ms(5000),
        Arg("duration", "int", "Must be 0: follow with `wait` to linger.", maximum=0),
    )._replace(waits=True, exclusive=(("ref_id", "xy"),)),
    _input("mouse-move", "Move the pointer.", _XY, *SCOPE),
    _input(
        "mouse-click",
        "Click at a point.",
        _XY,
        _BUTTON,
        Arg("count", "int", "How many clicks.", 1, minimum=1, maximum=100),
        _MODIFIERS,
        *SCOPE,
    ),
    _input("mouse-down", "Hold a mouse button down.", _XY, _BUTTON, _MODIFIERS, _HOLD, *SCOPE),
    _input("mouse-up", "Let a held button go at a point.", _XY, _BUTTON, _MODIFIERS, *SCOPE),
    _input(
        "mouse-wheel",
        "Turn the wheel at a point.",
        _signed("x", "The point's X.", _PIXELS, required=True),
        _signed("y", "The point's Y.", _PIXELS, required=True),
        _signed("dy", "Notches up; down is negative (-3 unless --dx is given).", 1000),
        _signed("dx", "Notches right; left is negative.", 1000),
        _MODIFIERS,
        *SCOPE,
    ),
    _input(
        "drag",
        "Drag from an element or point to another.",
        Arg("from", "text", "A ref or locator.", required=True),
        Arg("from_xy", "text", "X,Y."),
        Arg("to", "text", "A ref or locator.", required=True),
        Arg("to_xy", "text", "X,Y."),
        Arg("duration", "int", "Milliseconds on the way.", 300, minimum=100, maximum=60_000),
        Arg("drop_delay", "int", "Milliseconds over the target.", 150, maximum=30_000),
        Arg("wait_for_scope", "text", "Whose window a wait reads.", "to", choices=("to", "from")),
        *SCOPE,
        timeout_ms(5000),
    )._replace(waits=True, exclusive=(("from", "from_xy"), ("to", "to_xy"))),
    _input("release-input", "Let go of every key and button that this session holds."),
)
