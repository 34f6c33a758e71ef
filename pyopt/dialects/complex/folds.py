"""The folds of complex."""

from __future__ import annotations

from pyopt.dialects import complex
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr
from pyopt.rewrite.folding import Constants, Folded, folds


def _is_real(constant: Attribute | None, value: float) -> bool:
    parts = constant.elements if isinstance(constant, ArrayAttr) else ()
    return [part.value for part in parts if isinstance(part, FloatAttr)] == [value, 0]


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
    """z + 0,  z - 0  ->  z"""
    return op.lhs if _is_real(constants[1], 0) else None


@folds(complex.Mul, complex.Div)
def times_one(op: complex.Binary, constants: Constants) -> Folded:
    """z * 1,  z / 1  ->  z"""
    return op.lhs if _is_real(constants[1], 1) else None


@folds(complex.Bitcast)
def same_type(op: complex.Bitcast, constants: Constants) -> Folded:
    """bitcast(x : T to T)  ->  x"""
    return op.input if op.input.type is op.result.type else None
