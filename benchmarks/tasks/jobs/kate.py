"""Jobs in Kate."""

from benchmarks.tasks.mcp_agent import job, step
from benchmarks.tasks.suite import holds

CODE = """def total(items):
    cnt = 0
    for each in items:
        cnt += each
    print("debug", cnt)
    return cnt"""


@job("Kate")
def kate_rename_variable(agent):
    """Rename cnt to amount throughout, and save the result as sums.py."""
    path, copy = agent.folder / "total.py", agent.folder / "sums.py"
    path.write_text(CODE)
    agent.launch("kate", "--block", path)
    agent.call("menu", path="Replace")
    agent.steps(
        step("set-value", ref_id="textfield", within='combobox="Find:"', value="cnt"),
        step("set-value", ref_id="textfield", within='combobox="Replace:"', value="amount"),
        step("click", ref_id='button="Replace All"'),
        step("menu", path="Save As"),
        step("choose-file", path=copy),
    )
    holds(copy, CODE.replace("cnt", "amount"))
    assert path.read_text() == CODE


@job("Kate")
def kate_edit_another_file(agent):
    """Open total.py, take out its debug line, call the function `add_up`, and save it."""
    notes, path = agent.folder / "notes.txt", agent.folder / "total.py"
    notes.write_text("Tidy total.py\n")
    path.write_text(CODE)
    agent.launch("kate", "--block", notes)
    editor = 'textfield="total.py"'
    agent.steps(step("menu", path="File > Open"), step("choose-file", path=path))
    agent.steps(
        step("select-text", ref_id=editor, text="print", caret="before"),
        step("press", combo="ctrl+k"),
        step("select-text", ref_id=editor, text="total"),
        step("type-text", text="add_up"),
        step("menu", path="File > Save"),
    )
    holds(path, CODE.replace('    print("debug", cnt)\n', "").replace("total", "add_up"))
