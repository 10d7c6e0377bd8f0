"""Being told what a person does in one app. Only `record` needs it, so it is no part of Backend."""

import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager

from deskhand.core.errors import Code, DeskhandError
from deskhand.core.recording import Signal
from deskhand.core.windows import Window

# Called on the event loop. None says only that the app may look different now.
Report = Callable[[Signal | None], None]
# It watches the window's app while it is entered, and yields why input cannot be seen, if so.
Watch = Callable[[Window, Report], AbstractAsyncContextManager[str | None]]


def watcher(env: Mapping[str, str]) -> Watch:
    if sys.platform != "linux":
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"deskhand cannot see a person's clicks and typing on {sys.platform}",
            "Record on Linux, or write the plan with locators from `snapshot`.",
        )
    from deskhand.backends.linux.watching import watching

    return lambda window, report: watching(env, window, report)
