"""Passes that act on the bounds of integers: they find constants, drop signs, and narrow types."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.dataflow.constants import ConstantPropagation
from pyopt.analysis.dataflow.int_ranges import IntegerRanges
from pyopt.analysis.dataflow.solver import solve
from pyopt.dialects import arith
from pyopt.interfaces.constants import ConstantLike, constant_integer
from pyopt.interfaces.effects import is_trivially_dead
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.shaped import TensorType, VectorType
from pyopt.ir.types import INDEX, IntegerType, NumberType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.folding import constant_op
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support.int_ranges import IntRange, limits

_UNSIGNED_FORMS: dict[type[Op], type[Op]] = {
    arith.CeilDivSI: arith.CeilDivUI,
    arith.DivSI: arith.DivUI,
    arith.ExtSI: arith.ExtUI,
    arith.FloorDivSI: arith.DivUI,
    arith.MaxSI: arith.MaxUI,
    arith.MinSI: arith.MinUI,
    arith.RemSI: arith.RemUI,
}


def _ranges_in(root: Op) -> IntegerRanges:
    ranges = IntegerRanges()
    solve(root, ConstantPropagation(), ranges)
    return ranges


@declare_pass("int-range-optimizations", title="ArithIntRangeOpts")
def optimize_by_ranges(root: Op) -> None:
    """Replace integers that can have only one value, and remainders that change nothing."""
    finder, patterns = _ConstantFinder(_ranges_in(root)), PatternSet()
    patterns(Op)(finder.replace_constants)
    patterns(arith.RemSI, arith.RemUI)(finder.drop_remainder)
    apply_greedily(root, patterns)


class _ConstantFinder:
    def __init__(self, ranges: IntegerRanges) -> None:
        self._ranges = ranges

    def _constant_for(self, value: Value, owner: Op) -> Op | None:
        known, type = self._ranges.of(value), value.type
        is_constructible = isinstance(type, NumberType) or (
            isinstance(type, VectorType | TensorType) and type.is_static
        )
        if known is None or known.constant is None or not value.uses or not is_constructible:
            return None
        number = arith.number_of(known.constant, type)
        return constant_op(owner, number, type) or arith.materialize_constant(number, type)

    def _replace(self, value: Value, owner: Op, b: Rewriter) -> bool:
        if (constant := self._constant_for(value, owner)) is None:
            return False
        constant.loc = value.loc
        new = b.emit(constant)
        self._ranges.facts[new] = self._ranges.facts[value]
        b.replace_uses(value, new)
        return True

    def replace_constants(self, op: Op, b: Rewriter) -> bool:
        if isinstance(op, ConstantLike):
            return False
        replaced = [self._replace(result, op, b) for result in op.results]
        if any(replaced) and is_trivially_dead(op):
            b.erase(op)
            return True
        for block in [block for region in op.regions for block in region]:
            b.at_start(block)
            replaced += [self._replace(argument, op, b) for argument in block.arguments]
        return any(replaced)

    def drop_remainder(self, op: arith.IntBinary, b: Rewriter) -> bool:
        """x % n  ->  x,  for 0 <= x < n"""
        modulus, known = constant_integer(op.rhs), self._ranges.of(op.lhs)
        if modulus is None or known is None:
            return False
        low, high = known.bounds(isinstance(op, arith.RemSI))
        if low < 0 or high >= modulus:
            return False
        b.replace(op, op.lhs)
        return True


@declare_pass("arith-unsigned-when-equivalent", title="ArithUnsignedWhenEquivalentPass")
def prefer_unsigned(root: Op) -> None:
    """Replace signed ops by unsigned ones where no value is negative."""
    ranges = _ranges_in(root)

    def are_never_negative(values: Sequence[Value]) -> bool:
        return all(known and known.is_never_negative for known in map(ranges.of, values))

    for op in root.walk(post_order=True):
        if type(op) in _UNSIGNED_FORMS and are_never_negative(op.operands + op.results):
            unsigned = _UNSIGNED_FORMS[type(op)].create(op.operands, types_of(op.results), op.properties, op.attributes)
            Rewriter.preceding(op).replace_with(op, unsigned)
        elif isinstance(op, arith.CmpI) and op.predicate[0] == "s" and are_never_negative(op.operands):
            Rewriter.preceding(op).replace_with(op, arith.CmpI(f"u{op.predicate[1:]}", op.lhs, op.rhs))


@declare_pass("arith-int-range-narrowing", title="ArithIntRangeNarrowing")
def narrow_integers(
    root: Op,
    *,
    int_bitwidths_supported: Sequence[int] = option((), "The widths to try, in this order", item=int, minimum=1),
) -> None:
    """Compute in narrower integers where all values fit."""
    narrower, patterns = _Narrower(_ranges_in(root), int_bitwidths_supported), PatternSet()
    patterns(Op)(narrower.narrow)
    patterns(arith.IndexConversion)(narrower.drop_round_trip)
    apply_greedily(root, patterns)


_SIGNED = (arith.DivSI, arith.CeilDivSI, arith.FloorDivSI, arith.RemSI, arith.MaxSI, arith.MinSI, arith.ShRSI)
_UNSIGNED = (arith.DivUI, arith.CeilDivUI, arith.RemUI, arith.ShRUI)
_SHIFTS = (arith.ShLI, arith.ShRSI, arith.ShRUI)


class _Narrower:
    def __init__(self, ranges: IntegerRanges, widths: Sequence[int]) -> None:
        self._ranges, self._widths = ranges, widths

    def narrow(self, op: Op, b: Rewriter) -> bool:
        """op(x, y)  ->  extend(op(truncate(x), truncate(y)))"""
        results = () if isinstance(op, arith.CmpI) else op.results
        values = (*op.operands, *results)
        if not (op.elementwise and op.operands and op.results) or len(set(types_of(values))) != 1:
            return False
        ranges = [known for known in map(self._ranges.of, values) if known]
        if len(ranges) < len(values):
            return False
        for width in [each for each in self._widths if each < ranges[0].width]:
            readings = {is_signed for is_signed in (False, True) if all(each.fits(width, is_signed) for each in ranges)}
            if readings and _means_the_same(op, ranges, width, readings):
                self._rebuild(op, ranges, width, readings, b)
                return True
        return False

    def _rebuild(self, op: Op, ranges: list[IntRange], width: int, readings: set[bool], b: Rewriter) -> None:
        wide = op.operands[0].type
        narrow, is_signed = wide.with_element(IntegerType(width)), False not in readings
        operands = [
            _cast(b, value, narrow, is_signed and not known.is_never_negative)
            for value, known in zip(op.operands, ranges, strict=False)
        ]
        types = types_of(op.results) if isinstance(op, arith.CmpI) else [narrow] * len(op.results)
        new = op.create(operands, types, op.properties, op.attributes, loc=op.loc)
        if isinstance(new, arith.WrappingBinary):
            new.overflow &= {"nsw" if each else "nuw" for each in readings}
        results = [
            _cast(b, each, old.type, is_signed) for old, each in zip(op.results, b.insert(new).results, strict=True)
        ]
        # Nothing is known of a comparison that the analysis did not reach.
        facts = self._ranges.facts
        facts.update({new: facts[old] for old, new in zip(op.results, results, strict=True) if old in facts})
        b.replace(op, results)

    def drop_round_trip(self, op: arith.IndexConversion, b: Rewriter) -> bool:
        """index_cast(index_cast(x))  ->  x,  from a narrow integer to an index and back"""
        first = op.input.defined_by(type(op))
        if first is None or first.input.type is not op.result.type or op.input.type.scalar is not INDEX:
            return False
        if (width := arith.element_bits(op.result.type)) not in self._widths or width > INDEX.bits:
            return False
        b.replace(op, first.input)
        return True


def _means_the_same(op: Op, ranges: list[IntRange], width: int, readings: set[bool]) -> bool:
    """Whether `op` gives the same in `width` bits, where its values fit with a sign (True) or without (False)."""
    needs_sign = isinstance(op, _SIGNED) or (isinstance(op, arith.CmpI) and op.predicate[0] == "s")
    if (needs_sign and True not in readings) or (isinstance(op, _UNSIGNED) and False not in readings):
        return False
    if isinstance(op, arith.RemSI):
        return ranges[0].signed[0] > limits(width, True)[0] or not ranges[1].signed[0] <= -1 <= ranges[1].signed[1]
    return not isinstance(op, _SHIFTS) or ranges[1].unsigned[1] < width


def _cast(b: Rewriter, value: Value, type: Type, is_signed: bool) -> Value:
    if value.type is type:
        return value
    if INDEX in (value.type.scalar, type.scalar):
        return b.emit((arith.IndexCast if is_signed else arith.IndexCastUI)(value, type))
    if arith.element_bits(type) < arith.element_bits(value.type):
        return b.emit(arith.TruncI(value, type))
    return b.emit((arith.ExtSI if is_signed else arith.ExtUI)(value, type))
