"""Listing, writing and installing recipes. `run` runs them."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.tasks import JSON

COMMANDS = (
    Command(
        "recipes list",
        "List the recipes, with their capabilities and inputs.",
        (JSON,),
        runs_in="caller",
    ),
    Command(
        "recipes new",
        "Start a recipe of your own from one that works.",
        (
            Arg("name", "text", "Small letters, digits and '-'.", positional=True, required=True),
            JSON,
        ),
        mutates=True,
        runs_in="caller",
    ),
    Command(
        "recipes add",
        "Show a recipe's capabilities, and install it if you agree. None of it runs.",
        (
            Arg("path", "path", "Its folder.", positional=True, required=True),
            Arg("yes", "flag", "Agree without being asked: its code will run with your rights."),
            Arg("force", "flag", "Replace your recipe of that name, and keep the old one."),
            JSON,
        ),
        mutates=True,
        runs_in="caller",
    ),
)
