import json

import pytest

from deskhand import Desktop, Tasks
from tests.tasks.workshop import IMPOSSIBLE, Workshop, plan, refusal, step


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path)


def tasks_of(shop, **bounds):
    return Tasks(Desktop(env=shop.env), **bounds)


def test_a_mapping_a_file_and_a_recipe_are_applied_and_undone(shop):
    tasks, saved = tasks_of(shop), shop.folder / "plan.json"
    saved.write_text(json.dumps(plan(step("move", "b.txt", "c.txt"))))
    tasks.apply(plan(step("delete", "docs")), root=shop.root)
    tasks.apply(saved, root=shop.root)
    tasks.apply("rename-batch", root=shop.root, inputs={"pattern": "*.txt", "pad": 1})
    assert shop.files() == {"photo-1.txt": "alpha", "photo-2.txt": "beta"}
    for _ in range(3):
        assert tasks.undo()["complete"]
    assert shop.files() == shop.start
    assert [task["state"] for task in tasks.list()["tasks"]] == ["undone"] * 3
    refusal("UNDO_CONFLICT", tasks.undo)


def test_a_failed_task_raises_once_it_is_rolled_back(shop):
    failing = plan(step("delete", "docs", post=[IMPOSSIBLE]))
    error = refusal("TASK_FAILED", tasks_of(shop, roots=[shop.root]).apply, failing)
    assert (error.details["rolled_back"], shop.files()) == (True, shop.start)


@pytest.mark.parametrize("bounds", [{"roots": []}, {"grants": []}, {"grants": ["fs.write"]}])
def test_bounds_hold_for_apply_and_for_undo(shop, bounds):
    tasks, deleting = tasks_of(shop, **bounds), plan(step("delete", "docs"))
    refusal("POLICY_DENIED", tasks.apply, deleting, root=shop.root)
    refusal("POLICY_DENIED", tasks.undo, shop.apply(deleting))


def test_a_mistaken_argument_is_named(shop):
    assert "takes a list" in refusal("INVALID_ARGS", Tasks, roots=str(shop.root)).message
    tasks = tasks_of(shop)
    assert "needs a root" in refusal("INVALID_ARGS", tasks.preview, plan()).message
    assert "not a path" in refusal("INVALID_ARGS", tasks.preview, plan(), root="").message
    assert "plain data" in refusal("INVALID_ARGS", tasks.preview, {"a": {1}}, root=".").message
