"""Folds and patterns of vector transfers."""

from __future__ import annotations

from pyopt.dialects import tensor, vector
from pyopt.dialects.memref.folds import bypass_casts
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_type, vector_with
from pyopt.dialects.vector.rewrites import queries as q
from pyopt.dialects.vector.transfers import Transfer, moved_by, transferred_type
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.reassociation import shaped_type
from pyopt.interfaces.slices import Slice, fold_constants
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


def is_masked(op: Transfer) -> bool:
    return op.mask is not None or isinstance(op.parent, vector.Mask)


def is_same_place(first: Transfer, second: Transfer) -> bool:
    """Whether both move the same elements of whatever they access, in the same arrangement."""
    return (first.indices, first.permutation_map, moved_by(first).type) == (
        second.indices,
        second.permutation_map,
        moved_by(second).type,
    )


def are_disjoint(first: Transfer, second: Transfer) -> bool:
    """Whether their constant indices show that they move different elements."""
    if moved_by(first).type is not moved_by(second).type or first.permutation_map is not second.permutation_map:
        return False
    extents = dict(zip(first.permutation_map.dim_positions, dimensions(moved_by(first).type), strict=False))
    for dim, starts in enumerate(
        zip(map(constant_integer, first.indices), map(constant_integer, second.indices), strict=True)
    ):
        (one, other), (size, is_scalable) = starts, extents.get(dim, UNIT_DIM)
        if one is not None and other is not None and abs(one - other) >= size and not is_scalable:
            return True
    return False


@folds(vector.TransferRead)
def read(op: vector.TransferRead, constants: Constants) -> Folded:
    """read(write(v, t, i), i)  ->  v"""
    written = None if is_masked(op) else op.base.defined_by(vector.TransferWrite)
    while written and not is_masked(written):
        if is_same_place(written, op) and all(written.in_bounds):
            return written.value
        written = written.base.defined_by(vector.TransferWrite) if are_disjoint(written, op) else None
    return _known_bounds(op) or _without_full_mask(op) or bypass_casts(op) or _without_tensor_cast(op)


@folds(vector.TransferWrite)
def write(op: vector.TransferWrite, constants: Constants) -> Folded:
    """write(read(t, i), t, i)  ->  t,  and a tensor written whole with another's elements is that one"""
    taken = op.value.defined_by(vector.TransferRead)
    if op.results and taken and not (is_masked(op) or is_masked(taken)) and is_same_place(taken, op):
        is_whole = op.permutation_map.is_identity and q.shape_of(op.value) == shaped_type(op.base).shape
        is_copy = is_whole and all((*op.in_bounds, *taken.in_bounds)) and taken.base.type is op.base.type
        if taken.base is op.base or (is_copy and op.indices and not vector_type(op.value).is_scalable):
            return taken.base
    return _known_bounds(op) or _without_full_mask(op) or bypass_casts(op)


def _without_full_mask(op: Transfer) -> Folded:
    if op.mask is None or q.mask_state(op.mask) != "all":
        return None
    op.mask = None
    return IN_PLACE


def _without_tensor_cast(op: vector.TransferRead) -> Folded:
    """One that only forgets sizes."""
    cast = op.base.defined_by(tensor.Cast)
    if not (cast and isinstance(cast.source.type, TensorType)):
        return None
    if any(
        own == DYNAMIC != given for own, given in zip(cast.source.type.shape, shaped_type(op.base).shape, strict=True)
    ):
        return None
    op.base = cast.source
    return IN_PLACE


@canonical(vector.TransferRead)
def read_rearranged(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """read(write(v, t, i), i)  ->  transpose(broadcast(v)),  where it reads the same elements in another arrangement"""
    written = op.base.defined_by(vector.TransferWrite)
    if written is None or is_masked(op) or is_masked(written) or op.indices != written.indices:
        return False
    own, theirs = (each.permutation_map.dim_positions for each in (op, written))
    sizes = [
        dict(zip(dims, dimensions(moved_by(each).type), strict=True)) for dims, each in ((own, op), (theirs, written))
    ]
    sizes[0].pop(None, None)
    if sizes[0] != sizes[1] or not all((*op.in_bounds, *written.in_bounds)):
        return False
    repeated = [position for position, dim in enumerate(own) if dim is None]
    order = [
        repeated.index(position) if dim is None else len(repeated) + theirs.index(dim)
        for position, dim in enumerate(own)
    ]
    dims = dimensions(op.result.type)
    wide = vector_with([dims[order.index(position)] for position in range(len(order))], op.result.type.scalar)
    broadcast = rewriter.emit(vector.Broadcast(written.value, wide))
    return q.replace(op, vector.Transpose(broadcast, op.result.type, tuple(order)), rewriter)


@canonical(vector.TransferWrite)
def overwritten(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """write(w, write(v, t, i), i)  ->  write(w, t, i)"""
    later = op
    while (earlier := later.base.defined_by(vector.TransferWrite)) and not isinstance(op.parent, vector.Mask):
        if is_same_place(earlier, op) and earlier.mask is op.mask:
            with rewriter.modifying(later):
                later.base = earlier.base
            return True
        if not (are_disjoint(earlier, op) and earlier.results[0].has_one_use):
            break
        later = earlier
    return False


@canonical(vector.TransferWrite)
def write_into_its_place(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """insert_slice(slice(write(v, empty)), t)  ->  insert_slice(write(v, slice(t)), t),  which bufferizes in place"""
    if not (
        op.results and op.results[0].has_one_use and isinstance(taken := op.results[0].users[0], tensor.ExtractSlice)
    ):
        return False
    if not (taken.result.has_one_use and isinstance(put := taken.result.users[0], tensor.InsertSlice)):
        return False
    dims, shape = op.permutation_map.dim_positions, shaped_type(op.base).shape
    is_whole = (
        not is_masked(op)
        and len(dims) == len(shape)
        and q.shape_of(op.value) == tuple([shape[dim or 0] for dim in dims])
    )
    starts = (*map(constant_integer, op.indices), *fold_constants(taken.offsets))
    is_plain = set(starts) <= {0} and set(fold_constants([*taken.strides, *put.strides])) <= {1}
    if not (
        is_whole
        and is_plain
        and put.source is taken.result
        and fold_constants(put.sizes) == fold_constants(taken.sizes)
    ):
        return False
    if shaped_type(taken.result).rank != len(shape):
        return False
    rewriter.before(put)
    part = rewriter.emit(
        tensor.ExtractSlice.build(put.dest, Slice(put.offsets, put.sizes, put.strides), taken.result.type)
    )
    moved = vector.TransferWrite(op.value, part, op.indices, op.permutation_map, (False,) * len(dims), part.type)
    with rewriter.modifying(put):
        put.source = rewriter.emit(moved)
    return True


def _known_bounds(op: Transfer) -> Folded:
    """transfer(x[constant])  ->  transfer(x[constant]) {in_bounds}, along each dimension where it fits"""
    moved = transferred_type(op)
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
