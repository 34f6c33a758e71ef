"""The ops that give a Linalg op another form, or make vector ops of it."""

from __future__ import annotations

from pyopt.dialects.transform.base import (
    ONE_RESULT,
    TYPED,
    Consuming,
    Container,
    Replacing,
    children_of,
    verify_index_list,
    verify_permutation,
)
from pyopt.dialects.transform.types import OpHandle, SizeHandle
from pyopt.ir.declare.enums import IntegerEnum
from pyopt.ir.declare.fields import Body, Operands, Property, Result, operands, prop, region, result
from pyopt.ir.declare.kinds import DENSE_BOOLS, DENSE_I64S, FLAG
from pyopt.ir.types import I32


class Generalize(Replacing, name="transform.structured.generalize"):
    syntax = "$target" + ONE_RESULT


class Specialize(Replacing, name="transform.structured.specialize"):
    syntax = "$target" + ONE_RESULT


class Interchange(Replacing, name="transform.structured.interchange"):
    iterator_interchange: Property[tuple[int, ...]] = prop(
        DENSE_I64S.where(f"{DENSE_I64S.summary} whose value is non-negative", lambda order: min(order, default=0) >= 0),
        default=(),
        stored=False,
    )
    syntax = "$target (`iterator_interchange` `=` $iterator_interchange^)?" + ONE_RESULT

    def verify(self) -> None:
        verify_permutation(self, "iterator_interchange", self.iterator_interchange)


class Decompose(Replacing, name="transform.structured.decompose"):
    """A convolution or pooling of two dimensions, one of which has a window of 1, becomes one of one dimension."""


class DecomposeAggregate(Replacing, name="transform.structured.decompose_interface"):
    pass


class DecomposeWinograd(Replacing, name="transform.structured.decompose_winograd_op"):
    pass


class WinogradConv2D(Replacing, name="transform.structured.winograd_conv2d"):
    fmr: Property[str] = prop(IntegerEnum(("F_2_3", "F_4_3", "F_2_5"), type=I32))


class ImageToColumns(Consuming, name="transform.structured.convert_conv2d_to_img2col"):
    img2col_tensor: Result = result(OpHandle)
    transformed: Result = result(OpHandle)


class TransposeConv2D(Replacing, name="transform.structured.transpose_conv2d"):
    pass


class TransposeMatmul(Replacing, name="transform.structured.transpose_matmul"):
    side: Property[str] = prop(IntegerEnum(("lhs", "rhs"), type=I32), default="lhs", name="inputToTranspose")
    syntax = "$target (`<` $side^ `>`)?" + TYPED


class FlattenElementwise(Replacing, name="transform.structured.flatten_elementwise"):
    pass


class CopyToMemref(Replacing, name="transform.structured.linalg_copy_to_memref"):
    pass


class InsertSliceToCopy(Replacing, name="transform.structured.insert_slice_to_copy"):
    pass


class ToDestinationStyle(Replacing, name="transform.structured.rewrite_in_destination_passing_style"):
    pass


class Replace(Container, Replacing, name="transform.structured.replace"):
    """Puts a copy of the one op in its body in the place of each target."""

    body: Body = region(blocks=1)
    syntax = "$target attr-dict-with-keyword regions `:` functional-type(operands, results)"
    isolated = True

    def verify(self) -> None:
        if len(children := children_of(self.body)) != 1:
            raise self.error("expected one operation in block")
        if children[0].operands:
            raise children[0].error("expected replacement without operands")
        if children[0].regions and not children[0].isolated:
            raise children[0].error("expect op that is isolated from above")


class Vectorize(Consuming, name="transform.structured.vectorize"):
    """With sizes that exceed those of the loops, or that may, the lanes beyond are masked."""

    vector_sizes: Operands = operands(SizeHandle)
    static_vector_sizes: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    scalable_sizes: Property[tuple[int, ...]] = prop(DENSE_BOOLS, default=(), stored=False)
    vectorize_nd_extract: Property[bool] = prop(FLAG, default=False)
    assume_dynamic_dims_match_vec_sizes: Property[bool] = prop(FLAG, default=False)
    create_named_contraction: Property[bool] = prop(FLAG, default=False)
    syntax = """$target
        oilist(`vector_sizes` custom<ScalableIndexList>($vector_sizes, $static_vector_sizes, $scalable_sizes))
        attr-dict `:` type($target) (`,` type($vector_sizes)^)?"""

    def verify(self) -> None:
        sizes, flags = self.static_vector_sizes, self.scalable_sizes
        verify_index_list(self, "size", sizes, self.vector_sizes)
        if len(sizes) != len(flags):
            raise self.error(f"expected same number of vector sizes ({len(sizes)}) and scalable sizes ({len(flags)})")


class VectorizeChildren(Replacing, name="transform.structured.vectorize_children_and_apply_patterns"):
    fold_type_extensions_into_contract: Property[bool] = prop(FLAG, default=False)
    vectorize_padding: Property[bool] = prop(FLAG, default=False)
    vectorize_nd_extract: Property[bool] = prop(FLAG, default=False)
    flatten_1d_depthwise_conv: Property[bool] = prop(FLAG, default=False)
    disable_multi_reduction_to_contract_patterns: Property[bool] = prop(FLAG, default=False)
    disable_transfer_permutation_map_lowering_patterns: Property[bool] = prop(FLAG, default=False)


class HoistTransfers(Replacing, name="transform.structured.hoist_redundant_vector_transfers"):
    verify_non_zero_trip: Property[bool] = prop(FLAG, default=False)


class HoistBroadcasts(Replacing, name="transform.structured.hoist_redundant_vector_broadcasts"):
    pass
