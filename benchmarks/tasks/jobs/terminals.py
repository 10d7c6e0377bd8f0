"""Jobs with vi in a terminal."""

from benchmarks.tasks.mcp_agent import job, step
from benchmarks.tasks.suite import holds

SETTINGS = "host = localhost\nport = 8080\ndebug = true\n"
VI = ("vim", "--clean", "-n")


@job("Xfce Terminal")
def vi_change_settings(agent):
    """In vi, change the port to 9090, drop the debug line, add a timeout of 30, and save."""
    path = agent.folder / "server.conf"
    path.write_text(SETTINGS)
    agent.launch("xfce4-terminal", "--disable-server", "-x", *VI, path)
    agent.call("wait", text="debug = true")
    shown = agent.act("type", "textfield", text="/8080\ncw9090\x1b:g/debug/d\nGotimeout = 30\x1b")
    assert "timeout = 30" in shown
    agent.call("press", action="type-text", text=":w\n")
    holds(path, "host = localhost\nport = 9090\ntimeout = 30")


@job("xterm")
def vi_sort_a_list(agent):
    """In vi, in a terminal with no tree, add Zoë to the guests, sort them, and save a copy."""
    path, copy = agent.folder / "guests.txt", agent.folder / "sorted.txt"
    path.write_text("Cy\nAna\nBo\n")
    agent.launch("xterm", "-e", *VI, path)
    agent.steps(
        step("type-text", text="OZoë"),
        step("press", combo="escape"),
        step("type-text", text=f":sort\n:w {copy}\n"),
    )
    holds(copy, "Ana\nBo\nCy\nZoë")
