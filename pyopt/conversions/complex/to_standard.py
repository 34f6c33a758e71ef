"""`--convert-complex-to-standard`: computes on the parts of complex numbers with arith and math, by MLIR's formulas."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from math import inf, nan

from pyopt.conversions.complex.numbers import RANGES, Number, flags_of, quotient
from pyopt.dialects import arith, complex, math
from pyopt.ir.core import Op
from pyopt.ir.declare.enums import NO_FLAGS
from pyopt.ir.types import I1, ComplexType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.conversion import ConversionRewriter, apply_conversion
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, TypeConverter
from pyopt.transforms.arith.terms import Formula, Term

#: Gives an op's result from its operands. It may use other complex ops, which are then lowered in turn.
Rule = Callable[..., Term | Number]

_FINITE_ONLY = frozenset({"nnan", "ninf"})
#: (cos(x) - 1 + x^2 / 2) / x^4 as a polynomial in x^2, highest power first, for |x| < pi / 4.
_COSINE_TAIL = (
    4.7377507964246208e-14,
    -1.147028484342536e-11,
    2.087675428708152e-9,
    -2.755731921499979e-7,
    2.4801587301570551e-5,
    -0.0013888888888888872,
    0.041666666666666664,
)
_QUARTER_PI_SQUARED = 0.61685


def _re(z: Term) -> Term:
    return z.formula.emit(complex.Re(z.value))


def _im(z: Term) -> Term:
    return z.formula.emit(complex.Im(z.value))


def _parts(z: Term) -> Number:
    return Number(_re(z), _im(z))


def _whole(re: Term, im: Term) -> Term:
    return re.formula.emit(complex.Create(re.value, im.value, ComplexType(re.type)))


def _number(value: float, z: Term) -> Term:
    return z.formula.constant(value, complex.part_type(z.type))


def _call(op_class: Callable[..., Op], *operands: Term) -> Term:
    formula = operands[0].formula
    return formula.emit(op_class(*[operand.value for operand in operands], formula.flags))


def _may_be_special(z: Term) -> bool:
    return not z.formula.flags >= _FINITE_ONLY


def _magnitude(z: Number, root: type[Op] | None = None) -> Term:
    """|z| as large * sqrt(1 + (small / large)^2), or a `root` of it: `math.Sqrt` or `math.Rsqrt`."""
    one, sizes = z.re.like(1), (abs(z.re), abs(z.im))
    large, small = sizes[0].apply(arith.MaximumF, sizes[1]), sizes[0].apply(arith.MinimumF, sizes[1])
    with z.re.formula.using(z.re.formula.flags - _FINITE_ONLY):
        ratio = small / large
        square = ratio * ratio + one
        if root is math.Sqrt:
            quarter = one.like(0.25)
            result = large.apply(math.Sqrt) * square.apply(math.PowF, quarter)
        elif root is math.Rsqrt:
            square, small, large = (each.apply(math.Rsqrt) for each in (square, small, large))
            result = large * square.apply(math.Sqrt)
        else:
            result = large * square.apply(math.Sqrt)
        return result.unless(result.compare("uno", result), small)


def _angle(z: Number) -> Term:
    return z.im.apply(math.Atan2, z.re)


def _partwise(op_class: type[Op], z: Term, w: Term) -> Number:
    return Number(_re(z).apply(op_class, _re(w)), _im(z).apply(op_class, _im(w)))


def _compared(predicate: str, joined: type[Op], z: Term, w: Term) -> Term:
    (a, b), (c, d) = _parts(z), _parts(w)
    return a.test(predicate, c).apply(joined, b.test(predicate, d))


def _negated(z: Term, *, keep_re: bool = False) -> Number:
    re, im = _parts(z)
    with z.formula.using(NO_FLAGS):
        return Number(re if keep_re else -re, -im)


def _product(z: Term, w: Term) -> Number:
    (a, b), (c, d) = _parts(z), _parts(w)
    return Number(a * c - b * d, b * c + a * d)


def _sign(z: Term) -> Term:
    re, im = _parts(z)
    zero = re.like(0)
    is_zero, size = re.test("oeq", zero) & im.test("oeq", zero), _call(complex.Abs, z)
    return is_zero.select(z, _whole(re / size, im / size))


def _exp(z: Term) -> Number:
    """Where exp(re) overflows, its root is multiplied in twice."""
    re, im = _parts(z)
    zero, half, infinity = map(re.like, (0, 0.5, inf))
    size, root = re.apply(math.Exp), (re * half).apply(math.Exp)
    cos, sin = im.apply(math.Cos), im.apply(math.Sin)
    overflows, is_real = size.compare("oeq", infinity), im.test("oeq", zero)
    x, y = ((size * factor).unless(overflows, root * factor * root) for factor in (cos, sin))
    return Number(x, y.unless(is_real, zero))


def _expm1(z: Term) -> Number:
    """expm1(re) cos(im) + (cos(im) - 1)  +  i exp(re) sin(im)"""
    re, im = _parts(z)
    zero, one = re.like(0), re.like(1)
    expm1 = re.apply(math.ExpM1)
    exp, sin, cosm1 = expm1 + one, im.apply(math.Sin), _cosine_minus_one(im)
    x = expm1 * (cosm1 + one) + cosm1
    return Number(x, im.compare("oeq", zero).select(zero, exp * sin))


def _cosine_minus_one(x: Term) -> Term:
    minus_half, minus_one = x.like(-0.5), x.like(-1)
    far, square = x.apply(math.Cos) + minus_one, x * x
    fourth, tail = square * square, x.like(_COSINE_TAIL[0])
    for coefficient in _COSINE_TAIL[1:]:
        tail = tail.apply(math.Fma, square, coefficient)
    terms = fourth * tail, minus_half * square
    with x.formula.using(NO_FLAGS):
        near = terms[0] + terms[1]
    return near.unless(square.compare("oge", _QUARTER_PI_SQUARED), far)


def _log(z: Term) -> Number:
    return Number(_call(complex.Abs, z).apply(math.Log), _angle(_parts(z)))


def _log1p(z: Term) -> Number:
    """log |z + 1|  =  log1p(large - 1) + log1p((small / large)^2) / 2"""
    re, im = _parts(z)
    half, one = re.like(0.5), re.like(1)
    shifted = re + one
    sizes = abs(shifted), abs(im)
    large, small = sizes[0].apply(arith.MaximumF, sizes[1]), sizes[0].apply(arith.MinimumF, sizes[1])
    excess = shifted.compare("ogt", sizes[1]).select(re, large - one)
    careful = z.formula.flags - _FINITE_ONLY
    with z.formula.using(careful):
        ratio = small / large
    log_of_large = excess.apply(math.Log1p)
    with z.formula.using(careful):
        x = half * (ratio * ratio).apply(math.Log1p) + log_of_large
        x = x.unless(x.compare("uno", x), small)
    return Number(x, _angle(Number(shifted, im)))


def _sine(z: Term, *, is_cosine: bool) -> Number:
    re, im = _parts(z)
    half, exp = re.like(0.5), im.apply(math.Exp)
    rising, falling = half * exp, half / exp
    sin, cos = re.apply(math.Sin), re.apply(math.Cos)
    if is_cosine:
        return Number((falling + rising) * cos, (falling - rising) * sin)
    return Number((rising + falling) * sin, (rising - falling) * cos)


def _sqrt(z: Term) -> Number:
    zero, half = _number(0, z), _number(0.5, z)
    re, im = parts = _parts(z)
    size, angle = _magnitude(parts, math.Sqrt), _angle(parts) * half
    cos, sin = angle.apply(math.Cos), angle.apply(math.Sin)
    is_real = sin.compare("oeq", zero)
    x, y = size * cos, (size * sin).unless(is_real, zero)
    if _may_be_special(z):
        infinity, minus_infinity, no_number = map(re.like, (inf, -inf, nan))
        height = abs(im)
        im_is_infinite, im_is_finite = height.compare("oeq", infinity), height.compare("one", infinity)
        is_far_right, is_far_left = re.compare("oeq", infinity), re.compare("oeq", minus_infinity)
        x = x.unless(is_far_left & im_is_finite, zero).unless(im_is_infinite | is_far_right, infinity)
        signed_infinity = infinity.apply(math.CopySign, im)
        y = y.unless(size.test("uno", size), no_number).unless(im_is_infinite | is_far_left, signed_infinity)
    return Number(x, y).unless(size.compare("oeq", zero), zero, zero)


def _rsqrt(z: Term) -> Number:
    zero, infinity, minus_half, no_number = (_number(value, z) for value in (0, inf, -0.5, nan))
    re, im = parts = _parts(z)
    size, angle = _magnitude(parts, math.Rsqrt), _angle(parts) * minus_half
    cos, sin = angle.apply(math.Cos), angle.apply(math.Sin)
    result = Number(size * cos, size * sin)
    if _may_be_special(z):
        minus_one = re.like(-1)
        vanished = zero.apply(math.CopySign, re), minus_one * zero.apply(math.CopySign, im)
        width, height = abs(re), abs(im)
        im_is_infinite, re_is_nan = height.compare("oeq", infinity), re.compare("uno", re)
        re_is_infinite = width.compare("oeq", infinity)
        result = result.unless((im_is_infinite & re_is_nan) | re_is_infinite, *vanished)
    return result.unless(re.compare("oeq", zero) & im.compare("oeq", zero), infinity, no_number)


def _tangent(z: Term, *, is_hyperbolic: bool) -> Number:
    """tanh(z), or tan(z) = -i tanh(i z)"""
    re, im = _parts(z)
    minus_one = re.like(-1)
    if not is_hyperbolic:
        re, im = im * minus_one, re
    infinity, four = re.like(inf), re.like(4)
    doubled = re + re
    rising, falling = (each.apply(math.ExpM1) for each in (doubled, minus_one * doubled))
    re_numerator, cos = rising - falling, im.apply(math.Cos)
    cosine_term = cos * cos * four
    im_numerator = four * (cos * im.apply(math.Sin))
    total = rising + falling
    denominator = total + cosine_term
    x = total.compare("oeq", infinity).select(minus_one.apply(math.CopySign, re), re_numerator / denominator)
    y = im_numerator / denominator
    if _may_be_special(z):
        width, zero, no_number = abs(re), re.like(0), re.like(nan)
        re_is_infinite, is_real = width.compare("oeq", infinity), im.compare("oeq", zero)
        re_is_finite = re_is_infinite ^ z.formula.constant(1, I1)
        is_lost = im_numerator.compare("uno", im_numerator)
        is_nan, is_zero = is_lost & re_is_finite, is_real | (re_is_infinite & is_lost)
        x, y = x.unless(is_nan, no_number), y.unless(is_zero, zero)
    return Number(x, y) if is_hyperbolic else Number(y, x * minus_one)


def _power(z: Term, w: Term) -> Term:
    """|z|^c exp(-d arg(z)) at the angle c arg(z) + d log |z|, for w = c + i d; then the special cases."""
    (c, d), base = _parts(w), _parts(z)
    size = _call(complex.Abs, z)
    scaled, minus_d, angle = size.apply(math.PowF, c), -d, _angle(base)
    length, logarithm = scaled * (minus_d * angle).apply(math.Exp), size.apply(math.Log)
    turn = c * angle + d * logarithm
    cos, sin = turn.apply(math.Cos), turn.apply(math.Sin)

    infinity, zero, one = map(c.like, (inf, 0, 1))
    unit, origin, far = (_whole(re, zero) for re in (one, zero, infinity))
    z_is_zero, w_is_real, c_is_zero, z_is_real = (each.compare("oeq", zero) for each in (size, d, c, base.im))
    c_is_not_negative = zero.compare("ole", c)
    parts = length * cos, length * sin
    power_of_zero, result = c_is_zero.select(unit, origin), _whole(*parts)
    result = result.unless(z_is_zero & w_is_real & c_is_not_negative, power_of_zero)
    result = result.unless(c_is_zero & w_is_real, unit)
    result = result.unless(base.re.compare("oeq", one) & z_is_real, unit)
    z_is_infinite = base.re.compare("oeq", infinity) & z_is_real
    result = result.unless(z_is_infinite & (w_is_real & c.compare("ogt", zero)), far)
    return result.unless(z_is_infinite & (w_is_real & c.compare("olt", zero)), origin)


def _integer_power(z: Term, n: Term) -> Term:
    exponent = n.cast(arith.SIToFP, complex.part_type(z.type))
    return _call(complex.Pow, z, _whole(exponent, exponent.like(0)))


def _atan2(y: Term, x: Term) -> Term:
    """-i log((x + i y) / sqrt(x^2 + y^2))"""
    norm = _call(complex.Sqrt, reduce(partial(_call, complex.Add), [_call(complex.Mul, each, each) for each in (x, y)]))
    zero = _number(0, x)
    turned = _call(complex.Add, x, _call(complex.Mul, _whole(zero, zero.like(1)), y))
    logarithm = _call(complex.Log, _call(complex.Div, turned, norm))
    return _call(complex.Mul, _whole(zero, zero.like(-1)), logarithm)


_RULES: dict[type[Op], Rule] = {
    complex.Abs: lambda z: _magnitude(_parts(z)),
    complex.Add: partial(_partwise, arith.AddF),
    complex.Angle: lambda z: _angle(_parts(z)),
    complex.Atan2: _atan2,
    complex.Conj: partial(_negated, keep_re=True),
    complex.Cos: partial(_sine, is_cosine=True),
    complex.Eq: partial(_compared, "oeq", arith.AndI),
    complex.Exp: _exp,
    complex.Expm1: _expm1,
    complex.Log: _log,
    complex.Log1p: _log1p,
    complex.Mul: _product,
    complex.Neg: _negated,
    complex.Neq: partial(_compared, "une", arith.OrI),
    complex.Pow: _power,
    complex.Powi: _integer_power,
    complex.Rsqrt: _rsqrt,
    complex.Sign: _sign,
    complex.Sin: partial(_sine, is_cosine=False),
    complex.Sqrt: _sqrt,
    complex.Sub: partial(_partwise, arith.SubF),
    complex.Tan: partial(_tangent, is_hyperbolic=False),
    complex.Tanh: partial(_tangent, is_hyperbolic=True),
}


@declare_pass("convert-complex-to-standard", title="ConvertComplexToStandardPass")
def convert_complex_to_standard(
    root: Op,
    *,
    complex_range: str = option("improved", "Whether division guards against overflow", choices=RANGES),
) -> None:
    """Compute on the real and imaginary parts of complex numbers."""
    rules = _RULES | {complex.Div: lambda z, w: quotient(_parts(z), _parts(w), complex_range)}
    patterns = PatternSet()

    @patterns(*rules)
    def compute(op: Op, b: ConversionRewriter[TypeConverter]) -> bool:
        formula = Formula(b, flags_of(op))
        result = rules[type(op)](*map(formula.term, b.converted_all(op.operands)))
        b.replace(op, (_whole(*result) if isinstance(result, Number) else result).value)
        return True

    apply_conversion(root, patterns, ConversionTarget(legal=["arith", "math", complex.Create, complex.Re, complex.Im]))
