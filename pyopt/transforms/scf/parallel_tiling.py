"""`--scf-parallel-loop-tiling`: an innermost parallel loop becomes a loop over tiles around a loop over one tile."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, repeat

from pyopt.dialects import affine, arith, scf
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.affine.map import AffineMap, affine_dims
from pyopt.ir.attributes import TRUE
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter

_FULL, _END, _START = affine_dims(3)
_TILE_EXTENT = AffineMap(3, 0, (_FULL, _END - _START))


@declare_pass("scf-parallel-loop-tiling", title="SCFParallelLoopTiling")
def tile_parallel_loops(
    root: Op,
    *,
    parallel_loop_tile_sizes: Sequence[int] = option(
        (), "Iterations in a tile, for each dimension; 1 if missing", item=int
    ),
    no_min_max_bounds: bool = option(False, "Guard a partial tile with scf.if instead of cutting it short"),
) -> None:
    """Tile innermost parallel loops."""
    if any(size < 1 for size in parallel_loop_tile_sizes):
        raise root.plain_error(f"tile size cannot be {min(parallel_loop_tile_sizes)}")
    loops = root.find_all(scf.Parallel)
    outer = {loop.enclosing(scf.Parallel) for loop in loops}
    for loop in loops:
        if loop not in outer and not loop.outputs:
            _tile(loop, parallel_loop_tile_sizes, guarded=no_min_max_bounds)


def _tile(op: scf.Parallel, tile_sizes: Sequence[int], *, guarded: bool) -> None:
    """Missing sizes are 1. A last, partial tile is cut short or, if `guarded`, runs in full under a condition."""
    r = Rewriter.preceding(op)
    sizes = [size for size, _ in zip(chain(tile_sizes, repeat(1)), op.steps, strict=False)]
    zero, factors = index_value(r, 0), [index_value(r, size) for size in sizes]
    tile_steps = [r.emit(arith.MulI(step, factor)) for step, factor in zip(op.steps, factors, strict=True)]
    outer = r.insert(scf.Parallel.build(op.lower_bounds, op.upper_bounds, tile_steps))
    r.at_start(outer.body.entry)
    partial = [not _divides_evenly(op, dim, size) for dim, size in enumerate(sizes)]
    extents = [
        r.emit(affine.Min(_TILE_EXTENT, inputs)) if is_partial and not guarded else inputs[0]
        for is_partial, *inputs in zip(partial, tile_steps, op.upper_bounds, outer.induction_variables, strict=True)
    ]
    inner = r.insert(scf.Parallel.build([zero] * len(sizes), extents, op.steps))
    r.at_start(inner.body.entry)
    pairs = zip(inner.induction_variables, outer.induction_variables, strict=True)
    indices = [r.emit(arith.AddI(within, start)) for within, start in pairs]
    end = inner.body.entry.terminator
    if guarded and any(partial):
        end = r.insert(scf.If.build(_is_in_bounds(r, outer, inner))).then_region.entry.terminator
    r.erase(op.reduce)
    r.inline_block(op.body.entry, end, indices)
    r.erase(op)


def _divides_evenly(op: scf.Parallel, dim: int, size: int) -> bool:
    lower, upper, step = (constant_integer(part[dim]) for part in (op.lower_bounds, op.upper_bounds, op.steps))
    return lower is not None and upper is not None and step is not None and (lower - upper) // step % size == 0


def _is_in_bounds(r: Rewriter, outer: scf.Parallel, inner: scf.Parallel) -> Value:
    inside = r.emit(arith.Constant(TRUE))
    for dim, (within, start) in enumerate(zip(inner.induction_variables, outer.induction_variables, strict=True)):
        # The product by 1 and the unsigned test are MLIR's text, kept wherever they are right.
        step, lower = inner.steps[dim], constant_integer(outer.lower_bounds[dim])
        offset = r.emit(arith.MulI(within, step)) if constant_integer(step) == 1 else within
        index, predicate = r.emit(arith.AddI(offset, start)), "slt" if lower is None or lower < 0 else "ult"
        inside = r.emit(arith.AndI(inside, r.emit(arith.CmpI(predicate, index, outer.upper_bounds[dim]))))
    return inside
