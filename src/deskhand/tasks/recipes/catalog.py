"""The recipe catalog. A user's own recipe shadows a built-in one of the same name."""

import os

from deskhand.core.errors import DeskhandError, invalid
from deskhand.tasks.documents import read_document
from deskhand.tasks.recipes.manifest import MANIFEST, is_name, manifest_from
from deskhand.tasks.recipes.recipe import Recipe
from deskhand.tasks.shapes import RecipeEntry

# Its folders are packages, so they have '_' where a name has '-'.
_BUILT_IN = os.path.join(os.path.dirname(__file__), "builtin")


def find(name: str, home: str) -> Recipe | None:
    if not is_name(name):
        return None
    if os.path.isdir(folder := os.path.join(user_folder(home), name)):
        return _load(name, folder, built_in=False)
    if is_built_in(name):
        return _load(name, os.path.join(_BUILT_IN, name.replace("-", "_")), built_in=True)
    return None


def names(home: str) -> list[str]:
    built_in = (name.replace("_", "-") for name in _folders_in(_BUILT_IN))
    return sorted(filter(is_name, {*built_in, *_folders_in(user_folder(home))}))


def entries(home: str) -> list[RecipeEntry]:
    return [entry(name, home) for name in names(home)]


def entry(name: str, home: str) -> RecipeEntry:
    try:
        recipe = find(name, home)
    except (DeskhandError, OSError) as failure:
        # One broken recipe must not hide the others.
        return {"name": name, "built_in": False, "error": str(failure)}
    if recipe is None:
        return {"name": name, "built_in": False, "error": "It was removed just now"}
    found = recipe.manifest.to_json() | {"built_in": recipe.built_in, "path": recipe.folder}
    if not recipe.built_in and is_built_in(name):
        found["shadows_built_in"] = True
    return found


def user_folder(home: str) -> str:
    return os.path.join(home, "recipes")


def is_built_in(name: str) -> bool:
    return os.path.isdir(os.path.join(_BUILT_IN, name.replace("-", "_")))


def _folders_in(path: str) -> list[str]:
    found = os.listdir(path) if os.path.isdir(path) else []
    return [name for name in found if os.path.isdir(os.path.join(path, name))]


def _load(name: str, folder: str, *, built_in: bool) -> Recipe:
    path = os.path.join(folder, MANIFEST)
    if not os.path.isfile(path):
        raise invalid(f"{folder} has no {MANIFEST}", "Write one, or remove the folder.")
    manifest = manifest_from(read_document(path), path)
    if manifest.name != name:
        raise invalid(
            f"{path} has the name {manifest.name!r}, and its folder {name!r}",
            "Change one to match the other.",
        )
    return Recipe(manifest, folder, built_in)
