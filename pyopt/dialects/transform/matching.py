"""Predicates on payload ops. One that does not hold fails in a way that can be silenced."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.transform.base import FAILURE_MODE, POSITIONS, STRINGS, TYPED, Query, Selecting, Step
from pyopt.dialects.transform.types import AnyHandle, OpHandle, Param, ValueHandle, of_sorts, sort_of
from pyopt.ir.core import Op
from pyopt.ir.declare.enums import IntegerEnum
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    Operands,
    Property,
    Result,
    Results,
    operand,
    operands,
    prop,
    region,
    result,
    results,
)
from pyopt.ir.declare.kinds import DENSE_I64S, FLAG, INT64
from pyopt.ir.declare.rules import SameTypeOperands
from pyopt.ir.effects import Effect
from pyopt.ir.types import I32

_SIGNATURE = " attr-dict `:` custom<OptionalResults>(type($subject), type($found))"
_OpOrValue = of_sorts("transform operation or value handle", "op", "value")


class Predicate(Query):
    subject: Operand = operand(OpHandle)
    syntax = "$subject attr-dict `:` type($subject)"


class OperationEmpty(Predicate, name="transform.match.operation_empty"):
    pass


class OperationName(Predicate, name="transform.match.operation_name"):
    op_names: Property[tuple[str, ...]] = prop(STRINGS)
    syntax = "$subject $op_names attr-dict `:` type($subject)"


class CompareParams(Query, name="transform.match.param.cmpi"):
    param: Operand = operand(Param)
    reference: Operand = operand(Param)
    predicate: Property[str] = prop(IntegerEnum("eq ne lt le gt ge".split(), type=I32))
    syntax = "$predicate $param `,` $reference attr-dict `:` type($param)"
    rules = (SameTypeOperands,)


class Yield(Op, name="transform.match.structured.yield"):
    handles: Operands = operands(AnyHandle, default=())
    syntax = "$handles attr-dict (`:` type($handles)^)?"
    terminator = True

    def effects(self) -> Sequence[Effect]:
        return [Effect("read", handle) for handle in self.handles]


class Structured(Predicate, name="transform.match.structured"):
    """Its body has the predicates that a Linalg op must meet."""

    found: Results = results(AnyHandle)
    body: Body = region(blocks=1)
    failure_propagation_mode: Property[str | None] = prop(FAILURE_MODE, default=None)
    syntax = """(`failures` `(` $failure_propagation_mode^ `)`)? $subject `:`
        custom<OptionalResults>(type($subject), type($found)) attr-dict-with-keyword regions"""
    single_block = True
    implicit_terminator = Yield.name

    def verify(self) -> None:
        if len(self.body.arguments) != 1:
            raise self.error("expected one body argument")
        if sort_of(self.body.arguments[0].type) != "op":
            raise self.error("expected body argument to implement TransformHandleTypeInterface")
        for child in self.body.entry.without_terminator():
            if not (isinstance(child, Step) and child.matches):
                error = self.error("expects nested operations to implement MatchOpInterface")
                raise error.note("offending operation", child.loc)


class StructuredPredicate(Predicate):
    def verify_interface(self) -> None:
        if not isinstance(parent := self.parent, Structured):
            raise self.error(f"expects parent op to be '{Structured.name}'")
        if self.subject not in parent.body.arguments:
            raise self.error("expected predicate to apply to the surrounding structured op")


class HasBody(StructuredPredicate, name="transform.match.structured.body"):
    reduction_position: Property[int | None] = prop(INT64, default=None)
    passthrough: Property[bool] = prop(FLAG, default=False)
    is_elementwise: Property[bool] = prop(FLAG, default=False, name="elementwise")
    contraction: Property[tuple[str, ...] | None] = prop(STRINGS, default=None)

    def verify(self) -> None:
        if len(self.properties) > 1:
            raise self.error(
                'only one of {"reduction_position", "passthrough", "elementwise", "contraction"} is allowed'
            )
        if self.contraction is not None and len(self.contraction) != 2:
            raise self.error('expects "contraction" to contain two elements')


class _Classifying(StructuredPredicate):
    batch: Result = result(Param)
    syntax = "$subject" + TYPED


class ClassifyContraction(_Classifying, name="transform.match.structured.classify_contraction_dims"):
    m: Result = result(Param)
    n: Result = result(Param)
    k: Result = result(Param)


class ClassifyConvolution(_Classifying, name="transform.match.structured.classify_convolution_dims"):
    output_image: Result = result(Param)
    output_channel: Result = result(Param)
    filter_loop: Result = result(Param)
    input_channel: Result = result(Param)
    depth: Result = result(Param)
    strides: Result = result(Param)
    dilations: Result = result(Param)


class _AtPositions(StructuredPredicate, Selecting):
    found: Results = results(AnyHandle)
    syntax = "$subject" + POSITIONS + _SIGNATURE

    def verify_interface(self) -> None:
        if len(self.found) > 1:
            raise self.error(f"result group starting at #0 requires 0 or 1 element, but found {len(self.found)}")


class Dim(_AtPositions, name="transform.match.structured.dim"):
    raw_positions: Property[tuple[int, ...]] = prop(DENSE_I64S, name="raw_dim_list")
    found: Results = results(Param)
    parallel: Property[bool] = prop(FLAG, default=False)
    reduction: Property[bool] = prop(FLAG, default=False)

    def verify(self) -> None:
        if self.parallel and self.reduction:
            raise self.error("cannot request the same dimension to be both parallel and reduction")


class AtOperands(_AtPositions):
    permutation: Property[bool] = prop(FLAG, default=False)
    projected_permutation: Property[bool] = prop(FLAG, default=False)

    def verify(self) -> None:
        if self.permutation and self.projected_permutation:
            raise self.error('"permutation" and "projected_permutation" are mutually exclusive')
        if len(self.raw_positions) > 1 and self.found:
            raise self.error("cannot bind multiple inputs/inits to the same value")


class Input(AtOperands, name="transform.match.structured.input"):
    pass


class Init(AtOperands, name="transform.match.structured.init"):
    pass


class _Counting(StructuredPredicate):
    count: Result = result(Param)
    syntax = "$subject" + TYPED


class NumInputs(_Counting, name="transform.match.structured.num_inputs"):
    pass


class NumInits(_Counting, name="transform.match.structured.num_inits"):
    pass


class Rank(_Counting, name="transform.match.structured.rank"):
    pass


class ElementalBitwidth(Query, name="transform.match.structured.elemental_bitwidth"):
    subject: Operand = operand(ValueHandle)
    width: Result = result(Param)
    syntax = "$subject" + TYPED


class AtResult(StructuredPredicate, name="transform.match.structured.result"):
    """A result or, with `any` or `single`, its user."""

    position: Property[int] = prop(INT64)
    any_user: Property[bool] = prop(FLAG, default=False, kw_only=True, name="any")
    single_user: Property[bool] = prop(FLAG, default=False, kw_only=True, name="single")
    found: Result = result(_OpOrValue)
    syntax = "$subject `[` $position `]` (`any` $any_user^)? (`single` $single_user^)?" + TYPED

    def verify(self) -> None:
        if (self.any_user or self.single_user) != (sort_of(self.found.type) == "op"):
            raise self.error("expects either the any/single keyword or the type value handle result type")
        if self.any_user and self.single_user:
            raise self.error("'any' and 'single' are mutually exclusive")
