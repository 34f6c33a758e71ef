"""Breaks every vector op down to ops on rows, for code that is to be run.

The patterns are those of `--convert-vector-to-scf` and `--convert-vector-to-llvm`, with a strategy for each op by its
shape, and a few more for what those passes leave.
"""

from __future__ import annotations

import math

from pyopt.conversions.vector import contractions, masks, reshaping, transfers, unrolling
from pyopt.conversions.vector.limits import check_vectors
from pyopt.conversions.vector.permutations import permutations
from pyopt.conversions.vector.pieces import part
from pyopt.conversions.vector.to_scf import elements, printing
from pyopt.conversions.vector.to_scf.parts import ByLoops, ByUnrolling
from pyopt.dialects import memref, vector
from pyopt.dialects.vector.common import dimensions
from pyopt.dialects.vector.rewrites.queries import replace
from pyopt.dialects.vector.transfers import Transfer, transferred_type
from pyopt.ir.core import Op
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.vector.multi_reductions import in_place_patterns

#: A transfer of more rows becomes loops over a buffer.
_MAX_UNROLLED_ROWS = 64
_WITH_LOOPS = (vector.TransferRead, vector.TransferWrite, vector.Print)


def break_into_rows(root: Op) -> None:
    for op in root.find_all(vector.MultiReduction):
        check_vectors(op)
    with_loops = _loop_patterns()
    # The ops in a new loop or branch are met only in the next round.
    while apply_to_ops([op for op in root.walk() if isinstance(op, _WITH_LOOPS)], with_loops, reach="new"):
        pass
    to_rows = PatternSet(
        contractions.any_contraction,
        in_place_patterns(),
        unrolling.patterns,
        unrolling.scans,
        masks.unrolling,
        masks.materialization(),
        reshaping.shape_casts,
        reshaping.TRANSPOSES_BY_STRATEGY["eltwise"],
        reshaping.strided_slices,
    )
    pending = [op for op in root.walk() if op.dialect == "vector" and to_rows.for_class(type(op))]
    apply_to_ops(pending, to_rows, reach="new")


def _holds_parts(op: Transfer) -> bool:
    """Whether each element of the memref is a vector, and a part of the one that is transferred."""
    base, type = op.base.type, transferred_type(op)
    if not isinstance(base, MemRefType) or not isinstance(base.element, VectorType):
        return False
    return base.element.element is type.element and dimensions(base.element) == dimensions(type)[len(op.in_bounds) :]


class _ByElements(ByUnrolling):
    def takes(self, op: Transfer) -> bool:
        return bool(op.in_bounds) and _holds_parts(op) and not transferred_type(op).scalable[0]


def _loop_patterns() -> PatternSet:
    unrolled, looped, by_elements = ByUnrolling(1, False), ByLoops(1, False), _ByElements(1, False)

    def take_apart(op: Transfer, b: Rewriter) -> bool:
        if isinstance(op.parent, vector.Mask):
            return False
        check_vectors(op)
        # A mask is in the order of memory. Without one, strided rows cost less than a transposition.
        if op.mask and any(pattern(op, b) for pattern in permutations.for_class(type(op))):
            return True
        strategy = unrolled if math.prod(transferred_type(op).shape[:-1]) <= _MAX_UNROLLED_ROWS else looped
        return (
            _access_element(op, b) or by_elements.lower(op, b) or strategy.lower(op, b) or elements.strided_row(op, b)
        )

    patterns = PatternSet(printing.patterns, transfers.to_loads_and_stores(), masks.at_the_end)
    patterns(vector.TransferRead, vector.TransferWrite)(take_apart)
    return patterns


def _access_element(op: Transfer, b: Rewriter) -> bool:
    """A transfer along no dimension is a load or a store, whatever the strides."""
    type, element = transferred_type(op), op.base.type.scalar
    if op.in_bounds or op.mask or not isinstance(op.base.type, MemRefType) or element not in (type, type.element):
        return False
    if isinstance(op, vector.TransferWrite):
        return replace(op, memref.Store(op.value if element is type else part(b, op.value), op.base, op.indices), b)
    return replace(op, vector.Broadcast(b.emit(memref.Load(op.base, op.indices)), type), b)
