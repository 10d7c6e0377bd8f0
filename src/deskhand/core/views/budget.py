"""Token budgets (--max-tokens): folding what does not fit into a count and a ref."""

import math
from collections.abc import Callable, Sequence

from deskhand.core.views.outline import Shown
from deskhand.core.vocabulary import DIALOGS

Cost = Callable[[Shown], int]
# Below this share, a region is better folded whole than begun.
_WORTH_OPENING = 120
_URGENT = DIALOGS | {"alert", "menu", "popover"}


def estimate_tokens(text: str) -> int:
    """Meant to err high: no tokenizer is loaded, and refs and foreign scripts cost a lot."""
    foreign = len(text.encode()) - len(text.encode("ascii", "ignore"))
    return 2 + math.ceil(len(text) / 2.6 + foreign * 0.7) + 4 * text.count("@")


def fit(items: Sequence[Shown], budget: int, cost: Cost) -> list[Shown]:
    return _Folding(cost).fit(items, budget)


class _Folding:
    def __init__(self, cost: Cost) -> None:
        self._cost = cost
        self._wholes: dict[Shown, int] = {}

    def fit(self, items: Sequence[Shown], budget: int) -> list[Shown]:
        if sum(map(self._whole, items)) <= budget:
            return list(items)
        shut = {item: _shut(item) for item in items}
        spare = budget - sum(map(self._cost, shut.values()))
        if spare < 0:
            return self._in_runs(items, budget)
        # Dialogs and the focus come first. Then the small, which leave more for the large.
        closed = [item for item in items if item.children]
        closed.sort(key=lambda item: (not _is_urgent(item), self._whole(item)))
        for position, item in enumerate(closed):
            others = len(closed) - position - 1
            share = (
                spare
                if not others
                else spare * 3 // 4
                if _is_urgent(item)
                else spare // (others + 1)
            )
            room = share + self._cost(shut[item]) - self._cost(_reopened(item, []))
            if self._whole(item) - self._cost(shut[item]) <= share or share >= _WORTH_OPENING:
                opened = _reopened(item, self.fit(item.children, room))
                spare -= self._whole(opened) - self._cost(shut[item])
                shut[item] = opened
        return list(shut.values())

    def _in_runs(self, items: Sequence[Shown], budget: int) -> list[Shown]:
        """Too many for a line each: show the urgent and the first, and fold runs of the rest."""
        run_cost = max(
            self._cost(_run([item, item])) for item in items[:: max(1, len(items) // 40)]
        )
        room = budget // 3
        kept: dict[Shown, Shown] = {}
        for item in sorted(items, key=lambda item: not _is_urgent(item)):
            if self._cost(_shut(item)) > room:
                break
            [kept[item]] = self.fit([item], room) if _is_urgent(item) else [_shut(item)]
            room -= self._whole(kept[item])
        # A kept item in the middle splits a run in two.
        splits = sum(map(_is_urgent, kept))
        runs = max(1, (budget - budget // 3 + room) // run_cost - splits)
        length = math.ceil((len(items) - len(kept)) / runs)
        result: list[Shown] = []
        pending: list[Shown] = []
        for item in items:
            if pending and (item in kept or len(pending) == length):
                result.append(_run(pending))
                pending = []
            if item in kept:
                result.append(kept[item])
            else:
                pending.append(item)
        return [*result, _run(pending)] if pending else result

    def _whole(self, item: Shown) -> int:
        if item not in self._wholes:
            self._wholes[item] = self._cost(item) + sum(map(self._whole, item.children))
        return self._wholes[item]


def _shut(item: Shown) -> Shown:
    if not item.children:
        return item
    return Shown(item.place, [], True, item.folded + sum(1 for _ in item.walk()) - 1)


def _reopened(item: Shown, children: list[Shown]) -> Shown:
    return Shown(item.place, children, item.has_ref, item.folded)


def _run(items: Sequence[Shown]) -> Shown:
    count = sum(1 for item in items for _ in item.walk())
    return Shown(items[0].place, [], True, count, span=items[-1].place)


def _is_urgent(item: Shown) -> bool:
    nodes = (each.place.node for each in item.walk())
    return any("focused" in node.states or node.role in _URGENT for node in nodes)
