"""LLVM IR's spelling of a module: its functions and globals."""

from __future__ import annotations

from collections import Counter

from pyopt.backend.llvm_ir.annotations import (
    MetadataWriter,
    calling_convention,
    comdat_name,
    comdat_of,
    function_attributes,
    linkage_of,
    parameter_attributes,
)
from pyopt.backend.llvm_ir.constants import ConstantWriter, bytes_text, raw_contents
from pyopt.backend.llvm_ir.instructions import FunctionWriter
from pyopt.backend.llvm_ir.types import TypeWriter, UntranslatableError, global_name
from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.target import DATA_LAYOUT, TARGET_TRIPLE
from pyopt.ir.attributes import ArrayAttr, IntegerAttr, StringAttr
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op
from pyopt.support.text import quote


def export_module(module: Op, *, raw_data: bool = False) -> str:
    """LLVM IR for a module that holds only the LLVM dialect. `raw_data` writes large arrays as little-endian bytes."""
    _require_llvm_dialect(module)
    writer = _ModuleWriter(raw_data)
    for op in module.regions[0].entry:
        try:
            writer.add(op)
        except UntranslatableError as problem:
            raise op.plain_error(str(problem)) from None
    return writer.text(module)


def _require_llvm_dialect(module: Op) -> None:
    others = [op for op in module.walk()[1:] if op.dialect != "llvm" or not op.registered]
    if not others:
        return
    culprit = next((op for op in others if not isinstance(op, UnrealizedCast)), others[0])
    counts = ", ".join(f"{name} ({count})" for name, count in Counter(op.name for op in others).most_common(8))
    reason = "missing `LLVMTranslationDialectInterface` registration for dialect for op"
    error = culprit.plain_error(f"cannot be converted to LLVM IR: {reason}: {culprit.name}")
    error.diagnostics[0].op = None
    cure = "--reconcile-unrealized-casts" if isinstance(culprit, UnrealizedCast) else "--lower-to-llvm"
    raise error.hint(f"the ops that remain are {counts}; try pyopt {cure}")


