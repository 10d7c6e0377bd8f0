"""The recipe installer: it copies a recipe among the user's own, and runs none of it."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import NamedTuple

from deskhand.core.errors import DeskhandError, invalid
from deskhand.tasks.documents import parse_document
from deskhand.tasks.recipes.catalog import user_folder
from deskhand.tasks.recipes.manifest import (
    CODE,
    MANIFEST,
    RecipeManifest,
    manifest_from,
    require_name,
)

MAX_BYTES = 1024 * 1024
MAX_ENTRIES = 200
_REPLACED = ".replaced"


class Bundle(NamedTuple):
    """A recipe's files, read once, so that what is installed is what was shown."""

    manifest: RecipeManifest
    files: dict[str, bytes]


def scaffold(name: str) -> Bundle:
    require_name(name)
    model = files(__package__) / "scaffold"
    manifest = (model / MANIFEST).read_bytes().replace(b"{{name}}", name.encode())
    return _bundle({MANIFEST: manifest, CODE: (model / f"{CODE}.txt").read_bytes()}, name)


def read_bundle(folder: str) -> Bundle:
    if not os.path.isdir(folder):
        raise invalid(f"{folder} is not a folder", f"Name the one with {MANIFEST} and {CODE}.")
    for name in (MANIFEST, CODE):
        if not os.path.isfile(os.path.join(folder, name)):
            raise invalid(f"{folder} has no {name}", "`recipes new NAME` makes a recipe to copy.")
    contents: dict[str, bytes] = {}
    room = MAX_BYTES
    for path in _files_in(Path(folder)):
        with path.open("rb") as file:
            content = contents[path.relative_to(folder).as_posix()] = file.read(room + 1)
        if (room := room - len(content)) < 0:
            raise _too_large(folder)
    return _bundle(contents, folder)


def place_of(bundle: Bundle, home: str) -> str:
    return os.path.join(user_folder(home), bundle.manifest.name)


def install(bundle: Bundle, home: str, *, replace: bool) -> str | None:
    """Where the recipe that it replaced is kept, if there was one."""
    place = place_of(bundle, home)
    os.makedirs(user_folder(home), mode=0o700, exist_ok=True)
    draft = tempfile.mkdtemp(prefix=".draft-", dir=user_folder(home))
    kept = None
    try:
        for name, content in bundle.files.items():
            path = Path(draft, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        if replace and os.path.lexists(place):
            kept = _set_aside(place)
        os.rename(draft, place)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        if kept and not os.path.lexists(place):
            os.rename(kept, place)
        raise
    return kept


def _bundle(contents: dict[str, bytes], folder: str) -> Bundle:
    path = os.path.join(folder, MANIFEST)
    try:
        text = contents[MANIFEST].decode()
    except UnicodeDecodeError:
        raise invalid(f"{path} is not UTF-8", "Save it as UTF-8.") from None
    return Bundle(manifest_from(parse_document(text, path), path), contents)


def _files_in(folder: Path) -> Iterator[Path]:
    """All but the hidden ones, such as .git, and bytecode, which nobody can read beforehand."""
    pending, seen = [folder], count(1)
    while pending:
        for path in sorted(pending.pop().iterdir()):
            if path.name.startswith(".") or path.name == "__pycache__" or path.suffix == ".pyc":
                continue
            if next(seen) > MAX_ENTRIES:
                raise _too_large(str(folder))
            mode = path.lstat().st_mode
            if stat.S_ISDIR(mode):
                pending.append(path)
            elif stat.S_ISREG(mode):
                yield path
            else:
                raise invalid(
                    f"{path} is a link or a special file",
                    "A recipe holds only files and folders. Put a copy in its place.",
                )


def _set_aside(place: str) -> str:
    folder, name = os.path.split(place)
    os.makedirs(os.path.join(folder, _REPLACED), exist_ok=True)
    paths = (os.path.join(folder, _REPLACED, f"{name}.{number}") for number in count(1))
    kept = next(path for path in paths if not os.path.lexists(path))
    os.rename(place, kept)
    return kept


def _too_large(folder: str) -> DeskhandError:
    return invalid(
        f"{folder} is over the limit of {MAX_BYTES >> 20} MiB or {MAX_ENTRIES} files and folders",
        "Keep only the recipe in its folder.",
    )
