"""choose-file: answering a file dialog, with a tree or without.

The path goes into the dialog's name field, which takes a whole one in every toolkit's dialog. An
app's own may have a field for the folder as well. Since a key then accepts the dialog, nothing is
sent to one that may be asking something else.
"""

import asyncio
import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import PurePath

from deskhand.backends.protocol import Element, FileDialog, Route
from deskhand.core.deadline import Deadline
from deskhand.core.edits import has_controls
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.keys import SELECT_ALL, Combo, parse_keys
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import OUT_OF_SIGHT
from deskhand.core.windows import Window, narrow
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.focus import MANAGER_MS, bring_forward, has_focus, not_active, press_in
from deskhand.engine.actions.keyboard import (
    input_method_caveat,
    keys_route,
    require_keys,
    send_text,
    take_focus,
)
from deskhand.engine.actions.outcome import Outcome, physical_route
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import save_in
from deskhand.engine.observe.scope import guest_windows, windows_in_scope
from deskhand.engine.observe.surfaces import sibling_windows, window_surface
from deskhand.engine.policy.real_input import allows_real_input, input_label, require_real_input
from deskhand.engine.polling import comes_true, polling
from deskhand.engine.registry import handler
from deskhand.spec.actions import ChooseFile

# How the title of a file dialog starts a word, for one that its toolkit does not mark.
_TITLE_WORDS = re.compile(
    r"\b(open|save|export|import|attach|upload|file|folder|director|öffnen|speichern|datei|ordner"
    r"|ouvrir|enregistrer|fichier|dossier|abrir|guardar|salvar|archivo|arquivo|apri|salva|opslaan"
    r"|otwórz|zapisz|откр|сохран|файл)|打开|保存|開く|ファイル|文件|열기|저장",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(
    r"(file ?name|dateiname|nom d[eu] fichier|nombre del? archivo|nome d\w+ (file|arquivo)"
    r"|bestandsnaam|nazwa pliku|имя файла|文件名|ファイル名|파일 이름)\W*",
    re.IGNORECASE,
)
_NAME = re.compile(rf"{_FILE_NAME.pattern}|(name|nom|nombre|nome|naam|nazwa|имя)\W*", re.IGNORECASE)
# A question such as "Save changes?" is smaller.
_LEAST_WIDTH, _LEAST_HEIGHT = 400, 280
_FIELDS = ("textfield", "combobox")
_LISTS = ("table", "outline", "listbox", "list")
# A dialog completes a name, and enables its button, on timers of up to 150 ms that nothing shows.
_TIMERS_SECONDS = 0.35
_NEXT_KEY_MS = 700
_FOLDER = "is a folder"
_BY_ID = (
    "If it is open, here or in another process, name it with --window-id; `list-windows` shows it."
)
_BY_KEYS = "If this is the one, `type-text` the path into it, and `press return`."
_BY_STEPS = " Or go to the folder in it, `type` the name, and `click` its button."


@handler
async def choose_file(job: Job, args: ChooseFile) -> ActionResult:
    path = args.path
    kind = _kind_of(path, job.backend.directory.as_seen)
    # Without the lease, since the dialog may still be opening.
    window, dialog = await _find(job, args)
    job.window = window

    async def send(outcome: Outcome) -> None:
        if window.address is None:
            await require_real_input(job, "A file dialog with no tree")
        if allows_real_input(job):
            await bring_forward(outcome, window)
        known = {each.id for each in await _windows_around(job, window, job.deadline)}
        if kind == _FOLDER or (dialog.is_proven and window.address is None):
            await _show_a_folder(outcome, window)
        if window.address:
            await _fill(outcome, window, dialog, path)
        else:
            await _type(outcome, window, path)
            await asyncio.sleep(_TIMERS_SECONDS)
        await _accept(outcome, window, dialog, known, kind)

    outcome = Outcome(job)
    outcome.more["target"] = {"kind": "window", "id": window.id, "title": window.title}
    return await perform(job, DesktopSubject(outcome, window), send)


def _kind_of(path: str, as_seen: Callable[[str], str]) -> str:
    if not os.path.isabs(path):
        raise invalid("The path is not absolute", "Give it from the root of the file system.")
    if has_controls(path):
        raise invalid("The path has a control character, which a dialog would take for a key")
    if not os.path.isdir(as_seen(folder := os.path.dirname(path))):
        raise invalid(f"The folder {folder!r} does not exist", "Create it, or choose another.")
    if os.path.isdir(as_seen(path)):
        return _FOLDER
    return "is a file" if os.path.exists(as_seen(path)) else "does not exist"


async def _find(job: Job, args: ChooseFile) -> tuple[Window, FileDialog]:
    async for _ in polling(job.deadline):
        deadline = job.deadline.at_least(MANAGER_MS)
        windows = [w for w in await windows_in_scope(job, args.scope, deadline) if w.kind != "menu"]
        found = {}
        for window in windows:
            try:
                if dialog := await _as_file_dialog(job, window, is_named=bool(args.window_id)):
                    found[window] = dialog
            except DeskhandError as error:
                # It may be busy opening, or have closed.
                if error.code not in (Code.WINDOW_NOT_FOUND, Code.APP_UNRESPONSIVE):
                    raise
        chosen = narrow(list(found), lambda each: each.focused, lambda each: each.handle)
        if len(chosen) > 1:
            raise DeskhandError(
                Code.AMBIGUOUS_TARGET,
                f"{len(chosen)} file dialogs are open",
                "Pass one of the candidates' ids as --window-id.",
                candidates=[each.to_json() for each in chosen],
            )
        if chosen and _is_ready(chosen[0]):
            return chosen[0], found[chosen[0]]
    raise DeskhandError(
        Code.WINDOW_NOT_FOUND,
        f"No window of {windows[0].app if windows else args.scope} is known to be a file dialog "
        "that takes input",
        f"Open it first, and answer any dialog over it. {_BY_KEYS if args.window_id else _BY_ID}",
        candidates=[each.to_json() for each in windows],
    )


async def _as_file_dialog(job: Job, window: Window, *, is_named: bool) -> FileDialog | None:
    if window.blocked_by is not None:
        return None
    reader, deadline = job.backend.reader, job.deadline.at_least(READ_BACK_MS)
    dialog = await reader.file_dialog(window, deadline)
    if dialog.is_proven:
        return dialog
    size = window.bounds
    is_small = size and (size.width < _LEAST_WIDTH or size.height < _LEAST_HEIGHT)
    if is_small or (window.kind == "window" and not is_named):
        return None
    is_likely = is_named or _TITLE_WORDS.search(window.title)
    if window.address is None:
        return dialog if is_likely else None
    if window.kind == "window" and len(await sibling_windows(job, window, deadline)) == 1:
        return None
    nodes = list(descend((await reader.read(window, deadline)).root))
    has_list = any(node.role in _LISTS for node in nodes)
    return dialog if has_list and (is_likely or _asks_for_a_file(nodes)) else None


def _asks_for_a_file(nodes: list[Node]) -> bool:
    """The focus is in a field for a file's name, and a button opens or saves."""
    fields = (n for n in nodes if n.role in _FIELDS and "focused" in n.states)
    is_asked = any(_FILE_NAME.fullmatch(each.known_as) for each in fields)
    return is_asked and bool(_accept_buttons(nodes))


def _accept_buttons(nodes: Iterable[Node]) -> list[Node]:
    shown = (each for each in nodes if each.role == "button" and "hidden" not in each.states)
    return [each for each in shown if _TITLE_WORDS.match(each.name)]


async def _windows_around(job: Job, window: Window, deadline: Deadline) -> list[Window]:
    """The question that follows may come from a plug-in's process."""
    directory = job.backend.directory
    own = [app for app in await directory.apps(deadline) if app.process == window.process]
    guests = await guest_windows(directory, own, deadline)
    return await sibling_windows(job, window, deadline) + guests


def _is_ready(window: Window) -> bool:
    """A dialog may be in the tree before it is on the screen, where keys can reach it."""
    return window.handle is not None or window.focused


async def _show_a_folder(outcome: Outcome, window: Window) -> None:
    """While it shows recent files, a dialog may take no path, or its app may drop the answer.

    They may also load late, which empties the field. Without a tree that would go unseen.
    """
    await _press(outcome, window, *parse_keys("alt+home"))
    await asyncio.sleep(_TIMERS_SECONDS)


async def _fill(outcome: Outcome, window: Window, dialog: FileDialog, path: str) -> None:
    name = await _name_field(outcome, window, dialog)
    if not dialog.is_proven and not _is_folder(outcome.job, path):
        others = await _fields(outcome, window)
        others = [each for each in others if name.node.address not in each.element.place.path()]
        # The name may count from that folder even if it is a whole path, as in mtPaint.
        if len(places := list(filter(_shows_folder, others))) == 1:
            folder, path = os.path.split(path)
            await _enter_folder(places[0], name, folder)
    await _write(name, path)
    await asyncio.sleep(_TIMERS_SECONDS)
    if not dialog.is_proven and await _awaits_typing(outcome.job, window):
        await _press(outcome, window, *parse_keys("end space backspace"))
        await asyncio.sleep(_TIMERS_SECONDS)
        if (await name.reread()).value != path:
            raise _not_taken(name, "path")


async def _enter_folder(place: Attempt, name: Attempt, folder: str) -> None:
    if PurePath(place.node.value or "") == PurePath(folder):
        return
    await require_real_input(place.job, "To change the folder of this dialog")
    # With no name, the key that enters the folder cannot choose a file.
    await _write(name, "")
    await take_focus(place)
    await _write(place, folder)
    await _press(place, place.element.window, *parse_keys("return"))
    await asyncio.sleep(_TIMERS_SECONDS)
    if PurePath((await place.reread()).value or "") != PurePath(folder):
        raise _not_taken(place, "folder")
    await take_focus(name)


async def _awaits_typing(job: Job, window: Window) -> bool:
    """An app's own dialog may enable its button only once a key edits the name, as LXQt's does."""
    tree = await job.backend.reader.read(window, job.deadline.at_least(READ_BACK_MS))
    buttons = _accept_buttons(descend(tree.root))
    return bool(buttons) and all("disabled" in each.states for each in buttons)


def _is_folder(job: Job, text: str) -> bool:
    return os.path.isabs(text) and os.path.isdir(job.backend.directory.as_seen(text))


def _shows_folder(field: Attempt) -> bool:
    return field.node.role == "textfield" and _is_folder(field.job, field.node.value or "")


async def _write(field: Attempt, path: str) -> None:
    job = field.job

    async def by_api() -> Route | None:
        return await job.backend.actor.set_text(field.element, path, job.deadline)

    async def by_keys() -> Route:
        return keys_route(field, path, before=(SELECT_ALL,), after=("forwarddelete",))

    async def shows_path() -> bool:
        return ((await field.reread()).value or "") == path

    await field.deliver(by_api, physical=by_keys)
    if not await comes_true(shows_path, READ_BACK_MS):
        raise _not_taken(field, "path")


def _not_taken(field: Attempt, what: str) -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        f"The field of {field.element.window.title!r} reads {field.node.value!r}, "
        f"and not the {what}",
        "The dialog was not accepted. Take a snapshot to see its state.",
    )


