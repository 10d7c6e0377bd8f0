"""Suggestions in tool results, with the names of the server's own tools and arguments."""

import re
from collections.abc import Iterable
from typing import Any

from deskhand.core.errors import DeskhandError
from deskhand.dispatch.spelling import Offered, Spelling
from deskhand.mcp.tools import Tool
from deskhand.spec import COMMANDS
from deskhand.spec.model import Spec

# Where a reply has advice, and where it has further replies. All else may be an app's own text.
_ADVICE = ("suggestion", "caveat")
_NESTED = ("diff", "details", "after_action")


def spelling_of(tools: Iterable[Tool]) -> Spelling:
    commands = {
        spec.name: Offered(
            spec.name if len(tool.commands) > 1 else tool.name, frozenset(tool.offered)
        )
        for tool in tools
        for spec in tool.commands
    }
    return Spelling(commands, lambda name: f"the server's --{name.replace('_', '-')}")


def respelled(outcome: Any, ran: Spec, spelling: Spelling) -> Any:
    if isinstance(outcome, DeskhandError):
        outcome.suggestion = spelling.respell(outcome.suggestion or "", ran)
    elif isinstance(outcome, str):
        return type(outcome)("\n".join(_lines(outcome.split("\n"), ran, spelling)))
    elif isinstance(outcome, dict):
        advice = {key: spelling.respell(outcome[key], ran) for key in _ADVICE if key in outcome}
        nested = {key: respelled(outcome[key], ran, spelling) for key in _NESTED if key in outcome}
        return outcome | advice | nested
    return outcome


def _lines(lines: list[str], ran: Spec, spelling: Spelling) -> Iterable[str]:
    """An app's text is quoted, so it starts neither a note nor a step."""
    step = ran
    for line in lines:
        if numbered := re.match(r"\d+\. ([a-z-]+):", line):
            step = COMMANDS.get(numbered[1], ran)
        indent, mark, advice = line.partition("# ")
        if not mark or indent.strip():
            yield line
        elif advice := spelling.respell(advice, step if indent else ran):
            yield f"{indent}# {advice}"
