"""The complex dialect: complex numbers."""

from pyopt.dialects.complex.ops import *
from pyopt.dialects.complex.ops import materialize_constant
from pyopt.ir.dialect import Dialect

__all__ = [
    "Abs", "Add", "Angle", "Atan2", "Bitcast", "Conj", "Constant", "Cos", "Create", "Div", "Eq", "Exp", "Expm1", "Im",
    "Log", "Log1p", "Mul", "Neg", "Neq", "Pow", "Powi", "Re", "Rsqrt", "Sign", "Sin", "Sqrt", "Sub", "Tan", "Tanh",
]  # fmt: skip

Dialect("complex", constant=materialize_constant, rewrites=("pyopt.dialects.complex.rewrites",))
