"""A diff in a large window starts from its last read, and settles by its pixels."""

import itertools

import pytest

from deskhand.backends.quirks import Quirks
from deskhand.core.geometry import Rect
from deskhand.core.tree import LARGE_NODES
from tests.engine.memory.widgets import Button, Field, Label, Widget
from tests.engine.test_diffs import lines

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
STATUS_LINE = Rect(110, 165, 80, 20)
DONE = '~ text "Done" (was "Idle")'


class Large:
    """Its button Go shows "Done". It has just been looked at, and counts its whole reads."""

    def __init__(self, desktop, **options):
        self._desktop, self._colours = desktop, itertools.cycle(range(50, 256))
        self.status, self.remote, self.reads = Label("Idle"), Label("Far"), 0
        ballast = (Widget("", role="group") for _ in range(LARGE_NODES))
        go = Button("Go", then=lambda: self.show("Done"))
        self.app = desktop.launch(go, self.status, Field("Name"), *ballast, self.remote, **options)
        self.app.read_takes, self.app.during_read = 0.2, self._count
        self.ref = desktop.ref("button")
        self.look()

    def look(self):
        view = self._desktop.run("snapshot", app="shop", format="text")
        self.reads = 0
        return view

    def draw(self, area=STATUS_LINE, colour=None):
        self.app.window.drawn.append((area, colour or (next(self._colours), 0, 0)))

    def show(self, text):
        with self.app.changing():
            self.status.rename(text)
        self.draw()

    def click(self):
        return lines(self._desktop.run("click", self.ref, diff=True, format="text"))

    def _count(self):
        self.reads += 1


@pytest.fixture
def large(desktop):
    return Large(desktop)


def test_each_step_reads_the_window_once(large):
    assert (large.click(), large.reads) == ([DONE], 1)
    large.app["Go"].then = lambda: large.show("Again")
    assert (large.click(), large.reads) == (['~ text "Again" (was "Done")'], 2)


def test_what_is_drawn_while_a_view_is_read_is_not_laid_to_the_action(large):
    large.app.after(0.1, large.show, "Busy")
    large.look()
    assert large.click() == ['~ text "Done" (was "Busy")']


def test_what_an_action_changes_out_of_view_is_listed(large):
    large.app["Go"].then = lambda: (large.show("Done"), large.remote.rename("Near"))
    assert large.click() == [DONE, '~ text "Near" (was "Far")']


def test_a_view_shows_what_changed_with_no_pixel(large):
    large.remote.rename("Near")
    assert '"Near"' in large.look()


def test_what_was_drawn_since_the_last_look_is_not_laid_to_the_action(large):
    large.show("Busy")
    assert large.click() == ['~ text "Done" (was "Busy")']


def test_nor_is_what_another_command_did_out_of_view(desktop, large):
    desktop.run("set-value", "textfield", value="Ada")
    assert large.click() == [DONE]


def test_nor_what_changed_while_another_app_covered_the_window(desktop, large):
    desktop.launch(Label("Cover"), name="mail")
    large.look()
    large.status.rename("Busy")
    assert large.click() == ['~ text "Done" (was "Busy")']


def test_an_older_change_out_of_view_is_called_so(large):
    large.remote.rename("Near")
    large.app["Go"].then = lambda: None
    assert large.click() == [
        '~ text "Near" (was "Far")',
        "# Nothing in view changed, so this may have changed before the action.",
    ]


def test_an_older_change_is_not_taken_for_a_reaction_that_is_yet_to_come(large):
    large.remote.rename("Near")
    large.app["Go"].then = lambda: large.app.after(0.55, large.show, "Done")
    assert DONE in large.click()


@pytest.mark.parametrize("start", [0.02, 0.15, 0.5])
def test_a_diff_waits_for_the_pixels_to_be_still(large, start):
    def go():
        for step in range(11):
            large.app.after(start + step * 0.09, large.show, f"Step {step}")

    large.app["Go"].then = go
    assert large.click() == ['~ text "Step 10" (was "Idle")']


def test_a_tree_that_trails_its_pixels_is_given_time(desktop):
    large = Large(desktop, quirks=Quirks(lag_ms=250))
    large.app["Go"].then = lambda: (large.status.rename("Busy"), large.show("Done"))
    assert (large.click(), large.reads) == ([DONE], 1)


def test_a_blinking_caret_costs_no_read(large):
    colours = itertools.cycle([WHITE, BLACK])

    def blink():
        large.draw(Rect(120, 195, 1, 18), next(colours))
        large.app.after(0.07, blink)

    blink()
    assert (large.click(), large.reads) == ([DONE], 1)


def test_a_running_animation_leaves_it_to_the_tree_to_settle(large, clock):
    def spin():
        large.draw(Rect(400, 400, 20, 20))
        large.app.after(0.01, spin)

    spin()
    clock.advance(0.1)
    began = clock.now
    assert (large.click(), large.reads) == ([DONE], 3)
    assert clock.now - began < 1.2


def test_no_change_is_said_after_time_to_react_and_one_more_read(large, clock):
    large.app["Go"].then, began = lambda: None, clock.now
    assert large.click() == ["no change"]
    assert 0.8 < clock.now - began < 0.9


@pytest.mark.parametrize("last_frame", [0, 0.02])
def test_the_wait_for_a_trailing_tree_counts_from_the_change(desktop, clock, last_frame):
    """And not from when the text beside the button has been read again."""

    def go():
        clicked.append(clock.now + last_frame)
        large.show("Done")
        large.app.after(last_frame, large.draw)

    large = Large(desktop, quirks=Quirks(lag_ms=250))
    clicked = []
    more = Button("More", then=go)
    large.app.window.add(Widget("", Label("Shipping"), more, role="group"))
    large.ref = desktop.ref("button", "More")
    large.look()
    assert large.click() == [DONE]
    assert 0.45 <= clock.now - clicked[0] < 0.5
