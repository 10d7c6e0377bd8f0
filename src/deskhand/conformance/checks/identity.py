"""Identity checks: a ref reaches the element that was seen, or nothing."""

from deskhand.conformance.harness import Harness, Refused, expect_equal
from deskhand.core.errors import Code, Delivery, DeskhandError

_NAMES = ["Alice", "Bob", "Carol"]


def rows(harness: Harness) -> None:
    harness.run("click", _bobs_delete(harness))
    harness.clicked_only("Bob")


def rebuilt_rows(harness: Harness) -> None:
    """New widgets in another order: the ref follows its record."""
    ref = _bobs_delete(harness)
    harness.show("rows", ["Bob", "Dora", "Alice"], landmark=":Dora")
    harness.run("click", ref)
    harness.clicked_only("Bob")


def recycled_rows(harness: Harness) -> None:
    """The very same button now stands for another record."""
    ref = _bobs_delete(harness)
    harness.show("recycle", ["Alice", "Carol", "Dora"], landmark=":Dora")
    _sends_nothing(harness, Code.STALE_REF, ref)


def removed_row(harness: Harness) -> None:
    ref = _bobs_delete(harness)
    harness.show("rows", ["Alice", "Carol", "Dora"], landmark=":Dora")
    _sends_nothing(harness, Code.STALE_REF, ref)


def ambiguous_locator(harness: Harness) -> None:
    _bobs_delete(harness)
    _sends_nothing(harness, Code.AMBIGUOUS_TARGET, "button:Delete")


def twins(harness: Harness) -> None:
    """Only the platform's own identity for an element can tell these apart."""
    ref = _middle_twin(harness)
    try:
        harness.run("click", ref)
    except DeskhandError as error:
        if error.code is not Code.AMBIGUOUS_TARGET:
            raise
        harness.clicked_only()
        raise Refused(f"Elements have no stable address here. {error.message}") from None
    harness.clicked_only(1)


def rebuilt_twins(harness: Harness) -> None:
    ref = _middle_twin(harness)
    harness.app.reset()
    _middle_twin(harness)
    _sends_nothing(harness, Code.AMBIGUOUS_TARGET, ref)


def closed_window(harness: Harness) -> None:
    """Another window with the same title and button is not the one that was seen."""
    harness.show("second", "Question", False, landmark="button:Yes")
    window = harness.window("Question")["id"]
    ref = harness.run("find", role="button", name="Yes", window_id=window)["matches"][0]["ref_id"]
    harness.app.reset()
    harness.becomes("The number of windows", lambda: len(harness.run("list-windows")), 1)
    harness.show("second", "Question", False, landmark="button:Yes")
    harness.fails(Code.WINDOW_NOT_FOUND, "click", ref)


def _bobs_delete(harness: Harness) -> str:
    harness.show("rows", _NAMES, landmark=":Carol")
    return harness.refs("button", "Delete")[1]


def _middle_twin(harness: Harness) -> str:
    harness.show("twins", 3, landmark="button:Count")
    return harness.refs("button", "Twin")[1]


def _sends_nothing(harness: Harness, code: Code, target: str) -> None:
    error = harness.fails(code, "click", target)
    expect_equal("The delivery", error.delivery, Delivery.NOT_DELIVERED)
    harness.clicked_only()


CHECKS = (
    rows,
    rebuilt_rows,
    recycled_rows,
    removed_row,
    ambiguous_locator,
    twins,
    rebuilt_twins,
    closed_window,
)
