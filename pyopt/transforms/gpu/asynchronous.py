"""Chains the host's requests to a device by tokens, so that the host waits only where it must."""

from __future__ import annotations

from pyopt.dialects import gpu
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.core import Block, Op
from pyopt.ir.values import Value, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter


def _with_token(op: gpu.Asynchronous, rewriter: Rewriter) -> Value:
    if op.async_token:
        return op.async_token
    copy = rewriter.clone(op)
    copy.set_result_types([*types_of(op.results), gpu.TOKEN])
    rewriter.replace(op, copy.results[:-1])
    return copy.results[-1]


def _chain(block: Block) -> None:
    token: Value | None = None
    for op in list(block):
        rewriter = Rewriter.preceding(op)
        if isinstance(op, gpu.Launch):
            raise op.error("replace with gpu.launch_func first")
        if isinstance(op, gpu.Asynchronous):
            is_wait = isinstance(op, gpu.Wait)
            if token is None and not is_wait:
                token = rewriter.emit(gpu.Wait(gpu.TOKEN))
            if token and token not in op.dependencies:
                op.dependencies = (token, *op.dependencies)
            token = op.async_token if is_wait else _with_token(op, rewriter)
        elif token and (op.terminator or not is_effect_free(op)):
            rewriter.insert(gpu.Wait(dependencies=[token]))
            token = None


@declare_pass("gpu-async-region", title="GpuAsyncRegionPass", anchor="func.func")
def make_asynchronous(root: Op) -> None:
    """Make gpu ops asynchronous, and wait for them before each op with an effect."""
    for block in [block for op in root.walk(post_order=True) for region in op.regions for block in region]:
        _chain(block)
