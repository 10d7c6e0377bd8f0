"""Inputs that are regular expressions."""

import re

from deskhand.core.errors import invalid
from deskhand.tasks.recipes.context import Context


def pattern_in(context: Context, key: str) -> re.Pattern[str]:
    try:
        return re.compile(context.inputs[key], re.IGNORECASE)
    except (re.error, OverflowError) as failure:
        raise invalid(
            f"The input {key} is not a regular expression: {failure}",
            "Put \\ before a sign that stands for itself.",
        ) from None
