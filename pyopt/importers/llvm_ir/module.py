"""Imports a module: its attributes, globals and functions."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.dialects.dlti.layout import SPEC_ATTRIBUTE
from pyopt.dialects.llvm.attributes.target import TARGET_TRIPLE
from pyopt.dialects.llvm.data_layouts import spec_of
from pyopt.importers.llvm_ir import attributes, parts
from pyopt.importers.llvm_ir.actions import unquoted
from pyopt.importers.llvm_ir.calls import intrinsic_op
from pyopt.importers.llvm_ir.constants import constant_attribute
from pyopt.importers.llvm_ir.context import Context, ImportOptions
from pyopt.importers.llvm_ir.functions import BodyImporter, Values
from pyopt.importers.llvm_ir.module_flags import module_flags
from pyopt.importers.llvm_ir.normalizing import normalized
from pyopt.importers.llvm_ir.reader import Reader
from pyopt.ir.attributes import ArrayAttr, Attribute, StringAttr, SymbolRefAttr
from pyopt.ir.builtin import Module
from pyopt.ir.core import Block, Op, OpT, Region
from pyopt.ir.diagnostics import CompileError, Diagnostic, error_at, report
from pyopt.ir.locations import UNKNOWN_LOCATION, FileLocation, Source
from pyopt.ir.verifier import verify
from pyopt.support.limits import MAX_NESTING

_COMDATS = "__llvm_global_comdat"
_STRUCTORS = {"@llvm.global_ctors": llvm.GlobalCtors, "@llvm.global_dtors": llvm.GlobalDtors}
_LONGEST_QUOTE = 1000
#: What llvmlite calls a module that does not name its source.
_NO_SOURCE = "<string>"


def import_module(source: Source, options: ImportOptions) -> Op:
    """From text or bitcode. The result is verified."""
    try:
        module = Reader(normalized(source), source.start(), options.literal_structs).read_module()
        name = source.name if module.source_filename == _NO_SOURCE else module.source_filename
        root = _ModuleImporter(Context(module, FileLocation(name, 0, 0), options)).run()
    except RecursionError:
        raise error_at(source.start(), f"nesting is too deep: pyopt reads up to {MAX_NESTING} levels") from None
    verify(root)
    return root


def _strings(values: list[str]) -> Attribute:
    return ArrayAttr(tuple(map(StringAttr, values)))


def _comdat_name(symbol: parts.Symbol) -> str | None:
    if "comdat" not in symbol.words:
        return None
    return unquoted((symbol.words["comdat"] or symbol.name)[1:])


class _ModuleImporter:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._module = context.module
        self._root = self._located(Module(Region(Block())))

    def _located(self, op: OpT) -> OpT:
        op.loc = self._context.loc
        return op

    def _warn(self, message: str) -> None:
        report(Diagnostic("warning", self._context.loc, message))

    def run(self) -> Op:
        module = self._module
        self._set_attributes()
        self._note_metadata()
        settings = self._settings()
        variables = list(map(self._any_variable, module.variables))
        functions = [
            self._function(each) for each in module.functions.values() if not intrinsic_op(each.name, self._context)
        ]
        indirect = [self._ifunc(each) if each.is_ifunc else self._alias(each) for each in module.indirect_symbols]
        for op in (*self._comdats(), *variables, *indirect, *settings, *functions):
            self._root.body.entry.insert(op)
        return self._root

    # The module itself

    def _named_strings(self, name: str) -> list[str]:
        nodes = self._module.named_metadata.get(name, ())
        return [node.title for node in nodes if node.title is not None and len(node.members) == 1]

    def _set_attributes(self) -> None:
        module, set_attribute = self._module, self._root.set_attribute
        spec, unhandled = spec_of(module.target.get("datalayout", ""))
        for part in unhandled:
            self._warn(f"unhandled data layout token: {part}")
        set_attribute(SPEC_ATTRIBUTE, spec)
        set_attribute(TARGET_TRIPLE, StringAttr(module.target.get("triple", "")))
        set_attribute("llvm.module_asm", _strings(module.assembly))
        for name in ("llvm.ident", "llvm.commandline"):
            if len(texts := self._named_strings(name)) == 1:
                set_attribute(name, StringAttr(texts[0]))
        if libraries := self._named_strings("llvm.dependent-libraries"):
            set_attribute("llvm.dependent_libraries", _strings(libraries))

    def _note_metadata(self) -> None:
        for function in self._module.functions.values():
            for block in function.blocks:
                for instruction in block.instructions:
                    for name, node in instruction.attachments.items():
                        self._context.metadata.note(name, node)

    def _settings(self) -> list[Op]:
        named = self._module.named_metadata
        ops: list[Op] = [
            llvm.LinkerOptions(tuple(map(str, each.members))) for each in named.get("llvm.linker.options", ())
        ]
        if flags := module_flags(named.get("llvm.module.flags", ()), self._context):
            ops.append(llvm.ModuleFlags(flags))
        return list(map(self._located, ops))

    def _comdats(self) -> list[Op]:
        users = *self._module.variables, *self._module.functions.values()
        body = Block()
        for name in dict.fromkeys(filter(None, map(_comdat_name, users))):
            body.insert(self._located(llvm.ComdatSelector(name, self._module.comdats[name])))
        return [self._located(llvm.Comdat(_COMDATS, Region(body)))] if body.first else []

    # Symbols

    def _with_words(self, op: OpT, symbol: parts.Symbol) -> OpT:
        """With what any kind of symbol may say of itself."""
        assert isinstance(op, llvm.GlobalValue)
        words = symbol.words
        op.linkage = next((word for word in words if word in llvm.LinkageAttr.cases), "external")
        op.llvm_visibility = next((word for word in words if word in ("hidden", "protected")), "")
        is_hidden = bool(op.llvm_visibility) and op.linkage != "extern_weak"
        op.dso_local = "dso_local" in words or op.linkage in ("internal", "private") or is_hidden
        if unnamed := next((word for word in words if word.endswith("unnamed_addr")), None):
            op.unnamed_addr = unnamed
        if isinstance(op, llvm.Initialized):
            op.thread_local = "thread_local" in words
        if isinstance(op, llvm.Func | llvm.Global):
            op.section, op.alignment = words.get("section"), parts.words_of(symbol.options).get("align")
            op.comdat = SymbolRefAttr(_COMDATS, (comdat,)) if (comdat := _comdat_name(symbol)) else None
        attributes.warn_of_losses(words, op)
        return op

    def _computed(self, constant: parts.Operand) -> Region:
        block = Block()
        block.insert(self._located(llvm.Return(Values(block, self._context)(constant))))
        return Region(block)

    def _any_variable(self, variable: parts.Variable) -> Op:
        unhandled = error_at(UNKNOWN_LOCATION, f"unhandled global variable: {variable.text[:_LONGEST_QUOTE]}")
        try:
            op = self._structors(variable) if variable.name in _STRUCTORS else self._variable(variable)
        except CompileError as error:
            raise error.followed_by(unhandled) from None
        if op is None:
            raise unhandled
        return op

    def _variable(self, variable: parts.Variable) -> Op:
        name, initializer = self._context.symbol_name(variable.name), variable.initializer
        value = initializer and constant_attribute(initializer)
        region = self._computed(initializer) if initializer and not value else Region()
        op = self._located(llvm.Global(name, variable.type, region, value, variable.is_constant, linkage="external"))
        op.address_space = variable.words.get("addrspace", 0)
        op.externally_initialized = "externally_initialized" in variable.words
        op.target_specific_attrs = attributes.passed_through(variable.attributes, op)
        described = [self._context.debug.attribute(node) for name, node in variable.attachments if name == "dbg"]
        op.dbg_exprs = tuple([each for each in described if isinstance(each, llvm.DIGlobalVariableExpression)]) or None
        return self._with_words(op, variable)

    def _structors(self, variable: parts.Variable) -> Op | None:
        initializer = variable.initializer
        given = initializer.data if initializer and initializer.kind == "aggregate" else ()
        entries = [each.data for each in given if each.kind == "aggregate"]
        if not (initializer and isinstance(variable.type, llvm.ArrayType) and len(entries) == variable.type.count):
            return None
        if any(function.kind != "symbol" or key.kind not in ("symbol", "word") for _, function, key in entries):
            return None
        name_of = self._context.symbol_name
        keys = [SymbolRefAttr(name_of(key.data)) if key.kind == "symbol" else llvm.ZeroAttr() for _, _, key in entries]
        functions, priorities = [name_of(entry[1].data) for entry in entries], [entry[0].integer for entry in entries]
        return self._located(_STRUCTORS[variable.name](tuple(functions), tuple(priorities), tuple(keys)))

    def _alias(self, alias: parts.IndirectSymbol) -> Op:
        name = self._context.symbol_name(alias.name)
        op = llvm.Alias(name, alias.type, self._computed(alias.target), linkage="external")
        return self._with_words(self._located(op), alias)

    def _ifunc(self, ifunc: parts.IndirectSymbol) -> Op:
        pointer, kind, resolver = ifunc.target
        if kind != "symbol" or not isinstance(pointer, llvm.PointerType):
            raise error_at(self._context.loc, f"the resolver of the ifunc {ifunc.name} is no plain symbol")
        name, resolver = map(self._context.symbol_name, (ifunc.name, resolver))
        op = llvm.IFunc(name, ifunc.type, resolver, pointer, pointer.address_space, linkage="external")
        return self._with_words(self._located(op), ifunc)

    def _function(self, function: parts.Function) -> Op:
        context, words = self._context, function.words
        op = llvm.Func(context.symbol_name(function.name), function.type, Region())
        op.loc = context.debug.function_location(dict(function.attachments).get("dbg"))
        self._with_words(op, function)
        op.calling_convention = attributes.calling_convention(parts.words_of(function.prefix), op)
        op.arg_attrs = attributes.parameter_attributes([each.attributes for each in function.parameters], op)
        op.res_attrs = attributes.parameter_attributes([function.prefix], op)
        op.garbage_collector = words.get("gc")
        if (personality := words.get("personality")) and personality.kind == "symbol":
            op.personality = context.symbol_name(personality.data)
        elif personality:
            report(Diagnostic("warning", op.loc, "could not deduce personality, skipping it"))
        attributes.set_function_attributes(op, function.attributes)
        for name, node in function.attachments:
            if not context.metadata.attach(name, node, op):
                report(Diagnostic("warning", op.loc, f"unhandled function metadata: {node.text} on {function.text}"))
        if function.blocks:
            BodyImporter(function, op, context).run()
        return op
