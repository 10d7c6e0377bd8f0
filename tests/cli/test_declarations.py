"""Command declarations: the defaults allow nothing, and what follows from them is all there."""

import json
import pkgutil
import runpy
import subprocess
import sys
from importlib import import_module
from typing import TypeVar, get_args
from unittest import mock

import pytest

from deskhand import Desktop
from deskhand.core.errors import DeskhandError
from deskhand.dispatch import executor
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import execute
from deskhand.engine import registry
from deskhand.engine.actions.pipeline import ActionResult
from deskhand.engine.commands.observation import FindResult
from deskhand.engine.observe.diff import Diff
from deskhand.engine.observe.snapshot import SnapshotResult
from deskhand.engine.observe.wait_for import Waited
from deskhand.mcp import catalog
from deskhand.mcp.call import ToolCall
from deskhand.spec import COMMANDS, GROUPS, actions, commands_under, declared_in
from deskhand.spec.actions import ActionReply, DiffingReply, DiffJson
from deskhand.spec.model import Command, Limit, Spec, _Traits
from deskhand.spec.observation import FindReply, SnapshotReply
from deskhand.spec.sessions import Batch
from deskhand.tasks import plan
from tests.recipes.folders import Root

SPECS = list(COMMANDS.values())
LIMITS = {
    "read_only": (True, "read_only"),
    "installed_only": (True, "installed_only"),
    "allow_app": (["calculator"], "apps"),
    "deny_app": (["calculator"], "apps"),
}
IN_A_BATCH = Batch(commands_json=json.dumps([{"command": "bare"}]))
MANIFEST = """version = 1
name = "mine"
description = "Mine."
[[capabilities]]
id = "ui.read"
scope = "*"
reason = "To see"
"""


class Bare(Command[object], name="bare"):
    """It has no traits."""


class Poke(actions.ElementAction, name="poke", step="ui.poke", tool="act"):
    """It has traits, and so shows that the tests would notice a new command."""


@pytest.fixture
def sent(monkeypatch):
    """Declares the two commands above, and collects what would have gone to the engine."""
    monkeypatch.setitem(sys.modules, "deskhand.spec.for_tests", sys.modules[__name__])
    monkeypatch.setitem(GROUPS, "For tests", "for_tests")
    commands = []
    monkeypatch.setattr(executor, "ask_engine", lambda _, command, **__: commands.append(command))
    return commands


@pytest.fixture
def env(tmp_path):
    return {"DESKHAND_HOME": str(tmp_path / "state"), "DESKHAND_RUNTIME_DIR": str(tmp_path / "run")}


def refusal(call, *args, **more):
    with pytest.raises(DeskhandError) as caught:
        call(*args, **more)
    return caught.value


def test_with_no_traits_it_runs_only_where_nothing_is_limited(sent, env):
    command = Bare()
    execute(Caller({}, env), command)
    assert sent == [command]


@pytest.mark.parametrize("option", LIMITS)
def test_with_no_traits_it_is_refused_under_every_limit(sent, env, option):
    value, limit = LIMITS[option]
    error = refusal(execute, Caller({option: value}, env), Bare())
    assert (error.code, error.details["limit"], sent) == ("POLICY_DENIED", limit, [])


def test_those_are_all_the_limits(env):
    options = {option: value for option, (value, _) in LIMITS.items()}
    assert list(Caller(options, env).options.limits) == list(Limit)


def test_with_no_traits_it_is_refused_in_a_batch(sent, env):
    error = refusal(execute, Caller({}, env), IN_A_BATCH)
    assert (error.message, sent) == ("Batch entry 0: bare cannot run in a batch", [])


def test_with_no_traits_it_is_neither_listed_nor_run_over_mcp(sent, env):
    for tools in (catalog.all_tools(), catalog.default_tools(any_program=True)):
        listed = {spec.type for tool in tools for spec in tool.commands}
        assert listed & {Bare, Poke} == {Poke}
    assert refusal(ToolCall({}, env).perform, Bare()).message == "bare is not available over MCP"
    assert "bare cannot run in a batch" in refusal(ToolCall({}, env).perform, IN_A_BATCH).message
    assert sent == []


def test_with_no_traits_it_is_refused_from_python(sent, env):
    error = refusal(Desktop(env=env).run, "bare")
    assert (error.code, error.suggestion, sent) == ("INVALID_ARGS", Bare.spec.instead, [])


