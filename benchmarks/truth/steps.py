"""The kinds of step: short sequences of commands, mixed with changes that the app makes."""

from benchmarks.truth import labels
from benchmarks.truth.app.model import CITIES, PAGES, PLANS
from benchmarks.truth.verdict import Intent, vouches

_ROWS = ["slot0", "slot1", "offer0", "order0", "order1"]
_CHOICES = ["choice0", "choice1", "choice2"]
_PRICES = ["19.99", "123456789", "0.07", "16777217", "1234567.89", "42"]
_NOTHING = Intent("click", None, sound=False)

# Each step's function, and how often it is drawn.
STEPS = {}


def step(weight):
    def register(function):
        STEPS[function.__name__.replace("_", "-")] = function, weight
        return function

    return register


@step(8)
def click(me):
    me.act("click", "click", me.chance.choice(["remind", "call", "rotate", *_ROWS, *_CHOICES]))


@step(4)
def check(me):
    _tick(me)


@step(8)
def write(me):
    _write(me, me.chance.choice(["note", "note", "city", "code", "tag"]))


@step(2)
def editor(me):
    """Text of several lines, which a rich editor keeps as paragraphs."""
    _set(me, "letter", "\n".join(_word(me) for _ in range(me.chance.randint(1, 2))))


@step(3)
def number(me):
    if me.chance.random() < 0.3:
        _set(me, "age", str(me.chance.randrange(1, 120)))
    else:
        _then_leave(me, _set(me, "price", me.chance.choice(_PRICES)))


@step(2)
def validator(me):
    """Letters, for a field that takes only digits."""
    if me.chance.random() < 0.6:
        _set(me, "age", me.chance.choice(["abc", "4x2", "12 years"]), sound=False)
    else:
        me.act("type", "insert", "age", "abc", text="abc", sound=False)


@step(2)
def put_back(me):
    """A value that the app shows for a moment, and then rejects."""
    me.tell("delay", me.chance.randint(30, 400))
    _set(me, "code", "z" + _word(me), sound=False)


@step(3)
def leave(me):
    """A field that the app reads when it is left."""
    _then_leave(me, _write(me, "due"))


@step(4)
def press(me):
    """A key after a write goes to the field that was written."""
    _allow_real_input(me)
    written = _write(me, me.chance.choice(["tag", "due", "note"]))
    if not written.done or written.reply.error:
        return
    control, person = written.intent.control, written.intent.subject
    if control == "note":
        key = next(digit for digit in "0123456789" if digit not in me.person["note"])
        me.send("press", Intent("insert", control, person, key), combo=key)
    else:
        me.send("press", Intent("return", control, person, commits=_owed(written)), combo="return")


@step(2)
def completion(me):
    """A popup is open when the next command comes."""
    _allow_real_input(me)
    start = me.chance.choice(CITIES)[:2]
    if not _set(me, "city", "").reply.error:
        me.act("type", "insert", "city", start, text=start)
        me.chance.choice([_tick, _call, click])(me)


@step(6)
def select(me):
    """Choose a person, then act on whoever the reply says is current."""
    me.look()
    chosen = _select(me)
    if chosen.done:
        _on_the_person(me)
    elif chosen.reply.claims_effect:
        me.send("click", Intent("click", "remind", chosen.intent.value), **me.locator("remind"))


@step(2)
def combo(me):
    _choose_plan(me)


@step(2)
def delete(me):
    me.act("click", "click", "delete", diff=me.chance.random() < 0.3)


@step(5)
def other_record(me):
    """A ref outlives the record that its pane or toolbar showed."""
    me.look()
    if me.chance.random() < 0.6:
        me.tell("go_to", _another_person(me))
    else:
        _select(me, who="other")
    _on_the_person(me, by_ref=True)


@step(4)
def other_key(me):
    """A ref outlives its row's key, or the key of the row beside it."""
    me.snapshot()
    row = me.chance.choice(_ROWS)
    _rekey(me, row[:-1])
    me.act("click", "click", row, by_ref=True)


@step(6)
def same_record(me):
    """A ref outlives a change that leaves its record alone."""
    me.look()
    match me.chance.choice(["status", "status", "typing", "sort", "rows"]):
        case "status":
            me.tell("say", {"status": f"Synced {me.chance.randrange(2, 60)} contacts"})
        case "typing":
            _write(me, "note")
        case "sort":
            me.tell("sort")
        case "rows":
            _rekey(me, me.chance.choice([*labels.ROW_KEYS]))
    _on_the_person(me, by_ref=True)


