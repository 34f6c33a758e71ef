"""Checks between the fields of an op. Those that relate types also let the types be inferred."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from typing import Any

from pyopt.ir.core import Op
from pyopt.ir.declare.fields import ValueField
from pyopt.ir.declare.schema import Derivation, Schema
from pyopt.ir.shaped import DYNAMIC, ShapedType, TensorType, VectorType, compatible_shapes
from pyopt.ir.types import Type

__all__ = [
    "AllTypesMatch", "Check", "ElementwiseShapes", "Rule", "SameOperandsAndResultElementType",
    "SameOperandsAndResultShape", "SameOperandsAndResultType", "SameTypeOperands", "TypesMatch", "element_type",
    "field_types", "operands_share_element_type",
]  # fmt: skip


class Rule:
    """Looks only at an op's types and properties: the verifier asks once for all ops that agree in those."""

    def verify(self, op: Op) -> None:
        """Raise `op.error(...)` if the op breaks the rule."""
        raise NotImplementedError

    def derivations(self, schema: Schema) -> Iterable[Derivation]:
        return ()


class Check(Rule):
    """A condition on types and properties, whose failure reads "failed to verify that `summary`"."""

    def __init__(self, summary: str, holds: Callable[[Any], bool]) -> None:
        self.summary = summary
        self.holds = holds

    def verify(self, op: Op) -> None:
        if not self.holds(op):
            raise op.error(f"failed to verify that {self.summary}")


def field_types(op: Op, name: str) -> list[Type | None]:
    """The types of a field's values, or of a property's attribute."""
    field = op.schema.fields[name]
    if isinstance(field, ValueField):
        return [value.type for value in field.values(op)]
    return [op.properties[field.name].value_type]


def _same(type: Type) -> Type:
    return type


def _all_pairs(names: Sequence[str]) -> list[Derivation]:
    return [Derivation(target, source, _same) for source, target in permutations(names, 2)]


class AllTypesMatch(Rule):
    def __init__(self, *names: str) -> None:
        self.names = names

    def verify(self, op: Op) -> None:
        if len({type for name in self.names for type in field_types(op, name)}) > 1:
            names = ", ".join(op.schema.fields[name].name for name in self.names)
            raise op.error(f"failed to verify that all of {{{names}}} have same type")

    def derivations(self, schema: Schema) -> Iterable[Derivation]:
        return _all_pairs(self.names)


class TypesMatch(Rule):
    """The type of `target` is `derive` of the type of `source`. For a variadic target it may give a list."""

    def __init__(self, summary: str, source: str, target: str, derive: Callable[[Any], Any] = _same) -> None:
        self.summary = summary
        self.derivation = Derivation(target, source, derive)
        self.source = source

    def verify(self, op: Op) -> None:
        actual = field_types(op, self.derivation.target)
        for source_type in field_types(op, self.source):
            expected = self.derivation.derive(source_type)
            if actual != (list(expected) if isinstance(expected, Sequence) else [expected] * len(actual)):
                raise op.error(f"failed to verify that {self.summary}")

    def derivations(self, schema: Schema) -> Iterable[Derivation]:
        return [self.derivation]


def element_type(type: Type) -> Type:
    return type.scalar


def operands_share_element_type(op: Op) -> bool:
    return len({value.type.scalar for value in op.operands}) == 1


def _types(op: Op) -> list[Type]:
    return [value.type for value in (*op.results, *op.operands)]


def _have_compatible_shapes(types: Sequence[Type]) -> bool:
    if len({type.scalar is type for type in types}) > 1:
        return False
    if len({isinstance(type, VectorType) and type.is_scalable for type in types}) > 1:
        return False
    shapes = [type.shape for type in types if isinstance(type, ShapedType)]
    if len(set(map(len, shapes))) > 1:
        return False
    return all(len(set(sizes) - {DYNAMIC}) <= 1 for sizes in zip(*shapes, strict=True))


class _SameOperandsAndResultType(Rule):
    def verify(self, op: Op) -> None:
        first, *others = types = _types(op)
        if any(type.scalar is not first.scalar or not compatible_shapes(type, first) for type in others):
            raise op.error("requires the same type for all operands and results")
        if len({type.encoding for type in types if isinstance(type, TensorType)}) > 1:
            raise op.error("requires the same encoding for all operands and results")
        if op.operands and (inferred := op.operands[0].type) is not first:
            raise op.error(f"inferred type(s) '{inferred}' are incompatible with return type(s) of operation '{first}'")
        # The custom form has one type for all, so shapes that are merely compatible could not be printed.
        if any(type is not first for type in others):
            raise op.error("requires the same type for all operands and results")

    def derivations(self, schema: Schema) -> Iterable[Derivation]:
        return _all_pairs([field.python_name for field in (*schema.operands, *schema.results)])


class _SameTypeOperands(Rule):
    def verify(self, op: Op) -> None:
        if len({value.type for value in op.operands}) > 1:
            raise op.error("requires all operands to have the same type")

    def derivations(self, schema: Schema) -> Iterable[Derivation]:
        return _all_pairs([field.python_name for field in schema.operands])


class _SameOperandsAndResultShape(Rule):
    def verify(self, op: Op) -> None:
        if not _have_compatible_shapes(_types(op)):
            raise op.error("requires the same shape for all operands and results")


class _SameOperandsAndResultElementType(Rule):
    def verify(self, op: Op) -> None:
        if len({type.scalar for type in _types(op)}) > 1:
            raise op.error("requires the same element type for all operands and results")


class _ElementwiseShapes(Rule):
    def verify(self, op: Op) -> None:
        operands = [value.type for value in op.operands if value.type.scalar is not value.type]
        results = [value.type for value in op.results if value.type.scalar is not value.type]
        if results and not operands:
            raise op.error("if a result is non-scalar, then at least one operand must be non-scalar")
        if operands and not results:
            raise op.error("if an operand is non-scalar, then there must be at least one non-scalar result")
        if operands and len(results) != len(op.results):
            raise op.error("if an operand is non-scalar, then all results must be non-scalar")
        if len(set(map(type, operands + results))) > 1 or not _have_compatible_shapes(operands + results):
            raise op.error("all non-scalar operands/results must have the same shape and base type")


SameOperandsAndResultType = _SameOperandsAndResultType()
SameTypeOperands = _SameTypeOperands()
SameOperandsAndResultShape = _SameOperandsAndResultShape()
SameOperandsAndResultElementType = _SameOperandsAndResultElementType()
#: Checked for every op that sets `elementwise`.
ElementwiseShapes = _ElementwiseShapes()
