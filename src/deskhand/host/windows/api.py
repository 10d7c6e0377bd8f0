"""The Win32 functions that the standard library does not offer, or not for every file name."""

import contextlib
import ctypes
import sys
from collections.abc import Callable, Iterator
from ctypes import c_void_p as POINTER  # noqa: N812
from ctypes.wintypes import BOOL, DWORD, HANDLE, LONG, LPCWSTR
from typing import Any

assert sys.platform == "win32"

QUERY_PROCESS = 0x1000
_INVALID_HANDLE = HANDLE(-1).value
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)
_native = ctypes.WinDLL("ntdll")
_shell = ctypes.WinDLL("shell32")

# Each of these returns what the function returned, and raises OSError where it failed.
Function = Callable[..., Any]


def _declare(function: Any, result: type, *arguments: type) -> Function:
    """For a function that fails by returning zero or an invalid handle."""

    def checked(value: int | None, *_: object) -> int:
        if not value or value == _INVALID_HANDLE:
            raise ctypes.WinError(ctypes.get_last_error())
        return value

    function.restype, function.argtypes, function.errcheck = result, arguments, checked
    return function  # type: ignore[no-any-return]


def _declare_status(function: Any, *arguments: type) -> Function:
    """For a function that returns zero, or the code of its error."""

    def checked(code: int, *_: object) -> int:
        if code:
            raise ctypes.WinError(code)
        return code

    function.restype, function.argtypes, function.errcheck = LONG, arguments, checked
    return function  # type: ignore[no-any-return]


close_handle = _declare(_kernel.CloseHandle, BOOL, HANDLE)
local_free = _declare_status(_kernel.LocalFree, POINTER)

create_file = _declare(
    _kernel.CreateFileW, HANDLE, LPCWSTR, DWORD, DWORD, POINTER, DWORD, DWORD, HANDLE
)
create_directory = _declare(_kernel.CreateDirectoryW, BOOL, LPCWSTR, POINTER)
known_folder = _declare_status(_shell.SHGetFolderPathW, HANDLE, LONG, HANDLE, DWORD, POINTER)
pipe_client_pid = _declare(_kernel.GetNamedPipeClientProcessId, BOOL, HANDLE, POINTER)
pipe_server_pid = _declare(_kernel.GetNamedPipeServerProcessId, BOOL, HANDLE, POINTER)

open_process = _declare(_kernel.OpenProcess, HANDLE, DWORD, BOOL, DWORD)
process_times = _declare(_kernel.GetProcessTimes, BOOL, HANDLE, *[POINTER] * 4)
process_image = _declare(_kernel.QueryFullProcessImageNameW, BOOL, HANDLE, DWORD, POINTER, POINTER)
process_information = _declare_status(
    _native.NtQueryInformationProcess, HANDLE, DWORD, POINTER, DWORD, POINTER
)
session_of = _declare(_kernel.ProcessIdToSessionId, BOOL, DWORD, POINTER)

open_token = _declare(_security.OpenProcessToken, BOOL, HANDLE, DWORD, POINTER)
token_information = _declare(
    _security.GetTokenInformation, BOOL, HANDLE, DWORD, POINTER, DWORD, POINTER
)
sid_to_text = _declare(_security.ConvertSidToStringSidW, BOOL, POINTER, POINTER)
text_to_descriptor = _declare(
    _security.ConvertStringSecurityDescriptorToSecurityDescriptorW,
    BOOL,
    LPCWSTR,
    DWORD,
    POINTER,
    POINTER,
)
security_information = _declare_status(
    _security.GetSecurityInfo, HANDLE, DWORD, DWORD, *[POINTER] * 5
)
access_entry = _declare(_security.GetAce, BOOL, POINTER, DWORD, POINTER)


@contextlib.contextmanager
def closing(handle: int) -> Iterator[int]:
    try:
        yield handle
    finally:
        close_handle(handle)


def number_from(function: Function, subject: int) -> int:
    """What a function says of its subject through its second argument."""
    number = DWORD()
    function(subject, ctypes.byref(number))
    return number.value
