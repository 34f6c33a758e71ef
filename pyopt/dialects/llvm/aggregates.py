"""The members of structs and arrays, and the elements of vectors."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects.llvm.constraints import Aggregate, AnyLLVM, Primitive, Vector, checked_type
from pyopt.dialects.llvm.types import AggregateType, is_compatible, is_vector
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import SignlessInteger
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop, result
from pyopt.ir.declare.kinds import DENSE_I32S, DENSE_I64S
from pyopt.ir.declare.rules import AllTypesMatch, TypesMatch, element_type
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import Type
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser


def type_at(container: Type, position: Sequence[int], error: Callable[[str], Exception] = ValueError) -> Type:
    """The type of the member that `position` leads to."""
    if not is_compatible(container):
        raise error(f"expected LLVM IR Dialect type, got '{container}'")
    for index in position:
        if not isinstance(container, AggregateType):
            raise error(f"expected LLVM IR structure/array type, got: '{container}'")
        if not 0 <= index < container.member_count:
            raise error(f"position out of bounds: {index}")
        container = container.member(index)
    return container


def _parse_member_type(p: Parser, container: Type, position: Sequence[int]) -> tuple[Type]:
    return (type_at(container, position, p.error),)


def _parse_shuffled_type(p: Parser, source: Type, mask: Sequence[int]) -> tuple[Type]:
    if not (isinstance(source, VectorType) and is_vector(source)):
        raise p.error("expected an LLVM compatible vector type")
    if not mask:
        raise p.error("expected a mask of at least one element")
    return (source.with_shape([len(mask)]),)


# Neither writes anything, but each leaves a space, as in MLIR.
DIRECTIVES["MemberType"] = Directive(_parse_member_type, lambda *_: None)
DIRECTIVES["ShuffledType"] = Directive(_parse_shuffled_type, lambda *_: None)
DIRECTIVES["LLVMVectorType"] = checked_type("vector", Vector)


class ExtractValue(Op, name="llvm.extractvalue"):
    container: Operand = operand(Aggregate)
    position: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = result(AnyLLVM)
    syntax = """$container `` $position attr-dict `:` type($container)
                custom<MemberType>(ref(type($container)), ref($position), type($result))"""
    pure = True

    @staticmethod
    def at(container: Value, *position: int) -> ExtractValue:
        return ExtractValue(container, position, type_at(container.type, position))

    def verify(self) -> None:
        expected = type_at(self.container.type, self.position, self.error)
        if expected is not self.result.type:
            raise self.error(
                f"Type mismatch: extracting from '{self.container.type}' should produce '{expected}' "
                f"but this op returns '{self.result.type}'"
            )


class InsertValue(Op, name="llvm.insertvalue"):
    container: Operand = operand(Aggregate)
    value: Operand = operand(Primitive)
    position: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = inferred(Aggregate, name="res")
    syntax = """$value `,` $container `` $position attr-dict `:` type($container)
                custom<MemberType>(ref(type($container)), ref($position), type($value))"""
    rules = (AllTypesMatch("container", "result"),)
    pure = True

    def verify(self) -> None:
        if type_at(self.container.type, self.position, self.error) is not self.value.type:
            raise self.error(f"Type mismatch: cannot insert '{self.value.type}' into '{self.container.type}'")


_ELEMENT = "$vector `[` $position `:` type($position) `]` attr-dict `:` custom<LLVMVectorType>(type($vector))"


class ExtractElement(Op, name="llvm.extractelement"):
    vector: Operand = operand(Vector)
    position: Operand = operand(SignlessInteger)
    result: Result = inferred(AnyLLVM)
    syntax = _ELEMENT
    rules = (TypesMatch("result type matches vector element type", "vector", "result", element_type),)
    pure = True


class InsertElement(Op, name="llvm.insertelement"):
    vector: Operand = operand(Vector)
    value: Operand = operand(Primitive)
    position: Operand = operand(SignlessInteger)
    result: Result = inferred(Vector, name="res")
    syntax = f"$value `,` {_ELEMENT}"
    rules = (
        TypesMatch("argument type matches vector element type", "vector", "value", element_type),
        AllTypesMatch("result", "vector"),
    )
    pure = True


class ShuffleVector(Op, name="llvm.shufflevector"):
    first: Operand = operand(Vector, name="v1")
    second: Operand = operand(Vector, name="v2")
    mask: Property[tuple[int, ...]] = prop(DENSE_I32S)
    result: Result = result(Vector)
    syntax = """$first `,` $second $mask attr-dict `:` type($first)
                custom<ShuffledType>(ref(type($first)), ref($mask), type($result))"""
    rules = (AllTypesMatch("first", "second"),)
    pure = True

    @staticmethod
    def of(first: Value, second: Value, mask: Sequence[int]) -> ShuffleVector:
        assert isinstance(first.type, VectorType)
        return ShuffleVector(first, second, tuple(mask), first.type.with_shape([len(mask)]))

    def verify(self) -> None:
        if isinstance(self.first.type, VectorType) and self.first.type.is_scalable and any(self.mask):
            raise self.error("expected a splat operation for scalable vectors")
