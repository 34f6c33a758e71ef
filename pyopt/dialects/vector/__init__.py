"""The vector dialect: operations on whole vectors of any rank."""

from pyopt.dialects.arith import materialize_constant
from pyopt.dialects.vector.common import *
from pyopt.dialects.vector.elements import *
from pyopt.dialects.vector.masks import *
from pyopt.dialects.vector.memory import *
from pyopt.dialects.vector.reductions import *
from pyopt.dialects.vector.shapes import *
from pyopt.dialects.vector.transfers import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "BitCast", "Broadcast", "CompressStore", "ConstantMask", "Contract", "CreateMask", "Deinterleave", "ExpandLoad",
    "Extract", "ExtractStridedSlice", "Fma", "FromElements", "Gather", "Insert", "InsertStridedSlice", "Interleave",
    "Load", "Mask", "MaskedLoad", "MaskedStore", "MultiReduction", "OuterProduct", "Print", "Reduction",
    "ScalableExtract", "ScalableInsert", "Scan", "Scatter", "ShapeCast", "Shuffle", "Step", "Store", "ToElements",
    "TransferRead", "TransferWrite", "Transpose", "TypeCast", "VScale", "Yield",
]  # fmt: skip

_REWRITES = ("extractions", "insertions", "slices", "shapes", "masks", "reductions", "transfers")

Dialect(
    "vector",
    constant=materialize_constant,
    rewrites=tuple(f"{__name__}.rewrites.{module}" for module in _REWRITES),
    interfaces={
        "ranges": f"{__name__}.int_ranges",
        "bufferization": "pyopt.transforms.bufferize.models.updates",
        "traps": f"{__name__}.traps",
    },
)
