"""`--affine-data-copy-generate`: loops work on copies, in fast memory, of the parts of memrefs that they touch."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, groupby
from typing import NamedTuple

from pyopt.analysis.presburger.expressions import Formulas, Limits, rows_of
from pyopt.analysis.presburger.rows import UndecidedError, difference, shifted
from pyopt.analysis.presburger.system import System
from pyopt.dialects import affine, memref
from pyopt.dialects.affine.access import Subscripted
from pyopt.dialects.affine.analysis.domains import domain_of
from pyopt.dialects.affine.analysis.loops import enclosing_loops, enclosing_ops, induction_variables, surely_runs
from pyopt.dialects.affine.analysis.regions import (
    Box,
    MemoryRegion,
    element_bytes,
    footprint,
    memory_space_of,
    region_of,
    whole_region,
)
from pyopt.dialects.affine.analysis.touches import Memory, Touch
from pyopt.dialects.affine.compose import canonicalize_inputs, compose
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref.layouts import type_of
from pyopt.ir.affine.map import AffineMap, affine_dims
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import I32
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.patterns import canonical_patterns_of
from pyopt.transforms.affine.loops import canonical_loop, inline_if_single, warn_of_hazard
from pyopt.transforms.affine.reindexing import Reindexing

Scalar = affine.Load | affine.Store


@dataclass(frozen=True, kw_only=True)
class Options:
    fast_mem_capacity: int = option(2**64 - 1, "The KiB of fast memory", minimum=0)
    fast_mem_space: int = option(1, "The memory space of the copies", minimum=0)
    generate_dma: bool = option(False, "Copy by DMA, not element by element")
    min_dma_transfer: int = option(1024, "Has no effect, as in mlir-opt")
    skip_non_unit_stride_loops: bool = option(False, "Copy inside each loop whose step is not 1, whatever fits")
    slow_mem_space: int = option(0, "The memory space to copy from", minimum=0)
    tag_mem_space: int = option(0, "The memory space of DMA tags", minimum=0)


@declare_pass("affine-data-copy-generate", title="AffineDataCopyGeneration", anchor="func.func", record=Options)
def generate_copies(root: Op, options: Options) -> None:
    """Copy what affine loops touch into fast memory, and back."""
    if root.regions[0].is_empty:
        return
    copier = _Copier(root, options)
    for block in list(root.regions[0]):
        copier.visit(block)
    accesses = [op for nest in copier.nests for op in nest.walk() if isinstance(op, Scalar)]
    for loop in [op for nest in copier.nests for op in nest.walk(post_order=True) if isinstance(op, affine.For)]:
        inline_if_single(loop)
    apply_to_ops(accesses, canonical_patterns_of(affine.Load, affine.Store), reach="new")


class _Place(NamedTuple):
    """Copies in go before `first`, and copies out before `following`."""

    first: Op
    following: Op


class _Copier:
    def __init__(self, function: Op, options: Options) -> None:
        self.function, self.options, self.memory = function, options, Memory()
        self.nests: dict[Op, None] = {}
        index_value(self._constant_builder(), 0)

    def _constant_builder(self) -> Builder:
        b = Builder(self.function.loc)
        b.at_start(self.function.regions[0].entry)
        return b

    def visit(self, block: Block) -> None:
        """Each loop gets its own copies, and so does each stretch between loops, from its first access on."""
        for is_loop, group in groupby(block.without_terminator(), lambda op: isinstance(op, affine.For)):
            ops = list(group)
            if not is_loop:
                self._copy_for(list(dropwhile(lambda op: not isinstance(op, Scalar), ops)))
            for loop in [op for op in ops if isinstance(op, affine.For) and op not in self.nests]:
                if self._wants_copies_inside(loop):
                    self.visit(loop.body.entry)
                else:
                    self._copy_for([loop])

    def _wants_copies_inside(self, loop: affine.For) -> bool:
        if self.options.skip_non_unit_stride_loops:
            return loop.step != 1
        return self._exceeds_capacity(footprint([loop]))

    def _exceeds_capacity(self, size: int | None) -> bool:
        return size is not None and size > self.options.fast_mem_capacity * 1024

    def _copy_for(self, ops: Sequence[Op]) -> None:
        if not ops or (found := self._regions_of(ops)) is None:
            return
        first, following, owner = ops[0], ops[-1].next, ops[0].parent
        assert following and owner
        place, touches = _Place(first, following), self.memory.touches_in(*ops)
        buffers, size = dict[Value, Value](), 0
        plans = {slow: plan for slow, region in found.items() if (plan := self._plan(region, touches, first))}
        scalars = [touch.op for touch in touches if isinstance(touch.op, Scalar) and touch.memref in found]
        for is_write in (False, True):
            chosen = [op.memref for op in scalars if isinstance(op, affine.Store) == is_write]
            unfilled = [slow for slow, plan in plans.items() if plan.needs_old_values and not is_write]
            for slow in dict.fromkeys([*chosen, *unfilled]):
                zero = index_value(self._constant_builder(), 0)
                if slow in plans:
                    place = self._transfer(plans[slow], place, buffers, zero, is_write=is_write)
        for slow, plan in plans.items():
            reindexing = Reindexing.into_box(buffers[slow], plan.box.starts, plan.region.parameters)
            reindexing.apply(slow, [touch.op for touch in plan.touches])
            size += math.prod(plan.box.shape) * (element_bytes(type_of(slow).element) or 0)
        if self._exceeds_capacity(size):
            report(
                Diagnostic(
                    "warning", owner.loc, "total size of all copy buffers' for this block exceeds fast memory capacity"
                )
            )

    def _regions_of(self, ops: Sequence[Op]) -> dict[Value, MemoryRegion] | None:
        """One for each slow memref, around all that is read or written of it; None if one has no bounds."""
        outer = [loop.induction_variable for loop in enclosing_loops(ops[0])]
        inside = {inner for op in ops for inner in op.walk()}
        regions: dict[Value, MemoryRegion] = {}
        for access in [inner for op in ops for inner in op.walk() if isinstance(inner, Scalar)]:
            slow = access.memref
            is_made_inside = slow.op in inside or (slow.block and slow.block.parent in inside)
            is_slow = type_of(slow).memory_space is None or memory_space_of(slow) == self.options.slow_mem_space
            if not is_slow or is_made_inside:
                continue
            region = region_of(access, len(induction_variables(ops[0])))
            if region and any(each.op in inside for each in region.parameters):
                region = None
            if region and slow in regions:
                region = regions[slow].united_with(region)
            regions[slow] = region or whole_region(slow, outer)
        return regions

    def _plan(self, region: MemoryRegion, touches: Sequence[Touch], first: Op) -> _Plan | None:
        slow, type = region.memref, type_of(region.memref)
        if type.layout or not type.rank or not (box := region.box()) or not math.prod(box.shape):
            return None
        own = [touch for touch in touches if touch.memref is slow and isinstance(touch.op, Scalar)]
        # The box around guarded accesses may reach where none of them does.
        if any(isinstance(outer, affine.If) for touch in own for outer in enclosing_ops(touch.op)):
            region = region.clipped()
        formulas = Formulas(region.elements, region.elements.symbols)
        limits = [formulas.stated_limits(dim) for dim in range(type.rank)]
        if not all(map(all, limits)) or (self.options.generate_dma and len(_strides(type, box)) > 1):
            return None
        if hazard := self._conflict(own, [touch for touch in touches if touch not in own]):
            warn_of_hazard(hazard[0].op, "given a copy", *hazard)
            return None
        whole_box = [Limits((start,), (start + size,)) for start, size in zip(box.starts, box.shape, strict=True)]
        copied = _within(whole_box if self.options.generate_dma else limits, region)
        is_write_only = all(touch.is_write for touch in own)
        return _Plan(region, box, limits, own, is_write_only and not _fills(own, copied & domain_of(first)))

    def _conflict(self, own: Sequence[Touch], others: Sequence[Touch]) -> tuple[Touch, Touch] | None:
        return next(((one, other) for one in own for other in others if self.memory.may_conflict(one, other)), None)

    def _hoisted(self, plan: _Plan, place: _Place) -> _Place:
        """Outside the loops in which neither the region nor anything else in its memref changes."""
        own = {touch.op for touch in plan.touches}
        while isinstance(loop := place.first.parent, affine.For) and loop.next:
            if not all(map(loop.is_defined_outside, (plan.region.memref, *plan.region.parameters))):
                break
            if self._conflict(plan.touches, [touch for touch in self.memory.touches_in(loop) if touch.op not in own]):
                break
            if all(touch.is_write for touch in plan.touches) and not (plan.needs_old_values or surely_runs(loop)):
                break
            place = _Place(loop, loop.next)
        return place

    def _transfer(
        self, plan: _Plan, place: _Place, buffers: dict[Value, Value], zero: Value, *, is_write: bool
    ) -> _Place:
        """Gives the place for the next, whose copies out and frees go before these."""
        slow, parameters = plan.region.memref, plan.region.parameters
        top, outer = self._constant_builder(), self._hoisted(plan, place)
        before, after = Builder.preceding(outer.first), Builder.preceding(outer.following)
        last, b = after.following and after.following.previous, after if is_write else before
        starts = [
            b.emit(affine.Apply(AffineMap(len(parameters), 0, (start,)), parameters))
            if start.constant is None
            else index_value(top, start.constant)
            if start.constant
            else zero
            for start in plan.box.starts
        ]
        if is_new := slow not in buffers:
            space = IntegerAttr(self.options.fast_mem_space)
            buffers[slow] = before.emit(memref.Alloc(MemRefType(plan.box.shape, type_of(slow).element, None, space)))
        count = index_value(top, math.prod(plan.box.shape))
        if self.options.generate_dma:
            strides = [index_value(top, each) for pair in _strides(type_of(slow), plan.box) for each in pair]
            tag = before.emit(memref.Alloc(MemRefType((1,), I32, None, IntegerAttr(self.options.tag_mem_space))))
            ends = [_at(slow, starts), _at(buffers[slow], [zero] * len(starts))]
            places = [*(reversed(ends) if is_write else ends), _at(tag, [zero])]
            copy = b.insert(_dma(affine.DmaStart, places, [count, *strides]))
            b.insert(_dma(affine.DmaWait, [places[-1]], [count]))
            after.insert(memref.Dealloc(tag))
        else:
            copy = _copy_elements(b, plan, buffers[slow], is_write=is_write)
            self.nests[copy] = None
        if is_new:
            after.insert(memref.Dealloc(buffers[slow]))
        assert last and last.next
        return _Place(place.first, copy if is_write else last.next) if outer is place else place


class _Plan(NamedTuple):
    region: MemoryRegion
    box: Box
    limits: Sequence[Limits]
    touches: Sequence[Touch]
    #: It is only written, but not all of what is copied out.
    needs_old_values: bool


def _within(limits: Sequence[Limits], region: MemoryRegion) -> System:
    """What a copy moves. The region may be smaller, by conditions that bound no one subscript."""
    elements, parameters = System(region.elements.dims, region.parameters), region.parameters
    for dim, (lowers, uppers) in enumerate(limits):
        for lower in rows_of(AffineMap(len(parameters), 0, lowers), parameters):
            elements.require_nonnegative(difference({dim: 1}, lower))
        for upper in rows_of(AffineMap(len(parameters), 0, uppers), parameters):
            elements.require_nonnegative(shifted(difference(upper, {dim: 1}), -1))
    return elements


def _fills(writes: Sequence[Touch], elements: System) -> bool:
    """Whether they write every one of `elements`."""
    covers = []
    for write in writes:
        if write.elements and write.is_exact:
            points, subscripts = write.elements
            covers.append(points.where([difference({dim: 1}, row) for dim, row in enumerate(subscripts)]))
    try:
        return elements.is_covered_by(covers)
    except UndecidedError:
        return False


def _strides(type: MemRefType, box: Box) -> list[tuple[int, int]]:
    """For each level at which the box skips elements: the distance between its runs, and their length."""
    return [
        (math.prod(type.shape[dim:]), math.prod(box.shape[dim:]))
        for dim in reversed(range(1, type.rank))
        if box.shape[dim] < type.shape[dim] and box.shape[dim - 1] > 1
    ]


def _at(buffer: Value, indices: Sequence[Value]) -> Subscripted:
    map = AffineMap.identity(len(indices))
    is_composed = any(isinstance(index.op, affine.Apply) for index in indices)
    return Subscripted(buffer, *(compose(map, indices) if is_composed else (map, indices)))


def _dma(kind: type[affine.DmaStart | affine.DmaWait], places: Sequence[Subscripted], rest: Sequence[Value]) -> Op:
    operands = [value for place in places for value in (place.memref, *place.inputs)]
    return kind.of_maps([*operands, *rest], [place.map for place in places])


def _copy_elements(outer: Builder, plan: _Plan, buffer: Value, *, is_write: bool) -> affine.For:
    parameters, loops = plan.region.parameters, list[affine.For]()
    b = Builder(outer.loc)
    for lowers, uppers in plan.limits:
        bounds = [affine.Bound(AffineMap(len(parameters), 0, results), parameters) for results in (lowers, uppers)]
        loops.append((b if loops else outer).insert(canonical_loop(*bounds)))
        b.at_start(loops[-1].body.entry)
    indices = [loop.induction_variable for loop in loops]
    offsets = []
    for start in plan.box.starts:
        offsets.append(b.insert(affine.Apply(AffineMap(len(parameters), 0, (start,)), parameters)))
    dims = affine_dims(2 * len(indices))
    relative = AffineMap(
        len(dims), 0, tuple([index - offset for offset, index in zip(dims[::2], dims[1::2], strict=True)])
    )
    map, inputs = canonicalize_inputs(
        *compose(relative, [each for op, index in zip(offsets, indices, strict=True) for each in (op.result, index)])
    )
    for op in offsets:
        op.erase()
    slow, fast = (plan.region.memref, indices, AffineMap.identity(len(indices))), (buffer, inputs, map)
    source, target = (fast, slow) if is_write else (slow, fast)
    b.insert(affine.Store.build(b.emit(affine.Load.build(*source)), *target))
    return loops[0]
