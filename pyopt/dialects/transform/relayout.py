"""The ops that pack and pad."""

from __future__ import annotations

from pyopt.dialects.transform.base import (
    TYPED,
    Consuming,
    InPlace,
    Replacing,
    Step,
    verify_index_list,
    verify_permutation,
)
from pyopt.dialects.transform.memory import MATERIALIZE
from pyopt.dialects.transform.types import OpHandle, SizeHandle, handle_to
from pyopt.ir.attributes import Attribute
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, operand, operands, prop, result
from pyopt.ir.declare.kinds import ARRAY, BOOL, DENSE_I64S, FLAG, INT64, INT64_ARRAY, STRING, ArrayKind

_THREE = DENSE_I64S.where(f"{DENSE_I64S.summary} with exactly 3 elements", lambda entries: len(entries) == 3)
_NONE_OR_THREE = DENSE_I64S.where(f"{DENSE_I64S.summary} with 0 or 3 elements", lambda entries: len(entries) in (0, 3))


class Pack(Replacing, name="transform.structured.pack"):
    packed_sizes: Operands = operands(OpHandle)
    static_packed_sizes: Property[tuple[int, ...]] = prop(DENSE_I64S, default=())
    syntax = "$target `packed_sizes` `=` custom<DynamicIndexList>($packed_sizes, $static_packed_sizes)" + TYPED

    def verify(self) -> None:
        verify_index_list(self, "size", self.static_packed_sizes, self.packed_sizes)


class PackGreedily(Replacing, name="transform.structured.pack_greedily"):
    """Finds a matrix product among the loops, and packs that."""

    sizes: Operands = operands(OpHandle)
    static_sizes: Property[tuple[int, ...]] = prop(_THREE, default=(), name="static_matmul_packed_sizes")
    multiples: Property[tuple[int, ...]] = prop(_NONE_OR_THREE, default=(), name="matmul_padded_sizes_next_multiple_of")
    order: Property[tuple[int, ...]] = prop(_THREE, default=(), name="matmul_inner_dims_order")
    syntax = (
        """$target oilist(`matmul_packed_sizes` `=` custom<DynamicIndexList>($sizes, $static_sizes)
        (`matmul_padded_sizes_next_multiple_of` `=` $multiples^)? `matmul_inner_dims_order` `=` $order)"""
        + TYPED
    )

    def verify(self) -> None:
        verify_index_list(self, "size", self.static_sizes, self.sizes)
        if sorted(self.order) != [0, 1, 2]:
            raise self.error('"matmul_inner_dims_order" is not a valid permutation')
        if any(size and multiple for size, multiple in zip(self.static_sizes, self.multiples, strict=False)):
            raise self.error(
                "at most one of the packed_size and the padded_sizes_next_multiple_of can be nonzero "
                "for the matmul strategy"
            )


class PackTranspose(Consuming, name="transform.structured.pack_transpose"):
    compute_op: Operand = operand(OpHandle, effect="free")
    packed_op: Result = result(OpHandle)
    pack_op: Result = result(OpHandle)
    un_pack_op: Result = result(OpHandle)
    outer_perm: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    inner_perm: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    syntax = (
        """$target `with_compute_op` `(` $compute_op `)` (`outer_perm` `=` $outer_perm^)?
        (`inner_perm` `=` $inner_perm^)?"""
        + TYPED
    )

    def verify(self) -> None:
        for name, order in (("inner_perm", self.inner_perm), ("outer_perm", self.outer_perm)):
            if sorted(order) != list(range(len(order))):
                raise self.error(f'"{name}" is not a valid permutation')
        if not self.inner_perm and not self.outer_perm:
            raise self.error(' at least one of "inner_perm" or "outer_perm" must be specified')


class LowerPack(Consuming, name="transform.structured.lower_pack"):
    target: Operand = operand(handle_to("linalg.pack"), effect="free")
    pad_op: Result = result(handle_to("tensor.pad"))
    expand_shape_op: Result = result(handle_to("tensor.expand_shape"))
    transpose_op: Result = result(handle_to("linalg.transpose"))
    may_insert: Property[bool] = prop(BOOL, default=True, name="lowerPadLikeWithInsertSlice")


