"""Cuts one loop of an op in two, and finds tile sizes that cover a loop with no partial tile."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import gcd, prod

from pyopt.dialects import arith, cf, linalg, tensor
from pyopt.dialects.affine.compose import (
    D0,
    D1,
    D2,
    S0,
    S1,
    S2,
    S3,
    composed_apply,
    folded_apply,
    folded_max,
    folded_min,
    sum_of,
)
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.tiling import Tile
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.tiling.models.structured import trip_counts_of
from pyopt.transforms.tiling.parts import tileable


def split(op: linalg.StructuredOp, b: Rewriter, loop: int, point: Mixed) -> tuple[Op, Op | None] | Declined:
    """The op for the iterations before `point`, and that for the others if there may be any."""
    if isinstance(model := tileable(op), Declined):
        return model
    if problem := model.why_not_tiled([loop]) or ((known_integer(point) or 0) < 0 and "the point is negative"):
        return Declined(problem)
    b.before(op)
    counts = model.trip_counts(b)
    first_size = folded_min(b, [point, 0, counts[loop]], AffineMap(3, 0, (D0, D1 + D2)))
    second_size = folded_apply(b, D0 + D1 - D2, [0, counts[loop], first_size])
    if second_size == 0:
        return op, None

    def part(offset: Mixed, size: Mixed) -> tuple[Op, list[Value]]:
        if not isinstance(size, int) and not all(map.is_projected_permutation() for map in op.maps):
            size = folded_max(b, [0, size])
        offsets: list[Mixed] = [offset if each == loop else 0 for each in range(len(counts))]
        tile = Tile(offsets, [size if each == loop else count for each, count in enumerate(counts)])
        tiled = model.tiled(b, tile)
        assert not isinstance(tiled, str)
        return tiled.ops[0], [
            b.emit(tensor.InsertSlice.build(value, op.destinations[index], model.result_tile(b, index, tile).slice))
            for index, value in enumerate(tiled.values)
        ]

    first, halfway = part(0, first_size)
    op.set_operands([*op.operands[: len(op.operands) - len(halfway)], *halfway])
    second, results = part(sum_of(b, [0, first_size]), second_size)
    b.replace(op, results)
    return first, second


def two_tile_sizes(count: int, target: int, divisor: int) -> tuple[int, int, int] | Declined:
    """A multiple of `divisor` near `target`, the next one, and how many iterations the tiles of the first cover."""
    units, tile_units = count // divisor, -(-target // divisor)
    tiles = -(-units // tile_units)
    if count % divisor or not tiles:
        return Declined(f"{divisor} does not divide the {count} iterations")
    low = units // tiles * divisor
    return low, low + divisor, low * (tiles - units % tiles)


def computed_tile_sizes(op: linalg.StructuredOp, b: Builder, loop: int, target: int, divisor: int) -> list[Value]:
    """`two_tile_sizes` at run time, which asserts that there are any."""
    goal, unit = index_value(b, target), index_value(b, divisor)
    count = index_value(b, trip_counts_of(b, op)[loop])
    apply = partial(composed_apply, b)
    units = apply(S0 // S1, [count, unit])
    tiles = apply((S0 + S1 - 1) // S1, [units, apply((S0 + S1 - 1) // S1, [goal, unit])])
    low = apply(S0 // S1 * S2, [units, tiles, unit])
    high_tiles = apply(S0 % S1, [units, tiles])
    low_tiles = apply(S0 - S1, [tiles, high_tiles])
    high = apply(S0 + S1, [low, unit])
    covered = apply(S0 * S1 + S2 * S3, [low, low_tiles, high, high_tiles])
    b.insert(cf.Assert(b.emit(arith.CmpI("eq", covered, count)), "could not compute dynamic multi-size tile shapes"))
    return [low, high, apply(S0 * S1, [low, low_tiles])]


def _falling_sizes(target: int) -> list[int]:
    """`target`, and the powers of two below it."""
    return [target, *[1 << power for power in reversed(range((target - 1).bit_length()))]]


def falling_tile_sizes(count: int, target: int) -> list[tuple[int, int]]:
    """Tile sizes, each with the number of iterations that its tiles cover."""
    chunks = []
    for size in _falling_sizes(target):
        if count >= size or size == target:
            chunks.append((size, count - count % size))
        count %= size
    return chunks


def computed_falling_sizes(b: Builder, count: Mixed, target: int) -> list[tuple[Value, Value]]:
    """`falling_tile_sizes` at run time."""
    rest, chosen = index_value(b, count), []
    for size in _falling_sizes(target):
        step = index_value(b, size)
        tiles = composed_apply(b, S0 // S1, [rest, step])
        if size == target or folded_apply(b, S0 // S1, [rest, step]) != 0:
            chosen.append((step, tiles))
        rest = composed_apply(b, S0 % S1, [rest, step])
    return [(step, composed_apply(b, S0 * S1, [step, tiles])) for step, tiles in chosen]


#: The widest load or store of one GPU thread.
_VECTOR_BITS = 128


def threads_for_copy(shape: Sequence[int], element_bits: int, threads: int, aligned_bits: int) -> list[int] | None:
    """How many threads share each dimension: all of them if that can be, each with as wide a vector as can be."""
    widest = gcd(aligned_bits // element_bits, shape[-1], _VECTOR_BITS // element_bits) or 1
    widths = [widest >> halvings for halvings in range(widest.bit_length())]
    for width in widths:
        counts = _most_threads((*shape[:-1], shape[-1] // width), threads)
        if counts is None or prod(counts) == threads:
            return counts
    return _most_threads((*shape[:-1], shape[-1] // widest), threads)


def _most_threads(shape: Sequence[int], limit: int) -> list[int] | None:
    """A divisor of each size, and all of the last, with the greatest product within `limit`."""
    if len(shape) == 1:
        return [shape[0]] if 0 < shape[0] <= limit else None
    divisors = [each for each in range(1, min(shape[0], limit) + 1) if shape[0] % each == 0]
    choices = [[each, *rest] for each in divisors if (rest := _most_threads(shape[1:], limit // each))]
    return max(choices, key=prod, default=None)
