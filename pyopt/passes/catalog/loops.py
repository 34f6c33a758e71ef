"""Passes on loops and memrefs."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "convert-scf-to-cf",
        "pyopt.conversions.scf_to_cf:convert_scf_to_cf",
        "Lower structured control flow to branches",
        title="SCFToControlFlowPass",
        aliases=("convert-loop-to-std", "convert-scf-to-std"),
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
        "pyopt.transforms.memref.strided_metadata:expand_strided_metadata",
        "Turn subviews and reshapes into explicit offsets, sizes and strides",
        title="ExpandStridedMetadataPass",
    ),
    PassInfo(
        "memref-expand",
        "pyopt.transforms.memref.expand:expand_memref_ops",
        "Turn memref.reshape into memref.reinterpret_cast",
        title="ExpandOpsPass",
    ),
    PassInfo(
        "fold-memref-alias-ops",
        "pyopt.transforms.memref.fold_aliases:fold_memref_aliases",
        "Let loads and stores of a view access the memref behind it",
        title="FoldMemRefAliasOpsPass",
    ),
    PassInfo(
        "affine-loop-unroll",
        "pyopt.transforms.affine.unroll:unroll_affine_loops",
        "Unroll innermost affine loops",
        title="AffineLoopUnroll",
        anchor="func.func",
        options=(
            Option("cleanup-unroll", False, "Fully unroll a loop that would have iterations left over"),
            Option("unroll-factor", 4, "Iterations in each new one; -1 unrolls fully", minimum=-1),
            Option("unroll-full-threshold", -1, "With a factor of -1, unroll every loop this short", minimum=-1),
            Option("unroll-num-reps", 1, "How often to unroll the loops that are then innermost", minimum=0),
            Option("unroll-up-to-factor", False, "Fully unroll a loop with fewer iterations than the factor"),
        ),
    ),
    PassInfo(
        "scf-forall-to-for",
        "pyopt.transforms.scf.loop_forms:convert_foralls_to_for",
        "Turn scf.forall into nested scf.for",
        title="SCFForallToForLoop",
    ),
    PassInfo(
        "scf-forall-to-parallel",
        "pyopt.transforms.scf.loop_forms:convert_foralls_to_parallel",
        "Turn scf.forall into scf.parallel",
        title="SCFForallToParallelLoop",
    ),
    PassInfo(
        "scf-parallel-for-to-nested-fors",
        "pyopt.transforms.scf.loop_forms:convert_parallel_loops_to_for",
        "Turn each scf.parallel without reductions into nested scf.for",
        title="SCFParallelForToNestedFors",
    ),
    PassInfo(
        "scf-parallel-loop-fusion",
        "pyopt.transforms.scf.parallel_fusion:fuse_parallel_loops",
        "Fuse neighbouring parallel loops over the same range",
        title="SCFParallelLoopFusion",
    ),
    PassInfo(
        "scf-parallel-loop-tiling",
        "pyopt.transforms.scf.parallel_tiling:tile_parallel_loops",
        "Tile innermost parallel loops",
        title="SCFParallelLoopTiling",
        options=(
            Option("no-min-max-bounds", False, "Guard a partial tile with scf.if instead of cutting it short"),
            Option("parallel-loop-tile-sizes", (), "Iterations in a tile, for each dimension; 1 if missing", item=int),
        ),
    ),
)
