"""Passes on Linalg and tensors."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "convert-linalg-to-affine-loops",
        "pyopt.conversions.linalg_to_loops:convert_to_affine_loops",
        "Lower linalg ops on buffers to affine loops",
        title="ConvertLinalgToAffineLoopsPass",
    ),
    PassInfo(
        "convert-linalg-to-loops",
        "pyopt.conversions.linalg_to_loops:convert_to_loops",
        "Lower linalg ops on buffers to scf.for loops",
        title="ConvertLinalgToLoopsPass",
    ),
    PassInfo(
        "convert-linalg-to-parallel-loops",
        "pyopt.conversions.linalg_to_loops:convert_to_parallel_loops",
        "Lower linalg ops on buffers to scf.parallel loops",
        title="ConvertLinalgToParallelLoopsPass",
        options=(
            Option("fast-math", False, "With parallel-reductions, also regroup float sums and products"),
            Option("parallel-reductions", False, "Lower associative reductions to scf.parallel with scf.reduce"),
            Option(
                "prove-independence", False, "Keep a 'parallel' iterator sequential if its iterations may interfere"
            ),
        ),
        aliases=("linalg-to-parallel-loops",),
    ),
    PassInfo(
        "linalg-decompose-ops",
        "pyopt.transforms.linalg.decompose:decompose_ops",
        "Rewrite softmax, pack, unpack, gather, scatter and bitcast as ops that bufferize and lower to loops",
        title="LinalgDecomposeOpsPass",
    ),
    PassInfo(
        "linalg-generalize-named-ops",
        "pyopt.transforms.linalg.generalize:generalize_named_ops",
        "Rewrite named linalg ops as linalg.generic",
        title="LinalgGeneralizeNamedOpsPass",
    ),
)
