"""LLVM IR's spelling of a module: its functions and globals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from pyopt.backend.llvm_ir.annotations import (
    calling_convention,
    comdat_name,
    comdat_of,
    function_attributes,
    is_parameter_attribute,
    linkage_of,
    parameter_attributes,
    passed_through,
)
from pyopt.backend.llvm_ir.constants import bytes_text, computed_parts, raw_contents
from pyopt.backend.llvm_ir.context import Context, Purpose, blaming
from pyopt.backend.llvm_ir.debug_info import subprogram_of
from pyopt.backend.llvm_ir.folding import fold
from pyopt.backend.llvm_ir.functions import BodyWriter
from pyopt.backend.llvm_ir.nodes import text_node
from pyopt.backend.llvm_ir.types import UntranslatableError, global_name
from pyopt.dialects import llvm
from pyopt.dialects.dlti.attributes import LayoutSpec
from pyopt.dialects.dlti.layout import SPEC_ATTRIBUTE
from pyopt.dialects.llvm.attributes.target import DATA_LAYOUT, TARGET_TRIPLE
from pyopt.dialects.llvm.data_layouts import layout_string
from pyopt.ir.attributes import ArrayAttr, IntegerAttr, StringAttr
from pyopt.ir.builtin import Module, UnrealizedCast
from pyopt.ir.core import Op, OpT
from pyopt.ir.diagnostics import error_at, report
from pyopt.ir.dominance import in_dominance_order
from pyopt.ir.types import I32
from pyopt.support.text import quote
from pyopt.transforms.llvm.legalize import legalize_for_export, separate_edges

_DEBUG_VERSION = llvm.ModuleFlag("warning", "Debug Info Version", IntegerAttr(3, I32))
_CODE_VIEW = llvm.ModuleFlag("warning", "CodeView", IntegerAttr(1, I32))


def export_module(
    module: Op, purpose: Purpose = "compile", *, raw_data: bool = False, target_layout: Callable[[], str] = str
) -> str:
    """LLVM IR for a module that holds only the LLVM dialect. It may change `module`, but not its meaning.

    `raw_data` writes large arrays as little-endian bytes. `target_layout` gives the data layout of the machine, for
    text that is to be compiled; it is asked only if an initializer has to be computed.
    """
    if isinstance(module, Module):
        _leave_out_nested_modules(module, purpose)
    ops = module.walk()
    _require_llvm_dialect(ops)
    for op in ops:
        if len(op.successors) > 1:
            separate_edges(op)
    if purpose != "compile":
        legalize_for_export(module)
    return _ModuleWriter(module, Context(module, purpose), raw_data).text(target_layout)


def _leave_out_nested_modules(module: Module, purpose: Purpose) -> None:
    """An empty one is what remains of a transform script."""
    for op in module.body.entry:
        if isinstance(op, Module) and len(op.walk()) == 1:
            op.erase()
        elif isinstance(op, Module) and purpose == "show":
            report(op.warning("a module inside another is left out of LLVM IR"))
            op.erase()


def _require_llvm_dialect(ops: list[Op]) -> None:
    if not isinstance(ops[0], Module):
        raise ops[0].error("can not be translated to an LLVMIR module")
    others = [op for op in ops[1:] if not ((op.dialect == "llvm" and op.registered) or isinstance(op, llvm.Intrinsic))]
    if not others:
        return
    culprit = next((op for op in others if not isinstance(op, UnrealizedCast)), others[0])
    counts = ", ".join(f"{name} ({count})" for name, count in Counter(op.name for op in others).most_common(8))
    reason = "missing `LLVMTranslationDialectInterface` registration for dialect for op"
    error = error_at(culprit.loc, f"cannot be converted to LLVM IR: {reason}: {culprit.name}")
    cure = "--reconcile-unrealized-casts" if isinstance(culprit, UnrealizedCast) else "--lower-to-llvm"
    raise error.hint(f"the ops that remain are {counts}; try pyopt {cure}")


class _ModuleWriter:
    def __init__(self, module: Op, context: Context, raw_data: bool) -> None:
        self._module = module
        self._ops = list(module.regions[0].entry)
        self._context = context
        self._type, self._nodes = context.type, context.nodes
        self._raw_data = raw_data
        self._lines: list[str] = []
        #: The entries of the lists to which several ops may add.
        self._structors: dict[str, list[str]] = {}
        self._comdats: set[str] = set()
        self._flags: set[str] = set()

    def text(self, target_layout: Callable[[], str]) -> str:
        """The steps have mlir-translate's order, which is that of the named metadata."""
        layout = self._layout()
        self._fold(lambda: layout if self._context.purpose == "show" else target_layout() or layout)
        self._each(llvm.Func, self._subprogram)
        self._each(llvm.Global, self._global)
        self._producers()
        for op in self._ops:
            if not isinstance(op, llvm.Func | llvm.Global):
                blaming(op, self._other, op)
        self._each(llvm.Func, self._function)
        self._finish_debug_info()
        lists = [
            f"@llvm.{name} = appending global [{len(entries)} x {{ i32, ptr, ptr }}] "
            + (f"[{', '.join(entries)}]" if entries else "zeroinitializer")
            for name, entries in self._structors.items()
        ]
        intrinsics = self._context.intrinsics.values()
        parts = self._header(layout), self._type.definitions, self._lines, intrinsics, lists, self._nodes.lines()
        return "".join(f"{line}\n" for part in parts for line in part)

    def _each(self, kind: type[OpT], write: Callable[[OpT], object]) -> None:
        for op in self._ops:
            if isinstance(op, kind):
                blaming(op, write, op)

    # The module's attributes

    def _strings(self, name: str) -> list[str]:
        """The one string, or the several, of an attribute of the module."""
        value = self._module.attributes.get(name, ArrayAttr(()))
        parts = value.elements if isinstance(value, ArrayAttr) else (value,)
        if not all(isinstance(part, StringAttr) for part in parts):
            raise error_at(self._module.loc, f"expected a string attribute for each entry of {name}")
        return [part.value for part in parts if isinstance(part, StringAttr)]

    def _layout(self) -> str:
        spec = self._module.attributes.get(SPEC_ATTRIBUTE)
        is_implied = DATA_LAYOUT not in self._module.attributes and self._context.purpose == "show"
        if is_implied and isinstance(spec, LayoutSpec):
            return layout_string(spec, self._module.loc)
        return "".join(self._strings(DATA_LAYOUT))

    def _header(self, layout: str) -> list[str]:
        lines = ['source_filename = "LLVMDialectModule"', _layout_line(layout)]
        lines += [f"target triple = {quote(triple)}" for triple in self._strings(TARGET_TRIPLE)]
        return lines + [f"module asm {quote(line)}" for line in self._strings("llvm.module_asm")]

    def _producers(self) -> None:
        for name in ("llvm.ident", "llvm.commandline", "llvm.dependent_libraries"):
            for text in self._strings(name):
                self._nodes.add_to(name.replace("_", "-"), [text_node(text)])

    def _finish_debug_info(self) -> None:
        if not self._context.debug:
            return
        self._context.debug.finish()
        is_msvc = any(triple.endswith("-msvc") for triple in self._strings(TARGET_TRIPLE))
        for flag in (_DEBUG_VERSION, _CODE_VIEW) if is_msvc else (_DEBUG_VERSION,):
            if flag.key not in self._flags:
                self._context.metadata.add_flag(flag)

    # Constants

    def _fold(self, layout: Callable[[], str]) -> None:
        self._context.folded = blaming(
            self._module, fold, self._foldable(), self._module, self._context, lambda: _layout_line(layout())
        )

    def _foldable(self) -> Iterator[Op]:
        for op in self._ops:
            if isinstance(op, llvm.Initialized) and op.computed_value:
                yield from computed_parts(op.regions[0].entry)
            elif isinstance(op, llvm.Func) and self._context.purpose == "show":
                for block in in_dominance_order(op.body):
                    yield from block

    def _initializer(self, op: llvm.Initialized) -> str:
        return self._context.constants.of_initializer(op.regions[0].entry, self._context.folded)

    # Ops

    def _other(self, op: Op) -> None:
        if isinstance(op, llvm.Alias):
            target = f"{self._type(llvm.PointerType(op.address_space))} {self._initializer(op)}"
            self._lines.append(f"{_head(op)}alias {self._type(op.alias_type)}, {target}")
        elif isinstance(op, llvm.IFunc):
            resolver = f"{self._type(op.resolver_type)} {global_name(op.resolver)}"
            self._lines.append(f"{_head(op)}ifunc {self._type(op.function_type)}, {resolver}")
        elif isinstance(op, llvm.Comdat):
            for selector in op.find_all(llvm.ComdatSelector):
                self._comdat(selector)
        elif isinstance(op, llvm.Structors):
            self._add_structors(op)
        elif isinstance(op, llvm.LinkerOptions):
            self._nodes.add_to("llvm.linker.options", map(text_node, op.options))
        elif isinstance(op, llvm.ModuleFlags):
            for flag in op.flags:
                assert isinstance(flag, llvm.ModuleFlag)
                self._flags.add(flag.key)
                self._context.metadata.add_flag(flag)
        elif not op.pure:
            raise UntranslatableError(f"'{op.name}' cannot stand outside a function in LLVM IR")

    def _comdat(self, selector: llvm.ComdatSelector) -> None:
        if selector.sym_name in self._comdats:
            raise error_at(selector.loc, "comdat selection symbols must be unique even in different comdat regions")
        self._comdats.add(selector.sym_name)
        self._lines.append(f"{comdat_name(selector.sym_name)} = comdat {selector.selection}")

    def _add_structors(self, op: llvm.Structors) -> None:
        name = op.name.removeprefix("llvm.mlir.")
        # LLVM makes the list anew for each addition, which moves it to the end.
        entries = self._structors[name] = self._structors.pop(name, [])
        for function, priority, data in zip(op.functions, op.priorities, op.data, strict=True):
            key = self._context.constants.of_attribute(data, llvm.PTR)
            entries.append(f"{{ i32, ptr, ptr }} {{ i32 {priority}, ptr {global_name(function)}, ptr {key} }}")

    def _global(self, op: llvm.Global) -> None:
        data = raw_contents(op) if self._raw_data else None
        if op.is_external or op.linkage == "extern_weak":
            value = ""
        elif data:
            value = bytes_text(data)
        elif op.value:
            value = self._context.constants.of_attribute(op.value, op.global_type)
        else:
            value = self._initializer(op) if op.computed_value else "undef"
        head = _head(op, "external" if value else "") + f"addrspace({op.address_space}) " * bool(op.address_space)
        head += "externally_initialized " * op.externally_initialized + ("constant" if op.constant else "global")
        parts = [f"{head} {value}" if data else f"{head} {self._type(op.global_type)} {value}", *_placement(op)]
        # Bytes have no alignment of their own.
        parts += ["align 16"] * bool(data and not op.alignment)
        if debug := self._context.debug:
            parts += [f"!dbg {debug.global_variable(each)}" for each in op.dbg_exprs or ()]
        attributes = passed_through(op.target_specific_attrs or (), "target_specific_attrs")
        self._lines.append(" ".join([", ".join(parts), *attributes]))

    def _subprogram(self, op: llvm.Func) -> str:
        debug = self._context.debug
        return f" !dbg {debug.node(subprogram)}" if debug and (subprogram := subprogram_of(op.loc)) else ""

    def _function(self, op: llvm.Func) -> None:
        if self._context.purpose == "show":
            _warn_of_unknown_attributes(op)
        body = None if op.is_external else BodyWriter(op, self._context)
        names = body.argument_names if body else [""] * len(op.argument_types)
        parameters = [
            f"{self._type(type)} {parameter_attributes(self._type, attributes)}{name}"
            for type, attributes, name in zip(op.argument_types, op.argument_attributes, names, strict=True)
        ]
        returned = "".join(parameter_attributes(self._type, attributes) for attributes in op.result_attributes)
        line = f"{linkage_of(op)}{calling_convention(op.calling_convention)}"
        line += f"{returned}{self._type(op.function_type.result)} {global_name(op.sym_name)}"
        line += f"({', '.join(parameters + ['...'] * op.function_type.is_variadic)}) {op.unnamed_addr or ''}"
        line += " ".join([function_attributes(op), *_placement(op)])
        line += f" gc {quote(op.garbage_collector)}" if op.garbage_collector else ""
        metadata = self._subprogram(op) + self._context.metadata.of_function(op, self._type)
        if body is None:
            self._lines.append(f"declare{metadata} {line}")
            return
        line += f" personality ptr {global_name(op.personality)}" if op.personality else ""
        self._lines += [f"define {line}{metadata} {{", *body.lines(), "}"]


def _layout_line(layout: str) -> str:
    return f"target datalayout = {quote(layout)}"


def _head(op: llvm.GlobalValue, implied_linkage: str = "external") -> str:
    local = "thread_local " * (isinstance(op, llvm.Initialized) and op.thread_local)
    unnamed = f"{op.unnamed_addr} " if op.unnamed_addr else ""
    return f"{global_name(op.sym_name)} = {linkage_of(op, implied=implied_linkage)}{local}{unnamed}"


def _placement(op: llvm.Func | llvm.Global) -> list[str]:
    parts = op.section and f"section {quote(op.section)}", comdat_of(op), op.alignment and f"align {op.alignment}"
    return [part for part in parts if part]


def _warn_of_unknown_attributes(op: llvm.Func) -> None:
    for attributes in (*op.argument_attributes, *op.result_attributes):
        for name, _ in attributes.entries:
            if "." in name and not is_parameter_attribute(name):
                report(op.warning(f"Unhandled parameter attribute '{name}'"))
