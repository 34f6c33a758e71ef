"""The folds and canonical forms of complex."""

from __future__ import annotations

import builtins
import cmath
import math

from pyopt.dialects import arith, complex
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr
from pyopt.ir.core import Value
from pyopt.ir.types import ComplexType
from pyopt.rewrite.folding import Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support import float_arithmetic as ieee


def _floats(constant: Attribute | None) -> list[FloatAttr]:
    parts = constant.elements if isinstance(constant, ArrayAttr) else ()
    return [part for part in parts if isinstance(part, FloatAttr)]


def _parts(constant: Attribute | None) -> list[float]:
    return [part.value for part in _floats(constant)]


def _is_negative(number: float) -> bool:
    return math.copysign(1, number) < 0


@folds(complex.Create)
def reassembled(op: complex.Create, constants: Constants) -> Folded:
    """create(re(z), im(z))  ->  z"""
    real, imaginary = op.real.defined_by(complex.Re), op.imaginary.defined_by(complex.Im)
    return real.input if real and imaginary and real.input is imaginary.input else None


@folds(complex.Re, complex.Im)
def part(op: complex.Re | complex.Im, constants: Constants) -> Folded:
    """re(create(a, b))  ->  a,  and  im(create(a, b))  ->  b"""
    is_imaginary = isinstance(op, complex.Im)
    if isinstance(constants[0], ArrayAttr):
        return constants[0].elements[is_imaginary]
    whole = op.input.defined_by(complex.Create)
    return (whole.imaginary if is_imaginary else whole.real) if whole else None


@folds(complex.Neg, complex.Conj)
def involution(op: complex.Function, constants: Constants) -> Folded:
    """f(f(z))  ->  z"""
    inner = op.input.defined_by(type(op))
    return inner.input if inner else None


@folds(complex.Add, complex.Sub)
def sum_or_difference(op: complex.Binary, constants: Constants) -> Folded:
    return _plus_zero(op, constants) or _undone_sum(op)


def _undone_sum(op: complex.Binary) -> Value | None:
    """(a - b) + b,  b + (a - b),  (a + b) - b  ->  a,  for constants that rounding gives back"""
    is_sum = isinstance(op, complex.Add)
    first, second = (ieee.subtract, ieee.add) if is_sum else (ieee.add, ieee.subtract)
    for total, b in [(op.lhs, op.rhs), (op.rhs, op.lhs)][: 1 + is_sum]:
        inner = total.op
        if not isinstance(inner, complex.Sub if is_sum else complex.Add) or inner.rhs is not b:
            continue
        pairs = list(zip(_floats(constant_of(inner.lhs)), _floats(constant_of(b)), strict=False))
        if pairs and all(
            second(x.type.format, first(x.type.format, x.bits, y.bits), y.bits) == x.bits for x, y in pairs
        ):
            return inner.lhs
    return None


@folds(complex.Exp, complex.Log)
def undone_function(op: complex.Function, constants: Constants) -> Folded:
    """exp(log(a)),  log(exp(a))  ->  a,  for a constant that comes back within the last place of each part

    That is as exact as either function is, and rules out overflow, cancellation and the branch cut.
    """
    first, second = (cmath.log, cmath.exp) if isinstance(op, complex.Exp) else (cmath.exp, cmath.log)
    inner = op.input.op
    if not isinstance(inner, complex.Log if isinstance(op, complex.Exp) else complex.Exp):
        return None
    parts = _floats(constant_of(inner.input))
    if not parts or (format := parts[0].type.format).width > 64:
        return None
    bits = [part.bits for part in parts]
    try:
        for function in (first, second):
            result = function(builtins.complex(*map(format.to_float, bits)))
            bits = [format.from_float(result.real), format.from_float(result.imag)]
    except (OverflowError, ValueError):
        return None
    is_back = all(format.is_finite(new) and abs(new - old.bits) <= 1 for new, old in zip(bits, parts, strict=True))
    return inner.input if is_back else None


def _plus_zero(op: complex.Binary, constants: Constants) -> Value | None:
    """z + -0,  z - 0  ->  z;  and with the other zero, which would turn a part that is -0 into 0, if none can be"""
    if (zeros := _parts(constants[1])) != [0, 0]:
        return None
    is_neutral = all(_is_negative(zero) == isinstance(op, complex.Add) for zero in zeros)
    known = _parts(constants[0])
    has_no_negative_zero = known and not any(part == 0 and _is_negative(part) for part in known)
    return op.lhs if is_neutral or has_no_negative_zero or "nsz" in op.fastmath else None


@folds(complex.Mul, complex.Div)
def times_one(op: complex.Binary, constants: Constants) -> Folded:
    """z * 1,  z / 1  ->  z  with nnan and nsz: each part gains the other times 0, which is a NaN or a signed zero"""
    return op.lhs if _parts(constants[1]) == [1, 0] and op.fastmath >= {"nnan", "nsz"} else None


@folds(complex.Bitcast)
def same_type(op: complex.Bitcast, constants: Constants) -> Folded:
    """bitcast(x : T to T)  ->  x"""
    return op.input if op.input.type is op.result.type else None


@canonical(complex.Re, complex.Im)
def part_of_negation(op: complex.Re | complex.Im, rewriter: Rewriter) -> bool:
    """re(-create(a, b))  ->  -a,  and  im(-create(a, b))  ->  -b"""
    negation = op.input.defined_by(complex.Neg)
    if negation is None or (whole := negation.input.defined_by(complex.Create)) is None:
        return False
    rewriter.replace_with(op, arith.NegF(whole.imaginary if isinstance(op, complex.Im) else whole.real))
    return True


@canonical(complex.Bitcast, arith.Bitcast)
def bitcast_through_complex(op: complex.Bitcast | arith.Bitcast, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x))  ->  bitcast(x), where at least one of the two is of this dialect"""
    inner = op.input.op
    if not isinstance(inner, complex.Bitcast | arith.Bitcast) or type(inner) is type(op) is arith.Bitcast:
        return False
    source, target = inner.input.type, op.result.type
    complex_ends = isinstance(source, ComplexType) + isinstance(target, ComplexType)
    if source is target:
        rewriter.replace(op, inner.input)
    elif complex_ends == 1:
        rewriter.replace_with(op, complex.Bitcast(inner.input, target))
    elif arith.BitCastable.accepts(source) and arith.BitCastable.accepts(target):
        rewriter.replace_with(op, arith.Bitcast(inner.input, target))
    else:
        return False
    return True
