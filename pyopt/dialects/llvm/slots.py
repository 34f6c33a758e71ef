"""`llvm.alloca` as a slot, and what the ops that use one mean for splitting and promoting it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import TypeVar

from pyopt.dialects import llvm
from pyopt.dialects.dlti import DataLayout
from pyopt.dialects.llvm.memory import fits_gep_index
from pyopt.dialects.llvm.reinterpretation import Reinterpreter, can_reinterpret
from pyopt.interfaces.attached import implements
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.interfaces.slots import Access, Accessor, Aggregate, Allocation, BoundedAccess, Marker, Rewiring, Slot
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.types import I8, I32, FloatType, IntegerType, Type
from pyopt.rewrite.builder import Builder

OpT = TypeVar("OpT", bound=Op)

_VOLATILE = "is volatile"
_UNKNOWN_OFFSET = "has an index that is not a constant of its own, or is negative"
_PAST_THE_END = "reaches past the end of the part at which it starts"


def _index(position: int) -> Attribute:
    return IntegerAttr(position, I32)


def _position(index: Attribute) -> int:
    assert isinstance(index, IntegerAttr)
    return index.value


def _in_order(parts: Mapping[Attribute, Slot]) -> list[tuple[int, Slot]]:
    return [(_position(index), parts[index]) for index in sorted(parts, key=_position)]


def _aggregate(slot: Slot) -> llvm.AggregateType:
    assert isinstance(slot.type, llvm.AggregateType)
    return slot.type


def _bytes(pointer: Value, count: int) -> Slot:
    return Slot(pointer, llvm.ArrayType(count, I8))


@implements(llvm.StructType)
class _Members(Aggregate[llvm.AggregateType]):
    @property
    def part_count(self) -> int:
        return self.subject.member_count

    def part_type(self, index: Attribute) -> Type:
        return self.subject.member(_position(index))


@implements(llvm.ArrayType)
class _Elements(_Members):
    default_limit = 16


@implements(llvm.Alloca)
class _Alloca(Allocation[llvm.Alloca]):
    def slots_to_promote(self) -> Sequence[Slot] | str:
        op = self.subject
        return [Slot(op.result, op.element_type)] if op.block and op.block.is_entry else "is not in an entry block"

    def initial_value(self, slot: Slot, b: Builder) -> Value:
        return b.emit(llvm.Undef(slot.type))

    def slots_to_split(self) -> Sequence[Slot] | str:
        op = self.subject
        if not isinstance(op.element_type, llvm.AggregateType):
            return []
        if constant_integer(op.count) != 1:
            return "does not allocate exactly one aggregate"
        return self.slots_to_promote() if DataLayout.at(op).find(op.element_type) else "has a type of unknown size"

    def allocate_parts(self, slot: Slot, parts: Mapping[Attribute, Type], b: Builder) -> Mapping[Attribute, Slot]:
        op = self.subject
        return {i: Slot(b.emit(llvm.Alloca(type, op.count, op.result.type)), type) for i, type in parts.items()}


@implements(llvm.LifetimeStart, llvm.LifetimeEnd, llvm.InvariantStart, llvm.InvariantEnd, llvm.InvariantGroupBarrier)
@implements(llvm.Bitcast, llvm.AddrSpaceCast)
class _Marker(Marker[Op]): ...


@implements(llvm.DebugDeclare)
class _Declaration(Marker[llvm.DebugDeclare]):
    """A variable that no longer has an address is followed value by value."""

    follows_stores = True

    def on_store(self, value: Value, b: Builder) -> None:
        b.loc = self.subject.loc
        b.insert(llvm.DebugValue(value, self.subject.variable, self.subject.expression))


@implements(llvm.DebugValue)
class _AddressAsValue(Marker[llvm.DebugValue]):
    def remove(self, b: Builder) -> None:
        self.subject.value = b.emit(llvm.Undef(self.subject.value.type))


class _User(Accessor[OpT], BoundedAccess[OpT]):
    @property
    def layout(self) -> DataLayout:
        return DataLayout.at(self.subject)

    def size(self, type: Type) -> int:
        return self.layout.of(type).size


@implements(llvm.Load, llvm.Store)
class _LoadOrStore(_User[llvm.Load | llvm.Store], Access[llvm.Load | llvm.Store]):
    @property
    def accessed(self) -> Type:
        op = self.subject
        return op.value.type if isinstance(op, llvm.Store) else op.result.type

    def _leaks(self, slot: Slot) -> str | None:
        op = self.subject
        return "stores the address itself" if isinstance(op, llvm.Store) and op.value is slot.pointer else None

    def _overruns(self, type: Type) -> str | None:
        footprint = self.layout.find(self.accessed)
        return None if footprint and footprint.size <= self.size(type) else _PAST_THE_END

    def why_not_promotable(self, slot: Slot) -> str | None:
        if reason := self._leaks(slot) or _VOLATILE * self.subject.volatile:
            return reason
        fits = self.accessed is slot.type or can_reinterpret(self.accessed, slot.type, self.layout)
        return None if fits else f"accesses its '{slot.type}' as '{self.accessed}'"

    def stores_to(self, slot: Slot) -> bool:
        return isinstance(self.subject, llvm.Store)

    def depends_on(self, slot: Slot) -> bool:
        if not self.stores_to(slot):
            return True
        return self.accessed is not slot.type and self.layout.of(self.accessed).bits < self.layout.of(slot.type).bits

    def promote(self, slot: Slot, content: Value, b: Builder) -> Value:
        op, bits = self.subject, Reinterpreter(b, self.layout)
        if isinstance(op, llvm.Store):
            return bits.write(content, op.value)
        op.result.replace_all_uses_with(bits.read(content, op.result.type))
        return content

    def check_bounds(self, view: Slot) -> Sequence[Slot] | str:
        return self._leaks(view) or self._overruns(view.type) or []

    def plan_rewiring(self, slot: Slot) -> Rewiring | str:
        if not _aggregate(slot).member_count:
            return _PAST_THE_END
        reason = self._leaks(slot) or _VOLATILE * self.subject.volatile or self._overruns(_aggregate(slot).member(0))
        return reason or Rewiring([_index(0)])

    def rewire(self, slot: Slot, parts: Mapping[Attribute, Slot], b: Builder) -> None:
        self.subject.address = parts[_index(0)].pointer


@implements(llvm.GEP)
class _GEP(_User[llvm.GEP], Marker[llvm.GEP]):
    def why_not_removable(self) -> str | None:
        if any(isinstance(index, Value) or index < 0 for index in self.subject.indices):
            return _UNKNOWN_OFFSET
        return "points into the middle of it" if any(self.subject.indices) else None

    def _offset(self) -> int | None:
        """How many bytes it adds to its base."""
        op, layout = self.subject, self.layout
        numbers = [index for index in op.indices if isinstance(index, int) and index >= 0]
        if not numbers or len(numbers) < len(op.indices) or not layout.find(op.element_type):
            return None
        type, offset = op.element_type, numbers[0] * layout.of(op.element_type).stride
        for number in numbers[1:]:
            if not isinstance(type, llvm.AggregateType):
                return None
            offset += type.offset_of(number, layout)
            type = type.member(number)
        return offset

    def _target(self, slot: Slot) -> tuple[int, int] | str:
        """The member into which it points, and how far."""
        type, offset, layout = _aggregate(slot), self._offset(), self.layout
        if offset is None or not isinstance(self.subject.result.type, llvm.PointerType):
            return _UNKNOWN_OFFSET
        if offset >= self.size(type):
            return "points past the end of it"
        if isinstance(type, llvm.ArrayType):
            position = offset // type.offset_of(1, layout)
        else:
            position = bisect_right(range(type.member_count), offset, key=lambda each: type.offset_of(each, layout)) - 1
        inner = offset - type.offset_of(position, layout)
        if inner >= self.size(type.member(position)):
            return "points into padding"
        return (position, inner) if fits_gep_index(position) and fits_gep_index(inner) else "has too large an offset"

    def check_bounds(self, view: Slot) -> Sequence[Slot] | str:
        if (offset := self._offset()) is None:
            return _UNKNOWN_OFFSET
        remaining = self.size(view.type) - offset
        return [_bytes(self.subject.result, remaining)] if remaining > 0 else _PAST_THE_END

    def plan_rewiring(self, slot: Slot) -> Rewiring | str:
        if isinstance(target := self._target(slot), str):
            return target
        position, inner = target
        remaining = self.size(_aggregate(slot).member(position)) - inner
        return Rewiring([_index(position)], [_bytes(self.subject.result, remaining)])

    def rewire(self, slot: Slot, parts: Mapping[Attribute, Slot], b: Builder) -> None:
        op, target = self.subject, self._target(slot)
        assert not isinstance(target, str)
        position, inner = target
        op.result.replace_all_uses_with(b.fold(llvm.GEP.of(I8, parts[_index(position)].pointer, [inner], op.no_wrap)))
        op.erase()


IntrinsicT = TypeVar("IntrinsicT", bound=llvm.MemoryIntrinsic)


class _Block(_User[IntrinsicT], Access[IntrinsicT]):
    """What fills and copies share."""

    @property
    def length(self) -> IntegerAttr | None:
        count = self.subject.byte_count
        constant = constant_of(count) if isinstance(count, Value) else count
        return constant if isinstance(constant, IntegerAttr) and constant.type.bits <= 64 else None

    def why_not_whole(self, slot: Slot) -> str | None:
        footprint = self.layout.find(slot.type)
        covers = self.length and footprint and self.length.unsigned == footprint.size
        return _VOLATILE if self.subject.volatile else None if covers else "does not cover exactly the whole slot"

    def stores_to(self, slot: Slot) -> bool:
        return self.subject.destination is slot.pointer

    def check_bounds(self, view: Slot) -> Sequence[Slot] | str:
        if not self.stores_to(view):
            return "copies from a part of it"
        return [] if self.length and self.length.unsigned <= self.size(view.type) else _PAST_THE_END

    def emit_part(self, b: Builder, destination: Value, source: Value, size: int) -> None:
        """The same op on fewer bytes."""
        op, count = self.subject, self.subject.byte_count
        assert isinstance(count.type, IntegerType)
        length = IntegerAttr(size, count.type)
        if isinstance(count, Value):
            part = op.create([destination, source, b.emit(llvm.Constant(length, count.type))])
        else:
            part = op.create([destination, source], properties={"len": length})
        part.volatile = op.volatile
        b.insert(part)


@implements(llvm.MemoryFill)
class _Fill(_Block[llvm.MemoryFill]):
    def why_not_promotable(self, slot: Slot) -> str | None:
        if not (isinstance(slot.type, IntegerType | FloatType) and slot.type.bits and not slot.type.bits % 8):
            return f"fills a '{slot.type}', which is not a number of whole bytes"
        return self.why_not_whole(slot)

    def promote(self, slot: Slot, content: Value, b: Builder) -> Value:
        assert isinstance(slot.type, IntegerType | FloatType)
        return Reinterpreter(b, self.layout).repeat(self.subject.byte, slot.type)

    def plan_rewiring(self, slot: Slot) -> Rewiring | str:
        problem = _VOLATILE if self.subject.volatile else self.check_bounds(slot)
        return problem if isinstance(problem, str) else Rewiring([])

    def rewire(self, slot: Slot, parts: Mapping[Attribute, Slot], b: Builder) -> None:
        assert self.length
        for position, part in _in_order(parts):
            remaining = self.length.unsigned - _aggregate(slot).offset_of(position, self.layout)
            if remaining > 0:
                self.emit_part(b, part.pointer, self.subject.byte, min(remaining, self.size(part.type)))
        self.subject.erase()


@implements(llvm.MemoryCopy)
class _Copy(_Block[llvm.MemoryCopy]):
    def why_not_promotable(self, slot: Slot) -> str | None:
        return "copies it onto itself" if self.subject.source is self.subject.destination else self.why_not_whole(slot)

    def promote(self, slot: Slot, content: Value, b: Builder) -> Value:
        if self.stores_to(slot):
            return b.emit(llvm.Load(slot.type, self.subject.source))
        b.insert(llvm.Store(content, self.subject.destination))
        return content

    def plan_rewiring(self, slot: Slot) -> Rewiring | str:
        read = range(0 if self.stores_to(slot) else _aggregate(slot).member_count)
        return self.why_not_promotable(slot) or Rewiring([_index(position) for position in read])

    def rewire(self, slot: Slot, parts: Mapping[Attribute, Slot], b: Builder) -> None:
        op, is_destination = self.subject, self.stores_to(slot)
        for position, part in _in_order(parts):
            other = b.emit(llvm.GEP.of(slot.type, op.source if is_destination else op.destination, [0, position]))
            destination, source = (part.pointer, other) if is_destination else (other, part.pointer)
            self.emit_part(b, destination, source, self.size(part.type))
        op.erase()
