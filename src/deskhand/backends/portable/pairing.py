"""Which root element is which window of the window system.

That window's number is all that tells a window from an earlier one with the same title.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Sequence

from deskhand.backends.portable.facts import Fact, Frame, Pane

_TOLERANCE = 2


def paired(roots: Sequence[Fact], panes: Sequence[Pane]) -> list[Frame]:
    """One app's windows, top first. A pair is made only where it is the one that fits."""
    front = next((pane for pane in panes if pane.on_screen and pane.ordinary), None)
    tests: list[Callable[[Fact, Pane], bool]] = [
        lambda root, pane: root.native_id == f"hwnd:{pane.handle:#x}",
        lambda root, pane: _same_place(root, pane) and root.name == pane.title,
        lambda root, pane: _same_place(root, pane) and pane.on_screen != _is(root, "minimized"),
        lambda root, pane: _same_place(root, pane) and _is(root, "active") and pane is front,
        lambda root, pane: bool(root.name) and root.name == pane.title,
    ]
    pairs: dict[Pane, Fact] = {}
    left = [root for root in roots if root.role != "tooltip"]
    # A second pass pairs what the first left alone with its partner.
    for test in tests * 2:
        fits = [(r, p) for r in left for p in panes if p not in pairs and test(r, p)]
        by_root, by_pane = Counter(r.handle for r, _ in fits), Counter(p for _, p in fits)
        pairs |= {p: r for r, p in fits if by_root[r.handle] == by_pane[p] == 1}
        left = [root for root in left if not any(root is each for each in pairs.values())]
    # Closed Qt dialogs linger in the tree.
    left = [root for root in left if _is(root, "visible")]
    titles = Counter(root.name for root in left)
    unpaired = [
        Frame(f"t{zlib.crc32(root.name.encode()):x}", root, None)
        for root in left
        if titles[root.name] == 1
    ]
    shown = {frame.root.name for frame in unpaired if frame.root}
    return unpaired + [
        Frame(str(pane.handle), pairs.get(pane), pane)
        for pane in panes
        if pane in pairs or (pane.on_screen and pane.ordinary and pane.title not in {"", *shown})
    ]


def _is(root: Fact, flag: str) -> bool:
    return flag in root.flags


def _same_place(root: Fact, pane: Pane) -> bool:
    sides = zip(root.bounds or (), pane.bounds, strict=False)
    return root.bounds is not None and all(abs(a - b) <= _TOLERANCE for a, b in sides)
