"""Reading and searching the pages of a document that are out of view."""

import pytest

from deskhand.backends.quirks import Quirks
from deskhand.core.tree import Gap, Node
from tests.engine.memory.widgets import Field, Label, Widget

FAR = ("word " * 200 + "The key is under the mat. It opens ", "the shed.")


@pytest.fixture
def document(desktop):
    desktop.launch(document := Widget("Report", Label("Title"), role="document"))
    document.missing = Gap.PAGES
    document.pages_out_of_view = [
        Node(f"/far/{number}", "paragraph", value=text, actions=("TypeText",))
        for number, text in enumerate(FAR)
    ]
    return document


def test_read_has_every_page(desktop, document):
    reply = desktop.run("read", "document")
    assert (reply["text"], reply["complete"]) == ("\n".join(["Title", *FAR]), True)


def test_find_shows_the_text_around_a_match_and_gives_it_no_ref(desktop, document):
    [match] = desktop.run("find", role="paragraph", text="under the mat")["matches"]
    assert match["ref_id"] is None
    assert "The key is under the mat." in match["value"]
    assert len(match["value"]) < 100


def test_find_reads_across_the_end_of_a_page(desktop, document):
    [match] = desktop.run("find", text="opens the shed")["matches"]
    assert match["role"] == "document"


def test_pages_that_the_app_withholds_stay_a_gap(desktop, document):
    document.pages_out_of_view = None
    assert desktop.run("read", "document")["complete"] is False
    assert desktop.run("find", text="under the mat")["complete"] is False


class SlideText(Field):
    """Its prompt goes only for a click, which also puts the caret in the middle."""

    role = "paragraph"

    def __init__(self, text, *, is_prompt):
        super().__init__("", text)
        self.is_prompt = is_prompt

    def click(self):
        self.value = "" if self.is_prompt else self.value
        self.select(len(self.value) // 2, len(self.value) // 2)


@pytest.mark.parametrize(
    ("text", "is_prompt", "wanted"), [("Add a title", True, "!"), ("Risks", False, "Risks!")]
)
def test_typing_on_a_slide_replaces_a_prompt_and_adds_to_a_text(desktop, text, is_prompt, wanted):
    slide = Widget("Talk", Widget("Title", box := SlideText(text, is_prompt=is_prompt)))
    slide.role = "document"
    desktop.launch(slide, quirks=Quirks(shapes_need_click=True))
    reply = desktop.run("type", "paragraph", text="!", real_input="allowed")
    assert (box.value, reply["disposition"]["delivery"]) == (wanted, "delivered_verified")


def test_a_word_processors_cells_are_written_through_their_paragraphs(desktop):
    texts = [Field("", "", role="paragraph") for _ in "AB"]
    cells = (Widget(f"{at}1", text, role="cell") for at, text in zip("AB", texts, strict=True))
    desktop.launch(Widget("Table1", Widget("", *cells, role="row"), role="table"))
    assert desktop.run("table", "table")["cells"] == [["", ""]]
    reply = desktop.run("set-cells", "table", value="Ada\t7", cell="A1", real_input="allowed")
    assert "post_state" not in reply
    assert [each.value for each in texts] == ["Ada", "7"]


def slide(name):
    shapes = (Widget(each, Field("", each, role="paragraph")) for each in ("Title", "Outline"))
    return Widget(name), *shapes


def test_a_shapes_text_outlives_its_neighbours_and_not_its_slide(desktop):
    desktop.launch(talk := Widget("Talk", *slide("Slide 1"), role="document"))
    ref = desktop.run("find", role="paragraph", text="Outline")["matches"][0]["ref_id"]
    talk["Title"].children.clear()
    desktop.run("set-value", ref, value="Risks")
    assert talk["Outline"].children[0].value == "Risks"
    talk.children.clear()
    talk.add(*slide("Slide 2"))
    assert desktop.fail("set-value", ref, value="Costs").code == "STALE_REF"


def test_a_match_far_into_a_text_is_shown_in_the_text_form(desktop):
    desktop.launch(Field("Log", "all is well\n" * 100 + "ERROR disk full\n"))
    assert "ERROR disk full" in desktop.run("find", role="textfield", text="ERROR", format="text")
