"""The fields from which an op is declared. Each is a descriptor that gives a typed view of its part.

The lower-case functions make them. All take `name=`, the field's name in the text and in diagnostics
where that is not its Python name. `default=` and `kw_only=` shape the constructor as in a dataclass.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar, overload

from pyopt.ir.attributes import Attribute
from pyopt.ir.declare.constraints import AnyType, Constraint
from pyopt.ir.declare.kinds import Kind
from pyopt.ir.effects import EffectKind
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.types import I32, Type

if TYPE_CHECKING:
    from pyopt.ir.core import Block, Op, OpResult, Region, Value

T = TypeVar("T")
Arity = Literal["one", "optional", "variadic"]

SEGMENT_SIZES = "operandSegmentSizes"
RESULT_SEGMENT_SIZES = "resultSegmentSizes"
REQUIRED: Any = object()


class Field:
    """One part of an op. `Schema` gives each op class its own copy and fills in the position."""

    arity: ClassVar[Arity] = "one"

    def __init__(self, name: str = "", default: Any = REQUIRED, kw_only: bool = False, init: bool = True) -> None:
        self.name = name
        self.python_name = ""
        self.default = default
        self.kw_only = kw_only
        self.init = init
        #: Its place among the op's fields of the same sort, and how many of those follow it.
        self.position = 0
        self.following = 0
        #: Whether a field before it has no fixed length.
        self.after_variable = False
        #: Where several of its sort have none, the property that gives the lengths.
        self.segment_sizes = ""
        #: What `span` selects, where that is the same for every op.
        self.fixed_span: slice | None = None

    def __set_name__(self, owner: type, python_name: str) -> None:
        self.python_name = python_name
        self.name = self.name or python_name

    def span(self, op: Op, total: int) -> slice:
        """Where it lies among the op's `total` operands, results, regions or successors."""
        if self.segment_sizes:
            sizes = integers_of(op, self.segment_sizes)
            start = sum(sizes[: self.position])
            return slice(start, start + sizes[self.position])
        if self.after_variable:
            return slice(total - self.following - 1, total - self.following)
        return slice(self.position, self.position + 1 if self.arity == "one" else total - self.following)


def integers_of(op: Op, name: str) -> tuple[int, ...]:
    sizes = op.properties[name]
    assert isinstance(sizes, DenseArrayAttr)
    return sizes.values


class ValueField(Field):
    """An operand or result, or a group of them."""

    def __init__(self, constraint: Constraint, effect: EffectKind | tuple[EffectKind, ...], **options: Any) -> None:
        super().__init__(**options)
        self.constraint = constraint
        self.effects = (effect,) if isinstance(effect, str) else effect

    def values(self, op: Op) -> tuple[Value, ...]:
        raise NotImplementedError


class OperandField(ValueField):
    def values(self, op: Op) -> tuple[Value, ...]:
        return op.operands[self.fixed_span or self.span(op, len(op.operands))]

    def assign(self, op: Op, values: Sequence[Value]) -> None:
        span = self.span(op, len(op.operands))
        if len(values) == span.stop - span.start:
            for index, value in enumerate(values, span.start):
                if op.operands[index] is not value:
                    op.set_operand(index, value)
            return
        op.set_operands((*op.operands[: span.start], *values, *op.operands[span.stop :]))
        if self.segment_sizes:
            sizes = list(integers_of(op, SEGMENT_SIZES))
            sizes[self.position] = len(values)
            op.set_attribute(SEGMENT_SIZES, DenseArrayAttr(tuple(sizes), I32))


class Operand(OperandField):
    """A field that gives a `Value`."""

    def __get__(self, op: Op, owner: object = None) -> Value:
        return self.values(op)[0] if self.after_variable else op.operands[self.position]

    def __set__(self, op: Op, value: Value) -> None:
        self.assign(op, (value,))


