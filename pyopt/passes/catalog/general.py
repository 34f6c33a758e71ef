"""Passes that optimize IR of any dialect."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "arith-expand",
        "pyopt.transforms.arith.expand:arith_expand",
        "Write rounded division, minimum, maximum and scaling with simpler arith ops",
        title="ArithExpandOpsPass",
        options=(
            Option("include-bf16", False, "Also expand conversions between bf16 and f32"),
            Option("include-f4e2m1", False, "Also expand conversions from and to f4E2M1FN"),
            Option("include-f8e8m0", False, "Also expand conversions from and to f8E8M0FNU"),
        ),
    ),
    PassInfo(
        "canonicalize",
        "pyopt.transforms.generic.canonicalize:canonicalize",
        "Fold constants and bring ops into their canonical form",
        title="Canonicalizer",
        takes_cycles="unreachable",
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
        "pyopt.transforms.generic.cse:eliminate_common_subexpressions",
        "Eliminate common subexpressions",
        title="CSE",
        takes_cycles="anywhere",
        statistics=(("num-cse'd", "Number of operations CSE'd"), ("num-dce'd", "Number of operations DCE'd")),
    ),
    PassInfo(
        "inline",
        "pyopt.transforms.generic.inline:inline",
        "Inline function calls",
        title="Inliner",
        takes_cycles="unreachable",
        options=(
            Option("default-pipeline", "canonicalize", "The passes that simplify each function between rounds"),
            Option("inlining-threshold", -1, "Most size of a callee, in percent of its caller; -1 for any", minimum=-1),
            Option("max-iterations", 4, "Most rounds over functions that call each other", minimum=0),
            Option("op-pipelines", "", "Pipelines for kinds of function, such as func.func(cse)"),
        ),
    ),
    PassInfo(
        "loop-invariant-code-motion",
        "pyopt.transforms.generic.licm:hoist_loop_invariants",
        "Move what does not change out of loops",
        title="LoopInvariantCodeMotion",
        takes_cycles="anywhere",
    ),
    PassInfo(
        "print-op-stats",
        "pyopt.transforms.generic.inspection:print_op_stats",
        "Count the ops of each kind, on standard error",
        title="PrintOpStats",
        takes_cycles="anywhere",
        options=(Option("json", False, "Print the counts as JSON"),),
    ),
    PassInfo(
        "sccp",
        "pyopt.transforms.generic.sccp:propagate_constants",
        "Propagate constants through branches, regions and calls",
        title="SCCP",
        takes_cycles="anywhere",
    ),
    PassInfo(
        "strip-debuginfo",
        "pyopt.transforms.generic.strip_debuginfo:strip_debuginfo",
        "Make every location unknown",
        title="StripDebugInfo",
        takes_cycles="anywhere",
    ),
    PassInfo(
        "symbol-dce",
        "pyopt.transforms.generic.symbols:eliminate_dead_symbols",
        "Erase private symbols that nothing uses",
        title="SymbolDCE",
        takes_cycles="anywhere",
        statistics=(("num-dce'd", "Number of symbols DCE'd"),),
    ),
    PassInfo(
        "symbol-privatize",
        "pyopt.transforms.generic.symbols:privatize_symbols",
        "Make symbols private",
        title="SymbolPrivatize",
        takes_cycles="anywhere",
        options=(Option("exclude", (), "The symbols to leave as they are"),),
    ),
    PassInfo(
        "view-op-graph",
        "pyopt.transforms.generic.inspection:view_op_graph",
        "Draw the ops for Graphviz, on standard error",
        title="ViewOpGraph",
        takes_cycles="anywhere",
        options=(
            Option("max-label-len", 20, "Cut longer types and attributes short", minimum=1),
            Option("print-attrs", True, "Show attributes"),
            Option("print-control-flow-edges", False, "Draw the order of ops, and branches"),
            Option("print-data-flow-edges", True, "Draw an edge from each value to its uses"),
            Option("print-result-types", True, "Show the types of results"),
        ),
    ),
)
