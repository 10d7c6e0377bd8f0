"""Return the steps, and change nothing here: this runs for a preview too."""

from collections import Counter
from pathlib import PurePath


def plan(context):
    report = context.inputs["report"]
    counts = Counter(
        PurePath(entry.name).suffix.lower()
        for entry in context.entries()
        if entry.is_file(follow_symlinks=False) and entry.name != report
    )
    lines = [f"- {shown(extension)}: {count}\n" for extension, count in sorted(counts.items())]
    content = "# Files by extension\n\n" + "".join(lines)
    return [{"kind": "fs.write", "path": report, "content": content}]


def shown(extension):
    # A name may hold a newline, or bytes that are no text.
    return "".join(each if each.isprintable() else "?" for each in extension) or "(none)"
