"""Canonicalization patterns."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.dialects import spirv
from pyopt.dialects.arith.evaluation import INTEGER_FUNCTIONS, evaluate, is_integer
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import to_unsigned
from pyopt.ir.core import Block, Op
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import NumberType
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter

_OPPOSITES: Mapping[type[Op] | None, type[spirv.Comparison]] = {
    spirv.IEqual: spirv.INotEqual,
    spirv.INotEqual: spirv.IEqual,
    spirv.LogicalEqual: spirv.LogicalNotEqual,
    spirv.LogicalNotEqual: spirv.LogicalEqual,
}


@canonical(spirv.AccessChain)
def join_access_chains(op: spirv.AccessChain, rewriter: Rewriter) -> bool:
    if not (outer := op.base.defined_by(spirv.AccessChain)):
        return False
    rewriter.replace_with(op, spirv.AccessChain(outer.base, (*outer.indices, *op.indices), op.result.type))
    return True


@canonical(spirv.LogicalNot)
def negate_equality(op: spirv.LogicalNot, rewriter: Rewriter) -> bool:
    """!(a == b)  ->  a != b"""
    comparison = op.lhs.defined_by(spirv.Comparison)
    if not (comparison and (opposite := _OPPOSITES.get(type(comparison)))):
        return False
    rewriter.replace_with(op, opposite(comparison.lhs, comparison.rhs))
    return True


@canonical(spirv.UMod)
def remainder_of_remainder(op: spirv.UMod, rewriter: Rewriter) -> bool:
    """(x % (a * k)) % a  ->  x % a"""
    if not (inner := op.lhs.defined_by(spirv.UMod)):
        return False
    moduli, width = [constant_of(inner.rhs), constant_of(op.rhs)], spirv.bit_count(op.result.type.scalar)
    if not is_integer(evaluate(moduli, op.result.type, lambda a, b: INTEGER_FUNCTIONS["remui"](a, b, width)), 0):
        return False
    rewriter.replace_with(op, spirv.UMod(inner.lhs, op.rhs))
    return True


@canonical(spirv.IAddCarry, spirv.UMulExtended, spirv.SMulExtended)
def extended_by_unit(op: spirv.Extended, rewriter: Rewriter) -> bool:
    """x + 0  ->  (x, 0),  x * 0  ->  (0, 0),  and without a sign  x * 1  ->  (x, 0)"""
    rhs, is_sum = constant_of(op.rhs), isinstance(op, spirv.IAddCarry)
    if not (is_integer(rhs, 0) or (isinstance(op, spirv.UMulExtended) and is_integer(rhs, 1))):
        return False
    zero = op.rhs if is_sum else rewriter.emit(spirv.Constant.of(0, op.lhs.type))
    low = op.lhs if is_sum or is_integer(rhs, 1) else zero
    rewriter.replace_with(op, spirv.CompositeConstruct((low, zero), op.result.type))
    return True


@canonical(spirv.IAddCarry, spirv.UMulExtended, spirv.SMulExtended)
def extended_constants(op: spirv.Extended, rewriter: Rewriter) -> bool:
    type, width = op.lhs.type, spirv.bit_count(op.lhs.type.scalar)

    def exact(lhs: int, rhs: int) -> int:
        if not isinstance(op, spirv.SMulExtended):
            lhs, rhs = to_unsigned(lhs, width), to_unsigned(rhs, width)
        return lhs + rhs if isinstance(op, spirv.IAddCarry) else lhs * rhs

    constants = [constant_of(op.lhs), constant_of(op.rhs)]
    low, high = evaluate(constants, type, exact), evaluate(constants, type, lambda a, b: exact(a, b) >> width)
    if not (low and high and low.value_type):
        return False
    halves = [rewriter.emit(spirv.Constant(half)) for half in (low, high)]
    whole = rewriter.emit(spirv.Undef(op.result.type))
    for index, half in enumerate(halves):
        whole = rewriter.emit(spirv.CompositeInsert(half, whole, (index,)))
    rewriter.replace(op, whole)
    return True


def _lone_store(block: Block, merge: Block) -> spirv.Store | None:
    store, *rest = block
    is_lone = len(rest) == 1 and isinstance(rest[0], spirv.Branch) and rest[0].destination is merge
    return store if is_lone and isinstance(store, spirv.Store) and not block.arguments else None


@canonical(spirv.Selection)
def select_what_is_stored(op: spirv.Selection, rewriter: Rewriter) -> bool:
    """if (c) *p = a; else *p = b;  ->  *p = c ? a : b"""
    if op.outputs or len(list(op.body)) != 4 or not isinstance(branch := op.body.entry.first, spirv.BranchConditional):
        return False
    first, second = (_lone_store(block, op.merge_block) for block in branch.successors)
    if not (first and second and first.pointer is second.pointer and first.properties == second.properties):
        return False
    if not isinstance(first.value.type, NumberType | VectorType):
        return False
    chosen = rewriter.emit(spirv.Select(branch.condition, first.value, second.value))
    rewriter.clone(first).value = chosen
    rewriter.erase(op)
    return True
