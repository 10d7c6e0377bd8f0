"""Process information on Windows. psutil would list every process anew for each question."""

import _winapi
import ctypes
import os
import sys
from ctypes.wintypes import DWORD

from deskhand.core.process import Process, ProcessStatus
from deskhand.host.windows import api

assert sys.platform == "win32"

_LONGEST_PATH = 32_768


def status(pid: int) -> ProcessStatus | None:
    if not 0 < pid < 2**32:
        return None
    access = api.QUERY_PROCESS | _winapi.SYNCHRONIZE
    try:
        with api.closing(api.open_process(access, False, pid)) as held:
            # A process that has exited is still there while anyone holds a handle to it.
            if _winapi.WaitForSingleObject(held, 0) != _winapi.WAIT_TIMEOUT:
                return None
            process = Process(pid, str(_started(held)))
            return ProcessStatus(
                process, _name(held), stopped=False, parent=_parent(held), session=0
            )
    except OSError:
        return None


def _started(handle: int) -> int:
    times = [ctypes.c_uint64() for _ in range(4)]
    api.process_times(handle, *map(ctypes.byref, times))
    return times[0].value


def _name(handle: int) -> str:
    path = ctypes.create_unicode_buffer(_LONGEST_PATH)
    api.process_image(handle, 0, path, ctypes.byref(DWORD(_LONGEST_PATH)))
    name = os.path.basename(path.value)
    return name[:-4] if name.lower().endswith(".exe") else name


def _parent(handle: int) -> int:
    """The last field of PROCESS_BASIC_INFORMATION."""
    fields = (ctypes.c_size_t * 6)()
    api.process_information(handle, 0, fields, ctypes.sizeof(fields), None)
    return int(fields[5])
