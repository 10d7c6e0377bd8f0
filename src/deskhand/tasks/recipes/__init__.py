"""Recipes: folders with a manifest, and trusted code that only returns a plan's steps."""

from deskhand.tasks.recipes.catalog import find, names
from deskhand.tasks.recipes.recipe import Recipe

__all__ = ["Recipe", "find", "names"]
