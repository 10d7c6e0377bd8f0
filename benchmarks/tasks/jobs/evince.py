"""Jobs in Evince."""

import re

from benchmarks.tasks.mcp_agent import job, step
from benchmarks.tasks.office_files import pdf_pages, write_pdf

PAGES = [[f"Section {n}", f"Clause {n} is routine."] for n in range(1, 13)]
PAGES[8] += ["The deposit is returned within", "thirty days of moving out."]


@job("Evince")
def evince_print_one_page(agent):
    """Find the page of the lease that is about the deposit, and print it to deposit.pdf."""
    copy = agent.folder / "deposit.pdf"
    agent.launch("evince", write_pdf(agent.folder / "lease.pdf", PAGES))
    page = re.search(r'"Page (\d+)"', agent.call("find", text="deposit"))[1]
    agent.call("press", combo="ctrl+p")
    agent.steps(
        step("select", ref_id="table", value="Print to File"),
        step("check", ref_id='radiobutton="Pages:"'),
        step("set-value", ref_id='textfield="Pages"', value=page),
    )
    agent.steps(
        step("click", ref_id="button:lease.pdf"),
        step("choose-file", path=copy),
        step("click", ref_id='button="Print"'),
    )
    assert pdf_pages(copy) == [" ".join(PAGES[8])]


@job("Evince")
def evince_highlight(agent):
    """Highlight how soon the deposit comes back, and save a copy as marked.pdf."""
    copy = agent.folder / "marked.pdf"
    agent.launch("evince", write_pdf(agent.folder / "lease.pdf", PAGES))
    assert "thirty days" in agent.call("read", ref_id="document")
    agent.steps(
        step("select-text", ref_id="document", text="within thirty days"),
        step("press", combo="ctrl+h"),
        step("click", ref_id='switch="File options"'),
    )
    agent.steps(step("click", ref_id="button:Save As"), step("choose-file", path=copy))
    assert pdf_pages(copy) == [" ".join(page) for page in PAGES]
    # What Evince adds is appended to the file: the page that it changed, and the annotation.
    added = copy.read_bytes().split(b"%%EOF", 1)[1].decode("latin-1")
    assert f"/Contents {5 + 2 * 8} 0 R" in added
    [corners] = re.findall(r"/QuadPoints \[(.*?)\]", added)
    assert "/Highlight" in added
    assert len(corners.split()) == 2 * 8, "a box on each of the two lines"
