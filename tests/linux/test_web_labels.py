"""WebKit names a field that is inside its label by the label's words and its own value."""

import pytest

from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.backends.linux.atspi.web_controls import name_by_label


@pytest.mark.parametrize(
    ("text", "given", "name"),
    [
        ("Name \ufffc", "Name Ann", "Name"),
        ("Remind in \ufffc days", "Remind in 3 days", "Remind in days"),
        ("Name \ufffc", "Given name", "Given name"),
        ("\ufffc", "Search", "Search"),
    ],
)
def test_a_fields_name_does_not_follow_its_value(text, given, name):
    field = Accessible("/2", "/2", name=given)
    name_by_label(Accessible("/1", "/1", text=text, children=[field]))
    assert field.name == name
