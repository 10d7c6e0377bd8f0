"""In a real browser, a pane's ref follows its caller's changes and nobody else's."""

from deskhand import Desktop
from tests.harness import open_app

PANE = """
<select id=people size=3 aria-label=People><option selected>Ann<option>Bob<option>Cy</select>
<form><label>Note <input oninput="left.textContent = `noch ${80 - value.length} Zeichen`"></label>
<div id=left>noch 80 Zeichen</div>
<button type=button onclick="report('called', people.value)">Call</button></form>"""


def test_a_ref_survives_its_callers_typing_and_choice_but_not_anothers(desk):
    with open_app(desk, "chromium") as page:
        page.tell("html", PANE)
        call = desk.ref(page.name, "button", "Call")
        desk.ok("type", "textfield:Note", "hello", "--app", page.name)
        desk.ok("select", "listbox:People", "Bob", "--app", page.name)
        assert desk.ok("click", call)["element"]["context"] == "Bob"
        page.saw("called", "Bob")

        other = Desktop(env=desk.env, agent_id="other")
        other.run("select", ref_id="listbox:People", value="Cy", app=page.name)
        assert "'Cy'" in desk.fails("STALE_REF", "click", call)["message"]
        assert page.settled("called") == ["Bob"]
