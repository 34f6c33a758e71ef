"""`--canonicalize`: every op's folds and canonical patterns, until nothing changes."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.rewrite.greedy import RegionSimplification, apply_greedily
from pyopt.rewrite.patterns import canonical


def canonicalize(
    root: Op,
    *,
    max_iterations: int = 10,
    max_num_rewrites: int = -1,
    region_simplify: RegionSimplification = "normal",
    test_convergence: bool = False,
    top_down: bool = True,
) -> None:
    converged = apply_greedily(
        root,
        canonical,
        top_down=top_down,
        region_simplify=region_simplify,
        max_iterations=max_iterations,
        max_rewrites=max_num_rewrites,
    )
    if test_convergence and not converged:
        raise root.plain_error(f"canonicalization did not converge in {max_iterations} iterations")
