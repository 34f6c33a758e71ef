"""Reads and writes of a whole tensor or buffer, as a vector that may be larger."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg, ub, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.dialects.vector.common import Dimension, dimensions, vector_with
from pyopt.dialects.vector.masking import under_mask
from pyopt.interfaces.destination import is_tensor
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Value
from pyopt.ir.types import I1
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined


def why_not_covered(shape: Sequence[int], dims: Sequence[Dimension]) -> Declined | None:
    if len(shape) != len(dims):
        return Declined(f"it needs {len(shape)} vector sizes")
    if any(size < max(extent, 1) for extent, (size, _) in zip(shape, dims, strict=True)):
        return Declined("a vector size is less than the size that it must cover: tile the op first")
    return None


def fixed(shape: Sequence[int]) -> list[Dimension]:
    return [(size, False) for size in shape]


def mask_up_to(b: Builder, sizes: Sequence[Mixed], dims: Sequence[Dimension]) -> Value:
    return b.emit(vector.CreateMask([index_value(b, size) for size in sizes], vector_with(dims, I1)))


def write_of(
    value: Value, base: Value, indices: Sequence[Value], map: AffineMap, in_bounds: Sequence[bool]
) -> vector.TransferWrite:
    return vector.TransferWrite(
        value, base, indices, map, tuple(in_bounds), base.type if is_tensor(base.type) else None
    )


def read_whole(
    b: Builder, source: Value, dims: Sequence[Dimension], padding: Value | None, *, masking: bool = True
) -> Value:
    """Without `masking`, the read says that it may go out of bounds. Without `padding`, the lanes there are poison."""
    shape, element = linalg.shape_of(source), source.type.scalar
    origin = [index_value(b, 0)] * len(dims)
    in_bounds = tuple([masking or dim == (size, False) for dim, size in zip(dims, shape, strict=True)])
    padding = padding or b.emit(ub.Poison(element))
    read = vector.TransferRead(
        source, origin, padding, AffineMap.identity(len(dims)), in_bounds, vector_with(dims, element)
    )
    mask = mask_up_to(b, sizes_of(b, source), dims) if masking and list(dims) != fixed(shape) else None
    return under_mask(b, read, mask).results[0]


def write_whole(b: Builder, value: Value, destination: Value, *, masking: bool = True) -> Sequence[Value]:
    """Gives the new tensor, if it is one."""
    dims, shape = dimensions(value.type), linalg.shape_of(destination)
    in_bounds = [masking or dim == (size, False) for dim, size in zip(dims, shape, strict=True)]
    write = write_of(value, destination, [index_value(b, 0)] * len(dims), AffineMap.identity(len(dims)), in_bounds)
    mask = mask_up_to(b, sizes_of(b, destination), dims) if masking and dims != fixed(shape) else None
    return under_mask(b, write, mask).results
