"""Old custom forms of the ops that began in the standard and loop dialects."""

from __future__ import annotations

from pyopt.dialects import arith, bufferization, func, memref, scf, tensor
from pyopt.ir.attributes import StringAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import (
    MemRefType,
    ShapedType,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
)
from pyopt.ir.symbols import VISIBILITIES
from pyopt.ir.types import I1, INDEX, FunctionType, Type
from pyopt.syntax.functions import parse_body, parse_signature
from pyopt.syntax.parser import Parser
from pyopt.upgrade.forms import emit, old_form, trailing_type

_VALUE = r"%[\w$.#-]++\s*+"
_ONE_TYPE = r"(?![^\n]*\sto\s)"
_ON_TENSOR = r"[^:]*+:\s*+(?:tensor|vector)"


def size_query(source: Value, index: Value) -> Op:
    is_buffer = isinstance(source.type, MemRefType | UnrankedMemRefType)
    return memref.Dim(source, index) if is_buffer else tensor.Dim(source, index)


@old_form("func.func", default_dialect="func")
def function(p: Parser) -> Op:
    """A function without a body was a declaration whatever its visibility, which was an attribute."""
    visibility = p.accept_keyword(*VISIBILITIES)
    name, signature = p.symbol_name(), parse_signature(p)
    attributes = p.dictionary().as_dict() if p.accept_keyword("attributes") else {}
    if isinstance(given := attributes.pop("sym_visibility", None), StringAttr):
        visibility = given.value
    type, body = FunctionType(signature.inputs, signature.results), parse_body(p, signature)
    if body.is_empty and visibility in (None, "public"):
        visibility = "private"
    op = func.Func(name, type, body, visibility, signature.argument_attributes, signature.result_attributes)
    return op.with_attributes(attributes)


@old_form("memref.dim", marker=rf"{_VALUE},\s*+\d|{_ON_TENSOR}")
def dim(p: Parser) -> Op:
    """dim %source, 0 : type"""
    source = p.operand()
    p.expect(",")
    index = p.resolve(p.operand(), INDEX) if p.at("%") else emit(p, arith.Constant.index(p.integer()))
    return size_query(p.resolve(source, trailing_type(p, Type)), index)


@old_form("memref.rank", marker=_ON_TENSOR)
def rank(p: Parser) -> Op:
    """rank %tensor : type"""
    return tensor.Rank(p.resolve(p.operand(), trailing_type(p, Type)))


@old_form("arith.select", marker=rf"{_ON_TENSOR}<[^\n,]*+(?!,)")
def select(p: Parser) -> Op:
    """select %c, %a, %b : shaped, where %c was shaped alike without that being written"""
    start, refs, type = p.position, p.operands(), trailing_type(p, Type)
    if len(refs) != 3:
        raise p.error("expected 3 operands", start)
    try:
        condition = p.resolve(refs[0], I1)
    except CompileError:
        condition = p.resolve(refs[0], type.with_element(I1))
    return arith.Select(condition, *p.resolve_all(refs[1:], type))


@old_form("tensor.from_elements", marker=r"\(")
def parenthesized_elements(p: Parser) -> Op:
    """tensor_from_elements(%a, %b) : tensor"""
    refs, type = p.operands("()"), trailing_type(p, TensorType)
    return tensor.FromElements(p.resolve_all(refs, type.scalar), type)


def _contents_of(p: Parser, buffer: Type) -> Type:
    if isinstance(buffer, MemRefType):
        return TensorType(buffer.shape, buffer.element)
    if isinstance(buffer, UnrankedMemRefType):
        return UnrankedTensorType(buffer.element)
    raise p.error(f"expected a memref type, but found '{buffer}'", p.op_start)


@old_form("bufferization.to_tensor", marker=_ONE_TYPE)
def tensor_of_buffer(p: Parser) -> Op:
    """tensor_load %m : memref"""
    ref, restrict, writable = p.operand(), p.accept_keyword("restrict"), p.accept_keyword("writable")
    type = trailing_type(p, Type)
    return bufferization.ToTensor(p.resolve(ref, type), _contents_of(p, type), bool(restrict), bool(writable))


@old_form("bufferization.to_buffer", marker=_ONE_TYPE)
def buffer_of_tensor(p: Parser) -> Op:
    """tensor_to_memref %t : memref"""
    ref, read_only, type = p.operand(), p.accept_keyword("read_only"), trailing_type(p, Type)
    return bufferization.ToBuffer(p.resolve(ref, _contents_of(p, type)), type, bool(read_only))


@old_form("tensor_store", "memref.tensor_store")
def tensor_store(p: Parser) -> Op:
    """tensor_store %t, %m : memref"""
    refs, type = p.operands(), trailing_type(p, Type)
    source, buffer = p.resolve_all(refs, [_contents_of(p, type), type])
    return bufferization.MaterializeInDestination(source, buffer, None, writable=True)


@old_form("memref.expand_shape", "tensor.expand_shape", marker=r"(?![^:]*output_shape)")
def expansion(p: Parser) -> Op:
    """expand_shape %source [[0, 1]] : type into type. `repairs` adds the output shape."""
    ref, groups, source_type = p.operand(), p.attribute(), trailing_type(p, ShapedType)
    p.expect_keyword("into")
    type = p.type_of(ShapedType)
    kind = memref.ExpandShape if isinstance(type, MemRefType) else tensor.ExpandShape
    return kind.create([p.resolve(ref, source_type)], [type], {"reassociation": groups})


@old_form("scf.reduce", marker=rf"\(\s*+{_VALUE}\)")
def one_reduction(p: Parser) -> Op:
    """reduce(%x) : type { ... } or reduce(%x) { ... } : type. A loop had one for each result; `repairs` joins them."""
    refs = p.operands("()")
    if p.at(":"):
        type, body = p.colon_type(), p.region()
    else:
        body, type = p.region(), p.colon_type()
    return scf.Reduce(p.resolve_all(refs, type), [body])
