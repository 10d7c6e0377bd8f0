"""The recipe tile-windows, which lays windows side by side."""

import math
import re

from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.geometry import Rect
from deskhand.core.replies import WindowJson
from deskhand.tasks.recipes.context import Context, pattern_in
from deskhand.tasks.shapes import StepFields

_AREA = r"([1-9][0-9]{1,4})x([1-9][0-9]{1,4})(?:([+-][0-9]{1,5})([+-][0-9]{1,5}))?"


def plan(context: Context) -> list[StepFields]:
    area, windows = _area(context), _windows(context)
    tiles = zip(windows, _tiles(area, len(windows)), strict=True)
    return [step for window, tile in tiles for step in _placing(window, tile, area)]


def _area(context: Context) -> Rect:
    if not (text := context.inputs["area"]):
        display = context.look("list-displays")[0]
        bounds = display.get("work_area", display["bounds"])
        return Rect(*(round(bounds[key]) for key in Rect._fields))
    if not (found := re.fullmatch(_AREA, text)):
        raise invalid(f"The input area is not one: {text!r:.80}", "Write 1600x900 or 800x600+0+30.")
    width, height, x, y = map(int, found.groups("0"))
    return Rect(x, y, width, height)


def _windows(context: Context) -> list[WindowJson]:
    include, exclude = pattern_in(context, "include"), pattern_in(context, "exclude")

    def matches(pattern: re.Pattern[str], window: WindowJson) -> bool:
        return bool(pattern.search(window["title"]) or pattern.search(window["app_name"]))

    windows: list[WindowJson] = [
        window
        for window in context.look("list-windows")
        if "bounds" in window
        and not window["minimized"]
        and matches(include, window)
        and not (exclude.pattern and matches(exclude, window))
    ]
    if not windows:
        raise DeskhandError(
            Code.WINDOW_NOT_FOUND,
            "There is no window to tile",
            "`list-windows` shows the open ones; see the inputs include and exclude.",
        )
    # Not by focus or title, which may change between the preview and the apply.
    windows.sort(key=lambda window: (window["app_name"], window["id"]))
    return windows[: context.inputs["limit"]]


def _tiles(area: Rect, count: int) -> list[Rect]:
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    width, height = area.width // columns, area.height // rows
    cells = (divmod(index, columns) for index in range(count))
    return [Rect(area.x + col * width, area.y + row * height, width, height) for row, col in cells]


def _placing(window: WindowJson, tile: Rect, area: Rect) -> list[StepFields]:
    if window["bounds"] == tile.to_json():
        return []
    x, y, width, height = tile
    which: StepFields = {"app": window["app_name"], "window_id": window["id"]}
    arrived: StepFields = {"kind": "window.rect", **which, "x": x, "y": y}
    arrived |= {"width": width, "height": height}
    steps: list[StepFields] = [
        # By way of the corner, where either size fits. A window manager shifts a window that
        # grows past the screen's edge, and undoing the size would not shift it back.
        {"kind": "window.move", **which, "x": area.x, "y": area.y},
        {"kind": "window.resize", **which, "width": width, "height": height},
        {"kind": "window.move", **which, "x": x, "y": y, "post": [arrived]},
    ]
    return [{"kind": "window.restore", **which}, *steps] if window["maximized"] else steps
