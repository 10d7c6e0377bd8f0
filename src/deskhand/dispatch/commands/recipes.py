"""The `recipes` commands."""

import os
import sys

from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import handler
from deskhand.journal.shapes import DeclaredCapability
from deskhand.spec.tasks import AddRecipe, ListRecipes, NewRecipe
from deskhand.tasks.recipes import catalog, installer
from deskhand.tasks.shapes import RecipeEntry, RecipeList

_TRUST = "Its code will run with all your rights, for a preview too; these bound only its steps."


@handler
def list_(caller: Caller, command: ListRecipes) -> RecipeList:
    return {"recipes": catalog.entries(caller.home)}


@handler
def new(caller: Caller, command: NewRecipe) -> RecipeEntry:
    bundle = installer.scaffold(command.name)
    _require_free(bundle, caller.home, "Edit that one, or choose another name.")
    installer.install(bundle, caller.home, replace=False)
    return catalog.entry(command.name, caller.home) | {"files": sorted(bundle.files)}


@handler
def add(caller: Caller, command: AddRecipe) -> RecipeEntry:
    bundle = installer.read_bundle(command.path)
    if not command.force:
        _require_free(bundle, caller.home, "--force replaces it, and keeps the old one.")
    offer = bundle.manifest.to_json() | {"files": sorted(bundle.files)}
    if catalog.is_built_in(offer["name"]):
        offer["shadows_built_in"] = True
    if not (command.yes or _agrees(offer)):
        wanted = "; ".join(map(_capability, offer["capabilities"]))
        raise DeskhandError(
            Code.POLICY_DENIED,
            f"{offer['name']} was not installed. It asks for {wanted}",
            f"{_TRUST} Read it, and if you trust it, add --yes.",
            recipe=offer,
        )
    kept = installer.install(bundle, caller.home, replace=command.force)
    added = offer | catalog.entry(offer["name"], caller.home)
    return added | {"replaced": kept} if kept else added


def _require_free(bundle: installer.Bundle, home: str, advice: str) -> None:
    if os.path.lexists(place := installer.place_of(bundle, home)):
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
