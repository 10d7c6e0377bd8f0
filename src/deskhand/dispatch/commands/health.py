"""Health checks: version, status, permissions, doctor and `engine stop`. None starts an engine."""

import contextlib
import json
import platform
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from deskhand import __version__
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.vocabulary import SURFACES
from deskhand.dispatch import session_manifest
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import handler
from deskhand.host import paths
from deskhand.spec.system import Doctor, Permissions, Status, StopEngine, Version

if TYPE_CHECKING:
    from deskhand.dispatch.commands.journal import CheckupJson

_CHECK_MS = 3000
_SETTINGS = "open 'x-apple.systempreferences:com.apple.preference.security?Privacy_{}'"
_MACOS_GUIDE = [
    "macOS grants both permissions to the app that runs deskhand: your terminal or MCP client.",
    "Run `deskhand permissions --request` from that app, which puts it on both lists.",
    f"Turn it on under Accessibility: {_SETTINGS.format('Accessibility')}",
    f"Turn it on under Screen Recording: {_SETTINGS.format('ScreenCapture')}",
    "Quit and reopen that app, run `deskhand engine stop`, and check with `deskhand verify`.",
]


class VersionReply(TypedDict):
    os: str
    target: str
    version: str


class MissingLayerJson(TypedDict):
    layer: str
    detail: str
    fix: str | None


class LayerJson(MissingLayerJson):
    ok: bool


class PermissionJson(TypedDict):
    state: Literal["granted", "denied", "not_required"]
    suggestion: NotRequired[str | None]


class PermissionsReply(TypedDict):
    accessibility: PermissionJson
    automation: PermissionJson
    screen_recording: PermissionJson
    guide: NotRequired[list[str]]


class EngineJson(TypedDict):
    pid: int


class StatusReply(TypedDict):
    platform: str
    version: str
    desktop: str | None
    engine: EngineJson | None
    missing: MissingLayerJson | None
    permissions: PermissionsReply
    supported_surfaces: list[str]
    session_id: str | None
    tracing: bool
    artifacts: NotRequired[str]
    state_root: str
    snapshot_id: str | None
    ref_count: int | None


class NoTreeJson(TypedDict):
    app: str
    detail: str
    fix: str | None


class DoctorReply(TypedDict):
    layers: list[LayerJson]
    without_tree: NotRequired[list[NoTreeJson]]
    journal: "CheckupJson"
    state_root: str


class StopEngineReply(TypedDict):
    stopped: bool
    pid: int | None


@handler
def version(caller: Caller, args: Version) -> VersionReply:
    return {"os": sys.platform, "target": platform.machine(), "version": __version__}


@handler
def status(caller: Caller, args: Status) -> StatusReply:
    layers = _layers(caller)
    missing = _first_missing(layers)
    manifest = session_manifest.active(caller)
    engine = None
    with contextlib.suppress(DeskhandError):
        engine = caller.client.engine()
    snapshot_id, ref_count = _latest_snapshot(paths.namespace(caller.home, caller.session))
    reply: StatusReply = {
        "platform": sys.platform,
        "version": __version__,
        "desktop": caller.desktop_name,
        "engine": {"pid": engine.pid} if engine else None,
        "missing": _as_missing(missing) if missing else None,
        "permissions": _permissions(layers),
        "supported_surfaces": list(SURFACES),
        "session_id": caller.session,
        "tracing": caller.trace is not None,
        "state_root": caller.home,
        "snapshot_id": snapshot_id,
        "ref_count": ref_count,
    }
    return reply | {"artifacts": manifest.artifacts} if manifest else reply


@handler
def permissions(caller: Caller, args: Permissions) -> PermissionsReply:
    if args.guide and sys.platform != "darwin":
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            "--guide walks through the settings of macOS; this system has none to grant",
            "`doctor` names what is missing here, and the fix.",
        )
    states = _permissions(_layers(caller, request=args.request))
    return states | {"guide": _MACOS_GUIDE} if args.guide else states


