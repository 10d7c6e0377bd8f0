"""Private desktop lifecycle: start, list and stop them, and clear away crashed ones."""

import contextlib
import os
import re
import secrets
import socket
import stat
from collections.abc import Mapping

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, invalid
from deskhand.core.process import Process
from deskhand.desktops import environment, record, startup, sway
from deskhand.desktops.record import DesktopRecord
from deskhand.host import processes
from deskhand.host.folders import data_folders, private_folder, remove_file, remove_tree
from deskhand.host.locks import FileLock, locked

DEFAULT_SIZE = "1280x800"
START_MS = 60_000
# Programs may start others while they are being ended.
_SWEEPS = 5


def start(
    name: str, size: str, env: Mapping[str, str], *, wayland: bool = False
) -> tuple[DesktopRecord, bool]:
    """The running desktop of that name, and whether this call started it."""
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
            return desktop, False
        _dismantle(name, env)
        startup.require_programs(env.get("PATH"), wayland=wayland)
        desktop = _prepare(name, folder, env, wayland=wayland)
        try:
            startup.Startup(desktop, dict(env), deadline).run(size)
        except BaseException:
            _dismantle(name, env)
            raise
        desktop = desktop._replace(ready=True)
        desktop.save()
        return desktop, True


def stop(name: str, env: Mapping[str, str]) -> bool:
    """Whether there was anything to stop."""
    with locked(f"{record.folder_of(name, env)}.lock", Deadline(START_MS), f"desktop {name!r}"):
        return _dismantle(name, env)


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
            if desktop and desktop.running:
                found.append(desktop)
            elif at_rest:
                _dismantle(entry.name, env)
        finally:
            lock.release()
    return found


def _prepare(name: str, folder: str, env: Mapping[str, str], *, wayland: bool) -> DesktopRecord:
    private_folder(folder)
    for child in environment.FOLDERS.values():
        private_folder(f"{folder}/{child}")
    # What an app moves to the trash must outlive the desktop.
    trash = os.path.realpath(f"{data_folders(env)[0]}/Trash")
    os.symlink(trash, f"{folder}/data/Trash")
    variables = environment.variables(name, folder, env, wayland=wayland)
    desktop = DesktopRecord(name, folder, secrets.token_hex(16), variables, {}, ready=False)
    desktop.save()
    return desktop


def _dismantle(name: str, env: Mapping[str, str]) -> bool:
    desktop = record.load(name, env)
    if desktop:
        _end_processes(desktop)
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
