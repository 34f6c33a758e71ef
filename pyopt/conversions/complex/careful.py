"""Complex arithmetic for code that pyopt compiles: these formulas lose no digits near 0, and overflow later."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.conversions.complex.numbers import Number, flags_of
from pyopt.dialects import arith, complex, math
from pyopt.ir.core import Op, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.arith.terms import Formula, Term


def _times(z: Number, w: Number) -> Number:
    return Number(z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re)


def _divided(z: Number, w: Number) -> Number:
    """Smith's method: scaling by the larger part of the divisor keeps the squares from overflowing."""
    is_steep = abs(w.re).test("olt", abs(w.im))
    top, bottom = z.unless(is_steep, z.im, -z.re), w.unless(is_steep, w.im, -w.re)
    ratio = (bottom.im / bottom.re).unless(bottom.im.test("oeq", 0), 0)
    scale = bottom.re + bottom.im * ratio
    return Number((top.re + top.im * ratio) / scale, (top.im - top.re * ratio) / scale)


def _magnitude(z: Number) -> Term:
    large, small = (abs(z.re).apply(choose, abs(z.im)) for choose in (arith.MaximumF, arith.MinimumF))
    ratio = (small / large).unless(small.test("oeq", large), 1)
    return large * (ratio * ratio + 1).apply(math.Sqrt)


def _angle(z: Number) -> Term:
    return z.im.apply(math.Atan2, z.re)


def _is_zero(z: Number) -> Term:
    return z.re.test("oeq", 0) & z.im.test("oeq", 0)


def _exp(z: Number) -> Number:
    size = z.re.apply(math.Exp)
    return Number(size * z.im.apply(math.Cos), (size * z.im.apply(math.Sin)).unless(z.im.test("oeq", 0), z.im))


def _expm1(z: Number) -> Number:
    half_sine = (z.im * 0.5).apply(math.Sin)
    return Number(z.re.apply(math.ExpM1) * z.im.apply(math.Cos) - half_sine * half_sine * 2, _exp(z).im)


def _log(z: Number) -> Number:
    return Number(_magnitude(z).apply(math.Log), _angle(z))


def _log1p(z: Number) -> Number:
    direct = _log(Number(z.re + 1, z.im))
    near_zero = (z.re * (z.re + 2) + z.im * z.im).apply(math.Log1p) * 0.5
    return Number(direct.re.unless(_magnitude(z).test("olt", 0.5), near_zero), direct.im)


def _sqrt(z: Number) -> Number:
    large = (_magnitude(z) * 0.5 + abs(z.re) * 0.5).apply(math.Sqrt)
    small = (abs(z.im) / (large * 2)).unless(_is_zero(z), 0)
    root = Number(large, small).unless(z.re.test("olt", 0), small, large)
    return Number(root.re, root.im.apply(math.CopySign, z.im))


def _sin(z: Number) -> Number:
    return Number(z.re.apply(math.Sin) * z.im.apply(math.Cosh), z.re.apply(math.Cos) * z.im.apply(math.Sinh))


def _cos(z: Number) -> Number:
    return Number(z.re.apply(math.Cos) * z.im.apply(math.Cosh), -(z.re.apply(math.Sin) * z.im.apply(math.Sinh)))


def _tanh(z: Number) -> Number:
    tanh, tan = z.re.apply(math.Tanh), z.im.apply(math.Tan)
    return _divided(Number(tanh, tan), Number(tanh.like(1), tanh * tan))


def _tan(z: Number) -> Number:
    turned = _tanh(Number(-z.im, z.re))
    return Number(turned.im, -turned.re)


def _sign(z: Number) -> Number:
    size = _magnitude(z)
    return Number(z.re / size, z.im / size).unless(_is_zero(z), *z)


def _power(z: Number, w: Number) -> Number:
    vanishes = _is_zero(z) & w.re.test("ogt", 0)
    return _exp(_times(w, _log(z))).unless(vanishes, 0, 0).unless(_is_zero(w), 1, 0)


def _atan2(y: Number, x: Number) -> Number:
    """-i log((x + i y) / sqrt(x^2 + y^2))"""
    x_squared, y_squared = _times(x, x), _times(y, y)
    norm = _sqrt(Number(x_squared.re + y_squared.re, x_squared.im + y_squared.im))
    logarithm = _log(_divided(Number(x.re - y.im, x.im + y.re), norm))
    return Number(logarithm.im, -logarithm.re)


_FORMULAS: dict[type[Op], Callable[..., Number | Term]] = {
    complex.Add: lambda z, w: Number(z.re + w.re, z.im + w.im),
    complex.Sub: lambda z, w: Number(z.re - w.re, z.im - w.im),
    complex.Neg: lambda z: Number(-z.re, -z.im),
    complex.Conj: lambda z: Number(z.re, -z.im),
    complex.Eq: lambda z, w: z.re.test("oeq", w.re) & z.im.test("oeq", w.im),
    complex.Neq: lambda z, w: z.re.test("une", w.re) | z.im.test("une", w.im),
    complex.Rsqrt: lambda z: _divided(Number(z.re.like(1), z.re.like(0)), _sqrt(z)),
    complex.Powi: lambda z, n: _power(z, Number(n.cast(arith.SIToFP, z.re.type), z.re.like(0))),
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


def compute_on_parts(op: Op, b: Rewriter) -> bool:
    if (rule := _FORMULAS.get(type(op))) is None:
        return False
    formula = Formula(b, flags_of(op))
    result = rule(*[_parts(formula, value) for value in op.operands])
    if isinstance(result, Number):
        result = formula.emit(complex.Create(result.re.value, result.im.value, op.results[0].type))
    b.replace(op, result.value)
    return True


def _parts(formula: Formula, value: Value) -> Number | Term:
    if not complex.FloatComplex.accepts(value.type):
        return formula.term(value)
    return Number(*[formula.term(formula.b.fold(part(value))) for part in (complex.Re, complex.Im)])
