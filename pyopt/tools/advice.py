"""Warnings about a pipeline that ran, but probably did not do what was meant."""

from __future__ import annotations

from pyopt.ir import registry
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.values import owner_of
from pyopt.passes.pipeline import ANY_OP, Pass, Pipeline
from pyopt.support.text import suggestion

_LOWERING_PASSES = {
    "affine": "--lower-affine",
    "arith": "--convert-arith-to-llvm",
    "bufferization": "--convert-bufferization-to-memref",
    "cf": "--convert-cf-to-llvm",
    "complex": "--convert-complex-to-llvm",
    "func": "--convert-func-to-llvm",
    "index": "--convert-index-to-llvm",
    "linalg": "--convert-linalg-to-loops",
    "math": "--convert-math-to-llvm",
    "memref": "--expand-strided-metadata --finalize-memref-to-llvm",
    "scf": "--convert-scf-to-cf",
    "tensor": "--one-shot-bufferize",
    "ub": "--convert-ub-to-llvm",
    "vector": "--convert-vector-to-llvm",
}
_USUAL_ANCHORS = ["builtin.module", "func.func", "llvm.func", "gpu.module"]


def warn_of_unknown_anchors(pipeline: Pipeline) -> None:
    for anchor in dict.fromkeys(step.anchor for step in pipeline.walk() if isinstance(step, Pipeline)):
        if anchor != ANY_OP and registry.find_op(anchor) is None:
            message = f"the pipeline is anchored on '{anchor}', which is no known op, so its passes do not run"
            warning = Diagnostic("warning", UNKNOWN_LOCATION, message, advisory=True)
            if registry.is_lacking(dialect := anchor.partition(".")[0]):
                warning.hint(f"'{dialect}' is a dialect of MLIR's that pyopt lacks")
            elif nearest := suggestion(anchor, _USUAL_ANCHORS):
                warning.hint(f"did you mean '{nearest}'?")
            report(warning)


def warn_of_remaining_casts(pipeline: Pipeline, root: Op) -> None:
    """After `--reconcile-unrealized-casts`, a cast that remains borders on an op that was not lowered."""
    if not any(isinstance(step, Pass) and step.info.name == "reconcile-unrealized-casts" for step in pipeline.walk()):
        return
    if not (casts := root.find_all(UnrealizedCast)):
        return
    culprits: dict[str, Op] = {}
    for cast in casts:
        for op in (*map(owner_of, cast.inputs), *[user for value in cast.outputs for user in value.users]):
            if op.dialect not in ("llvm", "spirv", "builtin"):
                culprits.setdefault(op.name, op)
    warning = casts[0].warning(f"{len(casts)} unrealized cast{' remains' if len(casts) == 1 else 's remain'}")
    for name, op in culprits.items():
        lowering = _LOWERING_PASSES.get(op.dialect)
        warning.hint(
            f"'{name}' is not lowered: {f'run {lowering}' if lowering else 'pyopt has no pass for it'}", op.loc
        )
    report(warning.hint("--lower-to-llvm picks the passes and their order"))
