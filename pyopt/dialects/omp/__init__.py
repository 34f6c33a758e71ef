"""The omp dialect, as far as parallel loops need it."""

from pyopt.dialects.omp.ops import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "Barrier", "DeclareReduction", "LoopNest", "Parallel", "Terminator", "WorkshareLoop", "Yield",
]  # fmt: skip

Dialect("omp", keeps_unknown=True, verbatim=("#", "!"))
