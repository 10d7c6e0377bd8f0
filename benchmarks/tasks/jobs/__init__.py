"""Whole jobs in real apps. Every module here is imported, which registers its jobs.

`scripts/setup --jobs` installs their apps. CI runs only those that are marked `in_ci`.
"""
