"""No false success: an action through the accessibility API arrives once, and is read back."""

from deskhand.conformance.trial import Trial, expect, expect_equal, expect_verified
from deskhand.core.errors import Code

_TEXT = "Zoë 漢字 🙂"


def click(trial: Trial) -> None:
    trial.show_form()
    trial.run("click", "button:Count")
    trial.clicked_only("Count")


def renamed_button(trial: Trial) -> None:
    """A ref must not press Pause for Play."""
    trial.show_form()
    [play] = trial.refs("button", "Play")
    trial.run("click", play, wait_for="button:Pause", wait_timeout=trial.patience_ms)
    trial.fails(Code.STALE_REF, "click", play)


def disabled_button(trial: Trial) -> None:
    trial.show_form()
    trial.fails(Code.ACTION_FAILED, "click", "button:Late", timeout_ms=0)
    trial.clicked_only()


def check(trial: Trial) -> None:
    trial.show_form()
    expect_verified(trial.run("check", "checkbox:Agree"))
    trial.run("check", "checkbox:Agree")
    expect_verified(trial.run("uncheck", "checkbox:Agree"))
    trial.becomes("The box's history", lambda: trial.app.events("Agree"), [True, False])


def set_text(trial: Trial) -> None:
    trial.show_form()
    expect_verified(trial.run("set-value", "textfield:Name", value=_TEXT))
    trial.saw("Name", _TEXT)
    expect_verified(trial.run("clear", "textfield:Name"))
    trial.saw("Name", "")


def insert_text(trial: Trial) -> None:
    trial.show_form()
    expect_verified(trial.run("type", "textfield:Name", text=_TEXT))
    trial.saw("Name", "Ada" + _TEXT)


def rejected_text(trial: Trial) -> None:
    """The field takes three characters."""
    trial.show_form()
    error = trial.fails(Code.ACTION_FAILED, "set-value", "textfield:Code", value="12345")
    trial.saw("Code", "123")
    expect(error.retry != "safe", "A value that was sent is reported as not sent")


def set_number(trial: Trial) -> None:
    trial.show_form()
    expect_verified(trial.run("set-value", "slider:Volume", value="42"))
    trial.saw("Volume", 42)


def choose_tab(trial: Trial) -> None:
    trial.show("choices", landmark="tab:Second")
    trial.run("click", "tab:Second")
    trial.saw("tab", "Second")


def choose_row(trial: Trial) -> None:
    trial.show("choices", landmark=":Pets")
    expect_verified(trial.run("select", ":Pets", value="Dog"))
    trial.saw("pets", ["Dog"])


def modal_dialog(trial: Trial) -> None:
    """The API could press a button that a person cannot reach."""
    trial.show_form()
    [count] = trial.refs("button", "Count")
    trial.show("second", "Question", True, landmark="button:Yes")
    error = trial.fails(Code.ACTION_FAILED, "click", count)
    expect_equal("The cause", error.details.get("cause"), "blocked_by_modal_dialog")
    trial.run("click", "button:Yes")
    trial.saw("dialog", "yes")
    trial.clicked_only()


CHECKS = (
    click,
    renamed_button,
    disabled_button,
    check,
    set_text,
    insert_text,
    rejected_text,
    set_number,
    choose_tab,
    choose_row,
    modal_dialog,
)
