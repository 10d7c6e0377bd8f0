"""The cursor overlay, which is not drawn on Wayland."""

from collections.abc import Sequence

from deskhand.backends.services import Ring
from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Point


class NoMarker:
    async def can_show(self, deadline: Deadline) -> bool:
        return False

    async def show(
        self, centre: Point, rings: Sequence[Ring], seconds: float, deadline: Deadline
    ) -> None:
        """`cursor-overlay enable` has said that nothing will be rendered."""
