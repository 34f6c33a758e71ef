"""The memref dialect: allocating, viewing and accessing buffers."""

from pyopt.dialects import arith
from pyopt.dialects.memref.access import *
from pyopt.dialects.memref.allocation import *
from pyopt.dialects.memref.layouts import *
from pyopt.dialects.memref.queries import *
from pyopt.dialects.memref.reshapes import *
from pyopt.dialects.memref.views import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "Alloc", "Alloca", "AllocaScope", "AllocaScopeReturn", "AssumeAlignment", "AtomicRMW", "AtomicYield", "Cast",
    "CollapseShape", "Copy", "Dealloc", "Dim", "DistinctObjects", "DmaStart", "DmaWait", "ExpandShape",
    "ExtractAlignedPointerAsIndex", "ExtractStridedMetadata", "GenericAtomicRMW", "GetGlobal", "Global", "Load",
    "MemorySpaceCast", "Prefetch", "Rank", "Realloc", "ReinterpretCast", "Reshape", "Store", "SubView", "Transpose",
    "View",
]  # fmt: skip

Dialect(
    "memref",
    context_free=True,
    constant=arith.materialize_constant,
    rewrites=(f"{__name__}.folds", f"{__name__}.patterns", f"{__name__}.view_patterns"),
    interfaces={
        "bounds": f"{__name__}.bounds",
        "ranges": f"{__name__}.int_ranges",
        "inlining": f"{__name__}.inlining",
        "slots": f"{__name__}.slots",
        "traps": f"{__name__}.traps",
    },
)
