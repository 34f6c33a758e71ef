"""The canonical patterns of `tensor.expand_shape` and `tensor.collapse_shape`."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects.arith.indices import product_of
from pyopt.dialects.tensor.sizes import before_forgetting, replace_with_casts
from pyopt.interfaces.mixed import known_integer, static_part
from pyopt.interfaces.reassociation import Reassociating, collapsed_shape
from pyopt.ir.shaped import DYNAMIC, compatible_sizes
from pyopt.rewrite.patterns import PatternSet, canonical
from pyopt.rewrite.reshapes import merged_reshape
from pyopt.rewrite.rewriter import Rewriter

#: The same patterns without those that other ops bring for reshapes.
reshape_patterns = PatternSet()


@canonical(tensor.ExpandShape, tensor.CollapseShape)
@reshape_patterns(tensor.ExpandShape, tensor.CollapseShape)
def reshape_twice(op: Reassociating, rewriter: Rewriter) -> bool:
    """reshape(reshape(x))  ->  reshape(x), where each is an expansion or a collapse"""
    inner = op.source.defined_by(Reassociating)
    if inner is None or (merged := merged_reshape(inner, op, lambda sizes: product_of(rewriter, sizes))) is None:
        return False
    rewriter.replace_with(op, merged)
    return True


@canonical(tensor.ExpandShape)
@reshape_patterns(tensor.ExpandShape)
def expansion_of_cast(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand(cast(x), constants)  ->  cast(expand(x)), where x knows the size that they split"""
    if (source := before_forgetting(op.source)) is op.source:
        return False
    known, sizes = tensor.type_of(source).shape, list(op.output_shape)
    for total, group in zip(known, op.reassociation, strict=True):
        for dim in group:
            if op.result_shape[dim] != DYNAMIC:
                sizes[dim] = op.result_shape[dim]
            elif total != DYNAMIC and (number := known_integer(sizes[dim])) is not None and number >= 0:
                sizes[dim] = number
    shape = collapsed_shape(static_part(sizes), op.reassociation)
    if static_part(sizes) == op.result_shape or not compatible_sizes(shape, known):
        return False
    refined = rewriter.emit(tensor.Cast(op.source, tensor.type_of(source).with_shape(shape)))
    replace_with_casts(rewriter, op, tensor.ExpandShape.build(refined, op.reassociation, sizes))
    return True


@canonical(tensor.ExpandShape, tensor.CollapseShape)
@reshape_patterns(tensor.ExpandShape, tensor.CollapseShape)
def reshape_of_elements(op: Reassociating, rewriter: Rewriter) -> bool:
    """reshape(splat(x))  ->  splat(x),  and likewise from_elements"""
    producer, type = op.source.op, tensor.type_of(op.results[0])
    if not isinstance(producer, tensor.Splat | tensor.FromElements) or not type.is_static:
        return False
    if tensor.type_of(op.source).element_count != type.element_count:
        return False
    rewriter.replace_with(op, producer.create(producer.operands, [type]))
    return True


@canonical(tensor.CollapseShape)
@reshape_patterns(tensor.CollapseShape)
def collapse_of_cast(op: tensor.CollapseShape, rewriter: Rewriter) -> bool:
    """collapse(cast(x))  ->  cast(collapse(x))"""
    if (source := before_forgetting(op.source)) is op.source:
        return False
    if collapsed_shape(tensor.type_of(source).shape, op.reassociation) == op.result_shape:
        with rewriter.modifying(op):
            op.source = source
    else:
        replace_with_casts(rewriter, op, tensor.CollapseShape.build(source, op.reassociation))
    return True
