"""Lowers the index dialect."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.dialects import index, llvm
from pyopt.ir.core import Op, Value
from pyopt.ir.types import I1
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()
complete_patterns = PatternSet()

_COUNTERPARTS: Mapping[type[Op], Callable[[Value, Value], Op]] = {
    index.Add: llvm.Add,
    index.Sub: llvm.Sub,
    index.Mul: llvm.Mul,
    index.DivS: llvm.SDiv,
    index.DivU: llvm.UDiv,
    index.RemS: llvm.SRem,
    index.RemU: llvm.URem,
    index.MaxS: llvm.SMax,
    index.MaxU: llvm.UMax,
    index.MinS: llvm.SMin,
    index.MinU: llvm.UMin,
    index.Shl: llvm.Shl,
    index.ShrS: llvm.AShr,
    index.ShrU: llvm.LShr,
    index.And: llvm.And,
    index.Or: llvm.Or,
    index.Xor: llvm.Xor,
}


@patterns(*_COUNTERPARTS)
def one_to_one(op: index.Binary, b: LLVMRewriter) -> bool:
    b.replace_with(op, _COUNTERPARTS[type(op)](b.converted(op.lhs), b.converted(op.rhs)).with_attributes(op.attributes))
    return True


@patterns(index.Constant, index.BoolConstant, index.SizeOf)
def constant(op: index.Constant | index.BoolConstant | index.SizeOf, b: LLVMRewriter) -> bool:
    value = b.types.index.width if isinstance(op, index.SizeOf) else op.value
    b.replace(op, b.constant(value, I1 if isinstance(op, index.BoolConstant) else b.types.index))
    return True


@patterns(index.Cmp)
def compare(op: index.Cmp, b: LLVMRewriter) -> bool:
    b.replace(op, b.icmp(op.predicate, b.converted(op.lhs), b.converted(op.rhs)))
    return True


@patterns(index.Cast)
def cast(op: index.Cast, b: LLVMRewriter) -> bool:
    b.replace(op, b.resize(b.converted(op.input), b.types[op.result.type], signed=isinstance(op, index.CastS)))
    return True


@patterns(index.CeilDivU)
def unsigned_ceiling(op: index.CeilDivU, b: LLVMRewriter) -> bool:
    """n == 0 ? 0 : (n - 1) / m + 1"""
    n, m = b.converted_all(op.operands)
    zero, one = b.constant(0, n.type), b.constant(1, n.type)
    rounded = b.add(b.emit(llvm.UDiv(b.sub(n, one), m)), one)
    b.replace(op, b.select(b.icmp("eq", n, zero), zero, rounded))
    return True


@patterns(index.CeilDivS)
def signed_ceiling(op: index.CeilDivS, b: LLVMRewriter) -> bool:
    """n * m > 0 ? (n - sign(m)) / m + 1 : -(-n / m)"""
    n, m = b.converted_all(op.operands)
    zero, one, minus_one = (b.constant(number, n.type) for number in (0, 1, -1))
    m_is_positive = b.icmp("sgt", m, zero)
    positive = b.add(b.emit(llvm.SDiv(b.add(n, b.select(m_is_positive, minus_one, one)), m)), one)
    negative = b.sub(zero, b.emit(llvm.SDiv(b.sub(zero, n), m)))
    signs_agree = b.icmp("eq", b.icmp("sgt", n, zero), m_is_positive)
    b.replace(op, b.select(b.emit(llvm.And(signs_agree, b.icmp("ne", n, zero))), positive, negative))
    return True


@patterns(index.FloorDivS)
def signed_floor(op: index.FloorDivS, b: LLVMRewriter) -> bool:
    """n * m < 0 ? -1 - (-sign(m) - n) / m : n / m"""
    n, m = b.converted_all(op.operands)
    zero, one, minus_one = (b.constant(number, n.type) for number in (0, 1, -1))
    m_is_negative = b.icmp("slt", m, zero)
    negative = b.sub(minus_one, b.emit(llvm.SDiv(b.sub(b.select(m_is_negative, one, minus_one), n), m)))
    positive = b.emit(llvm.SDiv(n, m))
    signs_differ = b.icmp("ne", b.icmp("slt", n, zero), m_is_negative)
    b.replace(op, b.select(b.emit(llvm.And(signs_differ, b.icmp("ne", n, zero))), negative, positive))
    return True


@complete_patterns(index.CeilDivS, index.FloorDivS)
def signed_rounding(op: index.CeilDivS | index.FloorDivS, b: LLVMRewriter) -> bool:
    """n / m, moved by one if truncation went the wrong way. MLIR's forms overflow at the ends of the range."""
    (n, m), upwards = b.converted_all(op.operands), isinstance(op, index.CeilDivS)
    zero, quotient, remainder = b.constant(0, n.type), b.emit(llvm.SDiv(n, m)), b.emit(llvm.SRem(n, m))
    has_sign = b.icmp("sge" if upwards else "slt", b.emit(llvm.Xor(n, m)), zero)
    is_off = b.emit(llvm.And(has_sign, b.icmp("ne", remainder, zero)))
    b.replace(op, b.select(is_off, b.add(quotient, b.constant(1 if upwards else -1, n.type)), quotient))
    return True
