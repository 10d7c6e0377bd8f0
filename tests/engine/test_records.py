"""A ref is stale when what it acts on changed behind the caller's back, and not otherwise."""

import random
import re
import shutil

import pytest

from deskhand import DeskhandError
from deskhand.backends.quirks import Quirks
from tests.engine.memory.widgets import Button, CheckBox, ComboBox, Field, Label, List, Row, Widget

PEOPLE = ("Ann", "Bob", "Cy", "Dora")
LAYOUTS = ("list and form", "list and heading", "list alone", "form alone", "heading alone")


class Contacts:
    """A toolbar and a pane that act on one person. `done` has what was done to whom."""

    def __init__(self, desktop, layout="list and form", lag_ms=0, more=0):
        self.names = [*PEOPLE, *(f"Guest {number}" for number in range(more))]
        self.notes, self.vips = dict.fromkeys(self.names, ""), dict.fromkeys(self.names, False)
        self.done = []
        self.people = List("People", *map(Row, self.names), then=self._follow_list)
        self.name, self.heading = Field("Name"), Label("", role="heading")
        self.note, self.vip = Field("Note", then=self._noted), CheckBox("VIP", then=self._ticked)
        self.counter, self.status = Label(""), Label("Ready")
        head = {"form": [self.name], "heading": [self.heading]}
        pane = Widget(
            "",
            *(each for word in layout.split() for each in head.get(word, [])),
            *(self.note, self.counter, self.vip, self._button("Call")),
        )
        step = Button("Next", then=lambda: self.show(self.after(self.current)))
        self.app = desktop.launch(
            Widget("", self._button("Remind"), role="toolbar"),
            *([self.people] if "list" in layout else []),
            *(pane, step, Widget("", self.status, role="status")),
            quirks=Quirks(lag_ms=lag_ms),
        )
        self.show("Ann")

    def after(self, name):
        return self.names[(self.names.index(name) + 1) % len(self.names)]

    def show(self, name):
        self.current = self.name.value = self.heading.name = name
        for row in self.people.children:
            row.set_state("selected", row.record == name)
        self.note.value = self.notes[name]
        self.vip.set_state("checked", self.vips[name])
        self._count()

    def by_itself(self, name):
        with self.app.changing():
            self.show(name)

    def _button(self, name):
        return Button(name, then=lambda: self.done.append((name, self.current)))

    def _follow_list(self):
        self.show(self.people.chosen)

    def _noted(self):
        self.notes[self.current] = self.note.value
        self.app.window.rename("*Shop")
        self._count()

    def _ticked(self):
        self.vips[self.current] = self.vip.checked

    def _count(self):
        self.counter.name = f"noch {80 - len(self.note.value)} frei"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(4))
def test_a_ref_acts_just_when_its_caller_knows_the_record(desktop, clock, layout, seed):
    chance = random.Random(f"{layout} {seed}")
    contacts = Contacts(desktop, layout, lag_ms=chance.choice([0, 250]))
    me, other = desktop.api(agent_id="me"), desktop.api(agent_id="other")
    verbs = ["Call", "Remind"] if "list" in layout else ["Call"]
    outcomes = set()

    def move(caller):
        if "list" in layout and chance.random() < 0.5:
            caller.run("select", ref_id="listbox", value=contacts.after(contacts.current))
        else:
            caller.run("click", ref_id="button:Next")

    for _ in range(12):
        clock.advance(1)
        verb, seen = chance.choice(verbs), contacts.current
        ref = desktop.ref("button", verb)
        moved_by = chance.choice([None, "me", "the app", "another caller"])
        changes = [
            lambda: me.run("type", ref_id="textfield:Note", text="x"),
            lambda: contacts.status.rename(f"Synced {chance.randrange(99)}"),
            desktop.restart_engine,
        ]
        changes = chance.sample(changes, chance.randrange(4))
        if moved_by == "the app":
            changes.append(lambda: contacts.by_itself(contacts.after(contacts.current)))
        elif moved_by:
            changes.append(lambda who=moved_by: move(me if who == "me" else other))
        chance.shuffle(changes)
        for change in changes:
            change()
        contacts.done.clear()
        outcomes.add(moved_by)
        if moved_by in (None, "me"):
            named = me.run("click", ref_id=ref)["element"].get("context", "")
            assert contacts.done == [(verb, contacts.current)]
            assert moved_by is None or contacts.current in named
        else:
            with pytest.raises(DeskhandError, match=f"{seen}|frei") as caught:
                me.run("click", ref_id=ref)
            assert (caught.value.code, contacts.done) == ("STALE_REF", [])
    assert len(outcomes) > 2


