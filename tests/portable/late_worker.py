"""The real worker, with its one call scheduled between its clean-up and its exit."""

import runpy
import sys
import threading

from deskhand.backends.portable.worker.verbs import Verbs

closed, done = threading.Event(), threading.Event()
run, close = Verbs.run, Verbs.close


def run_late(*arguments):
    closed.wait()
    try:
        return run(*arguments)
    finally:
        print("late call done", file=sys.stderr, flush=True)
        done.set()


def close_and_linger(verbs):
    close(verbs)
    closed.set()
    done.wait()


Verbs.run, Verbs.close = run_late, close_and_linger
runpy.run_module("deskhand.backends.portable.worker")
