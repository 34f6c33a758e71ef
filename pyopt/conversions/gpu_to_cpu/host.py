"""The host's side of the gpu dialect, where the host itself can reach all memory and nothing is left running."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from pyopt.conversions.gpu_to_cpu.blocks import block_function
from pyopt.dialects import arith, func, gpu, llvm, memref
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.control_flow import LoopRange
from pyopt.ir import builtin
from pyopt.ir.attributes import StringAttr, SymbolRefAttr
from pyopt.ir.core import Op, Region
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.ir.symbols import Symbol, SymbolTables, nearest_symbol_table, symbol_name
from pyopt.ir.types import F64, I1, I8, I32, I64, INDEX, IntegerType
from pyopt.ir.values import Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.substitution import replace_everywhere
from pyopt.support.interning import Interned
from pyopt.transforms.gpu.standalone import kernel_of, outline_launches, standalone
from pyopt.transforms.scf.loop_builder import LoopBuilder

_PRINTF = llvm.FuncType(I32, (llvm.PTR,), True)


def finish_request(b: Rewriter, op: Op, *values: Value) -> None:
    """A token becomes a number that means nothing."""
    b.replace(op, [*values, *[b.emit(arith.Constant.of(0, I8)) for _ in op.results[len(values) :]]])


def replace_launch(launch: gpu.LaunchFunc, emit: Callable[[LoopBuilder, Sequence[Value]], object]) -> None:
    """`emit` gets, as indices, the sizes of the grid, a block and a cluster, and that of the dynamic memory."""
    b = LoopBuilder.preceding(launch)
    sizes = (*launch.grid, *launch.block_size, *(launch.cluster_size or (1, 1, 1)), launch.shared_memory_size or 0)
    with b.before(launch):
        emit(b, [each if each.type is INDEX else b.emit(arith.IndexCast(each, INDEX)) for each in b.values(sizes)])
    finish_request(b, launch)


def _promoted(b: Rewriter, value: Value) -> Value:
    """C passes no float narrower than a double, and no integer narrower than an int."""
    type = value.type
    if type is INDEX:
        return b.emit(arith.IndexCast(value, I64))
    if not isinstance(type, IntegerType):
        return b.emit(arith.ExtF(value, F64)) if arith.element_bits(type) < 64 else value
    if type.signedness:
        value = b.emit(builtin.UnrealizedCast([value], [IntegerType(type.width)]))
    extension = arith.ExtUI if type is I1 or type.signedness == "u" else arith.ExtSI
    return b.emit(extension(value, I32)) if type.width < 32 else value


def _print(op: gpu.Printf, symbols: SymbolTables) -> None:
    b, module = Rewriter.preceding(op), nearest_symbol_table(op)
    assert module
    name, text = symbols.unused_name(module, "printf_format"), op.format + "\0"
    with b.at_start(module.regions[0].entry):
        format = llvm.Global(name, llvm.string_type(text), Region(), StringAttr(text), True, linkage="internal")
        symbols.insert(module, b.insert(format))
        if "printf" not in symbols.symbols_in(module):
            symbols.insert(module, b.insert(llvm.Func("printf", _PRINTF, Region())))
    passed = [b.emit(llvm.AddressOf(name))]
    passed += [_promoted(b, value) for value in op.arguments]
    b.insert(llvm.Call("printf", passed, I32, variadic_type=_PRINTF))
    b.erase(op)


def _plain(value: Interned) -> Interned:
    if isinstance(value, MemRefType | UnrankedMemRefType):
        return value.replace(memory_space=None)
    return I8 if value is gpu.TOKEN else value


def lower_host_ops(root: Op) -> None:
    """Once no launch is left."""
    symbols = SymbolTables()
    for module in root.walk():
        if isinstance(module, gpu.Module | gpu.Binary):
            module.erase()
    for op in root.walk():
        b = LoopBuilder.preceding(op)
        if isinstance(op, gpu.Alloc):
            finish_request(b, op, b.emit(memref.Alloc(op.memref.type, op.sizes, op.symbols)))
        elif isinstance(op, gpu.Printf):
            _print(op, symbols)
        elif isinstance(op, gpu.Asynchronous | gpu.Registration | gpu.SetDefaultDevice):
            with b.before(op):
                _request(b, op)
            finish_request(b, op)
        elif op.dialect == "gpu":
            raise op.plain_error(f"cannot run '{op.name}'{' outside a kernel' * op.registered}")
        op.set_attribute(gpu.CONTAINER, None)
    replace_everywhere(root, _plain)


def _request(b: LoopBuilder, op: Op) -> None:
    if isinstance(op, gpu.Dealloc):
        b.insert(memref.Dealloc(op.memref))
    elif isinstance(op, gpu.Memcpy):
        b.insert(memref.Copy(op.source, op.target))
    elif isinstance(op, gpu.Memset):
        sizes = [b.size(op.target, dim) for dim in range(memref.type_of(op.target).rank)]
        b.insert(memref.Store(op.value, op.target, [b.enter_for(0, size) for size in sizes]))


def _adopt(kernel: FunctionLike, host: Op, symbols: SymbolTables) -> str:
    """Add the function of a block, and all that it needs, to the host's module. Gives its name."""
    function = standalone(kernel)
    module, own = function.parent, SymbolTables()
    assert module and kernel.parent
    block = block_function(function, own.unused_name(module, f"{function.sym_name}_block"))
    function.set_visibility("private")
    prefix = f"{symbol_name(kernel.parent)}."
    # A declaration names something outside, and the kernels of one module share its variables.
    names = {}
    for op in list(module.regions[0].entry):
        name = symbol_name(op) or ""
        is_needed = op in (function, block) or not any(
            each.dialect == "gpu" and not isinstance(each, gpu.Printf) for each in op.walk()
        )
        new = name if isinstance(op, Symbol) and op.is_declaration else prefix + name
        names[name] = new = symbols.unused_name(host, new) if op in (function, block) else new
        if is_needed and new not in symbols.symbols_in(host):
            op.set_attribute("sym_name", StringAttr(new))
            op.set_attribute("sym_visibility", StringAttr("private"))
        else:
            op.erase()
    replace_everywhere(
        module, lambda value: SymbolRefAttr(names[value.root]) if isinstance(value, SymbolRefAttr) else value
    )
    for op in list(module.regions[0].entry):
        symbols.insert(host, host.regions[0].entry.insert(op, kernel.parent))
    return block.sym_name


