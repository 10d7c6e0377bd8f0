"""select-text on real apps, judged by what the next keys or edit then do to the app's text."""

import contextlib
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks.tasks.suite import QUIET_OFFICE, attribute
from deskhand import DeskhandError, Desktop
from tests.harness import arguments, eventually, open_app

BROWSERS = ("chromium", "firefox")
# Firefox may turn a space beside an edit into a no-break space.
RICH = r"""<div contenteditable role=textbox aria-multiline=true aria-label=Story
 oninput="report('story', [...this.children].map((each) => each.textContent.replace(/\s/g, ' ')))"
><p>a 🙂 and one <b>cat</b> by <a href=#>a cat</a> too</p><p>last cat here</p></div>"""
DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0" office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.text"
><office:body><office:text>{}</office:text></office:body></office:document>"""


@pytest.fixture(scope="module", params=["gtk3", "gtk4", "qt5", "qt6", *BROWSERS])
def app(request, desk):
    with open_app(desk, request.param) as app:
        yield app


def delivery(reply):
    return reply["disposition"]["delivery"]


def test_typing_goes_where_the_text_was_selected(desk, app):
    app.tell("form")
    api = Desktop(env=desk.env).app(app.name)
    by_keys = Desktop(env=desk.env, headed=True).app(app.name)
    name, notes = api.locator("textfield:Name"), api.locator("textfield:Notes")
    name.set_value("🙂 a cat, a cat.")
    assert delivery(name.select_text("cat", nth=1)) == "delivered_verified"
    assert name.select_text("cat", nth=1)["steps"][0]["outcome"] == "skipped"
    assert delivery(name.type("do")) == "delivered_verified"
    name.type("g")
    app.saw("name", "🙂 a cat, a dog.")

    # Right after an emoji, where Chromium cannot say what is selected.
    expected = "delivered_unverified" if app.toolkit == "chromium" else "delivered_verified"
    assert delivery(name.select_text(" a cat")) == expected
    assert delivery(by_keys.locator("textfield:Name").type("!")) == "delivered_verified"
    app.saw("name", "🙂!, a dog.")

    notes.set_value("🙂\na cat.")
    assert delivery(notes.select_text("cat")) == "delivered_verified"
    notes.type("dog")
    assert delivery(notes.select_text("dog", caret="before")) == "delivered_verified"
    by_keys.locator("textfield:Notes").type("big ")
    app.saw("notes", "🙂\na big dog.")

    if app.toolkit in BROWSERS:
        check_a_rich_editor(app, api.locator("textfield:Story"))
    else:
        filler = "🙂 filler\n" * 600
        notes.set_value(f"{filler}a needle.")
        notes.select_text("needle")
        notes.type("pin")
        app.saw("notes", f"{filler}a pin.")
        wrapped = f"{'word ' * 60}\n\n" * 8
        notes.set_value(f"{wrapped}a needle.\n{wrapped}")
        assert delivery(notes.select_text("needle")) == "delivered_verified"
        notes.type("pin")
        app.saw("notes", f"{wrapped}a pin.\n{wrapped}")
        for secret in ("Password", *["PIN"] * app.toolkit.startswith("gtk")):
            argv = ("select-text", f"textfield:{secret}", "hunter", "--app", app.name)
            assert "hunter2" not in str(desk.fails("INVALID_ARGS", *argv))


def check_a_rich_editor(app, story):
    app.tell("html", RICH)
    with pytest.raises(DeskhandError, match="across paragraphs"):
        story.select_text("too\nlast")
    with pytest.raises(DeskhandError, match="3 times"):
        story.select_text("cat")
    for nth, animal in ((2, "owl"), (0, "dog")):
        assert delivery(story.select_text("cat", nth=nth)) == "delivered_verified"
        assert delivery(story.type(animal)) == "delivered_verified"
    story.select_text("here", caret="after")
    story.type("!")
    app.saw("story", ["a 🙂 and one dog by a cat too", "last owl here!"])


@pytest.mark.extended
def test_writer_makes_just_the_selection_bold(desk):
    config = Path(desk.ok("desktop", "env")["env"]["XDG_CONFIG_HOME"], "libreoffice/4/user")
    config.mkdir(parents=True)
    (config / "registrymodifications.xcu").write_text(QUIET_OFFICE)
    letter = desk.home / "letter.fodt"
    lines = ("One cat.", "A 🙂 cat sat.", "The end.", *[""] * 200, "Far away.")
    letter.write_text(DOCUMENT.format("".join(f"<text:p>{each}</text:p>" for each in lines)))
    words = arguments("--writer", "--norestore", "--nologo", letter)
    scope = ("--app", desk.ok("launch", "soffice", *words, "--timeout", 90_000)["pid"])
    desk.ok("wait", "--text", "The end.", *scope)
    select = ("select-text", "document:letter")

    assert desk.ok("read", "document:letter", *scope)["text"].endswith("Far away.")
    desk.fails("ACTION_NOT_SUPPORTED", *select, "sat.\nThe", *scope)
    desk.fails("AMBIGUOUS_TARGET", *select, "cat", *scope)
    assert delivery(desk.ok(*select, "cat", "--nth", 1, *scope)) == "delivered_verified"
    desk.ok("press", "ctrl+b", *scope)
    # From a selection in another paragraph, and with no focus taken first.
    desk.ok(*select, "end", "--caret", "before", "--headless", *scope)
    desk.ok("type", "paragraph:The end", "very ", *scope)
    desk.ok(*select, "One", *scope)
    desk.ok("type", "paragraph:One cat", "No", *scope)
    desk.ok(*select, "Far", *scope)
    desk.ok("press", "ctrl+b", *scope)

    desk.ok("press", "ctrl+s", *scope)

    def saved():
        with contextlib.suppress(OSError, ElementTree.ParseError):
            return ElementTree.parse(letter).findall(".//{*}automatic-styles/..")

    [document] = eventually(saved)
    bold = {
        attribute(style, "name")
        for style in document.findall(".//{*}style")
        if any(attribute(properties, "font-weight") == "bold" for properties in style)
    }
    paragraphs = [each for each in document.findall(".//{*}p") if any(each.itertext())]
    texts = ["".join(each.itertext()) for each in paragraphs]
    assert texts == ["No cat.", "A 🙂 cat sat.", "The very end.", "Far away."]
    assert [
        [part.text for part in each.iter() if attribute(part, "style-name") in bold]
        for each in paragraphs
    ] == [[], ["cat"], [], ["Far"]]
