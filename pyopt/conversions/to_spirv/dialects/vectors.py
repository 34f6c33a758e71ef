"""vector, in one dimension. A vector of one element is a scalar."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from pyopt.conversions.to_spirv.dialects.arithmetic import INSTRUCTIONS
from pyopt.conversions.to_spirv.dialects.memory import with_requirements
from pyopt.conversions.to_spirv.dialects.rewriter import Lowered, Lowerings, SPIRVRewriter, required
from pyopt.dialects import arith, spirv, vector
from pyopt.dialects.arith.combiners import COMBINERS
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Op
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import FloatType, Type
from pyopt.ir.values import Value

vector_patterns = Lowerings()

_COMBINERS: Mapping[str, Sequence[type[Op]]] = {
    "minui": (spirv.GLUMin, spirv.CLUMin),
    "minsi": (spirv.GLSMin, spirv.CLSMin),
    "maxui": (spirv.GLUMax, spirv.CLUMax),
    "maxsi": (spirv.GLSMax, spirv.CLSMax),
    "minimumf": (spirv.GLFMin, spirv.CLFMin),
    "maximumf": (spirv.GLFMax, spirv.CLFMax),
    "minnumf": (spirv.GLFMin, spirv.CLFMin),
    "maxnumf": (spirv.GLFMax, spirv.CLFMax),
}


def _elements(b: SPIRVRewriter, value: Value) -> list[Value]:
    return [b.part(value, index) for index in range(spirv.member_count(value.type))] or [value]


def _join(b: SPIRVRewriter, parts: Sequence[Value], type: Type) -> Value:
    return b.emit(spirv.CompositeConstruct(parts, type)) if isinstance(type, VectorType) else parts[0]


def _shuffled(b: SPIRVRewriter, first: Value, second: Value, lanes: Iterable[int], type: Type) -> Value:
    return b.emit(spirv.VectorShuffle(first, second, tuple(lanes), type))


@vector_patterns.of(vector.ShapeCast, vector.BitCast)
def recast(op: vector.Reshaping, b: SPIRVRewriter) -> Lowered:
    value, type = b.converted(op.source), b.type_of(op.result)
    if value.type is type:
        return value
    is_bitcast = isinstance(op, vector.BitCast) and spirv.bit_count(value.type) == spirv.bit_count(type)
    return b.emit(spirv.Bitcast(value, type)) if is_bitcast else None


@vector_patterns.of(vector.Broadcast)
def broadcast(op: vector.Broadcast, b: SPIRVRewriter) -> Lowered:
    value, type = b.converted(op.source), b.type_of(op.result)
    return value if value.type is type else _join(b, [value] * spirv.member_count(type), type)


def _lane(b: SPIRVRewriter, op: vector.Extract | vector.Insert, count: int) -> int | Value:
    """A poison index gives any lane, so a dynamic one is brought into range."""
    position = b.converted(op.dynamic_position[0]) if op.dynamic_position else None
    number = constant_integer(op.dynamic_position[0]) if position else op.static_position[0]
    if number is not None:
        return required(number if 0 <= number < count else None)
    assert position
    if count.bit_count() == 1:
        return b.emit(spirv.BitwiseAnd(position, b.number(count - 1, position.type)))
    is_poison = b.emit(spirv.IEqual(position, b.number(-1, position.type)))
    return b.choose(is_poison, b.number(0, position.type), position)


@vector_patterns.of(vector.Extract)
def extract(op: vector.Extract, b: SPIRVRewriter) -> Lowered:
    source = b.converted(op.source)
    if not (isinstance(source.type, VectorType) and op.static_position):
        return source
    lane = _lane(b, op, source.type.element_count)
    return b.part(source, lane) if isinstance(lane, int) else b.emit(spirv.VectorExtractDynamic(source, lane))


@vector_patterns.of(vector.Insert)
def insert(op: vector.Insert, b: SPIRVRewriter) -> Lowered:
    value, dest = b.converted(op.value), b.converted(op.dest)
    if value.type is dest.type:
        return value
    lane = _lane(b, op, spirv.member_count(dest.type))
    if isinstance(lane, int):
        return b.emit(spirv.CompositeInsert(value, dest, (lane,)))
    return b.emit(spirv.VectorInsertDynamic(dest, value, lane))


@vector_patterns.of(vector.ExtractStridedSlice)
def extract_slice(op: vector.ExtractStridedSlice, b: SPIRVRewriter) -> Lowered:
    source, type, first = b.converted(op.source), b.type_of(op.result), op.offsets[0]
    if not isinstance(type, VectorType):
        return b.part(source, first)
    return _shuffled(b, source, source, range(first, first + op.sizes[0]), type)


@vector_patterns.of(vector.InsertStridedSlice)
def insert_slice(op: vector.InsertStridedSlice, b: SPIRVRewriter) -> Lowered:
    value, dest, first = b.converted(op.value), b.converted(op.dest), op.offsets[0]
    if not (count := spirv.member_count(value.type)):
        return b.emit(spirv.CompositeInsert(value, dest, (first,)))
    total = spirv.member_count(dest.type)
    lanes = [*range(first), *range(total, total + count), *range(first + count, total)]
    return _shuffled(b, dest, value, lanes, dest.type)


@vector_patterns.of(vector.Fma)
def fused(op: vector.Fma, b: SPIRVRewriter) -> Lowered:
    return b.apply(
        spirv.GLFma if b.types.offers("Shader") else spirv.CLFma, b.type_of(op.result), *b.converted_all(op.operands)
    )


@vector_patterns.of(vector.FromElements)
def from_elements(op: vector.FromElements, b: SPIRVRewriter) -> Lowered:
    return _join(b, b.converted_all(op.elements), b.type_of(op.result))


@vector_patterns.of(vector.ToElements)
def to_elements(op: vector.ToElements, b: SPIRVRewriter) -> Lowered:
    source = b.converted(op.source)
    if not isinstance(source.type, VectorType):
        return source
    return [b.part(source, result.index) if result.uses else source for result in op.results]


@vector_patterns.of(vector.Step)
def step(op: vector.Step, b: SPIRVRewriter) -> Lowered:
    type = b.type_of(op.result)
    return _join(b, [b.number(lane, type.scalar) for lane in range(max(spirv.member_count(type), 1))], type)


@vector_patterns.of(vector.Shuffle)
def shuffle(op: vector.Shuffle, b: SPIRVRewriter) -> Lowered:
    (first, second), type = b.converted_all(op.operands), b.type_of(op.result)
    if all(isinstance(each, VectorType) for each in (first.type, second.type, type)):
        return _shuffled(b, first, second, op.mask, type)
    count = max(spirv.member_count(first.type), 1)

    def element(lane: int) -> Value:
        source, index = (first, max(lane, 0)) if lane < count else (second, lane - count)
        return b.part(source, index) if isinstance(source.type, VectorType) else source

    return _join(b, [element(lane) for lane in op.mask], type)


@vector_patterns.of(vector.Interleave)
def interleave(op: vector.Interleave, b: SPIRVRewriter) -> Lowered:
    (lhs, rhs), type = b.converted_all(op.operands), b.type_of(op.result)
    if not (count := spirv.member_count(lhs.type)):
        return _join(b, (lhs, rhs), type)
    return _shuffled(b, lhs, rhs, (lane // 2 + lane % 2 * count for lane in range(2 * count)), type)


@vector_patterns.of(vector.Deinterleave)
def deinterleave(op: vector.Deinterleave, b: SPIRVRewriter) -> Lowered:
    source, type = b.converted(op.source), b.type_of(op.even)
    if not isinstance(type, VectorType):
        return _elements(b, source)
    return [_shuffled(b, source, source, range(first, 2 * type.element_count, 2), type) for first in (0, 1)]


@vector_patterns.of(vector.Reduction, benefit=2)
def dot_product(op: vector.Reduction, b: SPIRVRewriter) -> Lowered:
    """A sum of floats is a dot product: of the factors that made them, or else with ones."""
    source, type = b.converted(op.source), b.type_of(op.result)
    if op.kind != "add" or not isinstance(type, FloatType):
        return None
    if isinstance(source.type, VectorType):
        product = op.source.defined_by(arith.MulF)
        lhs, rhs = b.converted_all(product.operands) if product else (source, b.number(1, source.type))
        source = b.emit(spirv.Dot(lhs, type, rhs))
    return b.emit(spirv.FAdd(b.converted(op.acc), source)) if op.acc else source


@vector_patterns.of(vector.Reduction)
def reduction(op: vector.Reduction, b: SPIRVRewriter) -> Lowered:
    source, type = b.converted(op.source), b.type_of(op.result)
    is_float = isinstance(type, FloatType)
    if op.kind in ("add", "mul"):
        combiner = INSTRUCTIONS[required(COMBINERS[op.kind][is_float])]
    else:
        combiner = required(_COMBINERS.get(op.kind))[not b.types.offers("Shader")]
    terms = _elements(b, source) + ([b.converted(op.acc)] if op.acc else [])
    return reduce(lambda total, term: b.apply(combiner, type, total, term), terms)


def _vector_address(op: vector.Load | vector.Store, value: Value, b: SPIRVRewriter) -> Value:
    type, address = b.type_of(value), b.element_address(op.base, op.indices)
    pointer = spirv.pointer_type(address)
    return address if pointer.pointee is type else b.emit(spirv.Bitcast(address, pointer.replace(pointee=type)))


@vector_patterns.of(vector.Load)
def load(op: vector.Load, b: SPIRVRewriter) -> Lowered:
    return b.emit(with_requirements(spirv.Load(_vector_address(op, op.result, b)), False, op.alignment))


@vector_patterns.of(vector.Store)
def store(op: vector.Store, b: SPIRVRewriter) -> Lowered:
    access = spirv.Store(_vector_address(op, op.value, b), b.converted(op.value))
    return b.insert(with_requirements(access, False, op.alignment)).results