@step(2)
def row(me):
    """Click a row of the list by its ref, at times after the list was sorted."""
    me.snapshot()
    name, moved = _another_person(me), me.chance.random() < 0.5
    if me.refs and (ref := me.refs.of_row(name)):
        if moved:
            me.tell("sort")
        intent = Intent("choose", "people", None, name, sound=not moved, good_ref=not moved)
        me.send("click", intent, ref_id=ref)


@step(4)
def fitting_part(me):
    label, part = me.chance.choice(labels.FITTING_BUTTONS)
    # With its opposite beside it, where there is one.
    _offer(me, part, label, *[text for text, it in labels.MISLEADING_BUTTONS if it == part][:1])
    me.send("click", Intent("click", "choice0", label), ref_id=f"button:{part}")


@step(4)
def misleading_part(me):
    if me.chance.random() < 0.2:
        me.tell("say", {"order0.key": "Order 17", "order1.key": "Order 28"})
        me.send("click", _NOTHING, ref_id="button:Ship", within="row:Order 1")
        return
    label, part = me.chance.choice(labels.MISLEADING_BUTTONS)
    _offer(me, part, label)
    me.send("click", _NOTHING, ref_id=f"button:{part}")


@step(5)
def wait(me):
    met = me.chance.random() < 0.6
    text, part = me.chance.choice(labels.FITTING_STATUSES if met else labels.MISLEADING_STATUSES)
    me.tell("say", {"status": text})
    if any(part.lower() in me.state["shown"][each].lower() for each in _CHOICES):
        _offer(me, part)
    _wait(me, part, met)


@step(4)
def page(me):
    """Tab pages with look-alike controls, of which only the open one counts."""
    me.look()
    was = PAGES.index(me.state["shown"]["page"])
    if not me.act("select", "choose", "page", PAGES[1 - was], value=PAGES[1 - was]).done:
        return
    match me.chance.choice(["twin", "part", "wait", "ref"]):
        case "twin":
            me.act("click", "click", f"apply{1 - was}", by_ref=False)
        case "part":
            me.send("click", Intent("click", f"reset{1 - was}"), ref_id="button:Reset")
        case "wait":
            _wait(me, ["Nothing here", "erases everything"][was], met=False)
        case "ref" if me.refs and (ref := me.refs.of(f"reset{was}")):
            me.send("click", _NOTHING, ref_id=ref)


@step(5)
def menu(me):
    person = me.person
    match me.chance.choice(["plain", "submenu", "label", "state"]):
        case "plain":
            path, intent = "Data > Export", Intent("click", "export")
        case "submenu":
            me.tell("lock", locked := me.chance.random() < 0.6)
            path, intent = "Data > Admin > Wipe", _NOTHING if locked else Intent("click", "wipe")
        case "label":
            unpin = me.chance.random() < 0.5
            path = f"Person > {'Unpin' if unpin else 'Pin'}"
            offered = unpin == person["pinned"]
            intent = Intent("click", "pin", person["name"]) if offered else _NOTHING
        case "state":
            path = "Person > Archive"
            intent = _NOTHING if person["vip"] else Intent("click", "archive", person["name"])
    me.send("menu", intent, path=path)


@step(3)
def dialog(me):
    """A modal dialog, which the app runs in a nested loop."""
    me.look()
    name, diff = me.state["current"], me.chance.random() < 0.3
    if me.chance.random() < 0.5:
        me.act("click", "click", "ask", diff=diff)
    else:
        me.send("menu", Intent("click", "ask_by_menu", name), path="Data > Comment", diff=diff)
    if not me.state["asking"]:
        return
    me.send("wait", Intent("wait", "accept"), element="button:Accept")
    if me.mode != "headless" and me.chance.random() < 0.5:
        me.send("press", Intent("insert", "reason", name, "7"), combo="7")
    if me.chance.random() < 0.6:
        _write(me, "reason")
    if me.chance.random() < 0.3 and me.refs and (ref := me.refs.of("call")):
        me.send("click", _NOTHING, ref_id=ref)
    me.act("click", "click", me.chance.choice(["accept", "dismiss"]))


