"""The Python API. Its public names are those of `deskhand`; these modules may move."""