class LowerUnpack(Consuming, name="transform.structured.lower_unpack"):
    target: Operand = operand(handle_to("linalg.unpack"), effect="free")
    empty_op: Result = result(handle_to("tensor.empty"))
    transpose_op: Result = result(handle_to("linalg.transpose"))
    collapse_shape_op: Result = result(handle_to("tensor.collapse_shape"))
    extract_slice_op: Result = result(handle_to("tensor.extract_slice"))
    may_extract: Property[bool] = prop(BOOL, default=True, name="lowerUnpadLikeWithExtractSlice")


class Padding(Consuming):
    padded: Result = result(OpHandle)
    pad: Result = result(OpHandle)
    padding_values: Property[tuple[Attribute, ...]] = prop(ARRAY, default=(), kw_only=True)


class Pad(Padding, name="transform.structured.pad"):
    copy: Result = result(OpHandle)
    multiples: Operands = operands(SizeHandle)
    static_multiples: Property[tuple[int, ...]] = prop(
        DENSE_I64S, default=(), stored=False, name="static_pad_to_multiple_of"
    )
    padding_dimensions: Property[tuple[int, ...]] = prop(INT64_ARRAY, default=())
    nofold_flags: Property[tuple[int, ...]] = prop(INT64_ARRAY, default=())
    transpose_paddings: Property[tuple[tuple[int, ...], ...]] = prop(
        ArrayKind("array of arrays of i64", INT64_ARRAY), default=()
    )
    copy_back_op: Property[str] = prop(STRING, default=MATERIALIZE)
    use_prescribed_tensor_shapes: Property[bool] = prop(FLAG, default=False)
    syntax = (
        """$target (`pad_to_multiple_of` custom<DynamicIndexList>($multiples, $static_multiples)^)?
        (`use_prescribed_tensor_shapes` $use_prescribed_tensor_shapes^)?"""
        + TYPED
    )

    def verify(self) -> None:
        verify_index_list(self, "multiple", self.static_multiples, self.multiples)
        if not set(self.nofold_flags) <= {0, 1}:
            raise self.error(f"expects nofold_flags to contain booleans (0/1), found {list(self.nofold_flags)}")
        if any(dim < 0 for dim in self.padding_dimensions):
            found = list(self.padding_dimensions)
            raise self.error(f"expects padding_dimensions to contain positive integers, found {found}")
        if self.static_multiples and len(self.static_multiples) != len(self.padding_dimensions):
            raise self.error("expects as many multiples as padding_dimensions")
        for order in self.transpose_paddings:
            if sorted(order) != list(range(len(order))):
                raise self.error(f"expects transpose_paddings to be a permutation, found {list(order)}")
        if self.copy_back_op not in (MATERIALIZE, "linalg.copy", "none"):
            raise self.error("invalid copy_back_op")


class PadLoops(Padding, name="transform.structured.pad_tiling_interface"):
    padding_sizes: Operands = operands(SizeHandle)
    static_padding_sizes: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    pad_to_multiple_of: Property[bool] = prop(FLAG, default=False)
    syntax = (
        """$target `to` (`padding_sizes` custom<DynamicIndexList>($padding_sizes, $static_padding_sizes)^)?
        (`pad_to_multiple_of` $pad_to_multiple_of^)?"""
        + TYPED
    )

    def verify(self) -> None:
        verify_index_list(self, "size", self.static_padding_sizes, self.padding_sizes)


class _Hoisting(Step):
    transpose: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), kw_only=True)

    def verify(self) -> None:
        verify_permutation(self, "transpose", self.transpose)


class HoistPad(Replacing, _Hoisting, name="transform.structured.hoist_pad"):
    num_loops: Property[int] = prop(INT64)
    syntax = "$target `by` $num_loops `loops` (`,` `transpose` `by` $transpose^)?" + TYPED


class BuildPackingLoops(InPlace, _Hoisting, name="transform.structured.hoist_pad.build_packing_loop_nest"):
    loop: Operand = operand(OpHandle)
    packing_loop: Result = result(OpHandle)
    syntax = "$target `above` $loop (`,` `transpose` `by` $transpose^)?" + TYPED
