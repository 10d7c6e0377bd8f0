"""Text attributes: the font, weight and colour of runs of text, spelt alike for all toolkits."""

import re
from collections.abc import Mapping

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.peer import expect
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call
from deskhand.backends.protocol import Formatting

_MAX_RUNS = 500
_SEMIBOLD = 600
_OFF = ("", "none", "false", "normal")


def runs_of(path: str, start: int, end: int) -> Routine[list[Formatting]]:
    """Those from `start` to `end`, or the one at `start`. None at all if any is not told."""
    [defaults] = yield [Call(path, at.TEXT, "GetDefaultAttributes")]
    runs = []
    for _ in range(_MAX_RUNS):
        [run] = yield [Call(path, at.TEXT, "GetAttributeRun", "ib", (start, False))]
        own, _, run_end = expect(run, [None, 0, 0])
        if own is None:
            break
        runs.append(parse(expect(defaults, {}) | own))
        # An app that has no runs gives an empty one.
        if run_end >= end or run_end <= start:
            return runs
        start = run_end
    return []


def parse(attributes: Mapping[str, str]) -> Formatting:
    def first(*names: str) -> str | None:
        return next((attributes[name] for name in names if name in attributes), None)

    def is_on(*names: str) -> bool | None:
        """Some apps name only what is on."""
        return (first(*names) or "").lower() not in _OFF if attributes else None

    weight = (first("weight", "font-weight") or "").lower()
    is_bold = float(weight) >= _SEMIBOLD if weight.isdecimal() else "bold" in weight
    font, size = first("family-name", "font-family"), first("size", "font-size")
    return Formatting(
        bold=is_bold if attributes else None,
        italic=is_on("style", "font-style"),
        underline=is_on("underline", "text-underline-style"),
        strikethrough=is_on("strikethrough", "text-line-through-style", "text-line-through-type"),
        font=font and font.strip('"'),
        size=size and size.removesuffix("pt"),
        color=_color(first("fg-color", "color") or ""),
    )


def _color(text: str) -> str | None:
    parts = [int(each) for each in re.findall(r"\d+", text)]
    if len(parts) != 3:
        return None
    # GTK counts to 65,535.
    shift = 8 if max(parts) > 255 else 0
    return "#" + "".join(f"{each >> shift:02x}" for each in parts)
