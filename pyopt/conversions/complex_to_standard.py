"""`--convert-complex-to-standard`: computes on the parts of complex numbers with arith and math."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pyopt.dialects import arith, complex, math
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter


class _Real:
    """A float in the IR, whose operators emit ops."""

    def __init__(self, b: Rewriter, flags: Flags, value: Value) -> None:
        self.b, self.flags, self.value = b, flags, value

    def emit(self, op: Op) -> _Real:
        return _Real(self.b, self.flags, self.b.emit(op))

    def like(self, other: _Real | float) -> _Real:
        return other if isinstance(other, _Real) else self.emit(arith.Constant.of(other, self.value.type))

    def apply(self, function: type[arith.FloatUnary]) -> _Real:
        return self.emit(function(self.value, self.flags))

    def combine(self, function: type[arith.FloatBinary], other: _Real | float) -> _Real:
        return self.emit(function(self.value, self.like(other).value, self.flags))

    def compare(self, predicate: str, other: _Real | float) -> Value:
        return self.b.emit(arith.CmpF(predicate, self.value, self.like(other).value))

    def unless(self, condition: Value, other: _Real | float) -> _Real:
        return self.emit(arith.Select(condition, self.like(other).value, self.value))

    def __add__(self, other: _Real | float) -> _Real:
        return self.combine(arith.AddF, other)

    def __sub__(self, other: _Real | float) -> _Real:
        return self.combine(arith.SubF, other)

    def __mul__(self, other: _Real | float) -> _Real:
        return self.combine(arith.MulF, other)

    def __truediv__(self, other: _Real | float) -> _Real:
        return self.combine(arith.DivF, other)

    def __neg__(self) -> _Real:
        return self.apply(arith.NegF)

    def __abs__(self) -> _Real:
        return self.apply(math.AbsF)


class _Complex(NamedTuple):
    re: _Real
    im: _Real

    def unless(self, condition: Value, re: _Real | float, im: _Real | float) -> _Complex:
        return _Complex(self.re.unless(condition, re), self.im.unless(condition, im))


def _times(z: _Complex, w: _Complex) -> _Complex:
    return _Complex(z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re)


def _divided(z: _Complex, w: _Complex) -> _Complex:
    """Smith's method: scaling by the larger part of the divisor keeps the squares from overflowing."""
    is_steep = abs(w.re).compare("olt", abs(w.im))
    top, bottom = z.unless(is_steep, z.im, -z.re), w.unless(is_steep, w.im, -w.re)
    ratio = (bottom.im / bottom.re).unless(bottom.im.compare("oeq", 0), 0)
    scale = bottom.re + bottom.im * ratio
    return _Complex((top.re + top.im * ratio) / scale, (top.im - top.re * ratio) / scale)


def _magnitude(z: _Complex) -> _Real:
    large, small = (abs(z.re).combine(choose, abs(z.im)) for choose in (arith.MaximumF, arith.MinimumF))
    ratio = (small / large).unless(small.compare("oeq", large), 1)
    return large * (ratio * ratio + 1).apply(math.Sqrt)


def _angle(z: _Complex) -> _Real:
    return z.im.combine(math.Atan2, z.re)


def _is_zero(z: _Complex) -> Value:
    return z.re.b.emit(arith.AndI(z.re.compare("oeq", 0), z.im.compare("oeq", 0)))


def _exp(z: _Complex) -> _Complex:
    size = z.re.apply(math.Exp)
    return _Complex(size * z.im.apply(math.Cos), (size * z.im.apply(math.Sin)).unless(z.im.compare("oeq", 0), z.im))


def _expm1(z: _Complex) -> _Complex:
    half_sine = (z.im * 0.5).apply(math.Sin)
    return _Complex(z.re.apply(math.ExpM1) * z.im.apply(math.Cos) - half_sine * half_sine * 2, _exp(z).im)


def _log(z: _Complex) -> _Complex:
    return _Complex(_magnitude(z).apply(math.Log), _angle(z))


def _log1p(z: _Complex) -> _Complex:
    direct = _log(_Complex(z.re + 1, z.im))
    near_zero = (z.re * (z.re + 2) + z.im * z.im).apply(math.Log1p) * 0.5
    return _Complex(direct.re.unless(_magnitude(z).compare("olt", 0.5), near_zero), direct.im)


def _sqrt(z: _Complex) -> _Complex:
    large = (_magnitude(z) * 0.5 + abs(z.re) * 0.5).apply(math.Sqrt)
    small = (abs(z.im) / (large * 2)).unless(_is_zero(z), 0)
    root = _Complex(large, small).unless(z.re.compare("olt", 0), small, large)
    return _Complex(root.re, root.im.combine(math.CopySign, z.im))


