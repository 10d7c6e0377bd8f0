"""Never the wrong element: a ref reaches the one that was seen, or nothing."""

from deskhand.conformance.trial import Refused, Trial, expect_equal
from deskhand.core.errors import Code, Delivery, DeskhandError

_NAMES = ["Alice", "Bob", "Carol"]


def rows(trial: Trial) -> None:
    trial.run("click", _bobs_delete(trial))
    trial.clicked_only("Bob")


def rebuilt_rows(trial: Trial) -> None:
    """New widgets in another order: the ref follows its record."""
    ref = _bobs_delete(trial)
    trial.show("rows", ["Bob", "Dora", "Alice"], landmark=":Dora")
    trial.run("click", ref)
    trial.clicked_only("Bob")


def recycled_rows(trial: Trial) -> None:
    """The very same button now stands for another record."""
    ref = _bobs_delete(trial)
    trial.show("recycle", ["Alice", "Carol", "Dora"], landmark=":Dora")
    _sends_nothing(trial, Code.STALE_REF, ref)


def removed_row(trial: Trial) -> None:
    ref = _bobs_delete(trial)
    trial.show("rows", ["Alice", "Carol", "Dora"], landmark=":Dora")
    _sends_nothing(trial, Code.STALE_REF, ref)


def ambiguous_locator(trial: Trial) -> None:
    _bobs_delete(trial)
    _sends_nothing(trial, Code.AMBIGUOUS_TARGET, "button:Delete")


def twins(trial: Trial) -> None:
    """Only the platform's own identity for an element can tell these apart."""
    ref = _middle_twin(trial)
    try:
        trial.run("click", ref)
    except DeskhandError as error:
        if error.code is not Code.AMBIGUOUS_TARGET:
            raise
        trial.clicked_only()
        raise Refused(f"Elements have no stable address here. {error.message}") from None
    trial.clicked_only(1)


def rebuilt_twins(trial: Trial) -> None:
    ref = _middle_twin(trial)
    trial.app.reset()
    _middle_twin(trial)
    _sends_nothing(trial, Code.AMBIGUOUS_TARGET, ref)


def closed_window(trial: Trial) -> None:
    """Another window with the same title and button is not the one that was seen."""
    trial.show("second", "Question", False, landmark="button:Yes")
    window = trial.window("Question")["id"]
    ref = trial.run("find", role="button", name="Yes", window_id=window)["matches"][0]["ref_id"]
    trial.app.reset()
    trial.becomes("The number of windows", lambda: len(trial.run("list-windows")), 1)
    trial.show("second", "Question", False, landmark="button:Yes")
    trial.fails(Code.WINDOW_NOT_FOUND, "click", ref)


def _bobs_delete(trial: Trial) -> str:
    trial.show("rows", _NAMES, landmark=":Carol")
    return trial.refs("button", "Delete")[1]


def _middle_twin(trial: Trial) -> str:
    trial.show("twins", 3, landmark="button:Count")
    return trial.refs("button", "Twin")[1]


def _sends_nothing(trial: Trial, code: Code, target: str) -> None:
    error = trial.fails(code, "click", target)
    expect_equal("The delivery", error.delivery, Delivery.NOT_DELIVERED)
    trial.clicked_only()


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