@handler
def doctor(caller: Caller, args: Doctor) -> DoctorReply:
    from deskhand.dispatch.commands.journal import checkup

    layers, journal = _layers(caller), checkup(caller)
    if missing := _first_missing(layers):
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"The first missing layer is the {missing['layer']}. {missing['detail']}",
            missing["fix"],
            missing=missing["layer"],
            layers=layers,
            journal=journal,
        )
    if not journal["ok"]:
        raise DeskhandError(
            Code.INTERNAL, journal["detail"], journal["fix"], layers=layers, journal=journal
        )
    reply: DoctorReply = {"layers": layers, "journal": journal, "state_root": caller.home}
    faults = _without_tree(caller, args.app)
    if faults and args.app:
        raise faults[0][1]
    listed: list[NoTreeJson] = [
        {"app": app, "detail": error.message, "fix": error.suggestion} for app, error in faults
    ]
    return reply | {"without_tree": listed} if listed else reply


@handler
def stop_engine(caller: Caller, args: StopEngine) -> StopEngineReply:
    process = caller.client.stop()
    return {"stopped": process is not None, "pid": process.pid if process else None}


def _layers(caller: Caller, *, request: bool = False) -> list[LayerJson]:
    from deskhand import backends
    from deskhand.host.event_loop import run_to_end

    async def check() -> list[LayerJson]:
        backend = backends.connect(caller.env)
        try:
            if request:
                await backend.directory.request_access(Deadline(_CHECK_MS))
            layers = await backend.directory.layers(Deadline(_CHECK_MS))
        finally:
            await backend.close()
        return [
            {"layer": name, "ok": ok, "detail": why, "fix": fix} for name, ok, why, fix in layers
        ]

    try:
        return run_to_end(check())
    except DeskhandError as error:
        if error.code is not Code.PLATFORM_NOT_SUPPORTED:
            raise
        return [{"layer": "display", "ok": False, "detail": error.message, "fix": error.suggestion}]


def _without_tree(caller: Caller, name: str | None) -> list[tuple[str, DeskhandError]]:
    """Each app that has a window with no tree, and what a snapshot of that would say."""
    from deskhand import backends
    from deskhand.engine.observe.scope import apps_named
    from deskhand.engine.policy.apps import ConfinedBackend
    from deskhand.host.event_loop import run_to_end

    async def check() -> list[tuple[str, DeskhandError]]:
        whole, deadline, faults = backends.connect(caller.env), Deadline(_CHECK_MS), {}
        backend = ConfinedBackend(whole, caller.app_limit) if caller.limits_apps else whole
        directory = backend.directory
        try:
            apps = apps_named(directory, name, deadline) if name else directory.apps(deadline)
            for window in await directory.windows(await apps, deadline):
                if window.address is None:
                    try:
                        await backend.reader.read(window, deadline)
                    except DeskhandError as error:
                        faults[window.process] = (window.app, error)
        finally:
            await whole.close()
        return list(faults.values())

    return run_to_end(check())


def _first_missing(layers: list[LayerJson]) -> LayerJson | None:
    return next((layer for layer in layers if not layer["ok"]), None)


def _as_missing(layer: LayerJson) -> MissingLayerJson:
    return {"layer": layer["layer"], "detail": layer["detail"], "fix": layer["fix"]}


def _permissions(layers: list[LayerJson]) -> PermissionsReply:
    def verdict(*names: str) -> PermissionJson:
        layer = next((each for each in layers if each["layer"] in names), layers[0])
        return (
            {"state": "granted"} if layer["ok"] else {"state": "denied", "suggestion": layer["fix"]}
        )

    return {
        "accessibility": verdict("AT-SPI", "Accessibility", "xa11y"),
        "automation": {"state": "not_required"},
        "screen_recording": verdict("display", "Screen Recording"),
    }


def _latest_snapshot(folder: str) -> tuple[str, int] | tuple[None, None]:
    """Its id, and how many refs it has."""
    try:
        snapshot_id = Path(folder, paths.LATEST_SNAPSHOT).read_text()
        refs = json.loads(Path(paths.refmap_path(folder, snapshot_id)).read_bytes())["refs"]
    except (OSError, ValueError, KeyError):
        return None, None
    return snapshot_id, len(refs)
