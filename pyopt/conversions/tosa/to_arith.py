"""`--tosa-to-arith`: lowers constants and `tosa.apply_scale`."""

from __future__ import annotations

from pyopt.conversions.tosa.rewriter import TosaRewriter, is_arithmetic, is_unsigned
from pyopt.dialects import arith, quant, tosa
from pyopt.dialects.tensor.sizes import cast_to
from pyopt.ir.core import Op
from pyopt.ir.types import I32, I64, IntegerType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget
from pyopt.transforms.arith.terms import Term

constant_patterns, scale_patterns, _narrow_patterns = PatternSet(), PatternSet(), PatternSet()


@constant_patterns(tosa.Const)
def lower_constant(op: tosa.Const, b: TosaRewriter) -> bool:
    is_quantized = op.values.type.element is not op.output.type.scalar
    if is_quantized and is_unsigned(op.values.type):
        return False
    values = b.emit(arith.Constant(op.values))
    b.replace(
        op, b.emit(quant.StorageCast(values, op.output.type)) if is_quantized else cast_to(b, values, op.output.type)
    )
    return True


def _can_scale(op: tosa.ApplyScale, widest: int) -> bool:
    elements = [value.type.scalar for value in (op.value, op.multiplier, op.output)]
    fit = all(isinstance(each, IntegerType) and is_arithmetic(each) and each.width <= widest for each in elements)
    return fit and op.rounding_mode != "INEXACT_ROUND"


def _resized(value: Term, type: IntegerType) -> Term:
    element = value.type.scalar
    assert isinstance(element, IntegerType)
    if element is type:
        return value
    return value.cast(arith.ExtSI if element.width < type.width else arith.TruncI, type)


def _finish(op: tosa.ApplyScale, b: TosaRewriter, result: Term) -> bool:
    element = op.output.type.scalar
    assert isinstance(element, IntegerType)
    b.replace(op, _resized(result, element).value)
    return True


@scale_patterns(tosa.ApplyScale)
def scale_in_64_bits(op: tosa.ApplyScale, b: TosaRewriter) -> bool:
    if not _can_scale(op, 64):
        return False
    value, multiplier, shift = map(b.formula.term, op.operands)
    zero, one, word = (
        value.like(0),
        b.number(1, value.type.with_element(I64)),
        b.number(31, value.type.with_element(I32)),
    )
    shift = shift.cast(arith.ExtUI, I32)
    product = _resized(value, I64) * _resized(multiplier, I64)
    wide_shift = shift.cast(arith.ExtUI, I64)
    product += one << wide_shift >> one
    if op.rounding_mode == "DOUBLE_ROUND":
        up, down = one.like(1 << 30), one.like(-1 << 30)
        rounded = value.compare("sge", zero).select(up, down) + product
        product = shift.compare("sgt", word).select(rounded, product)
    return _finish(op, b, product.apply(arith.ShRSI, wide_shift))


@_narrow_patterns(tosa.ApplyScale, benefit=2)
def scale_in_32_bits(op: tosa.ApplyScale, b: TosaRewriter) -> bool:
    """The product is kept as two words, with the carries between them written out."""
    if not _can_scale(op, 32):
        return False
    value, multiplier, shift = map(b.formula.term, op.operands)
    value, multiplier, shift = _resized(value, I32), _resized(multiplier, I32), shift.cast(arith.ExtUI, I32)
    zero, one, two, thirty, word = map(value.like, (0, 1, 2, 30, 32))
    low, high = map(b.formula.term, b.insert(arith.MulSIExtended(value.value, multiplier.value)).results)
    drops_low, rounds_in_high = shift.compare("sge", word), shift.compare("sgt", word)
    left, right = word - shift, shift - word
    left, right = drops_low.select(zero, left), drops_low.select(right, zero)
    if op.rounding_mode == "DOUBLE_ROUND":
        minus_one = value.like(-1)
        direction = drops_low.select(value.compare("sge", zero).select(one, minus_one), zero)
        carry = ((low >> thirty) + direction).apply(arith.ShRSI, two)
        low += direction << thirty
        high += carry
    rounded = low + rounds_in_high.select(zero, one << shift - one)
    high += low.compare("ugt", rounded).cast(arith.ExtUI, I32)
    high += rounds_in_high.select(one << right - one, zero)
    high = (high << left).apply(arith.ShRSI, right)
    return _finish(op, b, drops_low.select(zero, rounded >> shift) + high)


@declare_pass("tosa-to-arith", title="TosaToArithPass")
def convert_to_arith(
    root: Op,
    *,
    include_apply_rescale: bool = option(False, "Also lower tosa.apply_scale"),
    use_32_bit: bool = option(False, "Do that without 64-bit integers where possible"),
) -> None:
    """Lower TOSA's constants to arith."""
    sets = [constant_patterns, *[scale_patterns, *[_narrow_patterns] * use_32_bit] * include_apply_rescale]
    target = ConversionTarget(legal=["arith"], illegal=[tosa.Const, *[tosa.ApplyScale] * include_apply_rescale])
    TosaRewriter().convert(root, PatternSet(*sets), target)
