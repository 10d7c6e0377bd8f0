"""Jobs in LibreOffice Calc."""

import json

from benchmarks.tasks.mcp_agent import job
from benchmarks.tasks.office_files import (
    PATIENT,
    cells_of,
    open_in_office,
    saved,
    step,
    styles_with,
    text_of,
    texts_of,
    write_sheet,
)
from benchmarks.tasks.suite import attribute, holds

SHEET = 'table="Sheet Data"'
ORDERS = [("Item", "Count", "Price"), ("Pens", 4, 2.5), ("Ink", 2, 11), ("Paper", 10, 4.25)]


def open_orders(agent, rows=ORDERS):
    path = write_sheet(agent.folder / "orders.fods", rows)
    open_in_office(agent, path)
    return path


@job("Calc")
def calc_totals_sorted_and_charted(agent):
    """Add a column of totals in dollars, sort by it with the largest first, and chart it."""
    path = open_orders(agent)
    agent.steps(
        step("set-cells", ref_id=SHEET, cell="D1", value="Total\n=B2*C2\n=B3*C3\n=B4*C4"),
        step("select", ref_id=SHEET, range="D2:D4"),
        step("menu", path="Number Format > Currency"),
        step("select", ref_id=SHEET, range="D2"),
        step("menu", path="Data > Sort Descending"),
    )
    shown = json.loads(agent.call("read", action="table", ref_id=SHEET, range="D1:D4", **PATIENT))
    assert shown["displayed"] == [["Total"], ["$42.50"], ["$22.00"], ["$10.00"]]
    agent.steps(step("select", ref_id=SHEET, range="A1:D4"), step("menu", path="Insert > Chart"))
    agent.steps(step("click", ref_id='button="Finish"'), step("menu", path="File > Save"))
    table = saved(path).find("{*}body//{*}table")
    rows = cells_of(table)[1:]
    assert [(text_of(row[0]), text_of(row[3]), attribute(row[3], "formula")) for row in rows] == [
        ("Paper", "$42.50", "of:=[.B2]*[.C2]"),
        ("Ink", "$22.00", "of:=[.B3]*[.C3]"),
        ("Pens", "$10.00", "of:=[.B4]*[.C4]"),
    ]
    series = [attribute(e, "values-cell-range-address") for e in table.findall(".//{*}series")]
    assert "Data.D2:Data.D4" in series


@job("Calc")
def calc_remove_a_far_row(agent):
    """Take the discontinued part out of this long list, and put the sum of the counts under it."""
    parts = [(f"Part {n}", n % 7, "discontinued" if n == 143 else "sold") for n in range(1, 201)]
    path = open_orders(agent, [("Item", "Count", "State"), *parts])
    used = json.loads(agent.call("read", action="table", ref_id=SHEET, **PATIENT))["used_range"]
    cells = json.loads(agent.call("read", action="table", ref_id=SHEET, range=used, **PATIENT))
    states = [row[2] for row in cells["cells"]]
    last = len(states) - 1
    agent.steps(
        step("select", ref_id=SHEET, row=states.index("discontinued") + 1),
        step("menu", path="Sheet > Delete Rows"),
        step("set-cells", ref_id=SHEET, cell=f"A{last + 1}", value=f"Sum\t=SUM(B2:B{last})"),
        step("menu", path="File > Save"),
    )
    del parts[142]
    assert texts_of(saved(path).find(".//{*}table"))[1:] == [
        *([name, str(count), state] for name, count, state in parts),
        ["Sum", str(sum(count for _, count, _ in parts))],
    ]


@job("Calc")
def calc_summary_sheet(agent):
    """On a new sheet called Summary, show the units and the highest price, with bold labels."""
    path, summary = open_orders(agent), 'table="Sheet Summary"'
    agent.call("menu", path="Insert Sheet at End", **PATIENT)
    block = "Units\t=SUM(Data.B2:B4)\nHighest\t=MAX(Data.C2:C4)"
    agent.steps(
        step("set-value", ref_id="textfield:Name", value="Summary"),
        step("click", ref_id='button="OK"'),
        step("set-cells", ref_id=summary, cell="A1", value=block),
        step("select", ref_id=summary, range="A1:A2"),
        step("menu", path="Text > Bold"),
        step("menu", path="File > Save"),
    )
    root = saved(path)
    table = root.findall(".//{*}table")[1]
    assert attribute(table, "name") == "Summary"
    assert texts_of(table) == [["Units", "16"], ["Highest", "11"]]
    bold = styles_with(root, "font-weight", "bold")
    defaults = [attribute(e, "default-cell-style-name") for e in table.findall("{*}table-column")]
    for row in cells_of(table):
        styles = [attribute(e, "style-name") or own for e, own in zip(row, defaults, strict=False)]
        assert [style in bold for style in styles] == [True, False]


@job("Calc")
def calc_correct_and_export(agent):
    """Ink now costs 12.5, and we also sell 3 of Tape at 1.75. Save the list as orders.csv."""
    open_orders(agent)
    copy = agent.folder / "orders.csv"
    agent.steps(
        step("set-value", ref_id="textfield:A1", value="C3"),
        step("press", combo="return"),
        step("type-text", text="12.5\n"),
        step("set-cells", ref_id=SHEET, cell="A5", value="Tape\t3\t1.75"),
        step("menu", path="File > Save As"),
        step("choose-file", path=copy),
    )
    agent.act("click", "button:Use Text CSV", **PATIENT)
    agent.act("click", 'button="OK"', **PATIENT)
    holds(copy, "Item,Count,Price\nPens,4,2.5\nInk,2,12.5\nPaper,10,4.25\nTape,3,1.75")
