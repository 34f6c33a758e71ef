"""The memref ops that make a promise, on which LLVM acts wherever they stand."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.interfaces.attached import implements
from pyopt.interfaces.traps import Trapping
from pyopt.ir.core import Op


@implements(memref.AssumeAlignment, memref.DistinctObjects)
class _Assumption(Trapping[Op]): ...
