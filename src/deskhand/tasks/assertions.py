"""Judging assertions. Each look returns None if one holds, or else what is so instead."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.fs.disk import Disk
from deskhand.fs.tree import FileTree, join, sha256
from deskhand.spec.apps import ListWindows
from deskhand.spec.observation import Get, Is
from deskhand.tasks import plan
from deskhand.tasks.commands import (
    looks,
    only,
    query_for,
    states_of,
    subject_of,
    windows_of,
)
from deskhand.tasks.port import Port
from deskhand.tasks.scopes import Scopes

# An app may take a moment to write a file.
AFTER_UI_MS = 5000
_SHOWN_CHARACTERS = 200
_ABSENCES = (Code.ELEMENT_NOT_FOUND, Code.WINDOW_NOT_FOUND, Code.APP_NOT_FOUND)
_PASSING = (*_ABSENCES, Code.TIMEOUT, Code.APP_UNRESPONSIVE, Code.STALE_REF)


class Instead(NamedTuple):
    # This is journaled, so it has no control's value and no file's content.
    words: str
    observed: object = None


def admit(checks: Iterable[plan.Check], scopes: Scopes, port: Port) -> None:
    for check in checks:
        if isinstance(check, plan.UiCheck):
            scopes.require_app(check.app, "ui.read")
            port.check(ListWindows(app=check.app))
            if isinstance(check, plan.ElementCheck):
                port.check(Get(ref_id=check.target, within=check.within))
        else:
            scopes.path(check.path, "fs.read")


def require(check: plan.Check, disk: Disk, scopes: Scopes, port: Port, wait_ms: int = 0) -> None:
    """`wait_ms` is for an assertion on files that has no time of its own."""
    if isinstance(check, plan.UiCheck):
        require_on_desktop([check], port)
        return

    def look() -> Instead | None:
        disk.forget()
        return look_at_files(check, disk, scopes)

    _await(check, look, wait_ms if check.timeout_ms is None else check.timeout_ms)


def require_on_desktop(checks: Iterable[plan.Check], port: Port) -> None:
    for check in checks:
        assert isinstance(check, plan.UiCheck)
        _await(check, partial(_look_at_desktop, check, port), check.timeout_ms)


def hold_now(checks: Iterable[plan.Check], port: Port) -> bool:
    """Of assertions on the desktop."""
    return all(isinstance(c, plan.UiCheck) and not _look_at_desktop(c, port) for c in checks)


def _await(check: plan.Check, look: Callable[[], Instead | None], wait_ms: int) -> None:
    for _ in looks(Deadline(wait_ms)):
        if (instead := look()) is None:
            return
    assert instead
    raise DeskhandError(
        Code.ACTION_FAILED,
        failure_of(check, instead),
        "Correct the step or the assertion.",
        kind=Kind.ASSERTION_FAILED,
        assertion=check.kind,
        observed=instead.observed,
    )


def failure_of(check: plan.Check, instead: Instead) -> str:
    subject = subject_of(check) if isinstance(check, plan.UiCheck) else check.path
    return f"The assertion {check.kind} does not hold of {subject!r}: {instead.words}"


def look_at_files(check: plan.AnyFileCheck, tree: FileTree, scopes: Scopes) -> Instead | None:
    path = scopes.path(check.path, "fs.read")
    stamp = tree.stamp(path)
    if isinstance(check, plan.PathAbsent):
        return Instead("it exists") if stamp else None
    if stamp is None:
        return Instead("it does not exist")
    if isinstance(check, plan.PathExists):
        return None
    if stamp.kind != (needed := "folder" if isinstance(check, plan.FileCount) else "file"):
        return Instead(f"it is not a {needed}")
    if isinstance(check, plan.FileContent):
        return _look_at_content(check, tree, path, stamp.size)
    named = (join(path, name) for name in tree.names(path) if fnmatchcase(name, check.pattern))
    count = sum(each.kind != "folder" for each in map(tree.stamp, named) if each)
    return None if count == check.equals else Instead(f"it has {count} files", count)


def _look_at_content(
    check: plan.FileContent, tree: FileTree, path: str, size: int
) -> Instead | None:
    if check.equals is not None:
        wanted = check.equals.encode(errors="surrogateescape")
        if size != len(wanted) or b"".join(tree.chunks(path)) != wanted:
            return Instead(f"its {size} bytes are not the {len(wanted)} that were expected")
    if check.contains and not _contains(tree, path, check.contains):
        return Instead("it does not contain that text")
    if check.sha256 and (found := sha256(tree, path)) != check.sha256.lower():
        return Instead("its hash differs", found)
    return None


def _contains(tree: FileTree, path: str, text: str) -> bool:
    wanted, seen = text.encode(errors="surrogateescape"), b""
    for chunk in tree.chunks(path):
        seen = seen[-len(wanted) :] + chunk
        if wanted in seen:
            return True
    return False


def _look_at_desktop(check: plan.AnyUiCheck, port: Port) -> Instead | None:
    try:
        if isinstance(check, plan.ElementCheck):
            return _look_at_element(check, port)
        return _look_at_windows(check, port)
    except DeskhandError as error:
        if error.code not in _PASSING:
            raise
        gone = error.code in _ABSENCES and isinstance(check, plan.UiAbsent | plan.WindowAbsent)
        return None if gone else Instead(error.message)


def _look_at_element(check: plan.ElementCheck, port: Port) -> Instead | None:
    query = query_for(port, check)
    if isinstance(check, plan.UiState):
        found = port.run(
            Is(
                ref_id=query.ref_id,
                within=query.within,
                app=query.app,
                window_id=query.window_id,
                timeout_ms=0,
                property=check.state,
            )
        )
        if not found["applicable"]:
            return Instead(f"it cannot be {check.state}")
        holds = found["result"] == check.equals
        return None if holds else Instead(f"it is {'' if found['result'] else 'not '}{check.state}")
    try:
        states = states_of(port, query)
    except DeskhandError as error:
        if error.code is not Code.AMBIGUOUS_TARGET or isinstance(check, plan.UiValue):
            raise
        states = []
    if not isinstance(check, plan.UiValue):
        if ("hidden" in states) == isinstance(check, plan.UiAbsent):
            return None
        return Instead("it is hidden" if "hidden" in states else "it is there")
    if "secure" in states:
        return Instead("a secure field is never read")
    read = port.run(query.replace(property="value"))
    if read["value"] is None:
        read = port.run(query.replace(property="text"))
    value = str(read["value"] or "")
    holds = value == check.equals and not read.get("truncated")
    return None if holds else Instead("it has another value", value[:_SHOWN_CHARACTERS])


def _look_at_windows(check: plan.UiCheck, port: Port) -> Instead | None:
    found = windows_of(port, check)
    if isinstance(check, plan.WindowAbsent):
        return Instead("it is open") if found else None
    if not found:
        return Instead("there is no such window")
    if not isinstance(check, plan.WindowRect):
        return None
    bounds = only(found).get("bounds")
    if bounds is None:
        return Instead("its place is not known")
    wanted = (check.x, check.y, check.width, check.height)
    pairs = zip(wanted, (bounds["x"], bounds["y"], bounds["width"], bounds["height"]), strict=True)
    fits = all(value is None or abs(real - value) <= check.tolerance for value, real in pairs)
    return None if fits else Instead("it has another place or size", bounds)
