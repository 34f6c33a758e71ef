"""Recognizes a `linalg.generic` as a named op.

Its maps suggest candidates, and a candidate is taken only if the body that its name stands for computes the same.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from pyopt.dialects import linalg, tensor
from pyopt.dialects.linalg.contractions import contraction_loops
from pyopt.dialects.linalg.regular.rows import RowOp
from pyopt.dialects.linalg.scalars import UnsupportedTypeError
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.affine.expr import AffineConstant, AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr, Attribute, IntegerAttr
from pyopt.ir.core import Block, BlockArgument, Value
from pyopt.ir.diagnostics import reporting_to
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import I64, FloatType
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter

#: No named op has a longer body.
_MAX_BODY_OPS = 10
_POINTWISE: dict[str, type[linalg.NamedOp]] = {
    "math.exp": linalg.Exp,
    "arith.addf": linalg.Add,
    "arith.subf": linalg.Sub,
    "arith.mulf": linalg.Mul,
    "arith.divf": linalg.Div,
}
_WINDOWED = [kind for name in linalg.__all__ if issubclass(kind := getattr(linalg, name), RowOp) and "(" in kind.row]


class _Candidate(NamedTuple):
    kind: type[linalg.NamedOp]
    attributes: Mapping[str, Attribute]


def specialize(op: linalg.Generic, rewriter: Rewriter) -> linalg.StructuredOp | Declined:
    """generic(ins, outs) { body }  ->  named(ins, outs)"""
    body = op.payload.without_terminator()
    if len(op.outputs) != 1 or len(body) > _MAX_BODY_OPS or not all(map(is_effect_free, body)):
        return Declined("no named op has such outputs and body")
    named = _pointwise(op) or _with_reduction(op) if body else _data_movement(op)
    return rewriter.replace_with(op, named) if named else Declined("it spells out no named op")


def _data_movement(op: linalg.Generic) -> linalg.StructuredOp | None:
    """For a body that only yields."""
    (yielded,), (output,), rank = op.yielded, op.outputs, len(op.iterators)
    if not op.is_all_parallel or len(op.inputs) > 1 or not op.maps[-1].is_permutation:
        return None
    if not op.inputs:
        return linalg.Fill.build([yielded], output, loc=op.loc) if constant_of(yielded) else None
    (input,), (read, written) = op.inputs, op.maps
    if yielded is not op.payload.arguments[0]:
        return None
    if read.is_identity and written.is_identity:
        return linalg.Copy.build([input], output, loc=op.loc)
    if input.type is yielded.type:
        return linalg.Fill.build([input], output, loc=op.loc)
    if not (written.is_identity and read.is_projected_permutation()):
        return None
    loops = [loop for loop in read.dim_positions if loop is not None]
    if len(loops) == rank:
        return linalg.Transpose.build(input, output, linalg.inverse(loops))
    added = [loop for loop in range(rank) if loop not in loops]
    return linalg.Broadcast.build(input, output, added) if loops == sorted(loops) else None


def _pointwise(op: linalg.Generic) -> linalg.StructuredOp | None:
    only, *others = op.payload.without_terminator()
    if others or only.name not in _POINTWISE or op.yielded != only.results:
        return None
    if not (op.iterators and op.is_all_parallel and all(map.is_identity for map in op.maps)):
        return None
    sources: dict[Value, Value] = dict(zip(op.payload.arguments, op.inputs, strict=False))
    uses_each_once = len(only.operands) == len(sources) and set(only.operands) == set(sources)
    if not uses_each_once or not isinstance(only.results[0].type, FloatType):
        return None
    return _POINTWISE[only.name].build([sources[value] for value in only.operands], op.outputs[0], loc=op.loc)


def _with_reduction(op: linalg.Generic) -> linalg.StructuredOp | None:
    for kind, attributes in (*_matrix_products(op), *_windowed(op)):
        try:
            with reporting_to(lambda warning: None):
                named = kind.build(op.inputs, op.outputs[0], attributes, op.loc)
        except UnsupportedTypeError:
            continue
        commutes = not isinstance(named, RowOp)
        is_same_nest = (named.maps, named.iterators) == (op.maps, op.iterators) or commutes
        if is_same_nest and _formula(named.payload, commutes) == _formula(op.payload, commutes):
            return named
        named.erase()
    return None


def _formula(body: Block, commutes: bool) -> Hashable:
    """Equal for two bodies that yield the same, apart from flags that allow optimizations."""

    def term(value: Value) -> Hashable:
        op = value.op
        if value.block is not body or (op and (op.regions or "roundingmode" in op.properties)):
            return value
        if isinstance(value, BlockArgument):
            return value.index
        assert op
        terms = map(term, op.operands)
        is_commutative = op.commutative or op.name in ("complex.add", "complex.mul")
        return (
            op.name,
            value.type,
            constant_of(value),
            frozenset(terms) if commutes and is_commutative else tuple(terms),
        )

    return term(body.terminator.operands[0])


def _matrix_products(op: linalg.Generic) -> Iterator[_Candidate]:
    if len(op.inputs) != 2 or not all(map.is_projected_permutation() for map in op.maps):
        return
    batch, m, n, k = contraction_loops(op)
    if (len(m), len(n), len(k)) != (1, 1, 1) or batch not in ((), (0,)) or len(op.iterators) != len(batch) + 3:
        return
    # MLIR takes one transposed input, but not two.
    layouts = [
        [batch + lhs, batch + rhs, batch + m + n] for lhs, rhs in ((m + k, k + n), (k + m, k + n), (m + k, n + k))
    ]
    if [map.dim_positions for map in op.maps] not in layouts:
        return
    renumbering = AffineMap.selecting(linalg.inverse(batch + m + n + k), len(op.iterators))
    attributes = {"indexing_maps": ArrayAttr(tuple([map.compose(renumbering) for map in op.maps]))}
    kind = linalg.BatchMatmul if batch else linalg.Matmul
    yield _Candidate(kind, attributes)
    yield _Candidate(kind, {**attributes, "cast": linalg.CastAttr("cast_unsigned")})


def _steps(numbers: list[int]) -> Attribute:
    return DenseElementsAttr.of(TensorType((len(numbers),), I64), [IntegerAttr(number, I64) for number in numbers])


def _windowed(op: linalg.Generic) -> Iterator[_Candidate]:
    """The convolutions and poolings with its outputs, and the strides and dilations that its image would give them."""
    count, image = len(op.iterators), op.maps[0].results
    for kind in _WINDOWED:
        plain = kind.maps_for()
        if plain[1:] != op.maps[1:] or len(plain[0].results) != len(image):
            continue
        strides, dilations = [], []
        for usual, subscript in zip(plain[0].results, image, strict=True):
            if not isinstance(usual, AffineDim):
                loops = sorted(each.position for each in usual.walk() if isinstance(each, AffineDim))
                points = [[AffineConstant(int(loop == unit)) for loop in range(count)] for unit in loops]
                stride, dilation = [subscript.substitute(point).constant or 1 for point in points]
                strides.append(stride)
                dilations.append(dilation)
        takes_steps = "strides" in kind.schema.property_names
        yield _Candidate(kind, {"strides": _steps(strides), "dilations": _steps(dilations)} if takes_steps else {})


def separate_rearrangements(op: linalg.Generic, rewriter: Rewriter) -> linalg.Generic | Declined:
    """generic(x[j, i], y[i])  ->  generic(transpose(x), broadcast(y))"""
    if not (op.is_on_tensors and op.is_all_parallel) or len(op.inputs) == len(op.outputs) == 1:
        return Declined("it is no elementwise op of several tensors")
    if not all(isinstance(value.type, TensorType) and value.type.is_static for value in op.operands):
        return Declined("it has an operand that is no tensor of static shape")
    if not all(map.is_projected_permutation() for map in op.maps) or all(map.is_identity for map in op.input_maps):
        return Declined("it has no input that is just transposed or broadcast")
    counts, inputs = op.static_trip_counts(), []
    for value, map in zip(op.inputs, op.maps, strict=False):
        loops, element = [loop for loop in map.dim_positions if loop is not None], value.type.scalar
        if loops != sorted(loops):
            empty = rewriter.emit(tensor.Empty.build([counts[loop] for loop in sorted(loops)], element))
            value = rewriter.emit(linalg.Transpose.build(value, empty, linalg.inverse(loops)))
        if added := [loop for loop in range(len(counts)) if loop not in loops]:
            value = rewriter.emit(
                linalg.Broadcast.build(value, rewriter.emit(tensor.Empty.build(counts, element)), added)
            )
        inputs.append(value)
    maps = [AffineMap.identity(len(counts))] * len(inputs) + list(op.destination_maps)
    return rewriter.replace_with(op, linalg.Generic.build(inputs, op.outputs, maps, op.iterators, op.body.take()))
