"""Old custom forms of linalg ops, from before `ins(...)` and `outs(...)` and since."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.dialects import arith, func, linalg, tensor
from pyopt.dialects.linalg.scalars import UnsupportedTypeError
from pyopt.dialects.linalg.syntax import parse_clauses
from pyopt.ir import registry
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, IntegerAttr, SymbolRefAttr
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.declare.kinds import AFFINE_MAP_ARRAY, INT64_ARRAY, STRING, ArrayKind
from pyopt.ir.shaped import DYNAMIC, ShapedType, TensorType
from pyopt.ir.types import INDEX, Type
from pyopt.syntax.index_lists import parse_index_list
from pyopt.syntax.parser import Parser, ValueRef
from pyopt.upgrade.forms import decoded, emit, located, old_form, trailing_type
from pyopt.upgrade.standard_forms import size_query

_OPERANDS_FIRST = r"[(%]"
_ITERATORS = ("parallel", "reduction", "window")
_MOST_LOOPS = 64
_STRINGS = ArrayKind("", STRING)
#: The loops that index the operands of each transposing product.
_TRANSPOSED = {
    "linalg.matmul_transpose_a": ((2, 0), (2, 1), (0, 1)),
    "linalg.matmul_transpose_b": ((0, 2), (1, 2), (0, 1)),
    "linalg.batch_matmul_transpose_a": ((0, 3, 1), (0, 3, 2), (0, 1, 2)),
    "linalg.batch_matmul_transpose_b": ((0, 1, 3), (0, 2, 3), (0, 1, 2)),
}


def _operand_types(p: Parser, refs: Sequence[ValueRef]) -> list[Value]:
    """`: a, b` or `: (a, b)`"""
    p.expect(":")
    types = p.delimited("()", p.type) if p.at("(") else p.types()
    return p.resolve_all(refs, types)


def _flat_operands(p: Parser) -> tuple[list[Value], dict[str, Attribute]]:
    """`(%a, %b) {attributes} : types`, with or without the parentheses."""
    refs, attributes = p.operands("()" if p.at("(") else ""), p.dictionary().as_dict()
    operands = _operand_types(p, refs)
    # The result types follow from those of the operands.
    p.arrow_types()
    return operands, attributes


def _named(p: Parser, name: str, operands: Sequence[Value], attributes: Mapping[str, Attribute]) -> Op:
    kind = registry.find_op(name)
    assert kind and issubclass(kind, linalg.NamedOp)
    if len(operands) != kind.arity:
        raise p.error(f"expected {kind.arity} operands", p.op_start)
    try:
        return kind.build(operands[:-1], operands[-1], attributes, p.location(p.op_start))
    except UnsupportedTypeError as error:
        raise p.error(str(error), p.op_start) from None


@old_form(
    "linalg.dot", "linalg.matvec", "linalg.vecmat", "linalg.matmul", "linalg.batch_matmul", marker=_OPERANDS_FIRST
)
def product(p: Parser) -> Op:
    """linalg.matmul(%a, %b, %c) : types"""
    return _named(p, p.custom_op, *_flat_operands(p))


@old_form(*_TRANSPOSED)
def transposed_product(p: Parser) -> Op:
    """linalg.matmul_transpose_a ins(...) outs(...)"""
    name, layout = p.custom_op.partition("_transpose")[0], _TRANSPOSED[p.custom_op]
    attributes, inputs, outputs = parse_clauses(p, linalg.Matmul)
    p.arrow_types()
    attributes["indexing_maps"] = ArrayAttr(tuple([AffineMap.selecting(dims, len(dims) + 1) for dims in layout]))
    return _named(p, name, inputs + outputs, attributes)


@old_form("linalg.fill", marker=_OPERANDS_FIRST)
def fill(p: Parser) -> Op:
    """linalg.fill(%output, %value) : types, or later with the value first"""
    operands, attributes = _flat_operands(p)
    types = types_of(operands)
    output_first = len(types) == 2 and isinstance(types[0], ShapedType) and types[0].scalar is types[1]
    return _named(p, "linalg.fill", operands[::-1] if output_first else operands, attributes)


@old_form("linalg.copy", marker=_OPERANDS_FIRST)
def copy(p: Parser) -> Op:
    """linalg.copy(%input, %output) {inputPermutation = map, outputPermutation = map} : types"""
    operands, attributes = _flat_operands(p)
    given = [attributes.pop(name, None) for name in ("inputPermutation", "outputPermutation")]
    permutations = [each for each in given if isinstance(each, AffineMap)]
    if not permutations or len(operands) != 2:
        return _named(p, "linalg.copy", operands, attributes)
    rank = permutations[0].dim_count
    maps = [each if isinstance(each, AffineMap) else AffineMap.identity(rank) for each in given]
    body = linalg.copying_payload(operands, p.location(p.op_start))
    return linalg.Generic.build(operands[:1], operands[1:], maps, ["parallel"] * rank, body).with_attributes(attributes)


@old_form("tensor.empty", marker=r"\[")
def init_tensor(p: Parser) -> Op:
    """linalg.init_tensor [%n, 4] : tensor"""
    refs, _ = parse_index_list(p)
    return tensor.Empty(trailing_type(p, TensorType), p.resolve_all(refs, INDEX))


@old_form("linalg.generic", marker=r"(?:#[\w$.]++|\{(?:[^{}]|\{[^{}]*+\})*+\})\s*+%[\w$.#-]++\s*+[,:{]")
def generic(p: Parser) -> Op:
    """linalg.generic #trait %a, %b { body } : types"""
    return _generic(p, indexed=False)


