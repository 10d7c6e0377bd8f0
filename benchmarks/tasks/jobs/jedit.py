"""Jobs in jEdit, a Swing app whose text area has no tree."""

from benchmarks.tasks.mcp_agent import job, step
from benchmarks.tasks.suite import holds
from tests.harness import eventually

CODE = "def total(items):\n    cnt = sum(items)\n    cnt_max = max(items)\n    return cnt, cnt_max"
# Java's bridge answers slowly.
SLOW = {"timeout_ms": 60_000}


def launch(agent, path):
    """Its settings, which Java would keep outside HOME. They spare the first run's help window."""
    settings = agent.folder / "jedit" / "properties"
    settings.parent.mkdir()
    settings.write_text("firstTime=false\ntip.show=false\n")
    shown = agent.launch("jedit", f"-settings={settings.parent}", "-noserver", path)
    assert "jEdit" in shown, shown
    return settings


@job("jEdit")
def jedit_rename_variable(agent):
    """Rename cnt to amount, but not cnt_max, and save the result as sums.py."""
    path, copy = agent.folder / "total.py", agent.folder / "sums.py"
    path.write_text(CODE)
    launch(agent, path)
    agent.call("menu", path="Search > Find", **SLOW)
    agent.steps(
        step("set-value", ref_id='textfield="Search for:"', value=r"\bcnt\b", **SLOW),
        step("set-value", ref_id='textfield="Replace with:"', value="amount", **SLOW),
        step("check", ref_id='checkbox="Regular expressions"', **SLOW),
        step("click", ref_id='button="Replace All"', **SLOW),
        step("click", ref_id='button="Close"', **SLOW),
        step("menu", path="File > Save As", **SLOW),
        step("choose-file", path=copy, **SLOW),
    )
    holds(copy, CODE.replace("cnt ", "amount ").replace("cnt,", "amount,"))
    assert path.read_text() == CODE


@job("jEdit")
def jedit_change_settings(agent):
    """Have it remember 15 recent files, and indent by three spaces instead of tabs."""
    path = agent.folder / "total.py"
    path.write_text(CODE)
    settings = launch(agent, path)
    agent.call("menu", path="Global Options", **SLOW)
    agent.steps(
        step("set-value", ref_id="incrementor:Recent files", value="15", **SLOW),
        step("select", ref_id="outline", value="Editing", **SLOW),
    )
    agent.steps(
        step("set-value", ref_id='combobox="Indent width:"', value="3", **SLOW),
        step("check", ref_id="checkbox:Soft", **SLOW),
        step("click", ref_id='button="OK"', **SLOW),
    )
    wanted = {"recentFiles=15", "buffer.indentSize=3", "buffer.noTabs=true"}
    eventually(lambda: wanted <= set(settings.read_text().splitlines()))
