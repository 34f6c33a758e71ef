"""`--canonicalize`: every op's folds and canonical patterns, until nothing changes."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import RegionSimplification, apply_greedily
from pyopt.rewrite.patterns import canonical


@declare_pass("canonicalize", title="Canonicalizer", takes_cycles="unreachable")
def canonicalize(
    root: Op,
    *,
    max_iterations: int = option(10, "Most rounds over the IR; -1 for no limit", minimum=-1),
    max_num_rewrites: int = option(-1, "Most pattern rewrites in a round; -1 for no limit", minimum=-1),
    region_simplify: RegionSimplification = option(
        "normal", "Also simplify control flow", choices=("disabled", "normal", "aggressive")
    ),
    test_convergence: bool = option(False, "Fail if the rounds run out"),
    top_down: bool = option(True, "Visit ops from the top"),
) -> None:
    """Fold constants and bring ops into their canonical form."""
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
