"""From a launch of a region to a launch of a kernel."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.analysis.captures import captured_values
from pyopt.dialects import arith, dlti, gpu, memref
from pyopt.interfaces.constants import ConstantLike, constant_integer
from pyopt.ir import builtin
from pyopt.ir.attributes import UNIT, Attribute, StringAttr, SymbolRefAttr, to_signed
from pyopt.ir.core import Block, CloneMap, Op, Region
from pyopt.ir.locations import Source
from pyopt.ir.symbols import Symbol, SymbolTables, ops_in_scope, symbol_name, symbol_references
from pyopt.ir.values import Value, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.rewriter import Rewriter
from pyopt.syntax.parser import Parser

# In the order of a launch's region arguments.
_COORDINATES = (gpu.BlockId, gpu.ThreadId, gpu.GridDim, gpu.BlockDim, gpu.ClusterId, gpu.ClusterDim)


def sink_into(launch: gpu.Launch, is_cheap: Callable[[Op], bool]) -> None:
    """Repeat inside `launch` the cheap ops whose results it uses, where that makes it capture nothing new."""
    captured = dict.fromkeys(captured_values(launch.body))
    chosen: dict[Op, None] = {}

    def choose(op: Op | None) -> bool:
        if op is None or not is_cheap(op):
            return False
        if op in chosen or all(choose(value.op) or value in captured for value in op.operands):
            chosen[op] = None
        return op in chosen

    for value in captured:
        choose(value.op)
    b, copies = Builder(), CloneMap()
    b.at_start(launch.body.entry)
    users = launch.body.walk()
    for op in chosen:
        b.clone(op, copies)
    for user in users:
        if any(value in copies for value in user.operands):
            user.set_operands([copies.get(value, value) for value in user.operands])


@declare_pass("gpu-launch-sink-index-computations", title="GpuLaunchSinkIndexComputationsPass")
def sink_index_computations(root: Op) -> None:
    """Repeat constants, sizes, comparisons and selections inside the launches that use them."""
    for launch in root.find_all(gpu.Launch):
        sink_into(launch, lambda op: isinstance(op, ConstantLike | memref.Dim | arith.Select | arith.CmpI))


def _constant_sizes(values: Sequence[Value]) -> tuple[int, ...] | None:
    numbers = tuple(number for number in map(constant_integer, values) if number is not None and 0 <= number < 1 << 32)
    return tuple(to_signed(number, 32) for number in numbers) if len(numbers) == 3 else None


def _kernel_of(launch: gpu.Launch, name: str, inputs: Sequence[Value]) -> gpu.Func:
    shared, own = launch.workgroup_buffers, launch.private_buffers
    kernel = gpu.Func.kernel(name, types_of(inputs), types_of(shared), types_of(own))
    kernel.loc, entry = launch.loc, kernel.body.entry
    kernel.known_block_size, kernel.known_grid_size = _constant_sizes(launch.block_size), _constant_sizes(launch.grid)
    b = Builder(launch.loc)
    b.at_end(entry)
    for argument in entry.arguments:
        argument.location = launch.loc
    kinds = _COORDINATES[: launch.ordinary_count // 3]
    coordinates = [b.emit(kind(axis)) for kind in kinds for axis in gpu.AXES]
    copies: CloneMap = dict(zip(launch.body.arguments, coordinates, strict=False))
    copies.update(zip((*inputs, *shared, *own), entry.arguments, strict=True))
    launch.body.clone_into(kernel.body, copies)
    rewriter = Rewriter()
    rewriter.merge_blocks(copies[launch.body.entry], entry)
    for block in kernel.body:
        if isinstance(end := block.terminator, gpu.Terminator):
            Builder.preceding(end).insert(gpu.Return())
            end.erase()
    return kernel


def _add_symbol(table: Op, op: Op, symbols: SymbolTables, before: Op | None = None) -> str:
    name = symbols.unused_name(table, symbol_name(op) or "")
    op.set_attribute("sym_name", StringAttr(name))
    symbols.insert(table, table.regions[0].entry.insert(op, before))
    return name


def _copy_what_it_names(kernel: gpu.Func, module: gpu.Module, host: Op, symbols: SymbolTables) -> None:
    pending: list[Op] = [kernel]
    while pending:
        for op in ops_in_scope(pending.pop()):
            for reference in symbol_references(op):
                name = (reference.root, *reference.nested)[-1]
                if name not in symbols.symbols_in(module) and (original := symbols.symbols_in(host).get(name)):
                    pending.append(original.clone())
                    _add_symbol(module, pending[-1], symbols)


def _outline(launch: gpu.Launch, owner: Op, place: Op | None, symbols: SymbolTables, layout: Attribute | None) -> None:
    host = owner.parent
    assert host
    named = next(op for op in launch.ancestors() if isinstance(op, Symbol) and symbol_name(op))
    inputs = captured_values(launch.body)
    kernel = _kernel_of(launch, launch.function or f"{symbol_name(named)}_kernel", inputs)
    module = symbols.symbols_in(host).get(launch.module) if launch.module else None
    if not isinstance(module, gpu.Module):
        module = gpu.Module(launch.module or kernel.sym_name, Region(Block()))
        module.loc = launch.loc
        _add_symbol(host, module, symbols, place)
    if layout:
        module.set_attribute("dlti.dl_spec", layout)
    reference = SymbolRefAttr(module.sym_name, (_add_symbol(module, kernel, symbols),))
    _copy_what_it_names(kernel, module, host, symbols)
    call = gpu.LaunchFunc(
        *launch.grid,
        *launch.block_size,
        reference,
        inputs,
        dependencies=launch.dependencies,
        token=gpu.TOKEN if launch.token else None,
        shared_memory_size=launch.shared_memory_size,
    )
    call.set_sizes("cluster", launch.cluster_size)
    Rewriter.preceding(launch).replace_with(launch, call)


@declare_pass("gpu-kernel-outlining", title="GpuKernelOutliningPass", anchor=builtin.Module.name)
def outline_kernels(root: Op, *, data_layout_str: str = option("", "The dlti.dl_spec of the new modules")) -> None:
    """Move the body of each launch into a kernel, in a gpu.module of its own."""
    layout = (
        Parser(Source(data_layout_str, "data-layout-str")).attribute_of(dlti.LayoutSpec) if data_layout_str else None
    )
    symbols = SymbolTables()
    for owner in list(root.regions[0].entry):
        place = owner.next
        for op in owner.walk(post_order=True) if isinstance(owner, Symbol) else ():
            if isinstance(op, gpu.Launch):
                _outline(op, owner, place, symbols, layout)
                root.set_attribute(gpu.CONTAINER, UNIT)
