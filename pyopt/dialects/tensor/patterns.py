"""The canonical patterns of casts, and of the ops that make a tensor or read an element."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, tensor
from pyopt.dialects.tensor.sizes import before_forgetting, replace_with_casts, updating
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.effects import is_effect_free, is_removable
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.interfaces.slices import fold_constants
from pyopt.ir.core import CloneMap, Value
from pyopt.ir.shaped import DYNAMIC, TensorType, compatible_shapes
from pyopt.ir.types import Type
from pyopt.rewrite.patterns import PatternSet, canonical
from pyopt.rewrite.rewriter import Rewriter

#: Those that `tensor.empty` brings.
empty_size_patterns = PatternSet()


def _joined(first: Type | None, second: Type) -> Type | None:
    """The type that knows the sizes of both; None if they disagree."""
    if first is None or not compatible_shapes(first, second):
        return None
    if isinstance(first, TensorType) and isinstance(second, TensorType):
        return TensorType(tuple(map(max, first.shape, second.shape)), first.element)
    return first if isinstance(first, TensorType) else second


@canonical(tensor.Cast)
def cast_of_cast(op: tensor.Cast, rewriter: Rewriter) -> bool:
    """cast(cast(x))  ->  cast(x), unless the type between them asserts a size of its own"""
    if (inner := op.source.defined_by(tensor.Cast)) is None:
        return False
    source, target = inner.source.type, op.result.type
    through = _joined(_joined(source, op.source.type), target)
    if through is None or through is not _joined(source, target):
        return False
    rewriter.replace_with(op, tensor.Cast(inner.source, target))
    return True


@canonical(tensor.Bitcast)
def bitcast_of_bitcast(op: tensor.Bitcast, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x))  ->  bitcast(x)"""
    inner = op.source.defined_by(tensor.Bitcast)
    if inner is None or not tensor.Bitcast.can_cast(inner.source.type, op.result.type):
        return False
    rewriter.replace_with(op, tensor.Bitcast(inner.source, op.result.type))
    return True


@canonical(DestinationStyle, benefit=2)
def update_before_cast(op: DestinationStyle, rewriter: Rewriter) -> bool:
    """update(cast(x))  ->  cast(update(x)), where the cast only forgets sizes"""
    # A mask has no room for a cast beside the op that it encloses.
    if isinstance(op, LoopLike) or op.ties_sizes_to_types or (op.parent and op.parent.name == "vector.mask"):
        return False
    operands = tuple(map(before_forgetting, op.operands))
    if operands == op.operands:
        return False
    replace_with_casts(rewriter, op, updating(op, operands))
    return True


@canonical(tensor.Cast)
@empty_size_patterns(tensor.Cast)
def cast_of_empty(op: tensor.Cast, rewriter: Rewriter) -> bool:
    """cast(empty(sizes))  ->  empty(sizes), with the numbers that the cast knows"""
    empty = op.source.defined_by(tensor.Empty)
    if empty is None or not op.only_refines:
        return False
    type = tensor.type_of(op.result)
    sizes = [given if size == DYNAMIC else size for size, given in zip(type.shape, empty.sizes, strict=True)]
    rewriter.replace_with(op, tensor.Empty(type, dynamic_part(sizes)))
    return True


@canonical(tensor.Dim)
@empty_size_patterns(tensor.Dim)
def dim_of_empty(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(empty(sizes), i)  ->  sizes[i]"""
    empty, dim = op.source.defined_by(tensor.Empty), op.known_dim
    if empty is None or dim is None or isinstance(size := empty.sizes[dim], int):
        return False
    rewriter.replace(op, size)
    return True


def with_static_sizes(type: TensorType, sizes: Sequence[Mixed]) -> tuple[TensorType, tuple[Value, ...]] | None:
    """The type with constant sizes in it, and the sizes that stay dynamic; None if no size is constant."""
    folded = fold_constants(sizes)
    refined = type.with_shape(static_part(folded))
    return None if refined is type else (refined, dynamic_part(folded))


@canonical(tensor.Empty, tensor.Generate)
@empty_size_patterns(tensor.Empty)
def constant_sizes(op: tensor.Empty | tensor.Generate, rewriter: Rewriter) -> bool:
    """empty(constant)  ->  cast(empty with a static size),  and likewise generate"""
    if (refined := with_static_sizes(tensor.type_of(op.result), op.sizes)) is None:
        return False
    type, sizes = refined
    replace_with_casts(rewriter, op, op.create(sizes, [type], regions=[region.take() for region in op.regions]))
    return True


@canonical(tensor.Extract)
def extract_from_cast(op: tensor.Extract, rewriter: Rewriter) -> bool:
    """cast(x)[i]  ->  x[i]"""
    cast = op.tensor.defined_by(tensor.Cast)
    if cast is None or not isinstance(cast.source.type, TensorType):
        return False
    rewriter.replace_with(op, tensor.Extract(cast.source, op.indices))
    return True


@canonical(tensor.Extract)
def extract_from_index_cast(op: tensor.Extract, rewriter: Rewriter) -> bool:
    """index_cast(x)[i]  ->  index_cast(x[i])"""
    if (cast := op.tensor.defined_by(arith.IndexCast)) is None:
        return False
    rewriter.replace_with(op, arith.IndexCast(rewriter.emit(tensor.Extract(cast.input, op.indices)), op.result.type))
    return True


@canonical(tensor.Extract)
def extract_from_generate(op: tensor.Extract, rewriter: Rewriter) -> bool:
    """generate(f)[i]  ->  f(i), if nothing can change what f gives in between"""
    generate = op.tensor.defined_by(tensor.Generate)
    if generate is None or not (is_effect_free(generate) or (is_removable(generate) and generate.next is op)):
        return False
    mapping: CloneMap = dict(zip(generate.body.arguments, op.indices, strict=True))
    for inner in generate.body.entry.without_terminator():
        rewriter.clone(inner, mapping)
    rewriter.replace(op, mapping.get(generate.element, generate.element))
    return True


@canonical(tensor.Concat)
def concat_of_one_cast(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """concat(x)  ->  cast(x)"""
    if len(op.inputs) != 1:
        return False
    rewriter.replace_with(op, tensor.Cast(op.inputs[0], op.result.type))
    return True


@canonical(tensor.Concat)
def share_sizes_between_inputs(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """concat(x, y)  ->  concat(cast(x), y), where y knows a size that they share"""
    shape, changed = list(op.inferred_type.shape), False
    for position, value in enumerate(op.inputs):
        type = tensor.type_of(value)
        shape[op.dim] = type.shape[op.dim]
        if (refined := type.with_shape(shape)) is not type:
            with rewriter.modifying(op):
                op.set_operand(position, rewriter.emit(tensor.Cast(value, refined)))
            changed = True
    return changed


@canonical(tensor.Concat)
def infer_concatenated_sizes(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """concat(x, y)  ->  cast(concat(x, y)), where the inputs know a size that the result does not"""
    inferred, type = op.inferred_type, tensor.type_of(op.result)
    if type.encoding or tensor.is_at_least_as_static(type, inferred):
        return False
    replace_with_casts(rewriter, op, tensor.Concat(op.dim, op.inputs, inferred))
    return True
