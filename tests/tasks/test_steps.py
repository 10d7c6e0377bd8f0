"""A plan's steps on the desktop follow from the declarations of commands."""

from typing import Annotated, Literal

import msgspec
import pytest

from deskhand.spec.actions import ElementAction
from deskhand.spec.model import Arg, Command
from deskhand.tasks import plan


class Rate(ElementAction, name="rate", undo="value", step="ui.rate"):
    """Give an element some stars."""

    colour: Annotated[Literal["gold", "red"], Arg("Of the stars.", essential=True)] = "gold"
    stars: Annotated[int, Arg("How many.", essential=True)]
    slowly: Annotated[bool, Arg("One by one.")] = False


RATE = {"kind": "ui.rate", "app": "Shop", "target": "slider", "stars": 4}


def test_a_declared_action_is_a_step_that_gives_its_command():
    step = msgspec.convert(RATE | {"timeout_ms": 7}, plan.step_class(Rate.spec))
    expected = Rate(ref_id="slider", app="Shop", stars=4, timeout_ms=7)
    assert isinstance(step, plan.OnElement)
    assert step.reversible
    assert isinstance(step.command(), Rate)
    assert step.command().to_json() == expected.to_json()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"stars": None}, "Expected `int`"),
        ({"colour": "blue"}, "Invalid enum value"),
        ({"slowly": True}, "unknown field `slowly`"),
    ],
)
def test_a_step_takes_only_essential_arguments_in_their_types(change, words):
    with pytest.raises(msgspec.ValidationError, match=words):
        msgspec.convert(RATE | change, plan.step_class(Rate.spec))


def test_a_command_that_no_capability_covers_cannot_be_a_step():
    class Reboot(Command[object], name="reboot", step="system.reboot"):
        """Restart the machine."""

    with pytest.raises(TypeError, match="no capability covers it"):
        plan.step_class(Reboot.spec)
