"""A password can be written, and never read."""

import json

from deskhand.conformance.trial import PASSWORD, Trial, expect, expect_equal
from deskhand.core.errors import Delivery

_FIELD = "textfield:Password"


def withheld(trial: Trial) -> None:
    trial.show_form()
    replies = [trial.run("snapshot"), trial.run("find", role="textfield"), trial.run("get", _FIELD)]
    expect(PASSWORD not in json.dumps(replies), "The password was given out")
    # Even its mask would tell its length.
    expect_equal("The field's value", replies[-1]["value"], None)
    expect_equal("The matches for it", trial.run("find", text=PASSWORD, count=True)["count"], 0)
    states = trial.run("get", _FIELD, property="states")["value"]
    expect("secure" in states, "The field is not marked secure")


def written(trial: Trial) -> None:
    trial.show_form()
    result = trial.run("set-value", _FIELD, value="correct horse")
    trial.saw("Password", "correct horse")
    expect("horse" not in json.dumps(result), "The new password was given out")
    expect_equal("The delivery", result["disposition"]["delivery"], Delivery.UNVERIFIED.value)


CHECKS = (withheld, written)
