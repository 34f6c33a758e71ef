"""Spells out the ops for which SPIR-V has no instruction, or one that under Vulkan would differ from the host's.

What is left is exact by the specification, but for division and the square root, which may be a few ulps off.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import inf, nan

from pyopt.conversions.to_spirv.dialects.arithmetic import ON_BOOLS
from pyopt.conversions.to_spirv.elementary import ELEMENTARY, is_nan, with_sign_of
from pyopt.conversions.to_spirv.patterns import has_instruction
from pyopt.dialects import arith, math, scf, spirv, ub
from pyopt.interfaces.control_flow import LoopRange
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.types import F16, F32, F64, I1, I32, I64, INDEX, FloatType, Type
from pyopt.rewrite.regions import erase_dead_values
from pyopt.transforms.arith.terms import Formula, Term
from pyopt.transforms.kernels.elementary import approximate
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: The bits of each type's significand, without the leading one.
_FRACTION_BITS: dict[Type, int] = {F32: 23, F64: 52}
#: These are computed as the CPU's optimized code does.
_APPROXIMATED = math.Erf | math.PowF
_SIGNED = (arith.DivSI, arith.CeilDivSI, arith.FloorDivSI, arith.RemSI, arith.MaxSI, arith.MinSI, arith.MulSIExtended)


def can_compute(op: Op) -> bool:
    """Whether a kernel can hold this op of arith or math."""
    if isinstance(op, arith.Scaling):
        return False
    if op.dialect != "math":
        return not (isinstance(op, arith.TruncF) and op.rounding)
    if isinstance(op, _APPROXIMATED | math.Fma) or type(op) in ELEMENTARY:
        return op.results[0].type is F32
    return type(op) in _EXACT or has_instruction(op)


def expand_inexact_ops(kernel: spirv.Func) -> None:
    b = LoopBuilder()
    erase_dead_values(kernel.body)
    for op in kernel.walk():
        if isinstance(op, _APPROXIMATED):
            approximate(op)
        elif isinstance(op, scf.IndexSwitch):
            _test_each_case(op)
        elif _counts_with_bools(op):
            _compute_in_words(op)
    for op in kernel.walk():
        _refuse_if_inexact(op)
        if expansion := _expansion_of(op):
            b.before(op)
            b.loc = op.loc
            b.replace(op, expansion(*[Formula(b).term(value) for value in op.operands]).value)


def _test_each_case(op: scf.IndexSwitch) -> None:
    """A row of conditions, each of which passes on the results so far unless it holds."""
    b, types = LoopBuilder.preceding(op), types_of(op.outputs)
    conditions = [b.compare("eq", op.selector, case) for case in op.cases]
    false, true = (b.emit(arith.Constant.of(number, I1)) for number in (0, 1))
    is_default = b.apply(arith.XorI, reduce(partial(b.apply, arith.OrI), conditions, false), true)
    results: Sequence[Value] = [b.emit(ub.Poison(type)) for type in types]
    for condition, region in zip((is_default, *conditions), op.regions, strict=True):
        otherwise = Region(Block())
        otherwise.entry.insert(scf.Yield(results))
        results = b.insert(scf.If(condition, types, region.take(), otherwise)).outputs
    b.replace(op, results)


def _counts_with_bools(op: Op) -> bool:
    is_arithmetic = isinstance(op, arith.IntBinary | arith.AddUIExtended | arith.ExtendedMultiplication | math.AbsI)
    return is_arithmetic and op.operands[0].type.scalar is I1 and type(op) not in ON_BOOLS


def _compute_in_words(op: Op) -> None:
    """SPIR-V's bools are no numbers. The second result of an extended op is the next bit of the first."""
    b, extension = LoopBuilder.preceding(op), arith.ExtSI if isinstance(op, _SIGNED) else arith.ExtUI
    words = [Formula(b).term(value).cast(extension, I32).value for value in op.operands]
    plain = type(op) if len(op.results) == 1 else arith.AddI if isinstance(op, arith.AddUIExtended) else arith.MulI
    word = Formula(b).term(b.emit(plain.create(words, [words[0].type])))
    b.replace(op, [(word >> bit).cast(arith.TruncI, I1).value for bit in range(len(op.results))])


