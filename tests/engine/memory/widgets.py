"""The widgets of an in-memory app: what each shows, and what it does when it is used."""

import itertools
from enum import Enum, auto

_serials = itertools.count(1)


class Fault(Enum):
    """How a route through the accessibility API goes wrong."""

    # There is no such route.
    ABSENT = auto()
    # The app says no, and does nothing.
    REFUSES = auto()
    # The app does it, and does not say so.
    SILENT = auto()
    # The app says yes, and does nothing.
    LIES = auto()
    # The app does it, and ends before it answers.
    CRASHES = auto()


class Widget:
    """Its attributes may be changed at any time, and the next read shows that.

    `states` are words, as in "disabled hidden". `faults` has a Fault for each route that has one:
    an action such as "Click", or an Actor's method such as "set_text". A route's answer `takes` so
    many seconds; its effect comes `delay` seconds after it was sent. `then` is called after each
    use.
    """

    role = "group"
    actions = ()
    multiline = terminal = hides_tick = False
    limits = None
    popup_for = label = ""

    def __init__(
        self, name="", *children, role=None, states="", faults=None, takes=0, delay=0, then=None
    ):
        self.address = f"/widget/{next(_serials)}"
        self.role = role or self.role
        self.name = name
        self.value = None
        self.states = set(states.split())
        self.faults = faults or {}
        self.takes = takes
        self.delay = delay
        self.then = then
        self.missing = self.grid = None
        self.parent = None
        self.children = []
        self.add(*children)

    def __getitem__(self, name):
        """The one widget of that name, at any depth."""
        [found] = (each for each in self.walk() if each.name == name and each is not self)
        return found

    def add(self, *children):
        for child in children:
            child.parent = self
        self.children += children

    def remove(self):
        self.parent.children.remove(self)
        self.parent = None

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def lineage(self):
        """From its window down to itself."""
        return [*(self.parent.lineage() if self.parent else ()), self]

    @property
    def window(self):
        return self.lineage()[0]

    @property
    def title(self):
        """What the log calls it: "Save", or in a row "Delete of Alice"."""
        rows = [each for each in self.lineage() if isinstance(each, Row)]
        if not rows:
            return self.name
        return rows[-1].record if rows[-1] is self else f"{self.name} of {rows[-1].record}"

    def rename(self, name):
        self.name = name

    def set_state(self, state, on=True):
        (self.states.add if on else self.states.discard)(state)

    def enable(self):
        self.set_state("disabled", False)

    def disable(self):
        self.set_state("disabled")

    def click(self):
        """What the pointer does, and so does each of its actions."""

    def used(self, event, *value):
        self.window.app.log.append((event, self.title, *value))
        if self.then:
            self.then()


class Label(Widget):
    role = "statictext"


class Button(Widget):
    role = "button"
    actions = ("Click",)

    def click(self):
        self.used("click")


class CheckBox(Widget):
    role = "checkbox"
    actions = ("Click", "Toggle")

    @property
    def checked(self):
        return "checked" in self.states

    def click(self):
        self.set_state("indeterminate", False)
        self.set_state("checked", not self.checked)
        self.used("check", self.checked)


class Radio(CheckBox):
    role = "radiobutton"

    def click(self):
        for each in self.parent.children:
            each.set_state("checked", each is self)
        self.used("check", True)


class Expander(Widget):
    """Its children are in the tree only while it is open."""

    role = "disclosure"
    actions = ("Click", "Expand")

    @property
    def expanded(self):
        return "expanded" in self.states

    def click(self):
        self.set_state("expanded", not self.expanded)
        self.used("expand", self.expanded)


class Field(Widget):
    """`accept` turns what is entered into what the field keeps."""

    role = "textfield"
    actions = ("SetValue", "TypeText", "SetFocus")

    def __init__(self, name, value="", *, accept=str, selects_on_focus=False, **options):
        super().__init__(name, **options)
        self.selects_on_focus = selects_on_focus
        self.value = value
        self.accept = accept
        # The selection's fixed end and the caret. None is a caret at the end of the text.
        self._selection = None

    @property
    def selection(self):
        return tuple(sorted(self._selection or [len(self.value)] * 2))

    def select(self, anchor, caret):
        self._selection = (anchor, caret)

    def select_all(self):
        self.select(0, len(self.value))

    def take_focus(self):
        left, self.window.focus = self.window.focus, self
        if left not in (None, self):
            left.leave()
        if self.selects_on_focus:
            self.select_all()

    def leave(self):
        """The focus has gone to another field."""

    def arrow(self, step, *, extend=False):
        start, end = self.selection
        if extend:
            self.select(start + min(step, 0), end + max(step, 0))
        else:
            caret = start + step if start == end else (start if step < 0 else end)
            self.select(caret, caret)

    def enter(self, value):
        self.value, self._selection = self.accept(value), None
        self.used("edit", self.value)

    def insert(self, text):
        start, end = self.selection
        rest = self.value[end:]
        self.enter(self.value[:start] + text + rest)
        if rest:
            self.select(start + len(text), start + len(text))

    def delete(self, start, end):
        self.select(start, end)
        self.insert("")


class Slider(Field):
    role = "slider"
    actions = ("SetValue",)

    def __init__(self, name, value=0, *, highest=100, **options):
        super().__init__(name, f"{value:g}", accept=lambda n: f"{min(n, highest):g}", **options)


class Option(Widget):
    role = "option"

    def click(self):
        self.parent.choose(self)


class Row(Option):
    """A record's name, and its controls beside it. `show` reuses it for another record."""

    role = "row"

    def __init__(self, record, *controls, **options):
        super().__init__("", Label(record), *controls, **options)

    @property
    def record(self):
        return self.children[0].name

    def show(self, record):
        self.children[0].name = record


class List(Widget):
    """Holds rows or options, of which one may be chosen."""

    role = "listbox"
    actions = ("Select",)

    @property
    def chosen(self):
        return next((each.title for each in self.children if "selected" in each.states), None)

    def choose(self, item):
        for each in self.children:
            each.set_state("selected", each is item)
        self.used("select", item.title)

    def show(self, *records):
        """Reuse its rows for these records, as a list does that is sorted or scrolled."""
        for row, record in zip(self.children, records, strict=True):
            row.show(record)


class ComboBox(List):
    role = "combobox"

    def __init__(self, name, *choices, **options):
        super().__init__(name, *map(Option, choices), **options)
        self.value = choices[0]

    def choose(self, item):
        self.value = item.name
        super().choose(item)
