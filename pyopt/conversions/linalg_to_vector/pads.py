"""A transfer that may go out of bounds pads by itself. So it can do without a pad, or a padded copy, next to it."""

from __future__ import annotations

from pyopt.conversions.linalg_to_vector.transfers import fixed, read_whole, write_of
from pyopt.dialects import linalg, memref, tensor, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import before_forgetting, is_size_of, padding_outside, replace_with_casts, same_entry
from pyopt.dialects.vector.transfers import Transfer, minor_identity
from pyopt.interfaces.effects import is_effect_free
from pyopt.interfaces.views import behind_views
from pyopt.ir.core import Op, Value
from pyopt.ir.dominance import in_block_order
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns, copy_forwarding = PatternSet(), PatternSet()


def _is_plain(transfer: Transfer) -> bool:
    """Whether only the dimensions of its vector can go out of bounds, and nothing masks it."""
    spans_all = transfer.permutation_map.is_permutation
    return spans_all and not transfer.mask and not isinstance(transfer.parent, vector.Mask)


def _redirect(transfer: Transfer, base: Value, b: Rewriter) -> None:
    with b.modifying(transfer):
        transfer.base, transfer.in_bounds = base, (False,) * len(transfer.in_bounds)


@patterns(tensor.Pad, benefit=2)
def transfers_of_pad(op: tensor.Pad, b: Rewriter) -> bool:
    if not op.uniform_value or not all(same_entry(low, 0) for low in op.low):
        return False
    changed = False
    for user in dict.fromkeys(op.result.users):
        b.before(user)
        if isinstance(user, vector.TransferRead):
            changed |= _read_source(op, user, b)
        elif isinstance(user, vector.TransferWrite):
            changed |= _write_source(op, user, b)
        elif isinstance(user, tensor.InsertSlice):
            changed |= _insert_source(op, user, b)
    return changed


def _read_source(op: tensor.Pad, read: vector.TransferRead, b: Rewriter) -> bool:
    """read(pad(x, v))  ->  read(x, v)"""
    unpadded = [dim for dim, high in enumerate(op.high) if same_entry(high, 0)]
    covers_padding = {*read.permutation_map.dim_positions, *unpadded} >= set(range(len(op.high)))
    if not (all(read.in_bounds) and covers_padding) or read.mask or isinstance(read.parent, vector.Mask):
        return False
    read.padding = padding_outside(b, op)
    _redirect(read, op.source, b)
    read.in_bounds = tuple([dim is None for dim in read.permutation_map.dim_positions])
    return True


def _write_source(op: tensor.Pad, write: vector.TransferWrite, b: Rewriter) -> bool:
    """write(v, pad(x))[sizes of x]  ->  write(v, x)"""
    [result], source = write.results, before_forgetting(op.source)
    part = result.users[0] if result.has_one_use else None
    if not (isinstance(part, tensor.ExtractSlice) and part.starts_at_origin and _is_plain(write)):
        return False
    if part.dropped_dims or not all(is_size_of(size, source, dim) for dim, size in enumerate(part.sizes)):
        return False
    new = write_of(write.value, op.source, write.indices, write.permutation_map, [False] * len(write.in_bounds))
    replace_with_casts(b, part, new)
    b.erase(write)
    return True


def _insert_source(op: tensor.Pad, insertion: tensor.InsertSlice, b: Rewriter) -> bool:
    """insert(pad(x, v), y)  ->  write(read(x, v), y)"""
    shape, rank = linalg.shape_of(op.result), len(insertion.offsets)
    is_minor = insertion.static_sizes == (1,) * (rank - len(shape)) + shape
    if insertion.dest is op.result or DYNAMIC in shape or 0 in shape or not (is_minor and insertion.has_unit_strides):
        return False
    if not op.result.type.scalar.is_vector_element:
        return False
    whole = read_whole(b, op.source, fixed(shape), padding_outside(b, op), masking=False)
    starts = [index_value(b, offset) for offset in insertion.offsets]
    b.replace_with(
        insertion, write_of(whole, insertion.dest, starts, minor_identity(rank, len(shape)), [True] * len(shape))
    )
    return True


def _staging(transfer: Transfer) -> tuple[memref.Copy, list[Op]] | None:
    """The one copy that uses a corner of the transfer's buffer, and the buffer's other users."""
    buffer = transfer.base
    if not isinstance(buffer.op, memref.View | memref.Alloc) or not _is_plain(transfer):
        return None
    corners = [user for user in buffer.users if isinstance(user, memref.SubView)]
    if len(corners) != 1 or not corners[0].starts_at_origin or corners[0].dropped_dims:
        return None
    users = corners[0].result.users
    copy = users[0] if len(users) == 1 else None
    if not isinstance(copy, memref.Copy) or copy.block is not transfer.block:
        return None
    first, last = in_block_order([copy, transfer])
    between = first.next
    while between is not last and between and is_effect_free(between):
        between = between.next
    rest = [user for user in buffer.users if user not in (transfer, *corners) and not isinstance(user, memref.Dealloc)]
    return (copy, rest) if between is last else None


@copy_forwarding(vector.TransferRead, benefit=2)
def read_before_copy(op: vector.TransferRead, b: Rewriter) -> bool:
    """fill(v, t); copy(x, t[corner]); read(t, v)  ->  read(x, v)"""
    if (found := _staging(op)) is None:
        return False
    copy, fills = found
    is_padding = all(
        isinstance(each, linalg.Fill) and each.value is op.padding and each.block is op.block and each.is_before(copy)
        for each in fills
    )
    if not (is_padding and copy.is_before(op) and behind_views(copy.target) is behind_views(op.base)):
        return False
    _redirect(op, copy.source, b)
    for each in (*fills, copy):
        b.erase(each)
    return True


@copy_forwarding(vector.TransferWrite, benefit=2)
def write_behind_copy(op: vector.TransferWrite, b: Rewriter) -> bool:
    """write(v, t); copy(t[corner], x)  ->  write(v, x)"""
    found = _staging(op)
    if (
        found is None
        or found[1]
        or not (op.is_before(copy := found[0]) and behind_views(copy.source) is behind_views(op.base))
    ):
        return False
    b.before(copy)
    b.move(op)
    _redirect(op, copy.target, b)
    b.erase(copy)
    return True
