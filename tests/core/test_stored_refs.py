"""Ref maps on disk. What a released version wrote must open in every later one."""

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.identity import identify
from deskhand.core.process import Process
from deskhand.core.selector import Ref, parse_ref
from deskhand.core.windows import Window
from deskhand.engine.observe.refmaps import KEPT, RefMapCache, RefStore
from tests.core.trees import n, place, text, window

FORMAT_1 = """{"version":1,
"window":{"id":"w-7-1","title":"App","app":"shop","process":[7,"b:1"],"address":"/window"},
"issued":1,"refs":{"1":["/it","button","Delete","",[["row","/row","Bob | Delete",false]],true]},
"parents":{"/it":"/row","/row":"/window"},"run_ends":{}}"""
TREE = window(n("row", "", text("Bob"), n("button", "Delete", at="/it"), at="/row"))


@pytest.fixture
def snapshots(tmp_path):
    return RefStore(str(tmp_path / "home"), None, RefMapCache())


def test_format_1_opens_and_still_means_its_element(tmp_path, snapshots):
    folder = tmp_path / "home" / "snapshots" / "sold"
    folder.mkdir(parents=True)
    (folder / "refmap.json").write_text(FORMAT_1)
    pin = snapshots.load(Ref("sold", 1))
    assert pin.path == ["/window", "/row", "/it"]
    assert identify(pin.fingerprint, TREE).node.address == "/it"


def test_format_1_with_a_masked_time_still_means_its_element(tmp_path, snapshots):
    folder = tmp_path / "home" / "snapshots" / "sold"
    folder.mkdir(parents=True)
    (folder / "refmap.json").write_text(FORMAT_1.replace("Bob", "Bob #"))
    tree = window(n("row", "", text("Bob 10:00"), n("button", "Delete", at="/it"), at="/row"))
    assert identify(snapshots.load(Ref("sold", 1)).fingerprint, tree).node.address == "/it"


def test_ids_never_repeat_and_only_the_newest_are_kept(snapshots):
    shop = Window("w-7-1", "App", "shop", Process(7, "b:1"))
    saved = (snapshots.save(shop, TREE, [place(TREE, "/it")]) for _ in range(KEPT + 2))
    refs = [parse_ref(each.refs["/it"]) for each in saved]
    assert len(set(refs)) == KEPT + 2
    assert snapshots.load(refs[2]).fingerprint.name == "Delete"
    with pytest.raises(DeskhandError, match="no readable snapshot"):
        snapshots.load(refs[1])
