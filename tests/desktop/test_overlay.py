"""The cursor overlay, judged by screenshots and by real clicks."""

import asyncio
import base64
import io

from PIL import Image

from deskhand.core.geometry import Point
from deskhand.engine import overlay
from tests.harness import eventually, open_app
from tests.services import job_of, output_of

SESSION = ("--session", "shown")
MAGENTA, GREEN = (255, 0, 255), (0, 255, 0)
# From the centre to the middle of the ring, at size 1.
RADIUS = 14


def pixel(user, x, y):
    with Image.open(io.BytesIO(base64.b64decode(user.ok("screenshot")["data"]))) as picture:
        return picture.getpixel((x, y))


def while_marked(user, point, look, **request):
    """`look` blocks the event loop, so the marker stays for as long as it takes."""
    env = user.ok("desktop", "env")["env"]

    def ring():
        return pixel(user, point.x + RADIUS, point.y)

    async def scenario():
        async with job_of(user, env, session=SESSION[1], **request) as job:
            await overlay.mark(job, point)
            seen, drawn = look(), ring()
            await asyncio.to_thread(eventually, lambda: ring() != drawn)
            return seen

    return asyncio.run(scenario())


def test_the_marker_is_drawn_in_the_chosen_style_and_goes_away(desk):
    style = ("--accent", "#FF00FF", "--fill", "#00FF00")
    assert desk.ok(*SESSION, "cursor-overlay", "enable", *style)["rendered"] is True
    seen = while_marked(
        desk, Point(50, 50), lambda: [pixel(desk, 50 + offset, 50) for offset in (0, 7, RADIUS)]
    )
    assert seen == [GREEN, pixel(desk, 57, 50), MAGENTA]


def test_a_click_goes_through_it_and_focus_stays(desk):
    desk.ok(*SESSION, "cursor-overlay", "enable", "--accent", "#FF00FF")
    with open_app(desk, "services6") as app:
        [window] = desk.ok("list-windows", "--app", app.name)
        x, y = (int(window["bounds"][axis]) + 60 for axis in "xy")
        focus = output_of(desk, "xdotool", "getwindowfocus")

        def click_the_ring():
            assert output_of(desk, "xdotool", "getwindowfocus") == focus
            assert [each["id"] for each in desk.ok("list-windows")] == [window["id"]]
            output_of(desk, "xdotool", "mousemove", str(x), str(y), "click", "1")
            app.saw("clicked", None)
            return pixel(desk, x, y)

        assert while_marked(desk, Point(x - RADIUS, y), click_the_ring) == MAGENTA


def test_agents_get_colours_of_their_own(desk):
    desk.ok(*SESSION, "cursor-overlay", "enable", "--multi-agent")
    colours = {
        while_marked(desk, Point(50, 50), lambda: pixel(desk, 50 + RADIUS, 50), agent_id=agent)
        for agent in ("ada", "bob")
    }
    assert len(colours - {pixel(desk, 50 + RADIUS, 50)}) == 2


def test_settings_belong_to_one_session_and_need_no_display(user):
    def enabled(session):
        async def probe():
            async with job_of(user, {}, session=session) as job:
                await overlay.mark(job, Point(1, 1))
                return overlay.settings_of(job) is not None

        return asyncio.run(probe())

    ignored = ("--label", "Busy", "--travel-ms", "90,320", "--bow", "0.5", "--motion-seed", 7)
    result = user.ok(*SESSION, "cursor-overlay", "enable", "--no-ripple", *ignored)
    style = {"accent": "#4299FF", "rim": "#111318", "size": 1, "ripple": False, "highlight": True}
    assert result["cursor_overlay"] == {"enabled": True, "max_words": 6, "style": style}
    assert (result["session_id"], result["rendered"]) == ("shown", False)
    assert [enabled(session) for session in ("shown", "other", None)] == [True, False, False]
    assert user.ok(*SESSION, "cursor-overlay", "disable")["cursor_overlay"] == {"enabled": False}
    assert not enabled("shown")
    (user.home / ".deskhand/sessions/shown/cursor-overlay.json").write_text("{")
    assert not enabled("shown")


def test_bad_input_is_named(user):
    assert "session" in user.fails("INVALID_ARGS", "cursor-overlay", "enable")["message"]
    for flag, value in (("--accent", "blue"), ("--size", 0)):
        error = user.fails("INVALID_ARGS", *SESSION, "cursor-overlay", "enable", flag, value)
        assert flag in error["message"]
