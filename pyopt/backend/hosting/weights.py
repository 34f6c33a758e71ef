"""Keeps large constants out of LLVM's hands: code that runs in this process finds them in memory, by name."""

from __future__ import annotations

import ctypes
import mmap
from collections.abc import Mapping
from contextlib import suppress

from pyopt.backend.llvm_ir.constants import raw_contents
from pyopt.dialects import llvm
from pyopt.ir.core import Op

_ALIGNMENT = 64


def take_weights(module: Op) -> dict[str, bytes]:
    """Make declarations of the module's large private constants, and give their contents."""
    weights = {}
    for variable in module.find_all(llvm.Global):
        is_plain = variable.constant and variable.linkage == "private" and not variable.thread_local
        is_placed = variable.section or variable.address_space or (variable.alignment or 1) > _ALIGNMENT
        if is_plain and not is_placed and (data := raw_contents(variable)):
            weights[variable.sym_name] = data
            variable.value, variable.linkage = None, "external"
    return weights


class LoadedWeights:
    """They stay where `addresses` says for as long as this object lives."""

    def __init__(self, weights: Mapping[str, bytes | memoryview]) -> None:
        self.addresses: dict[str, int] = {}
        if not weights:
            return
        self._memory = mmap.mmap(-1, sum(len(data) + _ALIGNMENT for data in weights.values()), mmap.MAP_PRIVATE)
        # Each call streams through all of them. Not every system has huge pages.
        with suppress(OSError):
            self._memory.madvise(getattr(mmap, "MADV_HUGEPAGE", mmap.MADV_NORMAL))
        start = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        for name, data in weights.items():
            self.addresses[name] = start + self._memory.tell()
            self._memory.write(data)
            self._memory.seek(-len(data) % _ALIGNMENT, 1)
