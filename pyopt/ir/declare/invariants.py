"""Checks one op against its declaration: counts, constraints and rules, in the order that MLIR reports them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.core import Op
from pyopt.ir.declare.fields import SEGMENT_SIZES, Field, OperandGroups, ValueField, integers_of
from pyopt.ir.declare.rules import ElementwiseShapes
from pyopt.ir.elements import DenseArrayAttr


def verify_counts(op: Op) -> None:
    schema = op.schema
    for declared, actual, describe in (
        (schema.regions, len(op.regions), _region_count),
        (schema.results, len(op.results), _result_count),
        (schema.successors, len(op.successors), _successor_count),
        (schema.operands, len(op.operands), _operand_count),
    ):
        fixed, is_open = _expected_count(declared) if declared else (0, False)
        if actual < fixed or (actual > fixed and not is_open):
            raise op.error(describe(fixed, is_open, actual))


def _expected_count(fields: Sequence[Field]) -> tuple[int, bool]:
    fixed = sum(field.arity == "one" for field in fields)
    return fixed, fixed < len(fields)


def _region_count(expected: int, is_open: bool, actual: int) -> str:
    if is_open:
        return f"expected {expected} or more regions"
    return {0: "requires zero regions", 1: "requires one region"}.get(expected, f"expected {expected} regions")


def _result_count(expected: int, is_open: bool, actual: int) -> str:
    if is_open:
        return f"expected {expected} or more results"
    return {0: "requires zero results", 1: "requires one result"}.get(expected, f"expected {expected} results")


def _successor_count(expected: int, is_open: bool, actual: int) -> str:
    noun = "successor" if expected == 1 and not is_open else "successors"
    return f"requires {'at least ' * is_open}{expected} {noun} but found {actual}"


def _operand_count(expected: int, is_open: bool, actual: int) -> str:
    if is_open:
        return f"expected {expected} or more operands, but found {actual}"
    usual = f"expected {expected} operands, but found {actual}"
    return {0: "requires zero operands", 1: "requires a single operand"}.get(expected, usual)


def verify_parent(op: Op) -> None:
    parent = op.parent
    if parent is None or parent.name not in op.parents:
        raise op.error(f"expects parent op {'to be one of ' * (len(op.parents) > 1)}'{', '.join(op.parents)}'")


def verify_single_blocks(op: Op) -> None:
    for index, region in enumerate(op.regions):
        if region.is_empty:
            continue
        if not region.has_one_block:
            raise op.error(f"expects region #{index} to have 0 or 1 blocks")
        if op.needs_terminator and region.entry.first is None:
            raise op.error("expects a non-empty block")


def verify_implicit_terminators(op: Op) -> None:
    expected = op.implicit_terminator
    for region in op.regions:
        if not region.is_empty and (found := region.entry.terminator.name) != expected:
            error = op.error(f"expects regions to end with '{expected}', found '{found}'")
            raise error.note(f"in custom textual format, the absence of terminator implies '{expected}'")


def verify_block_counts(op: Op) -> None:
    for field in op.schema.regions:
        if field.blocks is None and field.max_blocks is None:
            continue
        for index, region in enumerate(field.regions(op), field.position):
            count = len(list(region))
            failure = f"region #{index} ('{field.name}') failed to verify constraint: region with"
            if field.blocks is not None and count != field.blocks:
                raise op.error(f"{failure} {field.blocks} blocks")
            if field.max_blocks is not None and count > field.max_blocks:
                raise op.error(f"{failure} at most {field.max_blocks} blocks")


def verify_fields(op: Op) -> None:
    """Everything that follows from the op's operand types, result types and properties alone."""
    schema = op.schema
    for name, segments in schema.segments.items():
        noun, values = ("operand", op.operands) if name == SEGMENT_SIZES else ("result", op.results)
        _verify_sizes(op, name, noun, len(values))
        if (count := len(integers_of(op, name))) != len(segments):
            expected = f"must have {len(segments)} elements, but got {count}"
            raise op.error(f"'{name}' attribute for specifying {noun} segments {expected}")
    for name in schema.required_properties:
        if name not in op.properties:
            raise op.error(f"requires attribute '{name}'")
    verify_property_kinds(op)
    for noun, fields in (("operand", schema.operands), ("result", schema.results)):
        index = 0
        for value_field in fields:
            index = _verify_values(op, noun, value_field, index)
    for rule in op.rules:
        rule.verify(op)
    if op.elementwise:
        ElementwiseShapes.verify(op)


def verify_property_kinds(op: Op) -> None:
    for name, field in op.schema.properties.items():
        attribute = op.properties.get(name)
        if attribute and not field.kind.accepts(attribute):
            raise op.error(f"attribute '{name}' failed to satisfy constraint: {field.kind.summary}")


def _verify_sizes(op: Op, name: str, noun: str, total: int) -> None:
    if not isinstance(op.properties.get(name), DenseArrayAttr):
        raise op.error(f"requires dense i32 array attribute '{name}'")
    sizes = integers_of(op, name)
    if any(size < 0 for size in sizes):
        raise op.error(f"'{name}' attribute cannot have negative elements")
    if sum(sizes) != total:
        specified = f"the total size ({sum(sizes)}) specified in attribute '{name}'"
        raise op.error(f"{noun} count ({total}) does not match with {specified}")


def _verify_values(op: Op, noun: str, field: ValueField, first: int) -> int:
    values = field.values(op)
    if field.arity != "variadic" and len(values) not in (1, field.arity == "one"):
        expected = "1" if field.arity == "one" else "0 or 1"
        raise op.error(f"{noun} group starting at #{first} requires {expected} element, but found {len(values)}")
    if isinstance(field, OperandGroups):
        _verify_sizes(op, field.sizes_name, noun, len(values))
    for index, value in enumerate(values, first):
        if not field.constraint.accepts(value.type):
            summary = "variadic of " * (field.arity == "variadic") + field.constraint.summary
            raise op.error(f"{noun} #{index} must be {summary}, but got '{value.type}'")
    return first + len(values)


def verify_inferred_types(op: Op) -> None:
    inferred, actual = list(op.infer_result_types()), [result.type for result in op.results]
    if inferred != actual:
        wanted, found = (", ".join(f"'{type}'" for type in types) for types in (inferred, actual))
        raise op.error(f"inferred type(s) {wanted} are incompatible with return type(s) of operation {found}")
