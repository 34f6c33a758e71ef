"""The affine dialect: loops, conditions and subscripts that are affine functions."""

from pyopt.dialects import arith
from pyopt.dialects.affine.access import *
from pyopt.dialects.affine.control import *
from pyopt.dialects.affine.indexing import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "Apply", "DelinearizeIndex", "DmaStart", "DmaWait", "For", "If", "LinearizeIndex", "Load", "Max", "Min", "Parallel",
    "Prefetch", "Store", "VectorLoad", "VectorStore", "Yield",
]  # fmt: skip

Dialect(
    "affine",
    constant=arith.materialize_constant,
    rewrites=(f"{__name__}.folds", f"{__name__}.patterns", f"{__name__}.basis_rewrites"),
    interfaces={
        "bounds": f"{__name__}.bounds",
        "ranges": f"{__name__}.int_ranges",
        "inlining": f"{__name__}.inlining",
        "traps": f"{__name__}.traps",
    },
)
