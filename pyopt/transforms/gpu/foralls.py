"""Each iteration of an `scf.forall` becomes the work of a block, warp or thread, as its `mapping` says.

The reasons for declining are in MLIR's words.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

from pyopt.dialects import arith, gpu, math, scf
from pyopt.dialects.affine.compose import D0, D1, D2, composed_apply, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.mixed import known_integer
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.core import Value
from pyopt.ir.diagnostics import report
from pyopt.ir.shaped import contiguous_strides
from pyopt.ir.types import I64, INDEX
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter

_WARPS_IN_GROUP, _MASK_BITS = 4, 64
_AMONG_THREADS = gpu.WarpgroupMappingAttr | gpu.WarpMappingAttr | gpu.ThreadMappingAttr | gpu.LaneMappingAttr
_TOO_FEW = Declined(
    "Trying to map to fewer GPU threads than loop iterations but overprovisioning is not yet supported. "
    "Try additional tiling before mapping or map to more threads."
)


class _Processors(NamedTuple):
    """Blocks or threads, of which `together` in a row take one iteration."""

    coordinate: type[gpu.AxisCoordinate]
    counts: Sequence[int]
    together: int = 1
    #: Where the iterations go to the lanes of each warp, how many it has.
    lanes: int | None = None


class _Assignment(NamedTuple):
    """A processor's iteration along each axis, and the conditions under which it has one."""

    indices: Sequence[Value]
    conditions: Sequence[Value]


def _mappings(loop: scf.Forall) -> list[gpu.ProcessorMapping]:
    return [each for each in loop.mapping or () if isinstance(each, gpu.ProcessorMapping)]


def _mask(loop: scf.Forall) -> int | None:
    return next((each.mask for each in loop.mapping or () if isinstance(each, gpu.MappingMaskAttr)), None)


def _extents(loop: scf.Forall) -> list[int]:
    """Along each axis, up to the last that it uses; 1 along one that no loop takes."""
    known = {
        mapping.relative_index: max(known_integer(bounds.upper) or 0, 0)
        for mapping, bounds in zip(_mappings(loop), loop.ranges, strict=True)
    }
    return [known.get(axis, 1) for axis in range(max(known) + 1 if _mappings(loop)[0].is_linear else len(gpu.AXES))]


def why_not_mappable(loop: scf.Forall, *, to_blocks: bool) -> Declined | None:
    mappings, kind = _mappings(loop), "'block'" if to_blocks else "'thread' or 'warp'"
    is_right_kind = mappings and isinstance(mappings[0], gpu.BlockMappingAttr if to_blocks else _AMONG_THREADS)
    is_linear = [each.is_linear for each in mappings]
    is_normal = all((known_integer(each.lower), known_integer(each.step)) == (0, 1) for each in loop.ranges)
    problems = {
        "scf.forall op requires a mapping attribute": not loop.mapping,
        "cannot mix different mapping types, use nesting": len(set(map(type, mappings))) > 1,
        f"scf.forall op requires a mapping attribute of kind {kind}": not is_right_kind or len(mappings) != loop.rank,
        "duplicate attribute, cannot map different loops to the same mapping id": len({*mappings}) < len(mappings),
        "cannot mix linear and non-linear mapping modes": len({*is_linear}) > 1,
        "device masking is only available in linear mapping mode": _mask(loop) is not None and not all(is_linear),
        "unsupported non-normalized loops": not is_normal,
        "only bufferized scf.forall can be mapped": bool(loop.outputs),
        "requires statically sized, normalized forall op": any(
            known_integer(each.upper) is None for each in loop.ranges
        ),
    }
    return next((Declined(reason) for reason, applies in problems.items() if applies), None)


def grid_for(loop: scf.Forall) -> tuple[int, int, int]:
    """The blocks that it just fills."""
    x, y, *others = *_extents(loop), 1
    return x, y, prod(others)


def move_into_launch(loop: scf.Forall, b: Rewriter) -> tuple[gpu.Launch, scf.Forall]:
    """The launch has one block of one thread."""
    b.before(loop)
    ones = [b.emit(arith.Constant.index(1))] * 3
    launch = b.insert(gpu.Launch.build(ones, ones))
    b.at_start(launch.body.entry)
    copy = b.clone(loop)
    b.erase(loop)
    return launch, copy


def resize(launch: gpu.Launch, b: Rewriter, noun: str, sizes: Sequence[int]) -> None:
    b.after_value(launch.block_x)
    b.loc = launch.block_x.loc
    with b.modifying(launch):
        launch.set_sizes(noun, [b.emit(arith.Constant.index(size)) for size in sizes])


def _below(b: Rewriter, index: Value, needed: int, available: int) -> list[Value]:
    return [b.emit(arith.CmpI("ult", index, b.emit(arith.Constant.index(needed))))] if needed < available else []


