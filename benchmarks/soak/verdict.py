"""The clients' accounts, held against the apps' log."""

from collections import Counter


def faults(calls, events):
    """An event is an order, a kind, and for a note its text."""
    actions = [call for call in calls if call.order]
    sent = [call for call in actions if call.delivery != "not_delivered"]
    meant = {call.text: call for call in actions if call.text}
    written = [(order, *text) for order, kind, *text in events if kind == "note" and text[0]]
    notes = Counter(each for each in written if each[1] in meant)
    # Real keys, the route after a refusal, give each start of the text in turn.
    starts = {(c.order, text[:end]) for text, c in meant.items() for end in range(1, len(text) + 1)}
    pressed = Counter((order, kind) for order, kind, *_ in events if kind != "note")
    allowed = Counter((call.order, call.kind) for call in sent if not call.text)
    return {
        "wrong targets": [key for key in pressed if key not in allowed]
        + [each for each in written if each not in starts],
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