def _refuse_if_inexact(op: Op) -> None:
    if isinstance(op, arith.TruncF) and op.rounding not in (None, "to_nearest_even"):
        raise op.plain_error(f"a kernel cannot round '{op.rounding}'")
    if isinstance(op, math.Fma) and "afn" not in op.fastmath:
        is_single, target = op.result.type.scalar is F32, spirv.target_of(op)
        if not (is_single and target and target.version.offers("Float64")):
            error = op.plain_error(f"Vulkan may round 'math.fma' on {op.result.type} twice")
            raise error.hint(f"allow that with fastmath<afn>{', or give the target Float64' * is_single}")


def _expansion_of(op: Op) -> Callable[..., Term] | None:
    """None for an op that `patterns` lowers, or refuses."""
    type = op.operands[0].type if op.operands else None
    if type is INDEX and op.__class__ in _EXACT:
        return lambda x: _EXACT[op.__class__](x.cast(arith.IndexCastUI, I64)).cast(arith.IndexCast, INDEX)
    if type is None or not spirv.is_spirv_type(type):
        return None
    if op.__class__ in _EXACT:
        return _EXACT[op.__class__]
    if isinstance(op, arith.SIToFP) and type.scalar is I1:
        # As a selection, whose zero `identities` keeps from turning negative.
        return lambda flag: flag.formula.constant(0, op.results[0].type).unless(flag, -1)
    if isinstance(op, arith.FloatExtremum):
        return lambda lhs, rhs: _extremum(op, lhs, rhs)
    if isinstance(op, arith.RemF) and type in (F16, F32, F64):
        return _through_single_precision(_remainder)
    if isinstance(op, math.Fma) and "afn" not in op.fastmath:
        return _fused_multiply_add
    if isinstance(op, arith.FloatUnary) and not ("afn" in op.fastmath and has_instruction(op)):
        if isinstance(op, math.Sqrt | math.Rsqrt):
            return _square_root if isinstance(op, math.Sqrt) else lambda x: 1 / _square_root(x)
        if op.__class__ in ELEMENTARY and type.scalar is not F64:
            return _through_single_precision(ELEMENTARY[op.__class__])
    return None


def _through_single_precision(function: Callable[..., Term]) -> Callable[..., Term]:
    def compute(*operands: Term) -> Term:
        if operands[0].type.scalar is not F16:
            return function(*operands)
        return function(*[operand.cast(arith.ExtF, F32) for operand in operands]).cast(arith.TruncF, F16)

    return compute


def _population_count(x: Term) -> Term:
    """Vulkan counts the bits of 32-bit integers only."""
    element = x.type.scalar
    if element is I32:
        return x.apply(math.CtPop)
    if element is I64:
        low, high = (half.cast(arith.TruncI, I32).apply(math.CtPop) for half in (x, x >> 32))
        return (low + high).cast(arith.ExtUI, I64)
    return x.cast(arith.ExtUI, I32).apply(math.CtPop).cast(arith.TruncI, element)


def _leading_zeros(x: Term) -> Term:
    for level in range((arith.element_bits(x.type) - 1).bit_length()):
        x = x | x >> (1 << level)
    return _population_count(x ^ -1)


def _trailing_zeros(x: Term) -> Term:
    return _population_count((x - 1) & (x ^ -1))


def _truncated(x: Term) -> Term:
    return with_sign_of(x, x.apply(math.AbsF).apply(math.Floor))


def _rounded(x: Term) -> Term:
    """GL's may round a half in either direction."""
    magnitude = x.apply(math.AbsF)
    whole = magnitude.apply(math.Floor)
    return with_sign_of(x, whole.unless(magnitude - whole >= 0.5, whole + 1))


def _extremum(op: arith.FloatExtremum, lhs: Term, rhs: Term) -> Term:
    """GL's min and max may give either operand for a NaN, and for zeros of different signs."""
    is_maximum = isinstance(op, arith.MaximumF | arith.MaxNumF)
    result = lhs.apply(spirv.GLFMax if is_maximum else spirv.GLFMin, rhs)
    if "nsz" not in op.fastmath:
        # A sum of zeros is negative only if both are.
        result = result.unless(lhs.equals(0) & rhs.equals(0), lhs + rhs if is_maximum else -(-lhs - rhs))
    for tested, other in ((lhs, rhs), (rhs, lhs)) if "nnan" not in op.fastmath else ():
        result = result.unless(is_nan(tested), tested if isinstance(op, arith.MaximumF | arith.MinimumF) else other)
    return result


