"""The ops that tile, fuse and split."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.transform.base import (
    MAPPING,
    NONNEGATIVE,
    TYPED,
    Consuming,
    InPlace,
    Replacing,
    Step,
    verify_index_list,
)
from pyopt.dialects.transform.types import OpHandle, SizeHandle, sort_of
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Op, types_of
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    Results,
    operand,
    operands,
    optional_operand,
    prop,
    result,
    results,
)
from pyopt.ir.declare.kinds import DENSE_BOOLS, DENSE_I64S, FLAG, INT64, INT64_ARRAY
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import I64
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class _Tiling(Consuming):
    tiled_op: Result = result(OpHandle)


class TileUsingFor(_Tiling, name="transform.structured.tile_using_for"):
    tiled_op: Result = result(OpHandle, name="tiled_linalg_op")
    loops: Results = results(OpHandle)
    dynamic_sizes: Operands = operands(SizeHandle)
    static_sizes: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    interchange: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    scalable_sizes: Property[tuple[int, ...]] = prop(DENSE_BOOLS, default=(), stored=False)
    syntax = (
        """$target `tile_sizes` custom<ScalableIndexList>($dynamic_sizes, $static_sizes, $scalable_sizes)
        (`interchange` `=` $interchange^)?"""
        + TYPED
    )

    def verify(self) -> None:
        sizes, flags = self.static_sizes, self.scalable_sizes
        verify_index_list(self, "size", sizes, self.dynamic_sizes)
        if len(sizes) != len(flags):
            raise self.error(f"expected same number of sizes ({len(sizes)}) and scalable sizes ({len(flags)})")
        if (count := len(sizes) - sizes.count(0)) != len(self.loops):
            raise self.error(
                f"expected number of loops to tile ({count}) to match number of `loops` results ({len(self.loops)})"
            )


class TileUsingForall(_Tiling, name="transform.structured.tile_using_forall"):
    forall_op: Result = result(OpHandle)
    num_threads: Operands = operands(SizeHandle)
    tile_sizes: Operands = operands(SizeHandle)
    packed_num_threads: OptionalOperand = optional_operand(SizeHandle)
    packed_tile_sizes: OptionalOperand = optional_operand(SizeHandle)
    static_num_threads: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    static_tile_sizes: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    mapping: Property[tuple[Attribute, ...] | None] = prop(MAPPING, default=None)
    syntax = (
        """$target oilist(
            `num_threads` custom<PackedIndexList>($packed_num_threads, $num_threads, $static_num_threads)
          | `tile_sizes` custom<PackedIndexList>($packed_tile_sizes, $tile_sizes, $static_tile_sizes))
        (`(` `mapping` `=` $mapping^ `)`)?"""
        + TYPED
    )

    def verify(self) -> None:
        verify_index_list(self, "thread count", self.static_num_threads, self.num_threads)
        verify_index_list(self, "size", self.static_tile_sizes, self.tile_sizes)
        if self.static_num_threads and self.packed_num_threads:
            raise self.error("num_threads and packed_num_threads are mutually exclusive")
        if self.static_tile_sizes and self.packed_tile_sizes:
            raise self.error("tile_sizes and packed_tile_sizes are mutually exclusive")
        if not (self.static_num_threads or self.packed_num_threads or self.static_tile_sizes or self.packed_tile_sizes):
            raise self.error("either (packed_)num_threads or (packed_)tile_sizes must be specified")


class Scalarize(Replacing, name="transform.structured.scalarize"):
    """Tiles each loop of dynamic size by 1."""


class ConvertToLoops(Replacing, name="transform.structured.convert_to_loops"):
    pass


class Fuse(Replacing, name="transform.structured.fuse"):
    """Tiles the target, and computes the tiles of its producers inside the same loops."""

    loops: Results = results(OpHandle)
    tile_sizes: Operands = operands(SizeHandle)
    tile_interchange: Operands = operands(SizeHandle)
    static_tile_sizes: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    static_tile_interchange: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    apply_cleanup: Property[bool] = prop(FLAG, default=False)
    use_forall: Property[bool] = prop(FLAG, default=False)
    syntax = (
        """$target oilist(`tile_sizes` custom<DynamicIndexList>($tile_sizes, $static_tile_sizes)
        | `interchange` custom<DynamicIndexList>($tile_interchange, $static_tile_interchange))"""
        + TYPED
    )

    def verify(self) -> None:
        sizes, order = self.static_tile_sizes, self.static_tile_interchange
        verify_index_list(self, "size", sizes, self.tile_sizes)
        verify_index_list(self, "interchange", order, self.tile_interchange)
        listed = ", ".join(map(str, order))
        if len(order) > len(sizes):
            raise self.error(f"interchange length exceeds iteration space dimensions ({len(sizes)}), found {listed}")
        known = [loop for loop in order if loop != DYNAMIC]
        for position, loop in enumerate(known):
            if not 0 <= loop < len(sizes):
                raise self.error(f"expects interchange values to be in range [0, {len(sizes)}), found: {loop}")
            if loop in known[:position]:
                raise self.error(f"found duplicate interchange value: {loop}")
        if len(self.loops) != (count := 1 if self.use_forall else len(sizes) - sizes.count(0)):
            raise self.error(f"expects {count} loop results")


class FuseIntoContaining(Step, name="transform.structured.fuse_into_containing_op"):
    producer_op: Operand = operand(OpHandle, effect="free")
    containing_op: Operand = operand(OpHandle)
    fused_op: Result = result(OpHandle)
    new_containing_op: Result = result(OpHandle)
    syntax = "$producer_op `into` $containing_op" + TYPED
    allows_repeats = True


class _TilingReduction(Consuming):
    fill_op: Results = results(OpHandle)
    split_op: Result = result(OpHandle)
    combining_op: Result = result(OpHandle)


class TileReductionUsingFor(_TilingReduction, name="transform.structured.tile_reduction_using_for"):
    for_op: Result = result(OpHandle)
    reduction_dims: Property[tuple[int, ...]] = prop(INT64_ARRAY, default=())
    tile_sizes: Property[tuple[int, ...]] = prop(INT64_ARRAY, default=())
    syntax = "$target (`reduction_dims` `=` $reduction_dims^)? `by` `tile_sizes` `=` $tile_sizes" + TYPED


class TileReductionUsingForall(_TilingReduction, name="transform.structured.tile_reduction_using_forall"):
    forall_op: Result = result(OpHandle)
    reduction_dims: Property[tuple[int, ...]] = prop(INT64_ARRAY, default=())
    num_threads: Property[tuple[int, ...]] = prop(DENSE_I64S, default=())
    tile_sizes: Property[tuple[int, ...]] = prop(DENSE_I64S, default=())
    mapping: Property[tuple[Attribute, ...] | None] = prop(MAPPING, default=None)
    syntax = (
        """$target (`reduction_dims` `=` $reduction_dims^)? `by` (`num_threads` `=` $num_threads^)?
        (`tile_sizes` `=` $tile_sizes^)? (`mapping` `=` $mapping^)?"""
        + TYPED
    )


class SplitReduction(Consuming, name="transform.structured.split_reduction"):
    init_or_alloc_op: Result = result(OpHandle)
    fill_op: Result = result(OpHandle)
    split_linalg_op: Result = result(OpHandle)
    combining_linalg_op: Result = result(OpHandle)
    split_factor: Property[int] = prop(INT64, default=0)
    insert_split_dimension: Property[int] = prop(INT64, default=0)
    inner_parallel: Property[bool] = prop(FLAG, default=False)
    use_scaling_algorithm: Property[bool] = prop(FLAG, default=False)
    use_alloc: Property[bool] = prop(FLAG, default=False)


class Split(Consuming, name="transform.structured.split"):
    """Cuts one loop in two after some iterations or, with `multiway`, after each of several chunks."""

    dynamic_chunk_sizes: OptionalOperand = optional_operand(SizeHandle)
    static_chunk_sizes: Property[int] = prop(INT64)
    split_list: Result = result(OpHandle)
    dimension: Property[int] = prop(INT64)
    multiway: Property[bool] = prop(FLAG, default=False)

    def verify(self) -> None:
        if (self.static_chunk_sizes == DYNAMIC) != (self.dynamic_chunk_sizes is not None):
            raise self.error("expects either a dynamic or a static split point to be provided")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        target = p.operand()
        p.expect_keyword("after")
        dynamic = p.accept_operand()
        static = DYNAMIC if dynamic else p.integer()
        p.attr_dict()
        type = p.colon_type()
        values = [p.resolve(target, type)]
        if dynamic:
            p.expect(",")
            values.append(p.resolve(dynamic, p.type()))
        return cls.create(values, [type], {"static_chunk_sizes": IntegerAttr(static, I64)})

    def print(self, p: Printer) -> None:
        size = p.value(self.dynamic_chunk_sizes) if self.dynamic_chunk_sizes else self.static_chunk_sizes
        p.write(f" {p.value(self.target)} after {size} {p.attr_dict(self, properties=['dimension', 'multiway'])}")
        p.write(f" : {p.types_of(self.operands)}")


class _ChoosingSizes(InPlace):
    dimension: Property[int] = prop(INT64)
    target_size: Property[int] = prop(INT64)

    def effects(self) -> Sequence[Effect]:
        computes = sort_of(self.results[0].type) == "op"
        return [effect for effect in super().effects() if computes or effect.value]

    def verify(self) -> None:
        if len(set(types_of(self.results))) != 1:
            raise self.error("expects all results type to be the same")


class MultitileSizes(_ChoosingSizes, name="transform.structured.multitile_sizes"):
    """Two tile sizes near the target, whose tiles cover a loop exactly, and the point between them."""

    low_size: Result = result(SizeHandle)
    high_size: Result = result(SizeHandle)
    split_point: Result = result(SizeHandle)
    divisor: Property[int] = prop(INT64, default=1)
    syntax = """$target attr-dict `:`
        custom<ThreeAlikeResults>(type($target), type($low_size), type($high_size), type($split_point))"""


class ContinuousTileSizes(_ChoosingSizes, name="transform.structured.continuous_tile_sizes"):
    """The target size and the powers of two below it, and how much of a loop each covers."""

    dimension: Property[int] = prop(NONNEGATIVE)
    target_size: Property[int] = prop(NONNEGATIVE)
    tile_sizes: Result = result(SizeHandle)
    chunk_sizes: Result = result(SizeHandle)
    syntax = "$target attr-dict `:` custom<TwoAlikeResults>(type($target), type($tile_sizes), type($chunk_sizes))"


class MapCopyToThreads(Consuming, name="transform.structured.gpu.map_copy_to_threads"):
    total_num_threads: Property[int] = prop(INT64)
    desired_bit_alignment: Property[int] = prop(INT64)
    forall_op: Result = result(OpHandle)
    tiled_op: Result = result(OpHandle)
    syntax = (
        "$target `total_num_threads` `=` $total_num_threads `desired_bit_alignment` `=` $desired_bit_alignment" + TYPED
    )
