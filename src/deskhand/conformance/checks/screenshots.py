"""A picture shows what the app draws now, where its bounds say. None is saved."""

import base64
import io

from PIL import Image, ImageColor

from deskhand.conformance.trial import Refused, Trial, rect_of
from deskhand.core.errors import Json
from deskhand.core.geometry import Point

# A display's colour profile shifts colours.
_TOLERANCE = 48


def window(trial: Trial) -> None:
    if trial.real_input:
        trial.headed("focus-window")
    for colour in ("#d02020", "#2020d0"):
        _shows(trial, colour)


def display(trial: Trial) -> None:
    trial.headed("focus-window")
    displays = [rect_of(each["bounds"]) for each in trial.run("list-displays")]
    around = trial.window().get("bounds")
    centre = rect_of(around).centre if around else Point(0, 0)
    screen = next((index for index, each in enumerate(displays) if each.contains(centre)), 0)
    _shows(trial, "#20a020", app=None, screen=screen)


def _shows(trial: Trial, colour: str, **subject: object) -> None:
    trial.app.reset()
    trial.show_pad(colour)

    def is_drawn() -> bool:
        picture = trial.run("screenshot", None, **subject)
        if picture.get("occluded"):
            trial.require_real_input()
        bounds = trial.run("get", ":Pad", property="bounds")
        if bounds.get("relative_to") == "window":
            raise Refused("The compositor withholds where in the picture the window is")
        pad = rect_of(bounds["value"])
        corners = (
            Point(pad.x + 4, pad.y + 4),
            Point(pad.x + pad.width - 5, pad.y + pad.height - 5),
        )
        return _has_colour(picture, corners, colour)

    trial.until(is_drawn, f"The picture does not show the pad in {colour} where its bounds are")


def _has_colour(picture: Json, points: tuple[Point, ...], colour: str) -> bool:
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
