"""Standard output: writes the command's one result. The fast path loads this too."""

import errno
import os
import sys

INTERRUPTED = 130
# Windows may call a pipe whose reader has left an invalid argument.
_READER_LEFT = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def print_line(line: bytes, exit_code: int) -> int:
    """The exit code, which is 1 if the line could not be written."""
    try:
        sys.stdout.buffer.write(line + b"\n")
        sys.stdout.buffer.flush()
    except OSError as failure:
        # Python would try to flush again on the way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if failure.errno not in _READER_LEFT:
            print(f"deskhand: cannot write the result: {failure.strerror}", file=sys.stderr)
            return 1
    return exit_code
