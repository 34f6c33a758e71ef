"""Moves allocations up, out of loops or onto the stack, and deallocations up to the last use."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Hashable
from functools import reduce
from operator import or_

from pyopt.analysis.buffer_flow import BufferFlow, freeing_ops
from pyopt.analysis.repetition import Repetition
from pyopt.dialects import bufferization, memref, scf
from pyopt.dialects.dlti.layout import DataLayout
from pyopt.interfaces.control_flow import LoopLike, RegionBranch, leaves_region
from pyopt.interfaces.effects import is_allocation
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.dominance import Dominance, in_block_order
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import INDEX, ComplexType, IndexType, NumberType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter


def _is_freed(buffer: Value) -> bool:
    return bool(freeing_ops(buffer)) or any(isinstance(user, bufferization.Dealloc) for user in buffer.users)


def _is_stored(buffer: Value) -> bool:
    """Whether the program keeps the buffer where no analysis follows it."""
    return any(
        isinstance(user, memref.ExtractAlignedPointerAsIndex) or (isinstance(user, memref.Store) and position == 0)
        for user, position in buffer.uses
    )


class _Hoisting:
    """An allocation that the program frees stays, since its deallocation would not move with it."""

    def __init__(self, function: Op) -> None:
        self.dominance, self.repetition = Dominance(), Repetition()
        #: Where a climb towards some goal ends, from each block that one has passed.
        self._tops: dict[tuple[Block, Hashable], Block] = {}
        flow = BufferFlow(function)
        self._freed, self._stored = flow.summarize(_is_freed, or_), flow.summarize(_is_stored, or_)
        #: For each buffer, the nearest block that dominates all its aliases and their uses.
        self._spans = flow.summarize(self._own_span, self._common_dominator)

    def _own_span(self, buffer: Value) -> Block | None:
        return reduce(self._common_dominator, [user.block for user in buffer.users], buffer.block)

    def _common_dominator(self, first: Block | None, second: Block | None) -> Block | None:
        if not (first and second):
            return None
        if self._dominates(second, first):
            return second
        top = self._climb(first, second, lambda block: None if self._dominates(block, second) else self._above(block))
        return top if self._dominates(top, second) else None

    def _climb(self, block: Block, goal: Hashable, step: Callable[[Block], Block | None]) -> Block:
        """The block from which there is no further `step`. Climbs with one `goal` take the same steps."""
        passed = [block]
        while (block, goal) not in self._tops and (above := step(block)):
            passed.append(block := above)
        top = self._tops.get((block, goal), block)
        self._tops.update({(each, goal): top for each in passed})
        return top

    def _above(self, block: Block) -> Block | None:
        """Its immediate dominator, or else the block around it."""
        if block.is_entry:
            return block.parent.block if block.parent else None
        assert block.region
        return self.dominance.tree(block.region).parent.get(block)

    def _dominates(self, first: Block, second: Block | None) -> bool:
        while second and second.region is not first.region:
            second = second.parent.block if second.parent else None
        if second is None or first.region is None:
            return False
        return second is first or self.dominance.tree(first.region).dominates(first, second)

    def _next_up(self, block: Block, homes: Collection[Block | None]) -> Block | None:
        """The block above, if an allocation whose operands are defined in `homes` can stand there."""
        is_closed = block.is_entry and not isinstance(block.parent, LoopLike | RegionBranch)
        return None if is_closed or block in homes else self._above(block)

    def to_common_dominator(self, op: memref.Alloc) -> None:
        span, homes = self._spans[op.memref], frozenset(value.block for value in op.operands)

        def step(block: Block) -> Block | None:
            repeats = isinstance(block.parent, LoopLike) if block.is_entry else self._is_on_cycle(block)
            return None if repeats or self._dominates(block, span) else self._next_up(block, homes)

        if op.block and not self._freed[op.memref]:
            _move_up(op, self._climb(op.block, (span, homes), step))

    def _is_on_cycle(self, block: Block) -> bool:
        return next(self.repetition.loops_around(block.terminator), None) is block

    def out_of_loops(self, op: memref.AllocLike) -> None:
        if self._freed[op.memref] or self._stored[op.memref]:
            return
        span, homes, target = self._spans[op.memref], frozenset(value.block for value in op.operands), op.block
        while target:
            entry = self._climb(target, homes, lambda block: None if block.is_entry else self._next_up(block, homes))
            loop, above = entry.parent, self._next_up(entry, homes)
            is_sequential = entry.is_entry and isinstance(loop, LoopLike) and not _is_parallel(loop)
            # A buffer that goes on to the next iteration is also a result of the loop.
            if not (above and is_sequential and self._dominates(entry, span)):
                break
            target = above
        _move_up(op, target)


def _is_parallel(loop: Op) -> bool:
    return isinstance(loop, scf.Parallel | scf.Forall) or loop.name == "affine.parallel"


def _move_up(op: Op, target: Block | None) -> None:
    if target and target is not op.block:
        target.insert(op, target.ancestor_of(op) or target.terminator)


@declare_pass("buffer-hoisting", title="BufferHoistingPass", anchor="func.func")
def hoist_buffers(root: Op) -> None:
    """Move each allocation to a block that dominates all its aliases."""
    hoisting = _Hoisting(root)
    for op in root.find_all(memref.Alloc):
        hoisting.to_common_dominator(op)


@declare_pass("buffer-loop-hoisting", title="BufferLoopHoistingPass", anchor="func.func")
def hoist_buffers_from_loops(root: Op) -> None:
    """Move allocations out of the loops that they do not outlive."""
    hoisting = _Hoisting(root)
    for op in (*root.find_all(memref.Alloc), *root.find_all(memref.Alloca)):
        hoisting.out_of_loops(op)


def _bits_of(type: Type) -> int | None:
    if isinstance(type, IndexType):
        return 64
    if isinstance(type, NumberType):
        return type.bits
    if not isinstance(type, ComplexType | VectorType) or (part := _bits_of(type.element)) is None:
        return None
    if isinstance(type, ComplexType):
        return 2 * part
    *outer, last = type.shape or (1,)
    return math.prod(outer) * (1 << (last - 1).bit_length()) * -(-part // 8) * 8


def _common_region(first: Region | None, second: Region | None) -> Region | None:
    while first and not first.contains(second):
        first = first.parent
    return first


def _own_reach(buffer: Value) -> Region | None:
    """The innermost region that the uses of `buffer` do not take it out of."""
    left = [user.region.parent for user in buffer.users if user.region and leaves_region(user)]
    return reduce(_common_region, left, buffer.block.region if buffer.block else None)


def _ends_in_scope(op: Op, reach: Region | None) -> bool:
    """Whether a stack allocation in the place of `op` would last for as long as it stays within `reach`."""
    for inner in (op, *op.ancestors()):
        parent = inner.parent
        if parent and parent.allocation_scope:
            return inner.region is not None and inner.region.contains(reach)
        if isinstance(parent, LoopLike) or not isinstance(parent, RegionBranch):
            break
    return False


@declare_pass("promote-buffers-to-stack", title="PromoteBuffersToStackPass", anchor="func.func")
def promote_to_stack(
    root: Op,
    *,
    max_alloc_size_in_bytes: int = option(1024, "The largest buffer to promote", minimum=0),
    max_rank_of_allocated_memref: int = option(1, "The highest rank of a buffer sized by memref.rank", minimum=0),
) -> None:
    """Turn small allocations that do not escape into memref.alloca."""
    flow, repetition = BufferFlow(root), Repetition()
    reaches = flow.summarize(_own_reach, _common_region)
    pinned = flow.summarize(lambda buffer: _is_freed(buffer) or _is_stored(buffer), or_)
    for op in root.find_all(memref.Alloc):
        if op.type.is_static:
            bits = DataLayout.at(op).index_width if op.type.element is INDEX else _bits_of(op.type.element)
            is_small = bits is not None and op.type.element_count * bits <= 8 * max_alloc_size_in_bytes
        else:
            are_ranks = all(size.defined_by(memref.Rank) for size in op.operands)
            is_small = are_ranks and op.type.rank <= max_rank_of_allocated_memref
        if not is_small or isinstance(next(repetition.loops_around(op), None), Block):
            continue
        if _ends_in_scope(op, reaches[op.memref]) and not pinned[op.memref]:
            on_stack = memref.Alloca(op.type, op.dynamic_sizes, op.symbols, op.alignment)
            Rewriter.preceding(op).replace_with(op, on_stack.with_attributes(op.attributes))


@declare_pass("optimize-allocation-liveness", title="OptimizeAllocationLivenessPass", anchor="func.func")
def shorten_lifetimes(root: Op) -> None:
    """Move each deallocation up to the last use of its buffer."""
    flow = BufferFlow(root)
    for buffer in [result for op in root.walk(post_order=True) for result in op.results if is_allocation(result)]:
        block, frees = buffer.block, freeing_ops(buffer)
        if block is None or len(frees) != 1 or frees[0].block is not block or not isinstance(frees[0], memref.Dealloc):
            continue
        aliases = flow.aliases(buffer)
        users = [block.ancestor_of(user) for alias in aliases for user in alias.users if user is not frees[0]]
        if users and None not in users and not any(map(_is_stored, aliases)):
            last = in_block_order({user for user in users if user})[-1]
            if not last.terminator:
                block.insert(frees[0], last.next)
