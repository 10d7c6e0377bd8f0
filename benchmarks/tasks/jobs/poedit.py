"""Jobs in Poedit, a wxWidgets app."""

from benchmarks.tasks.mcp_agent import job, step
from tests.harness import eventually

CATALOG = r"""msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"

msgid "Open"
msgstr "Öffnen"

msgid "Save"
msgstr ""

msgid "Quit"
msgstr ""
"""
TRANSLATED = """msgid "Open"
msgstr "Öffnen"

msgid "Save"
msgstr "Speichern"

#, fuzzy
msgid "Quit"
msgstr "Schließen"
"""


@job("Poedit")
def poedit_finish_translation(agent):
    """Translate the two entries that are left, mark the second as needing work, and save."""
    path = agent.folder / "de.po"
    path.write_text(CATALOG)
    agent.launch("poedit", path)
    agent.steps(
        step("select", ref_id="table", value="Save"),
        step("set-value", ref_id="textfield", value="Speichern"),
        step("select", ref_id="table", value="Quit"),
        step("set-value", ref_id="textfield", value="Schließen"),
        step("check", ref_id='switch="Needs Work"'),
        step("menu", path="File > Save"),
    )
    eventually(lambda: path.exists() and path.read_text().endswith(TRANSLATED))
