"""Pointer checks: the real pointer lands where it was aimed."""

from deskhand.conformance.harness import PAD_HEIGHT, PAD_WIDTH, Harness, expect, rect_of

_TOLERANCE = 3


def click(harness: Harness) -> None:
    harness.show_pad()
    harness.headed("click", ":Pad")
    _landed(harness, "press", "left", 0.5, 0.5)


def double_click(harness: Harness) -> None:
    harness.show_pad()
    harness.headed("double-click", ":Pad")
    _landed(harness, "double press", "left", 0.5, 0.5)


def at_a_point(harness: Harness) -> None:
    harness.show_pad()
    harness.headed("mouse-click", xy=_xy(harness, 0.25, 0.75), button="right")
    _landed(harness, "press", "right", 0.25, 0.75)


def hover(harness: Harness) -> None:
    harness.show_pad()
    harness.headed("mouse-move", xy=_xy(harness, 0.1, 0.1))
    harness.headed("hover", ":Pad")
    _landed(harness, "move", None, 0.5, 0.5)


def wheel(harness: Harness) -> None:
    harness.show_pad()
    x, y = map(int, _xy(harness, 0.5, 0.5).split(","))
    harness.headed("mouse-wheel", x=x, y=y, dy=-2)
    turns = harness.until(lambda: harness.app.events("wheel"), "The app saw no wheel")
    expect(sum(turns) < 0, "The wheel turned up, not down")


def drag(harness: Harness) -> None:
    harness.show_pad()
    ends = {"from_xy": _xy(harness, 0.2, 0.2), "to_xy": _xy(harness, 0.8, 0.6)}
    harness.headed("drag", duration=100, drop_delay=0, **ends)
    _landed(harness, "press", "left", 0.2, 0.2)
    _landed(harness, "release", "left", 0.8, 0.6)


def _xy(harness: Harness, across: float, down: float) -> str:
    """A point of the pad, from the window's corner: so named, no other window can get it."""
    harness.require_real_input()
    pad = rect_of(harness.run("get", ":Pad", property="bounds")["value"])
    corner = harness.window().get("bounds", {"x": 0, "y": 0})
    x, y = pad.x - corner["x"] + pad.width * across, pad.y - corner["y"] + pad.height * down
    return f"{round(x)},{round(y)}"


def _landed(harness: Harness, event: str, button: str | None, across: float, down: float) -> None:
    x, y = PAD_WIDTH * across, PAD_HEIGHT * down

    def is_there() -> bool:
        return any(
            seen == button and max(abs(seen_x - x), abs(seen_y - y)) <= _TOLERANCE
            for seen, seen_x, seen_y in harness.app.events(event)[-1:]
        )

    harness.until(
        is_there, f"The app saw no {button or 'pointer'} {event} at {x:g},{y:g} of its pad"
    )


CHECKS = (click, double_click, at_a_point, hover, wheel, drag)
