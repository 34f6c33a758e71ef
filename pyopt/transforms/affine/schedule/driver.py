"""`--affine-schedule-nests`: splits, reorders, tiles and parallelizes the nests in which a program spends its time."""

from __future__ import annotations

from itertools import combinations

from pyopt.analysis.aliases import Aliases
from pyopt.dialects import affine, scf
from pyopt.dialects.affine.access import Access
from pyopt.dialects.affine.analysis.dependences import dependence_against_tiles
from pyopt.dialects.affine.analysis.loops import perfect_nest
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.dialects.memref.layouts import type_of
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.affine.loops import reorder
from pyopt.transforms.affine.parallelize import has_only_affine_effects, is_parallel, make_parallel
from pyopt.transforms.affine.schedule.contractions import as_contraction, raise_contraction
from pyopt.transforms.affine.schedule.distribution import distribute
from pyopt.transforms.affine.schedule.locality import accumulates, best_order, is_strided
from pyopt.transforms.affine.schedule.registers import keep_in_registers
from pyopt.transforms.affine.schedule.work import MIN_ITERATIONS, is_worth_scheduling, iterations_in
from pyopt.transforms.affine.tiling import is_rectangular, tile
from pyopt.transforms.affine.unroll_jam import can_jam, dependence_against_jamming, unroll_and_jam
from pyopt.transforms.kernels.overlap_checks import OverlapTests, can_locate
from pyopt.transforms.scf.loop_builder import LoopBuilder

_TILE_SIZE, _SUMS = 32, 4


class _Disjoint(Memory):
    """For code that runs only if its different memrefs lie apart."""

    def may_alias(self, first: Value, second: Value) -> bool:
        return first is second


@declare_pass("affine-schedule-nests", title="AffineScheduleNests")
def schedule_nests(root: Op, *, parallel: bool = option(False, "Also make outer loops parallel")) -> None:
    """Split, interchange and tile affine nests for the cache, and hand their contractions to Linalg."""
    aliases = Aliases()
    nests = [op for op in root.find_all(affine.For) if is_worth_scheduling(op) and _is_plain(op)]
    # The analysis must not see the IR change.
    for nest, doubts in [(nest, _possible_overlaps(nest, aliases)) for nest in nests]:
        if all(can_locate(nest, buffer) for pair in doubts for buffer in pair):
            _schedule(_unless_overlapping(nest, doubts), _Disjoint(), parallel=parallel)


def _is_plain(nest: affine.For) -> bool:
    """Whether all its effects are accesses to memrefs from outside it, each of which has a place for each element."""
    buffers = {access.memref for access in nest.find_all(Access)}
    if not all(nest.is_defined_outside(each) and type_of(each).layout is None for each in buffers):
        return False
    return not nest.inits and has_only_affine_effects(nest)


def _possible_overlaps(nest: affine.For, aliases: Aliases) -> list[tuple[Value, Value]]:
    touches = Memory(aliases).touches_in(nest)
    written = {touch.memref for touch in touches if touch.is_write}
    buffers = dict.fromkeys([touch.memref for touch in touches if touch.memref])
    return [pair for pair in combinations(buffers, 2) if not written.isdisjoint(pair) and aliases.may_alias(*pair)]


def _unless_overlapping(nest: affine.For, doubts: list[tuple[Value, Value]]) -> affine.For:
    """A copy of `nest` that runs in its place if the buffers of each pair lie apart."""
    if not doubts:
        return nest
    b = LoopBuilder.preceding(nest)
    tests = OverlapTests(b, nest)
    choice = b.insert(scf.If.build(tests.all_of([tests.lie_apart(*pair) for pair in doubts]), with_else=True))
    b.at_start(choice.else_region.entry)
    b.move(nest)
    b.at_start(choice.then_region.entry)
    return b.clone(nest, {})


def _schedule(root: affine.For, memory: Memory, *, parallel: bool) -> None:
    pending = [(loop, parallel) for loop in _split(root, memory)]
    for loop, wants_threads in pending:
        nest = perfect_nest(loop)
        if contraction := as_contraction(nest):
            raise_contraction(contraction)
            continue
        if is_innermost := not nest[-1].find_all(affine.For)[1:]:
            nest = _arranged(nest, memory)
        threaded = next((each for each in nest if wants_threads and _suits_threads(each, memory)), None)
        if is_innermost:
            _hide_latency(nest, memory)
        else:
            pending += [
                (op, wants_threads and not threaded) for op in nest[-1].body.entry if isinstance(op, affine.For)
            ]
        if threaded:
            make_parallel(threaded)


def _split(loop: affine.For, memory: Memory) -> list[affine.For]:
    """From the inside out, distribute each loop that one of its inner nests would gain by having to itself."""
    inner = [part for op in list(loop.body.entry) if isinstance(op, affine.For) for part in _split(op, memory)]
    nests = [[loop, *perfect_nest(each)] for each in inner]
    gaining = [nest[1] for nest in nests if as_contraction(nest) or best_order(nest, memory)[-1] == 0]
    return distribute(loop, gaining, memory)


def _arranged(nest: list[affine.For], memory: Memory) -> list[affine.For]:
    """In the order that suits the cache; in tiles, if one access still strides where another order would not."""
    order = best_order(nest, memory)
    if order != sorted(order):
        nest = perfect_nest(reorder(nest, order))
    accesses, pair = nest[-1].find_all(Access), nest[-2:]
    if len(pair) == 2 and is_rectangular(pair) and iterations_in(pair[0]) >= MIN_ITERATIONS * 10:
        outer, inner = (loop.induction_variable for loop in pair)
        is_transposed = any(is_strided(each, inner) and is_strided(each, outer) is False for each in accesses)
        if is_transposed and not dependence_against_tiles(pair, memory, [_TILE_SIZE] * 2):
            return nest[:-2] + tile(pair, [_TILE_SIZE] * 2)
    return nest


def _hide_latency(nest: list[affine.For], memory: Memory) -> None:
    """One sum waits for each of its additions, so the innermost loop works on several, in registers."""
    loops = nest[-1:]
    if len(nest) > 1 and accumulates(nest[-1]) and not accumulates(outer := nest[-2]):
        is_long = (outer.constant_trip_count or 2 * _SUMS) >= 2 * _SUMS and not outer.inits
        if is_long and can_jam(outer, _SUMS) and not dependence_against_jamming(outer, _SUMS, memory):
            unroll_and_jam(outer, _SUMS)
            loops = outer.find_all(affine.For)[1:]
    for loop in loops:
        keep_in_registers(loop, memory)


def _suits_threads(loop: affine.For, memory: Memory) -> bool:
    has_inner_loops = len(loop.find_all(affine.For)) > 1
    return has_inner_loops and not loop.inits and iterations_in(loop) >= MIN_ITERATIONS and is_parallel(loop, memory)
