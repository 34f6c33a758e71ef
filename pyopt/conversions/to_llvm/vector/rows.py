"""What mlir-opt's passes leave of ops on several rows: a row chosen at run time, and loads and stores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from pyopt.conversions.vector.limits import can_unroll
from pyopt.conversions.vector.pieces import Position, filled, part, poison, positions, with_part
from pyopt.dialects import arith, vector
from pyopt.dialects.vector import vector_type
from pyopt.dialects.vector.rewrites.queries import shape_of
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part, with_constants
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

patterns = PatternSet()


def _must_try_rows(op: Op, whole: Value, position: Sequence[Mixed]) -> bool:
    """LLVM can index only the lanes of a row by a value. Trying each row needs no length of one that is known now."""
    is_dynamic = any(isinstance(index, Value) for index in position[: len(shape_of(whole)) - 1])
    return is_dynamic and (can_unroll(op) or not any(vector_type(whole).scalable[:-1]))


def _if_at(b: Rewriter, index: Value, number: int, chosen: Value, other: Value) -> Value:
    is_there = b.emit(arith.CmpI("eq", index, b.emit(arith.Constant.index(number))))
    return b.emit(arith.Select(is_there, chosen, other))


@patterns(vector.Extract)
def extract_dynamic_row(op: vector.Extract, b: Rewriter) -> bool:
    """v[i, ...]  ->  (i == 1 ? v[1] : v[0])[...]"""
    position = with_constants(op.position)
    if not _must_try_rows(op, op.source, position):
        return False
    chosen, outer = op.source, len(shape_of(op.source)) - 1
    for index in position[:outer]:
        whole, chosen = chosen, part(b, chosen, 0 if isinstance(index, Value) else index)
        if isinstance(index, Value):
            for number in range(1, shape_of(whole)[0]):
                chosen = _if_at(b, index, number, part(b, whole, number), chosen)
    lane = position[outer:]
    b.replace_with(op, vector.Extract(chosen, dynamic_part(lane), static_part(lane), op.result.type))
    return True


@patterns(vector.Insert)
def insert_dynamic_row(op: vector.Insert, b: Rewriter) -> bool:
    """v[i, ...] = x  ->  v[k] = (i == k ? (v[i] with [...] = x) : v[k]), for each k"""
    position = with_constants(op.position)
    if not _must_try_rows(op, op.dest, position):
        return False
    (index, *rest), new, whole = position, op.value, op.dest
    if rest:
        new = b.emit(vector.Insert.build(new, b.emit(vector.Extract.build(whole, [index])), rest))
    if isinstance(index, Value):
        places = positions(shape_of(whole)[:1])
        b.replace(op, filled(b, whole, places, lambda number: _if_at(b, index, number, new, part(b, whole, number))))
    else:
        b.replace(op, with_part(b, whole, new, index))
    return True


def _on_row(op: Op, b: Rewriter, at: Position) -> Op:
    """A detached copy of `op`, for one row of its vectors."""
    operands = [part(b, value, *at) if shape_of(value) else value for value in op.operands]
    types = [VectorType(shape_of(result)[-1:], result.type.scalar) for result in op.results]
    return op.create(operands, types, op.properties)


@patterns(vector.Scatter)
def scatter_rows(op: vector.Scatter, b: Rewriter) -> bool:
    shape = shape_of(op.value)
    if len(shape) < 2 or op.results or not can_unroll(op):
        return False
    for at in positions(shape[:-1]):
        b.insert(_on_row(op, b, at))
    b.erase(op)
    return True


_Access = vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore


@patterns(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)
def access_rows(op: _Access, b: Rewriter) -> bool:
    """Each row of the vector lies along the last dimension of the memref."""
    shape = shape_of(op.result if isinstance(op, vector.Load | vector.MaskedLoad) else op.value)
    if not 2 <= len(shape) <= len(op.indices) or isinstance(op.base.type.scalar, VectorType) or not can_unroll(op):
        return False

    @cache
    def moved(index: Value, offset: int) -> Value:
        return b.emit(arith.AddI(index, b.emit(arith.Constant.index(offset)))) if offset else index

    loaded = [poison(b, result.type) for result in op.results]
    for at in positions(shape[:-1]):
        copy = _on_row(op, b, at)
        assert isinstance(copy, _Access)
        copy.indices = list(map(moved, op.indices, (0,) * (len(op.indices) - len(shape)) + at + (0,)))
        # What is known of the first row's address does not hold for the others.
        copy.alignment = None if any(at) else op.alignment
        loaded = [with_part(b, whole, row, *at) for whole, row in zip(loaded, b.insert(copy).results, strict=True)]
    b.replace(op, loaded)
    return True
