"""`--affine-loop-tile`: a perfect nest runs tile by tile."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from pyopt.analysis.presburger.expressions import Formulas, as_set
from pyopt.analysis.presburger.rows import UndecidedError, difference, without
from pyopt.analysis.presburger.shadows import exact_bounds, extent_of, lower_rows, upper_rows
from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.dependences import conflicts, dependence_against_tiles, shared_touches
from pyopt.dialects.affine.analysis.domains import domain_of_loops
from pyopt.dialects.affine.analysis.loops import perfect_nest, trip_count, trip_count_divisor
from pyopt.dialects.affine.analysis.regions import footprint
from pyopt.dialects.affine.analysis.touches import Memory
from pyopt.dialects.affine.compose import InputList, canonicalize_inputs
from pyopt.dialects.structured_control import region_ending_with
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine.loops import canonical_loop, warn_of_hazard

_USUAL_SIZE = 4


@declare_pass("affine-loop-tile", title="AffineLoopTiling", anchor="func.func")
def tile_loops(
    root: Op,
    *,
    cache_size: int = option(512, "The KiB of cache to choose sizes for", minimum=0),
    separate: bool = option(False, "Give full tiles their own loops, of a constant length"),
    tile_size: int = option(0, "The size for every loop", minimum=0),
    tile_sizes: Sequence[int] = option(
        (), "A size for each loop of a nest, unless tile-size is given", item=int, minimum=1
    ),
) -> None:
    """Tile the outermost perfect nests of affine loops."""
    memory = Memory()
    for loop in [op for block in root.regions[0] for op in block if isinstance(op, affine.For)]:
        nest = perfect_nest(loop)
        if not is_rectangular(nest) or _runs_backwards(nest, memory):
            continue
        if tile_size or tile_sizes:
            sizes = ([tile_size] * len(nest) if tile_size else [*tile_sizes, *[_USUAL_SIZE] * len(nest)])[: len(nest)]
        else:
            sizes = _sizes_for_cache(nest, cache_size * 1024)
        if hazard := dependence_against_tiles(nest, memory, sizes):
            warn_of_hazard(loop, "tiled", hazard.source, hazard.sink)
            continue
        if any((each.step * size).bit_length() > 62 for each, size in zip(nest, sizes, strict=True)):
            raise loop.error("cannot have tiles so large")
        inner = tile(nest, sizes)[len(nest) :]
        if separate:
            separate_full_tiles(inner)


def is_rectangular(nest: Sequence[affine.For]) -> bool:
    """Whether no loop carries a value, or has a bound that depends on another."""
    return not any(loop.inits for loop in nest) and all(
        nest[0].is_defined_outside(value) for loop in nest for value in loop.operands
    )


def _runs_backwards(nest: Sequence[affine.For], memory: Memory) -> bool:
    """Whether a dependence always goes back along one loop, by a varying distance. mlir-opt leaves such a nest."""
    for each in conflicts(shared_touches(nest[-1], memory), memory):
        for pairs, variable in product(each.ordered() if each.is_exact else (), each.common[1:]):
            if not (each.may_go(pairs, variable, "<") or each.may_go(pairs, variable, "=")):
                with suppress(UndecidedError):
                    if len(set(exact_bounds(pairs, each.distance(variable))) - {None}) == 2:
                        return True
    return False


def _sizes_for_cache(nest: Sequence[affine.For], cache_bytes: int) -> list[int]:
    touched = footprint(nest[:1]) if cache_bytes else 0
    if touched is None:
        sizes = [_USUAL_SIZE] * len(nest)
    elif touched <= cache_bytes:
        return [1] * len(nest)
    else:
        excess = -(-touched // cache_bytes)
        side = int(excess ** (1 / len(nest)))
        sizes = [side] * (len(nest) - 1) + [max(1, excess // side ** (len(nest) - 1))]
    return [_dividing(size, trip_count(loop)) for size, loop in zip(sizes, nest, strict=True)]


def _dividing(size: int, count: int | None) -> int:
    """The nearest size below that leaves no partial tile, and more than one tile."""
    if count is None:
        return size
    largest = min(size, max(count // 2, 1), 1 << 20) if count else size
    return next(each for each in range(largest, 0, -1) if count % each == 0)


def tile(nest: Sequence[affine.For], sizes: Sequence[int]) -> list[affine.For]:
    """Replace a rectangular nest by loops over tiles, and then loops within one; it gives both."""
    r = Rewriter.preceding(nest[0])
    loops: list[affine.For] = []

    def enter(lower: affine.Bound, upper: affine.Bound, step: int) -> None:
        loops.append(r.insert(affine.For.build(lower, upper, step)))
        r.at_start(loops[-1].body.entry)

    for loop, size in zip(nest, sizes, strict=True):
        enter(loop.lower_bound, loop.upper_bound, loop.step * size)
    for loop, size, tiles in zip(nest, sizes, list(loops), strict=True):
        start = tiles.induction_variable
        enter(affine.Bound(AffineMap.identity(1), [start]), _end_of_tile(loop, size, start), loop.step)
        r.replace_uses(loop.induction_variable, loops[-1].induction_variable)
    for op in nest[-1].body.entry.without_terminator():
        r.move(op)
    r.erase(nest[0])
    return loops


def _end_of_tile(loop: affine.For, size: int, start: Value) -> affine.Bound:
    count = trip_count(loop)
    if count is not None and count < size:
        size = count
    elif trip_count_divisor(loop) % size:
        inputs = InputList.of(*loop.upper_bound)
        end = inputs.add(start, symbol=False) + size * loop.step
        return affine.Bound(*inputs.bind(loop.upper_map, [end, *loop.upper_map.results]))
    return affine.Bound(AffineMap(1, 0, (AffineDim(0) + size * loop.step,)), [start])


def separate_full_tiles(nest: Sequence[affine.For]) -> None:
    """Put the loops within a tile under a condition, whose other branch runs a full tile with no `min`."""
    domain, bounds = domain_of_loops(nest), []
    if any(loop.step != 1 for loop in nest):
        return
    variables = [loop.induction_variable for loop in nest]
    outer = [each for each in domain.variables if isinstance(each, Value) and each not in variables]
    domain.inequalities = [row for row in domain.inequalities if any(each in row for each in variables)]
    domain.equalities = []
    is_linear = all(each.is_pure_affine for loop in nest for each in loop.upper_map.results)
    if not is_linear or any(each in row for each in domain.locals for row in domain.inequalities):
        return
    domain.locals = []
    domain.symbols, formulas = list(outer), Formulas(domain, outer)
    for variable in variables:
        domain.dims = [variable]
        if (extent := extent_of(domain, variable)) is None:
            return
        ends = [formulas.bound(row, variable) for row in extent[1:]]
        bounds.append([affine.Bound(AffineMap(len(outer), 0, (end,)), outer) for end in ends if end])
        # The tile is full where its own two bounds are the tightest.
        tightest = {id(row): extent.lower for row in lower_rows(domain, variable)}
        tightest |= {id(row): extent.upper for row in upper_rows(domain, variable)}
        domain.inequalities = [
            without(difference(row, tightest.get(id(row), {})), variable) for row in domain.inequalities
        ]
    domain.dims, domain.symbols = list(outer), []
    if (is_full := as_set(domain)) is None:
        return
    r = Rewriter.preceding(nest[0])
    regions = [region_ending_with(affine.Yield()) for _ in range(2)]
    choice = r.insert(affine.If(*canonicalize_inputs(is_full, outer), [], *regions))
    r.at_start(choice.else_region.entry)
    r.move(nest[0])
    r.at_start(choice.then_region.entry)
    mapping: CloneMap = {}
    for variable, (lower, upper) in zip(variables, bounds, strict=True):
        full = r.insert(canonical_loop(lower, upper))
        mapping[variable] = full.induction_variable
        r.at_start(full.body.entry)
    for op in nest[-1].body.entry.without_terminator():
        r.clone(op, mapping)
