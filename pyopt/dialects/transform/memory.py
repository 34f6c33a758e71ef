"""The ops that bufferize, and that decide where and when memory is allocated."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.transform.base import MAPPING, POSITIVE, TYPED, Consuming, InPlace, Replacing, Step
from pyopt.dialects.transform.types import AnyOpType, AnyValueType, OpHandle, ValueHandle, handle_to
from pyopt.ir.attributes import Attribute
from pyopt.ir.declare.constraints import exactly
from pyopt.ir.declare.enums import IntegerEnum
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop, result
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, BOOL, FLAG, INT64, INT64_ARRAY, STRING, ArrayKind
from pyopt.ir.declare.rules import SameOperandsAndResultType
from pyopt.ir.types import I32

_LAYOUTS = IntegerEnum(("InferLayoutMap", "IdentityLayoutMap", "FullyDynamicLayoutMap"), "option for map layout", I32)
MATERIALIZE = "bufferization.materialize_in_destination"


class OneShotBufferize(Replacing, name="transform.bufferization.one_shot_bufferize"):
    function_boundary_type_conversion: Property[str | None] = prop(_LAYOUTS, default=None)
    allow_return_allocs_from_loops: Property[bool] = prop(BOOL, default=False)
    allow_unknown_ops: Property[bool] = prop(BOOL, default=False)
    bufferize_function_boundaries: Property[bool] = prop(BOOL, default=False)
    dump_alias_sets: Property[bool] = prop(BOOL, default=False)
    test_analysis_only: Property[bool] = prop(BOOL, default=False)
    print_conflicts: Property[bool] = prop(BOOL, default=False)
    check_parallel_regions: Property[bool] = prop(BOOL, default=True)
    memcpy_op: Property[str] = prop(STRING, default="memref.copy")
    syntax = "(`layout` `{` $function_boundary_type_conversion^ `}`)? $target" + TYPED

    def verify(self) -> None:
        if self.memcpy_op not in ("memref.copy", "linalg.copy"):
            raise self.error("unsupported memcpy op")
        for name, is_set in (("print_conflicts", self.print_conflicts), ("dump_alias_sets", self.dump_alias_sets)):
            if is_set and not self.test_analysis_only:
                raise self.error(f"'{name}' requires 'test_analysis_only'")


class HoistBuffers(InPlace, name="transform.bufferization.buffer_loop_hoisting"):
    pass


class EliminateEmpty(InPlace, name="transform.bufferization.eliminate_empty_tensors"):
    pass


class EliminateEmptyInputs(InPlace, name="transform.structured.eliminate_empty_tensors"):
    pass


class EmptyToAlloc(Replacing, name="transform.bufferization.empty_tensor_to_alloc_tensor"):
    target: Operand = operand(handle_to("tensor.empty"), effect="free")
    transformed: Result = result(handle_to("bufferization.alloc_tensor"))


class BufferizeToAllocation(InPlace, name="transform.structured.bufferize_to_allocation"):
    memory_space: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)
    memcpy_op: Property[str] = prop(STRING, default=MATERIALIZE)
    alloc_op: Property[str] = prop(STRING, default="memref.alloc")
    bufferize_destination_only: Property[bool] = prop(FLAG, default=False)
    emit_dealloc: Property[bool] = prop(FLAG, default=False)
    allocated_buffer: Result = inferred(exactly(AnyValueType(), ""))
    new_ops: Result = inferred(exactly(AnyOpType(), ""))

    @property
    def consumed_positions(self) -> Sequence[int]:
        return () if self.bufferize_destination_only else (0,)

    def verify(self) -> None:
        if self.memcpy_op not in (MATERIALIZE, "memref.copy", "linalg.copy"):
            raise self.error("unsupported memcpy op")
        if self.alloc_op not in ("memref.alloc", "memref.alloca"):
            raise self.error("unsupported alloc op")


class PromoteTensor(Step, name="transform.structured.promote_tensor"):
    tensor: Operand = operand(ValueHandle)
    memory_space: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)
    promoted: Result = inferred(ValueHandle)
    syntax = "(`to` $memory_space^)? $tensor attr-dict `:` type($tensor)"
    rules = (SameOperandsAndResultType,)


class Promote(Replacing, name="transform.structured.promote"):
    """Copies the subviews that a Linalg op works on to buffers of their own."""

    operands_to_promote: Property[tuple[int, ...]] = prop(INT64_ARRAY, default=())
    use_full_tile_buffers: Property[tuple[bool, ...]] = prop(
        ArrayKind("1-bit boolean array attribute", BOOL), default=()
    )
    use_full_tiles_by_default: Property[bool] = prop(FLAG, default=False)
    use_original_subview_size: Property[bool] = prop(FLAG, default=False)
    use_alloca: Property[bool] = prop(FLAG, default=False)
    memory_space: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)
    mapping: Property[tuple[Attribute, ...] | None] = prop(MAPPING, default=None)
    alignment: Property[int | None] = prop(INT64, default=None)


class AllocaToGlobal(Consuming, name="transform.memref.alloca_to_global"):
    target: Operand = operand(handle_to("memref.alloca"), effect="free")
    get_global: Result = result(OpHandle, name="getGlobal")
    definition: Result = result(OpHandle, name="global")


class Multibuffer(Replacing, name="transform.memref.multibuffer"):
    target: Operand = operand(handle_to("memref.alloc"), effect="free")
    factor: Property[int] = prop(POSITIVE)
    skip_analysis: Property[bool] = prop(FLAG, default=False)


class EraseDeadStores(InPlace, name="transform.memref.erase_dead_alloc_and_stores"):
    syntax = "$target" + TYPED


class MakingIndependent(Replacing):
    """Gives an op the greatest sizes that it has in any iteration of the loops around it."""

    num_loops: Property[int] = prop(INT64)


class MakeBufferIndependent(MakingIndependent, name="transform.memref.make_loop_independent"):
    pass


class MakeTensorIndependent(MakingIndependent, name="transform.tensor.make_loop_independent"):
    pass
