"""What the threads of a workgroup or a subgroup do together."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.gpu.attributes import BroadcastAttr, ReductionAttr, ShuffleModeAttr
from pyopt.interfaces.control_flow import KnownOperands, RegionBranch, Target
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyFloat, AnyInteger, Bool, Constraint, Index, signless
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    Results,
    inferred,
    operand,
    operands,
    optional_operand,
    prop,
    region,
    results,
)
from pyopt.ir.declare.kinds import FLAG, INT32, INT64
from pyopt.ir.declare.rules import AllTypesMatch, SameOperandsAndResultType
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import INDEX, FloatType, Type
from pyopt.ir.values import Value, types_of
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_Number = (AnyInteger | AnyFloat).named("Integer or Float")
_Numbers = Constraint(
    "Integer or Float or fixed-length vector of Integer or Float values of ranks 1",
    lambda type: _Number.accepts(
        type.element if isinstance(type, VectorType) and type.rank == 1 and not type.is_scalable else type
    ),
)
_Word = signless(32)


def _parse_reduction(p: Parser) -> list[str | None]:
    kind = p.accept_keyword()
    if kind and kind not in ReductionAttr.cases:
        raise p.error("invalid op kind")
    return [kind]


# MLIR writes a space of its own before the kind.
DIRECTIVES["AllReduceOperation"] = Directive(_parse_reduction, lambda p, kind: p.write(f" {kind}" if kind else ""))


class Barrier(Op, name="gpu.barrier"):
    syntax = "attr-dict"


class Yield(Op, name="gpu.yield"):
    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = return_like = True


def _verify_kind(op: Op, kind: str, type: Type) -> None:
    if kind not in ("add", "mul") and kind.endswith("f") != isinstance(type.scalar, FloatType):
        raise op.plain_error(f"`{kind}` reduction operation is not compatible with type '{type}'")


class AllReduce(Op, name="gpu.all_reduce"):
    """Over a workgroup: by a `kind` of its own, or by what its `body` makes of two values."""

    value: Operand = operand(_Number)
    body: Body = region()
    kind: Property[str | None] = prop(ReductionAttr.kind(), default=None, name="op")
    uniform: Property[bool] = prop(FLAG, default=False)
    result: Result = inferred(_Number)
    syntax = """custom<AllReduceOperation>($kind) $value (`uniform` $uniform^)? $body attr-dict
                `:` functional-type(operands, results)"""
    rules = (SameOperandsAndResultType,)
    isolated = True

    def verify_regions(self) -> None:
        type = self.result.type
        if self.body.is_empty == (self.kind is None):
            raise self.plain_error("expected either an op attribute or a non-empty body")
        if self.kind:
            _verify_kind(self, self.kind, type)
            return
        if len(self.body.arguments) != 2:
            raise self.plain_error("expected two region arguments")
        if types_of(self.body.arguments) != (type, type):
            raise self.plain_error("incorrect region argument type")
        ends = [block.terminator for block in self.body if isinstance(block.terminator, Yield)]
        if not ends:
            raise self.plain_error("expected gpu.yield op in region")
        for end in ends:
            if len(end.operands) != 1:
                raise self.plain_error("expected one gpu.yield operand")
            if end.operands[0].type is not type:
                raise self.plain_error("incorrect gpu.yield type")


class SubgroupReduce(Op, name="gpu.subgroup_reduce"):
    value: Operand = operand(_Numbers)
    kind: Property[str] = prop(ReductionAttr.kind(), name="op")
    uniform: Property[bool] = prop(FLAG, default=False)
    cluster_size: Property[int | None] = prop(INT32, default=None)
    cluster_stride: Property[int] = prop(INT32, default=1)
    result: Result = inferred(_Numbers)
    syntax = """custom<AllReduceOperation>($kind) $value (`uniform` $uniform^)?
                (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?
                attr-dict `:` functional-type(operands, results)"""
    rules = (SameOperandsAndResultType,)

    def verify(self) -> None:
        _verify_kind(self, self.kind, self.result.type)
        size, stride = self.cluster_size, self.cluster_stride
        if size is not None and (size < 0 or size.bit_count() != 1):
            raise self.error(f"cluster size {size} is not a power of two")
        if stride != 1 and size is None:
            raise self.error("cluster stride can only be specified if cluster size is specified")
        if stride < 0 or stride.bit_count() != 1:
            raise self.error(f"cluster stride {stride} is not a power of two")


class Shuffle(Op, name="gpu.shuffle"):
    value: Operand = operand(_Numbers)
    offset: Operand = operand(_Word)
    width: Operand = operand(_Word)
    mode: Property[str] = prop(ShuffleModeAttr.kind())
    result: Result = inferred(_Numbers, name="shuffleResult")
    valid: Result = inferred(Bool)
    syntax = "$mode $value `,` $offset `,` $width attr-dict `:` type($value)"
    rules = (AllTypesMatch("value", "result"),)
    pure = True


class Rotate(Op, name="gpu.rotate"):
    value: Operand = operand(_Numbers)
    offset: Property[int] = prop(INT32.at_least(0))
    width: Property[int] = prop(
        INT32.where(f"{INT32.summary} whose value is a power of two > 0", lambda n: n > 0 and n.bit_count() == 1)
    )
    result: Result = inferred(_Numbers, name="rotateResult")
    valid: Result = inferred(Bool)
    syntax = "$value `,` $offset `,` $width attr-dict `:` type($value)"
    rules = (AllTypesMatch("value", "result"),)
    pure = True

    def verify(self) -> None:
        if self.offset >= self.width:
            raise self.error(f"offset must be in the range [0, {self.width})")


class SubgroupBroadcast(Op, name="gpu.subgroup_broadcast"):
    source: Operand = operand(name="src")
    kind: Property[str] = prop(BroadcastAttr.kind(), name="broadcast_type")
    lane: OptionalOperand = optional_operand(_Word, default=None)
    result: Result = inferred()
    syntax = "$source `,` $kind ($lane^)? attr-dict `:` type($result)"
    rules = (AllTypesMatch("result", "source"),)
    pure = elementwise = True

    def is_speculatable(self) -> bool:
        """Which lane is the first active one depends on where the op stands."""
        return self.kind == "specific_lane"

    def verify(self) -> None:
        if self.lane and self.kind == "first_active_lane":
            raise self.error("lane can only be specified for `specific_lane` broadcast")
        if not self.lane and self.kind == "specific_lane":
            raise self.error("lane must be specified for `specific_lane` broadcast")


class WarpExecuteOnLane0(RegionBranch, name="gpu.warp_execute_on_lane_0"):
    """One lane runs the region, on whole vectors of which each lane holds a part outside."""

    lane: Operand = operand(Index)
    warp_size: Property[int] = prop(INT64)
    arguments: Operands = operands()
    outputs: Results = results()
    body: Body = region(blocks=1, name="warpRegion")
    single_block = True
    implicit_terminator = "gpu.yield"

    @property
    def entry_operands(self) -> Sequence[Value]:
        return ()

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        return (self.body,)

    def exit_targets(self, terminator: Op, constants: KnownOperands = None) -> Sequence[Target]:
        return (None,)

    def inputs_of(self, target: Target) -> Sequence[Value]:
        return () if target else self.outputs

    def verify_edges(self) -> None:
        """Types differ along its edges; `verify` has compared them."""

    def verify(self) -> None:
        yielded = self.body.entry.terminator.operands
        if len(self.arguments) != len(self.body.arguments):
            raise self.error("expected same number op arguments and block arguments.")
        if len(yielded) != len(self.outputs):
            raise self.error("expected same number of yield operands and return values.")
        for whole, part in zip((*self.body.arguments, *yielded), (*self.arguments, *self.outputs), strict=True):
            if whole.type is not part.type:
                self._verify_distribution(whole.type, part.type)

    def _verify_distribution(self, whole: Type, part: Type) -> None:
        if not (isinstance(whole, VectorType) and isinstance(part, VectorType)):
            raise self.error("expected vector type for distributed operands.")
        if whole.rank != part.rank or whole.element is not part.element:
            raise self.error("expected distributed vectors to have same rank and element type.")
        for dim, (size, share) in enumerate(zip(whole.shape, part.shape, strict=True)):
            if size % share:
                raise self.error(
                    f"expected expanded vector dimension #{dim} ({size}) to be a multipler of the distributed "
                    f"vector dimension ({share})"
                )
        if whole.element_count != part.element_count * self.warp_size:
            sizes = f"from '{whole}' to '{part}' with warp size = {self.warp_size}"
            raise self.error(f"incompatible distribution dimensions {sizes}")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        p.expect("(")
        (lane,) = p.resolve_all([p.operand()], INDEX)
        p.expect(")")
        p.expect("[")
        size, arguments = p.integer(), []
        p.expect("]")
        if p.accept_keyword("args"):
            p.expect("(")
            arguments = p.typed_operands()
            p.expect(")")
        types, body = p.arrow_types(), p.complete_region(p.region(), cls)
        p.attr_dict()
        return cls(lane, size, arguments, types, body)

    def print(self, p: Printer) -> None:
        p.write(f"({p.value(self.lane)})[{self.warp_size}]")
        p.write(f" args({p.typed_values(self.arguments)})" if self.arguments else "")
        p.write(f" -> ({p.types_of(self.outputs)}) " if self.outputs else " ")
        p.region(self.body, terminators=bool(self.outputs))
        p.write(p.attr_dict(self))
