"""Arguments that shape a reply."""

from deskhand.spec.model import Arg

VIEW = (
    Arg("format", "text", "text is a line for each element.", "json", choices=("json", "text")),
    Arg("max_tokens", "int", "Fold what does not fit into refs to drill into.", minimum=200),
)
DIFF = Arg("diff", "flag", "Return what appeared, changed or vanished once the app settled.")
