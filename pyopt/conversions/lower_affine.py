"""`--lower-affine`: affine ops become arith, scf, memref and vector ops."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from pyopt.dialects import affine, arith, memref, scf
from pyopt.dialects.affine.compose import InputList
from pyopt.dialects.arith.combiners import combiner_for, starting_value
from pyopt.dialects.arith.indices import combine_all, index_value
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import (
    AffineAdd,
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineFloorDiv,
    AffineMod,
    AffineMul,
    AffineSymbol,
)
from pyopt.ir.affine.map import AffineFunction
from pyopt.ir.attributes import TRUE
from pyopt.ir.core import Op, Region, Value, types_of
from pyopt.ir.declare.enums import Flags
from pyopt.ir.diagnostics import error_at
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.conversion import apply_conversion
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget

lowerings = PatternSet()

_NSW, _NO_WRAP = frozenset({"nsw"}), frozenset({"nsw", "nuw"})
_COMBINING_KINDS = {
    "addf": "add",
    "addi": "add",
    "mulf": "mul",
    "muli": "mul",
    "andi": "and",
    "ori": "or",
    "xori": "xor",
    "mins": "minsi",
    "minu": "minui",
    "maxs": "maxsi",
    "maxu": "maxui",
}


@declare_pass("lower-affine", title="LowerAffinePass")
def lower_affine(root: Op) -> None:
    """Lower affine ops to arith, scf and memref."""
    apply_conversion(root, lowerings, ConversionTarget(legal=["arith", "memref", "scf", "vector"]))


def expand(b: Builder, expr: AffineExpr, inputs: InputList) -> Value:
    """The arith ops that compute `expr`."""
    if isinstance(expr, AffineDim | AffineSymbol):
        return inputs[expr]
    if isinstance(expr, AffineConstant):
        return index_value(b, expr.value)
    assert isinstance(expr, AffineBinary)
    if not isinstance(expr, AffineAdd | AffineMul) and expr.rhs.constant is not None and expr.rhs.constant <= 0:
        noun = "modulo" if isinstance(expr, AffineMod) else "division"
        raise error_at(b.loc, f"{noun} by non-positive value is not supported")
    lhs, rhs = expand(b, expr.lhs, inputs), expand(b, expr.rhs, inputs)
    if isinstance(expr, AffineAdd):
        return b.emit(arith.AddI(lhs, rhs))
    if isinstance(expr, AffineMul):
        return b.emit(arith.MulI(lhs, rhs, _NSW))
    if isinstance(expr, AffineMod):
        remainder = b.emit(arith.RemSI(lhs, rhs))
        return _not_negative(b, remainder, rhs, index_value(b, 0), frozenset())
    return (_floor_quotient if isinstance(expr, AffineFloorDiv) else _ceil_quotient)(b, lhs, rhs)


def _not_negative(b: Builder, remainder: Value, modulus: Value, zero: Value, flags: Flags) -> Value:
    negative = b.emit(arith.CmpI("slt", remainder, zero))
    return b.emit(arith.Select(negative, b.emit(arith.AddI(remainder, modulus, flags)), remainder))


def _floor_quotient(b: Builder, dividend: Value, divisor: Value) -> Value:
    """a < 0 ? -1 - (-1 - a) / b : a / b"""
    zero, minus_one = index_value(b, 0), index_value(b, -1)
    negative = b.emit(arith.CmpI("slt", dividend, zero))
    magnitude = b.emit(arith.Select(negative, b.emit(arith.SubI(minus_one, dividend)), dividend))
    quotient = b.emit(arith.DivSI(magnitude, divisor))
    return b.emit(arith.Select(negative, b.emit(arith.SubI(minus_one, quotient)), quotient))


def _ceil_quotient(b: Builder, dividend: Value, divisor: Value) -> Value:
    """a <= 0 ? -(-a / b) : (a - 1) / b + 1"""
    zero, one = index_value(b, 0), index_value(b, 1)
    low = b.emit(arith.CmpI("sle", dividend, zero))
    magnitude = b.emit(arith.Select(low, b.emit(arith.SubI(zero, dividend)), b.emit(arith.SubI(dividend, one))))
    quotient = b.emit(arith.DivSI(magnitude, divisor))
    return b.emit(arith.Select(low, b.emit(arith.SubI(zero, quotient)), b.emit(arith.AddI(quotient, one))))


def expand_all(b: Builder, function: AffineFunction, inputs: Sequence[Value]) -> list[Value]:
    return [expand(b, result, InputList.of(function, inputs)) for result in function.results]


def greatest_of(b: Builder, bound: affine.Bound) -> Value:
    return combine_all(b, arith.MaxSI, expand_all(b, *bound))


def least_of(b: Builder, bound: affine.Bound) -> Value:
    return combine_all(b, arith.MinSI, expand_all(b, *bound))


@lowerings(affine.MapApplication)
def application(op: affine.MapApplication, r: Rewriter) -> bool:
    r.replace(op, (greatest_of if isinstance(op, affine.Max) else least_of)(r, affine.Bound(op.map, op.inputs)))
    return True


# Control flow. The regions move to the new op, and their terminators are lowered when their turn comes.


@lowerings(affine.For)
def loop(op: affine.For, r: Rewriter) -> bool:
    bounds = greatest_of(r, op.lower_bound), least_of(r, op.upper_bound), index_value(r, op.step)
    r.replace_with(op, scf.For(*bounds, op.inits, types_of(op.outputs), op.body.take()))
    return True


@lowerings(affine.If)
def conditional(op: affine.If, r: Rewriter) -> bool:
    set, zero = op.condition, index_value(r, 0)
    tests = (
        r.emit(arith.CmpI("eq" if is_equality else "sge", expand(r, expr, InputList.of(set, op.inputs)), zero))
        for expr, is_equality in zip(set.results, set.equalities, strict=True)
    )
    holds = combine_all(r, arith.AndI, tests) if set.results else r.emit(arith.Constant(TRUE))
    r.replace_with(op, scf.If(holds, types_of(op.outputs), op.then_region.take(), op.else_region.take()))
    return True


@lowerings(affine.Parallel)
def parallel_loop(op: affine.Parallel, r: Rewriter) -> bool:
    if "assign" in op.reductions:
        raise op.error("cannot be lowered: the reduction 'assign' has no neutral element")
    pairs = [
        (greatest_of(r, low), least_of(r, high)) for low, high in zip(op.lower_bounds, op.upper_bounds, strict=True)
    ]
    steps = [index_value(r, step) for step in op.steps]
    if not steps:
        # An scf.parallel needs a dimension, so a loop without any gets one of a single iteration.
        pairs, steps = [(index_value(r, 0), one := index_value(r, 1))], [one]
        op.body.entry.add_argument(one.type, op.loc)
    kinds, types = [_COMBINING_KINDS.get(kind, kind) for kind in op.reductions], types_of(op.outputs)
    inits = [r.emit(arith.Constant(starting_value(kind, type))) for kind, type in zip(kinds, types, strict=True)]
    last = op.body.entry.terminator
    lower, upper = zip(*pairs, strict=True)
    r.replace_with(op, scf.Parallel(lower, upper, steps, inits, types, op.body.take()))
    r.before(last)
    for kind, region in zip(kinds, r.replace_with(last, scf.Reduce.build(last.operands)).reductions, strict=True):
        _fill_reduction(r, region, kind)
    return True


def _fill_reduction(b: Builder, region: Region, kind: str) -> None:
    lhs, rhs = region.arguments
    b.at_end(region.entry)
    b.insert(scf.ReduceReturn(b.emit(combiner_for(kind, lhs.type)(lhs, rhs))))


@lowerings(affine.Yield)
def terminator(op: affine.Yield, r: Rewriter) -> bool:
    r.replace_with(op, scf.Yield(op.values))
    return True


# Memory


@lowerings(affine.Load)
def load(op: affine.Load, r: Rewriter) -> bool:
    r.replace_with(op, memref.Load(op.memref, expand_all(r, op.map, op.inputs)))
    return True


@lowerings(affine.Store)
def store(op: affine.Store, r: Rewriter) -> bool:
    r.replace_with(op, memref.Store(op.value, op.memref, expand_all(r, op.map, op.inputs)))
    return True


@lowerings(affine.VectorLoad, affine.VectorStore)
def vector_access(op: affine.VectorLoad | affine.VectorStore, r: Rewriter) -> bool:
    from pyopt.dialects import vector

    indices = expand_all(r, op.map, op.inputs)
    if isinstance(op, affine.VectorLoad):
        r.replace_with(op, vector.Load(op.memref, indices, op.result.type))
    else:
        r.replace_with(op, vector.Store(op.value, op.memref, indices))
    return True


@lowerings(affine.Prefetch)
def prefetch(op: affine.Prefetch, r: Rewriter) -> bool:
    indices = expand_all(r, op.map, op.indices)
    r.replace_with(op, memref.Prefetch(op.memref, indices, op.is_write, op.locality, op.is_data_cache))
    return True


@lowerings(affine.Dma)
def transfer(op: affine.Dma, r: Rewriter) -> bool:
    subscripted, (count, *stride) = op.parts()
    *ends, tag = [memref.Place(buffer, expand_all(r, map, inputs)) for buffer, map, inputs in subscripted]
    if ends:
        r.replace_with(op, memref.DmaStart.build(ends[0], ends[1], count, tag, stride))
    else:
        r.replace_with(op, memref.DmaWait(tag.memref, tag.indices, count))
    return True


# Indices in a mixed radix


def _strides(b: Builder, sizes: Sequence[Mixed], flags: Flags) -> list[Value]:
    """The product of each of `sizes` and those after it."""
    strides: list[Value] = []
    static, dynamic = 1, None
    for size in reversed(sizes):
        if isinstance(size, int):
            static *= size
        else:
            dynamic = b.emit(arith.MulI(dynamic, size, flags)) if dynamic else size
        if dynamic is None:
            strides.append(index_value(b, static))
        else:
            strides.append(dynamic if static == 1 else b.emit(arith.MulI(dynamic, index_value(b, static), flags)))
    return strides[::-1]


@lowerings(affine.DelinearizeIndex)
def delinearize(op: affine.DelinearizeIndex, r: Rewriter) -> bool:
    index, strides, zero = op.linear_index, _strides(r, op.inner_basis, _NO_WRAP), index_value(r, 0)
    digits = [r.emit(arith.FloorDivSI(index, strides[0])) if strides else index]
    for position, stride in enumerate(strides, 1):
        rest = _not_negative(r, r.emit(arith.RemSI(index, stride)), stride, zero, _NSW)
        digits.append(r.emit(arith.DivSI(rest, strides[position])) if position < len(strides) else rest)
    r.replace(op, digits)
    return True


@lowerings(affine.LinearizeIndex)
def linearize(op: affine.LinearizeIndex, r: Rewriter) -> bool:
    """The terms that change least often are added first, so that their sum can leave the loops."""
    loops = [outer for outer in op.ancestors() if isinstance(outer, LoopLike)]
    strides = _strides(r, op.inner_basis, _NO_WRAP if op.disjoint else _NSW)
    terms = [r.emit(arith.MulI(digit, stride, _NSW)) for digit, stride in zip(op.digits, strides, strict=False)]

    def invariance(pair: tuple[Value, Value]) -> int:
        return len(list(takewhile(lambda loop: loop.is_defined_outside(pair[0]), loops)))

    (_, total), *others = sorted(zip(op.digits, [*terms, op.digits[-1]], strict=True), key=invariance, reverse=True)
    for _, term in others:
        total = r.emit(arith.AddI(total, term, _NSW))
    r.replace(op, total)
    return True
