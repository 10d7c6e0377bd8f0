"""The error for a window whose app gives no answer, which says if the app is stopped."""

from deskhand.core.errors import DeskhandError
from deskhand.core.windows import Window, unresponsive
from deskhand.host import processes


def no_answer_from(window: Window) -> DeskhandError:
    return unresponsive(window.app, window.process, stopped=processes.is_stopped(window.process))
