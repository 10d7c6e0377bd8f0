"""MCP client configuration: sets our entry in JSON or TOML text, and changes nothing else.

Each function raises ValueError, with the reason, for a text that it cannot change safely.
"""

import json
import re
import tomllib
from typing import Any, TypedDict, TypeVar

T = TypeVar("T")

_NAME = "deskhand"
_HEADER = re.compile(rf"""\s*\[\s*mcp_servers\s*\.\s*["']?{_NAME}["']?\s*]""")


class ServerEntry(TypedDict):
    command: str
    args: list[str]


def merged_json(text: str, entry: ServerEntry) -> str:
    config = json.loads(text, object_pairs_hook=_without_repeats) if text.strip() else {}
    if not _set_entry(config, "mcpServers", entry):
        return text
    return json.dumps(config, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def merged_toml(text: str, entry: ServerEntry) -> str:
    """Edited as text, to keep comments and layout, and then parsed to prove the edit right."""
    wanted = tomllib.loads(text)
    if not _set_entry(wanted, "mcp_servers", entry):
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    # JSON's strings, and arrays of them, are valid TOML.
    ours = "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}{newline}" for k, v in entry.items())
    statements = _statements(text if text.endswith("\n") or not text else text + newline)
    if not any(map(_HEADER.match, statements)):
        statements.append(f"{newline if text else ''}[mcp_servers.{_NAME}]{newline}")
    edited, inside = "", False
    for statement in statements:
        if statement.lstrip().startswith("["):
            inside = bool(_HEADER.match(statement))
            edited += statement + (ours if inside else "")
        elif not (inside and tomllib.loads(statement).keys() & entry.keys()):
            edited += statement
    if _toml_or_none(edited) != wanted:
        raise ValueError("its servers are written inline or with dotted keys")
    return edited


def _set_entry(config: Any, section: str, entry: ServerEntry) -> bool:
    """Whether that changed anything. Further keys of the entry, such as `env`, stay."""
    table = config
    for key in (section, _NAME):
        table = table.setdefault(key, {}) if isinstance(table, dict) else None
    if not isinstance(table, dict):
        raise ValueError(f"it does not hold {section} as a table of servers")
    changed = any(table.get(key) != value for key, value in entry.items())
    table.update(entry)
    return changed


def _without_repeats(pairs: list[tuple[str, T]]) -> dict[str, T]:
    fields = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r} appears twice")
        fields[key] = value
    return fields


def _statements(text: str) -> list[str]:
    """The lines, with those of one long string or array joined."""
    statements, pending = [], ""
    for line in re.findall(r"[^\n]*\n", text):
        pending += line
        if _toml_or_none(pending) is not None:
            statements.append(pending)
            pending = ""
    return statements


def _toml_or_none(text: str) -> object:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None
