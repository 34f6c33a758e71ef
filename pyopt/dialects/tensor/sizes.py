"""Emits the sizes of tensors and buffers, and casts between what is known of them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import memref
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.creation import Pad, Sized
from pyopt.dialects.tensor.shapes import Cast, Dim
from pyopt.dialects.tensor.slices import ExtractSlice
from pyopt.interfaces.destination import DestinationStyle, DestinationT
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.reassociation import shaped_type
from pyopt.interfaces.slices import without_dims
from pyopt.ir.core import Op, OpResult, Value
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter


def size_of(b: Builder, value: Value, dim: int) -> Mixed:
    """A number if the type has it; else a `dim` op, or what that folds to."""
    if (size := shaped_type(value).shape[dim]) != DYNAMIC:
        return size
    query = Dim if isinstance(value.type, TensorType) else memref.Dim
    return b.fold(query(value, index_value(b, dim)))


def sizes_of(b: Builder, value: Value) -> list[Mixed]:
    return [size_of(b, value, dim) for dim in range(shaped_type(value).rank)]


def same_entry(first: Mixed, second: Mixed) -> bool:
    """Whether they are one value, or equal constants."""
    return first is second or (known_integer(first) is not None and known_integer(first) == known_integer(second))


def same_size(first: Value, second: Value, dim: int) -> bool:
    """Whether the way in which two tensors were made shows that they have one size in `dim`."""
    one, other = _origin_of_size(first, dim), _origin_of_size(second, dim)
    return one == other if isinstance(one, tuple) or isinstance(other, tuple) else same_entry(one, other)


def is_size_of(entry: Mixed, tensor: Value, dim: int) -> bool:
    """Whether `entry` is known to be that size of `tensor`."""
    query = entry.defined_by(Dim) if isinstance(entry, Value) else None
    if query and query.known_dim == dim and same_size(query.source, tensor, dim):
        return True
    origin = _origin_of_size(tensor, dim)
    return not isinstance(origin, tuple) and same_entry(entry, origin)


def _origin_of_size(tensor: Value, dim: int) -> Mixed | tuple[Value, int]:
    """A number, an index, or else a dimension of the earliest tensor that is known to share the size."""
    while (size := shaped_type(tensor).shape[dim]) == DYNAMIC:
        op = tensor.op
        if isinstance(op, DestinationStyle) and isinstance(tensor, OpResult):
            tensor = op.destination_of(tensor)
        elif isinstance(op, Cast) and isinstance(op.source.type, TensorType):
            tensor = op.source
        elif isinstance(op, Sized | ExtractSlice):
            given = without_dims(op.sizes, op.dropped_dims if isinstance(op, ExtractSlice) else ())[dim]
            query = given.defined_by(Dim) if isinstance(given, Value) else None
            if query is None or query.known_dim is None:
                return given
            tensor, dim = query.source, query.known_dim
        else:
            return tensor, dim
    return size


def cast_to(b: Builder, tensor: Value, type: Type) -> Value:
    return tensor if tensor.type is type else b.emit(Cast(tensor, type))


def before_forgetting(tensor: Value) -> Value:
    """The source of a cast that only forgets static sizes; any other value itself."""
    return tensor.op.source if isinstance(tensor.op, Cast) and tensor.op.only_forgets else tensor


def replace_with_casts(rewriter: Rewriter, op: Op, new: Op) -> None:
    """Put `new`, inserting it if it is detached, in the place of `op`, with a cast for each result of another type."""
    if new.block is None:
        rewriter.insert(new)
    pairs = zip(new.results, op.results, strict=True)
    rewriter.replace(op, [cast_to(rewriter, value, old.type) for value, old in pairs])


def updating(op: DestinationT, operands: Sequence[Value]) -> DestinationT:
    """A detached copy of `op` on other operands, whose results have the types of their destinations."""
    copy = op.clone()
    copy.set_operands(operands)
    for result in copy.results:
        result.type = copy.destination_of(result).type
    return copy


def padding_outside(b: Builder, op: Pad) -> Value:
    """The one value with which `op` pads, for use outside its body."""
    value = op.uniform_value
    assert value
    return b.clone(value.op).results[0] if value.op and value.block is op.body.entry else value
