"""A kernel as a plain function, in a module of its own: where both ways of running one start."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import func, gpu, memref, spirv
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir import builtin
from pyopt.ir.attributes import UNIT, IntegerAttr
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.diagnostics import error_at
from pyopt.ir.symbols import SymbolTables, symbol_name
from pyopt.ir.types import FunctionType, Type
from pyopt.ir.values import Value, types_of
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import ANY_OP, Pipeline, parse_steps
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.generic.inline import inline_call
from pyopt.transforms.gpu.outlining import outline_kernels, sink_into
from pyopt.transforms.growth import CopyBudget

#: Marks the `memref.alloc` of a buffer that all threads of a block share.
SHARED = "pyopt.shared"
_WORKGROUP_SPACES = (gpu.WORKGROUP, IntegerAttr(3), spirv.StorageClassAttr("Workgroup"))


def run_passes(root: Op, text: str) -> None:
    PassManager(verify_each=False).run(Pipeline(ANY_OP, parse_steps(text)), root)


def outline_launches(root: Op) -> list[gpu.LaunchFunc]:
    """Afterwards every launch names a kernel."""
    for launch in root.find_all(gpu.Launch):
        if any(isinstance(op, gpu.Launch | gpu.Module) for op in launch.ancestors()):
            raise launch.plain_error("cannot run a launch that stands inside a kernel")
        sink_into(launch, lambda op: isinstance(op, ConstantLike))
    for module in root.find_all(builtin.Module):
        outline_kernels(module)
    return root.find_all(gpu.LaunchFunc)


def kernel_of(launch: gpu.LaunchFunc, symbols: SymbolTables) -> FunctionLike:
    kernel = symbols.lookup(launch, launch.kernel)
    if not isinstance(kernel, gpu.Func | func.Func) or kernel.is_external:
        raise launch.plain_error(f"cannot run '{launch.kernel}', which is compiled already or has no body")
    if types_of(launch.arguments) != tuple(kernel.argument_types):
        raise launch.error(f"has arguments that do not match those of '{launch.kernel}'")
    return kernel


def shared_buffer(b: Builder, type: Type, sizes: Sequence[Value] = ()) -> Value:
    return b.emit(memref.Alloc(type, sizes).with_attributes({SHARED: UNIT}))


def standalone(kernel: FunctionLike) -> func.Func:
    """A copy, beside copies of what it may call. Its workgroup memory is `SHARED`, and its private memory a stack."""
    assert kernel.block
    module = builtin.Module(Region(Block()))
    module.loc, b = kernel.loc, Rewriter(kernel.loc)
    b.at_end(module.body.entry)
    for op in kernel.block:
        if not (isinstance(op, gpu.Func | spirv.Module) or gpu.KERNEL in op.attributes):
            b.clone(op)
    copy = kernel.clone()
    function = b.insert(func.Func(symbol_name(kernel) or "", FunctionType(tuple(kernel.argument_types), ()), Region()))
    if isinstance(copy, gpu.Func):
        b.at_start(copy.body.entry)
        for buffer in (*copy.workgroup_buffers, *copy.private_buffers):
            if not memref.type_of(buffer).is_static:
                raise error_at(kernel.loc, f"a kernel's memory must have a static size, unlike '{buffer.type}'")
            is_shared = buffer in copy.workgroup_buffers
            buffer.replace_all_uses_with(
                shared_buffer(b, buffer.type) if is_shared else b.emit(memref.Alloca(buffer.type))
            )
        copy.body.entry.set_arguments(copy.body.arguments[: copy.ordinary_count])
    b.inline_region(copy.function_body, function.body)
    for op in module.walk():
        if isinstance(op, gpu.Return):
            Rewriter.preceding(op).replace_with(op, func.Return())
        elif isinstance(op, memref.Alloc) and op.type.memory_space in _WORKGROUP_SPACES:
            op.set_attribute(SHARED, UNIT)
        elif isinstance(op, memref.Dealloc) and op.memref.op and SHARED in op.memref.op.attributes:
            op.erase()
    return function


def inline_calls(function: func.Func, is_wanted: Callable[[func.Func], bool]) -> None:
    symbols, budget = SymbolTables(), CopyBudget(function.outermost(), "a kernel's calls are inlined; use a loop")
    pending: list[tuple[func.Call, tuple[func.Func, ...]]] = [
        (call, (function,)) for call in function.find_all(func.Call)
    ]
    for call, callers in pending:
        callee = symbols.lookup(call, call.callee)
        if isinstance(callee, func.Func) and not callee.is_external and is_wanted(callee):
            if callee in callers:
                raise call.plain_error(f"a kernel cannot call '{callee.sym_name}' recursively")
            budget.spend(len(callee.walk()), call, "inlining")
            pending += [(op, (*callers, callee)) for op in inline_call(call, callee) if isinstance(op, func.Call)]
