"""Pads all the tiles that some loops will need, once and before them, into one packed tensor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.analysis.captures import captured_values
from pyopt.analysis.value_bounds import Facts
from pyopt.dialects import affine, linalg, scf, tensor
from pyopt.dialects.affine.compose import D0, D1, S0, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import same_entry
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.effects import is_effect_free
from pyopt.interfaces.slices import Slice
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.shaped import TensorType
from pyopt.ir.values import owner_of
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.scf.subset_hoisting import hoist_subsets_from
from pyopt.transforms.tiling.parts import permuted

_STEPS_BETWEEN = AffineMap(2, 1, ((D0 - D1).ceildiv(S0),))


class Packing(NamedTuple):
    #: The copy of the pad.
    pad: tensor.Pad
    #: The loops whose variables select a tile, from the outermost, and the copies of them that pack.
    loops: Sequence[scf.For]
    copies: Sequence[scf.For]
    packed: Value


def enclosing_loops(op: Op) -> list[scf.For]:
    """Those around it without another op between, from the innermost."""
    loops = []
    while isinstance(parent := op.parent, scf.For):
        loops.append(op := parent)
    return loops


def _free_slice(op: tensor.Pad, outermost: scf.For) -> Value:
    """The source of the pad at first. If that is a part of what the loop carries, the loop comes to carry just that."""
    part = op.source.defined_by(tensor.ExtractSlice)
    if part and not outermost.is_defined_outside(part.source):
        hoist_subsets_from(outermost)
    return dict[Value, Value](zip(outermost.iter_args, outermost.inits, strict=True)).get(op.source, op.source)


def _dependencies(op: tensor.Pad, source: Value, outermost: scf.For) -> list[Op] | Declined:
    """The pad, with the loops and ops in `outermost` that compute its operands, each after those that it needs."""
    part, value = source.defined_by(tensor.ExtractSlice), op.uniform_value
    if part is None or not outermost.is_defined_outside(part.source):
        return Declined("it must pad a slice of a tensor that is defined outside the loops")
    if value is None or constant_of(value) is None or not tensor.type_of(op.result).is_static:
        return Declined("it must pad with a constant, to a static shape")
    found: dict[Op, None] = {}

    def visit(value: Value) -> bool:
        owner = owner_of(value)
        if owner is None or owner in found or not outermost.contains(owner):
            return True
        if isinstance(owner, scf.For):
            is_known = value is owner.induction_variable and all(map(visit, owner.operands[:3]))
        else:
            is_known = is_effect_free(owner) and not owner.regions and all(map(visit, owner.operands))
        found[owner] = None
        return is_known

    if not all(map(visit, [*captured_values(op.body), source, *op.operands[1:]])):
        return Declined("its slice depends on more than the loops' variables")
    return [*found, op]


def _greatest_trip_count(b: Builder, loop: scf.For, outermost: scf.For) -> Value | None:
    lower, step = (_outside(b, value, outermost) for value in (loop.lower_bound, loop.step))
    facts = Facts(
        is_given=lambda value: outermost.is_defined_outside(value) and not isinstance(value.op, affine.Extremum)
    )
    bound = facts.greatest(facts.of(loop.upper_bound))
    if lower is None or step is None or bound is None:
        return None
    return b.fold(affine.Apply(_STEPS_BETWEEN, [index_value(b, folded_apply(b, *bound)), lower, step]))


def _outside(b: Builder, value: Value, outermost: scf.For) -> Value | None:
    if outermost.is_defined_outside(value):
        return value
    return b.clone(value.op).results[0] if value.op and constant_of(value) else None


def _number_of_iteration(b: Builder, loop: scf.For) -> Value:
    return b.fold(affine.Apply(_STEPS_BETWEEN, [loop.induction_variable, loop.lower_bound, loop.step]))


def _tile_at(numbers: Sequence[Value], type: TensorType) -> Slice:
    return Slice.whole([1] * len(numbers) + list(type.shape))._replace(offsets=[*numbers, *[0] * type.rank])


def _tile_type(op: tensor.Pad, order: Sequence[int]) -> TensorType:
    type = tensor.type_of(op.result)
    return type.with_shape(permuted(type.shape, order))


def build_packing(op: tensor.Pad, b: Rewriter, outermost: scf.For, order: Sequence[int] = ()) -> Packing | Declined:
    """Before `outermost`, loops that store each padded tile, with its dimensions in this order.

    Of a tile that the loop carries, they store the initial value.
    """
    if outermost not in enclosing_loops(op) or len(order) not in (0, len(op.low)):
        return Declined("only scf.for may stand between it and the loop, and the order must have all dimensions")
    source = _free_slice(op, outermost)
    if isinstance(needed := _dependencies(op, source, outermost), Declined):
        return needed
    loops = [loop for loop in reversed(enclosing_loops(op)) if loop in needed]
    b.before(outermost)
    counts = [count for loop in loops if (count := _greatest_trip_count(b, loop, outermost))]
    if len(counts) != len(loops):
        return Declined("no bound is known for the trip count of a loop")
    type, mapping = _tile_type(op, order), CloneMap({op.source: source} if source is not op.source else {})
    packed = b.emit(tensor.Empty.build([*counts, *type.shape], type.element))
    numbers, copies = [], []
    for each in needed:
        if not isinstance(each, scf.For):
            b.clone(each, mapping)
            continue
        lower, upper, step = (mapping.get(bound, bound) for bound in each.operands[:3])
        copies.append(copy := b.insert(scf.For.build(lower, upper, step, [packed])))
        mapping[each.induction_variable], packed = copy.induction_variable, copy.iter_args[0]
        b.at_start(copy.body.entry)
        numbers.append(_number_of_iteration(b, copy))
    pad = mapping[op.result].op
    tile, place = pad.result, _tile_at(numbers, type)
    if order:
        tile = b.emit(linalg.Transpose.build(tile, b.emit(tensor.ExtractSlice.build(packed, place, type)), order))
    if copies:
        tile = b.emit(tensor.InsertSlice.build(tile, packed, place))
    for copy in reversed(copies):
        b.at_end(copy.body.entry)
        b.insert(scf.Yield([tile]))
        tile = copy.results[0]
    return Packing(pad, [each for each in needed if isinstance(each, scf.For)], copies, tile)


def hoist_pad(op: tensor.Pad, b: Rewriter, loop_count: int, order: Sequence[int] = ()) -> tensor.Pad | Declined:
    """Take the pad out of at most so many loops. Gives its copy."""
    loops = enclosing_loops(op)[: max(loop_count, 0)]
    if not loops:
        return Declined("it does not stand in an scf.for")
    outermost = loops[-1]
    if _free_slice(op, outermost) is not op.source:
        return Declined("what a loop carries cannot be transposed") if order else _carry_padded(op, b, outermost)
    if isinstance(packing := build_packing(op, b, outermost, order), Declined):
        return packing
    b.before(op)
    type, numbers = _tile_type(op, order), [_number_of_iteration(b, loop) for loop in packing.loops]
    tile = b.emit(tensor.ExtractSlice.build(packing.packed, _tile_at(numbers, type), type))
    if order:
        tile = b.emit(linalg.Transpose.build(tile, b.emit(tensor.Empty(op.result.type)), linalg.inverse(order)))
    b.replace(op, tile)
    return packing.pad


def _carry_padded(op: tensor.Pad, b: Rewriter, loop: scf.For) -> tensor.Pad | Declined:
    """for (x) { yield f(pad(x))[s] }  ->  (for (y = pad(x)) { yield f(y) })[s],  where f updates its destination"""
    position = list[Value](loop.iter_args).index(op.source)
    part, value = loop.yielded[position].defined_by(tensor.ExtractSlice), op.uniform_value
    is_destination = all(
        isinstance(user, DestinationStyle) and at in user.destination_positions for user, at in op.result.uses
    )
    if not (part and value and op.source.has_one_use and is_destination and part.source.type is op.result.type):
        return Declined("the loop must carry the slice, and only update it")
    if not (
        part.starts_at_origin
        and all(same_entry(low, 0) for low in op.low)
        and (constant_of(value) or loop.is_defined_outside(value))
    ):
        return Declined("it must pad at the end, with one value")
    if not all(map(loop.is_defined_outside, [*op.operands[1:], *part.operands[1:]])):
        return Declined("its sizes are computed inside the loop")
    b.before(loop)
    argument, result = loop.iter_args[position], loop.results[position]
    pad = b.clone(
        op,
        {
            argument: loop.inits[position],
            **({value: _outside(b, value, loop)} if value.block is not op.body.entry else {}),
        },
    )
    b.after(loop)
    uses = list(result.uses)
    cut = b.clone(part, {part.source: result})
    for user, at in uses:
        user.set_operand(at, cut.result)
    argument.type = result.type = pad.result.type
    loop.inits = [pad.result if at == position else init for at, init in enumerate(loop.inits)]
    loop.body.entry.terminator.set_operand(position, part.source)
    b.replace(op, argument)
    return pad
