"""Tiling: loops over the tiles of an op, around a copy that computes one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyopt.dialects import affine, linalg, memref, scf, tensor
from pyopt.dialects.affine.compose import D0, D1, S0, S1, S2, folded_apply, folded_max, folded_min
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.attributes import PARALLEL
from pyopt.dialects.linalg.generic import is_permutation
from pyopt.interfaces.control_flow import LoopRange
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.tiling import Tile, Tileable, Tiled
from pyopt.ir import registry
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.tiling.models.structured import trip_counts_of
from pyopt.transforms.tiling.parts import copy_into, destinations_for, extended, is_zero, tileable


class TiledNest(NamedTuple):
    #: What works inside the loops.
    tiled: Tiled
    #: From the outermost.
    loops: Sequence[scf.For | scf.Forall]
    #: A value for each result of the op, which is still there.
    results: Sequence[Value]


class Cuts(NamedTuple):
    """How the loops of an op are cut: into tiles of these sizes, or into so many tiles. A 0 leaves a loop whole."""

    sizes: Sequence[Mixed] = ()
    threads: Sequence[Mixed] = ()
    #: The loops in the order in which they nest; those that it leaves out follow.
    order: Sequence[int] = ()
    #: Whether the tiles run at once, in one `scf.forall`, with this mapping.
    is_parallel: bool = False
    mapping: tuple[Attribute, ...] | None = None

    @property
    def loops(self) -> list[int]:
        """Those that are cut, from the outermost."""
        given = self.threads or self.sizes
        order = [*self.order, *range(len(self.order), len(given))]
        return [loop for loop in order if loop < len(given) and not is_zero(given[loop])]


#: Emits the work of one tile, given the loop variables and the tensors so far. Gives it, and where each value goes.
TileBody = Callable[[Tile, Sequence[Value], Sequence[Value]], tuple[Tiled, Sequence[Tile]]]


def why_not_cut(model: Tileable[Op], cuts: Cuts) -> Declined | None:
    count = len(model.iterators)
    if len(cuts.order) > count or not is_permutation(cuts.order):
        return Declined("the interchange is not a permutation of its loops")
    if any((known_integer(entry) or 0) < 0 for entry in (*cuts.sizes, *cuts.threads)):
        return Declined("a tile size or a number of threads is negative")
    if any(loop >= count for loop in cuts.loops):
        return Declined(f"it has only {count} loops")
    problem = model.why_not_tiled(cuts.loops)
    return Declined(problem) if problem else None


def tile(op: Op, b: Rewriter, cuts: Cuts) -> TiledNest | Declined:
    """Replace `op` with loops over its tiles."""
    nest = tile_beside(op, b, cuts)
    if not isinstance(nest, Declined):
        b.replace(op, nest.results)
    return nest


def tile_beside(op: Op, b: Rewriter, cuts: Cuts) -> TiledNest | Declined:
    """Build the loops where `b` stands, which is after `op`, and leave `op` as it is."""
    if isinstance(model := tileable(op), Declined):
        return model
    if refusal := why_not_cut(model, cuts):
        return refusal
    counts = model.trip_counts(b)
    cuts = with_sizes(b, cuts, counts)
    _warn_of_races(op, model.iterators, cuts)

    def body(tile: Tile, variables: Sequence[Value], tensors: Sequence[Value]) -> tuple[Tiled, Sequence[Tile]]:
        copy = copy_into(b, op, tensors)
        tiled = type(model)(copy).tiled(b, tile)
        assert not isinstance(tiled, str), "why_not_tiled had no objection"
        b.erase(copy)
        return tiled, [model.result_tile(b, result.index, tile) for result in op.results]

    destinations = destinations_for(b, op)
    if not cuts.loops:
        copy = b.clone(op)
        return TiledNest(Tiled([copy], copy.results), [], copy.results)
    return build_nest(b, counts, cuts, destinations, body)


def with_sizes(b: Builder, cuts: Cuts, counts: Sequence[Mixed]) -> Cuts:
    """With a size for each loop, which numbers of threads decide if there are any."""
    if not cuts.threads:
        return cuts._replace(sizes=extended(cuts.sizes, len(counts)))
    threads = extended(cuts.threads, len(counts))
    sizes = [
        0 if is_zero(share) else folded_apply(b, (S1 - S0).ceildiv(S2), [0, count, share])
        for count, share in zip(counts, threads, strict=True)
    ]
    return cuts._replace(sizes=sizes, threads=threads)


def _warn_of_races(op: Op, iterators: Sequence[str], cuts: Cuts) -> None:
    for loop in sorted(cuts.loops) if cuts.is_parallel else ():
        if iterators[loop] != PARALLEL and not (cuts.threads and known_integer(cuts.threads[loop]) == 1):
            report(Diagnostic("warning", op.loc, f"tiling is not thread safe at axis #{loop}"))


def build_nest(b: Rewriter, counts: Sequence[Mixed], cuts: Cuts, inits: Sequence[Value], body: TileBody) -> TiledNest:
    """Afterwards `b` stands behind the loops."""
    loops = _enter_forall(b, counts, cuts, inits) if cuts.is_parallel else _enter_fors(b, counts, cuts, inits)
    variables, tensors = [each for loop in loops for each in loop.induction_variables], loops[-1].iter_args
    offsets: list[Mixed] = [0] * len(counts)
    sizes = list(counts)
    for loop, variable in zip(cuts.loops, variables, strict=True):
        if cuts.threads:
            offsets[loop], sizes[loop] = _share_of(b, variable, cuts.threads[loop], cuts.sizes[loop], counts[loop])
        else:
            offsets[loop], sizes[loop] = variable, _bounded_size(b, variable, cuts.sizes[loop], counts[loop])
    tiled, places = body(Tile(offsets, sizes), variables, tensors)
    updates = [(value, whole, place.slice) for value, whole, place in zip(tiled.values, tensors, places, strict=True)]
    if isinstance(loops[0], scf.Forall):
        b.at_end(loops[0].in_parallel.body.entry)
        for update in updates:
            b.insert(tensor.ParallelInsertSlice.build(*update))
    elif updates:
        yielded: Sequence[Value] = [b.emit(tensor.InsertSlice.build(*update)) for update in updates]
        for each in reversed(loops):
            b.at_end(each.body.entry)
            b.insert(scf.Yield(yielded))
            yielded = each.results
    b.after(loops[0])
    return TiledNest(tiled, loops, loops[0].results)


def _enter_fors(
    b: Builder, counts: Sequence[Mixed], cuts: Cuts, inits: Sequence[Value]
) -> Sequence[scf.For | scf.Forall]:
    lowers = [index_value(b, 0) for _ in cuts.loops]
    uppers = [index_value(b, counts[loop]) for loop in cuts.loops]
    steps = [index_value(b, cuts.sizes[loop]) for loop in cuts.loops]
    loops = []
    for lower, upper, step in zip(lowers, uppers, steps, strict=True):
        loops.append(loop := b.insert(scf.For.build(lower, upper, step, inits)))
        b.at_start(loop.body.entry)
        inits = loop.iter_args
    return loops


def _enter_forall(
    b: Builder, counts: Sequence[Mixed], cuts: Cuts, inits: Sequence[Value]
) -> Sequence[scf.For | scf.Forall]:
    ranges = [
        LoopRange(0, cuts.threads[loop], 1) if cuts.threads else LoopRange(0, counts[loop], cuts.sizes[loop])
        for loop in cuts.loops
    ]
    loop = b.insert(scf.Forall.build(ranges, inits, cuts.mapping))
    b.at_start(loop.body.entry)
    return [loop]


def _bounded_size(b: Builder, offset: Value, size: Mixed, count: Mixed) -> Mixed:
    """The last tile may be smaller."""
    known_size, known_count = known_integer(size), known_integer(count)
    if known_size == 1 or (known_size and known_count is not None and known_count % known_size == 0):
        return size
    return folded_min(b, [offset, index_value(b, count), size], AffineMap(1, 2, (S0 - D0, S1)))


def _share_of(b: Builder, thread: Value, threads: Mixed, size: Mixed, count: Mixed) -> tuple[Mixed, Mixed]:
    """The offset and size of one thread's tile. The last threads may have less to do, or nothing."""
    offset = folded_apply(b, D0 + D1 * S0, [0, thread, size])
    share = size
    if not is_zero(folded_apply(b, S1 - (D0 + D1 * S0), [0, threads, size, count])):
        share = folded_min(b, [folded_apply(b, S0 - D0, [offset, count]), size])
    known = [known_integer(each) for each in (size, threads, count)]
    if known[0] is None or known[1] is None or known[2] is None or known[0] * (known[1] - 1) >= known[2]:
        share = folded_max(b, [0, share])
    return offset, share


