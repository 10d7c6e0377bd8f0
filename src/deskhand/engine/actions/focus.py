"""Window focus: bringing a window to the front, and proving that real input reaches it."""

from deskhand.backends.protocol import Recipient
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.geometry import Point
from deskhand.core.keys import Combo, parse_combo
from deskhand.core.tree import descend
from deskhand.core.windows import Window, lost_keyboard, require_unblocked
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.job import Job
from deskhand.engine.observe.surfaces import sibling_windows, surfaces_with_popups
from deskhand.engine.polling import comes_true, polling

MANAGER_MS = 2000


async def has_focus(job: Job, window: Window) -> bool:
    return await has_keyboard(job, await job.backend.directory.refresh(window, job.deadline))


async def has_keyboard(job: Job, now: Window) -> bool:
    """For a window that has just been read. A popup menu has it for as long as it is open."""
    if now.bounds_withheld and now.kind != "menu":
        return await _claim_holds(job, now)
    return now.kind == "menu" or (now.focused and not now.minimized)


async def _claim_holds(job: Job, window: Window) -> bool:
    """Where only apps tell who has the keyboard. Menus lead them to say the wrong thing."""
    directory, deadline = job.backend.directory, job.deadline.at_least(MANAGER_MS)
    every = await directory.windows(await directory.apps(deadline), deadline)
    has_rival = any(each.focused and each.id != window.id for each in every)
    if window.focused != has_rival:
        return window.focused
    surfaces = await surfaces_with_popups(job, window, deadline)
    if has_rival:
        # A window may call itself active for a menu that the compositor did not let open.
        return any("focused" in n.states for each in surfaces[:1] for n in descend(each.tree.root))
    # Or inactive while its menu is open. That would close if the keyboard went elsewhere.
    return any(each.kind == "menu" for each in surfaces)


async def press_in(job: Job, to: Recipient, *keys: Combo | str) -> None:
    for key in keys:
        await _require_keyboard(job, to)
        combo = parse_combo(key) if isinstance(key, str) else key
        await job.backend.input.press(combo, job.deadline, to)


async def type_in(job: Job, to: Recipient, text: str) -> None:
    await _require_keyboard(job, to)
    await job.backend.input.type(text, job.deadline, to)


async def _require_keyboard(job: Job, to: Recipient) -> None:
    """Where the back end cannot check as it sends, as shortly before as may be."""
    is_checked = job.backend.input.channel.checks_focus
    if not is_checked and isinstance(to, Window) and not await has_focus(job, to):
        raise lost_keyboard()


async def focused_sibling(job: Job, window: Window) -> Window | None:
    """The window of its app that has the keyboard, once any has. A dialog may just have closed."""
    async for _ in polling(Deadline(MANAGER_MS)):
        for each in await sibling_windows(job, window, Deadline(MANAGER_MS)):
            if each.focused and not each.minimized:
                return each
    return None


async def bring_forward(outcome: Outcome, window: Window) -> Window:
    job = outcome.job
    if not await has_focus(job, window):
        await job.backend.screen.arrange(window, "focus", job.deadline)
        if not await comes_true(lambda: has_focus(job, window), MANAGER_MS):
            # A dialog may have opened meanwhile.
            require_unblocked(await job.backend.directory.refresh(window, job.deadline))
            raise not_active(window, "The window manager did not give it the focus; try again.")
        outcome.step("window_focus")
    return await job.backend.directory.refresh(window, job.deadline)


async def require_on_top(outcome: Outcome, window: Window, point: Point) -> None:
    job = outcome.job
    # A window that was just raised or restored may still be on its way.
    reaches = job.backend.input.reaches
    if not await comes_true(lambda: reaches(window, point, job.deadline), MANAGER_MS // 4):
        raise covered(f"At {point.x},{point.y}, {window.title!r} is covered or off the screen")
    if unseen := job.backend.input.channel.unseen:
        outcome.details["cover_unchecked"] = list(unseen)


async def require_placed(job: Job, window: Window) -> None:
    """Where the compositor withholds a window's place, its back end's refusal says so."""
    if window.bounds_withheld:
        await job.backend.input.reaches(window, Point(0, 0), job.deadline)


def covered(message: str, occluder: str | None = None) -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        message,
        "Nothing was clicked. Move what is in the way, or use `screenshot` and `mouse-click`.",
        kind=Kind.POINTER_HIT_UNPROVEN,
        occluder=occluder,
    )


def not_active(window: Window, suggestion: str) -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        f"The window {window.title!r} does not have the keyboard focus",
        suggestion,
        cause="frame_not_active",
    )
