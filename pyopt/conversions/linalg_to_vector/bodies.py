"""Runs the body of a structured op once, on vectors with a lane for each iteration."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.linalg_to_vector.lanes import Lanes, loops_of
from pyopt.conversions.linalg_to_vector.lookups import look_up
from pyopt.conversions.linalg_to_vector.transfers import read_whole, write_of, write_whole
from pyopt.conversions.lower_affine import expand_all
from pyopt.dialects import affine, arith, linalg, tensor, ub, vector
from pyopt.dialects.arith.combiners import combining_kind
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.roles import combiner_of, is_elementwise, reduced_by
from pyopt.dialects.vector.common import dimensions
from pyopt.dialects.vector.masking import masked, under_mask
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import ZERO
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import ShapedType, VectorType
from pyopt.ir.types import INDEX
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter

#: These may trap on what a masked lane holds.
_DIVISIONS = (arith.DivSI, arith.DivUI, arith.RemSI, arith.RemUI, arith.CeilDivSI, arith.CeilDivUI, arith.FloorDivSI)


def why_not_lanewise(op: linalg.StructuredOp, *, nd_extract: bool) -> Declined | None:
    if not op.destinations or not all(
        value.type.scalar.is_vector_element and not isinstance(linalg.element_of(value), VectorType)
        for value in op.operands
    ):
        return Declined("it needs an output, and elements that a vector can hold")
    for inner in op.payload.without_terminator():
        if isinstance(inner, tensor.Extract) and len(inner.indices) > 1 and not nd_extract:
            return Declined("a tensor.extract of several dimensions needs vectorize_nd_extract")
        is_special = isinstance(inner, tensor.Extract | linalg.Index | affine.Apply | arith.Constant)
        values = inner.results if is_special else (*inner.operands, *inner.results)
        if not (is_special or inner.elementwise) or not all(value.type.is_vector_element for value in values):
            return Declined(f"'{inner.name}' in its body has no form for vectors")
    if is_elementwise(op):
        return None
    if not all(map.is_projected_permutation(allow_zeros=True) for map in op.maps):
        return Declined("each subscript must be one loop's variable, or zero")
    for output, map in enumerate(op.destination_maps):
        if not map.is_permutation and not _kind_of_reduction(op, output):
            return Declined("each output must be written whole, or be reduced by one op that vectors have")
    return None


def _kind_of_reduction(op: linalg.StructuredOp, output: int) -> str | None:
    combiner = combiner_of(op, output)
    return combining_kind(combiner) if combiner else None


class _Body:
    def __init__(self, op: linalg.StructuredOp, b: Rewriter, lanes: Lanes) -> None:
        self.op, self.b, self.lanes = op, b, lanes
        #: What stands for each value of the body: a vector, or a scalar that is the same in all lanes.
        self.copies: dict[Value, Value] = {}
        reduced = [output for output, map in enumerate(op.destination_maps) if not map.is_permutation]
        self.outputs_of_combiners = {combiner_of(op, output): output for output in reduced}

    def copy_of(self, value: Value) -> Value:
        return self.copies.get(value, value)

    def run(self) -> list[Value]:
        op, origin = self.op, index_value(self.b, 0)
        for position, argument in enumerate(op.payload.arguments):
            self.copies[argument] = self._read(position, origin)
        for inner in op.payload.without_terminator():
            self.copies.update(zip(inner.results, self._results_of(inner), strict=True))
        written = zip(op.yielded, op.destinations, op.destination_maps, strict=True)
        return [result for each in written for result in self._write(*each)]

    def _transfer(self, map: AffineMap, spanned: Sequence[int]) -> tuple[AffineMap, tuple[bool, ...]]:
        """The map and the bounds of a transfer of a vector that spans these loops, for an operand with this map."""
        dims = [AffineDim(map.dim_positions.index(loop)) if loop in map.dim_positions else ZERO for loop in spanned]
        is_safe = self.lanes.mask(loops_of(map)) is not None or self.lanes.assumes_fit
        return AffineMap(len(map.results), 0, tuple(dims)), (is_safe,) * len(spanned)

    def _read(self, position: int, origin: Value) -> Value:
        value, map = self.op.operands[position], self.op.maps[position]
        if not isinstance(value.type, ShapedType):
            return value
        spanned = self.lanes.loops if position < self.op.input_count else sorted(loops_of(map))
        type, padding = self.lanes.type(value.type.element, spanned), self.b.emit(ub.Poison(value.type.element))
        read = vector.TransferRead(value, [origin] * value.type.rank, padding, *self._transfer(map, spanned), type)
        whole = masked(self.b, read, self.lanes.mask(loops_of(map)))
        return whole if type.rank else self.b.emit(vector.Extract.build(whole, []))

    def _write(self, yielded: Value, destination: Value, map: AffineMap) -> Sequence[Value]:
        spanned = sorted(loops_of(map))
        type, origin = self.lanes.type(yielded.type, spanned), index_value(self.b, 0)
        value = self.lanes.spread(self.copy_of(yielded), type)
        if not isinstance(value.type, VectorType):
            value = self.b.emit(vector.Broadcast(value, type))
        write = write_of(value, destination, [origin] * len(map.results), *self._transfer(map, spanned))
        return under_mask(self.b, write, self.lanes.mask(loops_of(map))).results

    def _results_of(self, inner: Op) -> Sequence[Value]:
        if isinstance(inner, linalg.Index):
            return [self._lane_numbers(inner.dim)]
        if isinstance(inner, tensor.Extract):
            return [look_up(inner, self.lanes, list(map(self.copy_of, inner.indices)))]
        if isinstance(inner, arith.Constant):
            return self.b.clone(inner).results
        if inner in self.outputs_of_combiners:
            return [self._reduce(inner, self.outputs_of_combiners[inner])]
        return self._in_each_lane(inner)

    def _lane_numbers(self, loop: int) -> Value:
        steps = self.b.emit(vector.Step(self.lanes.type(INDEX, [loop])))
        order = list(self.lanes.loops)
        if loop == order[-1]:
            return steps
        order[loop], order[-1] = order[-1], loop
        return self.b.emit(
            vector.Transpose.build(self.b.emit(vector.Broadcast(steps, self.lanes.type(INDEX, order))), order)
        )

    def _reduce(self, combiner: Op, output: int) -> Value:
        total, kind = self.op.payload.arguments[self.op.input_count + output], combining_kind(combiner)
        assert kind
        terms = self.lanes.spread(self.copy_of(reduced_by(combiner, total)))
        loops = tuple([loop for loop in self.lanes.loops if loop not in self.op.destination_maps[output].dim_positions])
        reduction = vector.MultiReduction(kind, terms, self.copy_of(total), loops)
        return masked(self.b, reduction, self.lanes.mask(self.lanes.loops))

    def _in_each_lane(self, inner: Op) -> Sequence[Value]:
        operands = list(map(self.copy_of, inner.operands))
        vectors = [value.type for value in operands if isinstance(value.type, VectorType)]
        widest = max(vectors, key=lambda type: type.rank, default=None)
        if widest is None:
            return self.b.clone(inner, dict(zip(inner.operands, operands, strict=True))).results
        may_trap = isinstance(inner, _DIVISIONS) and isinstance(operands[1].type, VectorType)
        mask = self.lanes.mask(self.lanes.loops) if may_trap else None
        widest = self.lanes.type(INDEX) if mask else widest
        operands = [self.lanes.spread(value, widest) for value in operands]
        if mask:
            operands[1] = self.b.emit(
                arith.Select(mask, operands[1], self.b.emit(arith.Constant.of(1, operands[1].type)))
            )
        types = [widest.with_element(result.type) for result in inner.results]
        return self.b.insert(inner.create(operands, types, inner.properties, inner.attributes)).results


def vectorize_body(op: linalg.StructuredOp, b: Rewriter, lanes: Lanes) -> list[Value]:
    """Gives what stands for the results."""
    for application in op.find_all(affine.Apply):
        with b.before(application):
            b.replace(application, expand_all(b, application.map, application.inputs))
    return _Body(op, b, lanes).run()


def is_plain_contraction(op: linalg.StructuredOp) -> bool:
    """Whether `vector.contract`, which extends its factors with their signs, computes it."""
    casts = [inner for inner in op.payload if len(inner.operands) == 1 and inner.results]
    is_signed = all(isinstance(cast, arith.ExtF | arith.ExtSI) for cast in casts)
    has_lanes = all(map.is_projected_permutation() and map.results for map in op.maps)
    return is_signed and has_lanes and _kind_of_reduction(op, 0) == "add"


def vectorize_contraction(op: linalg.StructuredOp, b: Rewriter, lanes: Lanes) -> Sequence[Value]:
    lhs, rhs, total = (
        read_whole(
            b, value, dimensions(lanes.type(INDEX, loops_of(map))), b.emit(arith.Constant.of(0, value.type.scalar))
        )
        for value, map in zip(op.operands, op.maps, strict=True)
    )
    contraction = vector.Contract(lhs, rhs, total, op.maps, op.iterators, total.type, "add")
    return write_whole(b, masked(b, contraction, lanes.mask(lanes.loops)), op.destinations[0])
