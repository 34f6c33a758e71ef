"""How patterns that lower to SPIR-V are written.

A lowering gives the values that replace its op. If it gives None, or if it makes an op that the target lacks, what it
has made is erased and the next one is tried.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from pyopt.conversions.to_spirv.dialects.types import SPIRVTypes
from pyopt.dialects import spirv
from pyopt.dialects.spirv.requirements import is_allowed, needs_of_type
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.ir.shaped import MemRefType
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.ir.types import I1, IntegerType, Type
from pyopt.ir.values import Value
from pyopt.rewrite.conversion import ConversionRewriter, Values
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, OpKind

Lowered = Value | Sequence[Value] | None
LoweringT = TypeVar("LoweringT", bound=Callable[..., Lowered])
ValueT = TypeVar("ValueT")


class _UnsupportedError(Exception):
    """The lowering at work does not apply."""


def required(value: ValueT | None) -> ValueT:
    """`value`; but if there is none, the lowering at work gives up."""
    if value is None:
        raise _UnsupportedError
    return value


class SPIRVRewriter(ConversionRewriter[SPIRVTypes]):
    def number(self, value: float, type: Type) -> Value:
        return self.emit(spirv.Constant.of(value, type))

    def type_of(self, value: Value) -> Type:
        return required(self.types.convert(value.type))

    def apply(self, op_class: type[Op], type: Type, *operands: Value) -> Value:
        return self.emit(op_class.create(operands, [type]))

    def choose(self, condition: Value, chosen: Value, other: Value) -> Value:
        return self.emit(spirv.Select(condition, chosen, other))

    def part(self, composite: Value, index: int) -> Value:
        return self.emit(spirv.CompositeExtract(composite, (index,)))

    def allows(self, op: Op) -> bool:
        if isinstance(op, spirv.Computation) and op.operands and not op.domain.accepts(op.operands[0].type):
            return False
        return is_allowed(op, self.types.target.version)

    def require_variables(self, types: Iterable[Type]) -> None:
        """A lowering that moves blocks cannot be undone, so it asks this first."""
        for type in types:
            required(self.types.offers(*needs_of_type(type)) or None)

    def attempt(self, lowering: Callable[..., Lowered], op: Op) -> bool:
        made = self._touched.ops
        try:
            values = required(lowering(op, self))
        except _UnsupportedError:
            values = None
        if values is not None and all(self.allows(each) for each in made if each.dialect == "spirv" and each.block):
            self.replace(op, values)
            return True
        for each in reversed(made):
            if each.block:
                each.erase()
        return False

    def add_global(self, variable: spirv.GlobalVariable) -> None:
        """At the start of the nearest module."""
        assert self.current_block.parent
        table = required(nearest_symbol_table(self.current_block.parent))
        with self.at_start(table.regions[0].entry):
            self.insert(variable)

    def globals(self) -> list[spirv.GlobalVariable]:
        assert self.current_block.parent
        table = required(nearest_symbol_table(self.current_block.parent))
        return [op for op in table.regions[0].entry if isinstance(op, spirv.GlobalVariable)]

    def linear_index(self, indices: Sequence[Value], strides: Sequence[int], offset: int) -> Value:
        position = self.number(offset, self.types.index)
        for index, stride in zip(indices, strides, strict=True):
            term = self.fold(spirv.IMul(index, self.number(stride, self.types.index)))
            position = self.fold(spirv.IAdd(term, position))
        return position

    def element_address(self, buffer: Value, indices: Sequence[Value]) -> Value:
        """Of an element of a memref, both as the old op has them."""
        type, base, subscripts = buffer.type, self.converted(buffer), self.converted_all(indices)
        assert isinstance(type, MemRefType)
        layout = required(type.strided if type.strided and type.strided.is_static else None)
        is_kernel = self.types.offers("Kernel")
        path = [] if is_kernel and indices else [self.number(0, self.types.index)]
        if indices or layout.offset:
            path = [*path[: not is_kernel], self.linear_index(subscripts, layout.strides, layout.offset)]
        elif not is_kernel:
            path *= 2
        if is_kernel and not isinstance(spirv.pointer_type(base).pointee, spirv.ArrayType):
            return self.emit(spirv.PtrAccessChain(base, path[0], (), base.type))
        return self.emit(spirv.AccessChain.build(base, *path))

    def materialize(self, inputs: Values, type: Type, original: Type) -> Value | None:
        """Narrows an integer that was held in more bits."""
        if type is not original or len(inputs) != 1 or not (isinstance(type, IntegerType) and spirv.is_scalar(type)):
            return None
        (value,) = inputs
        if not isinstance(value.type, IntegerType) or value.type.width < type.width:
            return None
        if type is I1:
            return self.emit(spirv.IEqual(value, self.number(1, value.type)))
        if not self.types.offers(*needs_of_type(type)):
            return None
        return self.emit((spirv.SConvert if type.signedness == "s" else spirv.UConvert)(value, type))


class Lowerings(PatternSet):
    def of(self, *op_classes: type[Op], benefit: int = 1) -> Callable[[LoweringT], LoweringT]:
        """A decorator for a function of an op and a `SPIRVRewriter`."""

        def register(lowering: LoweringT) -> LoweringT:
            self(*op_classes, benefit=benefit)(lambda op, b: b.attempt(lowering, op))
            return lowering

        return register

    def one_to_one(self, table: Mapping[type[Op], type[Op]]) -> None:
        @self.of(*table)
        def same_operands(op: Op, b: SPIRVRewriter) -> Lowered:
            return b.apply(table[type(op)], b.type_of(op.results[0]), *b.converted_all(op.operands))


def convert_to_spirv(
    root: Op, patterns: PatternSet, types: SPIRVTypes, *, illegal: Iterable[OpKind] = (), full: bool = False
) -> None:
    b = SPIRVRewriter(types)
    target = ConversionTarget(
        legal=[UnrealizedCast] * (not full), illegal=illegal, dynamic={"spirv": b.allows}, full=full
    )
    b.convert(root, patterns, target)
