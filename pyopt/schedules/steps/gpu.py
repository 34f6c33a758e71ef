"""Mapping `scf.forall` to blocks and threads."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.dialects import gpu, scf
from pyopt.dialects.transform.gpu import MapToBlocks, MapToThreads
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.rewrite.outcomes import Declined
from pyopt.schedules.failures import silenceable
from pyopt.schedules.interpreter import Interpreter, Made, runs_on_each
from pyopt.transforms.gpu import foralls

#: NVIDIA's, to which MLIR holds every launch: along each axis, and in all.
_LARGEST_GRID, _LARGEST_BLOCK = ((1 << 31) - 1, 65535, 65535, (1 << 31) - 1), (1024, 1024, 64, 1024)
_ONE = (1, 1, 1)


def _check_limits(step: Op, grid: Sequence[int], block: Sequence[int]) -> None:
    sizes = *grid, prod(grid), *block, prod(block)
    if any(size > limit for size, limit in zip(sizes, _LARGEST_GRID + _LARGEST_BLOCK, strict=True)):
        launch = f"a GPU kernel with grid_dims = {tuple(grid)} block_dims = {tuple(block)}"
        error = silenceable(step, f"Trying to launch {launch}. It is larger than the limits.")
        raise error.note('"block_dims" is too large') if isinstance(step, MapToThreads) else error


def _surely(step: Op, problem: Declined | None) -> None:
    if problem:
        raise step.plain_error(problem.reason)


@runs_on_each(MapToBlocks)
def map_to_blocks(step: MapToBlocks, target: Op, run: Interpreter) -> Made:
    def refusal(message: str) -> CompileError:
        return silenceable(step, message).note("when applied to this payload op", target.loc)

    if not (step.generate_gpu_launch or isinstance(target, gpu.Launch)):
        raise refusal("Given target is not gpu.launch, set `generate_gpu_launch` attribute")
    loops = [loop for loop in target.find_all(scf.Forall) if not loop.enclosing(scf.Forall)]
    if len(loops) != 1:
        raise refusal("could not find a unique topLevel scf.forall")
    (loop,), b = loops, run.rewriter
    if not (step.generate_gpu_launch or step.grid_dims):
        raise step.plain_error("transform require size-3 mapping")
    if min(step.grid_dims or _ONE) < 1:
        raise step.plain_error("grid_dims must be positive")
    _surely(step, foralls.why_not_mappable(loop, to_blocks=True))
    grid = step.grid_dims or foralls.grid_for(loop)
    _check_limits(step, grid, _ONE)
    launch = target
    if step.generate_gpu_launch:
        launch, loop = foralls.move_into_launch(loop, b)
    assert isinstance(launch, gpu.Launch)
    _surely(step, foralls.map_to_blocks(loop, b, grid))
    foralls.resize(launch, b, "grid", grid)
    return [launch]


@runs_on_each(MapToThreads)
def map_to_threads(step: MapToThreads, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, gpu.Launch):
        raise silenceable(step, "Given target is not a gpu.launch")
    if len(step.block_dims) != 3:
        raise step.plain_error("requires size-3 thread mapping")
    if min(*step.block_dims, step.warp_size) < 1:
        raise step.plain_error("block_dims and warp_size must be positive")
    _check_limits(step, _ONE, step.block_dims)
    foralls.resize(target, run.rewriter, "block", step.block_dims)
    problem = foralls.map_to_threads(
        target, run.rewriter, step.block_dims, step.warp_size, synchronizes=step.sync_after_distribute
    )
    _surely(step, problem)
    return [target]
