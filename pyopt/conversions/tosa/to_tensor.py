"""`--tosa-to-tensor`: lowers reshape, slice, pad and concat."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import mul

from pyopt.conversions.tosa.rewriter import TosaRewriter, are_ranked, signless
from pyopt.dialects import arith, tensor, tosa
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import cast_to, sizes_of
from pyopt.dialects.tosa.base import constant_numbers
from pyopt.dialects.tosa.shapes import OPEN, Sizes, are_known, opened, shape_of
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.interfaces.reassociation import Reassociation, groups_of_lengths
from pyopt.interfaces.slices import Slice
from pyopt.ir.core import Op
from pyopt.ir.shaped import DYNAMIC, TensorType, compatible_sizes
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget

patterns = PatternSet()


def _expanded_shape(source: Sizes | None, wanted: Sizes) -> Sizes:
    """It is static just where the source is, since an expansion cannot gain or lose that."""
    shape = opened(wanted)
    if source is not None and are_known(*source):
        given = math.prod(size for size in shape if size != DYNAMIC)
        return tuple([math.prod(source) // max(given, 1) if size == DYNAMIC else size for size in shape])
    return (DYNAMIC, *shape[1:]) if shape and are_known(*shape) else shape


def _common_shape(source: Sizes, target: Sizes) -> Sizes:
    """The longest shape to which both collapse."""
    if not (source and target):
        return ()
    if not are_known(*source, *target):
        return (DYNAMIC,)
    sizes, first, second = [], list(source), list(target)
    while first and second:
        one, other = first.pop(0), second.pop(0)
        while one != other and (first if one < other else second):
            one, other = (one * first.pop(0), other) if one < other else (one, other * second.pop(0))
        sizes.append(one)
    return tuple(sizes)


def _groups(expanded: Sizes, collapsed: Sizes) -> Reassociation:
    """An axis of size one joins the group before it, unless the next group is just such an axis."""
    if len(collapsed) <= 1:
        return groups_of_lengths([len(expanded)] * len(collapsed))
    lengths, rest = [], list(expanded)
    for size, following in pairwise((*collapsed, None)):
        length = list(accumulate(rest, mul)).index(size) + 1
        while following != 1 and rest[length : length + 1] == [1]:
            length += 1
        lengths.append(length)
        del rest[:length]
    return groups_of_lengths(lengths)


@patterns(tosa.Reshape)
def lower_reshape(op: tosa.Reshape, b: TosaRewriter) -> bool:
    """It collapses to the shape that the two have in common, and expands that."""
    source, wanted, element = shape_of(op.input), constant_numbers(op.shape), signless(op.input.type.scalar)
    if source is None or wanted is None:
        return False
    if op.shape.type is tosa.ShapeType(0):
        source, wanted = (1,) * len(source), ()
    target = _expanded_shape(source, wanted)
    if are_known(*source) and math.prod(source) != math.prod(target):
        return False
    middle = _common_shape(source, target)
    value = b.fold(tensor.Cast(b.converted(op.input), TensorType(source, element)))
    value = b.fold(tensor.CollapseShape(value, _groups(source, middle), TensorType(middle, element)))
    value = b.fold(b.expansion(value, _groups(target, middle), TensorType(target, element)))
    b.replace(op, b.fold(tensor.Cast(value, signless(op.output.type))))
    return True


@patterns(tosa.Slice)
def lower_slice(op: tosa.Slice, b: TosaRewriter) -> bool:
    starts, wanted = constant_numbers(op.start), constant_numbers(op.size)
    if starts is None or wanted is None or not are_ranked(op):
        return False
    (taken,) = op.infer_shapes()
    fits = [size in (OPEN, fitting) for size, fitting in zip(wanted, taken or (), strict=True)]
    if not all(fits) or min(starts) < 0 or not compatible_sizes(opened(wanted), tensor.type_of(op.output).shape):
        raise op.error("takes a part that does not fit its input and its result")
    sizes: list[Mixed] = [
        (b.size_term(op.input, axis) - starts[axis]).value if size == OPEN else size for axis, size in enumerate(wanted)
    ]
    part = b.emit(tensor.ExtractSlice.build(op.input, Slice(starts, sizes, [1] * len(sizes))))
    b.replace(op, cast_to(b, part, op.output.type))
    for shape in (op.start, op.size):
        if shape.op and shape.has_one_use:
            b.erase(shape.op)
    return True


@patterns(tosa.Pad)
def lower_pad(op: tosa.Pad, b: TosaRewriter) -> bool:
    padding = constant_numbers(op.padding)
    if padding is None or not are_ranked(op) or (b.for_running and OPEN in padding):
        return False
    filler = b.fold(tensor.Extract(op.pad_const, [index_value(b, 0)]))
    amounts: Sequence[Mixed] = padding if b.for_running else [index_value(b, amount) for amount in padding]
    type = None if b.for_running else op.output.type
    padded = b.emit(tensor.Pad.with_value(op.input, amounts[::2], amounts[1::2], filler, type))
    b.replace(op, cast_to(b, padded, op.output.type))
    return True


@patterns(tosa.Concat)
def lower_concat(op: tosa.Concat, b: TosaRewriter) -> bool:
    if not are_ranked(op):
        return False
    type, axis, parts = tensor.type_of(op.output), index_value(b, op.axis), [b.latest(part)[0] for part in op.inputs]
    parts = [new if new.type is old.type else old for new, old in zip(parts, op.inputs, strict=True)]
    sizes = sizes_of(b, parts[0])
    offsets: list[Mixed] = [0, sizes[op.axis]]
    for part in parts[1:]:
        length = b.fold(tensor.Dim(part, axis))
        offsets += with_constants([b.fold(arith.AddI(index_value(b, offsets[-1]), length))])
    sizes[op.axis] = offsets[-1]
    whole = b.empty(
        type, [index_value(b, size) for size, given in zip(sizes, type.shape, strict=True) if given == DYNAMIC]
    )
    for part, offset in zip(parts, offsets, strict=False):
        starts = [offset if each == op.axis else 0 for each in range(type.rank)]
        whole = b.fold(tensor.InsertSlice.build(part, whole, Slice(starts, sizes_of(b, part), [1] * type.rank)))
    b.replace(op, whole)
    return True


@declare_pass("tosa-to-tensor", title="TosaToTensorPass")
def convert_to_tensor(root: Op) -> None:
    """Lower TOSA's reshape, slice, pad and concat to the tensor dialect."""
    target = ConversionTarget(legal=["arith", "tensor"], illegal=[tosa.Concat, tosa.Reshape, tosa.Slice, tosa.Pad])
    TosaRewriter().convert(root, patterns, target)
