"""`linalg.pack` and `linalg.unpack`, which move a tensor into and out of a tiled layout."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.linalg.structured import shape_of
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, mix, static_part
from pyopt.ir.core import Value
from pyopt.ir.declare import constraints
from pyopt.ir.declare.constraints import AnyRankedTensor
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    inferred,
    operand,
    operands,
    optional_operand,
    prop,
)
from pyopt.ir.declare.kinds import DENSE_I64S
from pyopt.ir.declare.rules import TypesMatch
from pyopt.ir.shaped import DYNAMIC, compatible_sizes

_TILING = """(`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
    `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
    `into` $dest attr-dict `:` type($source) `->` type($dest)"""


class _Endpoints(DestinationStyle):
    source: Operand = operand(AnyRankedTensor)
    dest: Operand = operand(AnyRankedTensor)


class Relayout(_Endpoints):
    """The packed side has the tile counts, in the order of `outer_order`, and then the tiles."""

    inner_tiles: Operands = operands(constraints.Index)
    static_inner_tiles: Property[tuple[int, ...]] = prop(DENSE_I64S)
    inner_dims_pos: Property[tuple[int, ...]] = prop(DENSE_I64S)
    outer_dims_perm: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    result: Result = inferred(AnyRankedTensor)
    rules = (TypesMatch("result type matches type of dest", "dest", "result"),)
    pure = ties_sizes_to_types = True

    @property
    def packed(self) -> Value:
        raise NotImplementedError

    @property
    def unpacked(self) -> Value:
        raise NotImplementedError

    @property
    def destination_positions(self) -> range:
        return range(1, 2)

    @property
    def tiles(self) -> list[Mixed]:
        return mix(self.static_inner_tiles, self.inner_tiles)

    def set_tiles(self, tiles: Sequence[Mixed]) -> None:
        self.inner_tiles, self.static_inner_tiles = dynamic_part(tiles), static_part(tiles)

    @property
    def outer_order(self) -> Sequence[int]:
        """For each outer dimension of the packed side, the unpacked dimension whose tiles it counts."""
        return self.outer_dims_perm or range(len(shape_of(self.unpacked)))

    def result_name(self, index: int) -> str:
        return self.name.partition(".")[2]

    def is_speculatable(self) -> bool:
        return DYNAMIC not in (*shape_of(self.source), *shape_of(self.dest))

    def verify(self) -> None:
        if self.static_inner_tiles.count(DYNAMIC) != len(self.inner_tiles):
            raise self.error("expected one operand for each dynamic inner tile")
        tiles, rank, packed = self.tiles, len(shape_of(self.unpacked)), shape_of(self.packed)
        if any(known_integer(tile) == 0 for tile in tiles):
            raise self.plain_error("invalid zero tile factor")
        for name, dims in (("inner_dims_pos", self.inner_dims_pos), ("outer_dims_perm", self.outer_dims_perm)):
            if len(set(dims)) != len(dims) or any(not 0 <= dim < rank for dim in dims):
                raise self.plain_error(f"invalid {name} vector")
        if len(self.outer_order) != rank:
            raise self.plain_error("outer_dims_perm must be a permutation or empty")
        if len(tiles) > rank:
            raise self.plain_error(
                "tiling factors must be less than or equal to the input rank for pack or output rank for unpack"
            )
        if len(tiles) != len(self.inner_dims_pos):
            raise self.plain_error("tiling factors must equal the number of dimensions to tile")
        if len(packed) != rank + len(tiles):
            counts = f"{len(packed)} != {rank + len(tiles)}"
            raise self.plain_error(f"packed rank != (unpacked rank + num tiling factors), got {counts}")
        for tile, size in zip(self.static_inner_tiles, packed[rank:], strict=True):
            if size != tile:
                raise self.plain_error(
                    "mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type"
                )
        expected = self._expected_packed_shape()
        if not compatible_sizes(expected, packed) or self.source.type.scalar is not self.dest.type.scalar:
            wanted = self.packed.type.replace(shape=expected, element=self.unpacked.type.scalar, encoding=None)
            raise self.plain_error(f"expected '{wanted}' for the packed domain value, got '{self.packed.type}'")

    def _expected_packed_shape(self) -> tuple[int, ...]:
        sizes = list(shape_of(self.unpacked))
        for dim, tile in zip(self.inner_dims_pos, self.static_inner_tiles, strict=True):
            sizes[dim] = DYNAMIC if DYNAMIC in (tile, sizes[dim]) else -(-sizes[dim] // tile)
        return (*[sizes[dim] for dim in self.outer_order], *self.static_inner_tiles)


class _Padded(_Endpoints):
    """Places the padding value before the tile sizes among the operands."""

    padding_value: OptionalOperand = optional_operand(default=None, kw_only=True)


class Pack(Relayout, _Padded, name="linalg.pack"):
    syntax = "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? " + _TILING

    @property
    def packed(self) -> Value:
        return self.dest

    @property
    def unpacked(self) -> Value:
        return self.source

    @property
    def surely_needs_padding(self) -> bool:
        """Whether the static sizes show that some tile is not full."""
        counts = dict(zip(self.outer_order, shape_of(self.dest), strict=False))
        for dim, tile in zip(self.inner_dims_pos, self.tiles, strict=True):
            size, divisor = shape_of(self.source)[dim], known_integer(tile) or counts[dim]
            if DYNAMIC not in (size, divisor) and divisor and size % divisor:
                return True
        return False

    def is_speculatable(self) -> bool:
        return self.padding_value is not None or super().is_speculatable()

    def verify(self) -> None:
        super().verify()
        padding, element = self.padding_value, self.source.type.scalar
        if padding and padding.type is not element:
            raise self.error(f"expected padding_value has '{element}' but got: '{padding.type}'")
        if not padding and self.surely_needs_padding:
            raise self.error(
                "invalid tile factor or output size provided. "
                "Only full tiles are supported when padding_value is not set"
            )


class Unpack(Relayout, name="linalg.unpack"):
    syntax = "$source " + _TILING

    @property
    def packed(self) -> Value:
        return self.source

    @property
    def unpacked(self) -> Value:
        return self.dest
