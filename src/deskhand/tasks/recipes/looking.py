"""A recipe's view of the desktop: only reading, and only the apps that it declared."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from deskhand.spec import COMMANDS
from deskhand.spec.apps import AppsReply, ListApps, ListDisplays, ListSurfaces, ListWindows
from deskhand.spec.model import Via
from deskhand.spec.shared import Scoped
from deskhand.tasks.environment import Port, validated
from deskhand.tasks.plan import Capability
from deskhand.tasks.scopes import denied


def look(
    port: Port, capabilities: Sequence[Capability], name: str, args: Mapping[str, object]
) -> object:
    scopes = [each.scope for each in capabilities if each.id in ("ui.read", "ui.input")]

    def in_scope(app: str) -> bool:
        return any(fnmatchcase(app.casefold(), scope.casefold()) for scope in scopes)

    allowed = [spec.name for spec in COMMANDS.values() if Via.RECIPE in spec.via]
    if name not in allowed:
        raise denied(
            f"A recipe cannot run {name!r:.80} while it plans",
            f"Return it as a step. A recipe can look with: {', '.join(allowed)}.",
        )
    if not scopes:
        raise denied(f"{name} needs the capability ui.read", "Declare it in recipe.toml.")
    match command := validated(COMMANDS[name].type, args):
        case ListDisplays():
            return port.run(command)
        case ListApps():
            return AppsReply(apps=[a for a in port.run(command)["apps"] if in_scope(a["name"])])
        case ListWindows():
            return [window for window in port.run(command) if in_scope(window["app_name"])]
        case Scoped(app=app) | ListSurfaces(app=app) if app and in_scope(app):
            return port.run(command)
    raise denied(
        f"{name} needs an `app` in the recipe's scope, which is {', '.join(scopes)}",
        "Name such an app, or widen the scope in recipe.toml.",
    )
