"""Reductions of a row, with and without a mask."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pyopt.conversions.to_llvm.arith import has_only_llvm_floats
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.dialects import arith, llvm, vector
from pyopt.dialects.arith.combiners import neutral_of
from pyopt.dialects.vector import vector_type
from pyopt.ir.attributes import FloatAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32, FloatType
from pyopt.rewrite.patterns import PatternSet

patterns, unmasking = PatternSet(), PatternSet()


class _Intrinsics(NamedTuple):
    whole: Callable[..., Op]
    #: None where LLVM has none that takes a mask.
    masked: Callable[..., Op] | None
    #: What combines the result with the accumulator: an op, or the predicate under which the accumulator is chosen.
    #: None where the intrinsic takes it itself.
    combine: Callable[[Value, Value], Op] | str | None


_OF_INTEGERS = {
    "add": _Intrinsics(llvm.ReduceAdd, llvm.VPReduceAdd, llvm.Add),
    "mul": _Intrinsics(llvm.ReduceMul, llvm.VPReduceMul, llvm.Mul),
    "and": _Intrinsics(llvm.ReduceAnd, llvm.VPReduceAnd, llvm.And),
    "or": _Intrinsics(llvm.ReduceOr, llvm.VPReduceOr, llvm.Or),
    "xor": _Intrinsics(llvm.ReduceXor, llvm.VPReduceXor, llvm.Xor),
    "minsi": _Intrinsics(llvm.ReduceSMin, llvm.VPReduceSMin, "sle"),
    "minui": _Intrinsics(llvm.ReduceUMin, llvm.VPReduceUMin, "ule"),
    "maxsi": _Intrinsics(llvm.ReduceSMax, llvm.VPReduceSMax, "sge"),
    "maxui": _Intrinsics(llvm.ReduceUMax, llvm.VPReduceUMax, "uge"),
}
_OF_FLOATS = {
    "add": _Intrinsics(llvm.ReduceFAdd, llvm.VPReduceFAdd, None),
    "mul": _Intrinsics(llvm.ReduceFMul, llvm.VPReduceFMul, None),
    "minnumf": _Intrinsics(llvm.ReduceFMin, llvm.VPReduceFMin, llvm.MinNum),
    "maxnumf": _Intrinsics(llvm.ReduceFMax, llvm.VPReduceFMax, llvm.MaxNum),
    "minimumf": _Intrinsics(llvm.ReduceFMinimum, None, llvm.Minimum),
    "maximumf": _Intrinsics(llvm.ReduceFMaximum, None, llvm.Maximum),
}


def _intrinsics(op: vector.Reduction) -> _Intrinsics:
    return (_OF_FLOATS if isinstance(op.result.type, FloatType) else _OF_INTEGERS)[op.kind]


def _start(b: LLVMRewriter, op: vector.Reduction) -> Value:
    if op.acc:
        return b.converted(op.acc)
    type = b.types[op.result.type]
    if op.kind == "add" and not b.options.complete:
        return b.constant(0, type)
    neutral = neutral_of(op.kind, type)
    if op.kind in ("minnumf", "maxnumf") and isinstance(neutral, FloatAttr):
        # Here MLIR gives the NaN the other sign.
        neutral = FloatAttr(neutral.bits ^ neutral.type.format.sign_bit, neutral.type)
    return b.emit(llvm.Constant(neutral, type))


def _reduce(b: LLVMRewriter, op: vector.Reduction, row: Value) -> Value:
    type, (whole, _, combine) = b.types[op.result.type], _intrinsics(op)
    flags = op.fastmath | {"reassoc"} if b.options.reassociate_reductions else op.fastmath
    if combine is None:
        return b.emit(whole(_start(b, op), row, type, fastmath=flags))
    is_float = isinstance(type, FloatType)
    total = b.emit(whole(row, type, fastmath=flags) if is_float else whole(row, type))
    if op.acc is None:
        return total
    acc = b.converted(op.acc)
    if isinstance(combine, str):
        return b.select(b.icmp(combine, acc, total), acc, total)
    return b.emit(combine(total, acc) if is_float else combine(acc, total))


@patterns(vector.Reduction)
def reduction(op: vector.Reduction, b: LLVMRewriter) -> bool:
    if convertible := not isinstance(op.parent, vector.Mask) and has_only_llvm_floats(op):
        b.replace(op, _reduce(b, op, b.converted(op.source)))
    return convertible


def _length(b: LLVMRewriter, type: VectorType) -> Value:
    length = b.constant(type.element_count, I32)
    if not type.is_scalable:
        return length
    return b.emit(arith.MulI(length, b.emit(arith.IndexCast(b.emit(vector.VScale()), I32))))


@patterns(vector.Mask)
def masked_reduction(op: vector.Mask, b: LLVMRewriter) -> bool:
    inner = op.masked
    if not (isinstance(inner, vector.Reduction) and has_only_llvm_floats(inner)):
        return False
    row, mask = b.converted(inner.source), b.converted(op.mask)
    if intrinsic := _intrinsics(inner).masked:
        start = _start(b, inner)
        length = _length(b, vector_type(row))
        b.replace_with(op, intrinsic(result=start.type, start=start, input=row, mask=mask, length=length))
    else:
        neutral = b.emit(llvm.Constant(neutral_of(inner.kind, row.type), row.type))
        b.replace(op, _reduce(b, inner, b.select(mask, row, neutral)))
    return True


@unmasking(vector.Mask)
def neutral_where_off(op: vector.Mask, b: LLVMRewriter) -> bool:
    """This also serves floats that LLVM lacks, and keeps the flags that a reduction under a mask cannot have."""
    inner = op.masked
    if not isinstance(inner, vector.Reduction):
        return False
    neutral = b.emit(arith.Constant(neutral_of(inner.kind, inner.source.type)))
    row = b.emit(arith.Select(op.mask, inner.source, neutral))
    b.replace_with(op, vector.Reduction(inner.kind, row, inner.result.type, inner.acc, inner.fastmath))
    return True