async def _fields(outcome: Outcome, window: Window) -> list[Attempt]:
    job = outcome.job
    tree = await job.backend.reader.read(window, job.deadline.at_least(READ_BACK_MS))
    found = [
        Attempt(job, Element(window, place), save_in(window, tree, place))
        for place in NodePath(tree.root).walk()
        if "SetValue" in place.node.actions
        and place.node.role in _FIELDS
        and not place.node.states & {"disabled", "secure", *OUT_OF_SIGHT}
    ]
    for each in found:
        each.continue_from(outcome)
    return found


async def _name_field(outcome: Outcome, window: Window, dialog: FileDialog) -> Attempt:
    """It has the focus as a dialog opens, or comes with ctrl+l, or no other could be it."""
    job = outcome.job
    for patience_ms in (0, READ_BACK_MS):
        if patience_ms and dialog.is_proven:
            await _show_a_folder(outcome, window)
        if patience_ms:
            await _press(outcome, window, *parse_keys("ctrl+l"))
        async for _ in polling(Deadline(patience_ms)):
            found = await _fields(outcome, window)
            if focused := [each for each in found if "focused" in each.node.states]:
                return await _unless_for_something_else(focused[-1], found)
    others = [each for each in found if not _shows_folder(each)]
    label = others[0].node.known_as if others else ""
    if len(others) == 1 and (not label or _FILE_NAME.fullmatch(label)):
        found = others
    if len(found) == 1 and allows_real_input(job):
        await take_focus(found[0])
        return found[0]
    raise DeskhandError(
        Code.ACTION_FAILED,
        f"No field of {window.title!r} is known to be the one for the name",
        "Give that field the focus with `focus`, and try again.",
    )


