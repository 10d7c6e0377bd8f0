"""Small trees, written as they read."""

import itertools

from deskhand.core.tree import Grid, Node, NodePath, Tree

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


def flat_tree(lines, first=0, **fields):
    """A space of indent is a step of depth. Its rows go by position, and are read from `first`."""
    rows = [
        n(
            "row",
            "",
            n("cell", line.strip(), at=f"/tree#c{at}"),
            at=f"/tree#r{at}",
            depth=line.count(" "),
            actions=("Click", "Expand"),
        )
        for at, line in enumerate(lines)
    ]
    grid = Grid(len(rows), 1, range(first, len(rows)), range(1))
    return n("outline", "", *rows[first:], at="/tree", grid=grid, actions=("Select",), **fields)
