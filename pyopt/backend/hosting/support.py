"""Python's side of `calls.ll` and `allocator.ll`."""

from __future__ import annotations

import ctypes
import mmap
import struct
import weakref
from collections.abc import Callable
from importlib import resources
from string import Template
from typing import Any

from pyopt.conversions.to_llvm.guards import REQUIRE

#: A call that fails frees at most this many of its buffers.
_SLOT_COUNT = 128

CALLS, ALLOCATOR = (
    Template(resources.files(__package__).joinpath(name).read_text("utf-8")).substitute(
        slot_count=_SLOT_COUNT,
        page_size=mmap.PAGESIZE,
        huge_page_advice=getattr(mmap, "MADV_HUGEPAGE", mmap.MADV_NORMAL),
    )
    for name in ("calls.ll", "allocator.ll")
)
#: The functions of `CALLS` that the program calls, and those that Python does.
RESERVE_STACK, GUARDED_FORK_JOIN, AT_UNLOAD = "pyopt.reserve_stack", "pyopt.guarded_fork_join", "pyopt.at_unload"
FOR_THE_PROGRAM = (REQUIRE, RESERVE_STACK, GUARDED_FORK_JOIN, AT_UNLOAD)
ENTER, UNLOAD = "pyopt.enter", "pyopt.unload"
#: What `CALLS` defines because a linker would.
FROM_THE_LINKER = ("atexit", "__dso_handle")

_libc = ctypes.CDLL(None)
free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(("free", _libc))


def _new_thread_key() -> ctypes.c_uint64:
    key = ctypes.c_uint64()
    if _libc.pthread_key_create(ctypes.byref(key), None):
        raise MemoryError("the process has no key for thread-specific data left")
    return key


_KEYS = {"pyopt.frame_key": _new_thread_key(), "pyopt.stack_key": _new_thread_key()}


class CallRecord(ctypes.Structure):
    """What native code notes about one call."""

    _fields_ = (
        ("site", ctypes.c_int64),
        ("numbers", ctypes.c_int64 * 2),
        ("used_slots", ctypes.c_int64),
        ("buffers", ctypes.c_void_p * _SLOT_COUNT),
        ("function", ctypes.c_void_p),
    )

    def free_buffers(self) -> None:
        for address in self.buffers[: self.used_slots]:
            free(address)


#: `ENTER` takes a *frame*: a `CallRecord`, and then the slots of the function's arguments and results.
FIRST_SLOT = ctypes.sizeof(CallRecord)
#: The record as a format for `struct`, of which only the function is written.
FUNCTION_FIELD = f"{CallRecord.function.offset}xQ"


def frame_type(slot_bytes: int) -> Any:
    return ctypes.c_int64 * ((FIRST_SLOT + slot_bytes) // 8)


def new_frame(function: int, slots: bytes) -> Any:
    return frame_type(len(slots)).from_buffer_copy(struct.pack(FUNCTION_FIELD, function) + slots)


class Buffer:
    """Memory from `memref.alloc` that arrays lie in. Once it is Python's, it is freed with the last of them."""

    def __init__(self, address: int, keeper: object = None, *, is_pythons: bool = False) -> None:
        self.address = address
        self.keeper = keeper
        self.is_pythons = is_pythons

    # As a default, the function is still there while the interpreter ends.
    def __del__(self, free: Callable[[int], None] = free) -> None:
        if self.is_pythons:
            free(self.address)


_Free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class _LoanRecord(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int64), ("free_later", _Free), ("spare", ctypes.c_void_p))


class Loans:
    """The buffers that both a module and Python refer to. One that the module frees becomes Python's."""

    def __init__(self) -> None:
        buffers: weakref.WeakValueDictionary[int, Buffer] = weakref.WeakValueDictionary()

        def free_later(address: int) -> None:
            if buffer := buffers.pop(address, None):
                buffer.is_pythons = True
            else:
                free(address)

        self._buffers = buffers
        self._arrays: dict[int, object] = {}
        self._record = _LoanRecord(0, _Free(free_later))

    @property
    def imports(self) -> dict[str, int]:
        """The address of each symbol that the support code needs."""
        return {name: ctypes.addressof(each) for name, each in {**_KEYS, "pyopt.loans": self._record}.items()}

    def free_spare(self) -> None:
        """The allocator keeps one large buffer for the next call."""
        free(self._record.spare)
        self._record.spare = None

    def keep(self, array: object) -> None:
        """An array of Python's that the module may hold lasts as long as the module."""
        self._arrays[id(array)] = array

    def borrow(self, address: int, keeper: object) -> Buffer:
        """`keeper` lives as long as the buffer's arrays do."""
        # It stays set: counting down would race with the threads that borrow.
        self._record.count = 1
        return self._buffers.setdefault(address, Buffer(address, keeper))
