"""Jobs in plain text editors."""

from benchmarks.tasks.mcp_agent import job, step
from benchmarks.tasks.suite import holds

MINUTES = "Present: Ana, Bo\nThe launch is on Monday.\nBo books the room for Monday."


@job("Mousepad", in_ci=True)
def mousepad_replace_all(agent):
    """In the minutes, change every Monday to Friday, and save them."""
    path = agent.folder / "minutes.txt"
    path.write_text(MINUTES)
    agent.launch("mousepad", path)
    agent.call("menu", path="Search > Find and Replace", wait_for="button:Replace")
    agent.steps(
        step("set-value", ref_id="textfield", within='combobox="Search for:"', value="Monday"),
        step("set-value", ref_id="textfield", within='combobox="Replace with:"', value="Friday"),
        step("check", ref_id='checkbox="Replace all in:"'),
        step("click", ref_id="button:Replace"),
        step("click", ref_id='button="Close"'),
        step("menu", path="File > Save"),
    )
    holds(path, MINUTES.replace("Monday", "Friday"))
