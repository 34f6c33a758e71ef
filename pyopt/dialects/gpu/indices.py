"""Where a thread stands, and how large its block and its grid are."""

from __future__ import annotations

from pyopt.dialects.gpu.attributes import AXES, DimensionAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import Index
from pyopt.ir.declare.fields import Property, Result, inferred, prop
from pyopt.ir.declare.kinds import INDEX_VALUE


class Coordinate(Op):
    result: Result = inferred(Index)
    upper_bound: Property[int | None] = prop(INDEX_VALUE, default=None, kw_only=True)
    syntax = "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)"
    pure = True


class AxisCoordinate(Coordinate):
    dimension: Property[str] = prop(DimensionAttr.kind())
    syntax = "$dimension (`upper_bound` $upper_bound^)? attr-dict"

    @property
    def axis(self) -> int:
        return AXES.index(self.dimension)

    def result_name(self, index: int) -> str:
        return f"{self.name.removeprefix('gpu.')}_{self.dimension}"


# fmt: off
class ThreadId(AxisCoordinate, name="gpu.thread_id"): ...
class BlockId(AxisCoordinate, name="gpu.block_id"): ...
class GlobalId(AxisCoordinate, name="gpu.global_id"): ...
class ClusterId(AxisCoordinate, name="gpu.cluster_id"): ...
class ClusterBlockId(AxisCoordinate, name="gpu.cluster_block_id"): ...

class BlockDim(AxisCoordinate, name="gpu.block_dim"): ...
class GridDim(AxisCoordinate, name="gpu.grid_dim"): ...
class ClusterDim(AxisCoordinate, name="gpu.cluster_dim"): ...
class ClusterDimBlocks(AxisCoordinate, name="gpu.cluster_dim_blocks"): ...

class SubgroupId(Coordinate, name="gpu.subgroup_id"): ...
class NumSubgroups(Coordinate, name="gpu.num_subgroups"): ...
class SubgroupSize(Coordinate, name="gpu.subgroup_size"): ...
# fmt: on


class LaneId(Coordinate, name="gpu.lane_id"):
    syntax = "(`upper_bound` $upper_bound^)? attr-dict"
