"""Bufferizing, and deciding where and when memory is allocated."""

from __future__ import annotations

import re

from pyopt.analysis.captures import captured_values
from pyopt.dialects import bufferization, linalg, memref, scf, tensor
from pyopt.dialects.transform import memory
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.attributes import Attribute
from pyopt.ir.builtin import Module
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import TensorType
from pyopt.ir.symbols import SymbolTables
from pyopt.rewrite.listeners import Recorder, also_telling
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.schedules.failures import Outputs, applied, silenceable, surely_applied, unless_declined
from pyopt.schedules.interpreter import Interpreter, Made, runs, runs_on_each
from pyopt.transforms.bufferize import allocation, driver, empty_tensors
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.buffers.placement import hoist_buffers_from_loops
from pyopt.transforms.linalg.promotion import Promotion, promote
from pyopt.transforms.memref import lifetimes
from pyopt.transforms.memref.relocation import multibuffer
from pyopt.transforms.scf.invariant_sizes import make_independent
from pyopt.transforms.vector.hoisting import forward_transfers

_COPIERS: dict[str, type[memref.Copy | linalg.Copy | bufferization.MaterializeInDestination]] = {
    each.name: each for each in (memref.Copy, linalg.Copy, bufferization.MaterializeInDestination)
}


@runs_on_each(memory.OneShotBufferize)
def one_shot_bufferize(step: memory.OneShotBufferize, target: Op, run: Interpreter) -> Made:
    if not isinstance(target, Module | FunctionLike):
        raise silenceable(step, "expected module or function target")
    if step.bufferize_function_boundaries and not isinstance(target, Module):
        raise silenceable(step, "expected module target")
    layouts = re.sub(r"\B(?=[A-Z])", "-", step.function_boundary_type_conversion or "InferLayoutMap").lower()
    options = Options(
        function_boundary_type_conversion=layouts,
        allow_return_allocs_from_loops=step.allow_return_allocs_from_loops,
        allow_unknown_ops=step.allow_unknown_ops,
        bufferize_function_boundaries=step.bufferize_function_boundaries,
        dump_alias_sets=step.dump_alias_sets,
        test_analysis_only=step.test_analysis_only,
        print_conflicts=step.print_conflicts,
        check_parallel_regions=step.check_parallel_regions,
    )
    own_copies = set(target.find_all(memref.Copy))
    try:
        driver.one_shot_bufferize(target, options)
    except CompileError as error:
        raise error.followed_by(step.plain_error("bufferization failed")) from None
    for copy in target.find_all(memref.Copy) if step.memcpy_op == linalg.Copy.name else ():
        if copy not in own_copies:
            run.at(copy).rewriter.replace_with(copy, linalg.Copy.build([copy.source], copy.target, loc=copy.loc))
    return [target]


@runs_on_each(memory.HoistBuffers)
def hoist_buffers(step: Op, target: Op, run: Interpreter) -> None:
    hoist_buffers_from_loops(target)


@runs_on_each(memory.EliminateEmpty)
def eliminate_empty(step: Op, target: Op, run: Interpreter) -> None:
    empty_tensors.eliminate_empty_tensors(_with_its_tensors(step, target))


@runs_on_each(memory.EliminateEmptyInputs)
def eliminate_empty_inputs(step: Op, target: Op, run: Interpreter) -> None:
    empty_tensors.compute_inputs_in_outputs(_with_its_tensors(step, target))


def _with_its_tensors(step: Op, target: Op) -> Op:
    """The analysis must see every use of each tensor."""
    outer = [value for region in target.regions for value in captured_values(region)]
    if any(is_tensor(value.type) for value in (*target.operands, *target.results, *outer)):
        raise step.plain_error("expected a target that shares no tensor with the ops around it").note(
            "target", target.loc
        )
    return target


@runs_on_each(memory.EmptyToAlloc, tensor.Empty)
def empty_to_alloc(step: Op, target: tensor.Empty, run: Interpreter) -> Made:
    return [run.rewriter.replace_with(target, bufferization.AllocTensor(target.result.type, target.dynamic_sizes))]


