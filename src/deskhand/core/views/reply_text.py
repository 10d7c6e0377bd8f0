"""The text form of a reply that shows no tree: a line for each window, app or field.

Whatever came from an app is inside quotes. The client loads this, so it imports little.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from deskhand.core.errors import ErrorJson
from deskhand.core.json_text import inert
from deskhand.core.replies import AppJson, WindowJson

_NOTES = ("suggestion", "note")
# They guard programs against a reused pid, or repeat the request.
_UNSAID = frozenset({"process_instance", "ref"})
_UNSAID_DETAILS = frozenset({"kind", "after_action", "retryable", "last_report"})
_WINDOW_KEYS = frozenset({"id", "title", "app_name", "pid", "bounds", "visible", "accessible"})


def reply_text(command: str, data: object) -> str:
    """A reply that is text already stays as it is."""
    if isinstance(data, str):
        return data
    return "\n".join(_FORMS.get(command, _fields)(data)) or "none"


def error_lines(error: ErrorJson) -> Iterator[str]:
    yield f"{error['code']}, {error['disposition']['delivery']}: {_one_line(error['message'])}"
    details = {k: v for k, v in error.get("details", {}).items() if k not in _UNSAID_DETAILS}
    yield from (f"{key}: {_value(value)}" for key, value in details.items())
    if "suggestion" in error:
        yield f"# {_one_line(error['suggestion'])}"


def _fields(data: object) -> Iterator[str]:
    """The form of every reply that has none of its own."""
    if not isinstance(data, Mapping):
        yield from map(_item, data if isinstance(data, list) else [data])
        return
    for key, value in data.items():
        if isinstance(value, list) and any(isinstance(each, Mapping | list) for each in value):
            yield f"{key}:"
            yield from (f" {_item(each)}" for each in value)
        elif key == "disposition":
            yield f"delivery: {value['delivery']}"
        elif key not in _UNSAID and key not in _NOTES:
            yield f"{key}: {_item(value)}"
    yield from (f"# {_one_line(data[key])}" for key in _NOTES if data.get(key))


def _item(value: Any) -> str:
    if not isinstance(value, dict) or not value:
        return _value(value)
    if value.keys() >= _WINDOW_KEYS - {"bounds"}:
        window: Any = value
        return _window(window)
    return " ".join(f"{_key(k)}={_value(v)}" for k, v in value.items() if k not in _UNSAID)


def _window(window: WindowJson) -> str:
    words = [window["id"], _value(window["title"]), f"app={_value(window['app_name'])}"]
    words.append(f"pid={window['pid']}")
    if area := window.get("bounds"):
        words.append(f"at {area['x']:g},{area['y']:g} {area['width']:g}x{area['height']:g}")
    return " ".join([*words, *_marks(window, _WINDOW_KEYS)])


def _app(app: AppJson) -> str:
    words = [_value(app["name"]), f"pid={app['pid']}", app["presentation"]]
    return " ".join([*words, *_marks(app, frozenset({"name", "pid", "presentation"}))])


def _marks(fields: Mapping[str, object], said: frozenset[str]) -> Iterator[str]:
    for key, value in fields.items():
        if key == "accessible":
            yield from () if value else ["no-tree"]
        elif value is not False and key not in said | _UNSAID:
            yield key.removeprefix("is_") if value is True else f"{key}={_value(value)}"


def _headed(head: str, data: Mapping[str, object], *said: str) -> Iterator[str]:
    yield head
    yield from _fields({key: value for key, value in data.items() if key not in said})


def _launch(data: Any) -> Iterator[str]:
    opened = _window(data["window"]) if "window" in data else f"pid={data['pid']}, no window"
    head = f"launch: {data['disposition']['delivery']}, {opened}"
    yield from _headed(head, data, "app", "pid", "window", "disposition", "diff")
    yield from [data["diff"]] if "diff" in data else ()


def _focus(data: Any) -> Iterator[str]:
    yield f"focus-window: {data['disposition']['delivery']}, {_window(data['focused'])}"


def _wait(data: Any) -> Iterator[str]:
    if "waited_ms" in data:
        yield f"waited {data['waited_ms']} ms"
        return
    ref = f" {data['ref']}" if str(data.get("ref")).startswith("@") else ""
    head = f"found{ref} after {data.get('elapsed_ms', 0)} ms"
    yield from _headed(head, data, "found", "elapsed_ms", "snapshot_id", "predicate", "observed")


def _property(data: Any) -> Iterator[str]:
    key = "result" if "result" in data else "value"
    rest = {k: v for k, v in data.items() if (k, v) != ("applicable", True)}
    answer = _item(data[key])
    if rest.pop("tick_unknown", False):
        answer = "unknown (its app reports no tick, and may draw one; `screenshot` shows it)"
        rest.pop("applicable", None)
    yield from _headed(f"{data['property']}: {answer}", rest, "property", key)


def _table(data: Any) -> Iterator[str]:
    """A line for each row that has content, after its number."""
    size = f"{data['rows']} rows, " if data["rows"] is not None else ""
    used = f", in use {data['used_range'] or 'nothing'}" if "used_range" in data else ""
    yield f"cells {data['range'] or 'none'} of {size}{data['columns']} columns{used}"
    if "headers" in data:
        yield " ".join(["headers:", *map(_value, data["headers"])])
    first = int(found[0]) if (found := re.search(r"\d+", data["range"] or "")) else 1
    for number, row in enumerate(data.get("displayed", data["cells"]), first):
        last = max((index for index, text in enumerate(row) if text), default=-1)
        mark = " selected" if number in data["selected_rows"] else ""
        if last >= 0 or mark:
            yield " ".join([f"{number}{mark}:", *map(_value, row[: last + 1])])
    if "formulas" in data:
        yield " ".join(["formulas:", *(f"{k} {_value(v)}" for k, v in data["formulas"].items())])
    yield from _remarks(data)


def _locate(data: Any) -> Iterator[str]:
    yield f"count: {data['count']}"
    yield from (f" {match['line']}" for match in data["matches"])
    yield from (f"similar: {line}" for line in data.get("similar", ()))
    yield from _remarks(data)


def _read(data: Any) -> Iterator[str]:
    yield f"characters {data['start']} to {data['end']} of {data['total_chars']}"
    yield from map(_value, data["text"].split("\n"))
    yield from _remarks(data)


def _guide(data: Any) -> Iterator[str]:
    """It is our own text, and needs no quotes."""
    yield data["content"].rstrip()


def _remarks(data: Any) -> Iterator[str]:
    if data.get("element", {}).get("partial"):
        yield f"element: {_item(data['element'])}"
    yield from _fields(
        {key: data[key] for key in ("complete", *_NOTES) if data.get(key, True) is not True}
    )


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _value(key)


def _value(value: object) -> str:
    return inert(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _one_line(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


_FORMS: dict[str, Callable[[Any], Iterator[str]]] = {
    "focus-window": _focus,
    "get": _property,
    "is": _property,
    "launch": _launch,
    "list-apps": lambda data: map(_app, data["apps"]),
    "locate": _locate,
    "read": _read,
    "skills get": _guide,
    "table": _table,
    "wait": _wait,
}