@old_form("linalg.indexed_generic")
def indexed_generic(p: Parser) -> Op:
    """Like a generic op whose body takes the loops' indices first."""
    return _generic(p, indexed=True)


def _input_count(p: Parser, traits: dict[str, Attribute]) -> int:
    count, views = traits.pop("args_in", None), traits.pop("n_views", None)
    traits.pop("args_out", None)
    if isinstance(count, IntegerAttr):
        return count.value
    if counts := decoded(INT64_ARRAY, views):
        return counts[0]
    raise p.error("expected 'args_in' to give the number of inputs", p.op_start)


def _iterators(p: Parser, traits: dict[str, Attribute]) -> list[str]:
    kinds, counts = decoded(_STRINGS, traits.pop("iterator_types", None)), traits.pop("n_loop_types", None)
    if (numbers := decoded(INT64_ARRAY, counts)) and max(numbers) <= _MOST_LOOPS:
        kinds = tuple(kind for kind, count in zip(_ITERATORS, numbers, strict=False) for _ in range(count))
    if kinds is None:
        raise p.error('expected "iterator_types" array attribute', p.op_start)
    if unknown := [kind for kind in kinds if kind not in _ITERATORS]:
        raise p.error(f"unexpected iterator_type ({unknown[0]})", p.op_start)
    return ["reduction" if kind == "window" else kind for kind in kinds]


def _generic(p: Parser, *, indexed: bool) -> Op:
    traits, body = p.attribute_of(DictionaryAttr).as_dict(), None
    iterators, maps = _iterators(p, traits), decoded(AFFINE_MAP_ARRAY, traits.pop("indexing_maps", None))
    if maps is None:
        raise p.error("expected 'indexing_maps' to be an array of affine maps", p.op_start)
    if p.at("%"):
        refs = p.operands()
        if p.at("{") and p.text.startswith("^", p.skip_space(p.position + 1)):
            body = p.region()
        p.attr_dict()
        operands, count = _operand_types(p, refs), _input_count(p, traits)
        inputs, outputs = operands[:count], operands[count:]
        if (results := p.arrow_types()) and len(operands) + len(results) == len(maps):
            if "reduction" in iterators:
                raise p.error("the old form of a reduction into a new tensor gave it no initial value", p.op_start)
            outputs += [
                _new_output(p, type, map, operands, maps)
                for type, map in zip(results, maps[len(operands) :], strict=True)
            ]
            # For a time, the body had no arguments for these.
            if body and len(body.arguments) == len(iterators) * indexed + len(operands):
                for type in results:
                    body.entry.add_argument(type.scalar, p.location(p.op_start))
    else:
        _, inputs, outputs = parse_clauses(p, linalg.Generic)
        if p.accept_keyword("attrs"):
            p.expect("=")
            p.attr_dict()
        body = p.region()
        p.arrow_types()
    callee, index_count = traits.pop("fun", None), len(iterators) * indexed
    if body is None and isinstance(callee, SymbolRefAttr):
        body = _calling(p, callee.root, index_count, inputs, outputs)
    if body is None or len(body.arguments) < index_count:
        raise p.error("expected a body with an argument for each operand, or a 'fun' attribute", p.op_start)
    for argument in reversed(body.arguments[:index_count]):
        index = body.entry.insert(located(p, linalg.Index(argument.index)), body.entry.first)
        argument.replace_all_uses_with(index.result)
    if index_count:
        body.entry.set_arguments(body.arguments[index_count:])
    return linalg.Generic.build(inputs, outputs, maps, iterators, body).with_attributes(traits)


def _new_output(p: Parser, type: Type, map: AffineMap, operands: Sequence[Value], maps: Sequence[AffineMap]) -> Value:
    """A tensor that was only a result, as large as the loops that index it."""
    if not isinstance(type, TensorType) or type.rank != len(map.results):
        raise p.error("expected each result to be a tensor of the rank of its indexing map", p.op_start)
    sources = {
        index: (operand, dim)
        for operand, each in zip(operands, maps, strict=False)
        if isinstance(operand.type, ShapedType)
        for dim, index in enumerate(each.results)
    }
    sizes = []
    for index in (index for index, size in zip(map.results, type.shape, strict=True) if size == DYNAMIC):
        if index not in sources:
            raise p.error(f"no operand gives the size of the result along '{index}'", p.op_start)
        operand, dim = sources[index]
        sizes.append(emit(p, size_query(operand, emit(p, arith.Constant.index(dim)))))
    return emit(p, tensor.Empty(type, sizes))


def _calling(p: Parser, callee: str, index_count: int, inputs: Sequence[Value], outputs: Sequence[Value]) -> Region:
    elements = [value.type.scalar for value in (*inputs, *outputs)]
    block = Block([*[INDEX] * index_count, *elements], p.location(p.op_start))
    call = block.insert(located(p, func.Call(callee, block.arguments, elements[len(inputs) :])))
    block.insert(located(p, linalg.Yield(call.results)))
    return Region(block)