class OptionalOperand(OperandField):
    arity = "optional"

    def __get__(self, op: Op, owner: object = None) -> Value | None:
        return next(iter(self.values(op)), None)

    def __set__(self, op: Op, value: Value | None) -> None:
        self.assign(op, (value,) if value else ())


class Operands(OperandField):
    """A field that gives a tuple of values."""

    arity = "variadic"

    def __get__(self, op: Op, owner: object = None) -> tuple[Value, ...]:
        return self.values(op)

    def __set__(self, op: Op, values: Sequence[Value]) -> None:
        self.assign(op, values)


class OperandGroups(OperandField):
    """A list of lists of operands, whose lengths stand in the property `sizes_name`."""

    arity = "variadic"
    sizes_name: str

    def __get__(self, op: Op, owner: object = None) -> tuple[tuple[Value, ...], ...]:
        values, bounds = self.values(op), accumulate(integers_of(op, self.sizes_name), initial=0)
        return tuple(values[start:stop] for start, stop in pairwise(bounds))

    def __set__(self, op: Op, groups: Sequence[Sequence[Value]]) -> None:
        self.assign(op, [value for group in groups for value in group])
        op.set_attribute(self.sizes_name, DenseArrayAttr(tuple(map(len, groups)), I32))


class ResultField(ValueField):
    """The constructor takes a result's type; reading the field gives the value."""

    def values(self, op: Op) -> tuple[OpResult, ...]:
        return op.results[self.fixed_span or self.span(op, len(op.results))]


class Result(ResultField):
    """A field that gives a `Value`; the constructor takes its type."""

    def __get__(self, op: Op, owner: object = None) -> OpResult:
        return self.values(op)[0] if self.after_variable else op.results[self.position]

    def __set__(self, op: Op, type: Type) -> None:
        self.values(op)[0].type = type


class OptionalResult(ResultField):
    arity = "optional"

    def __get__(self, op: Op, owner: object = None) -> OpResult | None:
        return next(iter(self.values(op)), None)

    def __set__(self, op: Op, type: Type | None) -> None:
        for value, new_type in zip(self.values(op), [type] if type else [], strict=True):
            value.type = new_type


class Results(ResultField):
    """A field that gives a tuple of values; the constructor takes their types."""

    arity = "variadic"

    def __get__(self, op: Op, owner: object = None) -> tuple[OpResult, ...]:
        return self.values(op)

    def __set__(self, op: Op, types: Sequence[Type]) -> None:
        for value, type in zip(self.values(op), types, strict=True):
            value.type = type


class PropertyField(Field):
    def __init__(self, kind: Kind[Any], stored: bool, **options: Any) -> None:
        super().__init__(**options)
        self.kind = kind
        self.stored = stored
        #: The default as an attribute, which the custom form leaves out.
        self.default_attribute: Attribute | None = None
        if self.default is not REQUIRED and self.default is not None:
            self.default_attribute = kind.encode(self.default)

    def encode(self, value: object) -> Attribute | None:
        attribute = None if value is None else self.kind.encode(value)
        return attribute if self.stored or attribute is not self.default_attribute else None


class Property(PropertyField, Generic[T]):
    """A field that gives an attribute, or the Python value for which its kind says it stands."""

    def __get__(self, op: Op, owner: object = None) -> T:
        attribute = op.properties.get(self.name)
        value: T = self.default if attribute is None else self.kind.decode(attribute)
        return value

    def __set__(self, op: Op, value: T) -> None:
        op.set_attribute(self.name, self.encode(value))


class RegionField(Field):
    #: The exact number of blocks, and the most, where the op limits them.
    blocks: int | None = None
    max_blocks: int | None = None

    def regions(self, op: Op) -> tuple[Region, ...]:
        return op.regions[self.span(op, len(op.regions))]


class Body(RegionField):
    """A field that gives a `Region`."""

    def __get__(self, op: Op, owner: object = None) -> Region:
        return op.regions[self.position]

    def __set__(self, op: Op, region: Region) -> None:
        region.op = op
        op.regions = (*op.regions[: self.position], region, *op.regions[self.position + 1 :])


