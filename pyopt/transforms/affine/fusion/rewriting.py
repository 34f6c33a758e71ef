"""Carries out a fusion: puts the slice in its host, and shrinks what only the two of them share."""

from __future__ import annotations

import math
from typing import NamedTuple

from pyopt.dialects import affine, memref
from pyopt.dialects.affine.access import Access, Write
from pyopt.dialects.affine.analysis.loops import enclosing_loops, trip_count
from pyopt.dialects.affine.analysis.regions import element_bytes, region_of
from pyopt.dialects.affine.analysis.touches import Memory, place_key
from pyopt.dialects.affine.compose import canonicalize_inputs
from pyopt.dialects.memref.layouts import type_of
from pyopt.ir.affine.simplify import simplify
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Block, CloneMap, Op, Value, types_of
from pyopt.ir.shaped import MemRefType
from pyopt.rewrite.region_branches import replace_with_region
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine.fusion.legality import Plan
from pyopt.transforms.affine.fusion.slices import is_parallel_reduction
from pyopt.transforms.affine.loops import inline_if_single
from pyopt.transforms.affine.reindexing import Reindexing


def insert_slice(plan: Plan, memory: Memory, *, joins_reductions: bool = False) -> affine.For:
    """Gives the fused nest, which is a new op if it now carries the source's reduction too."""
    slice, body = plan.slice, plan.slice.hosts[-1].body.entry
    r = Rewriter()
    r.before(body.terminator)
    if plan.source.is_before(plan.host):
        r.at_start(body)
    mapping: CloneMap = {}
    r.clone(plan.source, mapping)
    if plan.place is not plan.host:
        r.before(plan.place)
        r.move(plan.host)
    copies = []
    for loop, (lowers, uppers) in slice.limits.items():
        copies.append(copy := mapping[loop.induction_variable].owner.parent)
        if lowers:
            copy.lower_bound = affine.Bound(*canonicalize_inputs(*slice.bound(lowers)))
        if uppers:
            copy.upper_bound = affine.Bound(*canonicalize_inputs(*slice.bound(uppers)))
    fused = plan.host
    for copy in copies:
        if joins_reductions and slice.runs_once and is_parallel_reduction(copy, memory):
            parent = copy.parent
            widened = _join_reduction(copy)
            fused = widened if widened and parent is fused else fused
        else:
            inline_if_single(copy)
    return fused


def _join_reduction(loop: affine.For) -> affine.For | None:
    """The loop around this one, which runs once, takes over its carried values; what uses them moves after that."""
    outer = loop.parent
    if trip_count(loop) != 1 or not isinstance(outer, affine.For):
        return None
    r = Rewriter.preceding(outer)
    users = _all_users(loop)
    inits, kept = [*outer.inits, *loop.inits], len(outer.inits)
    new = r.insert(
        affine.For(*outer.lower_bound, *outer.upper_bound, outer.step, inits, types_of(inits), outer.body.take())
    )
    r.replace(outer, new.outputs[:kept])
    carried = [new.body.entry.add_argument(value.type, new.loc) for value in loop.inits]
    for old, total in zip(loop.outputs, new.outputs[kept:], strict=True):
        r.replace_uses(old, total)
    r.after(new)
    for user in users:
        r.move(user)
    last = new.body.entry.terminator
    last.set_operands([*last.operands, *loop.yielded])
    replace_with_region(loop, loop.body, r, (new.induction_variable, *carried))
    return new


def _all_users(op: Op) -> list[Op]:
    """The ops of its block that depend on its results, in order."""
    found: dict[Op, None] = {op: None}
    following = op.next
    while following:
        if any(operand.op in found for inner in following.walk() for operand in inner.operands):
            found[following] = None
        following = following.next
    return list(found)[1:]


class FastMemory(NamedTuple):
    """A private buffer of at most `limit` bytes goes to this memory space."""

    space: int
    limit: int


def privatize(shared: Value, nest: affine.For, block: Block, fast: FastMemory | None) -> Value | None:
    """Give the accesses to `shared` in `block` a buffer for just what one run of that block writes."""
    stores = [store for store in nest.find_all(Write) if store.memref is shared]
    accesses = [access for op in block for access in op.find_all(Access) if access.memref is shared]
    depth = len(enclosing_loops(block.terminator)) - len(enclosing_loops(nest))
    region = region_of(stores[0], depth, keep_locals=True) if len(set(map(place_key, stores))) == 1 else None
    if not (region and (box := region.box())):
        return None
    type = type_of(shared)
    is_small = fast and math.prod(box.shape) * (element_bytes(type.element) or 0) <= fast.limit
    r = Rewriter(nest.loc)
    assert nest.region
    r.at_start(nest.region.entry)
    space = IntegerAttr(fast.space) if fast and is_small else type.memory_space
    private = r.emit(memref.Alloc(MemRefType(box.shape, type.element, None, space)))
    Reindexing.into_box(private, [simplify(start) for start in box.starts], region.parameters).apply(shared, accesses)
    return private