@pytest.mark.parametrize("seed", range(6))
def test_a_row_that_shows_another_record_is_stale_whoever_caused_that(desktop, seed):
    chance = random.Random(seed)
    keys = chance.choice([PEOPLE, ("Mo 10:00", "Di 11:30", "Mo 16:30", "Di 9:15"), ("10%", "90%")])
    rows = List("Rows", *(Row(key, Button("Take")) for key in keys))

    def shuffle():
        rows.show(*chance.sample(keys, len(keys)))

    app = desktop.launch(Field("Filter", then=shuffle), Button("Sort", then=shuffle), rows)
    causes = [
        shuffle,
        lambda: desktop.run("click", "button:Sort"),
        lambda: desktop.run("type", "textfield:Filter", text="a"),
    ]
    for _ in range(12):
        ref, seen = desktop.refs("button", "Take")[0], rows.children[0].record
        chance.choice(causes)()
        app.log.clear()
        if rows.children[0].record == seen:
            desktop.run("click", ref)
            assert app.log == [("click", f"Take of {seen}")]
        else:
            assert (desktop.fail("click", ref).code, app.log) == ("STALE_REF", [])


def test_filling_in_a_row_of_fields_spoils_none_of_its_refs_until_the_app_refills_it(desktop):
    lines = [Widget("", Field("Item"), Field("Count"), Button("Drop"), role="row") for _ in "ab"]
    app = desktop.launch(Widget("", *lines, role="table"))
    (item, count, *_), (drop, _) = desktop.refs("textfield"), desktop.refs("button")
    desktop.run("set-value", item, value="Tea")
    desktop.run("set-value", count, value="2")
    desktop.run("click", drop)
    lines[0]["Item"].value = "Rum"
    assert desktop.fail("click", drop).code == "STALE_REF"
    assert app.log == [("edit", "Item", "Tea"), ("edit", "Count", "2"), ("click", "Drop")]


def test_a_cell_that_is_named_after_its_field_follows_the_callers_own_writes(desktop):
    kind, address = ComboBox("Type", "Home", "Work"), Field("Address")
    cells = [Widget(each.value or each.name, each, role="cell") for each in (kind, address)]

    def echo():
        cells[0].name, cells[1].name = kind.value, address.value or address.name

    kind.then = address.then = echo
    rows = Widget("", Label("Mail"), role="row"), Widget("", *cells, Button("Drop"), role="row")
    desktop.launch(Widget("", *rows, role="table"))
    combo, field, drop = map(desktop.ref, ("combobox", "textfield", "button"))
    for command, ref, value in (("set-value", field, "a@b.c"), ("select", combo, "Work")):
        reply = desktop.run(command, ref, value=value)
        assert reply["disposition"]["delivery"] == "delivered_verified"
    desktop.run("click", drop)
    address.value = "bo@b.c"
    echo()
    assert desktop.fail("click", drop).code == "STALE_REF"
    assert desktop.fail("clear", field).code == "STALE_REF"


def test_a_counter_is_followed_in_a_form_of_many_groups(desktop):
    left = Label("80 left")
    note = Widget("", Label("Note"), Field("Text", then=lambda: left.rename("79 left")))
    others = (Widget("", Label(f"Label {n}"), Field(f"Other {n}")) for n in range(10))
    app = desktop.launch(Widget("", note, left, *others, Button("Send")), Label("Ready"))
    send = desktop.ref("button")
    desktop.refs("textfield")
    desktop.run("type", "textfield:Text", text="a")
    desktop.run("click", send)
    assert app.log[-1] == ("click", "Send")


@pytest.mark.parametrize("cause", ["filter", "delete"])
def test_the_last_row_of_a_list_is_a_row(desktop, cause):
    label = Label("Ann")
    row = Widget("", label, Button("Delete", then=lambda: label.rename("Bob")))
    app = desktop.launch(Field("Filter", then=lambda: label.rename("Bob")), Widget("", row))
    ref = desktop.ref("button")
    desktop.run("click", ref) if cause == "delete" else desktop.run("type", "textfield", text="B")
    assert desktop.fail("click", ref).code == "STALE_REF"
    assert len(app.log) == 1


