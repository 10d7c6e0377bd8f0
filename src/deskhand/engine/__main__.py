import asyncio
import os
import socket
import sys

from deskhand.engine.server import serve

asyncio.run(serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2], dict(os.environ)))
