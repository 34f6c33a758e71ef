"""A dialect of records whose fields are indexed by name. It gets --sroa and --mem2reg from the interfaces alone."""

import sys
from pathlib import Path

from pyopt.dialects import ub
from pyopt.interfaces.attached import implements
from pyopt.interfaces.slots import Access, Accessor, Aggregate, Allocation, Rewiring, Slot
from pyopt.ir.attributes import DictionaryAttr, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import exactly
from pyopt.ir.declare.fields import inferred, operand, prop, result
from pyopt.ir.declare.kinds import STRING, TYPE
from pyopt.ir.dialect import Dialect, DialectType
from pyopt.ir.locations import Source
from pyopt.ir.verifier import verify
from pyopt.syntax.parser import Parser
from pyopt.transforms.generic.mem2reg import promote_slots
from pyopt.transforms.generic.sroa import split_aggregates

Dialect("record")


class RecordType(DialectType, name="record.of"):
    fields: DictionaryAttr

    @classmethod
    def parse(cls, p):
        (fields,) = p.delimited("<>", p.dictionary)
        return cls(fields)

    def spell_stripped(self, s):
        return f"<{s.text(self.fields)}>"


class ReferenceType(DialectType, name="record.ref"): ...


Reference = exactly(ReferenceType(), "reference")


class New(Op, name="record.new"):
    type = prop(TYPE)
    reference = inferred(Reference)
    syntax = "$type attr-dict"


class Field(Op, name="record.field"):
    record = operand(Reference)
    key = prop(STRING)
    reference = inferred(Reference)
    syntax = "$record `[` $key `]` attr-dict"


class Get(Op, name="record.get"):
    reference = operand(Reference)
    value = result()
    syntax = "$reference attr-dict `:` type($value)"


class Set(Op, name="record.set"):
    reference = operand(Reference)
    value = operand()
    syntax = "$reference `,` $value attr-dict `:` type($value)"


@implements(RecordType)
class Fields(Aggregate):
    @property
    def part_count(self):
        return len(self.subject.fields.entries)

    def part_type(self, index):
        return self.subject.fields.get(index.value).value


@implements(New)
class NewSlot(Allocation):
    def slots_to_promote(self):
        return [Slot(self.subject.reference, self.subject.type)]

    slots_to_split = slots_to_promote

    def initial_value(self, slot, b):
        return b.emit(ub.Poison(slot.type))

    def allocate_parts(self, slot, parts, b):
        return {index: Slot(b.emit(New(type)), type) for index, type in parts.items()}


@implements(Field)
class FieldOfSlot(Accessor):
    def plan_rewiring(self, slot):
        # A reference to one field cannot reach another, so no views need checking.
        return Rewiring([StringAttr(self.subject.key)])

    def rewire(self, slot, parts, b):
        self.subject.reference.replace_all_uses_with(parts[StringAttr(self.subject.key)].pointer)
        self.subject.erase()


@implements(Get, Set)
class GetOrSet(Access):
    def why_not_promotable(self, slot):
        value = self.subject.value
        return None if value.type is slot.type and value is not slot.pointer else "does not just access its content"

    def stores_to(self, slot):
        return isinstance(self.subject, Set)

    def promote(self, slot, content, b):
        if self.stores_to(slot):
            return self.subject.value
        self.subject.value.replace_all_uses_with(content)
        return content


module = Parser(Source(Path(sys.argv[1]).read_text(), sys.argv[1])).read_file()
split_aggregates(module)
promote_slots(module)
verify(module)
print(module)
