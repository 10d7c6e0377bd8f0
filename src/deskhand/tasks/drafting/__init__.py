"""From a recording to a draft plan. All of it is pure."""
