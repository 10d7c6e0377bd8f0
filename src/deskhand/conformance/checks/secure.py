"""Password checks: a secure field can be written, and never read."""

import json

from deskhand.conformance.harness import PASSWORD, Harness, expect, expect_equal
from deskhand.core.errors import Delivery

_FIELD = "textfield:Password"


def withheld(harness: Harness) -> None:
    harness.show_form()
    replies = [
        harness.run("snapshot"),
        harness.run("find", role="textfield"),
        harness.run("get", _FIELD),
    ]
    expect(PASSWORD not in json.dumps(replies), "The password was given out")
    # Even its mask would tell its length.
    expect_equal("The field's value", replies[-1]["value"], None)
    expect_equal("The matches for it", harness.run("find", text=PASSWORD, count=True)["count"], 0)
    states = harness.run("get", _FIELD, property="states")["value"]
    expect("secure" in states, "The field is not marked secure")


def written(harness: Harness) -> None:
    harness.show_form()
    result = harness.run("set-value", _FIELD, value="correct horse")
    harness.saw("Password", "correct horse")
    expect("horse" not in json.dumps(result), "The new password was given out")
    expect_equal("The delivery", result["disposition"]["delivery"], Delivery.UNVERIFIED.value)


CHECKS = (withheld, written)
