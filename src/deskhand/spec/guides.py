"""The commands that print the guides."""

from deskhand.spec.model import Arg, Command

COMMANDS = (
    Command("skills", "The same as `skills list`.", runs_in="caller"),
    Command("skills list", "List the guides for agents.", runs_in="caller"),
    Command(
        "skills get",
        "Give a guide, or one of its references, as Markdown.",
        (
            Arg("name", "text", "The guide; start with deskhand.", positional=True, required=True),
            Arg("reference", "text", "A reference's path, file name or stem.", positional=True),
            Arg("full", "flag", "Append all of the guide's references."),
        ),
        runs_in="caller",
        exclusive=(("reference", "full"),),
    ),
    Command("skills path", "Say where the guides are kept.", runs_in="caller"),
)
