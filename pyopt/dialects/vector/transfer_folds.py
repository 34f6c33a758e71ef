"""Folds of vector transfers."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.common import dimensions, vector_type
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.reassociation import shaped_type
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds


@folds(vector.TransferRead, vector.TransferWrite)
def known_bounds(op: vector.TransferRead | vector.TransferWrite, constants: Constants) -> Folded:
    """transfer(x[constant])  ->  transfer(x[constant]) {in_bounds}, along each dimension where it fits"""
    moved = vector_type(op.result if isinstance(op, vector.TransferRead) else op.value)
    shape, known = shaped_type(op.base).shape, {}
    for position, (dim, (size, is_scalable)) in enumerate(
        zip(op.permutation_map.dim_positions, dimensions(moved), strict=False)
    ):
        if dim is not None:
            start = constant_integer(op.indices[dim])
            fits = start is not None and shape[dim] != DYNAMIC and 0 <= start <= shape[dim] - size and not is_scalable
            known[position] = op.in_bounds[position] or fits
    # A broadcast dimension is in bounds once all others are.
    in_bounds = tuple(
        [known.get(position, given or all(known.values())) for position, given in enumerate(op.in_bounds)]
    )
    if in_bounds == op.in_bounds:
        return None
    op.in_bounds = in_bounds
    return IN_PLACE
