"""A list of orders that logs all that is done to it: shop.py gtk3|gtk4|qt6 NAME LOG

No name is used twice. Shipping an order moves the names below it up, as a recycling list does.
SIGUSR1 destroys the rows and builds new ones, for the same orders in another sequence.
"""

import importlib
import json
import random
import secrets
import sys

TOOLKIT, NAME, LOG = sys.argv[1:]
ROWS = 8


def new_name():
    return "Order " + "".join(secrets.choice("bcdfghjklmnpqrstvwxz") for _ in range(10))


def happened(order, *event):
    with open(LOG, "a") as file:
        print(json.dumps([order, *event]), file=file)
    # A row that a rebuild has replaced may still fire, under a name that has gone since.
    if event == ("Ship",) and order in names:
        names.remove(order)
        names.append(new_name())
        window.relabel(names)


def rebuild():
    random.shuffle(names)
    window.build(names)


names = [new_name() for _ in range(ROWS)]
window = importlib.import_module(f"{TOOLKIT[:-1]}_window").Window(NAME, happened)
window.build(names)
window.run(rebuild)
