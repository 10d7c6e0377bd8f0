"""The drafter, on recordings made in memory."""

import pytest

from deskhand.core.recording import Key
from tests.core.trees import n, text
from tests.recording.script import Script

CHECKED = frozenset({"checked"})


def field(name, at=None, **more):
    return n("textfield", name, at=at or name, **{"value": ""} | more)


def button(name, at=None):
    return n("button", name, at=at or name, actions=("Click",))


def form(*more):
    return Script(field("Name"), field("Total"), button("Go"), text("Ready", at="status"), *more)


def values(steps):
    return [(step["target"], step.get("value")) for step in steps]


def reasons(gaps):
    return [gap["reason"] for gap in gaps]


def test_growing_text_is_one_step_however_long_the_pauses():
    script = form().types("Name", "An").waits(30).types("Name", "n")
    target = {"target": 'textfield="Name"'}
    post = [{"kind": "ui.value", **target, "equals": "Ann"}]
    assert script.drafted() == (
        [{"kind": "ui.set-value", **target, "value": "Ann", "post": post}],
        [],
    )


def test_what_the_app_changes_is_no_step():
    script = form().types("Name", "A").shows("Total", value="1")
    script.presses(Key.TAB).focuses("Total").look().waits(3).shows("Total", value="2")
    steps, gaps = script.drafted()
    assert (values(steps), gaps) == ([('textfield="Name"', "A")], [])


def test_a_button_that_changes_the_focused_field_is_a_click():
    [_, click], _ = form().types("Name", "7").clicks("Go").shows("Name", value="77").drafted()
    assert click["post"] == [{"kind": "ui.value", "target": 'textfield="Name"', "equals": "77"}]


@pytest.mark.parametrize("multiline", [False, True])
def test_enter_is_left_to_the_person_and_what_it_did_is_not_typed(multiline):
    script = Script(field("Sum", multiline=multiline)).types("Sum", "1+2", seen=False)
    steps, [gap] = script.glimpse("Sum").presses(Key.ENTER).shows("Sum", value="3").drafted()
    assert values(steps) == [('textfield="Sum"', "1+2")]
    assert (gap["reason"], gap["after_step"]) == ("key", 1)
    assert gap["step"]["post"][0]["equals"] == "3"


def test_enter_that_breaks_a_line_is_typing():
    script = Script(field("Notes", multiline=True)).types("Notes", "a")
    steps, gaps = (
        script.presses(Key.ENTER).shows("Notes", value="a\n").types("Notes", "b").drafted()
    )
    assert (values(steps), gaps) == ([('textfield="Notes"', "a\nb")], [])


def test_text_that_was_gone_before_it_was_read_is_flagged():
    script = form().types("Name", "A").types("Name", "nn", seen=False)
    steps, gaps = script.presses(Key.ENTER).shows("Name", value="").drafted()
    assert (values(steps), reasons(gaps)) == ([('textfield="Name"', "A")], ["unsure", "key"])


def test_text_that_was_read_late_and_untouched_since_is_whole():
    steps, gaps = form().types("Name", "Ann", seen=False).clicks("Go").look().drafted()
    assert values(steps) == [('textfield="Name"', "Ann"), ('button="Go"', None)]
    assert reasons(gaps) == ["weak_assertion"]


def test_a_secret_stays_one_when_it_is_shown():
    script = form(field("Word", value=None, states={"secure"})).focuses("Word").presses().look()
    script.clicks("Go").shows("Word", value="hunter", states=frozenset()).types("Word", "2")
    steps, gaps = script.drafted()
    assert "hunter" not in str((steps, gaps))
    assert reasons(gaps) == ["secure", "weak_assertion", "secure"]


def test_a_text_too_long_to_read_is_not_cut_short():
    steps, gaps = Script(field("Book", clipped=True)).types("Book", "a").drafted()
    assert (steps, reasons(gaps)) == ([], ["not_recorded"])


def test_a_tick_counts_only_where_the_person_clicked():
    script = Script(n("checkbox", "All", at="all"), n("checkbox", "One", at="one", states=CHECKED))
    script.clicks("one").shows("one", states=frozenset()).shows("all", states=CHECKED)
    [step], _ = script.drafted()
    assert (step["kind"], step["target"]) == ("ui.uncheck", 'checkbox="One"')
    assert step["post"][0]["equals"] is False


def test_a_row_is_chosen_by_a_text_that_no_other_has():
    rows = [n("row", "", text("Ann"), text(town), at=town, actions=("Click",)) for town in "AB"]
    script = Script(n("listbox", "People", *rows, actions=("Select",)))
    steps, _ = script.clicks("B").shows("B", states=frozenset({"selected"})).drafted()
    assert steps == [{"kind": "ui.select", "target": 'listbox="People"', "value": "B"}]


