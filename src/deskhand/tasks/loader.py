"""The plan loader: from plain values to a plan, with mistakes explained in the plan's terms."""

import re
from difflib import get_close_matches
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from deskhand.core.errors import DeskhandError, invalid
from deskhand.tasks.plan import FORMAT_VERSION, Plan

T = TypeVar("T")

_NOUNS = {
    "str": "text",
    "int": "a whole number",
    "bool": "true or false",
    "array": "a list",
    "object": "keys and values",
    "null": "nothing",
}


def plan_from(fields: Any, name: str) -> Plan:
    """`name` says in messages where the plan came from."""
    version = str(fields.get("version", FORMAT_VERSION)) if isinstance(fields, dict) else None
    if version not in (None, str(FORMAT_VERSION)):
        raise invalid(
            f"{name} is in plan format {version}, and this deskhand reads format {FORMAT_VERSION}",
            "Upgrade deskhand, or leave `version` out.",
        )
    plan = shaped(fields, Plan, name)
    steps = {}
    for position, step in enumerate(plan.steps, 1):
        step_id = step.id or str(position)
        if step_id in steps:
            raise invalid(
                f"{name}, at steps[{position - 1}]: an earlier step has the id {step_id!r}",
                "Give each step an id of its own. One without is known by its position.",
            )
        steps[step_id] = step if step.id else replace(step, id=step_id)
    return replace(plan, steps=tuple(steps.values()))


def shaped(fields: Any, shape: type[T], name: str) -> T:
    try:
        return msgspec.convert(fields, shape, strict=False)
    except msgspec.ValidationError as failure:
        raise _explained(str(failure), fields, shape, name) from None
    except UnicodeEncodeError:
        raise invalid(f"{name} has a key or a number that is not valid Unicode") from None


def _explained(report: str, fields: Any, shape: type, name: str) -> DeskhandError:
    problem, _, place = report.removesuffix("`").rpartition(" - at `$")
    problem, place = (problem, place.lstrip(".")) if problem else (report, "")
    known = _choices(fields, shape, place)
    advice = "Correct it there, and run the command again."
    unknown = re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL)
    if wrong := unknown or re.fullmatch(r"Invalid (?:enum )?value '(.*)'", problem):
        problem = f"unknown {'key' if unknown else 'value'} {wrong[1][:80]!r}"
        if close := get_close_matches(wrong[1][:80].lower(), known, n=1, cutoff=0.5):
            problem += f"; did you mean {close[0]!r}?"
        advice = f"It may be one of: {', '.join(known)}."
    elif missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        problem = f"the key {missing[1]!r} is missing"
    else:
        problem = re.sub(r"`(\w+)(?: \| null)?`", lambda m: _NOUNS.get(m[1], m[0]), problem)
        problem = problem[0].lower() + problem[1:]
    where = f"{name}, at {place}" if place else name
    return invalid(f"{where}: {problem}", advice, place=place or None)


def _choices(value: Any, shape: type, place: str) -> list[str]:
    """The keys or the values that the format allows at a place such as `steps[2].kind`."""
    from msgspec import inspect

    expected: Any = inspect.type_info(shape)
    for part in [*re.findall(r"[^.\[\]]+", place), None]:
        if isinstance(expected, inspect.UnionType):
            tagged = {getattr(each, "tag", None): each for each in expected.types}
            if part == "kind":
                return list(map(str, tagged))
            kind = value.get("kind") if isinstance(value, dict) else None
            expected = tagged.get(str(kind), expected)
        members = {each.encode_name: each.type for each in getattr(expected, "fields", ())}
        if part is None:
            return [*members, *getattr(expected, "values", ())]
        if part in members:
            expected, value = members[part], value[part]
        elif part.isdecimal() and isinstance(value, list):
            expected, value = getattr(expected, "item_type", None), value[int(part)]
    return []
