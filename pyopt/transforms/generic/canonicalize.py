"""`--canonicalize`: every op's folds and canonical patterns, until nothing changes."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.core import Op
from pyopt.ir.diagnostics import report
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import RegionSimplification, apply_greedily
from pyopt.rewrite.patterns import ChosenPatterns, canonical, pattern_name


@declare_pass("canonicalize", title="Canonicalizer", takes_cycles="unreachable")
def canonicalize(
    root: Op,
    *,
    disable_patterns: Sequence[str] = option(
        (), "Leave out the patterns of these names, as --log-actions-to gives them"
    ),
    enable_patterns: Sequence[str] = option((), "Use only the patterns of these names"),
    max_iterations: int = option(10, "Most rounds over the IR; -1 for no limit", minimum=-1),
    max_num_rewrites: int = option(-1, "Most pattern rewrites in a round; -1 for no limit", minimum=-1),
    region_simplify: RegionSimplification = option(
        "normal", "Also simplify control flow", choices=("disabled", "normal", "aggressive")
    ),
    test_convergence: bool = option(False, "Fail if the rounds run out"),
    top_down: bool = option(True, "Visit ops from the top"),
) -> None:
    """Fold constants and bring ops into their canonical form."""
    patterns = canonical
    if disable_patterns or enable_patterns:
        _warn_of_unknown_names(root, [*disable_patterns, *enable_patterns])
        patterns = ChosenPatterns(canonical, only=enable_patterns, without=disable_patterns)
    converged = apply_greedily(
        root,
        patterns,
        top_down=top_down,
        region_simplify=region_simplify,
        max_iterations=max_iterations,
        max_rewrites=max_num_rewrites,
    )
    if test_convergence and not converged:
        raise root.plain_error(f"canonicalization did not converge in {max_iterations} iterations")


def _warn_of_unknown_names(root: Op, names: list[str]) -> None:
    known = {pattern_name(pattern) for op in root.walk() for pattern in canonical.for_class(type(op))}
    for name in names:
        if name not in known:
            warning = root.warning(f"no op here has a pattern called '{name}'")
            report(warning.hint("pyopt's patterns have other names than MLIR's; --log-actions-to=- shows them"))
