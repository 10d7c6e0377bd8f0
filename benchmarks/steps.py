"""python -m benchmarks.steps [PART]...: an agent's step and its looks, beside a screenshot."""

import contextlib
import json
import re
import sqlite3
import statistics
import sys
from functools import partial

from PIL import Image

from benchmarks.commands import in_turns
from benchmarks.figures import Figure, answering_ms, report, timed
from benchmarks.tasks.jobs.inkscape import DRAWING
from benchmarks.tasks.jobs.thunderbird import PREFERENCES
from benchmarks.tasks.office_files import write_sheet, write_text
from deskhand.backends.linux.atspi.quirks import recognise
from tests.harness import arguments, browser_launch, eventually, new_user, open_app

_TURNS = 7
_PATIENT = ("--timeout-ms", 30_000)
# A key that no app answers.
_IDLE_KEY = "f19"
# The waits that docs/text.md promises of a diff.
_QUIET_MS, _REACTION_MS = 100, 600
# The toolkits of the apps whose trees trail their pixels.
_LAGGING = {"Chromium": "chromium", "Thunderbird": "gecko"}
_OFFICE = ("soffice", "--norestore", "--nologo")


def launch(program, *words):
    return ("launch", program, *arguments(*words), "--timeout", 90_000)


def text_file(user):
    path = user.home / "notes.txt"
    path.write_text("A line of notes.\n" * 20)
    return path


def sqlitebrowser(user):
    with contextlib.closing(sqlite3.connect(path := user.home / "shop.db")) as database:
        database.execute("create table parts(id integer primary key, name text)")
    return launch("sqlitebrowser", path)


def gimp(user):
    Image.new("RGB", (800, 600), "blue").save(path := user.home / "photo.png")
    return launch("gimp", path)


def calc(user):
    write_sheet(path := user.home / "sheet.ods", [[f"Item {n}", n, 2 * n] for n in range(40)])
    return launch(*_OFFICE, path)


def writer(user):
    write_text(path := user.home / "text.odt", [["A paragraph."] * 10] * 5)
    return launch(*_OFFICE, path)


def inkscape(user):
    (path := user.home / "sign.svg").write_text(DRAWING)
    return launch("inkscape", path)


def thunderbird(user):
    (profile := user.home / "profile").mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    return launch("thunderbird", "--offline", "--no-remote", "--profile", profile)


def chromium(user):
    prose = "".join(
        f"<h2>Part {n}</h2><p>Some words, and <a href=#>a link</a>." for n in range(300)
    )
    (path := user.home / "page.html").write_text(f"<title>Page</title><input autofocus>{prose}")
    return browser_launch(user, "chromium", path.as_uri())


# The command that opens each, and keys that take turns in changing what it shows.
APPS = {
    "Mousepad": (lambda user: launch("mousepad", text_file(user)), ["x"]),
    "sqlitebrowser": (sqlitebrowser, ["alt+2", "alt+1"]),
    "Kate": (lambda user: launch("kate", "--block", text_file(user)), ["x"]),
    "GIMP": (gimp, ["2", "1"]),
    "Calc": (calc, ["down"]),
    "Writer": (writer, ["x"]),
    "Inkscape": (inkscape, ["2", "1"]),
    "Thunderbird": (thunderbird, ["ctrl+shift+b", "ctrl+w"]),
    "Chromium": (chromium, ["x"]),
}
GROWTH = "growth"
PARTS = [*APPS, GROWTH]


def measure(name, user):
    opening, keys = APPS[name]
    pid = user.ok(*opening(user))["pid"]

    def text(*words):
        done = user.run(*map(str, words), "--app", str(pid), "--format", "text")
        assert done.returncode == 0, done.stdout
        return done.stdout.decode()

    def changes_tree(key):
        # Pixels do not count: an editor redraws its minimap some time after an edit.
        return bool(re.search("^[-+~] (?!pixels)", text("press", key, "--diff"), re.MULTILINE))

    def rest():
        eventually(lambda: not changes_tree(_IDLE_KEY), 90)

    def step(key):
        ms, has_changed = timed(changes_tree, key)
        assert has_changed == (key != _IDLE_KEY), f"{name}: {key}"
        return ms

    def by_sight(key):
        """The key, and the screenshot that follows it."""
        times = timed(text, "press", key)[0], timed(picture)[0]
        rest()
        return times

    def first_turn():
        user.ok("engine", "stop")
        picture()
        looks = []
        work = answering_ms(user, pid, lambda: looks.append(timed(view)[0]))
        return *looks, timed(picture)[0], timed(text, "list-windows")[0], work

    def turn():
        looks = [timed(call)[0] for call in (view, picture, partial(text, "list-windows"))]
        idle = *by_sight(_IDLE_KEY), step(_IDLE_KEY)
        changed = statistics.mean(map(step, keys))
        rest()
        sighted = map(statistics.mean, zip(*map(by_sight, keys), strict=True))
        return *looks, answering_ms(user, pid, view), *idle, *sighted, changed

    def figure(what, ours, floor, other, most):
        detail = f"{ours:,.0f} ms; {other:.0f} ms; floor {floor / other:.2f}"
        return Figure(f"{name}: {what}", ours / other, detail, most=most)

    picture = partial(user.ok, "screenshot", user.folder / "picture.png", "--app", pid)
    view = partial(text, "snapshot", *_PATIENT)
    rest()
    firsts = [first_turn() for _ in range(_TURNS)]
    first, first_shot, first_bare, first_work = map(statistics.median, zip(*firsts, strict=True))
    turns = [turn() for _ in range(1 + _TURNS)][1:]
    repeat, shot, bare, work, *steps = map(statistics.median, zip(*turns, strict=True))
    settled = max(_QUIET_MS, recognise(_LAGGING.get(name, ""), "", "").for_engine.lag_ms + work)
    for what, (key, after, ours), wait in (
        ("a step, to the key and a screenshot", steps[3:], settled),
        ("a step that changes nothing, likewise", steps[:3], _REACTION_MS + work),
    ):
        yield figure(what, ours, key + wait, key + after, 1.5)
    yield figure("a repeat text view, to a screenshot", repeat, bare + work, shot, 1)
    yield figure("a first text view, likewise", first, first_bare + first_work, first_shot, 3)


def growth(user):
    """The same click changes one label, in a GTK3 window of two sizes."""

    def clicks(button):
        press = ("click", button, "--diff", *_PATIENT)
        times.extend(in_turns(_TURNS, lambda: user.ok(*press)["diff"]["changed"][0]))

    with open_app(user, "gtk3") as small, open_app(user, "gtk3") as large:
        times = []
        for app, size in ((small, 300), (large, 30_000)):
            app.tell("panels", size, True)
            user.ok("focus-window", "--app", app.name)
            button = user.ref(app.name, "button", "Count", "--first", *_PATIENT)
            floor = answering_ms(user, int(app.name), partial(clicks, button)) / (1 + _TURNS)
    few, many = times
    detail = f"{many:,.0f} ms; {few:.0f} ms; floor {(few + floor) / few:.1f}"
    yield Figure("a step in 30,000 nodes, to one in 300", many / few, detail, most=2)


def figures(names):
    for name in names:
        with new_user(desktop=True) as user:
            yield from growth(user) if name == GROWTH else measure(name, user)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {min(unknown)!r}. There are: {', '.join(PARTS)}.")
    sys.exit(report(figures(sys.argv[1:] or PARTS)))
