"""How an intrinsic op maps to a call in LLVM IR, and the intrinsics of memory and control."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from pyopt.dialects.llvm.attributes.metadata import AliasScope
from pyopt.dialects.llvm.calls import HasBundles, HasParameterAttributes
from pyopt.dialects.llvm.constraints import AnyLLVM, DefaultPointer, Int32, Pointer, Pointers, scalar_or_vector_of
from pyopt.dialects.llvm.memory import HasAliasInfo
from pyopt.dialects.llvm.types import PTR, StructType
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import AnyInteger, Bool, SignlessInteger, signless
from pyopt.ir.declare.fields import (
    Operand,
    OperandGroups,
    Property,
    Result,
    inferred,
    operand,
    operand_groups,
    prop,
    result,
)
from pyopt.ir.declare.kinds import BOOL, INT32, INT64, AttributeKind, IntegerKind
from pyopt.ir.declare.rules import AllTypesMatch, SameOperandsAndResultType
from pyopt.ir.types import F64, I8, Type
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

IMMEDIATE_BOOL = BOOL.named("1-bit signless integer attribute")
_ANY_INTEGER = AttributeKind("arbitrary integer attribute", IntegerAttr)
_PROBABILITY = AttributeKind("", FloatAttr).where("64-bit float attribute", lambda value: value.type is F64)
_PROBABILITY.implied_type = F64
SIGNATURE = "attr-dict `:` functional-type(operands, results)"
_ON_POINTER = "$pointer attr-dict `:` type($pointer)"


class Intrinsic(Op):
    """`llvm.intr.NAME` calls `llvm.NAME`, whose full name ends in its `overloaded_types`."""

    #: The properties that are arguments of the call, by their position in it.
    immediates: ClassVar[Mapping[int, str]] = {}
    #: The results and the arguments of the call whose types are in the name. A struct counts as several results.
    overloaded_results: ClassVar[tuple[int, ...]] = ()
    overloaded_arguments: ClassVar[tuple[int, ...]] = (0,)
    #: Its name in LLVM, where that does not follow from the op's.
    renamed: ClassVar[str] = ""

    @property
    def llvm_name(self) -> str:
        return self.renamed or self.name.replace(".intr.", ".")

    @property
    def call_arguments(self) -> list[Value | Attribute]:
        arguments: list[Value | Attribute] = [*self.operands]
        for position, name in self.immediates.items():
            arguments.insert(position, self.properties[name])
        return arguments

    @property
    def overloaded_types(self) -> list[Type]:
        types = [value.type for value in self.results]
        returned = types[0].fields if types and isinstance(types[0], StructType) else types
        passed = [each.type if isinstance(each, Value) else each.value_type for each in self.call_arguments]
        if len(returned) < len(self.overloaded_results):
            raise self.error(f"must return {len(self.overloaded_results)} values to be a call of '{self.llvm_name}'")
        overloaded = [returned[i] for i in self.overloaded_results] + [passed[i] for i in self.overloaded_arguments]
        return [type for type in overloaded if type]


class GenericIntrinsic(Intrinsic):
    """One that has no custom form."""

    custom_form = False


class Query(Intrinsic):
    """One that takes no arguments, and gives a value of the type that is asked for."""

    result: Result = result(AnyLLVM)
    syntax = "attr-dict `:` type($result)"
    overloaded_results, overloaded_arguments = (0,), ()


# Blocks of memory


class MemoryIntrinsic(GenericIntrinsic, HasAliasInfo, HasParameterAttributes):
    """Fills or copies a block. Its length is an operand or, in the inline forms, a property."""

    destination: Operand = operand(Pointer, effect="write")
    volatile: Property[bool] = prop(IMMEDIATE_BOOL, name="isVolatile", kw_only=True)

    @property
    def byte_count(self) -> Value | IntegerAttr:
        count = self.call_arguments[2]
        assert isinstance(count, Value | IntegerAttr)
        return count


class MemoryCopy(MemoryIntrinsic):
    source: Operand = operand(Pointer, effect="read")
    overloaded_arguments = (0, 1, 2)


class MemoryFill(MemoryIntrinsic):
    byte: Operand = operand(signless(8))
    overloaded_arguments = (0, 2)


class Memcpy(MemoryCopy, name="llvm.intr.memcpy"):
    length: Operand = operand(SignlessInteger)
    immediates = {3: "isVolatile"}


class Memmove(MemoryCopy, name="llvm.intr.memmove"):
    length: Operand = operand(SignlessInteger)
    immediates = {3: "isVolatile"}


class MemcpyInline(MemoryCopy, name="llvm.intr.memcpy.inline"):
    length: Property[IntegerAttr] = prop(_ANY_INTEGER, name="len")
    immediates = {2: "len", 3: "isVolatile"}


class Memset(MemoryFill, name="llvm.intr.memset"):
    length: Operand = operand(SignlessInteger)
    immediates = {3: "isVolatile"}


class MemsetInline(MemoryFill, name="llvm.intr.memset.inline"):
    length: Property[IntegerAttr] = prop(_ANY_INTEGER, name="len")
    immediates = {2: "len", 3: "isVolatile"}


class Prefetch(GenericIntrinsic, name="llvm.intr.prefetch"):
    address: Operand = operand(Pointer)
    is_write: Property[int] = prop(INT32, name="rw")
    locality: Property[int] = prop(INT32, name="hint")
    is_data: Property[int] = prop(INT32, name="cache")
    immediates = {1: "rw", 2: "hint", 3: "cache"}


# Pointers


class PointerIntrinsic(Intrinsic):
    pointer: Operand = operand(Pointer)
    syntax = _ON_POINTER


class InvariantGroupBarrier(PointerIntrinsic):
    result: Result = inferred(Pointer)
    rules = (SameOperandsAndResultType,)


class LifetimeStart(PointerIntrinsic, name="llvm.intr.lifetime.start"): ...


class LifetimeEnd(PointerIntrinsic, name="llvm.intr.lifetime.end"): ...


class StackRestore(PointerIntrinsic, name="llvm.intr.stackrestore"): ...


class LaunderInvariantGroup(InvariantGroupBarrier, name="llvm.intr.launder.invariant.group"): ...


class StripInvariantGroup(InvariantGroupBarrier, name="llvm.intr.strip.invariant.group"): ...


class InvariantStart(PointerIntrinsic, name="llvm.intr.invariant.start"):
    size: Property[int] = prop(INT64)
    result: Result = inferred(DefaultPointer)
    syntax = f"$size `,` {_ON_POINTER}"
    immediates = {0: "size"}
    overloaded_arguments = (1,)


class InvariantEnd(Intrinsic, name="llvm.intr.invariant.end"):
    start: Operand = operand(DefaultPointer)
    size: Property[int] = prop(INT64)
    pointer: Operand = operand(Pointer)
    syntax = f"$start `,` $size `,` {_ON_POINTER}"
    immediates = {1: "size"}
    overloaded_arguments = (2,)


class StackSave(Query, name="llvm.intr.stacksave"):
    result: Result = result(AnyLLVM, default=PTR)


class PtrMask(Intrinsic, name="llvm.intr.ptrmask"):
    pointer: Operand = operand(Pointers, name="ptr")
    mask: Operand = operand(scalar_or_vector_of(AnyInteger))
    result: Result = inferred(Pointers, name="res")
    syntax = f"$pointer `,` $mask {SIGNATURE}"
    rules = (AllTypesMatch("pointer", "result"),)
    overloaded_arguments = (0, 1)
    pure = True


class ThreadLocalAddress(GenericIntrinsic, name="llvm.intr.threadlocal.address"):
    variable: Operand = operand(Pointer)
    result: Result = result(AnyLLVM)
    pure = True


class NoAliasScopeDeclaration(Intrinsic, name="llvm.intr.experimental.noalias.scope.decl"):
    scope: Property[AliasScope] = prop(AliasScope.kind())
    syntax = "$scope attr-dict"
    immediates = {0: "scope"}
    overloaded_arguments = ()


# Variable arguments and exceptions


class VaStart(PointerIntrinsic, name="llvm.intr.vastart"):
    renamed = "llvm.va_start"


class VaEnd(PointerIntrinsic, name="llvm.intr.vaend"):
    renamed = "llvm.va_end"


class VaCopy(Intrinsic, name="llvm.intr.vacopy"):
    destination: Operand = operand(Pointer)
    source: Operand = operand(Pointer)
    syntax = "$source `to` $destination attr-dict `:` type($destination) `,` type($source)"
    renamed = "llvm.va_copy"


class TypeIdFor(Intrinsic, name="llvm.intr.eh.typeid.for"):
    type_info: Operand = operand(Pointer)
    result: Result = result(AnyLLVM)
    syntax = f"$type_info {SIGNATURE}"


# Hints and traps


class Assume(Intrinsic, HasBundles, name="llvm.intr.assume"):
    condition: Operand = operand(Bool)
    bundles: OperandGroups = operand_groups(AnyLLVM, sizes="op_bundle_sizes", default=())
    overloaded_arguments = ()

    @property
    def call_arguments(self) -> list[Value | Attribute]:
        return [self.condition]

    @classmethod
    def parse(cls, p: Parser) -> Op:
        condition, (bundles, tags) = p.operand(), cls.parse_bundles(p)
        op = cls(p.resolve(condition, p.colon_type()), bundles, bundle_tags=tags)
        p.attr_dict()
        return op

    def print(self, p: Printer) -> None:
        bundles = " " if self.bundle_tags == () else self.bundles_text(p)
        p.write(f" {p.value(self.condition)}{bundles} : {p.type(self.condition.type)}{p.attr_dict(self)}")


class Expectation(Intrinsic):
    value: Operand = operand(SignlessInteger, name="val")
    expected: Operand = operand(SignlessInteger)
    result: Result = inferred(AnyLLVM, name="res")
    pure = True


class Expect(Expectation, name="llvm.intr.expect"):
    syntax = "$value `,` $expected attr-dict `:` type($value)"
    rules = (SameOperandsAndResultType,)


class ExpectWithProbability(Expectation, name="llvm.intr.expect.with.probability"):
    probability: Property[FloatAttr] = prop(_PROBABILITY, name="prob")
    syntax = "$value `,` $expected `,` $probability attr-dict `:` type($value)"
    rules = (AllTypesMatch("value", "expected", "result"),)
    immediates = {2: "prob"}


class IsConstant(GenericIntrinsic, name="llvm.intr.is.constant"):
    value: Operand = operand(AnyLLVM)
    result: Result = inferred(Bool)
    pure = True


class SSACopy(Intrinsic, name="llvm.intr.ssa.copy"):
    value: Operand = operand()
    result: Result = inferred(AnyLLVM)
    syntax = "$value attr-dict `:` type($value)"
    rules = (SameOperandsAndResultType,)
    pure = True


class Annotated(GenericIntrinsic):
    """Attaches a string and a place in the source to a value, for other tools."""

    subject: Operand = operand(Pointer, name="ptr")
    annotation: Operand = operand(Pointer)
    file_name: Operand = operand(Pointer, name="fileName")
    line: Operand = operand(Int32)
    overloaded_arguments = (0, 1)


class Annotation(Annotated, name="llvm.intr.annotation"):
    subject: Operand = operand(SignlessInteger, name="integer")
    result: Result = inferred(SignlessInteger, name="res")
    rules = (AllTypesMatch("result", "subject"), AllTypesMatch("annotation", "file_name"))


class VarAnnotation(Annotated, name="llvm.intr.var.annotation"):
    arguments: Operand = operand(Pointer, name="attr")
    rules = (AllTypesMatch("annotation", "file_name", "arguments"),)


class PtrAnnotation(Annotated, name="llvm.intr.ptr.annotation"):
    arguments: Operand = operand(Pointer, name="attr")
    result: Result = inferred(Pointer, name="res")
    rules = (AllTypesMatch("result", "subject"), *VarAnnotation.rules)


class Stop(Intrinsic):
    syntax = "attr-dict"
    overloaded_arguments = ()


class Trap(Stop, name="llvm.intr.trap"): ...


class DebugTrap(Stop, name="llvm.intr.debugtrap"): ...


class SanitizerTrap(Stop, name="llvm.intr.ubsantrap"):
    failure_kind: Property[int] = prop(IntegerKind(I8), name="failureKind")
    immediates = {0: "failureKind"}
    syntax = "prop-dict attr-dict"
