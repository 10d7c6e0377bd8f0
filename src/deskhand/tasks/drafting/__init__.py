"""Drafts: from a recording to a plan. All of it is pure."""
