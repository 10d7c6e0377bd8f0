import sys

# scripts/test-wine runs these.
collect_ignore_glob = [] if sys.platform == "win32" else ["test_*.py"]