@pytest.mark.parametrize(
    ("result", "check"),
    [
        (lambda s: s.waits(2).opens("Done"), {"kind": "window.exists", "window": "Done"}),
        (lambda s: s.closes("App"), {"kind": "window.absent", "window": "App"}),
        (
            lambda s: s.shows("status", name="Sent"),
            {"kind": "ui.exists", "target": 'statictext="Sent"'},
        ),
        (
            lambda s: s.shows("Go", states=frozenset({"disabled"})),
            {"kind": "ui.state", "target": 'button="Go"', "state": "enabled", "equals": False},
        ),
        # As a part, "Read" would have matched before the click too.
        (
            lambda s: s.shows("status", name="Read"),
            {"kind": "ui.exists", "target": 'statictext="Read"'},
        ),
        (
            lambda s: s.shows("status", name=""),
            {"kind": "ui.absent", "target": 'statictext="Ready"'},
        ),
    ],
)
def test_a_click_is_asserted_by_what_it_changed(result, check):
    assert result(form().clicks("Go")).drafted() == (
        [{"kind": "ui.click", "target": 'button="Go"', "post": [check]}],
        [],
    )


@pytest.mark.parametrize(
    "script",
    [
        lambda: form().shows("status", name="One").clicks("Go").shows("status", name="Two"),
        lambda: form(text("12:00", at="clock")).clicks("Go").shows("clock", name="12:01"),
        lambda: form().clicks("Go").look().waits(6).opens("Update"),
        lambda: form().clicks("Go").look().dismisses("App").closes("App"),
        lambda: form().clicks("Go").look().waits(3).closes("App"),
    ],
)
def test_what_happened_anyway_asserts_no_click(script):
    [step], gaps = script().drafted()
    assert (step["post"], reasons(gaps)) == ([{"kind": "window.exists"}], ["weak_assertion"])


def test_a_text_that_seldom_changes_is_the_better_witness():
    script = Script(
        text("Beat", at="beat"), field("Name"), button("Go"), text("Ready", at="status")
    )
    script.types("Name", "A").shows("beat", name="Beat 1").clicks("Go")
    [_, click], _ = script.shows("beat", name="Beat 2").shows("status", name="Sent").drafted()
    assert click["post"] == [{"kind": "ui.exists", "target": 'statictext="Sent"'}]


def test_twins_are_told_apart_by_row_or_window_or_not_at_all():
    rows = [n("row", "", text(who), button("Delete", who)) for who in ("Ann", "Ann Lee")]
    script = Script(*rows, button("Add", "one"), button("Add", "two"), button("Help"))
    script.opens("Tools", button("Help", "other"))
    steps, gaps = script.clicks("Ann").look().clicks("other").look().clicks("two").look().drafted()
    assert [(s["target"], s.get("within"), s.get("window")) for s in steps] == [
        ('button="Delete"', 'row="Ann"', None),
        ('button="Help"', None, "Tools"),
    ]
    assert (gaps[-1]["reason"], gaps[-1]["after_step"]) == ("unnamed", 2)


def test_an_unnamed_field_keeps_its_text_for_the_person():
    steps, [gap] = Script(field("", "one"), field("", "two")).types("two", "Lee").drafted()
    assert (steps, gap["step"]) == ([], {"kind": "ui.set-value", "value": "Lee"})


def test_the_way_through_a_menu_bar_is_one_step():
    menu = n("menuitem", "File", n("menuitem", "Print", at="print"), at="file")
    script = Script(n("menubar", "", menu)).clicks("file").look().clicks("print").opens("Printer")
    [step], gaps = script.drafted()
    assert (step["kind"], step["path"], gaps) == ("ui.menu", "File > Print", [])


def test_a_dialog_closed_by_its_frame_is_a_step():
    [step], _ = form().opens("Find").dismisses("Find").closes("Find").drafted()
    assert (step["kind"], step["window"]) == ("window.close", "Find")


def test_space_on_a_button_is_a_click():
    [step], _ = form().focuses("Go").presses(Key.SPACE).shows("status", name="Sent").drafted()
    assert (step["kind"], step["target"]) == ("ui.click", 'button="Go"')


@pytest.mark.parametrize("how", [{"off": 60}, {"off": 500}, {"modified": True}, {"to": "Name"}])
def test_a_doubtful_click_is_listed_and_never_guessed(how):
    steps, gaps = form().clicks("Go", **how).look().drafted()
    assert (steps, reasons(gaps)) == ([], ["not_recorded"])


def test_without_input_the_focused_controls_changes_are_drafted_and_that_is_said():
    script = form().focuses("Name").look().shows("Name", value="Ann").shows("Total", value="1")
    steps, [gap] = script.drafted(blind="this is Wayland")
    assert values(steps) == [('textfield="Name"', "Ann")]
    assert "this is Wayland" in gap["message"]
