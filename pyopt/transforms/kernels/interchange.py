"""`--linalg-interchange`: makes the loop that walks through memory in order the innermost one."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg
from pyopt.dialects.linalg.dependences import INDEPENDENT, independent_ops, iterators_by_maps
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.kernels.accesses import uses_loop


@declare_pass("linalg-interchange", title="LinalgInterchange")
def interchange_loops(root: Op) -> None:
    """Make the loop that walks through memory in order the innermost."""
    for op in independent_ops(root):
        if (loop := _better_innermost(op)) is not None:
            _make_innermost(op, loop)


def _jumps(op: linalg.StructuredOp, loop: int) -> int:
    """How many operands a step of `loop` moves through by whole rows."""
    return sum(any(uses_loop(index, loop) for index in map.results[:-1]) for map in op.maps)


def _better_innermost(op: linalg.StructuredOp) -> int | None:
    """Only a parallel loop moves, so each output element still takes its terms in the same order."""
    iterators, trips = iterators_by_maps(op), op.static_trip_counts()
    movable = [loop for loop, iterator in enumerate(iterators) if iterator == linalg.PARALLEL and trips[loop] != 1]
    if not movable:
        return None
    best, last = min(reversed(movable), key=lambda loop: _jumps(op, loop)), len(iterators) - 1
    # On a tie a parallel loop wins, since it can be vectorized without regrouping any sum.
    is_better = _jumps(op, best) < _jumps(op, last) + (iterators[last] != linalg.PARALLEL)
    return best if best != last and is_better else None


def _make_innermost(op: linalg.StructuredOp, loop: int) -> None:
    order = [*(other for other in range(len(op.iterators)) if other != loop), loop]
    generic = with_loop_order(op, order, op.destinations, op.destination_maps)
    generic.set_attribute(INDEPENDENT, op.attributes.get(INDEPENDENT))
    Rewriter.preceding(op).replace_with(op, generic)


def with_loop_order(
    op: linalg.StructuredOp, order: Sequence[int], destinations: Sequence[Value], written: Sequence[AffineMap]
) -> linalg.Generic:
    """An op to replace `op`, whose body it takes. `written` has the destinations' maps, from the old loops."""
    renamed = [AffineDim(order.index(old)) for old in range(len(order))]
    maps = [map.substitute(renamed, (), len(order), 0) for map in (*op.input_maps, *written)]
    iterators = [op.iterators[old] for old in order]
    for index in op.index_ops:
        index.dim = order.index(index.dim)
    return linalg.Generic.build(op.input_values, destinations, maps, iterators, op.regions[0].take())
