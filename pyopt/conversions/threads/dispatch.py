"""Turns each call of a worker, once in the LLVM dialect, into a call for each thread."""

from __future__ import annotations

from collections.abc import Callable
from importlib import resources

from pyopt.conversions.threads import FORK_JOIN, WORK_PER_THREAD, WORKER_ATTRIBUTE, system_of
from pyopt.conversions.to_llvm.libraries import read_library
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.target import TARGET_TRIPLE
from pyopt.ir.attributes import IntegerAttr, StringAttr
from pyopt.ir.core import Block, Op, Region, types_of
from pyopt.ir.symbols import SymbolTables, symbol_name
from pyopt.ir.types import I32, I64


def dispatch_on_threads(module: Op, lower: Callable[[Op], None]) -> None:
    """`lower` takes the library that starts the threads to the LLVM dialect."""
    symbols, b = SymbolTables(), LLVMRewriter(Options())
    entries: dict[Op, str] = {}
    for call in module.find_all(llvm.Call):
        worker = symbols.lookup(call, call.callee) if call.callee else None
        limit = worker.attributes.get(WORKER_ATTRIBUTE) if worker else None
        caller = call.enclosing(llvm.Func)
        if isinstance(worker, llvm.Func) and isinstance(limit, IntegerAttr) and limit.value != 1 and caller:
            _add_fork_join(module, symbols, lower)
            b.loc = call.loc
            entries[worker] = entries.get(worker) or _add_entry(b, worker, symbols)
            _dispatch(b, call, caller, entries[worker], limit.value)
    for worker in module.find_all(llvm.Func):
        if WORKER_ATTRIBUTE in worker.attributes:
            worker.set_attribute(WORKER_ATTRIBUTE, None)
            worker.linkage = "internal"


def _add_fork_join(module: Op, symbols: SymbolTables, lower: Callable[[Op], None]) -> None:
    if symbols.lookup(module, FORK_JOIN):
        return
    triple = module.attributes.get(TARGET_TRIPLE)
    system = system_of(triple.value) if isinstance(triple, StringAttr) else "linux"
    folder = resources.files("pyopt.conversions.threads")
    files = folder / "fork_join.mlir", folder / "pool.mlir", folder / "processors" / f"{system}.mlir"
    library = read_library("".join(file.read_text("utf-8") for file in files), "<threads>", module)
    lower(library)
    for op in library.regions[0].entry:
        if not symbols.lookup(module, symbol_name(op) or ""):
            symbols.insert(module, module.regions[0].entry.insert(op))


def _add_entry(b: LLVMRewriter, worker: llvm.Func, symbols: SymbolTables) -> str:
    """A function of a range and a pointer to the worker's other arguments."""
    module, (index, _, *others) = worker.parent, worker.argument_types
    assert module
    name, block = symbols.unused_name(module, f"{worker.sym_name}_entry"), Block([I64, I64, llvm.PTR], b.loc)
    b.after(worker)
    entry = b.insert(
        llvm.Func(name, llvm.FuncType(llvm.VOID, types_of(block.arguments)), Region(block), linkage="internal")
    )
    symbols.insert(module, entry)
    b.at_end(block)
    begin, end, address = block.arguments
    context = b.load(llvm.StructType(tuple(others)), address)
    arguments = [b.resize(begin, index), b.resize(end, index), *[b.extract(context, at) for at in range(len(others))]]
    b.insert(llvm.Call.to(worker, arguments))
    b.insert(llvm.Return())
    return name


def _dispatch(b: LLVMRewriter, call: llvm.Call, caller: llvm.Func, entry: str, limit: int) -> None:
    _, parts, *others = call.call_operands
    type = llvm.StructType(types_of(others))
    b.at_start(caller.body.entry)
    context = b.emit(llvm.Alloca(type, b.constant(1, I32), llvm.PTR))
    b.before(call)
    b.store(b.struct(type, others), context)
    worthwhile = b.emit(llvm.UDiv(b.resize(others[0], I64, signed=False), b.constant(WORK_PER_THREAD, I64)))
    arguments = (
        b.emit(llvm.AddressOf(entry, llvm.PTR)),
        context,
        b.resize(parts, I64),
        worthwhile,
        b.constant(limit, I64),
    )
    b.insert(llvm.Call(FORK_JOIN, arguments))
    call.erase()
