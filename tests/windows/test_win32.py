"""The portable back end's own Win32 calls, judged by real windows and an edit control."""

import ctypes
import io
import sys
import threading
import winreg
from ctypes import c_size_t, c_void_p

import pytest
from PIL import Image

from deskhand import Desktop
from deskhand.backends.portable import programs
from deskhand.backends.portable.messages import ElementInfo
from deskhand.backends.portable.systems import windows_clipboard
from deskhand.backends.portable.systems.win32 import kernel, user
from deskhand.backends.portable.systems.windows import Windows
from deskhand.backends.protocol import Clip
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.geometry import Point, Rect

TEXT = "Zoë 漢字 🙂"
FRAMED, POPUP, VISIBLE, PASSWORD, TOOL, TOPMOST = 0xCF0000, 0x80000000, 0x10000000, 0x20, 0x80, 8
GET_TEXT, SELECT, COPY, PASTE = 0xD, 0xB1, 0x301, 0x302
user.SendMessageW.argtypes = (c_void_p, ctypes.c_uint, c_size_t, c_void_p)


@pytest.fixture
def window():
    made = []

    def make(title, style, place=(100, 100, 300, 200), *, kind="EDIT", extended=0):
        made.append(user.CreateWindowExW(extended, kind, title, style, *place, *[None] * 4))
        assert made[-1]
        return made[-1]

    yield make
    for handle in made:
        user.DestroyWindow(handle)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A command, through the whole of deskhand."""
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("DESKHAND_ENGINE", "inline")
    return Desktop().run


def put(forms):
    with windows_clipboard._opened(Deadline(5000)):
        user.EmptyClipboard()
        for form, content in forms.items():
            windows_clipboard._put(form, content)


def test_text_is_pasted_and_copied_by_an_edit_control(run, window):
    field, held = window("", POPUP), ctypes.create_unicode_buffer(99)
    assert run("clipboard-set", text=TEXT)["disposition"]["delivery"] == "delivered_verified"
    user.SendMessageW(field, PASTE, 0, None)
    user.SendMessageW(field, GET_TEXT, 99, held)
    assert held.value == TEXT
    run("clipboard-clear")
    assert run("clipboard-get") == {"type": "text", "found": False}
    user.SendMessageW(field, SELECT, 0, 3)
    user.SendMessageW(field, COPY, 0, None)
    assert run("clipboard-get")["text"] == "Zoë"


def test_files(run, tmp_path):
    paths = [tmp_path / name for name in ("a é.txt", "100% #1")]
    for path in paths:
        path.touch()
    run("clipboard-set", file_url=list(map(str, paths)))
    assert run("clipboard-get", format="auto")["file_urls"] == list(map(str, paths))


def test_an_image_is_offered_and_taken_as_a_bitmap_too(run, tmp_path):
    Image.new("RGB", (3, 2), "#336699").save(tmp_path / "in.png")
    run("clipboard-set", image=str(tmp_path / "in.png"))
    with windows_clipboard._opened(Deadline(5000)):
        bitmap = windows_clipboard._get(8)
    put({8: bitmap})
    found = run("clipboard-get", format="image", out=str(tmp_path / "out.png"))
    image = Image.open(io.BytesIO((tmp_path / "out.png").read_bytes()))
    assert (found["width"], image.convert("RGB").getpixel((2, 1))) == (3, (0x33, 0x66, 0x99))


def test_a_password_managers_copy_is_withheld(run):
    hint = user.RegisterClipboardFormatW("ExcludeClipboardContentFromMonitorProcessing")
    put({13: "hunter2\0".encode("utf-16-le"), hint: b"\0"})
    found = run("clipboard-get")
    assert found["withheld"]
    assert "hunter2" not in str(found)


def test_a_clipboard_that_is_kept_open_is_a_timeout():
    opened, done = threading.Event(), threading.Event()

    def keep_open():
        with windows_clipboard._opened(Deadline(5000)):
            opened.set()
            done.wait()

    rival = threading.Thread(target=keep_open)
    rival.start()
    try:
        assert opened.wait(30)
        with pytest.raises(DeskhandError, match="keeps the clipboard open"):
            windows_clipboard.WindowsClipboard().replace(Clip("text", b"x"), Deadline(50))
    finally:
        done.set()
        rival.join()


def test_the_stack_of_windows(window):
    system, pid = Windows(), kernel.GetCurrentProcessId()
    main = window("Main é", FRAMED | VISIBLE, kind="BUTTON")
    menu = window("", POPUP | VISIBLE, (150, 150, 50, 50), extended=TOOL | TOPMOST)
    window("Hidden", FRAMED)
    natives = system.native_windows(pid)
    assert [(each.handle, each.ordinary) for each in natives] == [(menu, False), (main, True)]
    assert (natives[1].title, natives[1].bounds) == ("Main é", Rect(100, 100, 300, 200))
    assert pid in system.pids()
    assert [each.handle for each in system.native_windows_at(Point(160, 160))] == [menu]
    assert [each.handle for each in system.native_windows_at(Point(300, 250))] == [main]


def test_the_primary_display():
    [primary] = (each for each in Windows().displays() if each.primary)
    assert primary.bounds == Rect(0, 0, user.GetSystemMetrics(0), user.GetSystemMetrics(1))


@pytest.mark.parametrize(
    ("kind", "style", "masks"),
    [("EDIT", PASSWORD, True), ("EDIT", 0, False), ("BUTTON", PASSWORD, False)],
)
def test_a_masked_edit_control_is_known_by_its_style(window, kind, style, masks):
    field = ElementInfo(
        1, "text_field", native_id=f"hwnd:{window('', POPUP | style, kind=kind):#x}"
    )
    assert Windows().may_mask(0, field) is masks


def test_programs_are_found_on_the_path_and_in_the_registry(tmp_path, monkeypatch):
    for name in ("tool.exe", "script.bat"):
        (tmp_path / name).touch()
    env = {"PATH": str(tmp_path)}
    assert programs.resolve("tool", env) == ([str(tmp_path / "tool.exe")], None, "tool")
    monkeypatch.chdir(tmp_path)
    for name, where in (("script.bat", env), ("tool", {"PATH": ""})):
        with pytest.raises(DeskhandError, match="No program"):
            programs.resolve(name, where)
    key = r"Software\Microsoft\Windows\CurrentVersion\App Paths\deskhand-test.exe"
    winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, f'"{sys.executable}"')
    try:
        assert programs.resolve("Deskhand-Test", {"PATH": ""}).command == [sys.executable]
    finally:
        winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)


def test_the_worker_answers_even_where_xa11y_cannot_load(run):
    """Under Wine it cannot."""
    try:
        display = run("list-displays")[0]
        assert display["is_primary"]
        assert 0 < display["work_area"]["height"] <= display["bounds"]["height"]
    except DeskhandError as error:
        failure = error
    else:
        return
    assert failure.code == "PLATFORM_NOT_SUPPORTED"
    assert "DLL load failed" in failure.message
