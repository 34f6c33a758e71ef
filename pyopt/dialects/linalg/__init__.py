"""The linalg dialect: loop nests over tensors or buffers, described by index maps and a scalar body."""

from pyopt.dialects.arith import materialize_constant
from pyopt.dialects.linalg.aggregates import *
from pyopt.dialects.linalg.attributes import *
from pyopt.dialects.linalg.attributes import verify_discardable
from pyopt.dialects.linalg.contractions import *
from pyopt.dialects.linalg.generic import *
from pyopt.dialects.linalg.named import *
from pyopt.dialects.linalg.regular.convolutions import *
from pyopt.dialects.linalg.regular.pointwise import *
from pyopt.dialects.linalg.regular.poolings import *
from pyopt.dialects.linalg.regular.products import *
from pyopt.dialects.linalg.regular.random_fill import *
from pyopt.dialects.linalg.relayout import *
from pyopt.dialects.linalg.structured import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "Abs", "Add", "BatchMatmul", "BatchMatvec", "BatchMmt4D", "BatchReduceMatmul", "BatchVecmat", "Broadcast", "Ceil",
    "Contract", "Conv1D", "Conv1DNcwFcw", "Conv1DNwcWcf", "Conv2D", "Conv2DNchwFchw", "Conv2DNchwFchwQ",
    "Conv2DNgchwFgchw", "Conv2DNgchwGfchw", "Conv2DNgchwGfchwQ", "Conv2DNhwcFhwc", "Conv2DNhwcFhwcQ", "Conv2DNhwcHwcf",
    "Conv2DNhwcHwcfQ", "Conv2DNhwgcGfhwc", "Conv2DNhwgcGfhwcQ", "Conv3D", "Conv3DNcdhwFcdhw", "Conv3DNdhwcDhwcf",
    "Conv3DNdhwcDhwcfQ", "Copy", "DepthwiseConv1DNcwCw", "DepthwiseConv1DNwcWc", "DepthwiseConv1DNwcWcm",
    "DepthwiseConv2DNchwChw", "DepthwiseConv2DNhwcHwc", "DepthwiseConv2DNhwcHwcQ", "DepthwiseConv2DNhwcHwcm",
    "DepthwiseConv2DNhwcHwcmQ", "DepthwiseConv3DNcdhwCdhw", "DepthwiseConv3DNdhwcDhwc", "DepthwiseConv3DNdhwcDhwcm",
    "Div", "DivUnsigned", "Dot", "Elementwise", "Erf", "Exp", "Fill", "FillRng2D", "Floor", "Generic", "Index", "Log",
    "Map", "Matmul", "Matvec", "Max", "Min", "Mmt4D", "Mul", "Negf", "Pack", "PoolingNchwMax", "PoolingNchwSum",
    "PoolingNcwMax", "PoolingNcwSum", "PoolingNdhwcMax", "PoolingNdhwcMin", "PoolingNdhwcSum", "PoolingNhwcMax",
    "PoolingNhwcMaxUnsigned", "PoolingNhwcMin", "PoolingNhwcMinUnsigned", "PoolingNhwcSum", "PoolingNwcMax",
    "PoolingNwcMaxUnsigned", "PoolingNwcMin", "PoolingNwcMinUnsigned", "PoolingNwcSum", "Powf", "QuantizedBatchMatmul",
    "QuantizedMatmul", "Reciprocal", "Reduce", "Round", "Rsqrt", "Select", "Softmax", "Sqrt", "Square", "Sub", "Tanh",
    "Transpose", "Unpack", "Vecmat", "WinogradFilterTransform", "WinogradInputTransform", "WinogradOutputTransform",
    "Yield",
]  # fmt: skip

_REWRITES = ("folds", "patterns", "fill_patterns", "relayout_patterns")
Dialect(
    "linalg",
    constant=materialize_constant,
    rewrites=tuple(f"{__name__}.{name}" for name in _REWRITES),
    verify_attribute=verify_discardable,
    interfaces={
        "bufferization": "pyopt.transforms.bufferize.models.updates",
        "shapes": f"{__name__}.results",
        "tiling": "pyopt.transforms.tiling.models",
        "traps": f"{__name__}.traps",
    },
)
