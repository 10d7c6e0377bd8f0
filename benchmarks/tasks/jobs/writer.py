"""Jobs in LibreOffice Writer."""

from benchmarks.tasks.mcp_agent import job
from benchmarks.tasks.office_files import (
    PATIENT,
    open_in_office,
    pdf_pages,
    saved,
    step,
    styled,
    text_of,
    texts_of,
    write_text,
)
from benchmarks.tasks.suite import attribute

DOCUMENT = "document:report"
SENTENCE = "The deadline is the first of May."


def open_report(agent):
    pages = [[f"Chapter {n}", f"Acme did well in year {n}."] for n in range(1, 8)]
    pages[4].append(f"Work goes on. {SENTENCE} Nothing else is due.")
    path = write_text(agent.folder / "report.fodt", pages)
    open_in_office(agent, path)
    return path, pages


@job("Writer")
def writer_restyle_and_export(agent):
    """Make the sentence about the deadline bold and italic, save, and export a PDF."""
    (path, pages), copy = open_report(agent), agent.folder / "report.pdf"
    assert SENTENCE in agent.call("find", role="paragraph", text="deadline", **PATIENT)
    agent.steps(
        step("select-text", ref_id=DOCUMENT, text=SENTENCE),
        step("press", combo="ctrl+b ctrl+i"),
        step("menu", path="File > Save"),
        step("menu", path="Export Directly as PDF"),
        step("choose-file", path=copy),
    )
    root = saved(path)
    assert styled(root, "font-weight", "bold") == styled(root, "font-style", "italic") == [SENTENCE]
    assert pdf_pages(copy) == [" ".join(page) for page in pages]


@job("Writer")
def writer_rename_and_add_heading(agent):
    """Acme is now called Zenith. Change that throughout, and make "Chapter 6" a heading."""
    path, pages = open_report(agent)
    agent.call("menu", path="Edit > Find and Replace", **PATIENT)
    agent.steps(
        step("set-value", ref_id='combobox="Find:"', value="Acme"),
        step("set-value", ref_id='combobox="Replace:"', value="Zenith"),
        step("click", ref_id='button="Replace All"'),
    )
    agent.steps(
        step("click", ref_id='button="Close"'),
        step("select-text", ref_id=DOCUMENT, text="Chapter 6"),
        step("menu", path="Styles > Heading 1"),
        step("menu", path="File > Save"),
    )
    body = saved(path).find("{*}body")
    texts = [text.replace("Acme", "Zenith") for page in pages for text in page]
    assert text_of(body).splitlines() == [text for text in texts if text != "Chapter 6"]
    [heading] = body.findall(".//{*}h")
    assert ("".join(heading.itertext()), attribute(heading, "outline-level")) == ("Chapter 6", "1")


@job("Writer")
def writer_add_a_table(agent):
    """At the end of the report, add a table of who does what."""
    path, _ = open_report(agent)
    agent.steps(
        step("select-text", ref_id=DOCUMENT, text="year 7.", caret="after"),
        step("menu", path="Table > Insert Table"),
    )
    agent.steps(
        step("set-value", ref_id="incrementor:Rows", value="3"),
        step("click", ref_id='button="Insert"'),
    )
    rows = [["Who", "What"], ["Ada", "Budget"], ["Bo", "Hiring"]]
    agent.steps(
        step("set-cells", ref_id="table:Table1", cell="A1", value="\n".join(map("\t".join, rows))),
        step("menu", path="File > Save"),
    )
    *_, before, table, _ = saved(path).find("{*}body/{*}text")
    assert ("".join(before.itertext()), texts_of(table)) == ("Acme did well in year 7.", rows)
