"""The clients' accounts, held against the apps' log."""

from collections import Counter


def faults(calls, events):
    """An event is an order, a kind, and for a note its text."""
    actions = [call for call in calls if call.order]
    sent = [call for call in actions if call.delivery != "not_delivered"]
    meant = {call.text: call for call in actions if call.text}
    # A field is empty for a moment while its text is replaced.
    notes = Counter((order, *text) for order, kind, *text in events if kind == "note" and text[0])
    pressed = Counter((order, kind) for order, kind, *_ in events if kind != "note")
    allowed = Counter((call.order, call.kind) for call in sent if not call.text)
    return {
        "wrong targets": [key for key in pressed if key not in allowed]
        + [(order, text) for order, text in notes if meant[text].order != order],
        "doubled actions": [key for key in pressed - allowed if key in allowed]
        + [key for key, count in notes.items() if count > 1],
        "false `delivered_verified`": [
            call
            for call in sent
            if call.delivery == "delivered_verified" and (call.order, call.text) not in notes
        ],
        "false `not_delivered`": [
            meant[text] for _, text in notes if meant[text].delivery == "not_delivered"
        ],
        "unforeseen errors": [call for call in calls if "Unexpected" in call.message],
    }
