"""Parts of names, and the exact form of a locator."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.core.errors import DeskhandError
from deskhand.core.matching import locate
from deskhand.core.names import Flaw, flaw_of, mentions
from deskhand.core.selector import Selector, parse_selector
from deskhand.core.tree import NodePath
from tests.core.trees import n, text, window


def cases(table):
    """Each has its part in braces."""
    marked = [each.strip() for line in table.splitlines() for each in line.split(" | ")]
    return [
        (each.replace("{", "").replace("}", ""), each[each.index("{") + 1 : each.index("}")])
        for each in filter(None, marked)
    ]


FLAWED = {
    Flaw.INSIDE_WORD: "Delete all bo{ok}marks | Un{install} | Ne{ukládat} | Не{доступно}",
    Flaw.CUTS_NUMBER: """
        {Order 1}7 | {1}.5 | 1.{5} | {1},000 | {10}:30 | 10:{30} | {1} 000 | -{5} | 2{17}
        {第十}七章
    """,
    Flaw.NEGATED: """
        Don't {Save} | Don’t {Save} | Error: not {saved} | Close without {Saving} | Never {ask}
        It could not be {saved} | Not (yet) {saved} | {Connected}: no | {Can}not | {Do}n't
        Restart {No}w | {Wire}less | Non-{breaking} | Failed to {connect} | Undo {Delete}
        Nicht {speichern} | {Speichern} nicht möglich | Ne pas {enregistrer} | N'{enregistrez} rien
        No {guardar} | Não {salvar} | Non {salvare} | Nu {salva} | Niet {opslaan} | {Spara} inte
        {Gem} ikke | Älä {tallenna} | Nie {zapisuj} | {Mentés} nélkül | Не {сохранять}
        Χωρίς {αποθήκευση} | {Kaydet}me | {Kaydet}meden kapat | {Bağlı} değil | {Сақта}мау
        不{保存} | 不要{儲存} | 尚未{连接} | 取消{订阅} | {保存}しない | {保存}せずに閉じる
        未{接続}
        {저장} 안 함 | {저장}하지 않음 | ไม่{บันทึก} | Không {lưu} | Jangan {simpan} | لا {تحفظ}
        אל {תשמור} | {ذخیره} نشود | न {सहेजें} | {सहेजा} नहीं गया | {சேமிக்க} வேண்டாம்
    """,
}
SOUND = """
    {Save} As… | Keep {Draft} | {Pref}erences | {User}name | {Close} without Saving | notes_{final}
    {Save} (not recommended) | Not now. {Save} later | Order No. 17 for {Bob} | Order No {17}
    Not paid, {Bob} | Error: {not saved} | Don't save or {Don't} ask | {Order 1}: paid | {1.5} kg
    Page {1}/2 | {2024}-01-15 | v{3.11} | note{.txt} | {Report} - Not saved | 3 failed {10 passed}
    Don't save and {quit} | Abrir un {archivo} | {Kaydet}meden kapat, kaydet | Farklı {Kaydet}
    名前を付けて{保存} | {保存}して閉じる | 保存せずに{閉じる} | 另{存为} | 是否{保存}更改
    无线{网络}
    다른 이름으로 {저장} | 자동{저장} | {บันทึก}เป็น | การ{ตั้งค่า} | ال{حفظ} التلقائي
"""


@pytest.mark.parametrize(
    ("name", "part", "flaw"),
    [(*case, flaw) for flaw, table in FLAWED.items() for case in cases(table)],
)
def test_a_flawed_part_is_refused(name, part, flaw):
    assert (mentions(name, part), flaw_of(name, part)) == (False, flaw)


@pytest.mark.parametrize(("name", "part"), cases(SOUND))
def test_a_sound_part_is_kept(name, part):
    assert mentions(name, part)


def test_a_negation_ends_with_its_line():
    assert mentions("no such file\nbuild done", "build done")


@given(st.text())
def test_a_name_mentions_itself(name):
    assert mentions(name, name)


@given(st.sampled_from([None, "button"]), st.text())
def test_the_exact_form_is_read_as_it_is_written(role, name):
    selector = Selector(role, " ".join(name.split()), exact=True)
    assert parse_selector(str(selector)) == selector


def test_an_equals_sign_after_a_colon_is_text():
    assert parse_selector('button:="x"') == Selector("button", '="x"')


@pytest.mark.parametrize("locator", ["=", "button=", 'button="a', 'button="a"b', r'="\q"', 'b="a"'])
def test_a_bad_exact_form_is_refused(locator):
    with pytest.raises(DeskhandError) as raised:
        parse_selector(locator)
    assert raised.value.code == "INVALID_ARGS"


def found(locator, *children):
    places = locate(parse_selector(locator), [NodePath(window(*children).root)], None)
    return [place.node.name for place in places]


def test_the_exact_form_takes_only_the_whole_name():
    buttons = [n("button", name) for name in ("Save…", "save", "Save all")]
    buttons.append(n("button", "Keep", description="Save"))
    assert found('button="Save"', *buttons) == []
    assert found('="Save"', *buttons, n("button", "Save")) == ["Save"]
    assert found("button=Save all", *buttons) == ["Save all"]


def test_markup_does_not_part_a_negation_from_its_word():
    inline = n("group", "", text("Error:"), text("not"), text("saved"))
    nested = n("paragraph", "", n("group", "", text("Not")), text("saved"))
    strong = n("group", "", text("Not"), n("group", "", text("saved")))
    assert found(":saved", n("webarea", "", inline, nested, strong)) == []
    blocks = [n("group", "", text(name)) for name in ("No", "saved")]
    assert found(":saved", n("webarea", "", *blocks)) == ["saved"]


def test_a_tooltip_does_not_undo_a_negation():
    assert found("button:Save", n("button", "Don't Save", description="Save nothing")) == []


def test_a_container_is_not_known_by_its_hidden_page():
    assert found("dialog:Wipe", n("dialog", "Options", text("Wipe", states=["hidden"]))) == []


def test_a_hidden_page_does_not_win():
    page = n("group", "", n("button", "Reset", states=["hidden"]), states=["hidden"])
    assert found("button:Reset", page, n("button", "Reset layout")) == ["Reset layout"]
