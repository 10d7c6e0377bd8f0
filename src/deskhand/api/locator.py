"""`Locator`: an element by description, found afresh at each use."""

from collections.abc import Sequence
from typing import Literal

from deskhand.api.runner import Runner
from deskhand.core.errors import Json, invalid
from deskhand.core.selector import Ref, parse_target

State = Literal["visible", "enabled", "checked", "focused", "expanded", "selected"]


class Locator:
    """An element, from `App.locator`.

    Each method waits up to `timeout_ms` (5,000) for a match, and an action also until the match
    can be acted on. Several matches are AMBIGUOUS_TARGET. An action returns its command's `data`.
    """

    def __init__(self, run: Runner, app: str, target: str, within: str | None = None) -> None:
        if not isinstance(target, str):
            raise invalid("A locator is made from text", 'Write it as in button="Save".')
        self._run = run
        self._app = app
        self._target = target
        self._within = within
        self._is_ref = isinstance(parse_target(target), Ref)

    def locator(self, target: str) -> "Locator":
        """An element inside this one, as in `app.locator('row="Bob"').locator("button")`."""
        if self._within or self._is_ref:
            raise invalid(
                f"{self!r} cannot be searched: only a plain locator can",
                'Start from app.locator() with the nearest container, such as row="TEXT".',
            )
        return Locator(self._run, self._app, target, within=self._target)

    def click(self, *, modifiers: Sequence[str] = (), timeout_ms: int | None = None) -> Json:
        """Click it, with keys such as "ctrl" and "shift" held."""
        return self._send("click", timeout_ms, modifiers=modifiers)

    def double_click(self, *, timeout_ms: int | None = None) -> Json:
        """Double-click it, or open a row."""
        return self._send("double-click", timeout_ms)

    def right_click(self, *, timeout_ms: int | None = None) -> Json:
        """Open its context menu, for `App.menu` to choose from."""
        return self._send("right-click", timeout_ms)

    def type(self, text: str, *, timeout_ms: int | None = None) -> Json:
        """Insert text at the caret, or in place of what `select_text` selected."""
        return self._send("type", timeout_ms, text=text)

    def set_value(self, value: str, *, timeout_ms: int | None = None) -> Json:
        """Replace the text of a field, or the number of a slider."""
        return self._send("set-value", timeout_ms, value=value)

    def select(self, value: str, *, timeout_ms: int | None = None) -> Json:
        """Choose by its whole text in a combo box, list, table or row of tabs."""
        return self._send("select", timeout_ms, value=value)

    def select_range(self, cells: str, *, timeout_ms: int | None = None) -> Json:
        """Select cells of a table, as in "B2:D9"."""
        return self._send("select", timeout_ms, range=cells)

    def set_cells(self, tsv: str, *, cell: str, timeout_ms: int | None = None) -> Json:
        """Write rows of tab-separated cells into a table, from this top left cell."""
        return self._send("set-cells", timeout_ms, value=tsv, cell=cell)

    def select_text(
        self,
        text: str,
        *,
        nth: int | None = None,
        caret: Literal["before", "after"] | None = None,
        timeout_ms: int | None = None,
    ) -> Json:
        """Select this part of its text, or put the caret beside it. `nth` counts from 0."""
        return self._send("select-text", timeout_ms, text=text, nth=nth, caret=caret)

    def check(self, *, timeout_ms: int | None = None) -> Json:
        """Turn a check box, radio button or switch on, unless it is."""
        return self._send("check", timeout_ms)

    def uncheck(self, *, timeout_ms: int | None = None) -> Json:
        """Turn a check box or switch off, unless it is."""
        return self._send("uncheck", timeout_ms)

    def text(self, *, timeout_ms: int | None = None) -> str | None:
        """The text that it shows now."""
        text: str | None = self._send("get", timeout_ms, property="text")["value"]
        return text

    def value(self, *, timeout_ms: int | None = None) -> str | None:
        """Its value now. That of a password field is never read."""
        value: str | None = self._send("get", timeout_ms, property="value")["value"]
        return value

    def selection(self, *, timeout_ms: int | None = None) -> Json | None:
        """Its selected `text`, with `start`, `end` and `formatting`. None if it has no caret."""
        selection: Json | None = self._send("get", timeout_ms, property="selection")["value"]
        return selection

    def is_(self, state: State, *, timeout_ms: int | None = None) -> bool:
        """Whether it has the state now. This waits for the element, and not for the state."""
        result: bool = self._send("is", timeout_ms, property=state)["result"]
        return result

    def _send(self, command: str, timeout_ms: int | None, **args: object) -> Json:
        data: Json = self._run(
            command,
            ref_id=self._target,
            app=self._app,
            within=self._within,
            timeout_ms=timeout_ms,
            **args,
        )
        return data

    def __repr__(self) -> str:
        within = f" within {self._within!r}" if self._within else ""
        return f"<Locator {self._target!r}{within} in app {self._app!r}>"
