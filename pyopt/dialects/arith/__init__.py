"""The arith dialect: integer and floating-point operations on scalars, vectors and tensors."""

from pyopt.dialects.arith.arithmetic import *
from pyopt.dialects.arith.attributes import *
from pyopt.dialects.arith.casts import *
from pyopt.dialects.arith.constants import *
from pyopt.dialects.arith.constants import materialize_constant
from pyopt.ir.dialect import Dialect

__all__ = [
    "AddF", "AddI", "AddUIExtended", "AndI", "Bitcast", "CeilDivSI", "CeilDivUI", "CmpF", "CmpI", "Constant", "DivF",
    "DivSI", "DivUI", "ExtF", "ExtSI", "ExtUI", "FPToSI", "FPToUI", "FloorDivSI", "IndexCast", "IndexCastUI", "MaxNumF",
    "MaxSI", "MaxUI", "MaximumF", "MinNumF", "MinSI", "MinUI", "MinimumF", "MulF", "MulI", "MulSIExtended",
    "MulUIExtended", "NegF", "OrI", "RemF", "RemSI", "RemUI", "SIToFP", "ScalingExtF", "ScalingTruncF", "Select",
    "ShLI", "ShRSI", "ShRUI", "SubF", "SubI", "TruncF", "TruncI", "UIToFP", "XorI",
]  # fmt: skip

_REWRITES = ("integer_folds", "float_folds", "cast_rewrites", "patterns")

Dialect(
    "arith",
    context_free=True,
    constant=materialize_constant,
    rewrites=tuple(f"{__name__}.{module}" for module in _REWRITES),
    interfaces={
        "bounds": f"{__name__}.bounds",
        "ranges": f"{__name__}.int_ranges",
        "bufferization": "pyopt.transforms.bufferize.models.seams",
    },
)
