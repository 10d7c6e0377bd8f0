"""Jobs in LibreOffice Impress."""

from benchmarks.tasks.mcp_agent import job
from benchmarks.tasks.office_files import open_in_office, saved, step, text_of, write_slides
from benchmarks.tasks.suite import attribute

SLIDES = [("Welcome", "Spring meeting"), ("Budget", "Costs are flat"), ("Plans", "Hire two")]


def open_talk(agent):
    path = write_slides(agent.folder / "talk.fodp", SLIDES)
    open_in_office(agent, path)
    return path


def slides_in(root):
    return root.findall("{*}body//{*}page")


def lines_of(slide):
    return [line for box in slide.findall("{*}frame") for line in text_of(box).splitlines()]


@job("Impress")
def impress_add_a_slide(agent):
    """After the budget, add a slide called Risks with two bullet points."""
    path = open_talk(agent)
    agent.steps(
        step("click", ref_id='group="Slide 2"'),
        step("menu", path="Slide > New Slide"),
        step("click", ref_id='option="Title, Content"'),
    )
    agent.steps(
        step("type", ref_id="paragraph:Click to add Title", text="Risks"),
        step("set-value", ref_id="paragraph:Click to add Text", value="Late parts\nHigh rents"),
        step("menu", path="File > Save"),
    )
    wanted = [*SLIDES[:2], ("Risks", "Late parts", "High rents"), SLIDES[2]]
    assert [tuple(lines_of(slide)) for slide in slides_in(saved(path))] == wanted


@job("Impress")
def impress_colour_and_correct_a_slide(agent):
    """Give the last slide a yellow background, and have it say that we hire three."""
    path = open_talk(agent)
    agent.steps(
        step("click", ref_id='group="Slide 3"'),
        step("select", ref_id='combobox="Background:"', value="Color"),
    )
    assert 'option "Yellow"' in agent.steps(step("click", ref_id='switch="Light Blue 2"'))
    agent.steps(
        step("click", ref_id='option="Yellow"'),
        step("select-text", ref_id="paragraph:Hire", text="two"),
        step("type", ref_id="paragraph:Hire", text="three"),
        step("menu", path="File > Save"),
    )
    root = saved(path)
    colours = {
        attribute(style, "name"): attribute(properties, "fill-color")
        for style in root.findall(".//{*}style")
        for properties in style.findall("{*}drawing-page-properties")
    }
    slides = slides_in(root)
    assert [colours.get(attribute(e, "style-name")) for e in slides] == [None, None, "#ffff00"]
    assert lines_of(slides[2]) == ["Plans", "Hire three"]
