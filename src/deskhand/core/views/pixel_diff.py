"""The diff of two pictures of one window: where they differ, apart from carets and highlights."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from deskhand.core.geometry import Point, Rect, enclosing
from deskhand.core.tree import Node

if TYPE_CHECKING:
    from PIL.Image import Image

# Steps of a colour channel: up to the first nobody notices, and up to the second it is a tint.
_NOISE, _TINT = 6, 48
# An edge is new if it is sharp in one picture, and not even faint in the other.
_SHARP, _FAINT = 160, 24
# Changed pixels belong together if their cells of this size touch.
_CELL = 6
_CARET_WIDTH, _CARET_HEIGHTS, _BLOCK_CURSOR = 3, range(6, 100), 40
_RING, _CORNER = 4, 16
# A ring may be drawn this far outside its element's bounds. A highlight is no taller than this.
_MARGIN, _CONTROL_HEIGHT = 8, 120
# The tree holds all that these show, so the rest is the theme's way to mark the focus.
_KNOWN_BY_THE_TREE = frozenset({"checkbox", "link", "radiobutton", "slider", "switch", "tab"})


class Highlight(NamedTuple):
    """An element that may have gained or lost a focus ring, a caret or a highlight."""

    node: Node
    bounds: Rect


class PixelChange(NamedTuple):
    """A part that differs. `bounds` is on the screen, and the images are of that part."""

    bounds: Rect
    before: "Image"
    after: "Image"
    difference: "Image"

    def patches(self, ignored: Sequence[Rect]) -> list["PixelChange"]:
        """Its parts that lie apart, outside these areas."""
        difference = self.difference.copy()
        for area in ignored:
            difference.paste(0, self._box(area))
        rest, (left, top, _, _) = self._replace(difference=difference), self.bounds
        areas = _patches(_above(difference, _NOISE))
        return [rest._part(each._replace(x=left + each.x, y=top + each.y)) for each in areas]

    def within(self, area: Rect) -> "PixelChange | None":
        shared = area.overlap(self.bounds)
        patches = self._part(shared).patches(()) if shared else ()
        return self._part(enclosing([each.bounds for each in patches])) if patches else None

    def _part(self, area: Rect) -> "PixelChange":
        return PixelChange(area, *(image.crop(self._box(area)) for image in self[1:]))

    def _box(self, area: Rect) -> tuple[int, int, int, int]:
        left, top = area.x - self.bounds.x, area.y - self.bounds.y
        return left, top, left + area.width, top + area.height

    @property
    def is_tint(self) -> bool:
        return _above(self.difference, _TINT).getbbox() is None

    @property
    def keeps_its_shapes(self) -> bool:
        """It has other colours, but inside its rim the same text and icons."""
        from PIL import ImageChops, ImageFilter

        edges = [
            each.convert("L").filter(ImageFilter.FIND_EDGES) for each in (self.before, self.after)
        ]
        for one, other in (edges, edges[::-1]):
            near = _above(other, _FAINT).filter(ImageFilter.MaxFilter(3))
            if _inside_rim(ImageChops.subtract(_above(one, _SHARP), near)):
                return False
        return True


def differences(
    before: "Image", after: "Image", bounds: Rect, ignored: Sequence[Rect] = ()
) -> list[PixelChange]:
    from PIL import ImageChops

    by_channel = ImageChops.difference(before, after)
    if by_channel.getbbox() is None:
        return []
    red, green, blue = by_channel.split()
    difference = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    return PixelChange(bounds, before, after, difference).patches(ignored)


def changed_part(
    before: "Image", after: "Image", area: Rect, ignored: Sequence[Rect]
) -> Rect | None:
    """Around all that differs in one area, unless that is a caret. All count from the corner."""
    from PIL import ImageChops

    difference = ImageChops.difference(before.crop(area.corners), after.crop(area.corners))
    for each in ignored:
        difference.paste(0, each.moved(-area.x, -area.y).corners)
    part = _set_part(_above(difference.convert("L"), _NOISE))
    return part.moved(area.x, area.y) if part and not _is_caret(part) else None


def are_alike(before: "Image", after: "Image") -> bool:
    """Whether no pixel differs, but for those of one caret."""
    from PIL import ImageChops

    area = None if before is after else _set_part(ImageChops.difference(before, after))
    return area is None or _is_caret(area)


def is_decoration(
    change: PixelChange, highlights: Sequence[Highlight], pointers: Sequence[Point]
) -> bool:
    """Whether it is only carets, rings and highlights. `pointers` are where one came or left."""
    if _is_one_mark(change, highlights, pointers):
        return True
    # The rings of two neighbours touch, so each element's part is judged alone.
    explained = [
        each.bounds.grown(_RING, _RING)
        for each in highlights
        if (part := change.within(each.bounds)) and _is_one_mark(part, [each], pointers)
    ]
    return all(_is_one_mark(each, highlights, pointers) for each in change.patches(explained))


def _is_one_mark(
    change: PixelChange, highlights: Sequence[Highlight], pointers: Sequence[Point]
) -> bool:
    area = change.bounds
    hovered = area.height <= _CONTROL_HEIGHT and any(
        map(area.grown(_RING, _RING).contains, pointers)
    )
    if hovered and change.is_tint:
        return True
    around = [
        each for each in highlights if each.bounds.grown(_MARGIN, _MARGIN).overlap(area) == area
    ]
    if _is_caret(area):
        # Without a tree, nothing tells where the focus is.
        return bool(around) or not any("focused" in each.node.states for each in highlights)
    return any(_marks(change, each, hovered=hovered) for each in around)


def _marks(change: PixelChange, highlight: Highlight, *, hovered: bool) -> bool:
    (node, bounds), area = highlight, change.bounds
    if node.role in _KNOWN_BY_THE_TREE:
        return True
    if node.terminal and area.height <= _BLOCK_CURSOR and area.width < area.height:
        return True
    is_control = bounds.height <= _CONTROL_HEIGHT and bool(node.actions)
    if is_control and (change.is_tint or (hovered and change.keeps_its_shapes)):
        return True
    # A ring is about as large as its element. A smaller outline is content.
    if area.width < bounds.width / 2 or (not is_control and area.height < bounds.height * 0.8):
        return False
    rest = _inside_rim(_above(change.difference, _TINT if is_control else _NOISE))
    return rest is None or _is_caret(rest)


def _is_caret(area: Rect) -> bool:
    return area.width <= _CARET_WIDTH and area.height in _CARET_HEIGHTS


def _above(image: "Image", level: int) -> "Image":
    return image.point([0] * (level + 1) + [255] * (255 - level))


def _inside_rim(mask: "Image") -> Rect | None:
    """What is set in a mask, apart from a ring with round corners along its border."""
    from PIL import Image, ImageChops, ImageDraw

    width, height = mask.size
    if min(width, height) <= 2 * _RING:
        return None
    inside = Image.new("L", mask.size)
    box = (_RING, _RING, width - _RING - 1, height - _RING - 1)
    ImageDraw.Draw(inside).rounded_rectangle(box, _CORNER, fill=255)
    return _set_part(ImageChops.darker(mask, inside))


def _set_part(mask: "Image") -> Rect | None:
    box = mask.getbbox()
    return box and Rect(box[0], box[1], box[2] - box[0], box[3] - box[1])


def _patches(mask: "Image") -> Iterator[Rect]:
    """The bounds of each group of set pixels that lie close together."""
    coarse = mask.reduce(_CELL)
    cells = {divmod(index, coarse.width) for index, level in enumerate(coarse.tobytes()) if level}
    while cells:
        group = [min(cells)]
        cells.remove(group[0])
        for row, column in group:
            near = {(row + down, column + right) for down in (-1, 0, 1) for right in (-1, 0, 1)}
            group += near & cells
            cells -= near
        x, y, width, height = enclosing(
            [Rect(c * _CELL, r * _CELL, _CELL, _CELL) for r, c in group]
        )
        if part := _set_part(mask.crop((x, y, x + width, y + height))):
            yield part._replace(x=x + part.x, y=y + part.y)