async def _unless_for_something_else(focused: Attempt, fields: list[Attempt]) -> Attempt:
    """The caller may have left the focus in a field that the app has added, such as a comment."""
    named = [each for each in fields if _NAME.fullmatch(each.node.known_as)]
    if len(named) != 1 or not focused.node.known_as:
        return focused
    # A combo box is written through its entry.
    parts = [each for each in fields if named[0].node.address in each.element.place.path()]
    if focused in parts:
        return focused
    await take_focus(parts[-1])
    return parts[-1]


async def _type(outcome: Outcome, window: Window, path: str) -> None:
    job = outcome.job
    await require_keys(job, path)
    if name := await job.backend.reader.input_method(window, job.deadline):
        outcome.details["caveat"] = input_method_caveat(name)
    # Where ctrl+a only goes to the start of the line, shift+end selects it.
    await _press(outcome, window, *parse_keys(f"ctrl+l {SELECT_ALL} shift+end"))
    await outcome.send(
        physical_route(input_label(job, "type_text"), partial(send_text, job, window, path))
    )
    # These remove an ending that is suggested, and close a list of them, which would take a key.
    for key in ("forwarddelete", "right"):
        await asyncio.sleep(_TIMERS_SECONDS)
        await _press(outcome, window, *parse_keys(key))


