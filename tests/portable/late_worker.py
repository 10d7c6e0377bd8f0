"""The real worker, with its one call scheduled between its clean-up and its exit."""

import runpy
import sys
import threading

from deskhand.backends.portable.worker.methods import Methods

closed, done = threading.Event(), threading.Event()
run, close = Methods.run, Methods.close


def run_late(*arguments):
    closed.wait()
    try:
        return run(*arguments)
    finally:
        print("late call done", file=sys.stderr, flush=True)
        done.set()


def close_and_linger(methods):
    close(methods)
    closed.set()
    done.wait()


Methods.run, Methods.close = run_late, close_and_linger
runpy.run_module("deskhand.backends.portable.worker")
