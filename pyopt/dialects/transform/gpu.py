"""The ops that map loops to blocks and threads, and those that name patterns for kernels."""

from __future__ import annotations

from pyopt.dialects.transform.base import TYPED, Replacing
from pyopt.dialects.transform.rewriting import Patterns
from pyopt.ir.declare.fields import Property, prop
from pyopt.ir.declare.kinds import BOOL, DENSE_I64S, FLAG, INT64


class MapToBlocks(Replacing, name="transform.gpu.map_forall_to_blocks"):
    grid_dims: Property[tuple[int, ...]] = prop(DENSE_I64S, default=(), stored=False)
    generate_gpu_launch: Property[bool] = prop(FLAG, default=False)
    syntax = "$target (`generate_gpu_launch` $generate_gpu_launch^)? (`grid_dims` `=` $grid_dims^)?" + TYPED

    def verify(self) -> None:
        if len(self.grid_dims) not in (0, 3):
            raise self.error("transform requires empty or size-3 grid_dims")


class MapToThreads(Replacing, name="transform.gpu.map_nested_forall_to_threads"):
    block_dims: Property[tuple[int, ...]] = prop(DENSE_I64S, default=())
    sync_after_distribute: Property[bool] = prop(BOOL, default=True)
    warp_size: Property[int] = prop(INT64, default=32)
    syntax = (
        """$target `block_dims` `=` $block_dims (`sync_after_distribute` `=` $sync_after_distribute^)?
        (`warp_size` `=` $warp_size^)?"""
        + TYPED
    )


class EliminateBarriers(Patterns, name="transform.apply_patterns.gpu.eliminate_barriers"):
    pass


class Expansions(Patterns, name="transform.apply_patterns.gpu.gpu_rewrite_patterns"):
    pass


class MatrixTiles(Patterns, name="transform.apply_patterns.gpu.unroll_vectors_subgroup_mma"):
    m: Property[int] = prop(INT64)
    n: Property[int] = prop(INT64)
    k: Property[int] = prop(INT64)
    syntax = "`[` $m `,` $n `,` $k `]` attr-dict"
