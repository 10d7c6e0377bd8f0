"""A terminal's scrollback, in a real one."""

from tests.harness import open_app


def test_a_terminal_is_read_with_its_scrollback_and_left_where_it_was(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("scrollback", 200)
        scope = ("--app", app.name)
        desk.ok("wait", "--text", "line 200", *scope)
        read = desk.ok("read", "textfield", *scope)
        assert read["text"].strip().splitlines() == [f"line {n}" for n in range(1, 201)]
        assert read["complete"]
        assert not desk.ok("read", "textfield", "--headless", *scope)["complete"]
        app.tell("rows_below")
        assert app.events("rows_below") == [0]
