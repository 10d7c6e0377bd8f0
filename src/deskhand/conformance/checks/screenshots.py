"""Screenshot checks: a picture shows what the app draws, where its bounds say. None is saved."""

import base64
import io

from PIL import Image, ImageColor

from deskhand.conformance.harness import Harness, Refused, rect_of
from deskhand.core.geometry import Point
from deskhand.spec.observation import ScreenshotReply

# A display's colour profile shifts colours.
_TOLERANCE = 48


def window(harness: Harness) -> None:
    if harness.real_input:
        harness.headed("focus-window")
    for colour in ("#d02020", "#2020d0"):
        _shows(harness, colour)


def display(harness: Harness) -> None:
    harness.headed("focus-window")
    displays = [rect_of(each["bounds"]) for each in harness.run("list-displays")]
    around = harness.window().get("bounds")
    centre = rect_of(around).centre if around else Point(0, 0)
    screen = next((index for index, each in enumerate(displays) if each.contains(centre)), 0)
    _shows(harness, "#20a020", app=None, screen=screen)


def _shows(harness: Harness, colour: str, **subject: object) -> None:
    harness.app.reset()
    harness.show_pad(colour)

    def is_drawn() -> bool:
        picture = harness.run("screenshot", None, **subject)
        if picture.get("occluded"):
            harness.require_real_input()
        bounds = harness.run("get", ":Pad", property="bounds")
        if bounds.get("relative_to") == "window":
            raise Refused("The compositor withholds where in the picture the window is")
        pad = rect_of(bounds["value"])
        corners = (
            Point(pad.x + 4, pad.y + 4),
            Point(pad.x + pad.width - 5, pad.y + pad.height - 5),
        )
        return _has_colour(picture, corners, colour)

    harness.until(is_drawn, f"The picture does not show the pad in {colour} where its bounds are")


def _has_colour(picture: ScreenshotReply, points: tuple[Point, ...], colour: str) -> bool:
    image = Image.open(io.BytesIO(base64.b64decode(picture["data"]))).convert("RGB")
    area = rect_of(picture["bounds"])
    scale = image.width / area.width
    for point in points:
        x, y = int((point.x - area.x) * scale), int((point.y - area.y) * scale)
        pixel = image.crop((x, y, x + 1, y + 1)).tobytes()
        if any(
            abs(a - b) > _TOLERANCE for a, b in zip(pixel, ImageColor.getrgb(colour), strict=True)
        ):
            return False
    return True


CHECKS = (window, display)
