"""Private desktop lifecycle: start, list and stop them, and clear away crashed ones."""

import contextlib
import os
import re
import secrets
import socket
import stat
from collections.abc import Mapping
from pathlib import Path

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, invalid
from deskhand.core.process import Process
from deskhand.desktops import environment, record, startup, sway
from deskhand.desktops.record import DesktopRecord, SandboxJson
from deskhand.desktops.sandbox import bubblewrap, store
from deskhand.desktops.sandbox.store import Sandbox, SandboxOptions
from deskhand.host import processes
from deskhand.host.folders import data_folders, private_folder, remove_file, remove_tree
from deskhand.host.locks import FileLock, locked
from deskhand.host.namespaces import as_seen

DEFAULT_SIZE = "1280x800"
START_MS = 60_000
# Programs may start others while they are being ended.
_SWEEPS = 5
# In a desktop's folder: a link to the outermost folder that was made for the trash.
_MADE_FOR_TRASH = "made-for-trash"


def start(
    name: str,
    size: str,
    env: Mapping[str, str],
    state: str,
    *,
    wayland: bool = False,
    options: SandboxOptions | None = None,
    secrets_path: str | None = None,
) -> tuple[DesktopRecord, bool]:
    """The running desktop of that name, and whether this call started it.

    A name that has a sandbox in the state folder resumes that, even without `options`.
    A sandbox hides the file of secrets.
    """
    if not re.fullmatch(r"[1-9]\d{2,3}x[1-9]\d{2,3}", size):
        raise invalid(f"Invalid size {size!r}", "Give WIDTHxHEIGHT, each from 100 to 9999.")
    folder = record.folder_of(name, env)
    deadline = Deadline(START_MS)
    running(env)
    with locked(f"{folder}.lock", deadline, f"desktop {name!r}"):
        desktop = record.load(name, env)
        if desktop and desktop.running:
            if wayland and not desktop.wayland:
                raise invalid(
                    f"The desktop {name!r} is already running, on X11",
                    f"Choose another name, or first run: deskhand desktop stop {name}",
                )
            if options:
                _require_sandboxed(desktop, options, _sandbox_for(name, state, options, env))
            if desktop.sandbox and secrets_path:
                _require_hidden(desktop, secrets_path)
            return desktop, False
        _dismantle(name, env)
        startup.require_programs(env.get("PATH"), wayland=wayland)
        sandbox, described = _sandbox_for(name, state, options, env), None
        with contextlib.ExitStack() as on_failure:
            if sandbox:
                bubblewrap.require_program(env.get("PATH"))
                if secrets_path:
                    sandbox = sandbox.with_hidden([os.path.realpath(secrets_path)])
                if name not in store.names(state):
                    store.create(sandbox)
                    on_failure.callback(store.discard, name, state)
                sandbox.save()
                described = _described(sandbox, options or SandboxOptions())
            on_failure.callback(_dismantle, name, env)
            desktop = _prepare(name, folder, env, described, wayland=wayland)
            startup.Startup(desktop, dict(env), deadline).run(size, sandbox)
            on_failure.pop_all()
        desktop = desktop._replace(ready=True)
        desktop.save()
        return desktop, True


def stop(name: str, env: Mapping[str, str]) -> bool:
    """Whether there was anything to stop."""
    with locked(f"{record.folder_of(name, env)}.lock", Deadline(START_MS), f"desktop {name!r}"):
        return _dismantle(name, env)


def discard(name: str, env: Mapping[str, str], state: str) -> tuple[bool, bool]:
    """Whether there was a sandbox to drop, and whether its desktop had to be stopped."""
    deadline = Deadline(START_MS)
    with locked(f"{record.folder_of(name, env)}.lock", deadline, f"desktop {name!r}"):
        desktop, path = record.load(name, env), store.path_of(name, state)
        is_its_own = bool(desktop and desktop.sandbox and desktop.sandbox["path"] == path)
        if desktop and desktop.running and not is_its_own:
            raise invalid(
                f"The desktop {name!r} has no sandbox in {state}, so there is nothing to discard",
                f"`deskhand desktop stop {name}` ends it.",
            )
        if not os.path.exists(path):
            return False, False
        # A commit that is under way reads from it.
        with locked(f"{path}.lock", deadline, f"sandbox {name!r}"):
            stopped = is_its_own and _dismantle(name, env)
            return store.discard(name, state), stopped


def running(env: Mapping[str, str]) -> list[DesktopRecord]:
    """The running desktops. Those that have crashed are cleared away."""
    found = []
    for entry in sorted(os.scandir(record.root(env)), key=lambda entry: entry.name):
        if not entry.is_dir(follow_symlinks=False):
            continue
        lock = FileLock(f"{entry.path}.lock")
        # Only the lock tells a desktop that crashed from one that is starting or stopping.
        at_rest = lock.try_acquire()
        try:
            desktop = record.load(entry.name, env)
            if desktop and at_rest and desktop.lacks_only_its_manager:
                # Its apps are still there, perhaps with work that is not saved.
                with contextlib.suppress(DeskhandError):
                    startup.Startup(desktop, dict(env), Deadline(START_MS)).start_window_manager()
            if desktop and desktop.running:
                found.append(desktop)
            elif at_rest:
                _dismantle(entry.name, env)
        finally:
            lock.release()
    return found


