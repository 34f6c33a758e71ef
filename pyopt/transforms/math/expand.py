"""`--math-expand-ops`: writes math functions in terms of simpler ones, at some cost in accuracy and range."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import log

from pyopt.dialects import arith, math
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import FloatAttr
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import report
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import F32, I64, FloatType, IntegerType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.arith.terms import Formula, Term


@declare_pass("math-expand-ops", title="MathExpandOpsPass")
def expand_math(
    root: Op, *, ops: Sequence[str] = option((), "The ops to expand, such as tanh; by default, all")
) -> None:
    """Write math functions with simpler ones."""
    patterns = PatternSet()
    patterns(*[each for each in _EXPANSIONS if not ops or each.name.removeprefix("math.") in ops])(_expand)
    apply_greedily(root, patterns)


def _expand(op: Op, b: Rewriter) -> bool:
    result_type = op.results[0].type
    is_static = result_type.scalar is result_type or (isinstance(result_type, ShapedType) and result_type.is_static)
    if not is_static or not _is_expandable(op):
        return False
    formula = Formula(b, op.fastmath) if isinstance(op, math.ClampF) else Formula(b)
    b.replace(op, _EXPANSIONS[type(op)](*map(formula.term, op.operands)).value)
    return True


def _is_expandable(op: Op) -> bool:
    element = op.results[0].type.scalar
    if isinstance(op, math.Round):
        return element is F32
    if isinstance(op, math.RoundEven):
        return isinstance(element, FloatType) and element.bits <= 64 and element.format.specials == "ieee"
    return isinstance(element, FloatType) or (isinstance(element, IntegerType) and element.width.bit_count() == 1)


def _warn(x: Term, problem: str) -> None:
    op = x.formula.b.following
    assert op
    report(op.warning(f"the expansion of '{op.name}' is wrong for {problem}").hint("--lower-to-llvm needs none"))


def _hyperbolic(combine: type[Op]) -> Callable[[Term], Term]:
    return lambda x: x.apply(math.Exp).apply(combine, (-x).apply(math.Exp)) * 0.5


def _tanh(x: Term) -> Term:
    """sign(x) (1 - exp(-2 |x|)) / (1 + exp(-2 |x|))"""
    zero, one, minus_two = map(x.like, (0, 1, -2))
    sign = x.compare("olt", zero).cast(arith.UIToFP, x.type.scalar) * minus_two + one
    decay = (minus_two * (sign * x)).apply(math.Exp)
    return sign * ((one - decay) / (one + decay))


def _inverse_hyperbolic(offset: int) -> Callable[[Term], Term]:
    return lambda x: (x + x.apply(math.Fma, x, offset).apply(math.Sqrt)).apply(math.Log)


def _atanh(x: Term) -> Term:
    one = x.like(1)
    return ((x + one) / (-x + one)).apply(math.Log) * 0.5


def _truncated(x: Term) -> Term:
    return x.cast(arith.FPToSI, I64).cast(arith.SIToFP, x.type.scalar).apply(math.CopySign, x)


def _ceil(x: Term) -> Term:
    _warn(x, "what is not a number below 2^63 in size, and gives no -0.0")
    whole = _truncated(x)
    zero, one = x.like(0), x.like(1)
    return whole + x.compare("ogt", whole).select(one, zero)


def _bits_of(x: Term) -> Term:
    return x.cast(arith.Bitcast, IntegerType(arith.element_bits(x.type)))


def _round(x: Term) -> Term:
    """trunc(x + 0.5), away from zero; from 2^23 on, every f32 is whole"""
    half, word = x.like(0.5), x.type.with_element(IntegerType(32))
    position, bias, mask = (x.formula.constant(number, word) for number in (23, 127, 255))
    rounded = _truncated(x + half.apply(math.CopySign, x))
    return rounded.unless((((_bits_of(x) >> position) & mask) - bias).compare("sge", position), x)


def _round_even(x: Term) -> Term:
    """round(x), taken back by one where that is odd and x lies halfway"""
    element = x.type.scalar
    assert isinstance(element, FloatType)
    width, precision = element.bits, element.format.precision - 1
    exponent_mask = (1 << width - precision - 1) - 1
    unit, word = x.like(1), x.type.with_element(IntegerType(width))
    numbers = (0, 1, -1, precision, width - 1, exponent_mask >> 1, 1 << precision - 1, (1 << precision) - 1)
    zero, one, minus_one, position, last, bias, half, fraction = (x.formula.constant(n, word) for n in numbers)
    mask = zero.like(exponent_mask)

    def shifted(bits: Term, amount: Term) -> Term:
        return bits >> amount.apply(arith.MaxSI, zero).apply(arith.MinSI, last)

    bits, rounded = _bits_of(x), x.apply(math.Round)
    rounded_bits = _bits_of(rounded)
    exponent, rounded_exponent = (((each >> position) & mask) - bias for each in (bits, rounded_bits))
    is_one = rounded_exponent.compare("eq", zero)
    is_odd = (rounded_bits & shifted(fraction, rounded_exponent - one)).compare("ne", zero) | is_one
    tie = exponent.compare("eq", minus_one).select(zero, shifted(half, exponent))
    is_tie = (bits & shifted(fraction, exponent)).compare("eq", tie)
    is_large_enough, has_fraction = exponent.compare("sge", minus_one), exponent.compare("slt", position)
    is_tie = is_tie & has_fraction & is_large_enough
    nearer = rounded - unit.apply(math.CopySign, x)
    return rounded.unless(is_odd & is_tie, nearer).apply(math.CopySign, x)


def _leading_zeros(x: Term) -> Term:
    """A binary search for the top bit."""
    width = arith.element_bits(x.type)
    rest, count = x, x.like(0)
    for step in [width >> level for level in range(1, width.bit_length())]:
        bits, limit = x.like(step), x.like((1 << width - step) - 1)
        is_short, more, moved = rest.compare("ule", limit), count + bits, rest << bits
        rest, count = rest.unless(is_short, moved), count.unless(is_short, more)
    return count.unless(x.compare("eq", 0), width)


_SIMPLE_POWERS: dict[float, Callable[[Term], Term]] = {
    0: lambda x: x.like(1),
    1: lambda x: x,
    -1: lambda x: x.like(1) / x,
    0.5: lambda x: x.apply(math.Sqrt),
    -0.5: lambda x: x.apply(math.Rsqrt),
    2: lambda x: x * x,
    -2: lambda x: x.like(1) / (x * x),
    3: lambda x: x * x * x,
}


def _power(x: Term, y: Term) -> Term:
    known = constant_of(y.value)
    number = known.splat if isinstance(known, DenseElementsAttr) else known
    if isinstance(number, FloatAttr) and number.value in _SIMPLE_POWERS:
        return _SIMPLE_POWERS[number.value](x)
    _warn(x, "a base that is not positive")
    return (y * x.apply(math.Log)).apply(math.Exp)


def _integer_power(x: Term, n: Term) -> Term:
    known = arith.splat_integer(n.value)
    if known is None:
        return x.apply(math.PowF, n.cast(arith.SIToFP, x.type.scalar))
    one = result = x.like(1)
    for bit in reversed(f"{abs(known.signed):b}"):
        result, x = x * result if bit == "1" else result, x * x
    return result if known.signed >= 0 else one / result


_EXPANSIONS: dict[type[Op], Callable[..., Term]] = {
    math.Acosh: _inverse_hyperbolic(-1),
    math.Asinh: _inverse_hyperbolic(1),
    math.Atanh: _atanh,
    math.Ceil: _ceil,
    math.ClampF: lambda x, low, high: x.apply(arith.MinimumF, high).apply(arith.MaximumF, low),
    math.Cosh: _hyperbolic(arith.AddF),
    math.Ctlz: _leading_zeros,
    math.Exp2: lambda x: (x * log(2)).apply(math.Exp),
    math.Fma: lambda a, b, c: a * b + c,
    math.FPowI: _integer_power,
    math.PowF: _power,
    math.Round: _round,
    math.RoundEven: _round_even,
    math.Rsqrt: lambda x: x.like(1) / x.apply(math.Sqrt),
    math.Sinh: _hyperbolic(arith.SubF),
    math.Tan: lambda x: x.apply(math.Sin) / x.apply(math.Cos),
    math.Tanh: _tanh,
}
