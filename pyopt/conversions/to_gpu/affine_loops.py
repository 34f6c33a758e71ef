"""A nest of `affine.for` becomes a launch with a block or a thread for each iteration."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.lower_affine import greatest_of, least_of
from pyopt.dialects import affine, arith, gpu
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.rewriter import Rewriter


def _nest(outer: affine.For, depth: int) -> list[affine.For]:
    nest = [outer]
    while True:
        loop = nest[-1]
        if loop.inits:
            raise loop.plain_error("affine loop with iter_args cannot be converted to GPU kernel")
        if any(outer.body.defines(value) for value in loop.operands):
            raise loop.plain_error("loops with bounds depending on other mapped loops are not supported")
        if len(nest) == depth:
            return nest
        inner = loop.body.entry.without_terminator()
        if len(inner) != 1:
            raise loop.plain_error("expected perfectly nested loops in the body")
        if not isinstance(inner[0], affine.For):
            raise inner[0].plain_error("expected a nested loop")
        nest.append(inner[0])


def _launch(nest: Sequence[affine.For], block_dims: int) -> None:
    b = Rewriter.preceding(nest[0])
    starts, counts, steps = [], [], []
    for loop in nest:
        b.loc = loop.loc
        starts.append(greatest_of(b, loop.lower_bound))
        count = b.emit(arith.SubI(least_of(b, loop.upper_bound), starts[-1]))
        steps.append(index_value(b, loop.step))
        counts.append(count if loop.step == 1 else b.emit(arith.CeilDivSI(count, steps[-1])))
    b.loc = nest[0].loc
    ones = [index_value(b, 1)] * 3 if len(nest) < 6 else []
    launch = b.insert(gpu.Launch.build([*counts[:block_dims], *ones][:3], [*counts[block_dims:], *ones][:3]))
    end = launch.body.entry.terminator
    b.before(end)
    ids = (*launch.block_ids[:block_dims], *launch.thread_ids)
    for loop, id, start, step in zip(nest, ids, starts, steps, strict=False):
        distance = id if loop.step == 1 else b.emit(arith.MulI(step, id))
        loop.induction_variable.replace_all_uses_with(b.emit(arith.AddI(start, distance)))
    end.loc = nest[-1].body.entry.terminator.loc
    for op in nest[-1].body.entry.without_terminator():
        b.move(op)
    nest[0].erase()


@declare_pass("convert-affine-for-to-gpu", title="ConvertAffineForToGPUPass")
def convert_affine_loops(
    root: Op,
    *,
    gpu_block_dims: int = option(1, "How many outer loops go to blocks", minimum=0),
    gpu_thread_dims: int = option(1, "How many loops inside those go to threads", minimum=0),
) -> None:
    """Launch the outermost affine loops of a function, which must be parallel, on blocks and threads."""
    functions = [function for function in root.find_all(FunctionLike) if not function.is_external]
    for loop in [
        op for each in functions for block in each.function_body for op in block if isinstance(op, affine.For)
    ]:
        for count, noun in ((gpu_block_dims, "block"), (gpu_thread_dims, "thread")):
            if count > 3:
                raise loop.plain_error(f"cannot map to more than 3 {noun} dimensions")
        if depth := gpu_block_dims + gpu_thread_dims:
            _launch(_nest(loop, depth), gpu_block_dims)
