"""Listing, awaiting, dismissing and answering notifications."""

from collections.abc import Sequence
from functools import partial

from deskhand.backends.protocol import Listing
from deskhand.core.notifications import Notification, expected_at, not_found
from deskhand.engine.actions.outcome import Outcome, Verify
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.job import Job
from deskhand.engine.policy.real_input import require_headed
from deskhand.engine.polling import NotYet, polling, until
from deskhand.engine.registry import handler
from deskhand.spec.services import (
    AllDismissedReply,
    Coverage,
    DismissAllNotifications,
    DismissedReply,
    DismissNotification,
    ListNotifications,
    NotificationAction,
    NotificationsReply,
    OnNotification,
)
from deskhand.spec.waits import Wait, WaitReply

_CLOSING_MS = 2000
_PARTIAL = "Only notifications posted since monitoring began are known."


@handler
async def list_notifications(job: Job, args: ListNotifications) -> NotificationsReply:
    listing = await _current(job)
    found = _matching(listing, args.app, args.text)[: args.limit]
    notes = [notification.to_json(index) for index, notification in found]
    return {"count": len(notes), "notifications": notes, **_coverage(listing)}


async def wait_for_notification(job: Job, args: Wait) -> WaitReply:
    """Waits for a new one: an old "Download finished" says nothing about this download."""
    app, text = args.app, args.text
    before = {notification for _, notification in _matching(await _current(job), app, text)}

    async def look() -> WaitReply:
        for index, notification in reversed(_matching(await _current(job), app, text)):
            if notification not in before:
                note = notification.to_json(index)
                return {"condition": "notification", "matched": True, "notification": note}
        raise NotYet({"earlier_matches": len(before)})

    return await until(
        look,
        job.deadline,
        "a new notification",
        predicate="notification",
        text_chars=len(text) if text else None,
    )


@handler
async def dismiss_notification(job: Job, args: DismissNotification) -> DismissedReply:
    require_headed(job)
    dismissed: list[Notification] = []

    async def send(outcome: Outcome) -> Verify:
        notification = await _expected(job, args)
        if not notification.matches(args.app):
            raise not_found(f"Notification {args.index} is not from {args.app!r}")
        if not await _dismiss(outcome, notification):
            raise not_found(f"Notification {args.index} was closed or replaced just now")
        dismissed.append(notification)
        return partial(verify, outcome)

    async def verify(outcome: Outcome) -> None:
        if await _lingering(job, dismissed):
            raise outcome.contradicted(
                "The notification server did not report the notification closed",
                "Run list-notifications to see whether it is still there.",
            )
        outcome.verified("notification_closed")

    await perform(job, DesktopSubject(Outcome(job)), send)
    return {"dismissed": dismissed[0].to_json(args.index), "disposition": job.delivery.to_json()}


@handler
async def dismiss_all(job: Job, args: DismissAllNotifications) -> AllDismissedReply:
    require_headed(job)
    reply: AllDismissedReply = {"dismissed_count": 0, "disposition": job.delivery.to_json()}

    async def send(outcome: Outcome) -> Verify:
        nonlocal reply
        listing = await _current(job)
        reply = {**reply, **_coverage(listing)}
        chosen = _matching(listing, args.app)
        for _, notification in chosen:
            await _dismiss(outcome, notification)
        return partial(verify, outcome, chosen)

    async def verify(outcome: Outcome, chosen: list[tuple[int, Notification]]) -> None:
        left = await _lingering(job, [notification for _, notification in chosen])
        failures = [f"Notification {i} is still there" for i, each in chosen if each.id in left]
        reply["dismissed_count"] = len(chosen) - len(failures)
        if failures:
            reply.update({"failures": failures, "failed_count": len(failures)})
        elif chosen:
            outcome.verified("notification_closed")

    await perform(job, DesktopSubject(Outcome(job)), send)
    return reply | {"disposition": job.delivery.to_json()}


@handler
async def notification_action(job: Job, args: NotificationAction) -> ActionResult:
    require_headed(job)

    async def send(outcome: Outcome) -> None:
        notification = await _expected(job, args)
        button = notification.button(args.action)
        route = await job.backend.services.notifications.press(notification, button, job.deadline)
        if not await outcome.send(route):
            raise not_found(f"Notification {args.index} was closed or replaced just now")

    return await perform(job, DesktopSubject(Outcome(job)), send)


async def _current(job: Job) -> Listing:
    return await job.backend.services.notifications.current(job.deadline)


def _matching(
    listing: Listing, app: str | None, text: str | None = None
) -> list[tuple[int, Notification]]:
    numbered = enumerate(listing.notifications, start=1)
    return [(index, each) for index, each in numbered if each.matches(app, text)]


def _coverage(listing: Listing) -> Coverage:
    if listing.known_since is None:
        return {}
    return {"complete": False, "monitoring_since": listing.known_since, "note": _PARTIAL}


async def _expected(job: Job, args: OnNotification[object]) -> Notification:
    listing = await _current(job)
    return expected_at(listing.notifications, args.index, args.expected_app, args.expected_title)


async def _dismiss(outcome: Outcome, notification: Notification) -> bool:
    job = outcome.job
    route = await job.backend.services.notifications.dismiss(notification, job.deadline)
    return await outcome.send(route)


async def _lingering(job: Job, dismissed: Sequence[Notification]) -> set[int]:
    """The ids of those that are still there, once the server has had time to close them."""
    left = {notification.id for notification in dismissed}
    async for _ in polling(job.deadline.at_most(_CLOSING_MS)):
        left &= {notification.id for notification in (await _current(job)).notifications}
        if not left:
            break
    return left