@pytest.mark.parametrize("more", [0, 300], ids=["short list", "long list"])
def test_a_choice_is_known_only_until_the_app_makes_another(desktop, more):
    contacts = Contacts(desktop, "list alone", more=more)
    remind = desktop.ref("button", "Remind")
    desktop.run("select", "listbox", value="Bob")
    assert 'while "Bob" is current' in desktop.run("click", remind, format="text")
    for name in ("Cy", "Ann"):
        contacts.by_itself(name)
        assert name in desktop.fail("click", remind).message
    desktop.run("select", "listbox", value="Ann")
    desktop.run("click", remind)
    assert contacts.done == [("Remind", "Bob"), ("Remind", "Ann")]


def test_a_key_may_choose_the_record(desktop, monkeypatch):
    contacts = Contacts(desktop)
    call = desktop.ref("button", "Call")

    async def press(combo, deadline, to):
        contacts.show("Bob")

    monkeypatch.setattr(desktop.backend.input, "press", press)
    desktop.run("press", combo="down")
    assert desktop.run("click", call)["element"]["context"] == "Bob"
    assert contacts.done == [("Call", "Bob")]


def test_whoever_deletes_a_record_has_not_chosen_the_next(desktop):
    contacts = Contacts(desktop, "list alone")
    contacts.app["Remind"].then = lambda: (
        contacts.people.children[0].remove(),
        contacts.show("Bob"),
    )
    remove = desktop.ref("button", "Remind")
    desktop.run("click", remove)
    assert desktop.fail("click", remove).code == "STALE_REF"
    assert len(contacts.people.children) == 3


def test_a_second_selected_row_is_another_selection(desktop):
    contacts = Contacts(desktop)
    remind = desktop.ref("button", "Remind")
    contacts.people.children[2].set_state("selected")
    assert "'Ann; Cy'" in desktop.fail("click", remind).message


def test_a_list_that_is_rebuilt_with_the_same_selection_spoils_no_ref(desktop):
    contacts = Contacts(desktop)
    call = desktop.ref("button", "Call")
    contacts.people.remove()
    contacts.app.window.add(List("People", Row("Bob"), Row("Ann", states="selected")))
    desktop.run("click", call)
    assert contacts.done == [("Call", "Ann")]


@pytest.mark.parametrize("role", ["toolbar", "group"])
def test_buttons_above_a_list_and_its_pane_act_on_its_record(desktop, role):
    rows = Row("Ann", states="selected"), Row("Bob")
    name = Field("Name")
    name.value = "Ann"
    pane = Widget("", Label("Details"), Field("Note"), name)
    book = Widget("", Widget("", Button("Remind"), role=role), Widget("", List("", *rows), pane))
    app = desktop.launch(book, Widget("", Label("Other things"), Button("Quit")))
    remind = desktop.ref("button", "Remind")
    with app.changing():
        rows[0].set_state("selected", False)
        rows[1].set_state("selected", True)
        name.value = "Bob"
    assert (desktop.fail("click", remind).code, app.log) == ("STALE_REF", [])


def test_a_choice_that_could_not_be_read_does_not_leave_the_one_before_it_standing(desktop):
    contacts = Contacts(desktop)
    remind = desktop.ref("button", "Remind")
    desktop.run("select", "listbox", value="Bob")

    def show_and_hang():
        contacts.show("Cy")
        contacts.app.hung = True

    contacts.people.then = show_and_hang
    desktop.start("select", "listbox", value="Cy").reply()
    contacts.app.hung = False
    assert contacts.current == "Cy"
    contacts.by_itself("Bob")
    assert (desktop.fail("click", remind).code, contacts.done) == ("STALE_REF", [])


def test_a_dialog_that_has_closed_does_not_keep_a_choice_from_being_the_callers_own(desktop):
    contacts = Contacts(desktop)
    call = desktop.ref("button", "Call")
    reasons = List("Reasons", Row("Late"), Row("Lost"))
    reasons.children[0].set_state("selected", True)
    dialog = contacts.app.open("Why?", reasons, Field("More"), Button("OK"), modal=True)
    desktop.ref("button", "OK")
    dialog.close()
    desktop.run("select", "listbox", value="Bob")
    desktop.run("click", call)
    assert contacts.done == [("Call", "Bob")]


def rebuild_list(contacts):
    """As a browser does with all of a page that a modal dialog had made inert."""
    contacts.people = List("People", *map(Row, PEOPLE), then=contacts._follow_list)
    contacts.app.window.add(contacts.people)
    contacts.show(contacts.current)


def test_a_choice_in_a_list_that_was_rebuilt_is_the_callers_own(desktop):
    contacts = Contacts(desktop)
    call = desktop.ref("button", "Call")
    contacts.people.remove()
    rebuild_list(contacts)
    desktop.run("select", "listbox", value="Bob")
    desktop.run("click", call)
    assert contacts.done == [("Call", "Bob")]


