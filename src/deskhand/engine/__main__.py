"""The engine's entry point, which the client starts."""

import asyncio
import os
import sys

from deskhand.engine.server import serve
from deskhand.fastpath.server import admit

lock_path, address = sys.argv[1:]
asyncio.run(serve(address, lock_path, dict(os.environ), admit))
