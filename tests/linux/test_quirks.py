"""Which rows of the quirks table an app gets."""

import msgspec
import pytest

from deskhand.backends.linux.atspi.quirks import OTHER, TABLE, UNKNOWN, Toolkit, recognise, row
from deskhand.backends.quirks import Quirks

SAMPLE = (
    row(OTHER, press_delay_ms=1),
    row("kit", press_delay_ms=2, web=True),
    row("kit", since=(2, 4), before=(2, 10), press_delay_ms=3),
    row("kit", program="editor", web=False),
    row(program="sheet", lag_ms=40, completes_cells=False),
)


@pytest.mark.parametrize(
    ("version", "delay"),
    [("2.3.99", 2), ("2.4", 3), ("2.9.1", 3), ("2.10.0", 2), ("3", 2), ("", 2), ("nightly", 2)],
)
def test_a_range_of_versions_holds_its_start_and_not_its_end(version, delay):
    assert recognise("Kit", version, "any", SAMPLE) == Toolkit(press_delay_ms=delay, web=True)


def test_a_programs_row_overrides_its_toolkits_and_keeps_the_rest():
    assert recognise("kit", "1.0", "editor", SAMPLE) == Toolkit(press_delay_ms=2)


def test_a_row_with_a_toolkit_and_a_program_needs_both():
    table = (row("kit", program="editor", web=True), row("rival"))
    assert recognise("kit", "1.0", "editor", table).web
    assert not recognise("rival", "1.0", "editor", table).web
    assert not recognise("kit", "1.0", "viewer", table).web


def test_a_toolkit_that_no_row_names_gets_the_row_for_others():
    assert recognise("J2SE-access-bridge", "2.5", "java", SAMPLE) == Toolkit(press_delay_ms=1)
    assert recognise("Clutter", "1.26", "cheese") == UNKNOWN
    assert UNKNOWN.flat_tables


@pytest.mark.parametrize("toolkit", ["kit", "stranger"])
def test_a_row_sets_what_the_engine_allows_for_and_leaves_the_other_precautions_on(toolkit):
    found = recognise(toolkit, "1.0", "sheet", SAMPLE)
    assert found.for_engine == Quirks(lag_ms=40, completes_cells=False)


@pytest.mark.parametrize("each", TABLE, ids=lambda each: "-".join(map(str, each[:4])))
def test_every_row_sets_quirks_that_exist_to_values_of_their_type(each):
    types = Toolkit.__annotations__ | Quirks.__annotations__
    assert each.quirks
    for name, value in each.quirks.items():
        assert msgspec.convert(value, types[name]) == value


def test_gtk_is_told_apart_by_version():
    three, early, late = (recognise("GTK", each, "app") for each in ("3.24.38", "4.8.3", "4.18.6"))
    assert [each.flat_tables for each in (three, early, late)] == [True, False, False]
    assert [each.composite_controls for each in (three, early, late)] == [False, True, True]
    assert [each.class_names for each in (three, early, late)] == [False, True, False]
    assert [each.omits_padding for each in (three, early, late)] == [False, False, True]


def test_libreoffice_is_more_than_its_toolkit():
    office, editor = (recognise("gtk", "3.24.38", each) for each in ("soffice.bin", "mousepad"))
    assert office.for_engine.names_cells_by_position
    assert office.leaks_cells
    assert not editor.for_engine.names_cells_by_position
    assert not editor.leaks_cells
    assert office.combo_box_has_selection
