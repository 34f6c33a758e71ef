"""The index dialect: arithmetic on values as wide as a pointer."""

from pyopt.dialects.index.ops import *
from pyopt.dialects.index.ops import materialize_constant
from pyopt.ir.dialect import Dialect

__all__ = [
    "Add", "And", "BoolConstant", "CastS", "CastU", "CeilDivS", "CeilDivU", "Cmp", "Constant", "DivS", "DivU",
    "FloorDivS", "MaxS", "MaxU", "MinS", "MinU", "Mul", "Or", "RemS", "RemU", "Shl", "ShrS", "ShrU", "SizeOf", "Sub",
    "Xor",
]  # fmt: skip

Dialect(
    "index",
    constant=materialize_constant,
    rewrites=("pyopt.dialects.index.rewrites",),
    interfaces={"ranges": f"{__name__}.int_ranges"},
)
