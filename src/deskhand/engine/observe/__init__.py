"""Observing: resolving refs and locators, reading windows, snapshots and diffs."""
