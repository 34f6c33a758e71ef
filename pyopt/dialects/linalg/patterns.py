"""The canonical patterns of structured ops."""

from __future__ import annotations

import pyopt.dialects.tensor.patterns  # noqa: F401 - one of them applies to every op that has destinations
from pyopt.dialects import linalg, tensor
from pyopt.dialects.tensor.sizes import cast_to, replace_with_casts, size_of, updating
from pyopt.interfaces.destination import is_buffer
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.core import BlockArgument, OpResult
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.rewrite.patterns import PatternSet, canonical
from pyopt.rewrite.rewriter import Rewriter

#: Those that belong to no one op, for passes that clean up after themselves.
dialect_patterns = PatternSet()


@canonical(linalg.StructuredOp, benefit=3)
@dialect_patterns(linalg.StructuredOp)
def erase_empty_nest(op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
    """An op on a buffer without elements does nothing."""
    if not any(is_buffer(value.type) and 0 in linalg.shape_of(value) for value in op.operands):
        return False
    rewriter.erase(op)
    return True


@canonical(tensor.Cast, benefit=3)
@dialect_patterns(tensor.Cast)
def cast_of_result(op: tensor.Cast, rewriter: Rewriter) -> bool:
    """cast(op(outs))  ->  op(cast(outs)), where the cast adds static sizes"""
    result, producer = op.source, op.source.defined_by(linalg.StructuredOp)
    if not (producer and isinstance(result, OpResult) and op.only_refines and producer.block is op.block):
        return False
    rewriter.before(producer)
    operands, position = list(producer.operands), producer.input_count + result.index
    operands[position] = rewriter.emit(tensor.Cast(operands[position], op.result.type))
    refined = updating(producer, operands)
    replace_with_casts(rewriter, producer, refined)
    rewriter.replace(op, refined.results[result.index])
    return True


@canonical(linalg.StructuredOp, benefit=3)
@dialect_patterns(linalg.StructuredOp)
def share_static_sizes(op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
    """op(x, y)  ->  op(cast(x), y), where y knows the size of a loop that also runs over x"""
    if not op.is_on_tensors or not all(map.is_projected_permutation() for map in op.maps):
        return False
    known: dict[AffineExpr, int] = {}
    for value, map in zip(op.operands, op.maps, strict=True):
        for loop, size in zip(map.results, linalg.shape_of(value), strict=True):
            if size != DYNAMIC:
                known.setdefault(loop, size)
    operands = []
    for value, map in zip(op.operands, op.maps, strict=True):
        if isinstance(type := value.type, TensorType) and not type.is_static:
            sizes = zip(map.results, type.shape, strict=True)
            shape = [known.get(loop, size) if size == DYNAMIC else size for loop, size in sizes]
            value = cast_to(rewriter, value, type.with_shape(shape))
        operands.append(value)
    if tuple(operands) == op.operands:
        return False
    replace_with_casts(rewriter, op, updating(op, operands))
    return True


@canonical(linalg.Generic, linalg.Broadcast)
def erase_identity(op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
    """An op that only passes on the elements of its operands, in their places, gives those operands."""
    if len(set(op.maps)) > 1 or op.payload.terminator.previous:
        return False
    arguments = [value for value in op.yielded if isinstance(value, BlockArgument) and value.owner is op.payload]
    sources = [op.operands[argument.index] for argument in arguments]
    if len(sources) != len(op.yielded) or not all(op.overwrites(position) for position in op.destination_positions):
        return False
    if op.is_on_buffers:
        if len(op.operands) != 2 or op.input_values != op.destinations:
            return False
        rewriter.erase(op)
        return True
    pairs = list(zip(sources, op.results, strict=True))
    if not all(
        isinstance(value.type, TensorType) and tensor.Cast.can_cast(value.type, old.type) for value, old in pairs
    ):
        return False
    if any(tensor.type_of(value).encoding is not tensor.type_of(old).encoding for value, old in pairs):
        return False
    rewriter.replace(op, [cast_to(rewriter, value, old.type) for value, old in pairs])
    return True


@canonical(linalg.Copy)
def copy_onto_itself(op: linalg.Copy, rewriter: Rewriter) -> bool:
    """copy(x, x)  ->  x"""
    if op.inputs != op.outputs:
        return False
    rewriter.replace(op, op.inputs[: len(op.results)])
    return True


@canonical(linalg.Transpose)
def transpose_twice(op: linalg.Transpose, rewriter: Rewriter) -> bool:
    """transpose(transpose(x, p), q)  ->  transpose(x, p . q)"""
    if (inner := op.input.defined_by(linalg.Transpose)) is None:
        return False
    permutation = [inner.permutation[dim] for dim in op.permutation]
    rewriter.replace_with(op, linalg.Transpose.build(inner.input, op.init, permutation))
    return True


@canonical(linalg.Transpose)
def transpose_of_broadcast(op: linalg.Transpose, rewriter: Rewriter) -> bool:
    """transpose(broadcast(x))  ->  broadcast(transpose(x)), which moves fewer elements"""
    broadcast = op.input.defined_by(linalg.Broadcast)
    if broadcast is None or not op.input.has_one_use:
        return False
    source, kept = broadcast.input, broadcast.kept_dimensions
    permutation = [kept.index(dim) for dim in op.permutation if dim in kept]
    sizes = [size_of(rewriter, source, dim) for dim in range(len(kept))]
    init = rewriter.emit(tensor.Empty.build([sizes[dim] for dim in permutation], source.type.scalar))
    transposed = rewriter.emit(linalg.Transpose.build(source, init, permutation))
    added = [op.permutation.index(dim) for dim in broadcast.dimensions]
    rewriter.replace_with(op, linalg.Broadcast.build(transposed, op.init, added))
    return True


@canonical(linalg.Broadcast)
def broadcast_twice(op: linalg.Broadcast, rewriter: Rewriter) -> bool:
    """broadcast(broadcast(x))  ->  broadcast(x)"""
    if (inner := op.input.defined_by(linalg.Broadcast)) is None:
        return False
    added = sorted([*op.dimensions, *[op.kept_dimensions[dim] for dim in inner.dimensions]])
    rewriter.replace_with(op, linalg.Broadcast.build(inner.input, op.init, added))
    return True
