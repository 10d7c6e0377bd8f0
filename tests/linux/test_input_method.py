"""Which input method an app is taken to have."""

import asyncio
import os

import pytest

from deskhand.backends.linux.input_method import active_input_method
from deskhand.host import processes


@pytest.mark.parametrize(
    ("variable", "state", "found"),
    [
        ("XMODIFIERS=@im=none", "", None),
        ("GTK_IM_MODULE=cyrillic_translit", "", "cyrillic_translit"),
        ("XMODIFIERS=@im=ibus", "xkb:us::eng", None),
        ("XMODIFIERS=@im=ibus", "hangul", "ibus"),
        ("QT_IM_MODULE=fcitx", "1", None),
        ("QT_IM_MODULE=fcitx", "2", "fcitx"),
    ],
)
def test_one_counts_unless_it_says_that_it_is_off(tmp_path, monkeypatch, variable, state, found):
    for name in ("ibus", "fcitx5-remote"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {state}")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(processes, "environment", lambda _: [variable])
    assert asyncio.run(active_input_method(os.getpid())) == found