class Bodies(RegionField):
    """Any number of regions, after all others."""

    arity = "variadic"

    def __get__(self, op: Op, owner: object = None) -> tuple[Region, ...]:
        return op.regions[self.position :]

    def __set__(self, op: Op, regions: Sequence[Region]) -> None:
        for region in regions:
            region.op = op
        op.regions = (*op.regions[: self.position], *regions)


class SuccessorField(Field):
    pass


class Successor(SuccessorField):
    def __get__(self, op: Op, owner: object = None) -> Block:
        return op.successors[self.position]

    def __set__(self, op: Op, block: Block) -> None:
        op.set_successor(self.position, block)


class Successors(SuccessorField):
    """Any number of successors, after all others."""

    arity = "variadic"

    def __get__(self, op: Op, owner: object = None) -> tuple[Block, ...]:
        return op.successors[self.position :]

    def __set__(self, op: Op, blocks: Sequence[Block]) -> None:
        op.set_successors((*op.successors[: self.position], *blocks))


Effects = EffectKind | tuple[EffectKind, ...]


def operand(constraint: Constraint = AnyType, *, effect: Effects = (), **options: Any) -> Operand:
    """`effect` says what the op does to this memory. An op with any has only the effects that it lists."""
    return Operand(constraint, effect, **options)


def optional_operand(constraint: Constraint = AnyType, *, effect: Effects = (), **options: Any) -> OptionalOperand:
    return OptionalOperand(constraint, effect, **options)


def operands(constraint: Constraint = AnyType, *, effect: Effects = (), **options: Any) -> Operands:
    """Any number of operands."""
    return Operands(constraint, effect, **options)


def operand_groups(constraint: Constraint = AnyType, *, sizes: str, **options: Any) -> OperandGroups:
    field = OperandGroups(constraint, (), **options)
    field.sizes_name = sizes
    return field


def result(constraint: Constraint = AnyType, *, effect: Effects = (), **options: Any) -> Result:
    """A result whose type the constructor takes."""
    return Result(constraint, effect, **options)


def optional_result(constraint: Constraint = AnyType, **options: Any) -> OptionalResult:
    return OptionalResult(constraint, (), **options)


def results(constraint: Constraint = AnyType, **options: Any) -> Results:
    """Any number of results."""
    return Results(constraint, (), **options)


def inferred(
    constraint: Constraint = AnyType, *, effect: Effects = (), name: str = "", init: Literal[False] = False
) -> Result:
    """A result whose type follows from its constraint, the op's rules or its `infer_result_types`."""
    return Result(constraint, effect, name=name, init=init)


def inferred_results(constraint: Constraint = AnyType, *, name: str = "", init: Literal[False] = False) -> Results:
    return Results(constraint, (), name=name, init=init)


@overload
def prop(kind: Kind[T], *, default: None, name: str = "", kw_only: bool = False) -> Property[T | None]: ...
@overload
def prop(
    kind: Kind[T], *, default: T = ..., stored: bool = True, name: str = "", kw_only: bool = False
) -> Property[T]: ...
def prop(kind: Kind[Any], *, stored: bool = True, **options: Any) -> Property[Any]:
    """An inherent attribute; optional with `default=None`. A default shows in generic form if `stored`."""
    return Property(kind, stored, **options)


def region(*, blocks: int | None = None, max_blocks: int | None = None, **options: Any) -> Body:
    """A region, with exactly `blocks` blocks if that is given."""
    field = Body(**options)
    field.blocks, field.max_blocks = blocks, max_blocks
    return field


def regions(*, blocks: int | None = None, max_blocks: int | None = None, **options: Any) -> Bodies:
    field = Bodies(**options)
    field.blocks, field.max_blocks = blocks, max_blocks
    return field


def successor(**options: Any) -> Successor:
    return Successor(**options)


def successors(**options: Any) -> Successors:
    return Successors(**options)
