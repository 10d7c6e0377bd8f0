"""The Wayland input watchdog: a process that releases held input when the engine ends.

Arguments: the descriptors of its lifeline, and of the engine's connection to the compositor. Each
line on the lifeline replaces the requests to send, in hexadecimal.
"""

import contextlib
import os
import sys
import time

# A compositor drops unread requests when their connection closes.
_PARTING_SECONDS = 1


def main(lifeline: int, link: int) -> None:
    last_words = b""
    with open(lifeline) as lines:
        for line in lines:
            last_words = bytes.fromhex(line)
    if last_words:
        with contextlib.suppress(OSError):
            os.write(link, last_words)
            time.sleep(_PARTING_SECONDS)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
