"""Chooses processors for the loops of `scf.parallel`."""

from __future__ import annotations

from pyopt.dialects import gpu, scf
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option

MAPPING = "mapping"
_LEVELS = ("block", "thread")


def _assign(loop: scf.Parallel, depth: int, innermost_first: bool) -> None:
    if MAPPING in loop.attributes:
        return
    rank, same = len(loop.steps), AffineMap.identity(1)
    axes = gpu.AXES[:rank] if depth < len(_LEVELS) else ()
    processors = [f"{_LEVELS[depth]}_{axis}" for axis in (axes[::-1] if innermost_first else axes)]
    processors += ["sequential"] * (rank - len(axes))
    loop.set_attribute(MAPPING, ArrayAttr(tuple(gpu.LoopMappingAttr(each, same, same) for each in processors)))
    for op in loop.body.entry:
        if isinstance(op, scf.Parallel):
            _assign(op, depth + 1, innermost_first)


@declare_pass("gpu-map-parallel-loops", title="GpuMapParallelLoopsPass", anchor="func.func")
def map_parallel_loops(
    root: Op,
    *,
    mapping_policy: str = option(
        "outermost-first", "Which loop gets the axis x", choices=("outermost-first", "innermost-first")
    ),
) -> None:
    """Give the outer parallel loops to blocks, and those directly inside to threads."""
    for loop in root.find_all(scf.Parallel):
        if not any(isinstance(op, scf.Parallel) for op in loop.ancestors()):
            _assign(loop, 0, mapping_policy == "innermost-first")
