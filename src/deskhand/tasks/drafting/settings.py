"""Steps for what a person typed, ticked and chose."""

from typing import NamedTuple

from msgspec.structs import replace

from deskhand.core.happenings import Key
from deskhand.core.tree import Place
from deskhand.tasks.drafting.acts import PAUSE, Act, Typing
from deskhand.tasks.drafting.controls import Setting, control_of, setting_of
from deskhand.tasks.drafting.draft import Draft
from deskhand.tasks.drafting.history import History, between
from deskhand.tasks.drafting.naming import describe, name
from deskhand.tasks.drafting.scene import Scene, Sighting


class _Entry(NamedTuple):
    """The last setting that was drafted, which a further change of that control replaces."""

    address: str
    first: Scene
    marks: tuple[tuple[int, int], tuple[int, int]]


class Settings:
    def __init__(self, history: History, draft: Draft) -> None:
        self._history = history
        self._draft = draft
        self._last: _Entry | None = None

    def typed(self, act: Typing) -> None:
        """For each control that had the focus, and was changed while it had."""
        history, end = self._history, min(act.until, act.end + PAUSE)
        moments = [act.start, *(each.at for each in between(history.focuses, act.start, end))]
        controls: dict[str, tuple[Sighting, float]] = {}
        for moment in moments:
            if control := self._focused_control(moment):
                controls.setdefault(control.node.address, (control, moment))
        writes = [each.at for each in act.keys if each.key is not Key.TAB]
        for control, since in controls.values() if writes else ():
            node = control.node
            changed = self._changed_under_focus(control, act.start, end)
            is_last = control is list(controls.values())[-1][0]
            written = is_last and writes[-1] >= since if changed is None else changed
            if node.address in history.secrets:
                if written:
                    self._secret(control, history.before(act.start))
            elif node.terminal or node.role in ("document", "paragraph", "cell"):
                if written:
                    self._draft.lack(
                        "not_recorded", f"Typing in {describe(node)} was not recorded."
                    )
            # An arrow key may tick a radio button before it moves the focus there.
            elif changed is not False or node.role == "radiobutton":
                self.take(act, control)

    def take(self, act: Act, control: Sighting) -> bool:
        """Draft what the act made of the control. False if it made nothing of it."""
        address, first = control.node.address, self._history.before(act.start)
        if address in self._history.secrets:
            self._secret(control, first)
            return True
        now, last, sure = self._left_by(act, control)
        was, setting = first.elements.get(address), setting_of(now)
        if setting is None or (sure and was and setting == setting_of(was)):
            return False
        if not sure and was and setting == setting_of(was) and not isinstance(act, Typing):
            return False
        if now.node.role == "radiobutton" and "checked" not in now.node.states:
            return False
        if self._last and (self._last.address, self._last.marks[1]) == (
            address,
            self._draft.mark(),
        ):
            self._draft.back_to(self._last.marks[0])
            first = self._last.first
        mark = self._draft.mark()
        self._add(now, setting, first, last, sure=sure)
        self._last = _Entry(address, first, (mark, self._draft.mark()))
        return True

    def _add(
        self, now: Sighting, setting: Setting, first: Scene, last: Scene, *, sure: bool
    ) -> None:
        subject = describe(now.node)
        # A replay finds the control as it was, and an undo as it has become.
        fields = name(now, first, last)
        if now.node.clipped:
            self._draft.lack("not_recorded", f"The text of {subject} is too long to record.")
        elif fields is None:
            message = f"No locator singles out {subject}, which was set. Give the step a `target`."
            self._draft.lack("unnamed", message, setting.step)
        else:
            step = {"kind": setting.step["kind"], **fields, **setting.step}
            check = setting.check and {"kind": setting.check["kind"], **fields, **setting.check}
            self._draft.add(step, check)
            if not sure:
                message = f"The next gesture came before {subject} could be read. Check its value."
                self._draft.lack("unsure", message)

    def _secret(self, control: Sighting, scene: Scene) -> None:
        self._draft.lack(
            "secure",
            f"What was typed in {describe(control.node)} is secret, and was not recorded.",
            {"kind": "ui.set-value", **(name(control, scene) or {})},
        )

    def _left_by(self, act: Act, control: Sighting) -> tuple[Sighting, Scene, bool]:
        """The control after the act, its scene, and whether it was read before the next act."""
        history, address = self._history, control.node.address
        done = act.end
        if isinstance(act, Typing):
            done = max(each.at for each in act.keys if each.key is not Key.TAB)
        looks = history.looks_within(done, act.until)
        looks = [each for each in looks if each.began <= act.end + PAUSE] or looks[:1]
        for look in looks[::-1]:
            scene = history.before(look.at)
            if address in scene.elements:
                control, began = scene.elements[address], look.began
                break
        else:
            scene, began = history.before(act.until), act.start
            control = scene.elements.get(address, control)
        for glimpse in between(history.glimpses, act.start, min(act.until, act.end + PAUSE)):
            if glimpse.node.address == address and glimpse.began > began:
                node = replace(control.node, value=glimpse.node.value, clipped=glimpse.node.clipped)
                control, began = control.on(Place(node, control.place.parent)), glimpse.began
        if began >= done and (looks or began > act.start):
            return control, scene, True
        # The next act may have changed it too. Text that has only grown is the likelier reading.
        later = history.since(done)
        found = later.elements.get(address)
        is_text = control.node.role == "textfield"
        if found and (not is_text or (found.node.value or "").startswith(control.node.value or "")):
            return found, later, not is_text
        return control, scene, False

    def _focused_control(self, moment: float) -> Sighting | None:
        focus = self._history.focus_at(moment)
        return focus and control_of(focus)

    def _changed_under_focus(self, control: Sighting, start: float, end: float) -> bool | None:
        """An app's events come in order, however late. None if it told of no change."""
        parts = {each.node.address for each in control.place.walk()}
        changes = [e for e in between(self._history.changes, start, end) if e.address in parts]
        holders = (self._focused_control(each.at) for each in changes)
        return any(each and each.node.address in parts for each in holders) if changes else None
