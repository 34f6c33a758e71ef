"""Prints what pyopt has of mlir-opt's dialects and passes: `python docs/write_coverage.py > docs/coverage.md`."""

import textwrap

from pyopt.ir import registry
from pyopt.passes.catalog import is_lacking, mlir_pass_names

#: Of every other dialect that pyopt has, it has all ops.
MISSING_OPS = {
    "gpu": "those for sparse matrices, and `subgroup_mma_*`",
    "omp": "all that `--convert-scf-to-openmp` does not need",
    "shape": "all that `--lower-quant-ops` does not make",
    "transform": "those for PDL, and for dialects that pyopt lacks",
}

INTRODUCTION = """# What pyopt has of mlir-opt 22

`docs/write_coverage.py` writes this page. The [reference](reference.md) describes each pass and lists each op, with
pyopt's own. [Differences](differences.md) names the few options that are missing. Ops of a dialect that pyopt lacks
stay intact in generic form, under `--allow-unregistered-dialect`."""


def dialect_row(name):
    if registry.is_lacking(name):
        return f"| `{name}` | no | | |"
    extent = "in part" if name in MISSING_OPS else "yes"
    return f"| `{name}` | {extent} | {len(registry.ops_of(name))} | {MISSING_OPS.get(name, '')} |"


def pass_list(heading, names):
    flags = ", ".join(f"`--{name}`" for name in names)
    return f"\n### {heading} ({len(names)})\n\n{textwrap.fill(flags, 120, break_on_hyphens=False)}"


def lines():
    yield INTRODUCTION
    yield "\n## Dialects\n\n| Dialect | In pyopt | Its ops there | Missing ops |\n|---|---|---|---|"
    yield from map(dialect_row, sorted(registry.MLIR_DIALECTS))
    names = mlir_pass_names()
    lacking = [name for name in names if is_lacking(name)]
    for_tests = [name for name in lacking if "test" in name.split("-")]
    yield "\n## Passes and pipelines"
    yield pass_list("In pyopt", [name for name in names if name not in lacking])
    yield pass_list("Not in pyopt", [name for name in lacking if name not in for_tests])
    yield pass_list("Not in pyopt, and only for testing MLIR itself", for_tests)


if __name__ == "__main__":
    print("\n".join(lines()))
