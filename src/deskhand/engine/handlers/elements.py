"""Actions on one element."""

from collections.abc import Awaitable, Callable
from functools import partial

from deskhand.core.edits import is_insertion, is_number, parse_number
from deskhand.core.errors import invalid
from deskhand.core.tree import Node
from deskhand.core.vocabulary import CHECKABLE
from deskhand.engine.acting import Attempt, Planner, act
from deskhand.engine.job import Handler
from deskhand.engine.texts import whole_value


def _invoke(attempt: Attempt, action: str) -> Planner:
    job = attempt.job
    return lambda: job.backend.actor.invoke(attempt.element, action, job.deadline)


async def click(attempt: Attempt) -> None:
    await attempt.deliver(_invoke(attempt, "Click"))


async def toggle(attempt: Attempt) -> None:
    await _set_checked(attempt, "checked" not in attempt.node.states)


async def _set_checked(attempt: Attempt, wanted: bool) -> None:
    node = attempt.node
    if node.role not in CHECKABLE and "Toggle" not in node.actions and "checked" not in node.states:
        raise attempt.unsupported("it has no on and off")

    async def holds(now: Node) -> bool:
        return ("checked" in now.states) == wanted and "indeterminate" not in now.states

    if await holds(node):
        attempt.skip("Action.DoAction")
        return
    if node.role == "radiobutton" and not wanted:
        raise attempt.unsupported("a radio button is turned off by checking another")
    await attempt.deliver(_invoke(attempt, "Toggle"), _invoke(attempt, "Click"))
    await attempt.read_back(holds, "element_state")


async def type_(attempt: Attempt) -> None:
    job, text = attempt.job, attempt.job.args["text"]
    if "TypeText" not in attempt.node.actions:
        raise attempt.unsupported("it is not editable")
    if not text:
        attempt.skip("EditableText.InsertText")
        return
    before, _ = await whole_value(job, attempt.element, job.deadline)
    await attempt.deliver(
        lambda: job.backend.actor.insert_text(attempt.element, text, job.deadline)
    )
    await _read_value_back(attempt, lambda after: is_insertion(before or "", text, after or ""))


async def set_value(attempt: Attempt) -> None:
    await _replace(attempt, attempt.job.args["value"])


async def _replace(attempt: Attempt, text: str) -> None:
    job, node = attempt.job, attempt.node
    actor = job.backend.actor
    if "SetValue" not in node.actions:
        raise attempt.unsupported("it is not editable")
    if node.role in ("slider", "incrementor") and (text or node.role == "slider"):
        number = parse_number(text)
        if number is None:
            raise invalid(f"The value of {attempt.subject} must be a number")
        await attempt.deliver(lambda: actor.set_number(attempt.element, number, job.deadline))
        await _read_value_back(attempt, lambda after: is_number(after, number))
    else:
        await attempt.deliver(lambda: actor.set_text(attempt.element, text, job.deadline))
        await _read_value_back(attempt, lambda after: (after or "") == text)


async def _read_value_back(attempt: Attempt, is_right: Callable[[str | None], bool]) -> None:
    async def holds(_: Node) -> bool:
        return is_right((await whole_value(attempt.job, attempt.element, attempt.job.deadline))[0])

    await attempt.read_back(holds, "element_value")
    if attempt.details["verification_scope"] == "element_value":
        # The field shows it. Whether the app has taken it from there, nothing can tell.
        attempt.details["application_commit"] = "not_verified"


_ACTIONS: dict[str, Callable[[Attempt], Awaitable[None]]] = {
    "click": click,
    "type": type_,
    "set-value": set_value,
    "clear": partial(_replace, text=""),
    "toggle": toggle,
    "check": partial(_set_checked, wanted=True),
    "uncheck": partial(_set_checked, wanted=False),
}
HANDLERS: dict[str, Handler] = {
    name: partial(act, perform=perform) for name, perform in _ACTIONS.items()
}