class _ModuleWriter:
    def __init__(self, raw_data: bool) -> None:
        self.raw_data = raw_data
        self.type = TypeWriter()
        self.constants = ConstantWriter(self.type)
        self.metadata = MetadataWriter()
        self.intrinsics: dict[str, str] = {}
        self.lines: list[str] = []
        #: The entries of lists to which several ops may add.
        self.structors: dict[str, list[str]] = {}
        self.named_metadata: dict[str, list[str]] = {}

    def text(self, module: Op) -> str:
        header = ['source_filename = "LLVMDialectModule"']
        for name, keyword in ((DATA_LAYOUT, "datalayout"), (TARGET_TRIPLE, "triple")):
            if isinstance(value := module.attributes.get(name), StringAttr):
                header.append(f"target {keyword} = {quote(value.value)}")
        if isinstance(assembly := module.attributes.get("llvm.module_asm"), ArrayAttr):
            header += [f"module asm {quote(line.value)}" for line in assembly.elements if isinstance(line, StringAttr)]
        lists = [
            f"@llvm.{name} = appending global [{len(entries)} x {{ i32, ptr, ptr }}] [{', '.join(entries)}]"
            for name, entries in self.structors.items()
        ]
        lists += [f"!{name} = !{{{', '.join(nodes)}}}" for name, nodes in self.named_metadata.items()]
        parts = header, self.type.definitions, self.lines, self.intrinsics.values(), lists, self.metadata.lines()
        return "".join(f"{line}\n" for part in parts for line in part)

    def add(self, op: Op) -> None:
        if isinstance(op, llvm.Func):
            self._function(op)
        elif isinstance(op, llvm.Global):
            self.lines.append(self._global(op))
        elif isinstance(op, llvm.Alias):
            pointer, target = llvm.PointerType(op.address_space), self.constants.of_initializer(op.initializer.entry)
            self.lines.append(f"{self._head(op)}alias {self.type(op.alias_type)}, {self.type(pointer)} {target}")
        elif isinstance(op, llvm.IFunc):
            self.lines.append(f"{self._head(op)}ifunc {self.type(op.function_type)}, ptr {global_name(op.resolver)}")
        elif isinstance(op, llvm.Comdat):
            selectors = op.find_all(llvm.ComdatSelector)
            self.lines += [f"{comdat_name(each.sym_name)} = comdat {each.selection}" for each in selectors]
        elif isinstance(op, llvm.Structors):
            self._structors(op)
        elif isinstance(op, llvm.LinkerOptions):
            self._name_node("llvm.linker.options", [f"!{quote(option)}" for option in op.options])
        elif isinstance(op, llvm.ModuleFlags):
            for flag in op.flags:
                assert isinstance(flag, llvm.ModuleFlag)
                self._module_flag(flag)
        elif not op.pure:
            raise UntranslatableError(f"'{op.name}' cannot stand outside a function in LLVM IR")

    def _structors(self, op: llvm.Structors) -> None:
        entries = self.structors.setdefault(op.name.removeprefix("llvm.mlir."), [])
        for function, priority, data in zip(op.functions, op.priorities, op.data, strict=True):
            key = self.constants.of_attribute(data, llvm.PTR)
            entries.append(f"{{ i32, ptr, ptr }} {{ i32 {priority}, ptr {global_name(function)}, ptr {key} }}")

    def _module_flag(self, flag: llvm.ModuleFlag) -> None:
        """Those that hold profiles are left out."""
        if isinstance(flag.value, IntegerAttr | StringAttr):
            value = f"i32 {flag.value.value}" if isinstance(flag.value, IntegerAttr) else f"!{quote(flag.value.value)}"
            behavior = flag.behaviors.index(flag.behavior) + 1
            self._name_node("llvm.module.flags", [f"i32 {behavior}", f"!{quote(flag.key)}", value])

    def _name_node(self, name: str, members: list[str]) -> None:
        self.named_metadata.setdefault(name, []).append(self.metadata.node(members))

    def _head(self, op: llvm.GlobalValue, implied_linkage: str = "external") -> str:
        local = "thread_local " * (isinstance(op, llvm.Initialized) and op.thread_local)
        unnamed = f"{op.unnamed_addr} " if op.unnamed_addr else ""
        return f"{global_name(op.sym_name)} = {linkage_of(op, implied=implied_linkage)}{local}{unnamed}"

    def _global(self, op: llvm.Global) -> str:
        data = raw_contents(op) if self.raw_data else None
        if data:
            value = bytes_text(data)
        elif op.value:
            value = self.constants.of_attribute(op.value, op.global_type)
        elif not op.initializer.is_empty:
            value = self.constants.of_initializer(op.initializer.entry)
        else:
            value = "" if op.linkage in ("external", "extern_weak") else "undef"
        head = self._head(op, "external" if value else "") + f"addrspace({op.address_space}) " * bool(op.address_space)
        head += "externally_initialized " * op.externally_initialized + ("constant" if op.constant else "global")
        if data:
            # Bytes have no alignment of their own.
            return ", ".join([f"{head} {value}", *_placement(op), *["align 16"] * (not op.alignment)])
        return ", ".join([f"{head} {self.type(op.global_type)} {value}", *_placement(op)])

    def _function(self, op: llvm.Func) -> None:
        writer = FunctionWriter(self.constants, self.metadata, self.intrinsics)
        body = [] if op.is_external else writer.body(op)
        names = [writer.names[argument] for argument in op.body.arguments] or [""] * len(op.argument_types)
        parameters = [
            f"{self.type(type)} {parameter_attributes(self.type, attributes)}{name}"
            for type, attributes, name in zip(op.argument_types, op.argument_attributes, names, strict=True)
        ]
        returned = "".join(parameter_attributes(self.type, attributes) for attributes in op.result_attributes)
        line = f"{'define' if body else 'declare'} {linkage_of(op)}{calling_convention(op.calling_convention)}"
        line += f"{returned}{self.type(op.function_type.result)} {global_name(op.sym_name)}"
        line += f"({', '.join(parameters + ['...'] * op.function_type.is_variadic)}) {op.unnamed_addr or ''}"
        line += " ".join([function_attributes(op), *_placement(op)])
        line += f" gc {quote(op.garbage_collector)}" if op.garbage_collector else ""
        line += f" personality ptr {global_name(op.personality)}" if op.personality and body else ""
        self.lines += [line + " {", *body, "}"] if body else [line]


def _placement(op: llvm.Func | llvm.Global) -> list[str]:
    parts = op.section and f"section {quote(op.section)}", comdat_of(op), op.alignment and f"align {op.alignment}"
    return [part for part in parts if part]
