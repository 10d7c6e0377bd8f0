"""The in-memory pointer, keyboard and screen. Input goes to whatever is in front."""

import asyncio

from deskhand.backends.protocol import Channel, Cover, Display, Picture
from deskhand.core.geometry import Rect
from deskhand.core.keys import SELECT_ALL, TO_THE_END, parse_combo
from deskhand.core.windows import window_gone
from tests.engine.memory.sheet import Sheet
from tests.engine.memory.widgets import Field, Label

SCREEN = Rect(0, 0, 1280, 800)
_EVENT_SECONDS = 0.005
_SHEET_KEYS = ("=", "return", "forwarddelete")


def frame_of(stack, window):
    for frame in stack:
        if frame.handle == window.handle:
            return frame
    raise window_gone(window)


class MemoryInput:
    """An app's `received` has "pointer" for each click, and "keys" for each press or text."""

    channel = Channel("memory")

    def __init__(self, stack):
        self._stack = stack
        self.pointer = None
        self.held = []
        # While there is a Grab it takes every click. Escape ends one that has popups.
        self.grabbed = None

    async def check(self, combo, deadline):
        """The layout has every key."""

    async def move(self, point, deadline):
        self.pointer = point

    async def pace(self, point):
        """Clicks never join."""

    async def click(self, point, button, count, modifiers, deadline):
        self.pointer = point
        if not self.grabbed and (frame := self._frame_at(point)):
            frame.app.received.append("pointer")
            if not frame.blocker:
                frame.raise_()
                with frame.app.changing():
                    _click(frame.widget_at(point), button, count)
        await asyncio.sleep(_EVENT_SECONDS)

    async def wheel(self, point, dx, dy, modifiers, deadline):
        if frame := self._frame_at(point):
            frame.scrolled = max(0, frame.scrolled - 30 * dy)

    async def press(self, combo, deadline, to=None):
        frame = self._stack[0]
        frame.app.received.append("keys")
        field = frame.focus if isinstance(frame.focus, Field) else None
        if sheet := next((each for each in frame.walk() if isinstance(each, Sheet)), None):
            sheet.key(next((n for n in _SHEET_KEYS if combo == parse_combo(n)), None))
        elif self.grabbed and self.grabbed.popups and combo == parse_combo("escape"):
            self.grabbed = None
        elif field and combo == parse_combo(SELECT_ALL):
            field.select_all()
        elif field and combo in map(parse_combo, ("left", "right", "shift+left", "shift+right")):
            step = -1 if combo.key == parse_combo("left").key else 1
            field.arrow(step, extend=bool(combo.modifiers))
        elif field and combo == parse_combo("backspace"):
            start, end = field.selection
            field.delete(start if start < end else max(0, start - 1), end)
        elif field and combo == parse_combo("forwarddelete"):
            start, end = field.selection
            field.delete(start, max(end, start + 1))
        else:
            if field and combo == parse_combo(TO_THE_END):
                field.select(len(field.value), len(field.value))
            frame.app.log.append(("press", str(combo)))
        await asyncio.sleep(_EVENT_SECONDS)

    async def type(self, text, deadline, to=None):
        frame = self._stack[0]
        frame.app.received.append("keys")
        if isinstance(frame.focus, Field):
            frame.focus.insert(text)
        else:
            frame.app.log.append(("stray keys", text))
        await asyncio.sleep(_EVENT_SECONDS * len(text))

    async def hold(self, hold, combo, button, limit_ms, deadline):
        self.held.append(hold)
        asyncio.get_running_loop().call_later(limit_ms / 1000, self._let_go, [hold])

    async def holds(self, deadline):
        return list(self.held)

    async def release(self, holds, deadline):
        self._let_go(holds)

    async def reaches(self, window, point, deadline):
        return self._frame_at(point) is frame_of(self._stack, window)

    async def grab(self, window, point, deadline):
        return self.grabbed

    def _let_go(self, holds):
        self.held = [each for each in self.held if not any(each is hold for hold in holds)]

    def _frame_at(self, point):
        shown = (frame for frame in self._stack if not frame.minimized)
        return next((frame for frame in shown if frame.bounds.contains(point)), None)


def _click(widget, button, count):
    widget = widget.parent if isinstance(widget, Label) else widget
    if "disabled" in widget.states:
        return
    if isinstance(widget, Field):
        widget.window.focus = widget
    if (button, count) == ("left", 1):
        widget.click()
    else:
        widget.used("pointer", button, count)


class MemoryScreen:
    def __init__(self, stack):
        self._stack = stack

    async def displays(self, deadline):
        return [Display("memory", SCREEN, primary=True)]

    async def capture(self, subject, deadline, *, may_ask=True):
        from PIL import Image

        if isinstance(subject, Rect):
            return Picture(Image.new("RGB", subject[2:]), subject)
        frame, covers = frame_of(self._stack, subject), self._covers(subject)
        image = Image.new("RGB", frame.bounds[2:])
        for (x, y, width, height), colour in frame.drawn:
            left, top = x - frame.bounds.x, y - frame.bounds.y
            image.paste(colour, (left, top, left + width, top + height))
        return Picture(image, frame.bounds, bool(covers), covers)

    async def covering(self, window, deadline):
        return {cover.pid for cover in self._covers(window)}

    def _covers(self, window):
        frame = frame_of(self._stack, window)
        above = (each for each in self._stack[: self._stack.index(frame)] if not each.minimized)
        over = (each for each in above if each.bounds.overlap(frame.bounds))
        return [Cover(each.bounds, each.app.process.pid) for each in over]

    async def close(self, window, deadline):
        frame = frame_of(self._stack, window)
        if not frame.blocker and not frame.app.hung:
            frame.close()

    async def arrange(self, window, change, deadline):
        frame = frame_of(self._stack, window)
        if change == "minimize":
            frame.minimized = True
            self._stack.remove(frame)
            self._stack.append(frame)
            return
        if change == "maximize" or (change == "restore" and not frame.minimized):
            frame.maximized = change == "maximize"
        frame.raise_()

    async def place(self, window, bounds, deadline):
        frame_of(self._stack, window).bounds = bounds
