"""Passes on loops and memrefs."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "convert-scf-to-cf",
        "pyopt.conversions.scf_to_cf:convert_scf_to_cf",
        "Lower structured control flow to branches",
        title="SCFToControlFlowPass",
        options=(Option("allow-pattern-rollback", True, "Accepted for mlir-opt's sake; nothing is ever rolled back"),),
    ),
    PassInfo(
        "lower-affine",
        "pyopt.conversions.lower_affine:lower_affine",
        "Lower affine ops to arith, scf and memref",
        title="LowerAffinePass",
    ),
    PassInfo(
        "expand-strided-metadata",
        "pyopt.transforms.expand_strided_metadata:expand_strided_metadata",
        "Turn subviews and reshapes into explicit offsets, sizes and strides",
        title="ExpandStridedMetadataPass",
    ),
    PassInfo(
        "memref-expand",
        "pyopt.transforms.memref_expand:expand_memref_ops",
        "Turn memref.reshape into memref.reinterpret_cast",
        title="ExpandOpsPass",
    ),
    PassInfo(
        "scf-forall-to-for",
        "pyopt.transforms.loop_forms:convert_foralls_to_for",
        "Turn scf.forall into nested scf.for",
        title="SCFForallToForLoop",
    ),
    PassInfo(
        "scf-forall-to-parallel",
        "pyopt.transforms.loop_forms:convert_foralls_to_parallel",
        "Turn scf.forall into scf.parallel",
        title="SCFForallToParallelLoop",
    ),
    PassInfo(
        "scf-parallel-for-to-nested-fors",
        "pyopt.transforms.loop_forms:convert_parallel_loops_to_for",
        "Turn each scf.parallel without reductions into nested scf.for",
        title="SCFParallelForToNestedFors",
    ),
    PassInfo(
        "scf-parallel-loop-fusion",
        "pyopt.transforms.parallel_fusion:fuse_parallel_loops",
        "Fuse neighbouring parallel loops over the same range",
        title="SCFParallelLoopFusion",
    ),
    PassInfo(
        "scf-parallel-loop-tiling",
        "pyopt.transforms.parallel_tiling:tile_parallel_loops",
        "Tile innermost parallel loops",
        title="SCFParallelLoopTiling",
        options=(
            Option("no-min-max-bounds", False, "Guard a partial tile with scf.if instead of cutting it short"),
            Option("parallel-loop-tile-sizes", (), "Iterations in a tile, for each dimension; 1 if missing", item=int),
        ),
    ),
)
