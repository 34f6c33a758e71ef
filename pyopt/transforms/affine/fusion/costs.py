"""How much work a fusion repeats, and at which depth it saves most memory."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from pyopt.dialects import affine
from pyopt.dialects.affine.access import Access, Read, Write
from pyopt.dialects.affine.analysis.loops import trip_count
from pyopt.dialects.affine.analysis.regions import footprint, region_of
from pyopt.ir.core import Op
from pyopt.transforms.affine.fusion.slices import Slice


def _has_known_cost(nest: affine.For) -> bool:
    loops = nest.find_all(affine.For)
    return all(trip_count(loop) is not None and (loop is nest or isinstance(loop.parent, affine.For)) for loop in loops)


def _cost(loop: affine.For, trip_counts: Mapping[affine.For, int], extra: Mapping[Op | None, int]) -> int:
    """The ops that it runs, with `extra` more in each iteration of some loops."""
    ops = [op for op in loop.body.entry.without_terminator() if not isinstance(op, affine.If)]
    each = sum(_cost(op, trip_counts, extra) if isinstance(op, affine.For) else 1 for op in ops)
    return trip_counts.get(loop, trip_count(loop) or 0) * (each + extra.get(loop, 0))


def added_work(source: affine.For, host: affine.For, slice: Slice) -> float | None:
    """The fraction by which the fused nest runs more ops than both do now."""
    counts = slice.trip_counts()
    if counts is None or not (_has_known_cost(source) and _has_known_cost(host)):
        return None
    extra: Counter[Op | None] = Counter()
    if slice.runs_once:
        # What it stores will be forwarded to these loads.
        stored = {store.memref for store in source.find_all(Write)}
        extra.subtract(load.parent for load in slice.hosts[-1].find_all(Read) if load.memref in stored)
    extra[slice.hosts[-1]] = _cost(source, counts, {})
    separate = _cost(source, {}, {}) + _cost(host, {}, {})
    return _cost(host, {}, extra) / separate - 1 if separate else None


def most_profitable(
    source: affine.For, accesses: Sequence[Access], host: affine.For, slices: Sequence[Slice], tolerance: float
) -> Slice | None:
    """Of `slices`, the deepest first, that which leaves least of what `accesses` reach, within `tolerance`."""
    affordable = [each for each in slices if (work := added_work(source, host, each)) is not None and work <= tolerance]
    if len(accesses) > 1:
        return slices[0] if slices[0] in affordable else None

    def bytes_in(slice: Slice | None) -> int | None:
        region = region_of(accesses[0], 0, restrict=slice.restrict if slice else None)
        return region.size_in_bytes() if region else None

    sizes = {each: size for each in affordable if (size := bytes_in(each))}
    if not (sizes and bytes_in(None)):
        return None
    best = min(sizes, key=sizes.__getitem__)
    source_bytes = footprint([source])
    return best if footprint([host]) is not None and source_bytes is not None and sizes[best] <= source_bytes else None
