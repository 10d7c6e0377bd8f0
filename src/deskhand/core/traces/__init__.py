"""A trace's events, without what is private, and as a timeline."""
