"""`--linalg-check-overlap`: tests at run time what the alias analysis cannot prove about a structured op's buffers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import arith, linalg, memref, scf
from pyopt.dialects.dlti import DataLayout
from pyopt.dialects.linalg.dependences import INDEPENDENT, Access, Hazards, accumulations_of, hazards_of
from pyopt.dialects.memref.layouts import split_metadata
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.ir.types import I1
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.scf.loop_builder import LoopBuilder


@declare_pass("linalg-check-overlap", title="LinalgCheckOverlap")
def check_overlap(
    root: Op, *, only_reductions: bool = option(False, "Test only the ops whose reductions could be regrouped")
) -> None:
    """Test at run time whether the buffers of a Linalg op overlap, and keep its loops in order if they do."""
    aliases = Aliases()
    ops = [op for op in root.find_all(linalg.StructuredOp) if op.is_on_buffers and INDEPENDENT not in op.attributes]
    if only_reductions:
        ops = [op for op in ops if accumulations_of(op, fast_math=True)]
    # The analysis must not see the IR change. Inner ops go first, so that copies of outer ones have their tests.
    for op, hazards in reversed([(op, hazards_of(op, aliases)) for op in ops]):
        if hazards is None or not (hazards.pairs or hazards.revisited):
            continue
        if _can_test(op, hazards):
            _version(op, hazards)
        else:
            _mark(op, is_independent=False)


def _mark(op: Op, *, is_independent: bool) -> None:
    op.set_attribute(INDEPENDENT, IntegerAttr(int(is_independent), I1))


def _element_bytes(op: Op, type: MemRefType) -> int | None:
    """The distance between neighbouring elements, where no target pads or packs them."""
    element = type.element
    if isinstance(element, VectorType) and (element.is_scalable or arith.element_bits(element) < 8):
        return None
    footprint = DataLayout.at(op).find(element)
    return footprint.size if footprint and footprint.size.bit_count() == 1 else None


def can_locate(op: Op, buffer: Value) -> bool:
    """Whether code before `op` can compute the addresses that `buffer` spans."""
    type = buffer.type
    has_addresses = isinstance(type, MemRefType) and type.strided and _element_bytes(op, type)
    return bool(has_addresses) and not op.regions[0].defines(buffer)


def _can_test(op: linalg.StructuredOp, hazards: Hazards) -> bool:
    buffers = [*hazards.revisited, *(access.buffer for pair in hazards.pairs for access in pair)]
    if not all(can_locate(op, buffer) for buffer in buffers):
        return False
    return all(first.buffer is not second.buffer for first, second in hazards.pairs)


def _version(op: linalg.StructuredOp, hazards: Hazards) -> None:
    b = LoopBuilder.preceding(op)
    tests = OverlapTests(b, op)
    conditions = [tests.has_distinct_elements(buffer) for buffer in hazards.revisited]
    conditions += [tests.do_not_interfere(*pair) for pair in hazards.pairs]
    choice = b.insert(scf.If.build(tests.all_of(conditions), with_else=True))
    for region, is_independent in (choice.then_region, True), (choice.else_region, False):
        b.at_start(region.entry)
        _mark(b.clone(op, {}), is_independent=is_independent)
    b.erase(op)


class _Place(NamedTuple):
    """Where a buffer lies. Addresses are in bytes, and strides in elements."""

    first_element: Value
    lowest: Value
    end: Value
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]


class OverlapTests:
    """Emits conditions on the buffers of one op. For an op that has no iterations they may say anything."""

    def __init__(self, b: LoopBuilder, op: Op) -> None:
        self.b, self.op = b, op
        self._places: dict[Value, _Place] = {}

    def all_of(self, conditions: Sequence[Value]) -> Value:
        return reduce(lambda first, second: self.b.apply(arith.AndI, first, second), conditions)

    def place_of(self, buffer: Value) -> _Place:
        if buffer in self._places:
            return self._places[buffer]
        b, width = self.b, _element_bytes(self.op, memref.type_of(buffer))
        assert width
        metadata = b.insert(memref.ExtractStridedMetadata.build(buffer))
        offset, sizes, strides = split_metadata(metadata.known_metadata())
        if metadata.is_unused and all(isinstance(entry, int) for entry in (offset, *sizes, *strides)):
            b.erase(metadata)
        first = b.add(b.emit(memref.ExtractAlignedPointerAsIndex(buffer)), b.mul(offset, width))
        lowest, end = first, b.add(first, width)
        for size, stride in zip(sizes, strides, strict=True):
            reach = b.mul(b.sub(size, 1), b.mul(stride, width))
            lowest = b.add(lowest, b.min(reach, 0))
            end = b.add(end, b.apply(arith.MaxSI, reach, 0))
        place = self._places[buffer] = _Place(first, lowest, end, sizes, strides)
        return place

    def has_distinct_elements(self, buffer: Value) -> Value:
        """Each stride steps over all that the strides no larger than it reach."""
        b, place = self.b, self.place_of(buffer)
        steps = [b.apply(arith.MaxSI, stride, b.sub(0, stride)) for stride in place.strides]
        reaches = [b.mul(b.sub(size, 1), step) for size, step in zip(place.sizes, steps, strict=True)]
        conditions = []
        for dim, (size, step) in enumerate(zip(place.sizes, steps, strict=True)):
            covered = b.value(0)
            for other, reach in enumerate(reaches):
                if other != dim:
                    is_inner = b.compare("sle", steps[other], step)
                    covered = b.add(covered, b.fold(arith.Select(is_inner, reach, b.value(0))))
            conditions.append(b.apply(arith.OrI, b.compare("sle", size, 1), b.compare("sgt", step, covered)))
        return self.all_of(conditions)

    def lie_apart(self, one: Value, other: Value) -> Value:
        b, first, second = self.b, self.place_of(one), self.place_of(other)
        return b.apply(
            arith.OrI, b.compare("ule", first.end, second.lowest), b.compare("ule", second.end, first.lowest)
        )

    def do_not_interfere(self, written: Access, other: Access) -> Value:
        """They lie apart, or else coincide, so that each iteration updates its own element in place."""
        b, first, second = self.b, self.place_of(written.buffer), self.place_of(other.buffer)
        apart = self.lie_apart(written.buffer, other.buffer)
        is_alike = written.map is other.map and written.buffer.type.scalar is other.buffer.type.scalar
        if not (is_alike and isinstance(self.op, linalg.StructuredOp) and self.op.is_all_parallel):
            return apart
        pairs = zip((first.first_element, *first.strides), (second.first_element, *second.strides), strict=True)
        return b.apply(arith.OrI, apart, self.all_of([b.compare("eq", *pair) for pair in pairs]))
