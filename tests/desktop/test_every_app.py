"""Apps that are hard to see or reach: launchers, splash screens, proxies, scales and workspaces."""

import pytest

from tests.harness import SYSTEM_PYTHON, arguments, eventually, open_app

GTK = """import gi, sys
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk, Gdk, GLib
def form(title="Form"):
    window, box = Gtk.Window(title=title), Gtk.Box(orientation=1)
    button = Gtk.Button(label="Send")
    button.connect("clicked", lambda _: open("clicked", "w"))
    box.add(Gtk.Label(label="\\n" * 9)), box.add(button), window.add(box), window.show_all()
{}
Gtk.main()
"""
QT = """from PyQt6.QtWidgets import *
app, window = QApplication(["form"]), QWidget()
box, button = QVBoxLayout(window), QPushButton("Send")
button.clicked.connect(lambda: open("clicked", "w"))
box.addWidget(QLabel("\\n" * 9)), box.addWidget(button), window.show(), app.exec()
"""
# It outlasts the time for which `launch` waits for a window to get its tree.
SPLASH = """splash = Gtk.Window(title="Starting", {})
splash.add(Gtk.Label(label="Loading")), splash.show_all()
GLib.timeout_add({}, lambda: splash.destroy() or form())"""
PROXY = """bus=$(dbus-send --session --print-reply=literal --dest=org.a11y.Bus /org/a11y/bus \
org.a11y.Bus.GetAddress | tr -d ' ')
xdg-dbus-proxy "$bus" "$HOME/proxy" &
until [ -S "$HOME/proxy" ]; do sleep 0.05; done
export AT_SPI_BUS_ADDRESS=unix:path=$HOME/proxy
"$0" -c "$1" & exec zenity --entry"""


@pytest.fixture
def launch(desk):
    """Its apps end with the test."""
    (desk.home / "clicked").unlink(missing_ok=True)

    def run(program, *words, env=()):
        variables = [f"--env={each}" for each in env]
        return desk.ok("launch", program, *arguments(*words), *variables, "--timeout", 60_000)

    yield run
    for app in desk.ok("list-apps")["apps"]:
        desk.call("close-app", app["pid"], "--force")


def real_click(desk, pid):
    [step, *_] = desk.ok("--headed", "click", "button:Send", "--app", pid)["steps"][::-1]
    assert step["mechanism"] == "physical_synthetic"
    eventually((desk.home / "clicked").exists)


@pytest.mark.parametrize(
    ("kind", "ms"),
    [
        pytest.param("type_hint=Gdk.WindowTypeHint.SPLASHSCREEN", 3500, marks=pytest.mark.extended),
        ("decorated=False", 700),
    ],
)
def test_launch_passes_over_a_splash_screen(launch, kind, ms):
    reply = launch(SYSTEM_PYTHON, "-c", GTK.format(SPLASH.format(kind, ms)))
    assert reply["window"]["title"] == "Form"


def test_launch_finds_a_window_that_another_process_opens(desk, launch):
    serve = "GLib.unix_signal_add(0, 10, lambda: form('Second')); form()"
    server = launch(SYSTEM_PYTHON, "-c", GTK.format(serve))["pid"]
    reply = launch("sh", "-c", f"kill -USR1 {server}")
    assert (reply["pid"], reply["window"]["title"]) == (server, "Second")
    assert reply["disposition"]["delivery"] == "delivered_unverified"


def test_launch_shows_the_end_of_a_failed_programs_errors(desk):
    script = "seq 100000 >&2; echo 'no such profile' >&2; exit 2"
    error = desk.fails("ACTION_FAILED", "launch", "sh", *arguments("-c", script))
    assert error["message"].endswith("before it opened a window: no such profile")
    assert error["details"]["stderr"].endswith("99999\n100000\nno such profile")


def test_a_java_that_cannot_load_the_bridge_is_started_without(desk, launch):
    failure = "java.lang.UnsatisfiedLinkError: no atk-wrapper in java.library.path"
    script = f'[ -n "$JAVA_TOOL_OPTIONS" ] && echo {failure} >&2 && exit 1; exec zenity --info'
    assert launch("sh", "-c", script)["app"] == "zenity"


