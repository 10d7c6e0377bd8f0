"""The worker process, which `worker_pool.py` starts: the only code that calls xa11y."""