def _sandbox_for(
    name: str, state: str, options: SandboxOptions | None, env: Mapping[str, str]
) -> Sandbox | None:
    stored = store.load(name, state)
    if stored is None:
        return store.planned(name, state, options, env) if options else None
    wanted = store.planned(name, state, options or SandboxOptions(), env)
    if options and (options.folders or options.no_home) and wanted.shown != stored.shown:
        raise invalid(
            f"The sandbox {name!r} exists, and shows {', '.join(stored.shown) or 'no folder'}",
            "To resume it, leave out --folder and --no-home. Or choose another name.",
        )
    if gone := next((each for each in stored.folders if not os.path.isdir(each)), None):
        raise invalid(
            f"The sandbox {name!r} shows {gone}, which is no longer a folder",
            f"Put it back, or run `deskhand desktop discard {name}`.",
        )
    return stored.with_hidden(wanted.hidden)


def _described(sandbox: Sandbox, options: SandboxOptions) -> SandboxJson:
    return {
        "path": sandbox.path,
        "folders": sandbox.shown,
        "network": options.network,
        "warnings": bubblewrap.network_warnings() if options.network else [],
    }


def _require_sandboxed(
    desktop: DesktopRecord, options: SandboxOptions, sandbox: Sandbox | None
) -> None:
    assert sandbox
    if desktop.sandbox == _described(sandbox, options):
        return
    how = "without a sandbox"
    if desktop.sandbox and desktop.sandbox["path"] != sandbox.path:
        how = f"with the sandbox in {desktop.sandbox['path']}"
    elif desktop.sandbox:
        how = f"with{'out' * options.network} the network"
    raise invalid(
        f"The desktop {desktop.name!r} is already running, {how}",
        f"Choose another name, or first run: deskhand desktop stop {desktop.name}",
    )


def _require_hidden(desktop: DesktopRecord, secrets_path: str) -> None:
    if os.path.isfile(as_seen(desktop.variables, os.path.realpath(secrets_path))):
        raise invalid(
            f"The desktop {desktop.name!r} was started without this file of secrets, "
            "so its apps can read it",
            f"Its changes are kept if you first run: deskhand desktop stop {desktop.name}",
        )


def _prepare(
    name: str, folder: str, env: Mapping[str, str], sandbox: SandboxJson | None, *, wayland: bool
) -> DesktopRecord:
    private_folder(folder)
    for child in environment.FOLDERS.values():
        private_folder(f"{folder}/{child}")
    # What an app moves to the trash must outlive the desktop.
    trash = os.path.realpath(f"{data_folders(env)[0]}/Trash")
    if not sandbox:
        _make_trash(Path(trash), folder)
    os.symlink(trash, f"{folder}/data/Trash")
    variables = environment.variables(name, folder, env, wayland=wayland)
    desktop = DesktopRecord(name, folder, secrets.token_hex(16), variables, {}, False, sandbox)
    desktop.save()
    return desktop


def _make_trash(trash: Path, folder: str) -> None:
    """No app makes the folder that a link points to."""
    with contextlib.suppress(OSError):
        if missing := [each for each in (trash, *trash.parents) if not each.exists()]:
            Path(folder, _MADE_FOR_TRASH).symlink_to(missing[-1])
            trash.mkdir(0o700, parents=True)


def _remove_unused_trash(folder: str) -> None:
    with contextlib.suppress(OSError):
        made, trash = (Path(folder, each).readlink() for each in (_MADE_FOR_TRASH, "data/Trash"))
        for each in (trash, *trash.parents):
            if each.is_relative_to(made):
                each.rmdir()


def _dismantle(name: str, env: Mapping[str, str]) -> bool:
    desktop = record.load(name, env)
    if desktop:
        _end_processes(desktop)
        _remove_unused_trash(desktop.folder)
    remove_tree(record.folder_of(name, env))
    return desktop is not None


def _end_processes(desktop: DesktopRecord) -> None:
    x11 = desktop.variables.get("DISPLAY")
    sockets = {startup.display_socket(x11)} if x11 else set()
    for _ in range(_SWEEPS):
        members = _members(desktop)
        if not members:
            break
        sockets |= processes.listening_paths(members)
        # Apps go first, while they still have a display and a bus to shut down with.
        processes.end(members - set(desktop.services.values()))
        processes.end(members)
    if survivors := sorted(process.pid for process in _members(desktop)):
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"Processes {survivors} of desktop {desktop.name!r} survived SIGKILL",
            f"End them, then run: deskhand desktop stop {desktop.name}",
            delivery=Delivery.UNVERIFIED,
        )
    if desktop.sandbox:
        # The sockets' paths were those inside. Outside, there is only the link to the display.
        link = startup.display_socket(x11 or "")
        if os.path.islink(link) and os.readlink(link).startswith(f"{desktop.folder}/"):
            remove_file(link)
        return
    for path in sockets:
        # sway's are named from its own working folder, and go with the desktop's.
        if not path.startswith(sway.OWN_FOLDER):
            _remove_if_abandoned(path)


def _members(desktop: DesktopRecord) -> set[Process]:
    """The processes that deskhand started on this desktop, and those that they started."""
    mark = f"{record.MARK}={desktop.token}"
    known = desktop.adopted() | set(desktop.services.values())
    # `stop` may be run from inside the desktop, and must live to finish and report.
    spared = {each.process for each in processes.ancestry(os.getpid())}
    others = [each for each in processes.everyone() if each.process not in spared]
    members = {
        each.process
        for each in others
        if each.process in known or mark in processes.environment(each.process.pid)
    }
    while True:
        pids = {process.pid for process in members}
        kin = {each.process for each in others if each.parent in pids or each.session in pids}
        if kin <= members:
            return members
        members |= kin


def _remove_if_abandoned(path: str) -> None:
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
        if stat.S_ISSOCK(os.lstat(path).st_mode):
            probe.setblocking(False)
            try:
                probe.connect(path)
            except ConnectionRefusedError:
                remove_file(path)
