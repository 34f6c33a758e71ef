"""The math dialect: functions beyond basic arithmetic."""

from pyopt.dialects.arith import materialize_constant
from pyopt.dialects.math.ops import *
from pyopt.ir.dialect import Dialect

__all__ = [
    "AbsF", "AbsI", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atan2", "Atanh", "Cbrt", "Ceil", "ClampF", "CopySign",
    "Cos", "Cosh", "CtPop", "Ctlz", "Cttz", "Erf", "Erfc", "Exp", "Exp2", "ExpM1", "FPowI", "Floor", "Fma", "IPowI",
    "IsFinite", "IsInf", "IsNaN", "IsNormal", "Log", "Log10", "Log1p", "Log2", "PowF", "Round", "RoundEven", "Rsqrt",
    "Sin", "Sincos", "Sinh", "Sqrt", "Tan", "Tanh", "Trunc",
]  # fmt: skip

Dialect("math", constant=materialize_constant, rewrites=("pyopt.dialects.math.folds",))
