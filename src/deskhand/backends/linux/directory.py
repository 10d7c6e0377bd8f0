"""The directory of running apps and open windows. Only the apps asked about are contacted."""

import asyncio
import contextlib
import os
import re
from collections.abc import Awaitable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from deskhand.backends.linux import bridges, frames, programs
from deskhand.backends.linux.atspi.registry import Registry
from deskhand.backends.linux.atspi.scheduler import run_routine
from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.backends.linux.window_system import Owner, ToplevelList, WindowSystem
from deskhand.backends.protocol import Layer, no_answer_from
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.process import Exit, Process
from deskhand.core.windows import App, Window, window_gone
from deskhand.host import processes
from deskhand.host.exit_status import ExitWatcher
from deskhand.host.namespaces import as_seen

T = TypeVar("T")
# What one hung app may cost a command that is about several.
_BYSTANDER_MS = 500
_INTERPRETER = re.compile(r"(?:python|perl|ruby|wish|tclsh|lua|node|gjs|java|mono)[\d.]*")
_IS_OFF = (
    "org.a11y.Status.IsEnabled is off, so Qt and AccessKit apps may have no tree. "
    f"To turn it on for those that start afterwards, run `{bridges.ENABLE}`"
)


class LinuxDirectory:
    def __init__(
        self, env: Mapping[str, str], session: SessionBus, registry: Registry, system: WindowSystem
    ) -> None:
        self._env = env
        self._session = session
        self._registry = registry
        self._system = system
        self._exits = ExitWatcher(env)
        self._ids = frames.WindowIds()

    async def layers(self, deadline: Deadline) -> list[Layer]:
        async def session_bus() -> str:
            await self._session.shared(deadline)
            return self._session.address or ""

        async def accessibility() -> str:
            count = f"{len(await self._registry.members(deadline))} apps on the bus"
            return count if await self._registry.is_enabled(deadline) else f"{count}. {_IS_OFF}"

        checks = {
            "display": self._system.display(deadline),
            "session bus": session_bus(),
            "AT-SPI": accessibility(),
            "window manager": self._system.manager(deadline),
        }
        return await asyncio.gather(*(_layer(name, check) for name, check in checks.items()))

    async def request_access(self, deadline: Deadline) -> None:
        """There is nothing to grant."""

    async def apps(self, deadline: Deadline, name: str | None = None) -> list[App]:
        drawn, members = await asyncio.gather(
            _if_displayed(self._system.owners(deadline)), self._registry.members(deadline)
        )
        owners = drawn or []
        accessible = {process.pid for process in members}
        if treeless := {owner.pid for owner in owners} - accessible:
            accessible |= await self._registry.recover(treeless, deadline)
        apps = self._running(owners, accessible)
        for app in apps:
            self._exits.watch(app.name, app.process)
        if not apps and not self._system.lists_all:
            # Nothing to list must not be confused with nowhere to look.
            await self._system.display(deadline)
        return apps if name is None else await self._named(name, apps, owners, deadline)

    async def focused_app(self, deadline: Deadline) -> list[App]:
        pid = await _if_displayed(self._system.focused_pid(deadline))
        apps = await self.apps(deadline)
        return [app for app in apps if app.process.pid == pid] or apps

    async def windows(self, apps: Sequence[App], deadline: Deadline) -> list[Window]:
        budget = deadline if len(apps) == 1 else deadline.at_most(_BYSTANDER_MS)
        pids = {app.process.pid for app in apps}
        drawn, read = await asyncio.gather(
            _if_displayed(self._system.toplevels(pids, deadline)),
            asyncio.gather(*(self._frames(app, budget) for app in apps)),
        )
        listing = drawn or ToplevelList([])
        windows = []
        for app, found in zip(apps, read, strict=True):
            own = [native for native in listing.toplevels if native.pid == app.process.pid]
            app = replace(app, stopped=found is None)
            windows += self._ids.keep(
                frames.join(app, found or [], listing._replace(toplevels=own))
            )
        return sorted(windows, key=lambda window: not window.focused)

    async def refresh(self, window: Window, deadline: Deadline) -> Window:
        if not processes.is_running(window.process):
            raise window_gone(window)
        app = App(window.app, window.process, window.address is not None, foreground=True)
        found = await self.windows([app], deadline)
        for each in found:
            # Not by id, which is of another form in what an earlier release stored.
            if each.address == window.address if window.address else each.handle == window.handle:
                return each
        if any(each.unresponsive for each in found) or (
            not found and processes.is_stopped(window.process)
        ):
            raise no_answer_from(window)
        raise window_gone(window)

    def is_working(self, process: Process) -> bool:
        return processes.is_working(process.pid)

    def exit_of(self, app: str, process: Process) -> Exit | None:
        return self._exits.exit_of(app, process)

    def last_exit(self, name: str) -> Exit | None:
        return self._exits.last_exit(name)

    def as_seen(self, path: str) -> str:
        return as_seen(self._env, path)

    def close(self) -> None:
        self._exits.close()

    def _running(self, owners: Sequence[Owner], accessible: set[int]) -> list[App]:
        pids = {owner.handle: owner.pid for owner in owners}
        drawing = set(pids.values())
        return [
            App(
                processes.program_name(found),
                found.process,
                accessible=pid in accessible,
                foreground=pid in drawing or not self._system.lists_all,
                stopped=found.stopped,
                handles=frozenset(owner.handle for owner in owners if owner.pid == pid),
                guest_handles=frozenset(
                    each.handle for each in owners if pids.get(each.parent or 0) == pid != each.pid
                ),
            )
            for pid in sorted(accessible | drawing)
            if (found := processes.status(pid))
        ]

    async def _named(
        self, name: str, apps: list[App], owners: Sequence[Owner], deadline: Deadline
    ) -> list[App]:
        """By process name, window class or pid; then by desktop entry, script or its own word."""

        def known_as(*names: str) -> list[App]:
            wanted = {each.casefold() for each in names if each}
            pids = {o.pid for o in owners if wanted & {each.casefold() for each in o.classes}}
            return [app for app in apps if app.name.casefold() in wanted or app.process.pid in pids]

        async def calls_itself_so(app: App) -> bool:
            with contextlib.suppress(DeskhandError):
                peer = await self._registry.peer(app.process, deadline.at_most(_BYSTANDER_MS))
                return peer is not None and peer.title.casefold() == name.casefold()
            return False

        if found := known_as(name) or [app for app in apps if str(app.process.pid) == name]:
            return found
        for entry in programs.named(name, self._env):
            # An entry that runs a script or a sandbox would match everything run that way.
            program = entry.program if len(entry.command) == 1 else ""
            if found := known_as(entry.window_class, entry.id, program):
                return found
        if found := [app for app in apps if name.casefold() in _script_names(app)]:
            return found
        verdicts = await asyncio.gather(*map(calls_itself_so, apps))
        return [app for app, verdict in zip(apps, verdicts, strict=True) if verdict]

    async def _frames(self, app: App, deadline: Deadline) -> list[frames.AccessibleFrame] | None:
        """None if the app does not answer."""
        try:
            peer = await self._registry.peer(app.process, deadline) if app.accessible else None
            if peer is None:
                return None if app.stopped else []
            found = await run_routine(peer, frames.read_frames(peer), deadline)
        except DeskhandError as error:
            if error.code not in (Code.APP_UNRESPONSIVE, Code.WINDOW_NOT_FOUND):
                raise
            return None if error.code is Code.APP_UNRESPONSIVE else []
        if not found:
            self._registry.forget(peer)
        if peer.toolkit.tables_always_show and any(each.is_list for each in found):
            return await self._without_closed_lists(app, found, deadline)
        return found

    async def _without_closed_lists(
        self, app: App, found: list[frames.AccessibleFrame], deadline: Deadline
    ) -> list[frames.AccessibleFrame]:
        """A list of completions says that it shows from its first opening on."""
        drawn = await _if_displayed(self._system.popup_areas(app.process.pid, deadline))
        if drawn is None or not self._system.has_screen_coordinates:
            return found
        return [e for e in found if not e.is_list or any(map(e.lies_at, drawn))]


def _script_names(app: App) -> list[str]:
    """Of the script that an interpreter runs, with its ending and without."""
    if not _INTERPRETER.fullmatch(app.name):
        return []
    words = (each for each in processes.command_line(app.process.pid)[1:] if each[:1] != "-")
    script = os.path.basename(next(words, "")).casefold()
    return [script, os.path.splitext(script)[0]] if script else []


async def _if_displayed(question: Awaitable[T]) -> T | None:
    """The accessibility bus alone is enough to read and act."""
    try:
        return await question
    except DeskhandError as error:
        if error.code is not Code.PLATFORM_NOT_SUPPORTED:
            raise
        return None


async def _layer(name: str, check: Awaitable[str]) -> Layer:
    try:
        return Layer(name, True, await check)
    except DeskhandError as error:
        return Layer(name, False, error.message, error.suggestion)
