"""Ops that make masks, and the op that applies one to another op."""

from __future__ import annotations

from pyopt.dialects.vector.common import Maskable, MaskVector, dimensions, vector_type
from pyopt.ir.core import Block, Op, types_of
from pyopt.ir.declare.constraints import Bool, Index, vector_of
from pyopt.ir.declare.fields import (
    Body,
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
    region,
    result,
    results,
)
from pyopt.ir.declare.kinds import DENSE_I64S
from pyopt.ir.shaped import VectorType
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class ConstantMask(Op, name="vector.constant_mask"):
    sizes: Property[tuple[int, ...]] = prop(DENSE_I64S, name="mask_dim_sizes")
    result: Result = result(vector_of(Bool))
    syntax = "$sizes attr-dict `:` type($result)"
    pure = True

    def verify(self) -> None:
        dims, sizes = dimensions(self.result.type), self.sizes
        if not dims:
            if len(sizes) != 1:
                raise self.plain_error("array attr must have length 1 for 0-D vectors")
            if sizes[0] not in (0, 1):
                raise self.plain_error("mask dim size must be either 0 or 1 for 0-D vectors")
            return
        if len(sizes) != len(dims):
            raise self.error("must specify array attr of size equal vector result rank")
        for size, (whole, scalable) in zip(sizes, dims, strict=True):
            if not 0 <= size <= whole:
                raise self.error("array attr of size out of bounds of vector result dimension size")
            if scalable and size not in (0, whole):
                raise self.error("only supports 'none set' or 'all set' scalable dimensions")
        if any(sizes) and not all(sizes):
            raise self.error("expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim")


class CreateMask(Op, name="vector.create_mask"):
    sizes: Operands = operands(Index)
    result: Result = result(vector_of(Bool))
    syntax = "$sizes attr-dict `:` type($result)"
    pure = True

    def verify(self) -> None:
        rank = vector_type(self.result).rank
        if len(self.sizes) != max(rank, 1):
            needed = (
                "an operand for each result vector dimension" if rank else "exactly one operand for 0-D create_mask"
            )
            raise self.error(f"must specify {needed}")


class Yield(Op, name="vector.yield"):
    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = return_like = True


class Mask(Op, name="vector.mask"):
    mask: Operand = operand(MaskVector)
    outputs: Results = results()
    body: Body = region(blocks=1, name="maskRegion")
    passthru: OptionalOperand = optional_operand(default=None)
    single_block = recursive_effects = True
    implicit_terminator = "vector.yield"

    @property
    def masked(self) -> Op | None:
        return self.body.entry.terminator.previous

    def verify(self) -> None:
        ops, yielded = list(self.body.entry), self.body.entry.terminator
        if self.body.arguments:
            raise self.error("region should have no arguments")
        if len(ops) > 2:
            raise self.error("expects only one operation to mask")
        if not isinstance(yielded, Yield):
            raise self.error("expects a terminator within the mask region")
        if len(yielded.values) != len(self.outputs):
            raise self.error("expects number of results to match mask region yielded values")
        if self.masked:
            self._verify_results(self.masked, yielded)
        elif types_of(yielded.values) != types_of(self.outputs):
            raise self.error("expects result types to match the yielded values")

    def _verify_results(self, masked: Op, yielded: Yield) -> None:
        types = types_of(self.outputs)
        if not isinstance(masked, Maskable):
            raise self.error("expects a MaskableOpInterface within the mask region")
        if len(masked.results) != len(types):
            raise self.error("expects number of results to match maskable operation number of results")
        if masked.results != yielded.values:
            raise self.error(
                "expects all the results from the MaskableOpInterface to match all the values returned by "
                "the terminator"
            )
        if types_of(masked.results) != types:
            raise self.error("expects result type to match maskable operation result type")
        if sum(isinstance(type, VectorType) for type in types) > 1:
            raise self.error("multiple vector results not supported")

    def verify_regions(self) -> None:
        if not isinstance(masked := self.masked, Maskable):
            return
        if self.mask.type is not masked.mask_type:
            raise self.error(f"expects a '{masked.mask_type}' mask for the maskable operation")
        if self.passthru and not masked.takes_passthru:
            raise self.error("doesn't expect a passthru argument for this maskable operation")
        if self.passthru and (self.passthru.type,) != types_of(self.outputs):
            raise self.error("expects passthru type to match result type")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        mask = p.operand()
        passthru = p.operand() if p.accept(",") else None
        body = p.region()
        block = body.last or body.insert(Block())
        if not isinstance(block.last, Yield):
            only = block.first if block.first is block.last else None
            block.insert(Yield(only.results if only else ())).loc = p.location(p.op_start)
        p.attr_dict()
        mask_value, types = p.resolve(mask, p.colon_type()), p.arrow_types()
        if passthru and not types:
            raise p.error("expects a result if passthru operand is provided", p.op_start)
        return cls(mask_value, types, body, p.resolve(passthru, types[0]) if passthru else None)

    def print(self, p: Printer) -> None:
        p.write(f" {p.values(self.operands)} {{ ")
        p.inline_operation(self.masked or self.body.entry.terminator)
        p.write(f" }}{p.attr_dict(self)} : {p.type(self.mask.type)}{p.arrow_types(self.outputs)}")
