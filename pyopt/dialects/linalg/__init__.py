"""The linalg dialect: loop nests over tensors or buffers, described by index maps and a scalar body."""

from pyopt.dialects.arith import materialize_constant
from pyopt.dialects.linalg.aggregates import *
from pyopt.dialects.linalg.attributes import *
from pyopt.dialects.linalg.attributes import verify_discardable
from pyopt.dialects.linalg.contractions import *
from pyopt.dialects.linalg.generic import *
from pyopt.dialects.linalg.named import *
from pyopt.dialects.linalg.relayout import *
from pyopt.dialects.linalg.structured import *
from pyopt.dialects.linalg.table import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "BatchMatmul", "BatchReduceMatmul", "Broadcast", "Contract", "Copy", "Elementwise", "Fill", "Generic", "Index",
    "Map", "Matmul", "Pack", "Reduce", "Softmax", "Transpose", "Unpack", "WinogradFilterTransform",
    "WinogradInputTransform", "WinogradOutputTransform", "Yield",
]  # fmt: skip

_REWRITES = ("folds", "patterns", "fill_patterns", "relayout_patterns")
Dialect(
    "linalg",
    constant=materialize_constant,
    rewrites=tuple(f"{__name__}.{name}" for name in _REWRITES),
    verify_attribute=verify_discardable,
    interfaces={"bufferization": "pyopt.transforms.bufferize.models.updates", "shapes": f"{__name__}.results"},
)
