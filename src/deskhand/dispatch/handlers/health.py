"""version, status, permissions, doctor and `engine stop`. None of them starts an engine."""

import contextlib
import json
import platform
import sys
from pathlib import Path

from deskhand import __version__
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Json
from deskhand.core.surfaces import SURFACES
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.traces import manifests
from deskhand.host import paths

_CHECK_MS = 3000
_SETTINGS = "open 'x-apple.systempreferences:com.apple.preference.security?Privacy_{}'"
_MACOS_GUIDE = [
    "macOS grants both permissions to the app that runs deskhand: your terminal or MCP client.",
    "Run `deskhand permissions --request` from that app, which puts it on both lists.",
    f"Turn it on under Accessibility: {_SETTINGS.format('Accessibility')}",
    f"Turn it on under Screen Recording: {_SETTINGS.format('ScreenCapture')}",
    "Quit and reopen that app, run `deskhand engine stop`, and check with `deskhand verify`.",
]


def version(caller: Caller, args: Json) -> Json:
    return {"os": sys.platform, "target": platform.machine(), "version": __version__}


def status(caller: Caller, args: Json) -> Json:
    layers = _layers(caller)
    missing = _first_missing(layers)
    manifest = manifests.active(caller)
    engine = None
    with contextlib.suppress(DeskhandError):
        engine = caller.client.engine()
    return {
        "platform": sys.platform,
        "version": __version__,
        "desktop": caller.desktop_name,
        "engine": {"pid": engine.pid} if engine else None,
        "missing": missing and {key: missing[key] for key in ("layer", "detail", "fix")},
        "permissions": _permissions(layers),
        "supported_surfaces": list(SURFACES),
        "session_id": caller.session,
        "tracing": caller.trace is not None,
        **({"artifacts": manifest.artifacts} if manifest else {}),
        "state_root": caller.home,
    } | _latest_snapshot(paths.namespace(caller.home, caller.session))


def permissions(caller: Caller, args: Json) -> Json:
    if args["guide"] and sys.platform != "darwin":
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            "--guide walks through the settings of macOS; this system has none to grant",
            "`doctor` names what is missing here, and the fix.",
        )
    states = _permissions(_layers(caller, request=args["request"]))
    return states | {"guide": _MACOS_GUIDE} if args["guide"] else states


def doctor(caller: Caller, args: Json) -> Json:
    from deskhand.dispatch.handlers.journal import checkup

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
    return {"layers": layers, "journal": journal, "state_root": caller.home}


def stop_engine(caller: Caller, args: Json) -> Json:
    process = caller.client.stop()
    return {"stopped": process is not None, "pid": process.pid if process else None}


def _layers(caller: Caller, *, request: bool = False) -> list[Json]:
    from deskhand import backends
    from deskhand.host.event_loop import run_to_end

    async def check() -> list[Json]:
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


def _first_missing(layers: list[Json]) -> Json | None:
    return next((layer for layer in layers if not layer["ok"]), None)


def _permissions(layers: list[Json]) -> Json:
    def verdict(*names: str) -> Json:
        layer = next((each for each in layers if each["layer"] in names), layers[0])
        return (
            {"state": "granted"} if layer["ok"] else {"state": "denied", "suggestion": layer["fix"]}
        )

    return {
        "accessibility": verdict("AT-SPI", "Accessibility", "xa11y"),
        "automation": {"state": "not_required"},
        "screen_recording": verdict("display", "Screen Recording"),
    }


def _latest_snapshot(folder: str) -> Json:
    try:
        snapshot_id = Path(folder, paths.LATEST_SNAPSHOT).read_text()
        refs = json.loads(Path(paths.refmap_path(folder, snapshot_id)).read_bytes())["refs"]
    except (OSError, ValueError, KeyError):
        return {"snapshot_id": None, "ref_count": None}
    return {"snapshot_id": snapshot_id, "ref_count": len(refs)}


HANDLERS = {
    "version": version,
    "status": status,
    "permissions": permissions,
    "doctor": doctor,
    "engine stop": stop_engine,
}
