"""Moves broadcasts, transposes and extractions past elementwise ops and loads, which then work on less."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, memref, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.generic import inverse
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.rewrites.queries import replace, shape_of
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.mixed import known_integer
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.dominance import Dominance
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, NumberType, Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

past_elementwise, past_memory = PatternSet(), PatternSet()


def is_lanewise(op: Op) -> bool:
    """Whether it makes one vector, lane by lane, and could as well take other shapes."""
    return op.elementwise and not op.regions and len(op.results) == 1 and isinstance(op.results[0].type, VectorType)


def redone(b: Builder, op: Op, operands: Sequence[Value], like: Type) -> Value:
    """An elementwise op again, on operands of the shape of `like`."""
    type = like.with_element(op.results[0].type.scalar)
    return b.emit(op.create(operands, [type], op.properties, op.attributes))


@past_elementwise(Op)
def after_transposes(op: Op, b: Rewriter) -> bool:
    """f(transpose(x), transpose(y))  ->  transpose(f(x, y))"""
    if not is_lanewise(op):
        return False
    transposes = [value.op for value in op.operands if isinstance(value.op, vector.Transpose)]
    others = [value for value in op.operands if not isinstance(value.op, vector.Transpose)]
    if len({each.permutation for each in transposes}) != 1 or not all(
        constant_of(each) and shape_of(each) for each in others
    ):
        return False
    order = transposes[0].permutation
    operands = [
        value.op.source
        if isinstance(value.op, vector.Transpose)
        else b.emit(vector.Transpose.build(value, inverse(order)))
        for value in op.operands
    ]
    return replace(op, vector.Transpose.build(redone(b, op, operands, transposes[0].source.type), order), b)


def _splat_of(value: Value) -> Attribute | None:
    constant = constant_of(value)
    return constant.splat if isinstance(constant, DenseElementsAttr) else None


@past_elementwise(Op)
def after_broadcasts(op: Op, b: Rewriter) -> bool:
    """f(broadcast(x), broadcast(y))  ->  broadcast(f(x, y))"""
    if not is_lanewise(op) or isinstance(op, vector.Fma):
        return False
    varying = [value.defined_by(vector.Broadcast) for value in op.operands if not _splat_of(value)]
    sources = [each.source for each in varying if each]
    if len(sources) != len(varying) or len({source.type.with_element(I1) for source in sources}) != 1:
        return False
    like, remaining = sources[0].type, iter(sources)

    def narrowed(value: Value) -> Value:
        splat, type = _splat_of(value), like.with_element(value.type.scalar)
        if not isinstance(splat, IntegerAttr | FloatAttr):
            return next(remaining)
        return b.emit(arith.Constant(DenseElementsAttr.of(type, [splat]) if isinstance(type, VectorType) else splat))

    return replace(op, vector.Broadcast(redone(b, op, list(map(narrowed, op.operands)), like), op.results[0].type), b)


@past_elementwise(vector.Extract)
def extract_first(op: vector.Extract, b: Rewriter) -> bool:
    """f(x, y)[i]  ->  f(x[i], y[i])"""
    inner = op.source.op
    if inner is None or not is_lanewise(inner) or isinstance(inner, vector.Fma) or not op.source.has_one_use:
        return False
    if op.dynamic_position or len(set(types_of(inner.operands))) != 1:
        return False
    b.before(inner)
    parts = [b.fold(vector.Extract.build(value, op.position)) for value in inner.operands]
    b.replace(op, redone(b, inner, parts, op.result.type))
    b.erase(inner)
    return True


def _is_addressable(element: Type) -> bool:
    return isinstance(element, NumberType) and element.bits % 8 == 0


@past_memory(vector.Extract)
def load_just_the_part(op: vector.Extract, b: Rewriter) -> bool:
    """load(m, i)[j]  ->  load(m, i + j)"""
    load = op.source.defined_by(vector.Load)
    if load is None or not op.source.has_one_use or vector_type(op.source).is_scalable:
        return False
    indices, skipped = list(load.indices), len(load.indices) - len(shape_of(op.source))
    if skipped < 0 or not _is_addressable(load.base.type.scalar) or vector.POISON_INDEX in op.static_position:
        return False
    if not all(Dominance().is_available(value, load) for value in op.dynamic_position):
        return False
    b.before(load)
    for dim, offset in enumerate(op.position, skipped):
        if known_integer(offset) != 0:
            indices[dim] = b.emit(arith.AddI(indices[dim], index_value(b, offset)))
    is_vector = isinstance(op.result.type, VectorType)
    replace(op, vector.Load(load.base, indices, op.result.type) if is_vector else memref.Load(load.base, indices), b)
    b.erase(load)
    return True


@past_memory(vector.Store)
def store_just_the_source(op: vector.Store, b: Rewriter) -> bool:
    """store(broadcast(x))  ->  store(x),  for a vector of one element"""
    type, broadcast = vector_type(op.value), op.value.defined_by(vector.Broadcast)
    if broadcast is None or not op.value.has_one_use or type.is_scalable or type.element_count != 1:
        return False
    if isinstance(op.base.type.scalar, VectorType):
        return False
    store = vector.Store if isinstance(broadcast.source.type, VectorType) else memref.Store
    replace(op, store(broadcast.source, op.base, op.indices), b)
    b.erase(broadcast)
    return True
