"""What a transfer's map transposes or broadcasts becomes an op of its own."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import vector
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_type, vector_with
from pyopt.dialects.vector.rewrites.queries import replace
from pyopt.dialects.vector.transfers import Transfer
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Value
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

permutations = PatternSet()


def _is_open(op: Transfer) -> bool:
    return bool(op.in_bounds) and not isinstance(op.parent, vector.Mask) and not dimensions(op.base.type.scalar)


def _minor_places(op: Transfer) -> list[int] | None:
    """Where each dimension of the vector goes so that they run along the last ones of the base, in order."""
    dims = op.permutation_map.dim_positions
    skipped = len(op.indices) - len(dims)
    taken = [dim - skipped for dim in dims if dim is not None]
    if any(place < 0 for place in taken):
        return None
    free = (place for place in range(len(dims)) if place not in taken)
    return [next(free) if dim is None else dim - skipped for dim in dims]


def _ascending_places(dims: Sequence[int | None]) -> list[int]:
    """Those that sort the dimensions and leave the broadcast ones where they are."""
    slots = [place for place, dim in enumerate(dims) if dim is not None]
    ascending = sorted(dim for dim in dims if dim is not None)
    return [place if dim is None else slots[ascending.index(dim)] for place, dim in enumerate(dims)]


def _read_of_dimensions(b: Rewriter, op: vector.TransferRead, chosen: Sequence[int]) -> Value:
    map, dims = op.permutation_map, dimensions(op.result.type)
    type = vector_with([dims[dim] for dim in chosen], op.result.type.scalar)
    new_map = AffineMap(map.dim_count, 0, tuple(map.results[dim] for dim in chosen))
    in_bounds = tuple(op.in_bounds[dim] for dim in chosen)
    return b.emit(vector.TransferRead(op.base, op.indices, op.padding, new_map, in_bounds, type, op.mask))


@permutations(vector.TransferRead)
def read_in_order(op: vector.TransferRead, b: Rewriter) -> bool:
    places = _minor_places(op)
    if places is None and op.mask:
        # The mask is in the order of memory, and is taken apart together with the vector.
        places = _ascending_places(op.permutation_map.dim_positions)
    if not _is_open(op) or places is None or places == sorted(places):
        return False
    read = _read_of_dimensions(b, op, [places.index(place) for place in range(len(places))])
    return replace(op, vector.Transpose.build(read, places), b)


@permutations(vector.TransferRead)
def read_before_broadcasting(op: vector.TransferRead, b: Rewriter) -> bool:
    dims = op.permutation_map.dim_positions
    first = next((place for place, dim in enumerate(dims) if dim is not None), len(dims))
    is_minor = all(dim in (None, len(op.indices) - len(dims) + place) for place, dim in enumerate(dims))
    if not (_is_open(op) and first and is_minor) or (op.mask and first == len(dims)):
        return False
    return replace(op, vector.Broadcast(_read_of_dimensions(b, op, range(first, len(dims))), op.result.type), b)


def _write(op: vector.TransferWrite, value: Value, dims: Sequence[int], mask: Value | None) -> vector.TransferWrite:
    """A dimension that `op` does not run along is in bounds."""
    stated = dict(zip(op.permutation_map.dim_positions, op.in_bounds, strict=True))
    map, in_bounds = AffineMap.selecting(dims, len(op.indices)), tuple(stated.get(dim, True) for dim in dims)
    return vector.TransferWrite(value, op.base, op.indices, map, in_bounds, op.result.type if op.result else None, mask)


def _with_leading_ones(b: Rewriter, value: Value, count: int) -> Value:
    type = vector_type(value)
    return b.emit(vector.Broadcast(value, vector_with([UNIT_DIM] * count + dimensions(type), type.element)))


@permutations(vector.TransferWrite)
def write_in_order(op: vector.TransferWrite, b: Rewriter) -> bool:
    if not _is_open(op):
        return False
    dims = [dim for dim in op.permutation_map.dim_positions if dim is not None]
    minor = list(range(min(dims), len(op.indices)))
    if dims == minor:
        return False
    if missing := [dim for dim in minor if dim not in dims]:
        value, mask = _with_leading_ones(b, op.value, len(missing)), None
        if op.mask:
            order = [(missing + sorted(dims)).index(dim) for dim in minor]
            mask = b.emit(vector.Transpose.build(_with_leading_ones(b, op.mask, len(missing)), order))
        return replace(op, _write(op, value, missing + dims, mask), b)
    value = b.emit(vector.Transpose.build(op.value, [dims.index(dim) for dim in minor]))
    return replace(op, _write(op, value, minor, op.mask), b)
