"""Drawing refs on a picture of a window."""

from collections.abc import Mapping

from PIL import ImageDraw, ImageFont

from deskhand.backends.protocol import Picture
from deskhand.core.geometry import Rect

_INK = "#d6006c"
_FONT_PIXELS = 11


def annotate(picture: Picture, marks: Mapping[str, Rect]) -> None:
    pen = ImageDraw.Draw(picture.image)
    font = ImageFont.load_default(_FONT_PIXELS)
    boxes = {
        label: (rect.x - picture.bounds.x, rect.y - picture.bounds.y, rect.width, rect.height)
        for label, rect in marks.items()
    }
    for x, y, width, height in boxes.values():
        pen.rectangle((x, y, x + width - 1, y + height - 1), outline=_INK)
    # Labels last, so that no box crosses one; and above their box, so that its text shows.
    for label, (x, y, _, _) in boxes.items():
        corner = (max(x, 0) + 1, max(y - _FONT_PIXELS + 2, 0))
        left, top, right, bottom = pen.textbbox(corner, label, font)
        pen.rectangle((left - 1, top - 1, right + 1, bottom + 1), fill=_INK)
        pen.text(corner, label, "white", font)
