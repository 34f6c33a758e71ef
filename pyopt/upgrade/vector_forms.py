"""Old custom forms of ops on vectors."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.dialects.arith.combiners import COMBINERS
from pyopt.interfaces.mixed import Mixed, mix
from pyopt.ir.core import Op
from pyopt.ir.shaped import DYNAMIC, VectorType
from pyopt.ir.types import INDEX, FloatType
from pyopt.syntax.index_lists import parse_index_list
from pyopt.syntax.parser import Parser
from pyopt.upgrade.forms import emit, old_form, trailing_type


@old_form("tensor.splat", "vector.splat", marker=r"[^:]*+:\s*+vector")
def vector_splat(p: Parser) -> Op:
    """splat %x : vector"""
    ref, type = p.operand(), trailing_type(p, VectorType)
    return vector.Broadcast(p.resolve(ref, type.scalar), type)


@old_form("tensor.extract", marker=r"[^:]*+:\s*+vector")
def vector_element(p: Parser) -> Op:
    """extract_element %v[%i] : vector"""
    ref, indices = p.operand(), p.resolve_all(p.operands("[]"), INDEX)
    type = trailing_type(p, VectorType)
    return vector.Extract(p.resolve(ref, type), indices, (DYNAMIC,) * len(indices), type.scalar)


@old_form("vector.extract", marker=r"(?![^\n]*\sfrom\s)")
def extract(p: Parser) -> Op:
    """vector.extract %v[0] : vector"""
    ref, (refs, numbers), type = p.operand(), parse_index_list(p), trailing_type(p, VectorType)
    return vector.Extract.build(p.resolve(ref, type), mix(numbers, p.resolve_all(refs, INDEX)))


def _element_position(p: Parser) -> list[Mixed]:
    """`[%i : i32]` or `[]`"""
    positions = p.delimited("[]", lambda: p.resolve(p.operand(), p.colon_type()))
    return [value if value.type is INDEX else emit(p, arith.IndexCast(value, INDEX)) for value in positions]


@old_form("vector.extractelement")
def extract_element(p: Parser) -> Op:
    """vector.extractelement %v[%i : i32] : vector"""
    ref, position, type = p.operand(), _element_position(p), trailing_type(p, VectorType)
    return vector.Extract.build(p.resolve(ref, type), position)


@old_form("vector.insertelement")
def insert_element(p: Parser) -> Op:
    """vector.insertelement %x, %v[%i : i32] : vector"""
    refs, position, type = p.operands(), _element_position(p), trailing_type(p, VectorType)
    value, destination = p.resolve_all(refs, [type.element, type])
    return vector.Insert.build(value, destination, position)


@old_form("vector.reduction", marker=r'"|<m(?:in|ax)f>')
def reduction(p: Parser) -> Op:
    """vector.reduction "max", %v : vector into type, whose kind depended on the type"""
    start, (kind,) = p.position, p.delimited("<>", p.keyword) if p.at("<") else [p.string()]
    p.expect(",")
    refs, source = p.operands(), trailing_type(p, VectorType)
    p.expect_keyword("into")
    type = p.type()
    if kind in ("min", "max", "minf", "maxf"):
        kind = kind[:3] + ("imumf" if kind[3:] else "numf" if isinstance(type, FloatType) else "si")
    if kind not in COMBINERS:
        raise p.error(f"unknown kind of reduction: {kind}", start)
    values = p.resolve_all(refs, [source, type][: max(len(refs), 1)])
    return vector.Reduction(kind, values[0], type, next(iter(values[1:]), None))