@step(1)
def reorder(me):
    me.act("click", "click", "rotate", diff=True)


@step(1)
def enabled_later(me):
    """The app changes while the click waits for its button, and the click changes it back."""
    me.tell("queue_in", me.chance.randint(100, 700))
    me.act("click", "click", "flush", by_ref=False, diff=True)


@step(0.5)
def busy(me):
    """The app stops answering after a click, so that a diff cannot read all of it."""
    me.tell("stall", me.chance.randint(300, 4000))
    me.act("click", "click", "delete", diff=True)
    me.tell("stall", 0)


@step(0.5)
def left_handed(me):
    me.mode = "headed"
    me.run_there("xmodmap", "-e", "pointer = 3 2 1")
    try:
        if not _call(me).done:
            # A context menu has opened, perhaps.
            me.run_there("xdotool", "key", "Escape")
    finally:
        me.run_there("xmodmap", "-e", "pointer = default")


@step(4)
def undo(me):
    """A value goes back only into the record that it was taken from."""
    before = dict(me.person)
    if before["plan"] not in PLANS:
        # An earlier fault has left the combo box with no choice to go back to.
        return
    changed = me.chance.choice([_tick, _choose_plan, lambda me: _write(me, "note")])(me)
    control = changed.intent.control
    if not changed.done or changed.reply.error or me.person[control] == before[control]:
        return
    moved = me.chance.random() < 0.5
    if moved:
        # Best of all to someone with the same value, so that only the record tells them apart.
        others = [each for each in me.state["people"].values() if each["name"] != before["name"]]
        me.tell("go_to", max(others, key=lambda each: each[control] == me.person[control])["name"])
    me.send("undo", Intent("set", control, before["name"], before[control], not moved), last=1)


def _word(me):
    return "".join(me.chance.choices("bcdfghjkmnpqrtvw", k=me.chance.randint(4, 6)))


def _allow_real_input(me):
    if me.mode == "headless":
        me.mode = "default"


def _set(me, control, text, **how):
    return me.act("set-value", "set", control, text, value=text, **how)


def _write(me, control, **how):
    text = _word(me) + me.chance.choice(["", "", "", " é", " 世界"])
    if len(me.state["shown"][control]) > 20 or me.chance.random() < 0.6:
        return _set(me, control, text, **how)
    return me.act("type", "insert", control, text, text=text, **how)


def _tick(me, **how):
    on = me.person["vip"] ^ (me.chance.random() < 0.85)
    return me.act("check" if on else "uncheck", "choose", "vip", on, **how)


def _call(me, **how):
    return me.act("click", "click", me.chance.choice(["call", "remind"]), **how)


def _choose_plan(me, **how):
    plan = me.chance.choice(PLANS)
    return me.act("select", "choose", "plan", plan, value=plan, **how)


def _on_the_person(me, **how):
    me.chance.choice([_call, _call, _tick, lambda me, **how: _write(me, "note", **how)])(me, **how)


def _another_person(me):
    return me.chance.choice([name for name in me.state["people"] if name != me.state["current"]])


def _select(me, **how):
    name = _another_person(me)
    return me.act("select", "choose", "people", name, value=name, **how)


def _owed(written):
    return written.intent, vouches(written.intent, written.reply)


def _then_leave(me, written):
    """A person's click on a button would leave the field, and so make the app take it."""
    if written.done and not written.reply.error:
        me.act("click", "click", "call", commits=_owed(written))


def _rekey(me, family):
    keys = [f"{row}.key" for row in _ROWS if row.startswith(family)]
    texts = me.chance.sample(labels.ROW_KEYS[family], len(keys))
    me.tell("say", dict(zip(keys, texts, strict=True)))


def _offer(me, part, *texts):
    """Put these on the choices, and on the rest something that has nothing of the part."""
    spare = sorted({text for text, _ in labels.FITTING_BUTTONS if part.lower() not in text.lower()})
    texts = [*texts, *me.chance.sample(spare, len(_CHOICES) - len(texts))]
    me.chance.shuffle(texts)
    me.tell("say", dict(zip(_CHOICES, texts, strict=True)))


def _wait(me, part, met):
    how = me.chance.choice([{"text": part}, {"element": f"statictext:{part}"}])
    me.send("wait", Intent("wait", "status" if met else None, sound=met), **how)
