"""A kernel becomes a function that runs one block."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.gpu_to_cpu.turns import START, cut_at_barriers, keep_across_cuts, place_number, take_turns
from pyopt.conversions.scf_to_cf import lower_to_branches
from pyopt.dialects import arith, func, gpu, memref
from pyopt.interfaces.control_flow import LoopRange
from pyopt.ir.core import Block, Region
from pyopt.ir.diagnostics import error_at
from pyopt.ir.types import I32, INDEX, FunctionType
from pyopt.ir.values import Value, types_of
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.gpu.collectives import Subgroups, expand_all_reduce, lanes_needed
from pyopt.transforms.gpu.standalone import SHARED, inline_calls, run_passes
from pyopt.transforms.scf.loop_builder import LoopBuilder

#: As on NVIDIA's devices, unless the kernel's shuffles are wider.
SUBGROUP_SIZE = 32
#: What the function of a block takes before the kernel's arguments: three of each, and the size of its dynamic memory.
_GIVEN = (gpu.BlockId, gpu.GridDim, gpu.BlockDim, gpu.ClusterDimBlocks)
_GIVEN_COUNT = 3 * len(_GIVEN) + 1


def _uses_threads(function: func.Func) -> bool:
    return any(
        op.dialect == "gpu" or (isinstance(op, func.Call) and op.callee != function.sym_name) for op in function.walk()
    )


def _coordinate(b: LoopBuilder, op: gpu.AxisCoordinate, given: Sequence[Value], thread: Value) -> Value:
    block, grid, size, cluster = (given[3 * position + op.axis] for position in range(len(_GIVEN)))
    if type(op) in _GIVEN:
        return given[3 * _GIVEN.index(type(op)) + op.axis]
    if isinstance(op, gpu.ClusterId | gpu.ClusterDim | gpu.ClusterBlockId):
        operation = arith.RemUI if isinstance(op, gpu.ClusterBlockId) else arith.DivUI
        return b.apply(operation, grid if isinstance(op, gpu.ClusterDim) else block, cluster)
    for earlier in given[6 : 6 + op.axis]:
        thread = b.apply(arith.DivUI, thread, earlier)
    own = b.apply(arith.RemUI, thread, size)
    return b.add(b.mul(block, size), own) if isinstance(op, gpu.GlobalId) else own


def _recomputed(b: LoopBuilder, value: Value, given: Sequence[Value]) -> Value:
    """The size of a shared buffer, outside its kernel."""
    op = value.op
    if isinstance(op, gpu.BlockDim | gpu.GridDim):
        return _coordinate(b, op, given, given[0])
    if not (op and op.dialect == "arith"):
        raise error_at(value.loc, "the size of workgroup memory may depend only on those of the block and the grid")
    return b.clone(op, {each: _recomputed(b, each, given) for each in op.operands}).results[0]


def _stack_to_heap(function: func.Func) -> None:
    """A thread's stack does not outlast its turn."""
    b = Rewriter()
    for stack in function.find_all(memref.Alloca):
        if stack.operands and stack.block is not function.body.entry:
            raise stack.plain_error("in a kernel with barriers, a stack buffer of dynamic size must stand at the top")
        b.loc = stack.loc
        b.before(stack) if stack.operands else b.at_start(function.body.entry)
        heap = b.replace_with(stack, memref.Alloc(stack.type, stack.dynamic_sizes, stack.symbols, stack.alignment))
        for end in function.find_all(func.Return):
            Builder.preceding(end).insert(memref.Dealloc(heap.memref))


def _prepare(kernel: func.Func) -> None:
    """Leave one flat graph of blocks, in which threads meet only at barriers."""
    assert kernel.parent
    run_passes(kernel.parent, "convert-linalg-to-loops,lower-affine")
    lower_to_branches(kernel.parent)
    inline_calls(kernel, _uses_threads)
    for reduction in kernel.find_all(gpu.AllReduce):
        expand_all_reduce(reduction)
    Subgroups(max(SUBGROUP_SIZE, lanes_needed(kernel))).expand(kernel)
    lower_to_branches(kernel)


def block_function(kernel: func.Func, name: str) -> func.Func:
    """`kernel` is from `standalone`, and becomes the function of one thread's turn."""
    _prepare(kernel)
    types = (*[INDEX] * _GIVEN_COUNT, *kernel.argument_types)
    b = LoopBuilder.preceding(kernel)
    function = b.insert(func.Func(name, FunctionType(types, ()), Region(), "private"))
    passed: list[Value] = list(b.add_block(function.body, types).arguments)
    b.before(b.insert(func.Return()))
    dispatch = Block((I32, INDEX, *types), kernel.loc)
    place, thread, *given = dispatch.arguments
    for old, new in zip(kernel.body.arguments, given[_GIVEN_COUNT:], strict=True):
        old.replace_all_uses_with(new)
    kernel.body.entry.set_arguments(())

    buffers = _take_shared_buffers(b, kernel, dispatch, passed)
    if kernel.find_all(gpu.Barrier):
        _stack_to_heap(kernel)
    barriers = cut_at_barriers(kernel, dispatch, place)
    for op in kernel.find_all(gpu.AxisCoordinate):
        inside = LoopBuilder.preceding(dispatch.terminator)
        inside.replace(op, _coordinate(inside, op, given, thread))
    count = b.mul(b.mul(passed[6], passed[7]), passed[8])
    buffers += [b.emit(memref.Alloc(each.type, [count])) for each in keep_across_cuts(kernel, thread)]
    kernel.function_type, kernel.sym_visibility = FunctionType(types_of(dispatch.arguments), (I32,)), "private"

    def go_on(thread: Value, place: Value) -> Value:
        return b.emit(func.Call(kernel.sym_name, [place, thread, *passed, *buffers], [I32]))

    if barriers:
        take_turns(b, count, barriers, go_on)
    else:
        b.loop(LoopRange(0, count, 1), (), lambda thread, _: [go_on(thread, place_number(b, START))])
    for buffer in buffers:
        b.insert(memref.Dealloc(buffer))
    return function


def _take_shared_buffers(b: LoopBuilder, kernel: func.Func, dispatch: Block, given: Sequence[Value]) -> list[Value]:
    """The block allocates them, and passes them to each thread."""
    buffers = []
    dynamic: Value | None = None
    for op in kernel.walk():
        if isinstance(op, gpu.DynamicSharedMemory):
            if dynamic is None:
                buffers.append(b.emit(memref.Alloc(op.memref.type, [given[_GIVEN_COUNT - 1]], (), 64)))
                dynamic = dispatch.add_argument(op.memref.type)
            b.replace(op, dynamic)
        elif isinstance(op, memref.Alloc) and SHARED in op.attributes:
            buffers.append(b.emit(memref.Alloc(op.type, [_recomputed(b, size, given) for size in op.dynamic_sizes])))
            b.replace(op, dispatch.add_argument(op.type))
    return buffers
