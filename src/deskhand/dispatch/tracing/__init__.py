"""Tracing: what a session, --trace and --debug record about a command."""
