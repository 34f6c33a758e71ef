"""`--forward-copies`: what would be copied into a padded or concatenated buffer is computed there instead."""

from __future__ import annotations

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import cf, linalg, memref, vector
from pyopt.dialects.linalg.dependences import INDEPENDENT, touches_only_its_elements
from pyopt.interfaces.effects import nested_effects
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import I1, NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.kernels.accesses import is_pointwise

#: They take a buffer of any layout whose rows are contiguous.
_FLEXIBLE = (
    linalg.StructuredOp,
    memref.Load,
    memref.Store,
    memref.Dim,
    vector.Load,
    vector.Store,
    vector.MaskedLoad,
    vector.MaskedStore,
)

#: The part of each dimension that a view covers.
Box = list[range]


@declare_pass("forward-copies", title="ForwardCopies")
def forward_copies(root: Op) -> None:
    """Replace a temporary buffer by the view that it is copied to. Other copies to views become Linalg ops."""
    for copy in root.find_all(memref.Copy):
        types = copy.source.type, copy.target.type
        is_plain = all(isinstance(type, MemRefType) and isinstance(type.element, NumberType) for type in types)
        if not (is_plain and isinstance(copy.target.op, memref.SubView)) or _forward(copy):
            continue
        if not Aliases(is_local=True).may_alias(copy.source, copy.target):
            # Those can run on threads.
            copy_by_linalg(copy)


def copy_by_linalg(copy: memref.Copy) -> None:
    Rewriter.preceding(copy).replace_with(copy, linalg.Copy.build([copy.source], copy.target, loc=copy.loc))


def _box_of(value: Value, whole: Value) -> Box | None:
    view = value.defined_by(memref.SubView)
    if view is None or view.source is not whole or len(view.operands) > 1 or set(view.static_strides) != {1}:
        return None
    if memref.type_of(value).rank != memref.type_of(whole).rank:
        return None
    return [range(start, start + size) for start, size in zip(view.static_offsets, view.static_sizes, strict=True)]


def _are_apart(first: Box, second: Box | None) -> bool:
    return second is not None and any(
        a.stop <= b.start or b.stop <= a.start for a, b in zip(first, second, strict=True)
    )


def _forward(copy: memref.Copy) -> bool:
    part, view = copy.source, copy.target.op
    assert isinstance(view, memref.SubView)
    whole, type = view.source, memref.type_of(view.source)
    if not (
        isinstance(part.op, memref.Alloc) and isinstance(whole.op, memref.Alloc) and type.is_static and not type.layout
    ):
        return False
    frees = [user for user in part.users if isinstance(user, memref.Dealloc)]
    if len(frees) != 1 or any(op.block is not copy.block for op in (part.op, whole.op, view, *frees)):
        return False
    box = _box_of(copy.target, whole)
    if box is None or type.memory_space is not memref.type_of(part).memory_space or part.op is whole.op:
        return False
    if any(each.start < 0 or each.stop > size for each, size in zip(box, type.shape, strict=True)):
        return False
    if memref.type_of(part).shape != tuple(map(len, box)) or not all(
        isinstance(user, _FLEXIBLE) or user in (copy, *frees) for user in part.users
    ):
        return False
    if any("alignment" in user.properties for user in part.users):
        return False
    aliases, fills, postponed, op = Aliases(is_local=True), [], [], part.op.next
    while op is not frees[0]:
        if op is None:
            return False
        if (number := _filler(op, whole)) and op.is_before(copy):
            fills.append((op, number))
        elif isinstance(op, memref.Dealloc) and op.memref is whole:
            postponed.append(op)
        elif op is not copy and not _is_harmless(op, copy, whole, box, aliases):
            return False
        op = op.next
    independent = [
        op
        for op in (*part.users, *whole.users)
        if isinstance(op, linalg.StructuredOp) and touches_only_its_elements(op, aliases)
    ]
    for op in independent:
        op.set_attribute(INDEPENDENT, IntegerAttr(1, I1))
    b = Rewriter.preceding(part.op)
    if part.op.is_before(whole.op):
        b.move(whole.op)
    if part.op.is_before(view):
        b.move(view)
    for fill, number in fills:
        _fill_around(fill, number, whole, box)
    b.before(frees[0])
    for op in postponed:
        b.move(op)
    b.erase(frees[0])
    b.erase(copy)
    b.replace(part.op, view.result)
    return True


def _is_harmless(op: Op, copy: memref.Copy, whole: Value, box: Box, aliases: Aliases) -> bool:
    """Until the copy nothing else may touch the box. From then on, nothing may change it or the copy's source."""
    effects = () if isinstance(op, cf.Assert) else nested_effects(op)
    if effects is None:
        return False
    is_later = copy.is_before(op)
    for kind, value in effects:
        if kind == "allocate" or (kind == "read" and is_later):
            continue
        if value is None or (is_later and aliases.may_alias(value, copy.source)):
            return False
        if aliases.may_alias(value, whole) and not _are_apart(box, _box_of(value, whole)):
            return False
    return True


def _filler(op: Op, whole: Value) -> Value | None:
    """The number with which the op fills `whole`."""
    if not (isinstance(op, linalg.StructuredOp) and op.destinations == (whole,) and is_pointwise(op)):
        return None
    (number,) = op.yielded
    if number.op in list(op.payload) or any(inner.effects() != () for inner in op.payload):
        return None
    if number in op.payload.arguments:
        number = op.operands[op.payload.arguments.index(number)]
    return number if isinstance(number.type, NumberType) else None


def _fill_around(fill: Op, number: Value, whole: Value, box: Box) -> None:
    b = Rewriter.preceding(fill)
    shape = memref.type_of(whole).shape
    for dim, size in enumerate(shape):
        for margin in filter(None, (range(box[dim].start), range(box[dim].stop, size))):
            slab = [*box[:dim], margin, *map(range, shape[dim + 1 :])]
            view = memref.SubView.build(whole, [each.start for each in slab], list(map(len, slab)), [1] * len(slab))
            b.insert(linalg.Fill.build([number], b.emit(view), loc=fill.loc))
    b.erase(fill)