def _sin(z: _Complex) -> _Complex:
    return _Complex(z.re.apply(math.Sin) * z.im.apply(math.Cosh), z.re.apply(math.Cos) * z.im.apply(math.Sinh))


def _cos(z: _Complex) -> _Complex:
    return _Complex(z.re.apply(math.Cos) * z.im.apply(math.Cosh), -(z.re.apply(math.Sin) * z.im.apply(math.Sinh)))


def _tanh(z: _Complex) -> _Complex:
    tanh, tan = z.re.apply(math.Tanh), z.im.apply(math.Tan)
    return _divided(_Complex(tanh, tan), _Complex(tanh.like(1), tanh * tan))


def _tan(z: _Complex) -> _Complex:
    turned = _tanh(_Complex(-z.im, z.re))
    return _Complex(turned.im, -turned.re)


def _sign(z: _Complex) -> _Complex:
    size = _magnitude(z)
    return _Complex(z.re / size, z.im / size).unless(_is_zero(z), *z)


def _power(z: _Complex, w: _Complex) -> _Complex:
    vanishes = z.re.b.emit(arith.AndI(_is_zero(z), w.re.compare("ogt", 0)))
    return _exp(_times(w, _log(z))).unless(vanishes, 0, 0).unless(_is_zero(w), 1, 0)


def _atan2(y: _Complex, x: _Complex) -> _Complex:
    """-i log((x + i y) / sqrt(x^2 + y^2))"""
    x_squared, y_squared = _times(x, x), _times(y, y)
    norm = _sqrt(_Complex(x_squared.re + y_squared.re, x_squared.im + y_squared.im))
    logarithm = _log(_divided(_Complex(x.re - y.im, x.im + y.re), norm))
    return _Complex(logarithm.im, -logarithm.re)


_FORMULAS: dict[type[Op], Callable[..., _Complex | _Real | Value]] = {
    complex.Add: lambda z, w: _Complex(z.re + w.re, z.im + w.im),
    complex.Sub: lambda z, w: _Complex(z.re - w.re, z.im - w.im),
    complex.Neg: lambda z: _Complex(-z.re, -z.im),
    complex.Conj: lambda z: _Complex(z.re, -z.im),
    complex.Eq: lambda z, w: z.re.b.emit(arith.AndI(z.re.compare("oeq", w.re), z.im.compare("oeq", w.im))),
    complex.Neq: lambda z, w: z.re.b.emit(arith.OrI(z.re.compare("une", w.re), z.im.compare("une", w.im))),
    complex.Rsqrt: lambda z: _divided(_Complex(z.re.like(1), z.re.like(0)), _sqrt(z)),
    complex.Powi: lambda z, n: _power(z, _Complex(z.re.emit(arith.SIToFP(n, z.re.value.type)), z.re.like(0))),
    complex.Mul: _times,
    complex.Div: _divided,
    complex.Pow: _power,
    complex.Atan2: _atan2,
    complex.Abs: _magnitude,
    complex.Angle: _angle,
    complex.Sign: _sign,
    complex.Sqrt: _sqrt,
    complex.Exp: _exp,
    complex.Expm1: _expm1,
    complex.Log: _log,
    complex.Log1p: _log1p,
    complex.Sin: _sin,
    complex.Cos: _cos,
    complex.Tan: _tan,
    complex.Tanh: _tanh,
}


@declare_pass("convert-complex-to-standard", title="ConvertComplexToStandardPass")
def convert_complex_to_standard(root: Op) -> None:
    """Compute on the real and imaginary parts of complex numbers."""
    for op in root.walk():
        compute_on_parts(op, Rewriter.preceding(op))


def compute_on_parts(op: Op, b: Rewriter) -> bool:
    if (formula := _FORMULAS.get(type(op))) is None:
        return False
    flags = (op.fastmath if isinstance(op, complex.Unary | complex.Binary | complex.Powi) else None) or NO_FLAGS
    result = formula(*[_parts(b, flags, value) for value in op.operands])
    if isinstance(result, _Complex):
        result = b.emit(complex.Create(result.re.value, result.im.value, op.results[0].type))
    b.replace(op, result.value if isinstance(result, _Real) else result)
    return True


def _parts(b: Rewriter, flags: Flags, value: Value) -> _Complex | Value:
    if not complex.FloatComplex.accepts(value.type):
        return value
    return _Complex(_Real(b, flags, b.fold(complex.Re(value))), _Real(b, flags, b.fold(complex.Im(value))))