@pytest.mark.parametrize(("shown", "done"), [("Ann", [("Remind", "Ann")]), ("Bob", [])])
def test_a_list_that_comes_back_must_show_the_record_that_it_did(desktop, shown, done):
    contacts = Contacts(desktop, "list alone")
    contacts.app.window.add(Button("Hide", then=contacts.people.remove))
    contacts.app.window.add(Button("Show", then=lambda: rebuild_list(contacts)))
    remind = desktop.ref("button", "Remind")
    desktop.run("click", "button:Hide")
    contacts.by_itself(shown)
    desktop.run("click", "button:Show")
    (desktop.run if done else desktop.fail)("click", remind)
    assert contacts.done == done


@pytest.mark.parametrize("text", ["{} characters left", "{} Zeichen übrig", "{} mots restants"])
def test_a_count_of_what_may_still_be_typed_is_no_key(desktop, text):
    left = Label(text.format(80))
    app = desktop.launch(Widget("", Field("Text"), left, Button("Send")), Label("Ready"))
    send = desktop.ref("button")
    with app.changing():
        left.rename(text.format(12))
    desktop.run("click", send)
    assert app.log == [("click", "Send")]


def test_without_the_note_of_its_own_changes_a_caller_is_refused(desktop):
    contacts = Contacts(desktop)
    call = desktop.ref("button", "Call")
    desktop.run("select", "listbox", value="Bob")
    shutil.rmtree(desktop.home / "own_changes")
    assert (desktop.fail("click", call).code, contacts.done) == ("STALE_REF", [])


def test_a_ref_with_a_record_needs_no_read_of_its_whole_window(desktop, clock):
    contacts = Contacts(desktop, more=300)
    call = desktop.ref("button", "Call")
    contacts.app.read_takes, began = 60, clock.now
    desktop.run("click", call)
    assert contacts.done == [("Call", "Ann")]
    assert clock.now - began < 0.1


def test_a_refusal_quotes_the_words_that_changed(desktop):
    label = Label("All the small print. " * 20 + "Pay Ann.")
    desktop.launch(label, Button("Agree"))
    ref = desktop.ref("button")
    label.rename(label.name.replace("Ann", "Bob"))
    message = desktop.fail("click", ref).message
    assert re.search("Pay Ann.* now .*Pay Bob", message)
    assert not re.search("[0-9a-f]{12}", message)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("left_by", ["the app", "the caller"])
def test_undo_goes_only_into_the_record_that_it_was_taken_from(desktop, layout, left_by):
    contacts, api = Contacts(desktop, layout), desktop.api()
    contacts.vips["Bob"] = True
    api.run("check", ref_id="checkbox:VIP")
    [task] = (each["task_id"] for each in api.run("journal", tasks=True)["tasks"])
    contacts.by_itself("Bob") if left_by == "the app" else api.run("click", ref_id="button:Next")
    with pytest.raises(DeskhandError) as caught:
        api.run("undo", task=task)
    assert caught.value.code == "UNDO_CONFLICT"
    assert caught.value.suggestion.startswith("Nothing was changed. Go back to 'Ann")
    # Where only a field names the record, someone may as well have edited that, and force decides.
    if layout != "form alone":
        assert api.run("undo", task=task, force=True)["complete"] is False
    assert (contacts.vips["Ann"], contacts.vips["Bob"]) == (True, True)
    contacts.by_itself("Ann")
    assert api.run("undo", task=task)["complete"] is True
    assert (contacts.vips["Ann"], contacts.vips["Bob"]) == (False, True)


def test_undo_walks_back_through_the_records_that_were_chosen(desktop):
    contacts, api = Contacts(desktop), desktop.api()
    api.run("set-value", ref_id="textfield:Note", value="one")
    api.run("select", ref_id="listbox", value="Bob")
    api.run("set-value", ref_id="textfield:Note", value="two")
    assert api.run("undo", last=3)["complete"] is True
    assert set(contacts.notes.values()) == {""}


def test_a_name_that_renamed_its_row_is_undone(desktop):
    contacts, api = Contacts(desktop), desktop.api()
    contacts.name.then = lambda: contacts.people.children[0].show(contacts.name.value)
    call = desktop.ref("button", "Call")
    api.run("set-value", ref_id="textfield:Name", value="Anna")
    api.run("undo", last=1)
    assert contacts.people.chosen == "Ann"
    api.run("click", ref_id=call)
    assert contacts.done == [("Call", "Ann")]