def test_with_no_traits_it_is_refused_to_a_recipe(sent, tmp_path):
    root = Root(tmp_path)
    root.home.mkdir(0o700)
    folder = root.home / "recipes" / "mine"
    folder.mkdir(parents=True)
    (folder / "recipe.toml").write_text(MANIFEST)
    (folder / "recipe.py").write_text("def plan(context):\n    context.look('bare')\n")
    error = refusal(root.run, "mine")
    assert (error.code, sent) == ("POLICY_DENIED", [])
    assert "A recipe cannot run 'bare'" in error.message


def test_with_no_traits_it_has_no_plan_step(sent):
    # The steps are made as the module loads.
    steps = get_args(runpy.run_path(plan.__file__)["AnyUiStep"])
    assert {step.spec.type for step in steps} & {Bare, Poke} == {Poke}


def test_no_two_commands_share_a_name_or_a_step():
    specs = [spec for module in GROUPS.values() for spec in declared_in(module)]
    steps = [spec.step for spec in specs if spec.step]
    assert len({spec.name for spec in specs}) == len(specs)
    assert len(set(steps)) == len(steps)
    assert all(spec in commands_under(spec.word) for spec in specs)


def registered(registry, package):
    """A command's name and its module's, for each handler that the package's modules register."""
    names = [each.name for each in pkgutil.iter_modules(import_module(package).__path__)]
    modules = {name: import_module(f"{package}.{name}") for name in names}
    found = []
    for name, module in modules.items():
        # A table would hide a second handler behind the last, so each module is run again.
        with mock.patch.object(registry, "HANDLERS") as table:
            runpy.run_path(module.__file__)
        found += [(each.spec.name, name) for c in table.update.call_args_list for each in c.args[0]]
    return sorted(found)


@pytest.mark.parametrize(
    ("place", "package"), [("caller", "deskhand.dispatch.commands"), ("cli", "deskhand.mcp")]
)
def test_each_local_command_has_one_handler_in_the_module_that_it_names(place, package):
    declared = sorted((spec.name, spec.module) for spec in SPECS if spec.runs_in == place)
    assert registered(executor, package) == declared


def test_each_command_that_reaches_the_engine_has_one_handler_there():
    # Loaded as the engine loads it, before `registered` imports whatever that forgot.
    script = "from deskhand.engine.service import HANDLERS\nfor c in HANDLERS: print(c.spec.name)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    declared = [spec.name for spec in SPECS if spec.runs_in == "engine"]
    # The callers of the first three have a part too, for their files. No front end has the rest.
    others = (
        "screenshot",
        "clipboard-get",
        "clipboard-set",
        "revert",
        "inspect-window",
        "series-diff",
    )
    expected = sorted([*declared, *others])
    assert [name for name, _ in registered(registry, "deskhand.engine.commands")] == expected
    assert sorted(loaded) == expected


def test_each_name_in_an_exclusive_group_is_an_argument():
    for spec in SPECS:
        grouped = {name for group in spec.exclusive for name in group}
        assert grouped <= {arg.name for arg in spec.args}, spec.name


def test_the_keywords_of_a_declaration_are_the_fields_of_its_spec():
    assert tuple(_Traits.__annotations__) == tuple(
        field for field in Spec._fields if field not in ("type", "name")
    )


def test_each_command_with_a_tool_is_an_action_of_that_tool():
    tools = catalog.default_tools(any_program=False)
    offered = {(tool.name, spec.name) for tool in tools for spec in tool.commands}
    assert offered == {(spec.tool, spec.name) for spec in SPECS if spec.tool}


@pytest.mark.parametrize("spec", commands_under("desktop"), ids=lambda spec: spec.name)
def test_each_desktop_command_refuses_on_other_systems(spec, env, monkeypatch):
    import_module(f"deskhand.dispatch.commands.{spec.module}")
    caller = Caller({}, env)
    monkeypatch.setattr(sys, "platform", "darwin")
    error = refusal(execute, caller, spec.type(name="a", command=["no-such-program"]))
    assert (error.code, error.message) == ("PLATFORM_NOT_SUPPORTED", "Private desktops need Linux")


# What `engine.render` makes of the results that are not replies as they stand.
RENDERED = {
    ActionResult: {ActionReply, DiffingReply},
    SnapshotResult | Waited: {SnapshotReply | str},
    Diff: {DiffJson | str},
    FindResult: {FindReply | str},
}


def test_each_engine_handler_returns_what_its_command_declares():
    import_module("deskhand.engine.commands")
    assert len(registry.HANDLERS) > 50
    for command, handler in registry.HANDLERS.items():
        bases = (base for each in command.__mro__ for base in vars(each).get("__orig_bases__", ()))
        [declared] = {r for base in bases for r in get_args(base) if not isinstance(r, TypeVar)}
        returned = handler.__annotations__["return"]
        assert declared in RENDERED.get(returned, {returned}), command
