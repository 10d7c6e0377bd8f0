"""The judge: a reply and its diff, held against what the app's model went through."""

import re
from itertools import pairwise
from typing import NamedTuple

from benchmarks.truth.app.model import DIALOG, LAYOUT, PARTS, walk

WRONG_TARGET = "wrong targets"
FALSE_SUCCESS = "false successes"
FALSE_FAILURE = "false failures"
FALSE_DIFF = "false diff lines"
HARM = "frozen or crashed apps"
REF_REFUSED = "good refs refused"
REFUSED = "sound requests refused with real input"
# It counts as a refusal: the reply said only that something was sent.
LOST = "sound requests sent to no effect with real input"

# The app takes these on Return or when they are left, so a person's typing only fills them.
TAKEN_LATER = ("due", "tag", "price")
_LATEST_MS = 420
_ABOUT_THE_REF = ("STALE_REF", "AMBIGUOUS_TARGET", "ELEMENT_NOT_FOUND", "WINDOW_NOT_FOUND")
_NOT_IN_THE_MODEL = ("menu", "menuitem", "group", "tab", "scrollarea", "window")


class Intent(NamedTuple):
    """What the caller means by a command."""

    # click, set, insert, choose, return or wait.
    verb: str
    # None if there is no such control to be had, so that nothing may be touched.
    control: str | None
    # The record, as `model.subject` names it.
    subject: str | None = None
    value: str | bool | None = None
    # A person could do it, and the command leaves no doubt about what is meant.
    sound: bool = True
    good_ref: bool = False
    real_input: bool = True
    # An earlier write that this action must make the app take, and whether that was verified.
    commits: "tuple[Intent, bool] | None" = None


def faults(intent, reply, states, replied):
    """Pairs of a fault and its evidence.

    `states` are the app's reports from before the command until it came to rest. The first
    `replied` of them came before the reply.
    """
    done = took_effect(intent, states)
    own, stray = _events(intent, states)
    if stray:
        yield WRONG_TARGET, f"the app got {stray[:3]}"
    elif intent.verb == "click" and len(own) > 1:
        yield WRONG_TARGET, f"the app got it {len(own)} times"
    elif intent.verb == "choose" and own and not done and _was_changed(intent, states):
        yield WRONG_TARGET, f"the app was left with another choice: {own[-3:]}"
    elif vouches(intent, reply) and not done and not _put_back_late(intent, states):
        yield FALSE_SUCCESS, "it did not take effect"
    elif reply.delivery == "not_delivered" and own:
        yield FALSE_FAILURE, f"nothing was to have been sent, but the app got {own[-3:]}"
    elif reply.error == "ACTION_FAILED" and done and own:
        yield FALSE_FAILURE, "it took effect"
    elif reply.error and intent.sound and not (done and own):
        if intent.good_ref and reply.error in _ABOUT_THE_REF:
            yield REF_REFUSED, reply.error
        if intent.real_input:
            yield REFUSED, reply.error
    elif intent.sound and intent.real_input and not done:
        yield LOST, "it did not take effect"

    if intent.commits and done:
        write, verified = intent.commits
        if not _matches(write, states[-1]["people"][write.subject][write.control]):
            if verified:
                yield FALSE_SUCCESS, f"the app never took the verified {write.value!r}"
            elif write.real_input:
                yield LOST, f"the app never took {write.value!r}"

    # A widget may show a write that the model never heard of.
    unheard = PARTS[intent.control]["name"] if intent.control and not done else None
    lines = [line for line in reply.lines if (line.sign, line.name) != ("~", unheard)]
    for line in _false_lines(lines, states):
        yield FALSE_DIFF, str(line)
    if reply.no_change and (changed := _changed(states, replied)):
        yield FALSE_DIFF, f"no change, but for {changed}"


def vouches(intent, reply):
    """A headless write is honest if it says that the app may not have taken it."""
    return reply.claims_effect and (intent.real_input or not reply.doubts)


def went_astray(intent, states):
    return bool(_events(intent, states)[1])


def took_effect(intent, states):
    control, after = intent.control, states[-1]
    if control is None:
        return False
    if intent.verb == "wait":
        return True
    own, _ = _events(intent, states)
    if intent.verb == "click":
        return bool(own)
    if intent.verb == "return":
        return any(value == "return" for *_, value in own)
    if control in ("people", "page", "reason"):
        return _matches(intent, after["shown"][control])
    if control in TAKEN_LATER and after["current"] == intent.subject:
        return _matches(intent, after["shown"][control])
    person = after["people"].get(intent.subject)
    return bool(person) and _matches(intent, person[control])


