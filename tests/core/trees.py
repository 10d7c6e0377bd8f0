"""Small trees, written as they read."""

import itertools

from deskhand.core.tree import Node, NodePath, Tree

_serial = itertools.count()


def n(role, name="", *children, at=None, states=(), **fields):
    address = at or f"/{next(_serial)}"
    return Node(address, role, name, states=frozenset(states), children=children, **fields)


def text(name, **fields):
    return n("statictext", name, **fields)


def window(*children, role="window", complete=True):
    return Tree(n(role, "App", *children, at="/window"), complete)


def place(tree, address):
    return NodePath(tree.root).find(address)
