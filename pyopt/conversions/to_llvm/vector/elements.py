"""Ops that take, place and move the elements of rows."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_llvm.arith import has_only_llvm_floats
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.vector.limits import can_unroll, check_vectors
from pyopt.conversions.vector.pieces import positions
from pyopt.dialects import arith, llvm, vector
from pyopt.dialects.vector import vector_type
from pyopt.dialects.vector.rewrites.queries import shape_of
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32, I64, Type
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()


def on_rows(op: Op) -> bool:
    return all(len(shape_of(value)) <= 1 for value in (*op.operands, *op.results))


def _lane(b: LLVMRewriter, index: Mixed) -> Value:
    return b.constant(index, I64) if isinstance(index, int) else b.converted(index)


def _split_position(op: vector.Extract | vector.Insert, whole: Value) -> tuple[list[int], Mixed | None] | None:
    """The static position of a row or a larger part, and the lane in that row, if one is meant."""
    shape, position = shape_of(whole), with_constants(op.position)
    outer = position[: max(len(shape) - 1, 0)]
    if len(rows := [index for index in outer if isinstance(index, int)]) < len(outer):
        return None
    return rows, None if len(position) < len(shape) else position[-1] if position else 0


def _is_undefined(rows: list[int], lane: Mixed | None, whole: Value) -> bool:
    return lane == -1 or not all(0 <= index < size for index, size in zip(rows, shape_of(whole), strict=False))


def splat(b: LLVMRewriter, scalar: Value, type: Type) -> Value:
    assert isinstance(type, VectorType)
    blank = b.poison(type)
    first = b.emit(llvm.InsertElement(blank, scalar, b.constant(0, I32)))
    if type.shape[0] == 1 and not type.is_scalable:
        return first
    return b.emit(llvm.ShuffleVector.of(first, blank, [0] * type.shape[0]))


@patterns(vector.Extract)
def extract(op: vector.Extract, b: LLVMRewriter) -> bool:
    if (split := _split_position(op, op.source)) is None:
        return False
    (rows, lane), value, type = split, b.converted(op.source), b.types[op.result.type]
    if _is_undefined(rows, lane, op.source):
        b.replace(op, b.poison(type))
        return True
    value = b.extract(value, *rows) if rows else value
    # The result may be a vector of one element in place of a scalar, or the reverse.
    if lane is not None or (isinstance(value.type, VectorType) and value.type.element is type):
        value = b.emit(llvm.ExtractElement(value, _lane(b, lane or 0)))
    b.replace(op, splat(b, value, type) if value.type is not type and b.options.complete else value)
    return True


@patterns(vector.Insert)
def insert(op: vector.Insert, b: LLVMRewriter) -> bool:
    if (split := _split_position(op, op.dest)) is None:
        return False
    (rows, lane), whole, part = split, b.converted(op.dest), b.converted(op.value)
    if _is_undefined(rows, lane, op.dest):
        b.replace(op, b.poison(whole.type))
        return True
    if lane is not None:
        part = b.emit(llvm.InsertElement(b.extract(whole, *rows) if rows else whole, part, _lane(b, lane)))
    b.replace(op, b.insert_value(whole, part, *rows) if rows else part)
    return True


@patterns(vector.Broadcast)
def broadcast(op: vector.Broadcast, b: LLVMRewriter) -> bool:
    shape, type = shape_of(op.result), b.types[op.result.type]
    if isinstance(op.source.type, VectorType):
        return False
    check_vectors(op)
    if len(shape) <= 1:
        b.replace(op, splat(b, b.converted(op.source), type))
        return True
    whole, blank = b.poison(type), b.poison(llvm.type_at(type, [0] * (len(shape) - 1)))
    first = b.emit(llvm.InsertElement(blank, b.converted(op.source), b.constant(0, I32)))
    row = b.emit(llvm.ShuffleVector.of(first, first, [0] * shape[-1]))
    for position in positions(shape[:-1]):
        whole = b.insert_value(whole, row, *position)
    b.replace(op, whole)
    return True


@patterns(vector.Shuffle)
def shuffle(op: vector.Shuffle, b: LLVMRewriter) -> bool:
    check_vectors(op)
    first, second = b.converted_all(op.operands)
    if on_rows(op) and first.type is second.type:
        b.replace_with(op, llvm.ShuffleVector.of(first, second, op.mask))
    elif on_rows(op) and b.options.complete:
        b.replace(op, _shuffle_widened(b, first, second, op.mask))
    else:
        b.replace(op, _shuffle_one_by_one(b, op))
    return True


def _shuffle_widened(b: LLVMRewriter, first: Value, second: Value, mask: Sequence[int]) -> Value:
    """LLVM wants both inputs equally long."""
    lengths = (*shape_of(first), *shape_of(second))
    length = max(lengths)
    inputs = [
        value if own == length else b.emit(llvm.ShuffleVector.of(value, value, [*range(own), *[-1] * (length - own)]))
        for value, own in zip((first, second), lengths, strict=True)
    ]
    mask = [index if index < lengths[0] else index - lengths[0] + length for index in mask]
    return b.emit(llvm.ShuffleVector.of(inputs[0], inputs[1], mask))


def _shuffle_one_by_one(b: LLVMRewriter, op: vector.Shuffle) -> Value:
    count, result = shape_of(op.v1)[0], b.poison(b.types[op.result.type])
    for place, index in enumerate(op.mask):
        if index < 0:
            continue
        source, index = (b.converted(op.v1), index) if index < count else (b.converted(op.v2), index - count)
        if on_rows(op):
            element = b.emit(llvm.ExtractElement(source, b.index(index)))
            result = b.emit(llvm.InsertElement(result, element, b.index(place)))
        else:
            result = b.insert_value(result, b.extract(source, index), place)
    return result


@patterns(vector.Interleave)
def interleave(op: vector.Interleave, b: LLVMRewriter) -> bool:
    if not on_rows(op):
        return False
    even, odd = b.converted_all(op.operands)
    if can_unroll(op):
        half = shape_of(even)[0]
        b.replace_with(op, llvm.ShuffleVector.of(even, odd, [lane // 2 + lane % 2 * half for lane in range(2 * half)]))
    else:
        b.replace_with(op, llvm.Interleave(even, odd, b.types[op.result.type]))
    return True


@patterns(vector.Deinterleave)
def deinterleave(op: vector.Deinterleave, b: LLVMRewriter) -> bool:
    if not on_rows(op):
        return False
    source, half = b.converted(op.source), b.types[op.even.type]
    if can_unroll(op):
        blank, lanes = b.poison(source.type), range(shape_of(source)[0])
        b.replace(op, [b.emit(llvm.ShuffleVector.of(source, blank, lanes[parity::2])) for parity in (0, 1)])
    else:
        pair = b.emit(llvm.Deinterleave(source, llvm.StructType((half, half))))
        b.replace(op, [b.extract(pair, 0), b.extract(pair, 1)])
    return True


@patterns(vector.FromElements)
def from_elements(op: vector.FromElements, b: LLVMRewriter) -> bool:
    if not on_rows(op):
        return False
    row = b.poison(b.types[op.result.type])
    for lane, element in enumerate(b.converted_all(op.elements)):
        row = b.emit(llvm.InsertElement(row, element, _lane(b, lane)))
    b.replace(op, row)
    return True


@patterns(vector.ToElements)
def to_elements(op: vector.ToElements, b: LLVMRewriter) -> bool:
    if not on_rows(op):
        return False
    for lane, element in enumerate(op.elements):
        if element.uses:
            b.replace_value(element, [b.emit(llvm.ExtractElement(b.converted(op.source), _lane(b, lane)))])
    b.erase(op)
    return True


@patterns(vector.ScalableInsert)
def insert_into_scalable(op: vector.ScalableInsert, b: LLVMRewriter) -> bool:
    b.replace_with(op, llvm.VectorInsert(b.converted(op.dest), b.converted(op.value), op.pos))
    return True


@patterns(vector.ScalableExtract)
def extract_from_scalable(op: vector.ScalableExtract, b: LLVMRewriter) -> bool:
    b.replace_with(op, llvm.VectorExtract(b.converted(op.source), op.pos, b.types[op.result.type]))
    return True


@patterns(vector.CreateMask)
def scalable_mask(op: vector.CreateMask, b: LLVMRewriter) -> bool:
    type = vector_type(op.result)
    if type.scalable != (True,):
        return False
    lanes = b.emit(llvm.StepVector(type.with_element(I32 if b.options.narrow_lane_numbers else I64)))
    bound = b.fold(arith.IndexCast(op.sizes[0], lanes.type.scalar))
    b.replace_with(op, arith.CmpI("slt", lanes, b.emit(vector.Broadcast(bound, lanes.type))))
    return True


@patterns(vector.BitCast)
def bitcast(op: vector.BitCast, b: LLVMRewriter) -> bool:
    if convertible := on_rows(op):
        b.replace_with(op, llvm.Bitcast(b.converted(op.source), b.types[op.result.type]))
    return convertible


@patterns(vector.Fma)
def multiply_add(op: vector.Fma, b: LLVMRewriter) -> bool:
    if convertible := on_rows(op) and has_only_llvm_floats(op):
        b.replace_with(op, llvm.FMulAdd(b.converted(op.lhs), b.converted(op.rhs), b.converted(op.acc)))
    return convertible


@patterns(vector.Step)
def step(op: vector.Step, b: LLVMRewriter) -> bool:
    if convertible := vector_type(op.result).is_scalable:
        b.replace_with(op, llvm.StepVector(b.types[op.result.type]))
    return convertible


@patterns(vector.VScale)
def scale(op: vector.VScale, b: LLVMRewriter) -> bool:
    b.replace_with(op, llvm.VScale(b.types.index))
    return True
