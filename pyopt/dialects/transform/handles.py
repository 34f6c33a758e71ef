"""The ops that make handles and parameters from others, and those that show them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.transform.base import (
    POSITIONS,
    POSITIVE,
    STRINGS,
    TYPED,
    InPlace,
    Query,
    Selecting,
    Step,
    children_of,
)
from pyopt.dialects.transform.types import AnyHandle, IntegerParamType, OpHandle, Param, ValueHandle, of_sorts, sort_of
from pyopt.interfaces.casts import CastLike
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr
from pyopt.ir.core import types_of
from pyopt.ir.declare.enums import IntegerEnum
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    Results,
    inferred,
    inferred_results,
    operand,
    operands,
    optional_operand,
    prop,
    region,
    result,
    results,
)
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, ARRAY, BOOL, DICTIONARY, FLAG, INT64, STRING, TYPE, ArrayKind
from pyopt.ir.declare.rules import SameOperandsAndResultType
from pyopt.ir.types import I32, I64, Type


class Annotate(Step, name="transform.annotate"):
    target: Operand = operand(OpHandle)
    key: Property[str] = prop(STRING, name="name")
    param: OptionalOperand = optional_operand(Param)
    syntax = "$target $key attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?"


class Cast(Step, CastLike, name="transform.cast"):
    input: Operand = operand(OpHandle)
    output: Result = result(OpHandle)
    syntax = "$input attr-dict `:` type($input) `to` type($output)"
    changes_payload = False

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        return True


class NumAssociations(Query, name="transform.num_associations"):
    handle: Operand = operand(AnyHandle)
    num: Result = result(Param)
    syntax = "$handle" + TYPED

    def verify(self) -> None:
        if isinstance(type := self.num.type, IntegerParamType) and type.integer is not I64:
            raise self.plain_error(
                f"expected the type of the parameter attribute ('i64') to match the parameter type ('{type.integer}')"
            )


class _Navigation(Query):
    target: Operand = operand(OpHandle)
    found: Result = result(OpHandle)
    syntax = "$target" + TYPED


class GetConsumersOfResult(_Navigation, name="transform.get_consumers_of_result"):
    result_number: Property[int] = prop(INT64)
    syntax = "$target `[` $result_number `]`" + TYPED


class GetProducerOfOperand(_Navigation, name="transform.get_producer_of_operand"):
    operand_number: Property[int] = prop(INT64)
    syntax = "$target `[` $operand_number `]`" + TYPED


class GetDefiningOp(_Navigation, name="transform.get_defining_op"):
    target: Operand = operand(ValueHandle)


class GetParentOp(_Navigation, name="transform.get_parent_op"):
    isolated_from_above: Property[bool] = prop(FLAG, default=False)
    allow_empty_results: Property[bool] = prop(FLAG, default=False)
    op_name: Property[str | None] = prop(STRING, default=None)
    deduplicate: Property[bool] = prop(FLAG, default=False)
    nth_parent: Property[int] = prop(POSITIVE, default=1)


class GetValues(_Navigation, Selecting):
    found: Result = result(ValueHandle)
    syntax = "$target" + POSITIONS + TYPED


class GetOperand(GetValues, name="transform.get_operand"):
    pass


class GetResult(GetValues, name="transform.get_result"):
    pass


class GetType(Query, name="transform.get_type"):
    value: Operand = operand(ValueHandle)
    elemental: Property[bool] = prop(FLAG, default=False, kw_only=True)
    type_param: Result = result(Param)
    syntax = "(`elemental` $elemental^)? $value" + TYPED


class Select(_Navigation, name="transform.select"):
    op_name: Property[str] = prop(STRING)
    syntax = "$op_name `in` $target" + TYPED


class Match(_Navigation, name="transform.structured.match"):
    """The ops inside the target, or the target itself, that meet all of its conditions."""

    ops: Property[tuple[str, ...] | None] = prop(STRINGS, default=None)
    interface: Property[str | None] = prop(
        IntegerEnum(("LinalgOp", "TilingInterface", "LoopLikeInterface"), "An interface to match", I32), default=None
    )
    op_attrs: Property[DictionaryAttr | None] = prop(DICTIONARY, default=None)
    filter_result_type: Property[Type | None] = prop(TYPE, default=None)
    filter_operand_types: Property[tuple[Type, ...] | None] = prop(
        ArrayKind("type array attribute", TYPE), default=None
    )
    syntax = (
        """(`ops` `{` $ops^ `}`)? (`interface` `{` $interface^ `}`)? (`attributes` $op_attrs^)?
        (`filter_result_type` `=` $filter_result_type^)? (`filter_operand_types` `=` $filter_operand_types^)?
        `in` $target"""
        + TYPED
    )


class CollectByConstraints(Step, name="transform.irdl.collect_matching"):
    """The ops that meet the one op definition in its body."""

    root: Operand = operand(OpHandle)
    matched: Result = result(OpHandle)
    body: Body = region(blocks=1)
    syntax = "`in` $root `:` functional-type(operands, results) attr-dict-with-keyword regions"
    symbol_table = True
    needs_terminator = changes_payload = False

    def verify(self) -> None:
        if len(children := children_of(self.body)) != 1:
            raise self.error("expects a single operation in the body")
        if children[0].name != "irdl.dialect":
            raise self.error("expects the body operation to be irdl.dialect")
        names = [op.name for op in children_of(children[0].regions[0])]
        if names.count("irdl.operation") != 1:
            raise self.error("expects IRDL to contain exactly one operation")
        if len(names) != 1:
            raise self.error("IRDL types and attributes are not yet supported")


class MergeHandles(Query, name="transform.merge_handles"):
    handles: Operands = operands(AnyHandle)
    deduplicate: Property[bool] = prop(FLAG, default=False)
    merged: Result = inferred(AnyHandle)
    syntax = "(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($merged)"
    rules = (SameOperandsAndResultType,)


class SplitHandle(Step, name="transform.split_handle"):
    handle: Operand = operand(AnyHandle)
    parts: Results = results(AnyHandle)
    pass_through_empty_handle: Property[bool] = prop(BOOL, default=True)
    fail_on_payload_too_small: Property[bool] = prop(BOOL, default=True)
    overflow_result: Property[int | None] = prop(INT64, default=None)
    syntax = "$handle" + TYPED
    changes_payload = False

    def verify(self) -> None:
        if self.overflow_result is not None and not 0 <= self.overflow_result < len(self.parts):
            raise self.error("overflow_result is not a valid result index")
        if any(sort_of(part.type) != sort_of(self.handle.type) for part in self.parts):
            raise self.error("expects result types to implement the same transform interface as the operand type")


class Replicate(Step, name="transform.replicate"):
    """Each of `handles`, repeated once for each op of `pattern`."""

    pattern: Operand = operand(OpHandle)
    handles: Operands = operands(AnyHandle)
    replicated: Results = inferred_results(AnyHandle)
    syntax = "`num` `(` $pattern `)` $handles attr-dict `:` type($pattern) `,` type($handles)"
    changes_payload = False

    def infer_result_types(self) -> Sequence[Type]:
        return types_of(self.handles)


class Constant(Query, name="transform.param.constant"):
    value: Property[Attribute] = prop(ANY_ATTRIBUTE)
    param: Result = result(Param)
    syntax = "$value attr-dict `->` type($param)"


class Knob(Step, name="transform.tune.knob"):
    """A parameter whose value a tuner selects."""

    knob: Property[str] = prop(STRING, name="name")
    options: Property[Attribute] = prop(ANY_ATTRIBUTE)
    param: Result = result(Param)
    selected: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)
    syntax = "`<` $knob `>` (`=` $selected^ `from`)? `options` `=` $options attr-dict `->` type($param)"
    changes_payload = False

    def verify(self) -> None:
        if self.selected and isinstance(self.options, ArrayAttr) and self.selected not in self.options.elements:
            raise self.error("provided `selected` attribute is not an element of `options` array of attributes")


class QueryTarget(Step, name="transform.dlti.query"):
    target: Operand = operand(OpHandle)
    keys: Property[tuple[Attribute, ...]] = prop(ARRAY)
    associated_attr: Result = result(Param)
    syntax = "$keys `at` $target" + TYPED
    changes_payload = False


class _Showing(Step):
    matches = True


class Print(_Showing, name="transform.print"):
    target: OptionalOperand = optional_operand(OpHandle)
    title: Property[str | None] = prop(STRING, default=None, name="name")
    assume_verified: Property[bool] = prop(FLAG, default=False)
    use_local_scope: Property[bool] = prop(FLAG, default=False)
    skip_regions: Property[bool] = prop(FLAG, default=False)
    syntax = "$target attr-dict (`:` type($target)^)?"


class EmitRemarkAt(Query, name="transform.debug.emit_remark_at"):
    at: Operand = operand(of_sorts("any transform handle", "op", "value"))
    message: Property[str] = prop(STRING)
    syntax = "$at `,` $message attr-dict `:` type($at)"


class EmitParamAsRemark(Query, name="transform.debug.emit_param_as_remark"):
    param: Operand = operand(Param)
    anchor: OptionalOperand = optional_operand(OpHandle)
    message: Property[str | None] = prop(STRING, default=None)
    syntax = "$param (`,` $message^)? (`at` $anchor^)? attr-dict `:` type($param) (`,` type($anchor)^)?"


class Verify(InPlace, name="transform.verify"):
    pass
