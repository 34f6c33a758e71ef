"""Stack allocation, address arithmetic, and plain and atomic access to memory."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.dlti.layout import DataLayout
from pyopt.dialects.llvm.attributes.flags import ATOMIC_OPERATION, NO_WRAP, ORDERING
from pyopt.dialects.llvm.attributes.metadata import AccessGroup, AliasScope, Dereferenceable, TBAATag
from pyopt.dialects.llvm.constraints import Float, Integers, Loadable, Pointer, Pointers, Struct, Vector, checked_type
from pyopt.dialects.llvm.types import PTR, ArrayType, PointerType, StructType, TargetType, is_float
from pyopt.interfaces.mixed import Mixed, dynamic_part
from pyopt.interfaces.views import ViewLike
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import SignlessInteger
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, inferred, operand, operands, prop, result
from pyopt.ir.declare.kinds import DENSE_I32S, FLAG, INT64, STRING, TYPE
from pyopt.ir.declare.rules import TypesMatch
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, FunctionType, IntegerType, Type
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser, ValueRef
from pyopt.syntax.printer import Printer

#: Stands among the indices of a `GEP` for each one that is a value.
DYNAMIC_GEP_INDEX = -(1 << 31)
_SCOPES = AliasScope.array_kind()
_SYNC_SCOPE = "(`syncscope` `(` $syncscope^ `)`)?"
_UNSYNCHRONIZED = ("not_atomic", "unordered")


def fits_gep_index(number: int) -> bool:
    """Whether a GEP can hold `number` as a constant, which has 29 bits."""
    return -(1 << 28) <= number < 1 << 28


class HasAliasInfo(Op):
    access_groups: Property[tuple[AccessGroup, ...] | None] = prop(AccessGroup.array_kind(), default=None, kw_only=True)
    alias_scopes: Property[tuple[AliasScope, ...] | None] = prop(_SCOPES, default=None, kw_only=True)
    noalias_scopes: Property[tuple[AliasScope, ...] | None] = prop(_SCOPES, default=None, kw_only=True)
    tbaa: Property[tuple[TBAATag, ...] | None] = prop(TBAATag.array_kind(), default=None, kw_only=True)


class DereferenceableResult(Op):
    dereferenceable: Property[Dereferenceable | None] = prop(Dereferenceable.kind(), default=None, kw_only=True)

    def verify_interface(self) -> None:
        if self.dereferenceable and not isinstance(self.results[0].type, PointerType):
            raise self.error("expected op to return a single LLVM pointer type")


class Alloca(Op, name="llvm.alloca"):
    element_type: Property[Type] = prop(TYPE, name="elem_type")
    count: Operand = operand(SignlessInteger)
    result: Result = result(Pointer, effect="allocate", default=PTR)
    alignment: Property[int | None] = prop(INT64, default=None)
    inalloca: Property[bool] = prop(FLAG, default=False)

    def verify(self) -> None:
        if isinstance(self.element_type, TargetType) and not self.element_type.fits_in_memory:
            raise self.error("this target extension type cannot be used in alloca")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        inalloca, count = bool(p.accept_keyword("inalloca")), p.operand()
        p.expect_keyword("x")
        element_type, attributes = p.type(), p.dictionary().as_dict()
        p.expect(":")
        start, type = p.position, p.type()
        alignment = attributes.get("alignment")
        if not isinstance(alignment, IntegerAttr | None):
            raise p.error("expected integer alignment", p.op_start)
        if alignment and not alignment.value:
            del attributes["alignment"]
        if not (isinstance(type, FunctionType) and len(type.inputs) == len(type.results) == 1):
            raise p.error("expected trailing function type with one argument and one result", start)
        op = cls(element_type, p.resolve(count, type.inputs[0]), type.results[0], inalloca=inalloca)
        return op.with_attributes(attributes)

    def print(self, p: Printer) -> None:
        p.write(f"{' inalloca' * self.inalloca} {p.value(self.count)} x {p.type(self.element_type)}")
        p.write(p.attr_dict(self, properties=["alignment"] if self.alignment else []))
        p.write(f" : {p.functional_type(self.operands, self.results)}")


def _parse_gep_indices(p: Parser) -> tuple[list[ValueRef], tuple[int, ...]]:
    def index() -> int | ValueRef:
        start, number = p.position, p.accept_integer(32)
        if number is not None and not DYNAMIC_GEP_INDEX < number < -DYNAMIC_GEP_INDEX:
            raise p.error("integer value too large", start)
        return p.operand() if number is None else number

    indices = p.separated(index)
    numbers = tuple([each if isinstance(each, int) else DYNAMIC_GEP_INDEX for each in indices])
    return [each for each in indices if not isinstance(each, int)], numbers


def _print_gep_indices(p: Printer, values: Sequence[Value], numbers: Sequence[int]) -> None:
    names = map(p.value, values)
    p.write(", ".join([next(names) if number == DYNAMIC_GEP_INDEX else str(number) for number in numbers]))


DIRECTIVES["GEPIndices"] = Directive(_parse_gep_indices, _print_gep_indices)


def _raw_indices(indices: Sequence[Mixed]) -> tuple[int, ...]:
    return tuple([index if isinstance(index, int) else DYNAMIC_GEP_INDEX for index in indices])


class GEP(ViewLike, name="llvm.getelementptr"):
    element_type: Property[Type] = prop(TYPE, name="elem_type")
    base: Operand = operand(Pointers)
    dynamic_indices: Operands = operands(Integers)
    raw_indices: Property[tuple[int, ...]] = prop(DENSE_I32S, name="rawConstantIndices")
    result: Result = result(Pointers)
    no_wrap: Property[Flags] = prop(NO_WRAP, default=NO_FLAGS, name="noWrapFlags")
    syntax = """($no_wrap^)? $base `[` custom<GEPIndices>($dynamic_indices, $raw_indices) `]` attr-dict
                `:` functional-type(operands, results) `,` $element_type"""
    pure = True

    @staticmethod
    def of(element_type: Type, base: Value, indices: Sequence[Mixed], no_wrap: Flags = NO_FLAGS) -> GEP:
        """A GEP whose result has the type of `base`."""
        return GEP(element_type, base, dynamic_part(indices), _raw_indices(indices), base.type, no_wrap)

    @property
    def indices(self) -> list[Mixed]:
        values = iter(self.dynamic_indices)
        return [next(values) if number == DYNAMIC_GEP_INDEX else number for number in self.raw_indices]

    def set_indices(self, indices: Sequence[Mixed]) -> None:
        self.dynamic_indices, self.raw_indices = dynamic_part(indices), _raw_indices(indices)

    def verify(self) -> None:
        if self.raw_indices.count(DYNAMIC_GEP_INDEX) != len(self.dynamic_indices):
            raise self.error("expected as many dynamic indices as specified in 'rawConstantIndices'")
        if self.no_wrap == {"inbounds_flag"}:
            raise self.error("'inbounds_flag' cannot be used directly.")
        type = self.element_type
        for position, index in enumerate(self.raw_indices[1:], 1):
            if isinstance(type, StructType):
                if index == DYNAMIC_GEP_INDEX:
                    raise self.error(f"expected index {position} indexing a struct to be constant")
                if not 0 <= index < len(type.fields):
                    raise self.error(f"index {position} indexing a struct is out of bounds")
                type = type.fields[index]
            elif isinstance(type, ArrayType | VectorType):
                type = type.element
            else:
                raise self.error(f"type '{type}' cannot be indexed (index #{position})")


class MemoryAccess(HasAliasInfo):
    alignment: Property[int | None] = prop(INT64, default=None, kw_only=True)
    volatile: Property[bool] = prop(FLAG, default=False, name="volatile_", kw_only=True)
    syncscope: Property[str | None] = prop(STRING, default=None, kw_only=True)

    def allows_atomically(self, type: Type) -> bool:
        if not (isinstance(type, IntegerType | PointerType) or is_float(type)):
            return False
        bits = DataLayout.at(self).of(type).bits
        return bits >= 8 and not bits & (bits - 1)


class LoadOrStore(MemoryAccess):
    nontemporal: Property[bool] = prop(FLAG, default=False, kw_only=True)
    invariant_group: Property[bool] = prop(FLAG, default=False, name="invariantGroup", kw_only=True)
    ordering: Property[str] = prop(ORDERING, default="not_atomic", kw_only=True)

    def effects_with(self, own: Effect) -> Sequence[Effect]:
        is_plain = not self.volatile and self.ordering in _UNSYNCHRONIZED
        return [own] if is_plain else [own, Effect("write"), Effect("read")]

    def verify_atomicity(self, type: Type, unsupported_ordering: str) -> None:
        if self.ordering == "not_atomic":
            if self.syncscope is not None:
                raise self.error("expected syncscope to be null for non-atomic access")
        elif not self.allows_atomically(type):
            raise self.error(f"unsupported type '{type}' for atomic access")
        elif self.ordering in (unsupported_ordering, "acq_rel"):
            raise self.error(f"unsupported ordering '{self.ordering}'")
        elif self.alignment is None:
            raise self.error("expected alignment for atomic access")


class Load(LoadOrStore, DereferenceableResult, name="llvm.load"):
    result: Result = result(Loadable)
    address: Operand = operand(Pointer)
    invariant: Property[bool] = prop(FLAG, default=False)
    syntax = f"""(`volatile` $volatile^)? $address (`atomic` {_SYNC_SCOPE} $ordering^)? (`invariant` $invariant^)?
                 (`invariant_group` $invariant_group^)? (`dereferenceable` `` $dereferenceable^)? attr-dict
                 `:` type($address) `->` type($result)"""

    def effects(self) -> Sequence[Effect]:
        return self.effects_with(Effect("read", self.address))

    def verify(self) -> None:
        self.verify_atomicity(self.result.type, "release")


class Store(LoadOrStore, name="llvm.store"):
    value: Operand = operand(Loadable)
    address: Operand = operand(Pointer)
    syntax = f"""(`volatile` $volatile^)? $value `,` $address (`atomic` {_SYNC_SCOPE} $ordering^)?
                 (`invariant_group` $invariant_group^)? attr-dict `:` type($value) `,` type($address)"""

    def effects(self) -> Sequence[Effect]:
        return self.effects_with(Effect("write", self.address))

    def verify(self) -> None:
        self.verify_atomicity(self.value.type, "acquire")


_FixedVector = Vector.where(
    "LLVM dialect-compatible fixed-length vector type",
    lambda type: isinstance(type, VectorType) and not type.is_scalable,
)
_Updatable = Float | Pointer | SignlessInteger | _FixedVector
_Exchangeable = SignlessInteger | Pointer
DIRECTIVES["UpdatedType"] = checked_type("val", _Updatable)
DIRECTIVES["ExchangedType"] = checked_type("val", _Exchangeable)


class AtomicRMW(MemoryAccess, name="llvm.atomicrmw"):
    operation: Property[str] = prop(ATOMIC_OPERATION, name="bin_op")
    address: Operand = operand(Pointer)
    value: Operand = operand(_Updatable)
    ordering: Property[str] = prop(ORDERING)
    result: Result = inferred(_Updatable)
    syntax = f"""(`volatile` $volatile^)? $operation $address `,` $value {_SYNC_SCOPE} $ordering attr-dict
                 `:` type($address) `,` custom<UpdatedType>(type($value))"""
    rules = (TypesMatch("result #0 and operand #1 have the same type", "value", "result"),)

    def verify(self) -> None:
        type = self.value.type
        if self.operation.startswith("f"):
            if not is_float(type.scalar):
                place = " for vector element" * isinstance(type, VectorType)
                raise self.error(f"expected LLVM IR floating point type{place}")
        elif self.operation == "xchg":
            if not self.allows_atomically(type):
                raise self.error("unexpected LLVM IR type for 'xchg' bin_op")
        elif not (isinstance(type, IntegerType) and type.width in (8, 16, 32, 64)):
            raise self.error("expected LLVM IR integer type")
        if self.ordering in _UNSYNCHRONIZED:
            raise self.error("expected at least 'monotonic' ordering")


class CmpXchg(MemoryAccess, name="llvm.cmpxchg"):
    address: Operand = operand(Pointer)
    expected: Operand = operand(_Exchangeable)
    value: Operand = operand(_Exchangeable)
    success_ordering: Property[str] = prop(ORDERING)
    failure_ordering: Property[str] = prop(ORDERING)
    weak: Property[bool] = prop(FLAG, default=False)
    result: Result = inferred(Struct)
    syntax = f"""(`weak` $weak^)? (`volatile` $volatile^)? $address `,` $expected `,` $value {_SYNC_SCOPE}
                 $success_ordering $failure_ordering attr-dict
                 `:` type($address) `,` custom<ExchangedType>(type($value))"""
    rules = (
        TypesMatch("operand #1 and operand #2 have the same type", "value", "expected"),
        TypesMatch(
            "result #0 has an LLVM struct type consisting of the type of operand #2 and a bool",
            "value",
            "result",
            lambda type: StructType((type, I1)),
        ),
    )

    def verify(self) -> None:
        if not self.allows_atomically(self.value.type):
            raise self.error("unexpected LLVM IR type")
        if self.success_ordering in _UNSYNCHRONIZED or self.failure_ordering in _UNSYNCHRONIZED:
            raise self.error("ordering must be at least 'monotonic'")
        if self.failure_ordering in ("release", "acq_rel"):
            raise self.error("failure ordering cannot be 'release' or 'acq_rel'")


class Fence(Op, name="llvm.fence"):
    ordering: Property[str] = prop(ORDERING)
    syncscope: Property[str | None] = prop(STRING, default=None)
    syntax = f"{_SYNC_SCOPE} $ordering attr-dict"

    def verify(self) -> None:
        if self.ordering in (*_UNSYNCHRONIZED, "monotonic"):
            raise self.error("can be given only acquire, release, acq_rel, and seq_cst orderings")
