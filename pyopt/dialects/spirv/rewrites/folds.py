"""Folds of integer, logical and composite ops."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence

from pyopt.dialects import arith, spirv
from pyopt.dialects.arith.evaluation import (
    INTEGER_COMPARISONS,
    INTEGER_FUNCTIONS,
    IntegerFunction,
    evaluate,
    is_integer,
)
from pyopt.ir.attributes import ArrayAttr, Attribute, IntegerAttr, to_unsigned
from pyopt.ir.core import Op
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.values import Value
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds

#: For each op, its name in `INTEGER_FUNCTIONS`, and the right operands for which it gives the left one, or the right.
_ARITHMETIC: Mapping[type[Op], tuple[str, int | None, int | None]] = {
    spirv.IAdd: ("addi", 0, None),
    spirv.ISub: ("subi", None, None),
    spirv.IMul: ("muli", 1, 0),
    spirv.SDiv: ("divsi", 1, None),
    spirv.UDiv: ("divui", 1, None),
    spirv.BitwiseAnd: ("andi", -1, 0),
    spirv.BitwiseOr: ("ori", 0, -1),
    spirv.BitwiseXor: ("xori", 0, None),
    spirv.ShiftLeftLogical: ("shli", 0, None),
    spirv.ShiftRightLogical: ("shrui", 0, None),
    spirv.ShiftRightArithmetic: ("shrsi", 0, None),
}
_PREDICATES: Mapping[type[Op], str] = {
    spirv.IEqual: "eq",
    spirv.INotEqual: "ne",
    spirv.LogicalEqual: "eq",
    spirv.LogicalNotEqual: "ne",
    spirv.SLessThan: "slt",
    spirv.SLessThanEqual: "sle",
    spirv.SGreaterThan: "sgt",
    spirv.SGreaterThanEqual: "sge",
    spirv.ULessThan: "ult",
    spirv.ULessThanEqual: "ule",
    spirv.UGreaterThan: "ugt",
    spirv.UGreaterThanEqual: "uge",
}


def _width(value: Value) -> int:
    return spirv.bit_count(value.type.scalar)


def _computed(op: spirv.Binary | spirv.Comparison, constants: Constants, function: IntegerFunction) -> Folded:
    width = _width(op.lhs)
    return evaluate(constants, op.result.type, lambda lhs, rhs: function(lhs, rhs, width))


def _masks_nothing(op: spirv.Binary, mask: Attribute | None) -> bool:
    """Whether `mask` has all the bits of a value that was extended with zeros."""
    extension = op.lhs.defined_by(spirv.UConvert)
    mask = mask.splat if isinstance(mask, DenseElementsAttr) else mask
    return bool(extension and isinstance(mask, IntegerAttr) and not to_unsigned(~mask.value, _width(extension.source)))


@folds(*_ARITHMETIC)
def fold_arithmetic(op: spirv.Binary, constants: Constants) -> Folded:
    name, neutral, absorbing = _ARITHMETIC[type(op)]
    if op.lhs is op.rhs and name in ("andi", "ori"):
        return op.lhs
    if op.lhs is op.rhs and name in ("subi", "xori"):
        return arith.number_of(0, op.result.type)
    if absorbing is not None and is_integer(constants[1], absorbing):
        return op.rhs
    if neutral is not None and is_integer(constants[1], neutral):
        return op.lhs
    if name == "andi" and _masks_nothing(op, constants[1]):
        return op.lhs
    return _computed(op, constants, INTEGER_FUNCTIONS[name])


@folds(spirv.UMod, spirv.SRem, spirv.SMod)
def fold_remainder(op: spirv.Binary, constants: Constants) -> Folded:
    """x % 1  ->  0.  SRem has the sign of the dividend, and SMod that of the divisor."""

    def remainder(lhs: int, rhs: int, width: int) -> int | None:
        if isinstance(op, spirv.UMod):
            return INTEGER_FUNCTIONS["remui"](lhs, rhs, width)
        if INTEGER_FUNCTIONS["divsi"](lhs, rhs, width) is None:
            return None
        return lhs % rhs if isinstance(op, spirv.SMod) else INTEGER_FUNCTIONS["remsi"](lhs, rhs, width)

    return arith.number_of(0, op.result.type) if is_integer(constants[1], 1) else _computed(op, constants, remainder)


@folds(spirv.SNegate, spirv.Not, spirv.LogicalNot)
def fold_involution(op: spirv.Unary, constants: Constants) -> Folded:
    """--x  ->  x"""
    if inner := op.lhs.defined_by(type(op)):
        return inner.lhs
    return evaluate(constants, op.result.type, operator.neg if isinstance(op, spirv.SNegate) else operator.invert)


@folds(spirv.LogicalAnd, spirv.LogicalOr)
def fold_connective(op: spirv.Comparison, constants: Constants) -> Folded:
    """x && true  ->  x,  x && false  ->  false"""
    neutral = isinstance(op, spirv.LogicalAnd)
    if is_integer(constants[1], neutral):
        return op.lhs
    return constants[1] if is_integer(constants[1], not neutral) else None


@folds(*_PREDICATES)
def fold_comparison(op: spirv.Comparison, constants: Constants) -> Folded:
    predicate = _PREDICATES[type(op)]
    if isinstance(op, spirv.LogicalNotEqual) and is_integer(constants[1], 0):
        return op.lhs
    if op.lhs is op.rhs:
        return arith.number_of(bool(INTEGER_COMPARISONS[predicate](0, 0, 1)), op.result.type)
    return _computed(op, constants, INTEGER_COMPARISONS[predicate])


@folds(spirv.Select)
def fold_select(op: spirv.Select, constants: Constants) -> Folded:
    if op.true_value is op.false_value or is_integer(constants[0], 1):
        return op.true_value
    if is_integer(constants[0], 0):
        return op.false_value
    if not all(isinstance(each, DenseElementsAttr) for each in constants):
        return None
    return evaluate(constants, op.result.type, lambda condition, chosen, other: chosen if condition else other)


@folds(spirv.Bitcast)
def fold_bitcast(op: spirv.Bitcast, constants: Constants) -> Folded:
    if op.source.type is op.result.type:
        return op.source
    if not (earlier := op.source.defined_by(spirv.Bitcast)):
        return None
    if earlier.source.type is op.result.type:
        return earlier.source
    op.source = earlier.source
    return IN_PLACE


def _part_of(constant: Attribute | None, indices: Sequence[int]) -> Attribute | None:
    if not indices:
        return constant
    if isinstance(constant, ArrayAttr):
        return _part_of(constant.elements[indices[0]], indices[1:])
    if isinstance(constant, DenseElementsAttr) and len(indices) == constant.type.rank == 1:
        return constant.splat or constant.elements()[indices[0]]
    return None


@folds(spirv.CompositeExtract)
def fold_extract(op: spirv.CompositeExtract, constants: Constants) -> Folded:
    whole = op.composite
    while insert := whole.defined_by(spirv.CompositeInsert):
        if insert.indices == op.indices:
            return insert.part
        if all(mine == theirs for mine, theirs in zip(op.indices, insert.indices, strict=False)):
            return None
        whole = insert.composite
    built = whole.defined_by(spirv.CompositeConstruct)
    if built and len(op.indices) == 1 and len(built.parts) == spirv.member_count(whole.type):
        return built.parts[op.indices[0]]
    part = _part_of(constants[0], op.indices)
    return part if part and part.value_type in (None, op.result.type) else None
