"""Passes that optimize IR of any dialect."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "canonicalize",
        "pyopt.transforms.canonicalize:canonicalize",
        "Fold constants and bring ops into their canonical form",
        title="Canonicalizer",
        options=(
            Option("max-iterations", 10, "Most rounds over the IR; -1 for no limit", minimum=-1),
            Option("max-num-rewrites", -1, "Most pattern rewrites in a round; -1 for no limit", minimum=-1),
            Option("region-simplify", "normal", "Also simplify control flow", ("disabled", "normal", "aggressive")),
            Option("test-convergence", False, "Fail if the rounds run out"),
            Option("top-down", True, "Visit ops from the top"),
        ),
    ),
    PassInfo(
        "cse",
        "pyopt.transforms.cse:eliminate_common_subexpressions",
        "Eliminate common subexpressions",
        title="CSE",
        statistics=(("num-cse'd", "Number of operations CSE'd"), ("num-dce'd", "Number of operations DCE'd")),
    ),
)