def _square_root(x: Term) -> Term:
    """GL's is undefined below 0, and may be computed as `x * rsqrt(x)`."""
    return x.apply(math.Sqrt).unless(x.equals(0) | x.apply(math.IsInf), x).unless(x < 0, nan)


def _fused_multiply_add(*operands: Term) -> Term:
    """In f64 the product is exact, and a sum rounded to odd can be rounded again (Boldo and Melquiond, 2008)."""
    a, b, c = (operand.cast(arith.ExtF, F64) for operand in operands)
    product = a * b
    total = product + c
    part_of_c = total - product
    error = (product - (total - part_of_c)) + (c - part_of_c)
    bits = total.reinterpreted()
    towards_zero = bits.unless((total < 0) ^ (error < 0), bits - 1)
    odd = total.unless(error.apply(math.AbsF) > 0, (towards_zero | 1).reinterpreted())
    return odd.cast(arith.TruncF, F32)


def remainder_steps(type: Type) -> int:
    """The most iterations of the loop in `arith.remf`."""
    exponent_bits = 11 if type is F64 else 8
    return (1 << exponent_bits) // exponent_bits + 1


def _remainder(x: Term, y: Term) -> Term:
    """C's `fmod`, by long division of the significands. OpFRem is `x - y * trunc(x / y)`, with all its roundings."""
    b = x.formula.b
    assert isinstance(x.type, FloatType) and isinstance(b, LoopBuilder)
    fraction_bits = _FRACTION_BITS[x.type]
    spare_bits = x.type.bits - fraction_bits - 1
    dividend, dividend_exponent = _significand_and_exponent(x)
    divisor, exponent = _significand_and_exponent(y)
    divisor = divisor.apply(arith.MaxUI, 1)

    def divide(shifted: Value, carried: Sequence[Value]) -> Sequence[Value]:
        shift = (dividend_exponent - x.formula.term(shifted)).apply(arith.MinSI, spare_bits)
        return [((x.formula.term(carried[0]) << shift) % divisor).value]

    shifts = LoopRange(exponent.value, dividend_exponent.value, exponent.like(spare_bits).value)
    rest = x.formula.term(b.loop(shifts, [(dividend % divisor).value], divide)[0])
    # rest * 2 ** exponent: the conversion normalizes it, unless the result is subnormal.
    bias = (1 << spare_bits - 1) - 1
    normal = rest.cast(arith.SIToFP, x.type).reinterpreted() + (exponent - (bias + fraction_bits) << fraction_bits)
    subnormal = rest << (exponent - 1).apply(arith.MinSI, fraction_bits)
    magnitude = normal.unless(rest.equals(0) | (normal < 1 << fraction_bits), subnormal)
    x_bits, y_bits = _magnitude_bits(x), _magnitude_bits(y)
    infinity = (1 << spare_bits) - 1 << fraction_bits
    result = with_sign_of(x, magnitude.reinterpreted()).unless(x_bits < y_bits, x)
    return result.unless(y_bits.equals(0) | (y_bits > infinity) | (x_bits >= infinity), nan)


def _magnitude_bits(x: Term) -> Term:
    return x.reinterpreted() << 1 >> 1


def _significand_and_exponent(x: Term) -> tuple[Term, Term]:
    """The exponent is biased, and 1 for a subnormal number."""
    bits, fraction_bits = _magnitude_bits(x), _FRACTION_BITS[x.type]
    exponent = (bits >> fraction_bits).apply(arith.MaxSI, 1)
    return bits - (exponent - 1 << fraction_bits), exponent


_EXACT: dict[type[Op], Callable[..., Term]] = {
    math.CtPop: _population_count,
    math.Ctlz: _leading_zeros,
    math.Cttz: _trailing_zeros,
    math.Trunc: _truncated,
    math.Round: _rounded,
    math.CopySign: lambda x, sign: with_sign_of(sign, x.apply(math.AbsF)),
    math.IsFinite: lambda x: x.apply(math.AbsF) < inf,
}
