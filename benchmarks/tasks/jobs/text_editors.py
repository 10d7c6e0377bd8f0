"""Jobs in plain text editors."""

from benchmarks.tasks.mcp_agent import job, ref_in, step
from benchmarks.tasks.suite import holds
from tests.harness import eventually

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


@job("gedit")
def gedit_replace_word_in_a_copy(agent):
    """Make every cat a dog, but no other word that has it, and save that as dogs.txt."""
    path, copy = agent.folder / "cats.txt", agent.folder / "dogs.txt"
    text = "The cat is in the catalogue.\nFeed the cat.\n"
    path.write_text(text)
    agent.launch("gedit", path)
    dialog = agent.call("menu", path="Find and Replace", wait_for='button="Replace All"')
    agent.steps(
        step("set-value", ref_id='combobox="Find"', value="cat"),
        step("set-value", ref_id='combobox="Replace with"', value="dog"),
        step("check", ref_id='checkbox="Match entire word only"'),
        step("click", ref_id='button="Replace All"'),
        step("click", ref_id=ref_in(dialog, 'button "Close"')),
        step("menu", path="Save As"),
        step("choose-file", path=copy),
    )
    wanted = "The dog is in the catalogue.\nFeed the dog.\n"
    eventually(lambda: copy.exists() and copy.read_text() == wanted)
    assert path.read_text() == text
