"""The values that ids and sizes can take."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.analysis.presburger.rows import shifted
from pyopt.analysis.value_bounds import Bounded, Facts
from pyopt.dialects import gpu
from pyopt.interfaces.attached import implements
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.int_ranges import ArgumentRange, range_of
from pyopt.ir.core import Op
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.values import Value
from pyopt.support.int_ranges import IntRange

_MOST = (1 << 32) - 1
_SUBGROUP, _CLUSTER = 128, 16
#: For each op: the size that bounds it, the largest that devices have, and whether it counts from 0.
_LIMITS: Mapping[type[Op], tuple[str, int, bool]] = {
    gpu.ThreadId: ("block", _MOST, True),
    gpu.BlockDim: ("block", _MOST, False),
    gpu.BlockId: ("grid", _MOST, True),
    gpu.GridDim: ("grid", _MOST, False),
    gpu.ClusterId: ("", _MOST, True),
    gpu.ClusterDim: ("", _MOST, False),
    gpu.ClusterBlockId: ("cluster", _CLUSTER, True),
    gpu.ClusterDimBlocks: ("cluster", _CLUSTER, False),
    gpu.LaneId: ("", _SUBGROUP, True),
    gpu.SubgroupSize: ("", _SUBGROUP, False),
    gpu.SubgroupId: ("", _MOST, True),
    gpu.NumSubgroups: ("", _MOST, False),
}


def known_size(op: gpu.AxisCoordinate, noun: str) -> int | None:
    """That of the "grid", "block" or "cluster" in which `op` runs, along its axis."""
    if launch := op.enclosing(gpu.Launch):
        size = getattr(launch, f"{noun}_{op.dimension}")
        if size and (number := constant_integer(size)) is not None:
            return number
    if function := op.enclosing(FunctionLike):
        sizes = function.properties.get(f"known_{noun}_size") or function.attributes.get(f"gpu.known_{noun}_size")
        if isinstance(sizes, DenseArrayAttr):
            return sizes.values[op.axis]
    return None


def _extremes(op: gpu.Coordinate) -> tuple[int, int]:
    if isinstance(op, gpu.GlobalId):
        count = (known_size(op, "block") or _MOST) * (known_size(op, "grid") or _MOST)
        return 0, (op.upper_bound or count) - 1
    noun, most, is_id = _LIMITS[type(op)]
    size = known_size(op, noun) if noun and isinstance(op, gpu.AxisCoordinate) else None
    if is_id:
        return 0, (op.upper_bound or size or most) - 1
    return (size, size) if size else (1, op.upper_bound or most)


@range_of(gpu.Coordinate)
def of_coordinate(op: gpu.Coordinate) -> IntRange:
    return IntRange.between(64, *_extremes(op), False)


@range_of(gpu.SubgroupBroadcast)
def of_broadcast(op: gpu.SubgroupBroadcast, source: IntRange, *lane: IntRange) -> IntRange:
    return source


@implements(gpu.Launch)
class _LaunchArguments(ArgumentRange[gpu.Launch]):
    def argument_range(self, argument: Value, operands: Mapping[Value, IntRange]) -> IntRange | None:
        for id, dim, size in self.subject.axes:
            if argument in (id, dim):
                least, most = (min(max(each, 1), _MOST) for each in operands[size].unsigned)
                return IntRange.between(64, *((0, most - 1) if argument is id else (least, most)), False)
        return None


@implements(gpu.Coordinate)
class _Coordinate(Bounded[gpu.Coordinate]):
    def bound(self, value: Value, facts: Facts) -> None:
        least, most = _extremes(self.subject)
        facts.at_most(facts.of(least), facts.of(value))
        facts.at_most(facts.of(value), facts.of(most))


@implements(gpu.Launch)
class _Launch(Bounded[gpu.Launch]):
    def bound(self, value: Value, facts: Facts) -> None:
        for id, dim, size in self.subject.axes:
            if value is dim:
                facts.equal(facts.of(value), facts.of(size))
            if value is id:
                facts.at_most(facts.of(0), facts.of(value))
                facts.at_most(shifted(facts.of(value), 1), facts.of(size))