@pytest.mark.extended
def test_launch_find_and_doctor_say_why_there_is_no_tree(desk, launch):
    reply = launch(SYSTEM_PYTHON, "-c", GTK.format("form()"), env=["NO_AT_BRIDGE=1"])
    assert "started with NO_AT_BRIDGE=1" in reply["suggestion"]
    for command in (("find", "--role", "button"), ("doctor",)):
        error = desk.fails("ACTION_NOT_SUPPORTED", *command, "--app", reply["pid"])
        assert error["message"].endswith("started with NO_AT_BRIDGE=1")
    assert [each["app"] for each in desk.ok("doctor")["without_tree"]] == [reply["app"]]
    assert "without_tree" not in desk.ok("--deny-app", reply["app"], "doctor")


def test_doctor_gives_a_command_that_turns_accessibility_on(desk):
    def detail():
        return next(e for e in desk.ok("doctor")["layers"] if e["layer"] == "AT-SPI")["detail"]

    def run(command):
        assert desk.run("desktop", "exec", "test", "--", "sh", "-c", command).returncode == 0

    from deskhand.backends.linux.bridges import ENABLE

    run(ENABLE.replace("true", "false"))
    run(detail().split("`")[1])
    assert "IsEnabled" not in detail()


def test_apps_behind_one_proxy_are_told_apart_and_limits_hold(desk, launch):
    launch("sh", "-c", PROXY, SYSTEM_PYTHON, GTK.format("GLib.set_prgname('python3'); form()"))

    def readable():
        return sorted(each["app_name"] for each in desk.ok("list-windows") if each["accessible"])

    eventually(lambda: readable() == ["python3", "zenity"])
    desk.ok("--deny-app", "zenity", "click", "button:Send", "--app", "python3")
    eventually((desk.home / "clicked").exists)
    seen = desk.ok("--deny-app", "zenity", "list-apps")["apps"]
    # A portal, where one is installed, is an app too.
    assert [each["name"] for each in seen if "desktop-portal" not in each["name"]] == ["python3"]


@pytest.mark.parametrize(
    ("script", "variable"),
    [(GTK.format("form()"), "GDK_SCALE=2"), (QT, "QT_SCALE_FACTOR=1.5")],
    ids=["gtk3", "qt6"],
)
def test_a_real_click_lands_at_any_scale(desk, launch, script, variable):
    real_click(desk, launch(SYSTEM_PYTHON, "-c", script, env=[variable])["pid"])


def test_a_window_on_another_workspace_is_marked_and_reached(desk, launch):
    pid = launch(SYSTEM_PYTHON, "-c", GTK.format("form()"))["pid"]
    desk.x("set_num_desktops", "2", "getactivewindow", "set_desktop_for_window", "1")
    [window] = eventually(lambda: [w for w in desk.ok("list-windows") if "other_workspace" in w])
    assert not window["visible"]
    real_click(desk, pid)
    assert desk.x("get_desktop") == "1"
    desk.x("set_num_desktops", "1")


@pytest.fixture(scope="module")
def swing(desk):
    with open_app(desk, "swing") as app:
        yield app


@pytest.mark.parametrize(("number", "mode"), [(3, "--headed"), (5, "--headless")])
def test_a_swing_spinner_takes_the_number_that_it_shows(desk, swing, number, mode):
    swing.tell("form")
    desk.ok("set-value", "incrementor:Count", number, mode, "--app", swing.name)
    swing.saw("count", number)
    # Its editor would show a text that the spinner has not taken.
    found = desk.ok("find", "--role", "textfield", "--app", swing.name)["matches"]
    assert [each["name"] for each in found] == ["Name", "Password", "Notes"]


@pytest.mark.extended
def test_choosing_in_a_swing_tree_drops_the_last_choice(desk, swing):
    swing.tell("tree")
    for path in ("colors, red", "food, pizza", "sports", "colors, red"):
        swing.forget()
        desk.ok("select", "outline", path.split()[-1], "--app", swing.name)
        swing.saw("chosen", f"[[JTree, {path}]]")
