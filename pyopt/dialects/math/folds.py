"""The folds of math: each op on constants."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

from pyopt.dialects import math as ops
from pyopt.dialects.arith import FloatBinary, FloatUnary, element_bits
from pyopt.dialects.arith.evaluation import evaluate, format_of
from pyopt.ir.attributes import to_unsigned
from pyopt.rewrite.folding import Constants, Folded, folds
from pyopt.support import float_arithmetic as ieee
from pyopt.support.floats import FloatFormat

_ROUNDINGS: dict[type[FloatUnary], Callable[[Fraction], int]] = {
    ops.Ceil: math.ceil,
    ops.Floor: math.floor,
    ops.Trunc: math.trunc,
    ops.RoundEven: round,
    ops.Round: lambda value: math.floor(abs(value) + Fraction(1, 2)),
}
_BIT_FUNCTIONS: dict[type[ops.IntUnary], Callable[[int, int], int]] = {
    ops.AbsI: lambda number, width: abs(number),
    ops.Ctlz: lambda number, width: width - to_unsigned(number, width).bit_length(),
    ops.Cttz: lambda number, width: (number & -number).bit_length() - 1 if number else width,
    ops.CtPop: lambda number, width: to_unsigned(number, width).bit_count(),
}
_CLASSIFICATIONS: dict[type[ops.Classification], Callable[[FloatFormat, int], bool]] = {
    ops.IsFinite: FloatFormat.is_finite,
    ops.IsInf: FloatFormat.is_infinite,
    ops.IsNaN: FloatFormat.is_nan,
    ops.IsNormal: lambda format, bits: format.is_finite(bits) and format.decompose(bits)[0] >> format.precision - 1 > 0,
}
_C_TYPES = {"f32": ctypes.c_float, "f64": ctypes.c_double}
# Below these, a function has no real value.
_DOMAIN_STARTS = {ops.Log: 0.0, ops.Log2: 0.0, ops.Log10: 0.0, ops.Sqrt: 0.0, ops.Log1p: -1.0}


@folds(ops.AbsF)
def magnitude(op: ops.AbsF, constants: Constants) -> Folded:
    format = format_of(op.result.type)
    return evaluate(constants, op.result.type, lambda bits: ieee.with_sign(format, bits, False))


@folds(ops.CopySign)
def copy_sign(op: ops.CopySign, constants: Constants) -> Folded:
    format = format_of(op.result.type)
    return evaluate(
        constants, op.result.type, lambda bits, sign: ieee.with_sign(format, bits, format.is_negative(sign))
    )


@folds(*_ROUNDINGS)
def rounded(op: FloatUnary, constants: Constants) -> Folded:
    """As in MLIR, `round` and `trunc` fold for f32 and f64 only."""
    format, rounding = format_of(op.result.type), _ROUNDINGS[type(op)]
    if isinstance(op, ops.Round | ops.Trunc) and format.name not in _C_TYPES:
        return None
    return evaluate(constants, op.result.type, lambda bits: ieee.round_to_integral(format, bits, rounding))


@folds(ops.IntUnary)
def bit_function(op: ops.IntUnary, constants: Constants) -> Folded:
    width = element_bits(op.result.type)
    return evaluate(constants, op.result.type, lambda number: _BIT_FUNCTIONS[type(op)](number, width))


@folds(ops.Classification)
def classification(op: ops.Classification, constants: Constants) -> Folded:
    format = format_of(op.operand.type)
    return evaluate(constants, op.result.type, lambda bits: _CLASSIFICATIONS[type(op)](format, bits))


@folds(ops.IPowI)
def integer_power(op: ops.IPowI, constants: Constants) -> Folded:
    """A negative power is 1 / x**n, rounded towards zero."""
    modulus = 1 << element_bits(op.result.type)

    def power(base: int, exponent: int) -> int | None:
        if exponent >= 0 or abs(base) == 1:
            return pow(base, abs(exponent), modulus)
        return 0 if base else None

    return evaluate(constants, op.result.type, power)


@cache
def _library_function(name: str, format_name: str, arity: int) -> Any:
    """A function of the host's C library, which compiled code calls too; None if there is none."""
    c_type = _C_TYPES.get(format_name)
    try:
        function = getattr(ctypes.CDLL(None), name + "f" * (format_name == "f32"), None)
    except (OSError, TypeError):
        return None
    if c_type is None or function is None:
        return None
    function.restype, function.argtypes = c_type, [c_type] * arity
    return function


@folds(
    *(ops.Acos, ops.Acosh, ops.Asin, ops.Asinh, ops.Atan, ops.Atanh, ops.Atan2, ops.Cos, ops.Cosh, ops.Erf, ops.Erfc),
    *(ops.Exp, ops.Exp2, ops.ExpM1, ops.PowF, ops.Sin, ops.Sinh, ops.Tan, ops.Tanh, *_DOMAIN_STARTS),
)
def transcendental(op: FloatUnary | FloatBinary, constants: Constants) -> Folded:
    """For f32 and f64 only."""
    format = format_of(op.result.type)
    name = "pow" if isinstance(op, ops.PowF) else op.name.removeprefix("math.")
    start = next((start for op_class, start in _DOMAIN_STARTS.items() if isinstance(op, op_class)), None)

    def compute(*arguments: int) -> int | None:
        function = _library_function(name, format.name, len(arguments))
        values = [format.to_float(bits) for bits in arguments]
        if function is None or (start is not None and math.copysign(1, values[0] - start) < 0):
            return None
        result: float = function(*values)
        return ieee.with_sign(format, format.from_float(result), math.copysign(1, result) < 0)

    return evaluate(constants, op.result.type, compute)
