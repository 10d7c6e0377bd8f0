"""The variables that turn bridges on, and the reasons given for an app that has no tree."""

import pytest

from deskhand.backends.linux import bridges


def test_the_users_own_modules_and_options_stay():
    own = {"GTK_MODULES": "canberra:gail", "JAVA_TOOL_OPTIONS": "-Xmx1g", "GTK_A11Y": "none"}
    env = bridges.with_bridges(own)
    assert env["GTK_MODULES"] == "canberra:gail:atk-bridge"
    assert env["JAVA_TOOL_OPTIONS"].endswith("AtkWrapper -Xmx1g")
    assert "GTK_A11Y" not in env
    assert bridges.with_bridges(env) == env


def test_a_bridge_that_is_not_installed_is_not_asked_for(monkeypatch):
    monkeypatch.setattr(bridges, "_LIBRARY_FOLDERS", ())
    assert not {"GTK_MODULES", "JAVA_TOOL_OPTIONS"} & bridges.with_bridges({}).keys()


@pytest.mark.parametrize(
    ("library", "installed", "enabled", "cause", "fix"),
    [
        ("libgtk-x11-2.0.so.0", False, True, "package_missing", "libgail-common"),
        ("libawt_xawt.so", False, True, "package_missing", "libatk-wrapper-java"),
        ("libawt_xawt.so", True, True, "bridge_off", "`launch`"),
        ("libQt6Gui.so.6", True, False, "accessibility_off", "IsEnabled"),
        ("libtk8.6.so", True, False, "no_bridge", "None"),
    ],
)
def test_the_reason(monkeypatch, library, installed, enabled, cause, fix):
    monkeypatch.setattr(bridges.procfs, "mapped_files", lambda _: {f"/usr/lib/{library}"})
    monkeypatch.setattr(bridges.procfs, "environment", lambda _: [])
    if not installed:
        monkeypatch.setattr(bridges, "_LIBRARY_FOLDERS", ())
    found = bridges.diagnose(1, enabled=enabled)
    assert found.cause == cause
    assert fix in str(found.fix)
