"""Emits the sizes of tensors and buffers, and casts between what is known of them."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects.affine.compose import index_value
from pyopt.dialects.tensor.shapes import Cast, Dim
from pyopt.ir.core import Value
from pyopt.ir.mixed import Mixed, known_integer
from pyopt.ir.reassociation import shaped_type
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder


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


def cast_to(b: Builder, tensor: Value, type: Type) -> Value:
    return tensor if tensor.type is type else b.emit(Cast(tensor, type))


def before_forgetting(tensor: Value) -> Value:
    """The source of a cast that only forgets static sizes; any other value itself."""
    return tensor.op.source if isinstance(tensor.op, Cast) and tensor.op.only_forgets else tensor
