"""Jobs in Inkscape, whose canvas has no tree."""

import contextlib
import re
from xml.etree import ElementTree

from benchmarks.tasks.mcp_agent import job, ref_in, step
from tests.harness import eventually

SVG = "{http://www.w3.org/2000/svg}"
DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300" viewBox="0 0 400 300">'
    '<rect x="20" y="20" width="100" height="50" fill="red"/></svg>'
)
# Its window has thousands of elements.
SLOW = {"timeout_ms": 30_000}


def launch(agent):
    """The drawing, and the middle of the window, where the canvas is."""
    path = agent.folder / "sign.svg"
    path.write_text(DRAWING)
    size = re.search(r'"width":(\d+)\S*?"height":(\d+)', agent.launch("inkscape", path))
    return path, int(size[1]) // 2, int(size[2]) // 2


def saved(path, tag):
    def found():
        with contextlib.suppress(OSError, ElementTree.ParseError):
            return ElementTree.parse(path).findall(f".//{SVG}{tag}")

    [element] = eventually(found)
    return element


@job("Inkscape")
def inkscape_widen_and_caption(agent):
    """Make the box 250 wide, put the caption "Way out" on the page, and save it as exit.svg."""
    path, x, y = launch(agent)
    copy = path.with_name("exit.svg")
    shown = agent.call("menu", path="Select All", **SLOW)
    agent.steps(
        step("set-value", ref_id=ref_in(shown, '="100.000"'), value="250", **SLOW),
        step("click", ref_id="radiobutton:Create and edit text", **SLOW),
        step("mouse-click", xy=f"{x},{y}"),
        step("type-text", text="Way out"),
        step("menu", path="Save As", **SLOW),
        step("choose-file", path=copy, **SLOW),
        timeout_ms=120_000,
    )
    assert "".join(saved(copy, "text").itertext()) == "Way out"
    assert float(saved(copy, "rect").get("width")) == 250


@job("Inkscape")
def inkscape_draw_freehand(agent):
    """Draw a closed outline with the pencil, and save the drawing."""
    path, x, y = launch(agent)
    start, corners = f"{x},{y}", [f"{x + 120},{y}", f"{x + 120},{y + 90}", f"{x},{y + 90}"]
    agent.steps(
        step("click", ref_id="radiobutton:Draw freehand lines", **SLOW),
        step("drag", from_xy=start, via=corners, to_xy=start),
        step("menu", path="File > Save", **SLOW),
        timeout_ms=120_000,
    )
    outline = saved(path, "path").get("d")
    assert outline.lower().endswith("z"), outline
    assert len(re.findall(r"-?[\d.]+", outline)) >= 8, outline
