"""`memref.alloca` as slots: one of a single element is promoted, and a larger one split by constant indices."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.dialects import memref, ub
from pyopt.interfaces.attached import implements
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.slots import Access, Accessor, Aggregate, Allocation, Rewiring, Slot
from pyopt.ir.attributes import ArrayAttr, Attribute, IntegerAttr
from pyopt.ir.core import Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import INDEX, Type
from pyopt.rewrite.builder import Builder


@implements(MemRefType)
class _Elements(Aggregate[MemRefType]):
    """An element's index is the list of its coordinates."""

    default_limit = 16

    @property
    def part_count(self) -> int:
        return self.subject.element_count

    def part_type(self, index: Attribute) -> Type:
        return self.subject.element


@implements(memref.Alloca)
class _Alloca(Allocation[memref.Alloca]):
    def slots_to_promote(self) -> Sequence[Slot] | str:
        op = self.subject
        return [Slot(op.memref, op.type.element)] if op.type.element_count == 1 else "does not hold exactly one element"

    def initial_value(self, slot: Slot, b: Builder) -> Value:
        return b.emit(ub.Poison(slot.type))

    def slots_to_split(self) -> Sequence[Slot] | str:
        op = self.subject
        if not op.type.is_static:
            return "has a dynamic size"
        if op.type.element_count == 1:
            return []
        return [Slot(op.memref, op.type)] if _has_distinct_elements(op.type) else "has elements that may overlap"

    def allocate_parts(self, slot: Slot, parts: Mapping[Attribute, Type], b: Builder) -> Mapping[Attribute, Slot]:
        return {index: Slot(b.emit(memref.Alloca(MemRefType((), type))), type) for index, type in parts.items()}


def _has_distinct_elements(type: MemRefType) -> bool:
    layout, reach = type.strided, 0
    if type.layout is None:
        return True
    if layout is None:
        return type.layout_map.is_permutation
    for stride, size in sorted(zip(layout.strides, type.shape, strict=True)):
        if size > 1 and stride <= reach:
            return False
        reach += stride * (size - 1)
    return True


@implements(memref.Load, memref.Store)
class _LoadOrStore(Access[memref.Load | memref.Store], Accessor[memref.Load | memref.Store]):
    def why_not_promotable(self, slot: Slot) -> str | None:
        op = self.subject
        return "stores the buffer itself" if isinstance(op, memref.Store) and op.value is slot.pointer else None

    def stores_to(self, slot: Slot) -> bool:
        return isinstance(self.subject, memref.Store)

    def promote(self, slot: Slot, content: Value, b: Builder) -> Value:
        if isinstance(self.subject, memref.Store):
            return self.subject.value
        self.subject.result.replace_all_uses_with(content)
        return content

    def plan_rewiring(self, slot: Slot) -> Rewiring | str:
        index = self.why_not_promotable(slot) or self._index()
        return index if isinstance(index, str) else Rewiring([index])

    def rewire(self, slot: Slot, parts: Mapping[Attribute, Slot], b: Builder) -> None:
        index = self._index()
        assert isinstance(index, Attribute)
        self.subject.memref, self.subject.indices = parts[index].pointer, ()

    def _index(self) -> Attribute | str:
        coordinates = []
        for value, size in zip(self.subject.indices, memref.type_of(self.subject.memref).shape, strict=True):
            if (coordinate := constant_integer(value)) is None:
                return "has an index that is not constant"
            if not 0 <= coordinate < size:
                return "has an index that is out of bounds"
            coordinates.append(IntegerAttr(coordinate, INDEX))
        return ArrayAttr(tuple(coordinates))
