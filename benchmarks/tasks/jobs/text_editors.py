"""Jobs in plain text editors."""

from benchmarks.tasks.mcp_agent import job
from benchmarks.tasks.suite import holds

MINUTES = "Present: Ana, Bo\nThe launch is on Monday.\nBo books the room for Monday."


@job("Mousepad", in_ci=True)
def mousepad_replace_all(agent):
    """In the minutes, change every Monday to Friday, and save them."""
    path = agent.folder / "minutes.txt"
    path.write_text(MINUTES)
    agent.launch("mousepad", path)
    agent.call("menu", path="Search > Find and Replace", wait_for="button:Replace")
    agent.act("set-value", "textfield", value="Monday", within='combobox="Search for:"')
    agent.act("set-value", "textfield", value="Friday", within='combobox="Replace with:"')
    agent.act("check", 'checkbox="Replace all in:"')
    agent.act("click", 'button="Replace All"')
    agent.act("click", 'button="Close"')
    agent.call("menu", path="File > Save")
    holds(path, MINUTES.replace("Monday", "Friday"))
