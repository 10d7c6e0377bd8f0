"""The real pointer lands where it was aimed."""

from deskhand.conformance.trial import PAD_HEIGHT, PAD_WIDTH, Trial, expect, rect_of

_TOLERANCE = 3


def click(trial: Trial) -> None:
    trial.show_pad()
    trial.headed("click", ":Pad")
    _landed(trial, "press", "left", 0.5, 0.5)


def double_click(trial: Trial) -> None:
    trial.show_pad()
    trial.headed("double-click", ":Pad")
    _landed(trial, "double press", "left", 0.5, 0.5)


def at_a_point(trial: Trial) -> None:
    trial.show_pad()
    trial.headed("mouse-click", xy=_xy(trial, 0.25, 0.75), button="right")
    _landed(trial, "press", "right", 0.25, 0.75)


def hover(trial: Trial) -> None:
    trial.show_pad()
    trial.headed("mouse-move", xy=_xy(trial, 0.1, 0.1))
    trial.headed("hover", ":Pad")
    _landed(trial, "move", None, 0.5, 0.5)


def wheel(trial: Trial) -> None:
    trial.show_pad()
    x, y = map(int, _xy(trial, 0.5, 0.5).split(","))
    trial.headed("mouse-wheel", x=x, y=y, dy=-2)
    turns = trial.until(lambda: trial.app.events("wheel"), "The app saw no wheel")
    expect(sum(turns) < 0, "The wheel turned up, not down")


def drag(trial: Trial) -> None:
    trial.show_pad()
    ends = {"from_xy": _xy(trial, 0.2, 0.2), "to_xy": _xy(trial, 0.8, 0.6)}
    trial.headed("drag", duration=100, drop_delay=0, **ends)
    _landed(trial, "press", "left", 0.2, 0.2)
    _landed(trial, "release", "left", 0.8, 0.6)


def _xy(trial: Trial, across: float, down: float) -> str:
    """A point of the pad, from the window's corner: so named, no other window can get it."""
    trial.require_real_input()
    pad = rect_of(trial.run("get", ":Pad", property="bounds")["value"])
    corner = trial.window().get("bounds", {"x": 0, "y": 0})
    x, y = pad.x - corner["x"] + pad.width * across, pad.y - corner["y"] + pad.height * down
    return f"{round(x)},{round(y)}"


def _landed(trial: Trial, event: str, button: str | None, across: float, down: float) -> None:
    x, y = PAD_WIDTH * across, PAD_HEIGHT * down

    def is_there() -> bool:
        return any(
            seen == button and max(abs(seen_x - x), abs(seen_y - y)) <= _TOLERANCE
            for seen, seen_x, seen_y in trial.app.events(event)[-1:]
        )

    trial.until(is_there, f"The app saw no {button or 'pointer'} {event} at {x:g},{y:g} of its pad")


CHECKS = (click, double_click, at_a_point, hover, wheel, drag)
