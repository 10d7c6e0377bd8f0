"""The portable back end's rules, on facts as xa11y's source says Windows and macOS give them."""

import itertools
import plistlib

import pytest

from deskhand.backends.portable import programs
from deskhand.backends.portable.facts import Fact, Pane
from deskhand.backends.portable.input import keys_of
from deskhand.backends.portable.pairing import paired
from deskhand.backends.portable.secrecy import withhold
from deskhand.backends.portable.translation import Translation
from deskhand.core.errors import DeskhandError
from deskhand.core.geometry import Rect
from deskhand.core.identity import Witness, identify
from deskhand.core.keys import parse_combo
from deskhand.core.tree import Place

HERE, THERE = Rect(0, 0, 400, 300), Rect(50, 50, 400, 300)
_handles = itertools.count()


def fact(role, name="", *children, flags="", actions="", **more):
    flags = frozenset(["enabled", "visible", *flags.split()])
    more |= {"flags": flags, "actions": frozenset(actions.split()), "children": list(children)}
    return Fact(next(_handles), role, name=name, **more)


def tree(*children, platform="win32"):
    return Translation(platform, None, 0).tree(fact("window", "Main", *children), "~1")


def places(read, name):
    return [place for place in Place(read.root).walk() if place.node.name == name]


def rows(*names):
    parts = ((fact("static_text", name), fact("button", "Delete")) for name in names)
    return tree(fact("table", "", *(fact("table_row", "", *row) for row in parts)))


@pytest.mark.parametrize(
    "names",
    [each for count in (1, 2, 3) for each in itertools.product(["Ann", "Bob", "Cy"], repeat=count)],
)
def test_a_place_is_never_evidence(names):
    before, after = rows("Ann", "Bob", "Cy"), rows(*names)
    seen = Witness(before).evidence(places(before, "Delete")[1])
    if names.count("Bob") == 1:
        assert identify(seen, after).node is places(after, "Delete")[names.index("Bob")].node
    else:
        with pytest.raises(DeskhandError) as raised:
            identify(seen, after)
        assert raised.value.code == ("AMBIGUOUS_TARGET" if "Bob" in names else "STALE_REF")


def test_a_twin_stays_ambiguous_when_the_other_has_gone():
    before = rows("Bob", "Bob")
    seen = Witness(before).evidence(places(before, "Delete")[0])
    with pytest.raises(DeskhandError) as raised:
        identify(seen, rows("Bob"))
    assert raised.value.code == "AMBIGUOUS_TARGET"


def test_a_read_that_was_cut_proves_nothing():
    whole = tree(fact("button", "OK"))
    seen = Witness(whole).evidence(places(whole, "OK")[0])
    with pytest.raises(DeskhandError) as raised:
        identify(seen, tree(fact("button", "OK"), fact("group", cut=True)))
    assert raised.value.code == "TIMEOUT"


@pytest.mark.parametrize(
    ("field", "hints", "masked"),
    [
        (fact("text_field", value="s3cret!", native_role="AXSecureTextField"), [], False),
        (fact("text_field", value="s3cret!"), ["PasswordBox"], False),
        (fact("text_field", "Kennwort", value="s3cret!"), [], False),
        (fact("text_field", "Your PIN", value="s3cret!"), [], False),
        (fact("text_field", value="s3cret!", native_id="txtPwd"), [], False),
        (fact("text_field", "Code", value="●●●●"), [], False),
        (fact("text_field", "s3cret!", value="s3cret!", description="s3cret!"), [], True),
    ],
)
def test_any_sign_of_a_password_withholds_it(field, hints, masked):
    safe = withhold(field, hints, lambda: masked)
    assert "secure" in safe.flags
    assert field.value not in repr(safe)
    [node] = tree(safe).root.children
    assert (node.value, "secure" in node.states) == (None, True)


@pytest.mark.parametrize(
    "plain",
    [
        fact("text_field", "Shipping address", value="1 Spinner Lane"),
        fact("text_area", "Notes", value="Ask about the password policy"),
        fact("button", "Show password"),
    ],
)
def test_other_text_is_kept(plain):
    assert withhold(plain, ["Edit"], lambda: False) == plain


def keys(roots, panes):
    return [(frame.key, frame.root and frame.root.description) for frame in paired(roots, panes)]


def test_windows_are_paired_by_handle_place_or_title():
    roots = [
        fact("window", "Same", description="by handle", bounds=HERE, native_id="hwnd:0x2"),
        fact("window", "Same", description="by place", bounds=THERE),
        fact("window", "Away", description="by title", flags="minimized"),
    ]
    panes = [Pane(1, 7, "", THERE), Pane(2, 7, "", HERE), Pane(3, 7, "Away", HERE, False)]
    assert keys(roots, panes) == [("1", "by place"), ("2", "by handle"), ("3", "by title")]


def test_windows_that_nothing_tells_apart_get_no_tree():
    roots = [fact("window", "Same", bounds=HERE) for _ in range(2)]
    assert keys(roots, [Pane(n, 7, "Same", HERE) for n in (1, 2)]) == [("1", None), ("2", None)]


def test_a_sheet_blocks_the_rest_of_its_window():
    sheet = fact("dialog", "", fact("button", "Save"), native_role="AXSheet")
    read = tree(fact("group", "", fact("button", "Send")), sheet, platform="darwin")
    assert "disabled" in places(read, "Send")[0].node.states
    assert "disabled" not in places(read, "Save")[0].node.states


@pytest.mark.parametrize(
    ("given", "role", "value", "states"),
    [
        (fact("tab", "A", value="1"), "tab", None, {"selected"}),
        (fact("switch", "A", value="1"), "switch", None, {"checked"}),
        (fact("check_box", "A", flags="mixed"), "checkbox", None, {"indeterminate"}),
        (fact("text_field", "A", flags="editable"), "textfield", "", set()),
        (fact("text_field", "A", value="x"), "textfield", "x", {"readonly"}),
        (fact("web_area", native_role="50030", actions="set_value"), "textfield", "", set()),
        (fact("group", native_role="AXScrollArea"), "scrollarea", None, set()),
    ],
)
def test_translation(given, role, value, states):
    [node] = tree(given).root.children
    assert (node.role, node.value, node.states) == (role, value, states)


def test_keys():
    assert keys_of(parse_combo("cmd+shift+pageup")) == ["Meta", "Shift", "PageUp"]
    assert keys_of(parse_combo("K")) == ["Shift", "k"]
    for combo in ("ctrl++", "capslock"):
        with pytest.raises(DeskhandError, match="There is no key"):
            keys_of(parse_combo(combo))


def test_a_bundle_is_found_by_name_id_or_path(tmp_path):
    contents = tmp_path / "Applications" / "Utilities" / "My Notes.app" / "Contents"
    (contents / "MacOS").mkdir(parents=True)
    (contents / "MacOS" / "notes").touch()
    about = {"CFBundleExecutable": "notes", "CFBundleIdentifier": "org.example.notes"}
    (contents / "Info.plist").write_bytes(plistlib.dumps(about))
    (tmp_path / "Applications" / "Broken.app").mkdir()
    env = {"HOME": str(tmp_path), "PATH": "/bin"}
    for name in ("my notes", "My Notes.app", "org.example.notes", str(contents.parent)):
        assert programs.resolve(name, env) == ([str(contents / "MacOS" / "notes")], None, "notes")
    assert programs.resolve("sh", env).command == ["/bin/sh"]
    with pytest.raises(DeskhandError, match="No program"):
        programs.resolve("Broken", env)
