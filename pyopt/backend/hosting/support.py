"""Python's side of `calls.ll` and `allocator.ll`."""

from __future__ import annotations

import ctypes
import mmap
import weakref
from importlib import resources
from string import Template

from pyopt.conversions.to_llvm.guards import REQUIRE

#: A call that fails frees at most this many of its buffers.
_SLOT_COUNT = 128

CALLS = resources.files(__package__).joinpath("calls.ll").read_text("utf-8")
ALLOCATOR = Template(resources.files(__package__).joinpath("allocator.ll").read_text("utf-8")).substitute(
    slot_count=_SLOT_COUNT, page_size=mmap.PAGESIZE, huge_page_advice=getattr(mmap, "MADV_HUGEPAGE", mmap.MADV_NORMAL)
)
#: The functions of `CALLS` that the program calls, and those that Python does.
RESERVE_STACK, GUARDED_FORK_JOIN, AT_UNLOAD = "pyopt.reserve_stack", "pyopt.guarded_fork_join", "pyopt.at_unload"
FOR_THE_PROGRAM = (REQUIRE, RESERVE_STACK, GUARDED_FORK_JOIN, AT_UNLOAD)
ATTEMPT, UNLOAD = "pyopt.attempt", "pyopt.unload"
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
    )

    def free_buffers(self) -> None:
        for address in self.buffers[: self.used_slots]:
            free(address)


class Buffer:
    """Memory from `memref.alloc` that arrays lie in. Once it is Python's, it is freed with the last of them."""

    def __init__(self, address: int, keeper: object = None) -> None:
        self.address = address
        self.keeper = keeper

    def adopt(self) -> None:
        weakref.finalize(self, free, self.address).atexit = False


_Free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class _LoanRecord(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int64), ("free_later", _Free))


class Loans:
    """The buffers that both a module and Python refer to. One that the module frees becomes Python's."""

    def __init__(self) -> None:
        buffers: weakref.WeakValueDictionary[int, Buffer] = weakref.WeakValueDictionary()

        def free_later(address: int) -> None:
            if buffer := buffers.pop(address, None):
                buffer.adopt()
            else:
                free(address)

        self._buffers = buffers
        self._arrays: dict[int, object] = {}
        self._record = _LoanRecord(0, _Free(free_later))

    @property
    def imports(self) -> dict[str, int]:
        """The address of each symbol that the support code needs."""
        return {name: ctypes.addressof(each) for name, each in {**_KEYS, "pyopt.loans": self._record}.items()}

    def keep(self, array: object) -> None:
        """An array of Python's that the module may hold lasts as long as the module."""
        self._arrays[id(array)] = array

    def borrow(self, address: int, keeper: object) -> Buffer:
        """`keeper` lives as long as the buffer's arrays do."""
        # It stays set: counting down would race with the threads that borrow.
        self._record.count = 1
        return self._buffers.setdefault(address, Buffer(address, keeper))