def test_a_tick_that_moved_on_to_the_next_record_is_not_undone_there(desktop):
    contacts, api = Contacts(desktop), desktop.api()
    contacts.vips["Bob"] = True
    contacts.vip.then = lambda: contacts.show("Bob")
    api.run("check", ref_id="checkbox:VIP")
    with pytest.raises(DeskhandError, match="made in 'Ann'"):
        api.run("undo", last=1)
    assert contacts.app.received == ["Toggle"]


def test_undo_does_not_write_into_a_cell_of_another_row(desktop):
    name, box = Widget("Ann", role="cell"), CheckBox("", role="cell")
    app = desktop.launch(Widget("", Widget("", name, box, role="row"), role="table"))
    api = desktop.api()
    api.run("check", ref_id=desktop.refs("cell")[1])
    name.rename("Bob")
    assert api.run("undo", last=1, force=True)["complete"] is False
    assert app.received == ["Toggle"]
    name.rename("Ann")
    [task] = api.run("journal", tasks=True)["tasks"]
    api.run("undo", task=task["task_id"])
    assert not box.checked


@pytest.mark.parametrize("force", [False, True])
def test_undo_under_a_limit_neither_touches_nor_names_a_denied_app(desktop, force):
    app, free = desktop.launch(Field("Salary", "1"), Button("Promote")), desktop.api()
    free.run("set-value", ref_id="textfield", value="2")
    free.run("click", ref_id="button")
    written, clicked = (each["task_id"] for each in free.run("journal", tasks=True)["tasks"])
    limited, said = desktop.api(deny_app=["shop"]), []
    for task in (written, clicked):
        try:
            said.append(limited.run("undo", task=task, force=force))
        except DeskhandError as error:
            said.append(error.to_json())
    outcome = said[0]["tasks"][0]["state"] if force else said[0]["code"]
    assert outcome == ("applied" if force else "POLICY_DENIED")
    assert not re.search("Salary|Promote|Shop", str(said))
    assert free.run("journal", tasks=True)["tasks"][0]["state"] == "applied"
    assert app["Salary"].value == "2"


def test_a_clock_above_a_form_does_not_keep_a_locator_out(desktop):
    contacts = Contacts(desktop, "heading alone")

    def tick(count):
        contacts.heading.name = f"Beat {count}"
        contacts.app.after(0.001, tick, count + 1)

    tick(0)
    desktop.run("set-value", "textfield:Note", value="Paid")
    assert contacts.notes["Ann"] == "Paid"


def test_changes_from_before_a_record_was_renamed_are_undone_with_the_renaming(desktop):
    contacts, api = Contacts(desktop, "form alone"), desktop.api()
    api.run("check", ref_id="checkbox:VIP")
    api.run("set-value", ref_id="textfield:Name", value="Annie")
    assert api.run("undo", last=2)["complete"]
    assert (contacts.name.value, contacts.vips["Ann"]) == ("Ann", False)


def test_neither_a_status_line_nor_what_was_typed_is_named_as_the_record(desktop):
    status, query = Label("Ready"), Field("Find", "old")
    query.then = lambda: status.rename("Nothing found")
    app = desktop.launch(Widget("", status, query, Field("Replace"), Button("Go")), Button("Quit"))
    find, go = desktop.ref("textfield", "Find"), desktop.ref("button", "Go")
    desktop.run("set-value", find, value="Monday and Tuesday")
    assert desktop.run("click", go)["element"] == {"role": "button", "name": "Go"}
    assert "context" not in desktop.run("set-value", find, value="Friday")["element"]
    assert ("click", "Go") in app.log


@pytest.mark.parametrize("is_own", [True, False])
def test_a_prompt_in_a_docked_panel_may_change_by_the_callers_own_key(desktop, monkeypatch, is_own):
    prompt, line = Label("Command:"), Field("", "line")
    docks = [("Commands", prompt, line), ("Layers", Label("Filter"), Field(""))]
    desktop.launch(*(Widget(title, Widget("", *parts), role="window") for title, *parts in docks))
    ref = desktop.run("find", role="textfield")["matches"][0]["ref_id"]

    async def press(combo, deadline, to):
        prompt.rename("First point:")

    if is_own:
        monkeypatch.setattr(desktop.backend.input, "press", press)
        desktop.run("press", combo="return")
        desktop.run("set-value", ref, value="0,0")
    else:
        prompt.rename("First point:")
        assert desktop.fail("set-value", ref, value="0,0").code == "STALE_REF"
    assert line.value == ("0,0" if is_own else "line")
