"""Real jobs in real apps. Each is judged by the app's exit code or output, or by the disk."""

import contextlib
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.tasks.agent import reports, serving, task
from tests.harness import browser_launch, eventually

UNICODE = "héllo 世界 🙂"
FORM = """<title>Order</title><form method=post>
<p><label>Name <input name=name autocomplete=off></label>
<p><label>Size <select name=size><option>Small<option>Medium<option>Large</select></label>
<p><label><input type=checkbox name=gift>Gift wrap</label><p><button>Send</button></form>"""
QUIET_OFFICE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product">
<prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item></oor:items>"""


def holds(path, text):
    eventually(lambda: path.exists() and path.read_text().rstrip("\n") == text, seconds=10)


def save_as(agent, path, menu="File > Save As"):
    """Through GTK's file chooser."""
    agent.do("menu", menu, "--wait-for", "textfield:Name")
    agent.do("set-value", "textfield:Name", path)
    agent.do("click", "button:Save", "--wait-for-gone", "textfield:Name")


def office(agent, program):
    """Without the first-run dialogs, which differ from version to version."""
    config = Path(agent.user.ok("desktop", "env")["env"]["XDG_CONFIG_HOME"], "libreoffice/4/user")
    config.mkdir(parents=True)
    (config / "registrymodifications.xcu").write_text(QUIET_OFFICE)
    agent.launch(program, "--norestore", "--nologo")


def saved_document(path):
    def read():
        with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return [ElementTree.fromstring(archive.read("content.xml"))]

    return eventually(read)[0]


def attribute(element, name):
    return next((value for key, value in element.items() if key.endswith("}" + name)), None)


def boldness(path):
    """Each paragraph's text, and whether any of it is bold."""
    document = saved_document(path)
    bold = {
        attribute(style, "name")
        for style in document.findall(".//{*}style")
        if any(attribute(properties, "font-weight") == "bold" for properties in style)
    }
    return [
        ("".join(each.itertext()), any(attribute(e, "style-name") in bold for e in each.iter()))
        for each in document.findall(".//{*}p")
    ]


@task(real_input=False)
def mousepad_save_as(agent):
    agent.launch("mousepad")
    agent.do("type", "textfield", UNICODE)
    save_as(agent, agent.folder / "note.txt")
    holds(agent.folder / "note.txt", UNICODE)


@task(real_input=True)
def calc_sum(agent):
    office(agent, "localc")
    for cell, value in (("A1", "4"), ("A2", "8"), ("A3", "30"), ("A4", "=SUM(A1:A3)")):
        agent.do("set-value", "table:Sheet", value, "--cell", cell, "--timeout-ms", 30_000)
    assert agent.do("table", "table:Sheet", "--range", "A4")["cells"] == [["42"]]
    agent.do("set-value", "table:Sheet", "7", "--cell", "D200001")
    far = agent.do("table", "table:Sheet", "--range", "C200001:D200001")
    assert (far["cells"], far["rows"]) == ([["", "7"]], 1_048_576)
    save_as(agent, agent.folder / "sum.ods")
    cells = saved_document(agent.folder / "sum.ods").findall(".//{*}table-cell")
    filled = [(attribute(cell, "value"), attribute(cell, "formula")) for cell in cells if len(cell)]
    numbers = [(value, None) for value in ("4", "8", "30")]
    assert filled == [*numbers, ("42", "of:=SUM([.A1:.A3])"), ("7", None)]


@task(real_input=True)
def writer_bold(agent):
    office(agent, "lowriter")
    agent.do(
        "type", "paragraph", "First é.", "--within", "document:Untitled", "--timeout-ms", 30_000
    )
    agent.do("press", "return")
    agent.do("wait", "--text", "First é.")
    paragraphs = agent.do("find", "--role", "paragraph", "--state", "focused")["matches"]
    agent.do("type", paragraphs[0]["ref_id"], "Second 世界.")
    agent.do("press", "shift+home")
    agent.do("menu", "Format > Text > Bold")
    assert agent.do("read", "document:Untitled")["text"] == "First é.\nSecond 世界."
    save_as(agent, agent.folder / "letter.odt")
    assert boldness(agent.folder / "letter.odt") == [("First é.", False), ("Second 世界.", True)]


@task(real_input=True)
def zenity_row_1500(agent):
    rows = [f"Row {number}" for number in range(1, 2001)]
    zenity = agent.run("zenity", "--list", "--column=Name", "--height=600", *rows)
    agent.do("select", "table", "Row 1500", "--timeout-ms", 150_000)
    agent.do("click", "button:OK")
    assert (zenity.stdout.read(), zenity.wait()) == (b"Row 1500\n", 0)


@task(real_input=True)
def gtk4_row_9000(agent):
    app = agent.fixture("gtk4", "table", 10_000)
    agent.do("maximize")
    agent.do("select", "listbox", "Row 9000", "--timeout-ms", 150_000)
    assert reports(app) == [("row", "Row 9000")]


@task(real_input=False)
def qt_row_9000(agent):
    app = agent.fixture("qt5", "table", 10_000)
    assert agent.do("table", "table", "--range", "A9000")["rows"] == 10_000
    agent.do("select", "table", "--row", 9000)
    assert reports(app) == [("row", "Row 9000")]