def _run_blocks(name: str, launch: gpu.LaunchFunc, in_order: bool, b: LoopBuilder, sizes: Sequence[Value]) -> None:
    x, y, z = sizes[:3]
    count = b.mul(b.mul(x, y), z)
    number = b.enter_for(0, count) if in_order else b.enter_parallel([LoopRange(0, count, 1)])[0]
    row = b.apply(arith.DivUI, number, x)
    place = b.apply(arith.RemUI, number, x), b.apply(arith.RemUI, row, y), b.apply(arith.DivUI, row, y)
    b.insert(func.Call(name, [*place, *sizes, *launch.arguments], []))


@declare_pass("convert-gpu-to-cpu", title="ConvertGPUToCPU", anchor=builtin.Module.name)
def convert_gpu_to_cpu(root: Op) -> None:
    """Run kernels on the processor: blocks in parallel, and the threads of each in turns between barriers."""
    launches, symbols = outline_launches(root), SymbolTables()
    blocks: dict[Op, str] = {}
    for launch in launches:
        kernel, host = kernel_of(launch, symbols), launch.enclosing(builtin.Module)
        assert host and kernel.parent
        blocks[kernel] = blocks.get(kernel) or _adopt(kernel, host, symbols)
        # What is printed keeps the order of the blocks.
        replace_launch(launch, partial(_run_blocks, blocks[kernel], launch, bool(kernel.parent.find_all(gpu.Printf))))
    lower_host_ops(root)
