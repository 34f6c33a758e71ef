"""The folds and canonical forms of complex."""

from __future__ import annotations

import math

from pyopt.dialects import arith, complex
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr
from pyopt.ir.types import ComplexType
from pyopt.rewrite.folding import Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


def _parts(constant: Attribute | None) -> list[float]:
    parts = constant.elements if isinstance(constant, ArrayAttr) else ()
    return [part.value for part in parts if isinstance(part, FloatAttr)]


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
def plus_zero(op: complex.Binary, constants: Constants) -> Folded:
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