async def _press(outcome: Outcome, window: Window, *combos: Combo) -> None:
    job = outcome.job
    if not await has_focus(job, window):
        advice = "Try again." if allows_real_input(job) else "Add --headed to bring it forward."
        raise not_active(window, advice)
    send = partial(press_in, job, window, *combos)
    await outcome.send(physical_route(input_label(job, "press_key"), send))


async def _accept(
    outcome: Outcome, window: Window, dialog: FileDialog, known: set[str], kind: str
) -> None:
    job, now, has_gone_on = outcome.job, [window], False

    def is_open() -> bool:
        return not has_gone_on and any(each.id == window.id for each in now)

    def questions() -> list[Window]:
        return [each for each in now if each.id not in known and each.kind != "menu"]

    async def has_answered() -> bool:
        nonlocal now, has_gone_on
        try:
            now = await _windows_around(job, window, Deadline(MANAGER_MS))
            has_gone_on = await _is_on_another_page(job, window, now)
        except DeskhandError:
            return False
        return not is_open() or bool(questions())

    for count, key in enumerate(dialog.accept_keys, 1):
        await _press(outcome, window, key)
        is_last = count == len(dialog.accept_keys)
        patience = job.deadline.at_least(READ_BACK_MS).remaining * 1000 if is_last else _NEXT_KEY_MS
        if await comes_true(has_answered, int(patience)):
            break
    else:
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"The dialog {window.title!r} was given the path, and is still open",
            f"The path {kind}. It may not take that, or may wait for a `click` on its button. "
            "Look at it before you try again." + ("" if dialog.is_proven else _BY_STEPS),
        )
    if asked := questions():
        outcome.more["surfaces"] = list(map(window_surface, asked))
    if is_open():
        outcome.details["caveat"] = (
            "The file is not chosen yet: answer the dialog that has opened over this one."
        )
    else:
        outcome.details["evidence"] = "dialog_closed"


async def _is_on_another_page(job: Job, window: Window, now: list[Window]) -> bool:
    """A wizard stays open, and takes the title of its next page."""
    same = next((each for each in now if each.id == window.id), None)
    if same is None or same.address is None or same.title == window.title:
        return False
    tree = await job.backend.reader.read(same, Deadline(READ_BACK_MS))
    lists = (node for node in descend(tree.root) if node.role in _LISTS)
    return tree.complete and all(node.states & OUT_OF_SIGHT for node in lists)
