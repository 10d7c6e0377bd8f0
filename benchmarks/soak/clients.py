"""What a client does, and its own account of it."""

import json
import random
import secrets
from typing import NamedTuple

from benchmarks.figures import timed
from deskhand import DeskhandError, Desktop
from tests.harness import nodes

TIMEOUT_MS = 2000
_KINDS = {"snapshot": 22, "find": 12, "get": 20, "wait": 4, "list-windows": 6}
_KINDS |= {"Remind": 14, "Ship": 6, "set-value": 16}
_PARTS = {"textfield", "button:Remind", "button:Ship"}


class Call(NamedTuple):
    kind: str
    ms: float
    # `ok`, or the error's code.
    outcome: str
    message: str = ""
    # Of an action: the order that was meant, the text if any, and how far it was said to get.
    order: str | None = None
    text: str | None = None
    delivery: str | None = None


class Client:
    def __init__(self, user, apps, seed):
        """`apps` has each app's name, and how often it is chosen."""
        self._user, self._apps = user, apps
        self._run = Desktop(env=user.env).run
        self._chance = random.Random(seed)
        # For each app, from an order to its refs. They are kept long enough to go stale.
        self._seen = {app: {} for app in apps}

    def step(self):
        [app], [kind] = (
            self._chance.choices([*each], each.values()) for each in (self._apps, _KINDS)
        )
        if kind == "snapshot" or not self._seen[app]:
            call, data = self._call("snapshot", app=app)
            self._seen[app] = _orders(data["tree"]) if call.outcome == "ok" else {}
            return call
        if kind == "list-windows":
            return self._call(kind)[0]
        order, refs = self._chance.choice([*self._seen[app].items()])
        if kind in ("find", "wait"):
            return self._call(kind, app=app, text="Order" if kind == "wait" else order)[0]
        part = f"button:{kind}" if kind in ("Remind", "Ship") else "textfield"
        by_locator = {"ref_id": part, "app": app, "within": f"row:{order}"}
        target = by_locator if self._chance.random() < 0.2 else {"ref_id": refs[part]}
        if kind == "get":
            return self._call(kind, **target)[0]
        text = secrets.token_hex(6) if kind == "set-value" else None
        call, reply = self._call(
            kind if text else "click", **target, **({"value": text} if text else {})
        )
        if call.outcome != "ok" or kind == "Ship":
            self._seen[app].pop(order)
        delivery = reply["disposition"]["delivery"]
        return call._replace(kind=kind, order=order, text=text, delivery=delivery)

    def _call(self, command, **args):
        """With its data or its error. One in ten is a process of its own."""
        if command != "list-windows":
            args["timeout" if command == "wait" else "timeout_ms"] = TIMEOUT_MS
        way = self._by_cli if self._chance.random() < 0.1 else self._by_api
        ms, (ok, reply) = timed(way, command, args)
        return Call(command, ms, *(["ok"] if ok else [reply["code"], reply["message"]])), reply

    def _by_api(self, command, args):
        try:
            return True, self._run(command, **args)
        except DeskhandError as error:
            return False, error.to_json()

    def _by_cli(self, command, args):
        words = [args.pop(name) for name in ("ref_id", "value") if name in args]
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in args.items()]
        envelope = json.loads(self._user.run(command, *words, *flags).stdout)
        return envelope["ok"], envelope["data" if envelope["ok"] else "error"]


def _orders(tree):
    """Each order's refs. They follow its label."""
    found, refs = {}, {}
    for node in nodes(tree):
        role, name = node["role"], node.get("name", "")
        if name.startswith("Order"):
            refs = found.setdefault(name, {})
        if "ref_id" in node:
            refs[role if role == "textfield" else f"{role}:{name}"] = node["ref_id"]
    return {order: refs for order, refs in found.items() if refs.keys() >= _PARTS}
