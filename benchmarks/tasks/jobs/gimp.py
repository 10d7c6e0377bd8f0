"""Jobs in GIMP 2.10, a GTK 2 app whose export dialogs come from other processes."""

import contextlib

from PIL import Image

from benchmarks.tasks.mcp_agent import job, ref_in, step
from tests.harness import eventually

RED, BLUE = (200, 0, 0), (0, 0, 200)
# Its window has over a thousand elements.
SLOW = {"timeout_ms": 30_000}


def launch(agent):
    """On a picture of 800 by 600, whose left half is red and whose right half is blue."""
    picture = Image.new("RGB", (800, 600), BLUE)
    picture.paste(RED, (0, 0, 400, 600))
    picture.save(agent.folder / "photo.png")
    agent.launch("gimp", agent.folder / "photo.png")
    agent.call("wait", window="photo", timeout=60_000)


def exporting(path):
    return step("menu", path="Export As", **SLOW), step("choose-file", path=path, **SLOW)


def confirm(agent, shown, *settings):
    """Answer the format's dialog, which a reply has shown."""
    button = ref_in(shown, r'^\+ +button "Export" @')
    agent.steps(*settings, step("click", ref_id=button, **SLOW))


def exported(path):
    def whole():
        with contextlib.suppress(OSError, SyntaxError), Image.open(path) as picture:
            picture.load()
            return [picture]

    return eventually(whole)[0]


@job("GIMP")
def gimp_scale_and_export(agent):
    """Scale the photo to 400 pixels wide, and export it as a JPEG of quality 50."""
    path = agent.folder / "small.jpg"
    launch(agent)
    agent.call("menu", path="Scale Image", **SLOW)
    shown = agent.steps(
        step("set-value", ref_id='incrementor="Width:"', value="400", **SLOW),
        step("click", ref_id='button="Scale"', **SLOW),
        *exporting(path),
    )
    confirm(agent, shown, step("set-value", ref_id='incrementor="Quality:"', value="50", **SLOW))
    picture = exported(path)
    assert picture.size == (400, 300)
    # At quality 50 the standard's table is used as it stands.
    assert picture.quantization[0][0] == 16


@job("GIMP")
def gimp_rotate_and_grey(agent):
    """Turn the photo a quarter clockwise, make it greyscale, and export it as grey.png."""
    path = agent.folder / "grey.png"
    launch(agent)
    shown = agent.steps(
        step("menu", path="Image > Transform > Rotate 90° clockwise", **SLOW),
        step("menu", path="Grayscale", **SLOW),
        *exporting(path),
    )
    confirm(agent, shown)
    picture = exported(path)
    assert (picture.mode, picture.size) == ("L", (600, 800))
    # Red is the lighter, and is now on top.
    assert picture.getpixel((300, 100)) > picture.getpixel((300, 700))


@job("GIMP")
def gimp_add_a_border(agent):
    """Centre the photo on a white canvas of 900 by 700, and export it as framed.png."""
    path = agent.folder / "framed.png"
    launch(agent)
    agent.call("menu", path="Canvas Size", **SLOW)
    shown = agent.steps(
        step("set-value", ref_id='incrementor="Width:"', value="900", **SLOW),
        step("set-value", ref_id='incrementor="Height:"', value="700", **SLOW),
        step("click", ref_id='button="Center"', **SLOW),
        step("select", ref_id='combobox="Resize layers:"', value="All layers", **SLOW),
        step("select", ref_id='combobox="Fill with:"', value="White", **SLOW),
        step("click", ref_id='button="Resize"', **SLOW),
        *exporting(path),
    )
    confirm(agent, shown)
    picture = exported(path).convert("RGB")
    assert picture.size == (900, 700)
    corners = [picture.getpixel(at) for at in ((49, 49), (50, 50), (849, 649), (850, 650))]
    assert corners == [(255, 255, 255), RED, BLUE, (255, 255, 255)]
