"""The `recipes` commands."""

import os
import sys

from deskhand.core.errors import Code, DeskhandError, Json, invalid
from deskhand.dispatch.caller import Caller
from deskhand.journal.shapes import DeclaredCapability
from deskhand.tasks.recipes import catalog, installing
from deskhand.tasks.shapes import RecipeEntry, RecipeList

_TRUST = "Its code will run with all your rights, for a preview too; these bound only its steps."


def list_(caller: Caller, args: Json) -> RecipeList:
    return {"recipes": [_entry(name, caller.home) for name in catalog.names(caller.home)]}


def new(caller: Caller, args: Json) -> RecipeEntry:
    bundle = installing.scaffold(args["name"])
    _require_free(bundle, caller.home, "Edit that one, or choose another name.")
    installing.install(bundle, caller.home, replace=False)
    return _entry(args["name"], caller.home) | {"files": sorted(bundle.files)}


def add(caller: Caller, args: Json) -> RecipeEntry:
    bundle = installing.read_bundle(args["path"])
    if not args["force"]:
        _require_free(bundle, caller.home, "--force replaces it, and keeps the old one.")
    offer = bundle.manifest.to_json() | {"files": sorted(bundle.files)}
    if catalog.is_built_in(offer["name"]):
        offer["shadows_built_in"] = True
    if not (args["yes"] or _agrees(offer)):
        wanted = "; ".join(map(_capability, offer["capabilities"]))
        raise DeskhandError(
            Code.POLICY_DENIED,
            f"{offer['name']} was not installed. It asks for {wanted}",
            f"{_TRUST} Read it, and if you trust it, add --yes.",
            recipe=offer,
        )
    kept = installing.install(bundle, caller.home, replace=args["force"])
    added = offer | _entry(offer["name"], caller.home)
    return added | {"replaced": kept} if kept else added


def _entry(name: str, home: str) -> RecipeEntry:
    try:
        recipe = catalog.find(name, home)
    except (DeskhandError, OSError) as failure:
        # One broken recipe must not hide the others.
        return {"name": name, "built_in": False, "error": str(failure)}
    if recipe is None:
        return {"name": name, "built_in": False, "error": "It was removed just now"}
    entry = recipe.manifest.to_json() | {"built_in": recipe.built_in, "path": recipe.folder}
    if not recipe.built_in and catalog.is_built_in(name):
        entry["shadows_built_in"] = True
    return entry


def _require_free(bundle: installing.Bundle, home: str, advice: str) -> None:
    if os.path.lexists(place := installing.place_of(bundle, home)):
        raise invalid(f"You have a recipe {bundle.manifest.name} already, in {place}", advice)


def _agrees(offer: RecipeEntry) -> bool:
    if not (os.isatty(0) and os.isatty(2)):
        return False
    lines = [
        f"{offer['name']}: {offer['description']}",
        *(["It takes the place of the built-in recipe."] if "shadows_built_in" in offer else []),
        f"Files: {', '.join(offer['files'])}",
        "Capabilities:",
        *(f"  {_capability(each)}" for each in offer["capabilities"]),
        _TRUST,
        "Install it? [y/N] ",
    ]
    # A manifest must not be able to redraw what is shown about it.
    shown = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
    print("\n".join(shown), end="", file=sys.stderr, flush=True)
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")


def _capability(capability: DeclaredCapability) -> str:
    return "{id} in {scope} ({reason})".format_map(capability)


HANDLERS = {"recipes list": list_, "recipes new": new, "recipes add": add}
