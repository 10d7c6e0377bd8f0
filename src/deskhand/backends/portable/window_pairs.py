"""Window pairs: which root element belongs to which native window.

That window's number is all that tells a window from an earlier one with the same title.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Sequence

from deskhand.backends.portable.messages import ElementInfo, NativeWindow, WindowPair

_TOLERANCE = 2


def paired(roots: Sequence[ElementInfo], natives: Sequence[NativeWindow]) -> list[WindowPair]:
    """One app's windows, top first. A pair is made only where it is the one that fits."""
    front = next((native for native in natives if native.on_screen and native.ordinary), None)
    tests: list[Callable[[ElementInfo, NativeWindow], bool]] = [
        lambda root, native: root.native_id == f"hwnd:{native.handle:#x}",
        lambda root, native: _same_place(root, native) and root.name == native.title,
        lambda root, native: (
            _same_place(root, native) and native.on_screen != _is(root, "minimized")
        ),
        lambda root, native: _same_place(root, native) and _is(root, "active") and native is front,
        lambda root, native: bool(root.name) and root.name == native.title,
    ]
    pairs: dict[NativeWindow, ElementInfo] = {}
    left = [root for root in roots if root.role != "tooltip"]
    # A second pass pairs what the first left alone with its partner.
    for test in tests * 2:
        fits = [(r, n) for r in left for n in natives if n not in pairs and test(r, n)]
        by_root, by_native = Counter(r.handle for r, _ in fits), Counter(n for _, n in fits)
        pairs |= {n: r for r, n in fits if by_root[r.handle] == by_native[n] == 1}
        left = [root for root in left if not any(root is each for each in pairs.values())]
    # Closed Qt dialogs linger in the tree.
    left = [root for root in left if _is(root, "visible")]
    titles = Counter(root.name for root in left)
    unpaired = [
        WindowPair(f"t{zlib.crc32(root.name.encode()):x}", root, None)
        for root in left
        if titles[root.name] == 1
    ]
    shown = {pair.root.name for pair in unpaired if pair.root}
    return unpaired + [
        WindowPair(str(native.handle), pairs.get(native), native)
        for native in natives
        if native in pairs
        or (native.on_screen and native.ordinary and native.title not in {"", *shown})
    ]


def _is(root: ElementInfo, flag: str) -> bool:
    return flag in root.flags


def _same_place(root: ElementInfo, native: NativeWindow) -> bool:
    sides = zip(root.bounds or (), native.bounds, strict=False)
    return root.bounds is not None and all(abs(a - b) <= _TOLERANCE for a, b in sides)
