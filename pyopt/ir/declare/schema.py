"""What follows from an op's fields: their positions, its constructor and the inference of its types."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pyopt.ir.attributes import Attribute
from pyopt.ir.declare.fields import (
    REQUIRED,
    RESULT_SEGMENT_SIZES,
    SEGMENT_SIZES,
    Field,
    OperandField,
    OperandGroups,
    Property,
    RegionField,
    ResultField,
    SuccessorField,
    ValueField,
)
from pyopt.ir.declare.kinds import DENSE_I32S
from pyopt.ir.effects import Effect
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.types import I32, Type

if TYPE_CHECKING:
    from pyopt.ir.core import Op

FieldT = TypeVar("FieldT", bound=Field)


class Derivation(NamedTuple):
    """How the type of field `target` follows from that of `source` (or, with none, from nothing)."""

    target: str
    source: str | None
    derive: Callable[[Any], Any]


class _OnFirstUse:
    def __get__(self, op: object, owner: type[Op]) -> Schema:
        owner.schema = Schema(owner)
        return owner.schema


class Schema:
    """The fields of one op class. Made on first use, to keep start-up short."""

    @staticmethod
    def on_first_use() -> Any:
        return _OnFirstUse()

    def __init__(self, op_class: type[Op]) -> None:
        self.op_class = op_class
        self.fields: dict[str, Field] = {}
        for base in reversed(op_class.__mro__):
            self.fields.update((name, copy(field)) for name, field in vars(base).items() if isinstance(field, Field))
        for name, field in self.fields.items():
            setattr(op_class, name, field)
        self.operands = self._place(OperandField)
        self.results = self._place(ResultField)
        self.regions = self._place(RegionField)
        self.successors = self._place(SuccessorField)
        #: The sorts with several fields of no fixed length, by the property that gives the lengths.
        self.segments: dict[str, Sequence[ValueField]] = {}
        for name, sort in ((SEGMENT_SIZES, self.operands), (RESULT_SEGMENT_SIZES, self.results)):
            if sum(field.arity != "one" for field in sort) > 1:
                self.segments[name] = sort
                for field in sort:
                    field.segment_sizes, field.fixed_span = name, None

        self.properties: dict[str, Property[Any]] = {
            field.name: field for field in self.fields.values() if isinstance(field, Property)
        }
        #: The properties that hold operand and result counts; no field shows them.
        self.size_names = [field.sizes_name for field in self.operands if isinstance(field, OperandGroups)]
        self.size_names += self.segments
        self.properties.update((name, Property(DENSE_I32S, True, name=name)) for name in self.size_names)
        self.property_names = frozenset(self.properties)
        self.required_properties = sorted(name for name, field in self.properties.items() if field.default is REQUIRED)
        self.default_properties: Mapping[str, Attribute] = {
            name: field.default_attribute
            for name, field in self.properties.items()
            if field.stored and field.default_attribute
        }

        parameters = [field for field in self.fields.values() if field.init]
        self._positional = [field.python_name for field in parameters if not field.kw_only]
        self._parameters = {field.python_name for field in parameters}
        self._defaults = {field.python_name: field.default for field in parameters if field.default is not REQUIRED}
        self._declared_properties = [field for field in parameters if isinstance(field, Property)]
        self._derivations = self.plan_inference(self._parameters)
        self._with_effects = [field for field in (*self.operands, *self.results) if field.effects]

    def _place(self, sort: type[FieldT]) -> list[FieldT]:
        chosen = [field for field in self.fields.values() if isinstance(field, sort)]
        for position, field in enumerate(chosen):
            field.position, field.following = position, len(chosen) - position - 1
            field.after_variable = any(earlier.arity != "one" for earlier in chosen[:position])
            start = -field.following - 1 if field.after_variable else position
            is_at_front = field.arity == "one" and not field.after_variable
            field.fixed_span = slice(start, position + 1 if is_at_front else -field.following or None)
        return chosen

    def plan_inference(self, known: Collection[str]) -> list[Derivation]:
        """Steps that find all the types that follow from those of the `known` fields."""
        candidates = [step for rule in self.op_class.rules for step in rule.derivations(self)]
        for field in self.fields.values():
            if isinstance(field, ValueField) and (only := field.constraint.only):
                candidates.insert(0, Derivation(field.python_name, None, _always(only)))
        found: set[str | None] = {None, *known}
        plan = []
        while step := next((s for s in candidates if s.source in found and s.target not in found), None):
            found.add(step.target)
            plan.append(step)
        return plan

    def construct(self, op: Op, arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
        given = dict(self._defaults)
        given.update(zip(self._positional, arguments, strict=False), **named)
        if given.keys() != self._parameters or len(arguments) > len(self._positional):
            raise TypeError(f"{self.op_class.__name__} takes ({', '.join(self._positional)})")
        properties = self.default_properties
        for field in self._declared_properties:
            value = given[field.python_name]
            if value is not field.default and (attribute := field.encode(value)):
                properties = {**properties, field.name: attribute}
        types = {field.python_name: given[field.python_name] for field in self.results if field.init}
        for target, source, derive in self._derivations:
            if source is not None and source not in types:
                types[source] = _type_of(self.fields[source], given[source], properties)
            types[target] = derive(source and types[source])
        self.assemble(op, given, types, properties)

    def assemble(
        self, op: Op, parts: Mapping[Any, Any], types: Mapping[str, Any], properties: Mapping[str, Attribute]
    ) -> None:
        """Fill `op` from each field's operands, regions or successors in `parts`, and result `types`."""
        operands = _flatten(self.operands, parts)
        if self.size_names:
            properties = {**properties, **self._sizes(parts, types)}
        regions = _flatten(self.regions, parts) if self.regions else ()
        op.initialize(operands, properties, regions, _flatten(self.successors, parts) if self.successors else ())
        try:
            result_types: Sequence[Type] = _flatten(self.results, types)
        except KeyError:
            result_types = op.infer_result_types()
        op.set_result_types(result_types)

    def _sizes(self, parts: Mapping[Any, Any], types: Mapping[str, Any]) -> dict[str, Attribute]:
        sizes = {
            field.sizes_name: tuple(map(len, parts[field.python_name]))
            for field in self.operands
            if isinstance(field, OperandGroups)
        }
        for name, fields in self.segments.items():
            given = parts if name == SEGMENT_SIZES else types
            sizes[name] = tuple([len(_flatten([field], given)) for field in fields])
        return {name: DenseArrayAttr(counts, I32) for name, counts in sizes.items()}

    def effects(self, op: Op) -> list[Effect] | None:
        if not self._with_effects:
            return None
        return [
            # A named tuple's own constructor is slow.
            tuple.__new__(Effect, (kind, value))
            for field in self._with_effects
            for value in field.values(op)
            for kind in field.effects
        ]

    def result_name(self, op: Op, index: int) -> str | None:
        """As in MLIR, an op that declares several results names each after its field."""
        for field in self.results:
            if (values := field.values(op)) and values[0].index == index:
                return field.name
        return None


def _always(type: Type) -> Callable[[Any], Type]:
    return lambda _: type


def _type_of(field: Field, value: Any, properties: Mapping[str, Attribute]) -> Any:
    if isinstance(field, Property):
        return properties[field.name].value_type
    if field.arity == "variadic":
        return [item.type for item in value]
    return value and value.type


def _flatten(fields: Sequence[Field], parts: Mapping[str, Any]) -> list[Any]:
    flat = []
    for field in fields:
        part = parts[field.python_name]
        if field.arity != "variadic":
            if part is not None:
                flat.append(part)
        elif isinstance(field, OperandGroups):
            flat += [value for group in part for value in group]
        else:
            flat += part
    return flat