@task(real_input=False)
def featherpad_save(agent):
    path = agent.folder / "note.txt"
    path.write_text("")
    agent.launch("featherpad", "--standalone", path)
    agent.do("wait", "--text", "note.txt")
    editor = agent.do("find", "--role", "textfield", "--state", "hidden=false", "--first")
    agent.do("type", editor["match"]["ref_id"], "wrong")
    agent.do("menu", "Edit > Undo")
    agent.do("type", editor["match"]["ref_id"], UNICODE)
    agent.do("menu", "File > Save")
    holds(path, UNICODE)


@task(real_input=True)
def qt_combo_box(agent):
    app = agent.fixture("qt6", "controls")
    agent.do("select", "combobox", "Cherry")
    assert reports(app) == [("fruit", "Cherry")]


def web_form(agent, browser):
    with serving(FORM) as (url, posted):
        agent.use(agent.user.ok(*browser_launch(agent.user, browser, url))["pid"])
        agent.do("type", "textfield:Name", UNICODE, "--timeout-ms", 60_000)
        agent.do("select", "combobox:Size", "Large")
        agent.do("check", "checkbox:Gift wrap")
        agent.do("click", "button:Send", "--wait-for", ":Thank you")
        assert posted.get(timeout=10) == {"name": UNICODE, "size": "Large", "gift": "on"}


@task(real_input=True)
def chromium_form(agent):
    web_form(agent, "chromium")


@task(real_input=True)
def firefox_form(agent):
    web_form(agent, "firefox")


@task(real_input=False)
def thunar_rename(agent):
    folder = agent.folder / "files"
    folder.mkdir()
    for name in ("a.txt", "b.txt", "c.txt"):
        (folder / name).write_text(name)
    agent.launch("thunar", folder)
    agent.do("menu", "View > List View", "--wait-for", "cell:b.txt")
    agent.do("select", "table:b.txt", "b.txt")
    agent.do("menu", "Edit > Rename", "--wait-for", "button:Rename")
    agent.do("set-value", "textfield", "bé.txt")
    agent.do("click", "button:Rename")
    holds(folder / "bé.txt", "b.txt")
    assert sorted(path.name for path in folder.iterdir()) == ["a.txt", "bé.txt", "c.txt"]


@task(real_input=True)
def gtk4_controls(agent):
    app = agent.fixture("gtk4", "form")
    agent.do("check", "checkbox:Agree")
    agent.do("set-value", "slider", "37")
    assert reports(app) == [("agree", True), ("volume", 37)]
    app = agent.fixture("gtk4", "controls")
    agent.do("select", "combobox", "Banana")
    agent.do("menu", "File > Open")
    agent.do("scroll", "button:Item 0", "--amount", 2)
    assert reports(app) == [("fruit", "Banana"), ("menu", "Open"), ("scrolled", 102)]


@task(real_input=False)
def calculator_keys(agent):
    agent.launch("gnome-calculator")
    for key in "12×(3+4)=":
        agent.do("click", f"button:{key}")
    agent.do("wait", "--element", "textfield", "--predicate", "value", "--value", "84")


@task(real_input=False)
def zenity_login_form(agent):
    zenity = agent.run("zenity", "--forms", "--add-entry=User", "--add-password=Password")
    fields = [each["ref_id"] for each in agent.do("find", "--role", "textfield")["matches"]]
    # GTK3 lists a grid's children last first.
    fields.sort(key=lambda ref: agent.do("get", ref, "--property", "bounds")["value"]["y"])
    for field, text in zip(fields, ("zoë", "s3cret"), strict=True):
        agent.do("set-value", field, text)
    agent.do("click", "button:OK")
    assert zenity.stdout.read().decode() == "zoë|s3cret\n"


@task(real_input=False)
def zenity_scale(agent):
    zenity = agent.run("zenity", "--scale", "--max-value=500")
    agent.do("set-value", "slider", "321")
    agent.do("click", "button:OK")
    assert zenity.stdout.read() == b"321\n"


@task(real_input=False)
def mousepad_keeps_the_file_when_told_not_to_save(agent):
    path = agent.folder / "keep.txt"
    path.write_text("precious\n")
    mousepad = agent.run("mousepad", path)
    agent.do("wait", "--text", "precious")
    agent.do("set-value", "textfield:precious", "ruined")
    agent.do("menu", "File > Close Window", "--wait-for", "button:Don't Save")
    agent.do("click", "button:Don't Save")
    assert (mousepad.wait(), path.read_text()) == (0, "precious\n")


@task(real_input=True)
def copy_from_mousepad_to_zenity(agent):
    path = agent.folder / "source.txt"
    path.write_text(UNICODE)
    agent.launch("mousepad", path)
    agent.do("focus", "textfield:héllo")
    agent.do("press", "ctrl+a")
    agent.do("press", "ctrl+c")
    zenity = agent.run("zenity", "--entry")
    agent.do("press", "ctrl+v", "--wait-for", "textfield:héllo")
    agent.do("click", "button:OK")
    assert zenity.stdout.read().decode() == f"{UNICODE}\n"


@task(real_input=True)
def thunar_folder_from_the_context_menu(agent):
    folder = agent.folder / "files"
    folder.mkdir()
    agent.launch("thunar", folder)
    size = agent.do("screenshot", agent.folder / "window.png")
    point = f"{size['width'] * 3 // 4},{size['height'] * 2 // 3}"
    agent.do("mouse-click", "--xy", point, "--button", "right")
    agent.do("wait", "--menu")
    agent.do("menu", "Create Folder", "--wait-for", "button:Create")
    agent.do("set-value", "textfield", "Reçus")
    agent.do("click", "button:Create")
    eventually((folder / "Reçus").is_dir)
