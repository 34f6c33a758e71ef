"""What the system's loader does for a library, and ORC does not: constructors, destructors and thread-locals."""

from __future__ import annotations

from pyopt.backend.hosting.support import AT_UNLOAD
from pyopt.backend.llvm_ir.types import global_name
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.dialects import llvm
from pyopt.ir.attributes import StringAttr
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.types import I8, I64
from pyopt.support.text import to_bytes

LOAD = "pyopt.load"
# libgcc's description of a thread-local variable: its size, its alignment, a word of libgcc's own, its initial value.
_CONTROL = llvm.StructType((I64, I64, llvm.PTR, llvm.PTR))
# Enough for the widest vector that an instruction loads.
_LEAST_ALIGNMENT = 64


def take_structors(module: Op) -> str:
    """Remove the module's lists of them, and give LLVM IR for `LOAD`, which does what those asked for."""
    # Destructors run in the reverse of the order in which they are registered.
    lines = [f"call i32 @{AT_UNLOAD}(ptr {name})" for name in _take_by_priority(module, llvm.GlobalDtors)]
    lines += [f"call void {name}()" for name in _take_by_priority(module, llvm.GlobalCtors)]
    return "\n".join([f"declare i32 @{AT_UNLOAD}(ptr)", f"define void @{LOAD}(ptr %unused) {{", *lines, "ret void }\n"])


def _take_by_priority(module: Op, kind: type[llvm.Structors]) -> list[str]:
    entries: list[tuple[int, str]] = []
    for op in module.find_all(kind):
        entries += zip(op.priorities, op.functions, strict=True)
        op.erase()
    return [global_name(name) for _, name in sorted(entries, key=lambda entry: entry[0])]


def emulate_thread_locals(module: Op) -> None:
    """Each thread-local variable becomes the pattern from which a function makes a copy for each thread."""
    variables = {op.sym_name: op for op in module.find_all(llvm.Global) if op.thread_local}
    if not variables:
        return
    for alias in module.find_all(llvm.Alias):
        if alias.thread_local:
            raise alias.plain_error("an alias of a thread-local variable cannot be run in this process")
    b = LLVMRewriter(Options())
    uses = [op for op in module.find_all(llvm.AddressOf) if op.global_name in variables and op.enclosing(llvm.Func)]
    controls = {name: _add_control(b, variable) for name, variable in variables.items()}
    for use in uses:
        b.loc = use.loc
        b.before(use)
        use.result.replace_all_uses_with(_address_for_this_thread(b, variables[use.global_name], controls))
        use.erase()
    for op in module.find_all(llvm.ThreadLocalAddress):
        op.results[0].replace_all_uses_with(op.operands[0])
        op.erase()


def _add_control(b: LLVMRewriter, variable: llvm.Global) -> str:
    """The name of a new global: libgcc's description of the variable, or else the name of another library's."""
    variable.thread_local = False
    b.loc = variable.loc
    b.after(variable)
    name = b.symbols.unused_name(b.module, f"pyopt.control.{variable.sym_name}")
    if variable.is_external:
        text = StringAttr(variable.sym_name + "\0")
        type = llvm.ArrayType(len(to_bytes(text.value)), I8)
        b.insert(llvm.Global(name, type, Region(), text, constant=True, linkage="private"))
        return name
    control = b.insert(llvm.Global(name, _CONTROL, Region(), linkage="internal"))
    b.add_block(control.initializer)
    size = b.size_in_bytes(variable.global_type)
    pattern = b.emit(llvm.AddressOf(variable.sym_name))
    alignment = b.constant(max(variable.alignment or 0, _LEAST_ALIGNMENT), I64)
    fields = [size, alignment, b.emit(llvm.Zero(llvm.PTR)), pattern]
    b.insert(llvm.Return(b.struct(_CONTROL, fields)))
    return name


def _address_for_this_thread(b: LLVMRewriter, variable: llvm.Global, controls: dict[str, str]) -> Value:
    control = b.emit(llvm.AddressOf(controls[variable.sym_name]))
    if variable.is_external:
        # Asked for a thread-local symbol, `dlsym` gives the calling thread's copy.
        return b.call("dlsym", [b.emit(llvm.Zero(llvm.PTR)), control], llvm.PTR)[0]
    return b.call("__emutls_get_address", [control], llvm.PTR)[0]