def _by_axes(b: Rewriter, processors: _Processors, extents: Sequence[int]) -> _Assignment | Declined:
    needed = extents[0] * processors.together, *extents[1:]
    if any(need > count for need, count in zip(needed, processors.counts, strict=True)):
        return _TOO_FEW
    ids = [b.emit(processors.coordinate(axis)) for axis in gpu.AXES]
    first = index_value(b, folded_apply(b, D0 // processors.together, ids[:1]))
    conditions = [each for axis in zip(ids, needed, processors.counts, strict=True) for each in _below(b, *axis)]
    return _Assignment([first, *ids[1:]], conditions)


def _number(b: Rewriter, processors: _Processors) -> Value:
    """That of this one among all, with x the fastest."""
    width, height, _ = processors.counts
    ids = [b.emit(processors.coordinate(axis)) for axis in gpu.AXES]
    return index_value(b, folded_apply(b, D0 + D1 * width + D2 * (width * height), ids))


def _delinearized(b: Rewriter, number: Value, extents: Sequence[int]) -> list[Value]:
    rest: AffineExpr = D0
    indices = []
    for stride in contiguous_strides([max(extent, 1) for extent in reversed(extents)]):
        indices.append(rest // stride)
        rest %= stride
    return [composed_apply(b, index, [number]) for index in reversed(indices)]


def _in_a_row(b: Rewriter, processors: _Processors, extents: Sequence[int]) -> _Assignment | Declined:
    needed, available = prod(extents) * processors.together, prod(processors.counts)
    if needed > min(available, processors.lanes or available):
        return _TOO_FEW
    number = _number(b, processors)
    own = index_value(
        b, folded_apply(b, D0 % processors.lanes if processors.lanes else D0 // processors.together, [number])
    )
    indices = _delinearized(b, own, extents)
    return _Assignment(indices, _below(b, own if processors.lanes else number, needed, available))


def _under_mask(b: Rewriter, processors: _Processors, extents: Sequence[int], mask: int) -> _Assignment | Declined:
    """The Nth iteration goes to the processor of the Nth bit that is set."""

    def word(number: int) -> Value:
        return b.emit(arith.Constant.of(number, I64))

    count, remainder = divmod(prod(processors.counts), processors.together)
    if count + bool(remainder) > _MASK_BITS:
        return Declined(f"mask representation too short to capture all physical ids: {_MASK_BITS}")
    place = index_value(b, folded_apply(b, D0 // processors.together, [_number(b, processors)]))
    place = b.emit(arith.IndexCastUI(place, I64))
    bits, one = word(mask), word(1)
    earlier = b.emit(arith.AndI(bits, b.emit(arith.SubI(b.emit(arith.ShLI(one, place)), one))))
    own = b.emit(arith.IndexCastUI(b.emit(math.CtPop(earlier)), INDEX))
    indices = _delinearized(b, own, extents)
    own_bit = b.emit(arith.AndI(word(mask), b.emit(arith.ShLI(word(1), place))))
    is_chosen = b.emit(arith.CmpI("ne", own_bit, word(0)))
    return _Assignment(indices, [is_chosen, *_below(b, own, prod(extents), _chosen_count(processors, mask))])


def _chosen_count(processors: _Processors, mask: int) -> int:
    return (mask % (1 << -(-prod(processors.counts) // processors.together))).bit_count()


def _distribute(loop: scf.Forall, b: Rewriter, processors: _Processors) -> Declined | None:
    """Replaces `loop` by ops where `b` stands."""
    b.loc, extents, mask = loop.loc, _extents(loop), _mask(loop)
    if mask is not None and not processors.lanes:
        assignment = _under_mask(b, processors, extents, mask)
        if not isinstance(assignment, Declined) and (chosen := _chosen_count(processors, mask)) < prod(extents):
            report(loop.warning(f"only {chosen} of its {prod(extents)} iterations run, one for each bit of the mask"))
    elif mask is not None:
        assignment = Declined("a mapping to lanes cannot have a mask")
    else:
        assignment = (_in_a_row if _mappings(loop)[0].is_linear or processors.lanes else _by_axes)(
            b, processors, extents
        )
    if isinstance(assignment, Declined):
        return assignment
    following = b.following
    if assignment.conditions:
        condition = reduce(lambda both, each: b.emit(arith.AndI(both, each)), assignment.conditions)
        following = b.insert(scf.If.build(condition)).then_region.entry.terminator
    assert following
    b.erase(loop.in_parallel)
    b.inline_block(loop.body.entry, following, [assignment.indices[each.relative_index] for each in _mappings(loop)])
    b.erase(loop)
    return None


def map_to_blocks(loop: scf.Forall, b: Rewriter, grid: Sequence[int]) -> Declined | None:
    assert loop.block
    b.at_start(loop.block)
    b.loc = loop.loc
    # MLIR leaves one here.
    b.emit(arith.Constant.index(0))
    b.before(loop)
    return _distribute(loop, b, _Processors(gpu.BlockId, grid))


def _threads_for(loop: scf.Forall, block: Sequence[int], warp_size: int) -> _Processors | Declined:
    mapping = _mappings(loop)[0]
    together = {gpu.WarpgroupMappingAttr: _WARPS_IN_GROUP * warp_size, gpu.WarpMappingAttr: warp_size}.get(
        type(mapping), 1
    )
    if not mapping.is_linear and block[0] % together:
        return Declined(f"3-D mapping: size of threadIdx.x must be a multiple of {together}")
    if (needed := prod(_extents(loop)) * together) > prod(block):
        resources = f"the number of required parallel resources (blocks or threads) {needed}"
        return Declined(f"{resources} overflows the number of available resources {prod(block)}")
    return _Processors(gpu.ThreadId, block, together, warp_size if isinstance(mapping, gpu.LaneMappingAttr) else None)


def map_to_threads(
    launch: gpu.Launch, b: Rewriter, block: Sequence[int], warp_size: int, *, synchronizes: bool
) -> Declined | None:
    """Each loop in it, from the inside out. With `synchronizes`, a barrier follows each."""
    b.at_start(launch.body.entry)
    b.loc = launch.loc
    zero = b.emit(arith.Constant.index(0))
    for loop in [op for op in launch.walk(post_order=True) if isinstance(op, scf.Forall)]:
        threads = why_not_mappable(loop, to_blocks=False) or _threads_for(loop, block, warp_size)
        if isinstance(threads, Declined):
            return threads
        b.after(loop)
        if problem := _distribute(loop, b, threads):
            return problem
        if synchronizes:
            b.insert(gpu.Barrier())
    for thread in launch.find_all(gpu.ThreadId):
        if block[thread.axis] == 1:
            b.replace_uses(thread.results[0], zero)
    return None
