"""Windows security: a process's account, as a SID, and the ACL of a folder or a pipe."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Iterator
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPWSTR, WORD
from typing import NamedTuple

from deskhand.host.windows import api

assert sys.platform == "win32"

_QUERY_TOKEN = 0x8
_TOKEN_USER, _TOKEN_INTEGRITY = 1, 25
_FILE_OBJECT = 1
_OWNER_AND_ACCESS_LIST = 0x1 | 0x4
_DENYING_ENTRY = 1
_EVERYONE = "S-1-1-0"


class Account(NamedTuple):
    user: str
    # A program that is run as administrator has the same user, at a higher level.
    integrity: str


class Access(NamedTuple):
    owner: str
    # All who are allowed anything at all.
    allowed: frozenset[str]


class _Attributes(ctypes.Structure):
    _fields_ = (("size", DWORD), ("descriptor", ctypes.c_void_p), ("inherit", BOOL))


@functools.cache
def own_account() -> Account:
    return account_of(os.getpid())


def own_session() -> int:
    """Each sign-in, at the console or from afar, has a number and a desktop of its own."""
    return api.number_from(api.session_of, os.getpid())


def account_of(pid: int) -> Account:
    token = HANDLE()
    with api.closing(api.open_process(api.QUERY_PROCESS, False, pid)) as process:
        api.open_token(process, _QUERY_TOKEN, ctypes.byref(token))
    with api.closing(token.value or 0) as handle:
        return Account(_token_sid(handle, _TOKEN_USER), _token_sid(handle, _TOKEN_INTEGRITY))


@contextlib.contextmanager
def attributes(entries: str) -> Iterator[int]:
    """The address of attributes for an object of ours with these SDDL entries and no others."""
    descriptor = ctypes.c_void_p()
    text = f"O:{own_account().user}D:P{entries}"
    api.text_to_descriptor(text, 1, ctypes.byref(descriptor), None)
    filled = _Attributes(ctypes.sizeof(_Attributes), descriptor, False)
    try:
        yield ctypes.addressof(filled)
    finally:
        api.local_free(descriptor)


def access_to(handle: int) -> Access:
    owner, entries, descriptor = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    wanted = (ctypes.byref(owner), None, ctypes.byref(entries), None, ctypes.byref(descriptor))
    api.security_information(handle, _FILE_OBJECT, _OWNER_AND_ACCESS_LIST, *wanted)
    try:
        # No list at all, as on a FAT drive, keeps nobody out.
        allowed = _allowed(entries.value) if entries.value else [_EVERYONE]
        return Access(_text(owner.value) if owner.value else _EVERYONE, frozenset(allowed))
    finally:
        api.local_free(descriptor)


def _allowed(entries: int) -> Iterator[str]:
    """The list has its length at byte 4. An entry has its type at byte 0, and its SID at 8."""
    entry = ctypes.c_void_p()
    for index in range(WORD.from_address(entries + 4).value):
        api.access_entry(entries, index, ctypes.byref(entry))
        if entry.value and ctypes.c_ubyte.from_address(entry.value).value != _DENYING_ENTRY:
            yield _text(entry.value + 8)


def _token_sid(token: int, kind: int) -> str:
    # A pointer, some flags, and the SID that it points to, which has at most 68 bytes.
    answer = (ctypes.c_void_p * 32)()
    api.token_information(token, kind, answer, ctypes.sizeof(answer), ctypes.byref(DWORD()))
    return _text(answer[0] or 0)


def _text(sid: int) -> str:
    text = LPWSTR()
    api.sid_to_text(sid, ctypes.byref(text))
    try:
        return text.value or ""
    finally:
        api.local_free(text)
