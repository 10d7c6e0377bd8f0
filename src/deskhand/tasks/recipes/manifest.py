"""The recipe manifest, `recipe.toml`. These classes are its format; reading one runs no code."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from deskhand.core.errors import DeskhandError, invalid
from deskhand.tasks.loader import shaped
from deskhand.tasks.plan import Capability, Words
from deskhand.tasks.shapes import InputValue, RecipeEntry, RecipeInput

FORMAT_VERSION = 1
MANIFEST = "recipe.toml"
CODE = "recipe.py"

_NAME = r"[a-z0-9][a-z0-9-]{0,63}"
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


class DeclaredInput(Struct, frozen=True, forbid_unknown_fields=True):
    type: Literal["text", "int", "bool", "list"]
    description: Words
    # Without one, the input is required. A document's numbers arrive as text.
    default: str | bool | list[str] | None = None
    minimum: int | None = None
    maximum: int | None = None

    def __post_init__(self) -> None:
        if self.type != "int" and (self.minimum, self.maximum) != (None, None):
            raise ValueError("only an int takes `minimum` and `maximum`")

    def value_of(self, given: str | bool | list[str], subject: str) -> InputValue:
        match self.type, given:
            case ("text", str()) | ("bool", bool()):
                return given
            case "list", list():
                return list(given)
            case "list", str():
                return [part.strip() for part in given.split(",") if part.strip()]
            case "bool", str() if given.lower() in _TRUTHS:
                return _TRUTHS[given.lower()]
            case "int", str() if re.fullmatch(r"-?[0-9]{1,18}", given) and self._admits(int(given)):
                return int(given)
        raise invalid(f"{subject} takes {self._expected()}, not {given!r:.80}", self.description)

    def to_json(self, name: str) -> RecipeInput:
        entry = RecipeInput(name=name, type=self.type, description=self.description)
        if self.default is None:
            return {**entry, "required": True}
        return {**entry, "default": self.value_of(self.default, f"inputs.{name}.default")}

    def _admits(self, number: int) -> bool:
        too_small = self.minimum is not None and number < self.minimum
        return not too_small and (self.maximum is None or number <= self.maximum)

    def _expected(self) -> str:
        nouns = {"text": "text", "int": "a whole number", "bool": "true or false", "list": "a list"}
        least = "" if self.minimum is None else f" from {self.minimum}"
        most = "" if self.maximum is None else f" up to {self.maximum}"
        return nouns[self.type] + least + most


class RecipeManifest(Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    name: Words
    description: Words
    capabilities: Annotated[tuple[Capability, ...], Meta(min_length=1)]
    inputs: dict[str, DeclaredInput] = {}

    def values_from(self, assignments: Sequence[str]) -> dict[str, InputValue]:
        """Every input's value, given some as KEY=VALUE."""
        values: dict[str, InputValue] = {}
        for assignment in assignments:
            key, equals, text = assignment.partition("=")
            if key not in self.inputs:
                raise self._unknown(key)
            if not equals:
                raise invalid(f"The input {key} has no value", f"Write it as {key}=VALUE.")
            if key in values:
                raise invalid(f"The input {key} is given twice", "Part a list's items by commas.")
            values[key] = self.inputs[key].value_of(text, f"The input {key}")
        values = self.defaults() | values
        for key, declared in self.inputs.items():
            if key not in values:
                raise invalid(f"{self.name} needs --input {key}=VALUE", declared.description)
        return values

    def defaults(self) -> dict[str, InputValue]:
        return {
            key: declared.value_of(declared.default, f"inputs.{key}.default")
            for key, declared in self.inputs.items()
            if declared.default is not None
        }

    def to_json(self) -> RecipeEntry:
        return {
            "name": self.name,
            "description": self.description,
            "capabilities": [
                {"id": each.id, "scope": each.scope, "reason": each.reason}
                for each in self.capabilities
            ],
            "inputs": [each.to_json(key) for key, each in self.inputs.items()],
        }

    def _unknown(self, key: str) -> DeskhandError:
        message = f"{self.name} has no input {key[:80]!r}"
        if close := get_close_matches(key[:80].lower(), self.inputs, n=1, cutoff=0.5):
            message += f"; did you mean {close[0]!r}?"
        known = ", ".join(self.inputs)
        return invalid(message, f"Its inputs are: {known}." if known else "It takes none.")


def manifest_from(fields: Any, path: str) -> RecipeManifest:
    version = str(fields.get("version", FORMAT_VERSION))
    if version != str(FORMAT_VERSION):
        raise invalid(
            f"{path} is in recipe format {version}, and this deskhand reads {FORMAT_VERSION}",
            "`version` is the format's, not the recipe's. Correct it, or upgrade deskhand.",
        )
    # One at a time, because a mistake in a table of any keys is reported without its key.
    for key, declared in fields["inputs"].items() if type(fields.get("inputs")) is dict else ():
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", key):
            raise invalid(
                f"{path}: {key[:80]!r} cannot name an input", "Use small letters, digits and '_'."
            )
        checked = shaped(declared, DeclaredInput, f"{path}, in inputs.{key}")
        if checked.default is not None:
            checked.value_of(checked.default, f"{path}: the default of {key}")
    manifest = shaped(fields, RecipeManifest, path)
    require_name(manifest.name)
    return manifest


def is_name(text: str) -> bool:
    return re.fullmatch(_NAME, text) is not None


def require_name(text: str) -> None:
    if not is_name(text):
        raise invalid(
            f"{text[:80]!r} cannot name a recipe",
            "Use up to 64 small letters, digits and '-', and do not start with '-'.",
        )
