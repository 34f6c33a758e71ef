"""Rewrites for one client: GLSL's clamps, and what WebGPU lacks."""

from __future__ import annotations

import itertools
from collections.abc import Mapping

from pyopt.dialects import spirv
from pyopt.ir.core import Op
from pyopt.ir.values import Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

clamps, for_webgpu = PatternSet(), PatternSet()

_CLAMPS: Mapping[type[Op], type[spirv.Ternary]] = {
    **dict.fromkeys((spirv.FOrdLessThan, spirv.FOrdLessThanEqual), spirv.GLFClamp),
    **dict.fromkeys((spirv.SLessThan, spirv.SLessThanEqual), spirv.GLSClamp),
    **dict.fromkeys((spirv.ULessThan, spirv.ULessThanEqual), spirv.GLUClamp),
}


def _test_of(op: Op | None) -> spirv.Comparison | None:
    """The "less than" by which a selection chooses."""
    test = op.condition.defined_by(spirv.Comparison) if isinstance(op, spirv.Select) else None
    return test if type(test) in _CLAMPS else None


@clamps(spirv.Select)
def lower_then_upper(op: spirv.Select, rewriter: Rewriter) -> bool:
    """m = low < x ? x : low;  m < high ? m : high  ->  clamp(x, low, high)"""
    inner = op.true_value.defined_by(spirv.Select)
    outer_test, inner_test = _test_of(op), _test_of(inner)
    if not (inner and outer_test and inner_test and type(outer_test) is type(inner_test)):
        return False
    if outer_test.operands != op.operands[1:] or inner_test.operands != (inner.false_value, inner.true_value):
        return False
    rewriter.replace_with(op, _CLAMPS[type(outer_test)](inner.true_value, inner.false_value, op.false_value))
    return True


@clamps(spirv.Select)
def either_bound(op: spirv.Select, rewriter: Rewriter) -> bool:
    """high < x ? high : (x < low ? low : x)  ->  clamp(x, low, high)"""
    inner = op.false_value.defined_by(spirv.Select)
    outer_test, inner_test = _test_of(op), _test_of(inner)
    if not (inner and outer_test and inner_test and type(outer_test) is type(inner_test)):
        return False
    if outer_test.operands != (op.true_value, inner.false_value) or inner_test.operands != inner.operands[:0:-1]:
        return False
    rewriter.replace_with(op, _CLAMPS[type(outer_test)](inner.false_value, inner.true_value, op.true_value))
    return True


@declare_pass("spirv-canonicalize-gl", title="SPIRVCanonicalizeGLPass")
def canonicalize_gl(root: Op) -> None:
    """Turn pairs of comparisons and selections into GLSL's clamps."""
    apply_greedily(root, clamps)


@for_webgpu(spirv.UMulExtended, spirv.SMulExtended)
def long_multiplication(op: spirv.Extended, b: Rewriter) -> bool:
    """With digits of 16 bits, so that no product of two overflows."""
    if spirv.bit_count(op.lhs.type.scalar) != 32:
        return False
    mask, sixteen, zero = (b.emit(spirv.Constant.of(number, op.lhs.type)) for number in (0xFFFF, 16, 0))

    def low(value: Value) -> Value:
        return b.emit(spirv.BitwiseAnd(value, mask))

    def high(value: Value) -> Value:
        return b.emit(spirv.ShiftRightLogical(value, sixteen))

    def digits(value: Value) -> list[Value]:
        own = [low(value), high(value)]
        is_signed = isinstance(op, spirv.SMulExtended)
        return own + [high(b.emit(spirv.ShiftRightArithmetic(value, sixteen)))] * 2 if is_signed else own

    total = [zero] * 4
    for (i, left), (j, right) in itertools.product(enumerate(digits(op.lhs)), enumerate(digits(op.rhs))):
        if i + j < len(total):
            column = b.fold(spirv.IAdd(total[i + j], b.emit(spirv.IMul(left, right))))
            total[i + j] = low(column)
            if i + j + 1 < len(total):
                total[i + j + 1] = b.fold(spirv.IAdd(total[i + j + 1], high(column)))
    halves = [b.emit(spirv.BitwiseOr(total[k], b.emit(spirv.ShiftLeftLogical(total[k + 1], sixteen)))) for k in (0, 2)]
    b.replace_with(op, spirv.CompositeConstruct(halves, op.result.type))
    return True


@for_webgpu(spirv.IAddCarry)
def carry_by_comparison(op: spirv.IAddCarry, b: Rewriter) -> bool:
    if spirv.bit_count(op.lhs.type.scalar) != 32:
        return False
    one, zero = (b.emit(spirv.Constant.of(number, op.lhs.type)) for number in (1, 0))
    total = b.emit(spirv.IAdd(op.lhs, op.rhs))
    carry = b.emit(spirv.Select(b.emit(spirv.ULessThan(total, op.lhs)), one, zero))
    b.replace_with(op, spirv.CompositeConstruct((total, carry), op.result.type))
    return True


@for_webgpu(spirv.IsInf, spirv.IsNan)
def always_finite(op: spirv.Predicate, b: Rewriter) -> bool:
    """WebGPU lets a shader assume that."""
    b.replace_with(op, spirv.Constant.of(0, op.result.type))
    return True


@declare_pass("spirv-webgpu-prepare", title="SPIRVWebGPUPreparePass")
def prepare_for_webgpu(root: Op) -> None:
    """Expand the ops that WebGPU lacks."""
    apply_greedily(root, for_webgpu)
