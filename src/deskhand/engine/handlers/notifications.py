"""Listing, awaiting, dismissing and answering notifications."""

from collections.abc import Sequence

from deskhand.backends.services import Listing
from deskhand.core.errors import Json
from deskhand.core.notifications import Notification, expected_at, not_found
from deskhand.engine.acting.outcome import Outcome
from deskhand.engine.acting.policy import require_headed
from deskhand.engine.job import Handler, Job, polling
from deskhand.engine.waiting import NotYet, until

_CLOSING_MS = 2000
_PARTIAL = "Only notifications posted since monitoring began are known."


async def list_notifications(job: Job) -> Json:
    listing = await _current(job)
    found = _matching(listing, job.args["app"], job.args["text"])[: job.args["limit"]]
    notes = [notification.to_json(index) for index, notification in found]
    return {"count": len(notes), "notifications": notes, **_coverage(listing)}


async def wait_for_notification(job: Job) -> Json:
    """Waits for a new one: an old "Download finished" says nothing about this download."""
    app, text = job.args["app"], job.args["text"]
    before = {notification for _, notification in _matching(await _current(job), app, text)}

    async def look() -> Json:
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


async def dismiss_notification(job: Job) -> Json:
    require_headed(job)
    outcome, index = Outcome(job), job.args["index"]
    async with job.lease.held(job.deadline):
        notification = await _expected(job)
        if not notification.matches(job.args["app"]):
            raise not_found(f"Notification {index} is not from {job.args['app']!r}")
        if not await _dismiss(outcome, notification):
            raise not_found(f"Notification {index} was closed or replaced just now")
        if await _lingering(job, [notification]):
            raise outcome.contradicted(
                "The notification server did not report the notification closed",
                "Run list-notifications to see whether it is still there.",
            )
    outcome.verified("notification_closed")
    return {"dismissed": notification.to_json(index), "disposition": job.delivery.to_json()}


async def dismiss_all_notifications(job: Job) -> Json:
    require_headed(job)
    outcome = Outcome(job)
    async with job.lease.held(job.deadline):
        listing = await _current(job)
        chosen = _matching(listing, job.args["app"])
        for _, notification in chosen:
            await _dismiss(outcome, notification)
        left = await _lingering(job, [notification for _, notification in chosen])
    failures = [f"Notification {index} is still there" for index, each in chosen if each.id in left]
    if chosen and not failures:
        outcome.verified("notification_closed")
    return {
        "dismissed_count": len(chosen) - len(failures),
        "disposition": job.delivery.to_json(),
        **({"failures": failures, "failed_count": len(failures)} if failures else {}),
        **_coverage(listing),
    }


async def notification_action(job: Job) -> Json:
    require_headed(job)
    outcome = Outcome(job)
    async with job.lease.held(job.deadline):
        notification = await _expected(job)
        button = notification.button(job.args["action"])
        route = await job.backend.services.notifications.press(notification, button, job.deadline)
        if not await outcome.send(route):
            raise not_found(f"Notification {job.args['index']} was closed or replaced just now")
    return outcome.to_json()


async def _current(job: Job) -> Listing:
    return await job.backend.services.notifications.current(job.deadline)


def _matching(
    listing: Listing, app: str | None, text: str | None = None
) -> list[tuple[int, Notification]]:
    numbered = enumerate(listing.notifications, start=1)
    return [(index, each) for index, each in numbered if each.matches(app, text)]


def _coverage(listing: Listing) -> Json:
    if listing.known_since is None:
        return {}
    return {"complete": False, "monitoring_since": listing.known_since, "note": _PARTIAL}


async def _expected(job: Job) -> Notification:
    listing, args = await _current(job), job.args
    return expected_at(
        listing.notifications, args["index"], args["expected_app"], args["expected_title"]
    )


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


HANDLERS: dict[str, Handler] = {
    "list-notifications": list_notifications,
    "dismiss-notification": dismiss_notification,
    "dismiss-all-notifications": dismiss_all_notifications,
    "notification-action": notification_action,
}
