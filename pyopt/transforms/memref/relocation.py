"""Lets a part of a larger buffer stand for an allocation, though it has another layout."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects.affine.compose import D0, D1, D2, composed_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref.layouts import collapsed_type, drop_dims, expanded_type, reduced_subview_type, subview_type
from pyopt.interfaces.calls import CallLike
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.slices import Slice
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op, Value
from pyopt.ir.dominance import Dominance
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import Type
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter


def _takes_any_layout(user: Op) -> bool:
    defined = [
        *user.results,
        *[argument for region in user.regions for block in region for argument in block.arguments],
    ]
    passes_on = user.terminator or isinstance(user, CallLike) or any(is_buffer(value.type) for value in defined)
    return not passes_on


def _view_type(user: Op, source: MemRefType) -> Type | None:
    """What the type of a view becomes if its source gets this one."""
    match user:
        case memref.SubView():
            return reduced_subview_type(source, user.slice, memref.type_of(user.result).shape)
        case memref.ExpandShape():
            return expanded_type(source, user.result_shape, user.reassociation)
        case memref.CollapseShape():
            return collapsed_type(source, user.reassociation)
    return None


def bears_type(buffer: Value, type: MemRefType) -> bool:
    """Whether all that uses `buffer` could use one of `type`."""

    def bears(user: Op) -> bool:
        if isinstance(new_type := _view_type(user, type), MemRefType):
            return bears_type(user.results[0], new_type)
        is_fitting_cast = isinstance(user, memref.Cast) and memref.Cast.can_cast(type, user.result.type)
        return is_fitting_cast or _takes_any_layout(user)

    return all(map(bears, buffer.users))


def use_view(old: Value, new: Value, b: Rewriter) -> None:
    """Views of `old` get new types. An op that depends on the layout gets an unrealized cast."""
    type = memref.type_of(new)
    with b.after_value(new):
        cast = b.insert(UnrealizedCast([new], [old.type]))
    for user, position in list(old.uses):
        if view_type := _view_type(user, type):
            with b.before(user):
                view = b.insert(user.create((new, *user.operands[1:]), [view_type], user.properties))
            use_view(user.results[0], view.results[0], b)
            b.erase(user)
            continue
        fits = _takes_any_layout(user) or (isinstance(user, memref.Cast) and user.can_cast(type, user.result.type))
        with b.modifying(user):
            user.set_operand(position, new if fits else cast.results[0])
    if cast.is_unused:
        b.erase(cast)


def _loop_that_renews(buffer: Value, *, trusting: bool) -> LoopLike | None:
    """The loop in each of whose iterations a copy fills `buffer` before anything else uses it."""
    users, dominance = [user for user in buffer.users if not isinstance(user, memref.Dealloc)], Dominance()
    for user in users:
        loop = user.enclosing(LoopLike)
        if loop is None or not all(map(loop.contains, users)):
            continue
        fills = isinstance(user, memref.Copy) and user.target is buffer
        if trusting or (fills and all(other is user or dominance.properly_dominates(user, other) for other in users)):
            return loop
    return None


def multibuffer(op: memref.Alloc, b: Rewriter, factor: int, *, trusting: bool = False) -> memref.Alloc | Declined:
    """Successive iterations take turns at `factor` buffers. With `trusting`, nothing is taken to outlive one."""
    loop = _loop_that_renews(op.memref, trusting=trusting)
    if loop is None or loop.ranges is None or len(loop.ranges) != 1 or loop.contains(op):
        return Declined("it must stand before a loop of one dimension, which starts by copying into it")
    type = MemRefType((factor, *op.type.shape), op.type.element, None, op.type.memory_space)
    origin = Slice.whole([1, *op.sizes])
    part_type = drop_dims(
        subview_type(type, origin._replace(offsets=[loop.induction_variables[0], *origin.offsets[1:]])), [0]
    )
    if not bears_type(op.memref, part_type):
        return Declined("one of its users depends on its layout")
    b.before(op)
    new = b.insert(memref.Alloc(type, op.dynamic_sizes, alignment=op.alignment).with_attributes(op.attributes))
    b.at_start(loop.loop_regions[0].entry)
    lower, _, step = loop.ranges[0]
    inputs = [loop.induction_variables[0], index_value(b, lower), index_value(b, step)]
    turn = composed_apply(b, (D0 - D1) // D2 % factor, inputs)
    part = b.emit(
        memref.SubView.build(new.memref, [turn, *origin.offsets[1:]], origin.sizes, origin.strides, part_type)
    )
    for user in op.memref.users:
        if isinstance(user, memref.Dealloc):
            user.memref = new.memref
    use_view(op.memref, part, b)
    b.erase(op)
    return new
