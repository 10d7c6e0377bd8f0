"""Reading and searching the pages of a document that are out of view."""

import pytest

from deskhand.core.tree import Gap, Node
from tests.engine.memory.widgets import Label, Widget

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
