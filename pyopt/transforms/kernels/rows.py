"""`--linalg-fuse-rows`: a softmax or a normalization finishes a few rows while they are in cache.

Around an op that reduces each row of a buffer, neighbouring ops on the same rows move into one parallel loop. That is
right because each buffer that any of them writes is cut along the same dimensions by all.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from itertools import takewhile

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import cf, linalg, memref
from pyopt.dialects.linalg.dependences import INDEPENDENT, independent_ops, iterators_by_maps
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import element_size
from pyopt.ir.shaped import DYNAMIC, MemRefType, size_product
from pyopt.ir.types import I1, NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.transforms.kernels.accesses import Access, accesses_of
from pyopt.transforms.kernels.options import CACHE_LINE
from pyopt.transforms.kernels.outlining import mark_as_kernel
from pyopt.transforms.scf.loop_builder import LoopBuilder

_LEAST_STEPS = 1 << 12
# With fewer rows, the ops by themselves have more work to share out.
_LEAST_ROWS = 8
# A block has a vector's worth of rows, if its elements stay within these bounds.
_BLOCK_ROWS, _LEAST_BLOCK, _MOST_BLOCK = 16, 1 << 10, 1 << 14
# Temporaries move to the stack while they fit this many bytes.
_STACK_BYTES = 64 << 10

#: Each op, in order, with its loops over the rows.
Group = dict[linalg.StructuredOp, list[int]]


@declare_pass("linalg-fuse-rows", title="LinalgFuseRows")
def fuse_rows(root: Op) -> None:
    """Run a reduction of rows and the ops around it in one loop over blocks of rows."""
    aliases, available = Aliases(), dict.fromkeys(filter(_can_be_cut, independent_ops(root)))
    groups = []
    for op in list(available):
        if op in available and (rows := _reduced_rows(op)) and len(group := _gather(op, rows, available, aliases)) > 2:
            groups.append((group, op))
            for member in group:
                del available[member]
    for group, anchor in groups:
        _fuse(group, anchor)


def _can_be_cut(op: linalg.StructuredOp) -> bool:
    buffers = [value.type for value in op.operands if is_buffer(value.type)]
    is_plain = all(isinstance(t, MemRefType) and t.strided and isinstance(t.element, NumberType) for t in buffers)
    reads_more = any(is_buffer(value.type) for inner in op.regions[0].walk() for value in inner.operands)
    has_plain_maps = all(map.is_projected_permutation(allow_zeros=True) for map in op.maps)
    return is_plain and has_plain_maps and bool(op.destinations) and not reads_more


def _long_loops(op: linalg.StructuredOp, access: Access) -> list[int]:
    trips = op.static_trip_counts()
    return [loop for loop in access.map.dim_positions if loop is not None and trips[loop] != 1]


def _reduced_rows(op: linalg.StructuredOp) -> list[int]:
    """The sizes of the outer dimensions, if the op reduces the inner ones of an input."""
    *inputs, output = accesses_of(op)
    kept, trips = _long_loops(op, output), op.static_trip_counts()
    whole = [loops for each in inputs if len(loops := _long_loops(op, each)) == len(trips) - trips.count(1) > len(kept)]
    sizes = [trips[loop] for loop in kept]
    is_small = DYNAMIC != size_product(trips) < _LEAST_STEPS or DYNAMIC != size_product(sizes) < _LEAST_ROWS
    return sizes if whole and whole[0][: len(kept)] == kept and not is_small else []


def _row_loops(op: linalg.StructuredOp, sizes: list[int]) -> list[int] | None:
    loops, trips = _long_loops(op, accesses_of(op)[-1])[: len(sizes)], op.static_trip_counts()
    are_parallel = all(iterators_by_maps(op)[loop] == linalg.PARALLEL for loop in loops)
    is_cut = [trips[loop] for loop in loops] == sizes and not any(index.dim in loops for index in op.index_ops)
    return loops if are_parallel and is_cut else None


def _neighbours(op: Op, *, backwards: bool) -> Iterator[Op]:
    """Without those that an op on buffers can move down past, given that deallocations wait for it."""
    while other := op.previous if backwards else op.next:
        if not (
            isinstance(other, memref.Alloc | memref.Dealloc | cf.Assert)
            or (other.effects() == () and other.results and not other.regions)
        ):
            yield other
        op = other


def _cuts(group: Group) -> Iterator[tuple[linalg.StructuredOp, Value, tuple[int | None, ...]]]:
    """For each use of a buffer, the dimension that each of the row loops runs along."""
    for op, loops in group.items():
        for value, map in accesses_of(op):
            if is_buffer(value.type):
                dims = map.dim_positions
                yield op, value, tuple(dims.index(loop) if loop in dims else None for loop in loops)


def _is_consistent(group: Group, aliases: Aliases) -> bool:
    uses = {(value, dims) for _, value, dims in _cuts(group)}
    written = {value for op in group for value in op.destinations}
    return not any(
        None in dims or any(use != (value, dims) and aliases.may_alias(value, use[0]) for use in uses)
        for value, dims in uses
        if value in written
    )


def _linked(group: Group, anchor: linalg.StructuredOp) -> set[linalg.StructuredOp]:
    """The ops that share whole rows with the anchor, at any remove. Sizes agree, so all have as many rows."""
    uses = [(op, (value, dims)) for op, value, dims in _cuts(group) if None not in dims]
    reached = [anchor]
    for member in reached:
        own = {cut for op, cut in uses if op is member}
        reached += dict.fromkeys(op for op, cut in uses if cut in own and op not in reached)
    return set(reached)


def _gather(anchor: linalg.StructuredOp, sizes: list[int], available: Container[Op], aliases: Aliases) -> Group:
    if (own := _row_loops(anchor, sizes)) is None or not _is_consistent(group := {anchor: own}, aliases):
        return {}
    for backwards in (True, False):
        for op in _neighbours(anchor, backwards=backwards):
            if not (isinstance(op, linalg.StructuredOp) and op in available and (loops := _row_loops(op, sizes))):
                break
            larger = {op: loops} | group if backwards else group | {op: loops}
            if not _is_consistent(larger, aliases):
                break
            group = larger
    while len(linked := _linked(group, anchor)) < len(group):
        ops = list(group)
        before = list(takewhile(linked.__contains__, reversed(ops[: ops.index(anchor)])))
        group = {op: group[op] for op in (*before[::-1], *takewhile(linked.__contains__, ops[ops.index(anchor) :]))}
    return group


def _block_rows(row_count: Mixed, row_length: int) -> int:
    """It divides their number, if a divisor is near."""
    wanted = (
        _BLOCK_ROWS
        if row_length == DYNAMIC
        else min(max(_BLOCK_ROWS, _LEAST_BLOCK // row_length), _MOST_BLOCK // row_length) or 1
    )
    if not isinstance(row_count, int):
        return wanted
    return next((rows for rows in range(wanted, wanted // 2, -1) if row_count % rows == 0), min(wanted, row_count))


def _fuse(group: Group, anchor: linalg.StructuredOp) -> None:
    first, *_, last = group
    b, sources, trips = LoopBuilder.preceding(last), anchor.loop_sources(), anchor.static_trip_counts()
    b.loc = anchor.loc
    *outer, count = [b.size(anchor.operands[sources[loop][0]], sources[loop][1]) for loop in group[anchor]]
    rows = _block_rows(count, size_product([size for loop, size in enumerate(trips) if loop not in group[anchor]]) or 1)
    passed = list(takewhile(lambda op: op is not last, _following(first)))
    starts = b.enter_parallel([*[LoopRange(0, size, 1) for size in outer], LoopRange(0, count, rows)])
    loop = b.current_block.parent
    is_whole = isinstance(count, int) and count % rows == 0
    sizes: list[Mixed] = [*[1] * len(outer), rows if is_whole else b.min(rows, b.sub(count, starts[-1]))]
    views: dict[tuple[Value, tuple[int | None, ...]], Value] = {}
    private, room = [], _STACK_BYTES
    for _, value, dims in _cuts(group):
        if (value, dims) in views:
            continue
        block = _block_type(value, dims, [*[1] * len(outer), rows]) if _is_private(value, group) else None
        if block and (size := block.element_count * element_size(block.element)) <= room:
            room -= size
            private.append(value)
            views[value, dims] = _view(
                b, b.emit(memref.Alloca(block, alignment=CACHE_LINE)), dims, [0] * len(dims), sizes
            )
        else:
            views[value, dims] = _view(b, value, dims, starts, sizes)
    for op, loops in group.items():
        cut = iter([views[value, dims] for _, value, dims in _cuts({op: loops})])
        for position, value in enumerate(op.operands):
            if is_buffer(value.type):
                op.set_operand(position, next(cut))
        op.set_attribute(INDEPENDENT, IntegerAttr(1, I1))
        b.move(op)
    mark_as_kernel(loop)
    assert loop
    b.after(loop)
    for free in passed:
        if isinstance(free, memref.Dealloc):
            b.move(free)
    for value in private:
        for unused in filter(None, (*value.users, value.op)):
            b.erase(unused)


def _following(op: Op) -> Iterator[Op]:
    while op.next:
        yield (op := op.next)


def _is_private(value: Value, group: Group) -> bool:
    """Whether it is written, and nothing else sees it."""
    is_local = isinstance(value.op, memref.Alloc) and value.op.block is next(iter(group)).block
    is_written = any(value in op.destinations for op in group)
    return is_local and is_written and all(user in group or isinstance(user, memref.Dealloc) for user in value.users)


def _block_type(value: Value, dims: Sequence[int | None], sizes: Sequence[int]) -> MemRefType | None:
    type, cut = memref.type_of(value), dict(zip(dims, sizes, strict=True))
    shape = tuple(cut.get(dim, size) for dim, size in enumerate(type.shape))
    return None if DYNAMIC in shape else MemRefType(shape, type.element)


def _view(
    b: LoopBuilder, value: Value, dims: Sequence[int | None], starts: Sequence[Mixed], sizes: Sequence[Mixed]
) -> Value:
    if not any(dim is not None for dim in dims):
        return value
    offsets, extents, rank = (
        dict(zip(dims, starts, strict=True)),
        dict(zip(dims, sizes, strict=True)),
        memref.type_of(value).rank,
    )
    shape = [extents[dim] if dim in extents else b.size(value, dim) for dim in range(rank)]
    return b.emit(memref.SubView.build(value, [offsets.get(dim, 0) for dim in range(rank)], shape, [1] * rank))
