"""Map a function over tasks, each on a fresh private desktop, on Ray."""

from deskhand.fleet.driver import map
from deskhand.fleet.outcome import Outcome

__all__ = ["Outcome", "map"]
