"""Fusion: where a loop takes a slice of an op's result, it computes just that slice itself."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.linalg.attributes import PARALLEL
from pyopt.dialects.tensor.shapes import type_of
from pyopt.dialects.tensor.sizes import cast_to, sizes_of
from pyopt.interfaces.control_flow import LoopLike, ParallelCombining
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.effects import is_effect_free
from pyopt.interfaces.mixed import static_part
from pyopt.interfaces.slices import Slice, without_dims
from pyopt.interfaces.tiling import Tile, Tiled
from pyopt.ir.core import Op, OpResult, Value
from pyopt.ir.dominance import Dominance
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.greedy import apply_to_ops
from pyopt.rewrite.listeners import Broadcast, Recorder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.tiling.nests import Cuts, tile_beside
from pyopt.transforms.tiling.parts import copy_into, destinations_for, tileable, tiled_result


class FusedNest(NamedTuple):
    consumer: Op
    producers: Sequence[Op]
    loops: Sequence[scf.For | scf.Forall]


def _elements(extract: tensor.ExtractSlice) -> Tile | Declined:
    if not extract.has_unit_strides:
        return Declined("the slice has strides")
    return Tile(extract.offsets, extract.sizes)


def _computed_in_place(
    b: Rewriter, extract: tensor.ExtractSlice, result: OpResult, destinations: Sequence[Value]
) -> Tiled | Declined:
    """Before `extract`, compute its elements of `result`, as a copy of that op would into `destinations`."""
    if isinstance(elements := _elements(extract), Declined):
        return elements
    b.before(extract)
    b.loc = result.op.loc
    copy = copy_into(b, result.op, destinations)
    tiled = tiled_result(b, copy.results[result.index], elements)
    b.erase(copy)
    return tiled


def _shaped_like(b: Builder, value: Value, extract: tensor.ExtractSlice) -> Value:
    wanted = type_of(extract.result)
    if wanted.rank == type_of(value).rank:
        return cast_to(b, value, wanted)
    sizes = sizes_of(b, value)
    reduced = wanted.with_shape(without_dims(static_part(sizes), extract.dropped_dims))
    return cast_to(b, b.fold(tensor.ExtractSlice.build(value, Slice.whole(sizes), reduced)), wanted)


def _own_destinations(op: Op) -> list[Value]:
    return list(op.destinations) if isinstance(op, DestinationStyle) else []


def tile_and_fuse(op: Op, b: Rewriter, cuts: Cuts, cleanup: PatternSet | None = None) -> FusedNest | Declined:
    """Tile `op`, and fuse all that its tiles slice. `cleanup` may move slices closer to their producers."""
    if not op.results:
        return Declined("it has no results")
    b.after(op)
    if isinstance(nest := tile_beside(op, b, cuts), Declined):
        return nest
    model = tileable(op)
    assert not isinstance(model, Declined)
    # A tile that is visited again must keep what it holds, so its initial value is not computed inside.
    visits_once = all(model.iterators[loop] == PARALLEL for loop in cuts.loops)
    pending = deque(_cleaned(nest.tiled.slices, cleanup, b))
    originals, producers = {op: None}, list[Op]()
    while pending:
        extract = pending.popleft()
        if not (isinstance(extract, tensor.ExtractSlice) and extract.block):
            continue
        result, init = _before_loops(extract.source, nest.loops)
        if not isinstance(result, OpResult) or (init is not None and not visits_once):
            continue
        destinations = _own_destinations(result.op)
        if carried := init is not None and bool(destinations):
            destinations[result.index] = extract.source
        tiled = _computed_in_place(b, extract, result, destinations)
        if isinstance(tiled, Declined):
            continue
        b.replace_uses(extract.result, _shaped_like(b, tiled.values[0], extract))
        if carried and init is not None:
            nest.loops[0].set_operand(init, _own_destinations(result.op)[result.index])
        originals[result.op] = None
        producers += tiled.ops
        pending += _cleaned(tiled.slices, cleanup, b)
    for result, value in zip(op.results, nest.results, strict=True):
        b.replace_uses(result, value)
    for original in originals:
        if original.block and original.is_unused:
            b.erase(original)
    return FusedNest(nest.tiled.ops[-1], producers, nest.loops)


def _cleaned(slices: Sequence[Op], cleanup: PatternSet | None, b: Rewriter) -> Sequence[Op]:
    if cleanup is None:
        return slices
    made = Recorder()
    apply_to_ops(slices, cleanup, reach="new", listener=Broadcast(made, b.listener))
    return [*slices, *made.ops]


def _before_loops(value: Value, loops: Sequence[scf.For | scf.Forall]) -> tuple[Value, int | None]:
    """The initial value, if all `loops` carry `value`, with its position among the operands of the outermost."""
    initial, position = value, None
    for loop in reversed(loops):
        if initial not in loop.iter_args:
            return value, None
        index = loop.iter_args.index(initial)
        initial, position = loop.inits[index], len(loop.operands) - len(loop.inits) + index
    return initial, position


class Fusion(NamedTuple):
    ops: Sequence[Op]
    #: It is a new op if it has gained a result.
    container: Op


def fuse_into(producer: Op, b: Rewriter, container: Op) -> Fusion | Declined:
    """Let one use of `producer` by `container`, or inside it, compute what it needs in its place."""
    uses = [
        (result, *use) for result in producer.results for use in reversed(result.uses) if container.contains(use[0])
    ]
    if not uses:
        return Declined("the container does not use it")
    if not is_effect_free(producer):
        return Declined("it has effects on memory, which a copy would repeat")
    for result, user, _ in uses:
        if isinstance(user, tensor.ExtractSlice):
            if not isinstance(fusion := _fuse_slice(result, b, user, container), Declined):
                return fusion
            break
    for result, user, position in uses:
        if user is container:
            return _fuse_shared_output(result, b, container, position)
    result, user, position = uses[0]
    b.before(user.parent if isinstance(user, ParallelCombining) and user.parent else user)
    copy = b.clone(producer)
    user.set_operand(position, copy.results[result.index])
    return Fusion([copy], container)


def _first_initial_value(value: Value) -> Value:
    while value.block and isinstance(loop := value.block.parent, LoopLike) and value in loop.iter_args:
        value = loop.initial_values[loop.iter_args.index(value)]
    return value


def _fuse_slice(result: OpResult, b: Rewriter, extract: tensor.ExtractSlice, container: Op) -> Fusion | Declined:
    destinations = _own_destinations(result.op)
    if isinstance(container, LoopLike):
        # Working in the loop's own tensor spares a buffer. What that holds by now must not matter.
        loops = [loop for loop in extract.ancestors() if isinstance(loop, LoopLike) and container.contains(loop)]
        carried = {
            _first_initial_value(init): each
            for loop in reversed(loops)
            for init, each in zip(loop.initial_values, loop.iter_args, strict=False)
        }
        for place, destination in enumerate(destinations):
            if isinstance(container, scf.Forall) or _ignores_destination(result.op, place):
                destinations[place] = carried.get(_first_initial_value(destination), destination)
    elements = _elements(extract)
    if isinstance(tiled := _computed_in_place(b, extract, result, destinations), Declined):
        return tiled
    assert not isinstance(elements, Declined)
    b.replace(extract, _shaped_like(b, tiled.values[0], extract))
    dominance = Dominance()
    later = [
        user for user in result.users if not container.contains(user) and dominance.properly_dominates(container, user)
    ]
    if (
        later
        and isinstance(container, scf.Forall)
        and isinstance(result.op, linalg.Generic)
        and tiled.values[0].block is container.body.entry
    ):
        init = result.op.outputs[result.index]
        container = with_shared_outputs(container, b, [init])
        b.replace_uses(
            init, container.iter_args[-1], lambda user, _: user is not container and container.contains(user)
        )
        b.at_start(container.in_parallel.body.entry)
        b.insert(tensor.ParallelInsertSlice.build(tiled.values[0], container.iter_args[-1], elements.slice))
        b.replace_uses(result, container.results[-1], lambda user, _: user in later)
    return Fusion(tiled.ops, container)


def _ignores_destination(op: Op, place: int) -> bool:
    return isinstance(op, linalg.StructuredOp) and not op.reads(op.input_count + place)


def with_shared_outputs(loop: scf.Forall, b: Rewriter, inits: Sequence[Value]) -> scf.Forall:
    """The same loop with further shared outputs, which nothing writes yet."""
    b.before(loop)
    wider = b.insert(scf.Forall.build(loop.ranges, [*loop.inits, *inits], loop.mapping, loop.body.take()))
    wider.loc = loop.loc
    for init in inits:
        wider.body.entry.add_argument(init.type, init.loc)
    b.replace(loop, wider.results[: len(loop.results)])
    return wider


def _fuse_shared_output(result: OpResult, b: Rewriter, loop: Op, position: int) -> Fusion | Declined:
    """forall shared_outs(s = f(d)) { s[tile] }  ->  forall shared_outs(s = d) { f(s[tile]) }"""
    if not isinstance(loop, scf.Forall) or position not in loop.destination_positions:
        return Declined("the container itself uses it, and not as a shared output")
    shared = loop.iter_args[position - loop.destination_positions.start]
    extract = next((user for user in shared.users if isinstance(user, tensor.ExtractSlice)), None)
    if extract is None:
        return Declined("the loop takes no slice of its shared output")
    if isinstance(refusal := tileable(result.op), Declined):
        return refusal
    destinations = destinations_for(b, result.op)
    inside = [shared if place == result.index else each for place, each in enumerate(destinations)]
    if isinstance(tiled := _computed_in_place(b, extract, result, inside), Declined):
        return tiled
    b.replace(extract, _shaped_like(b, tiled.values[0], extract))
    loop.set_operand(position, destinations[result.index])
    return Fusion(tiled.ops, loop)


def fuse_consumer(consumer: Op, b: Rewriter, loop: scf.Forall) -> Fusion | Declined:
    """Compute the tiles of `consumer` in the loop that computes those of its operand, and yield them from there."""
    positions = [position for position, value in enumerate(consumer.operands) if value.op is loop]
    if isinstance(model := tileable(consumer), Declined):
        return model
    if not isinstance(consumer, DestinationStyle) or not consumer.is_on_tensors or consumer.block is not loop.block:
        return Declined("it is not an op with tensors as destinations, in the block of the loop")
    if len(positions) != 1 or positions[0] in consumer.destination_positions:
        return Declined("it does not take exactly one result of the loop, as an input")
    whole = consumer.operands[positions[0]]
    shared = loop.iter_args[loop.results.index(whole)]
    writes = [user for user in shared.users if isinstance(user, tensor.ParallelInsertSlice)]
    if len(writes) != 1 or writes[0].dropped_dims or not writes[0].has_unit_strides:
        return Declined("the loop does not write one whole tile of it in each iteration")
    users = [consumer.block.ancestor_of(user) for result in loop.results for user in result.users if consumer.block]
    if any(user and user is not consumer and user.is_before(consumer) for user in users):
        return Declined("another op uses a result of the loop before it")
    if (
        not isinstance(consumer, linalg.StructuredOp)
        or not consumer.maps[positions[0]].is_permutation
        or not consumer.is_all_parallel
    ):
        return Declined("its iterations do not each read one element of their own")
    b.before(consumer)
    b.move(loop)
    wider = with_shared_outputs(loop, b, consumer.destinations)
    outputs = wider.iter_args[-len(consumer.results) :]
    b.before(wider.in_parallel)
    copy = copy_into(b, consumer, outputs)
    # Only its sizes are asked for.
    copy.set_operand(positions[0], shared)
    inner = type(model)(copy)
    tile = inner.tile_for_operand(b, positions[0], Tile(writes[0].offsets, writes[0].sizes))
    assert not isinstance(tile, str)
    tiled = inner.tiled(b, tile)
    assert not isinstance(tiled, str)
    read = tiled.ops[-1].operands[positions[0]].op
    assert read
    with b.before(read):
        b.replace(read, cast_to(b, writes[0].source, read.results[0].type))
    places = [inner.result_tile(b, result.index, tile) for result in copy.results]
    b.erase(copy)
    b.at_end(wider.in_parallel.body.entry)
    for value, output, place in zip(tiled.values, outputs, places, strict=True):
        b.insert(tensor.ParallelInsertSlice.build(value, output, place.slice))
    b.replace(consumer, wider.results[-len(consumer.results) :])
    return Fusion(tiled.ops, wider)
