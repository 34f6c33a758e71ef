"""The ops of the bufferization dialect."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.interfaces.destination import DestinationStyle, is_buffer, is_tensor
from pyopt.interfaces.mixed import Mixed, mix
from pyopt.interfaces.reassociation import shaped_type
from pyopt.interfaces.shape_queries import verify_dynamic_sizes
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyRankedOrUnrankedMemRef, AnyShaped, AnyTensor, Bool, Index
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalOperand,
    OptionalResult,
    Property,
    Result,
    Results,
    inferred_results,
    operand,
    operands,
    optional_operand,
    optional_result,
    prop,
    result,
)
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, FLAG
from pyopt.ir.declare.rules import (
    Check,
    operands_share_element_type,
)
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import ShapedType, TensorType, compatible_sizes
from pyopt.ir.types import I1, INDEX, Type
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_TensorLike = AnyTensor.named("TensorLikeType instance")
_BufferLike = AnyRankedOrUnrankedMemRef.named("BufferLikeType instance")


class AllocTensor(Op, name="bufferization.alloc_tensor"):
    """A tensor that gets a buffer of its own, with the contents of `copy` if that is given."""

    result: Result = result(AnyTensor)
    dynamic_sizes: Operands = operands(Index, default=())
    copy: OptionalOperand = optional_operand(AnyTensor, default=None)
    size_hint: OptionalOperand = optional_operand(Index, default=None)
    memory_space: Property[Attribute | None] = prop(ANY_ATTRIBUTE, default=None)

    @property
    def sizes(self) -> list[Mixed]:
        """Of a tensor that is no copy."""
        return mix(shaped_type(self.result).shape, self.dynamic_sizes)

    def verify(self) -> None:
        type = self.result.type
        if self.copy and self.dynamic_sizes:
            raise self.plain_error("dynamic sizes not needed when copying a tensor")
        if self.copy and self.copy.type is not type:
            raise self.plain_error("expected that `copy` and return type match")
        if not isinstance(type, TensorType):
            raise self.error("expected a ranked tensor")
        if not self.copy:
            verify_dynamic_sizes(self, type, self.dynamic_sizes)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        sizes, copy, hint = p.operands("()"), None, None
        if p.accept_keyword("copy"):
            p.expect("(")
            copy = p.operand()
            p.expect(")")
        if p.accept_keyword("size_hint"):
            p.expect("=")
            hint = p.operand()
        p.attr_dict()
        p.expect(":")
        start, type = p.position, p.type()
        if not is_tensor(type):
            raise p.wrong_kind(type, "", start)
        values = p.resolve_all(sizes, INDEX)
        return cls(type, values, p.resolve(copy, type) if copy else None, p.resolve(hint, INDEX) if hint else None)

    def print(self, p: Printer) -> None:
        copy = f" copy({p.value(self.copy)})" if self.copy else ""
        hint = f" size_hint={p.value(self.size_hint)}" if self.size_hint else ""
        p.write(f"({p.values(self.dynamic_sizes)}){copy}{hint}{p.attr_dict(self, properties=['memory_space'])}")
        p.write(f" : {p.type(self.result.type)}")


class DeallocTensor(Op, name="bufferization.dealloc_tensor"):
    tensor: Operand = operand(AnyTensor)
    syntax = "$tensor attr-dict `:` type($tensor)"


class Clone(Op, name="bufferization.clone"):
    input: Operand = operand(AnyRankedOrUnrankedMemRef, effect="read")
    output: Result = result(AnyRankedOrUnrankedMemRef, effect=("write", "allocate"))
    syntax = "$input attr-dict `:` type($input) `to` type($output)"


class MaterializeInDestination(DestinationStyle, name="bufferization.materialize_in_destination"):
    source: Operand = operand(AnyTensor)
    dest: Operand = operand(AnyShaped)
    result: OptionalResult = optional_result(AnyTensor)
    restrict: Property[bool] = prop(FLAG, default=False)
    writable: Property[bool] = prop(FLAG, default=False)
    syntax = """$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest
                attr-dict `:` functional-type(operands, results)"""
    rules = (Check("all of {source, dest} have same element type", operands_share_element_type),)

    @property
    def destination_positions(self) -> range:
        return range(1, 2)

    def effects(self) -> Sequence[Effect]:
        return [Effect("write", self.dest)] * is_buffer(self.dest.type)

    def verify(self) -> None:
        source, dest = self.source.type, self.dest.type
        if not (is_tensor(dest) or is_buffer(dest)):
            raise self.error("'dest' must be a tensor or a memref")
        if is_tensor(dest) and self.result is None:
            raise self.error("tensor 'dest' implies exactly one tensor result")
        if self.result and self.result.type is not dest:
            raise self.error(
                "result and 'dest' types must match" if is_tensor(dest) else "memref 'dest' implies zero results"
            )
        if self.restrict and not is_buffer(dest):
            raise self.error("'restrict' is valid only for memref destinations")
        if self.writable != is_buffer(dest):
            raise self.error("'writable' must be specified if and only if the destination is of memref type")
        if isinstance(source, ShapedType) and isinstance(dest, ShapedType):
            if source.rank != dest.rank:
                raise self.error("rank mismatch between source and destination shape")
            if not compatible_sizes(source.shape, dest.shape):
                raise self.error("source/destination shapes are incompatible")
        elif isinstance(source, ShapedType) or isinstance(dest, ShapedType):
            raise self.error("source/destination shapes are incompatible")


def _verify_seam(op: Op, tensor: Type, buffer: Type) -> None:
    shapes = {type.shape if isinstance(type, ShapedType) else None for type in (tensor, buffer)}
    if len(shapes) > 1 or tensor.scalar is not buffer.scalar:
        cause = op.plain_error(f"{'shapes' if len(shapes) > 1 else 'element types'} do not match")
        failure = op.error("failed to verify that specified tensor and buffer types match")
        raise CompileError(*cause.diagnostics, *failure.diagnostics)


class ToTensor(Op, name="bufferization.to_tensor"):
    buffer: Operand = operand(_BufferLike, effect="read")
    result: Result = result(_TensorLike)
    #: No other tensor is made from this memory.
    restrict: Property[bool] = prop(FLAG, default=False)
    writable: Property[bool] = prop(FLAG, default=False)
    syntax = """$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict
                `:` type($buffer) `to` type($result)"""

    def verify(self) -> None:
        _verify_seam(self, self.result.type, self.buffer.type)


class ToBuffer(Op, name="bufferization.to_buffer"):
    tensor: Operand = operand(_TensorLike)
    buffer: Result = result(_BufferLike)
    read_only: Property[bool] = prop(FLAG, default=False)
    syntax = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)"
    pure = True

    def verify(self) -> None:
        _verify_seam(self, self.tensor.type, self.buffer.type)


class Dealloc(Op, name="bufferization.dealloc"):
    """Frees each buffer whose condition holds and that no retained value aliases; says which of those it spared."""

    memrefs: Operands = operands(AnyRankedOrUnrankedMemRef)
    conditions: Operands = operands(Bool)
    retained: Operands = operands(AnyRankedOrUnrankedMemRef)
    updated_conditions: Results = inferred_results()
    syntax = """(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
                (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict"""

    def infer_result_types(self) -> Sequence[Type]:
        return [I1] * len(self.retained)

    def verify(self) -> None:
        if len(self.memrefs) != len(self.conditions):
            raise self.error("must have the same number of conditions as memrefs to deallocate")
        if len(self.retained) != len(self.results):
            raise self.error("must have the same number of updated conditions (results) as retained operands")