def normalize_forall(loop: scf.Forall, b: Rewriter) -> scf.Forall:
    """Let it count from 0 in steps of 1."""
    if all(is_zero(lower) and known_integer(step) == 1 for lower, _, step in loop.ranges):
        return loop
    b.before(loop)
    ranges = [LoopRange(0, folded_apply(b, (S1 - S0).ceildiv(S2), each), 1) for each in loop.ranges]
    normal = b.insert(scf.Forall.build(ranges, loop.inits, loop.mapping))
    b.erase(normal.in_parallel)
    b.at_start(normal.body.entry)
    variables = [
        index_value(b, folded_apply(b, S0 + D0 * S1, [variable, lower, step]))
        for variable, (lower, _, step) in zip(normal.induction_variables, loop.ranges, strict=True)
    ]
    b.merge_blocks(loop.body.entry, normal.body.entry, [*variables, *normal.iter_args])
    b.replace(loop, normal.results)
    return normal


def to_scalar_loops(op: linalg.StructuredOp, b: Rewriter) -> list[scf.For] | Declined:
    """One `scf.for` for each of its loops, around loads, its body and stores."""
    if op.results:
        return Declined("it works on tensors; bufferize it first")
    loops = []
    for count in trip_counts_of(b, op):
        loops.append(b.insert(scf.For.build(index_value(b, 0), index_value(b, count), index_value(b, 1))))
        b.at_start(loops[-1].body.entry)
    variables = [loop.induction_variable for loop in loops]

    def indices(map: AffineMap) -> list[Value]:
        return [b.emit(affine.Apply(map.replace(results=(index,)), variables)) for index in map.results]

    copies: CloneMap = {index.result: variables[index.dim] for index in op.index_ops}
    for argument, value, map in zip(op.payload.arguments, op.operands, op.maps, strict=True):
        if argument.uses:
            copies[argument] = b.emit(memref.Load(value, indices(map))) if is_buffer(value.type) else value
    for inner in op.payload.without_terminator():
        if not isinstance(inner, linalg.Index):
            b.clone(inner, copies)
    for value, buffer, map in zip(op.yielded, op.destinations, op.destination_maps, strict=True):
        b.insert(memref.Store(copies.get(value, value), buffer, indices(map)))
    b.erase(op)
    return loops


def clean_up_patterns() -> PatternSet:
    """The canonical patterns of the ops that tiling makes."""
    indexing = affine.Apply, affine.For, affine.Min, affine.Max, scf.For, scf.Parallel
    slicing = (
        memref.SubView,
        memref.View,
        tensor.Cast,
        tensor.Empty,
        tensor.ExtractSlice,
        tensor.InsertSlice,
        tensor.Pad,
    )
    structured = [op_class for op_class in registry.ops_of("linalg") if issubclass(op_class, linalg.StructuredOp)]
    return canonical_patterns_of(*indexing, *slicing, *structured)
