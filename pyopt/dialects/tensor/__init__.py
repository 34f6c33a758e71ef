"""The tensor dialect: making, reshaping and slicing immutable arrays."""

from pyopt.dialects.tensor.creation import *
from pyopt.dialects.tensor.creation import materialize_constant
from pyopt.dialects.tensor.elements import *
from pyopt.dialects.tensor.shapes import *
from pyopt.dialects.tensor.slices import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "Bitcast", "Cast", "CollapseShape", "Concat", "Dim", "Empty", "ExpandShape", "Extract", "ExtractSlice",
    "FromElements", "Gather", "Generate", "Insert", "InsertSlice", "Pad", "ParallelInsertSlice", "Rank", "Reshape",
    "Scatter", "Splat", "Yield",
]  # fmt: skip

_REWRITES = ("folds", "patterns", "reshape_patterns", "slice_patterns")
Dialect(
    "tensor",
    constant=materialize_constant,
    rewrites=tuple(f"{__name__}.{name}" for name in _REWRITES),
    interfaces={
        "bounds": f"{__name__}.bounds",
        "ranges": "pyopt.dialects.memref.int_ranges",
        "bufferization": "pyopt.transforms.bufferize.models.tensors",
        "shapes": f"{__name__}.results",
        "tiling": "pyopt.transforms.tiling.models",
        "traps": f"{__name__}.traps",
    },
)