@runs_on_each(memory.BufferizeToAllocation)
def bufferize_to_allocation(step: memory.BufferizeToAllocation, target: Op, run: Interpreter) -> Made:
    on_stack = step.alloc_op == memref.Alloca.name
    how = allocation.Allocation(step.memory_space, on_stack, step.emit_dealloc, _COPIERS[step.memcpy_op])
    new = Recorder()
    b = Rewriter(target.loc, listener=also_telling(new, run.handles))
    made = allocation.bufferize_to_allocation(target, b, how, destination_only=step.bufferize_destination_only)
    buffer = unless_declined(
        made, silenceable(step, "failed to bufferize operation").note("target payload op", target.loc)
    )
    return buffer, [op for op in new.ops if op.block]


@runs(memory.PromoteTensor)
def promote_tensor(step: memory.PromoteTensor, run: Interpreter) -> Outputs:
    values = run.values(step.tensor)
    for value in values:
        if not isinstance(value.type, TensorType):
            raise silenceable(step, f"non-tensor type: '{value.type}'")
    return [[allocation.promote_tensor(value, Rewriter(value.loc), step.memory_space) for value in values]]


@runs_on_each(memory.Promote, linalg.StructuredOp)
def promote_operands(step: memory.Promote, target: linalg.StructuredOp, run: Interpreter) -> Made:
    positions, flags = range(len(target.operands)), dict(enumerate(step.use_full_tile_buffers))
    how = Promotion(
        positions=step.operands_to_promote or positions,
        whole=[position for position in positions if flags.get(position, step.use_full_tiles_by_default)],
        fits_exactly=step.use_original_subview_size,
        on_stack=step.use_alloca,
        memory_space=step.memory_space,
        alignment=step.alignment,
    )
    if step.mapping is not None:
        from pyopt.dialects import gpu

        spaces: dict[tuple[Attribute, ...], str] = {
            (gpu.MemorySpaceMappingAttr(name),): name for name in ("workgroup", "private")
        }
        chosen = spaces.get(tuple(step.mapping)) or Declined(
            "the mapping must be one memory space: workgroup or private"
        )
        how = how._replace(device_memory=surely_applied(chosen, step, target), whole=())
    return [surely_applied(promote(target, run.rewriter, how), step, target)]


@runs(memory.AllocaToGlobal)
def alloca_to_global(step: memory.AllocaToGlobal, run: Interpreter) -> Outputs:
    symbols, pairs = SymbolTables(), []
    for target in run.ops(step.target):
        assert isinstance(target, memref.Alloca)
        pairs.append(applied(lifetimes.to_global(target, run.at(target).rewriter, symbols), step, target))
    return list(zip(*pairs, strict=True))


@runs_on_each(memory.Multibuffer, memref.Alloc)
def multibuffer_allocation(step: memory.Multibuffer, target: memref.Alloc, run: Interpreter) -> Made:
    if not all(isinstance(user, memref.Dealloc) or user.enclosing(LoopLike) for user in target.memref.users):
        return [None]
    made = multibuffer(target, run.rewriter, step.factor, trusting=step.skip_analysis)
    return [unless_declined(made, silenceable(target, "op failed to multibuffer"))]


@runs_on_each(memory.EraseDeadStores)
def erase_dead_stores(step: Op, target: Op, run: Interpreter) -> None:
    forward_transfers(target, run.rewriter)
    lifetimes.erase_unread_buffers(target, run.rewriter)


@runs_on_each(memory.MakeTensorIndependent)
@runs_on_each(memory.MakeBufferIndependent)
def make_loop_independent(step: memory.MakingIndependent, target: Op, run: Interpreter) -> Made:
    def refusal(message: str) -> CompileError:
        return silenceable(step, message).note("target op", target.loc)

    loops = [op for op in target.ancestors() if isinstance(op, scf.For)]
    if len(loops) < step.num_loops:
        raise refusal(f"could not find {len(loops)}-th enclosing loop")
    is_of_dialect = step.name.startswith(f"transform.{target.dialect}.")
    if not (is_of_dialect and isinstance(target, tensor.Empty | tensor.Pad | memref.Alloca)):
        raise refusal("unsupported target op")
    variables = [loop.induction_variable for loop in loops[: max(step.num_loops, 0)]]
    made = make_independent(target, run.rewriter, variables)
    return [unless_declined(made, refusal("could not make target op loop-independent"))]
