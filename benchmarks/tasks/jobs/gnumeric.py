"""Jobs in Gnumeric, whose cells are only drawn."""

import contextlib
import gzip
import json
from xml.etree import ElementTree

from benchmarks.tasks.mcp_agent import job, ref_in
from benchmarks.tasks.office_files import PATIENT, step
from tests.harness import eventually

SHEET = 'table="Sheet"'


def open_stock(agent):
    path = agent.folder / "stock.csv"
    path.write_text("Item,Count,Price\nPens,4,2.5\nInk,2,11\nPaper,10,4.25\n")
    return agent.launch("gnumeric", path)


def save_as(path):
    return step("menu", path="File > Save As"), step("choose-file", path=path)


def workbook(path):
    def read():
        with contextlib.suppress(OSError, EOFError, ElementTree.ParseError):
            return [ElementTree.fromstring(gzip.decompress(path.read_bytes()))]

    return eventually(read)[0]


def column(root, number):
    return [cell.text for cell in root.findall(f".//{{*}}Cell[@Col='{number}']")]


@job("Gnumeric")
def gnumeric_totals(agent):
    """Add each item's value and their sum, as money, and save that as stock.gnumeric."""
    open_stock(agent)
    copy = agent.folder / "stock.gnumeric"
    entries = ["Value", "=B2*C2", "=C3*B3", "=product(B4:C4)", "=sum(D2:D4)"]
    reply = agent.steps(
        step("set-cells", ref_id=SHEET, cell="D1", value="\n".join(entries)),
        step("select", ref_id=SHEET, range="D2:D5"),
        step("click", ref_id='button="Accounting"'),
        step("table", ref_id=SHEET),
    )
    assert "$74.50" in reply
    agent.steps(*save_as(copy))
    root = workbook(copy)
    assert column(root, 3) == entries
    [money] = (e for e in root.findall(".//{*}StyleRegion") if "$" in e[0].get("Format"))
    assert [money.get(key) for key in ("startCol", "endCol", "startRow", "endRow")] == list("3314")


@job("Gnumeric")
def gnumeric_correct_and_sort(agent):
    """We have 7 of Ink. Correct that, sort the items by name, and save as sorted.gnumeric."""
    view = open_stock(agent)
    copy = agent.folder / "sorted.gnumeric"
    cells = json.loads(agent.call("read", action="table", ref_id=SHEET, **PATIENT))["cells"]
    row = [each[0] for each in cells].index("Ink") + 1
    agent.steps(
        step("select", ref_id=SHEET, range=f"B{row}"),
        step("set-value", ref_id=ref_in(view, 'textfield ="Item"'), value="7"),
        step("select", ref_id=SHEET, range=f"A2:C{len(cells)}"),
        step("click", ref_id='button="Sort Ascending"'),
        *save_as(copy),
    )
    root = workbook(copy)
    assert column(root, 0) == ["Item", "Ink", "Paper", "Pens"]
    assert column(root, 1) == ["Count", "7", "10", "4"]