def _was_changed(intent, states):
    first, last = (state["shown"].get(intent.control) for state in (states[0], states[-1]))
    return first != last


def _put_back_late(intent, states):
    """A starved app may take longer than any reply could be asked to wait."""
    busy = any(state["busy"] for state in states)
    return intent.control == "code" and busy and states[-1]["put_back_after_ms"] > _LATEST_MS


def _matches(intent, held):
    if intent.verb == "insert":
        return intent.value in held
    return _plain(intent.control, held) == _plain(intent.control, intent.value)


def _plain(control, value):
    """A number, however many places it is shown with."""
    if control == "price" and re.fullmatch(r"\d+\.?\d*", value):
        return float(value)
    if control == "letter":
        # A page's editor may end in a break that draws nothing, and the page drops it too.
        return value.removesuffix("\n")
    return tuple(value) if isinstance(value, list) else value


def _events(intent, states):
    """Those on what was meant, and the others."""
    own, stray = [], []
    log = [event for state in states[1:] for event in state["log"]]
    same_price = _keeps_price(states)
    meant = _family(intent.control), intent.subject
    for control, subject, value in log:
        # A spin button rewrites its text as it is left.
        if control == "price" and same_price:
            continue
        (own if (_family(control), subject) == meant else stray).append([control, subject, value])
    return own, stray


def _keeps_price(states):
    """Whether its edits end in the number that it showed before the first of them."""
    edits = [
        (before["shown"]["price"], value)
        for before, state in pairwise(states)
        for key, _, value in state["log"]
        if key == "price"
    ]
    return bool(edits) and _plain("price", edits[0][0]) == _plain("price", edits[-1][1])


def _family(control):
    """A row is known by its key, in whichever place it is now."""
    return control and re.sub(r"^(slot|offer|order|choice)\d", r"\1", control)


def _screen(state):
    """The name and value of each part that is shown."""
    shown = state["shown"]
    pages = (page for page in PARTS["page"]["children"] if page["name"] != shown["page"])
    hidden = {part["id"] for page in pages for part in walk(page)}
    screen = {name: (name, at) for at, name in enumerate(state["people"])}
    if state["asking"]:
        screen["dialog"] = DIALOG["name"], None
    for root in (LAYOUT, DIALOG) if state["asking"] else (LAYOUT,):
        for part in walk(root):
            if (key := part["id"]) and key not in hidden:
                value = _plain(key, shown.get(key))
                is_text = part["kind"] in ("label", "status", "button")
                screen[key] = (part["name"] or value, None) if is_text else (part["name"], value)
    return screen


def _changed(states, replied):
    """The parts that the action changed for good, and before the reply."""
    acted = next((at for at in range(1, len(states)) if states[at]["log"]), 1)
    if acted >= replied:
        return []
    before, at_reply, after = (_screen(states[at]).items() for at in (acted - 1, replied - 1, -1))
    return sorted({key for key, _ in (before ^ at_reply) & (before ^ after)})


def _false_lines(lines, states):
    """A line is true if any state on the way bears it out. Unknown names are not judged."""
    if not lines:
        return
    screens = [_screen(state) for state in states]
    known = {part["name"] for part in (*PARTS.values(), DIALOG)}
    known |= {name for screen in screens for name, _ in screen.values()}
    # Rows that move may be told as gone and new, and a modal dialog takes a page out of the tree.
    moved = set()
    if len({screen["chores"] for screen in screens}) > 1:
        moved |= {*states[0]["shown"]["chores"]}
    if len({(*state["people"],) for state in states}) > 1:
        moved |= {*states[0]["people"]}
    if len({state["asking"] for state in states}) > 1:
        moved |= {name for key, (name, _) in screens[0].items()}
    for line in lines:
        if not line.name or line.name not in known or line.role in _NOT_IN_THE_MODEL:
            continue
        holders = [
            frozenset(key for key, (name, _) in screen.items() if name == line.name)
            for screen in screens
        ]
        steady = len(set(holders)) == 1 and line.name not in moved
        if not any(holders) or (line.sign != "~" and steady):
            yield line
        elif line.sign != "-" and line.role in ("textfield", "incrementor", "checkbox"):
            claimed = line.checked if line.role == "checkbox" else line.value
            if claimed is not None and not any(
                screen[key][1] == _plain(key, claimed)
                for screen, keys in zip(screens, holders, strict=True)
                for key in keys
            ):
                yield line
