"""Reads SPIR-V's binary form into a `spirv.module`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from pyopt.backend.spirv.declarations import Declarations, Words, enumerant, instructions, malformed
from pyopt.backend.spirv.encoding import BY_ID, fields_in_order
from pyopt.backend.spirv.structuring import Header, structure
from pyopt.dialects import spirv
from pyopt.dialects.cf.ops import case_values_attribute
from pyopt.dialects.spirv.instruction import InModule, Instruction
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import unless_all_empty
from pyopt.ir import registry
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, IntegerAttr, SymbolRefAttr, TypeAttr
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.declare.fields import REQUIRED, Field, OperandField, Property
from pyopt.ir.types import I32, NONE, FunctionType, Type
from pyopt.ir.values import Value
from pyopt.rewrite.builder import Builder

_IGNORED = "Nop Source SourceContinued SourceExtension MemberName String Line NoLine ModuleProcessed".split()


def deserialize(data: bytes, *, structured: bool = True) -> spirv.Module:
    """Without `structured`, selections and loops stay plain branches."""
    return _Reader(structured).module(data)


@cache
def _op_classes() -> dict[tuple[str, int], type[Instruction]]:
    """Those that stand inside functions, by instruction set and opcode."""
    return {
        (getattr(each, "instruction_set", ""), each.opcode): each
        for each in registry.ops_of("spirv")
        if issubclass(each, Instruction) and not issubclass(each, InModule | spirv.InGraph) and not each.schema.regions
    }


class _Reader:
    def __init__(self, structured: bool) -> None:
        self.structured = structured
        self.result = spirv.Module(Region(Block()))
        self.top = Builder()
        self.top.at_end(self.result.body.entry)
        self.declared = Declarations(self.top)
        self.libraries: dict[int, str] = {}
        self.values: dict[int, Value] = {}

    def module(self, data: bytes) -> spirv.Module:
        minor, everything = instructions(data)
        self.declared.pointees = _forward_pointees(instructions(data)[1])
        capabilities, extensions, last = [], [], []
        stream = (words for words in everything if words.name not in _IGNORED)
        for words in stream:
            if words.name == "Capability":
                capabilities.append(words.enumerant(spirv.CapabilityAttr).value)
            elif words.name == "Extension":
                extensions.append(words.string())
            elif words.name == "ExtInstImport":
                number = words.take()
                self.libraries[number] = words.string()
            elif words.name == "MemoryModel":
                self.result.addressing_model = words.enumerant(spirv.AddressingModelAttr).value
                self.result.memory_model = words.enumerant(spirv.MemoryModelAttr).value
            elif words.name in ("EntryPoint", "ExecutionMode"):
                last.append(self.entry(words))
            elif words.name == "SpecConstantOp":
                self.specialized(words)
            elif words.name == "Function":
                _FunctionReader(self).read(words, stream)
            else:
                self.declared.read(words)
        if unknown := [name for name in extensions if name not in spirv.EXTENSIONS]:
            raise malformed(f"unknown extension: {unknown[0]}")
        for make in last:
            self.top.insert(make())
        self.result.requires = spirv.VersionAttr(
            minor, tuple(dict.fromkeys(capabilities)), tuple(dict.fromkeys(extensions))
        )
        return self.result

    def entry(self, words: Words) -> Callable[[], Op]:
        """Its op can be made only once the names are known."""
        symbol = self.declared.symbol
        if words.name == "ExecutionMode":
            function, mode, values = words.take(), words.enumerant(spirv.ExecutionModeAttr).value, tuple(words.rest())
            return lambda: spirv.ExecutionMode(symbol(function, "fn"), mode, values)
        model, function = words.enumerant(spirv.ExecutionModelAttr).value, words.take()
        self.declared.entry_names[function], interface = words.string(), words.rest()
        return lambda: spirv.EntryPoint(model, symbol(function, "fn"), tuple(symbol(each, "var") for each in interface))

    def specialized(self, words: Words) -> None:
        type, number, opcode, operands = self.declared.type(words.take()), words.take(), words.take(), words.rest()
        # With every id defined once, and before its use, making one cannot lead back to itself.
        if number in self.declared.makers:
            raise malformed(f"duplicate definition of <id> {number}")

        def make(b: Builder) -> Op:
            op = self.decode(self.op_class("", opcode), Words(opcode, operands), [type], b)
            return spirv.SpecConstantOperation.wrapping(op)

        scratch = Builder()
        scratch.at_end(Block())
        make(scratch)
        self.declared.makers[number] = make

    def op_class(self, library: str, opcode: int) -> type[Instruction]:
        if (library, opcode) not in _op_classes():
            raise malformed(
                f"unhandled deserialization of opcode {opcode}{f' from extension set {library}' * bool(library)}"
            )
        return _op_classes()[library, opcode]

    def value(self, number: int, b: Builder) -> Value:
        """What is declared outside functions gets an op at each use."""
        if number in self.declared.makers:
            return b.emit(self.declared.makers[number](b))
        if number not in self.values:
            raise malformed(f"unknown result <id>: {number}")
        return self.values[number]

    def decode(self, op_class: type[Instruction], words: Words, types: Sequence[Type], b: Builder) -> Op:
        operands: dict[str, list[Value]] = {}
        properties: dict[str, Attribute] = {}
        for field in fields_in_order(op_class):
            if isinstance(field, OperandField):
                numbers = words.rest() if field.arity == "variadic" else []
                if words or field.arity == "one":
                    numbers.append(words.take())
                operands[field.python_name] = [self.value(number, b) for number in numbers]
            elif (
                isinstance(field, Property)
                and (words or field.default is REQUIRED)
                and _is_announced(field, properties)
            ):
                properties[field.name] = self.literal(field.kind.storage, words)
        in_order = [value for field in op_class.schema.operands for value in operands[field.python_name]]
        return op_class.create(in_order, types, properties)

    def literal(self, kind: type[Attribute], words: Words) -> Attribute:
        if issubclass(kind, spirv.Enumerant):
            return enumerant(kind, self.declared.integer(words.take()) if issubclass(kind, BY_ID) else words.take())
        if kind is ArrayAttr:
            return ArrayAttr(tuple(IntegerAttr(word, I32) for word in words.rest()))
        if kind is SymbolRefAttr:
            return SymbolRefAttr(self.declared.symbol(words.take(), "fn"))
        return TypeAttr(self.declared.type(words.take())) if kind is TypeAttr else IntegerAttr(words.take(), I32)


def _is_announced(field: Field, earlier: dict[str, Attribute]) -> bool:
    """An alignment follows only an access that says so."""
    access = next(reversed(earlier.values()), None)
    return not field.name.endswith("alignment") or (
        isinstance(access, spirv.MemoryAccessAttr) and "Aligned" in access.value
    )


def _forward_pointees(everything: Sequence[Words]) -> dict[int, int]:
    announced = {words.take() for words in everything if words.name == "TypeForwardPointer"}
    pointers = [(words.take(), words.take(), words.take()) for words in everything if words.name == "TypePointer"]
    return {number: pointee for number, _, pointee in pointers if number in announced}


class _FunctionReader:
    def __init__(self, reader: _Reader) -> None:
        self.reader, self.declared, self.b = reader, reader.declared, Builder()
        self.blocks: dict[int, Block] = defaultdict(Block)
        self.headers: list[Header] = []
        #: For each argument of a block, the id of its value from each predecessor.
        self.phis: list[tuple[Block, dict[Block, int]]] = []

    def read(self, header: Words, stream: Iterator[Words]) -> None:
        _, number, control = header.take(), header.take(), header.enumerant(spirv.FunctionControlAttr).value
        if not isinstance(type := self.declared.type(header.take()), FunctionType):
            raise malformed("unknown function type")
        function = spirv.Func(self.declared.symbol(number, "fn"), type, Region(), control)
        self.reader.top.insert(function.with_attributes(self.declared.attributes(number)))
        entry, notes = Block(), []
        for words in stream:
            if words.name == "FunctionEnd":
                break
            if words.name == "FunctionParameter":
                argument, number = entry.add_argument(self.declared.type(words.take())), words.take()
                self.reader.values[number] = argument
                own = self.declared.decorations[number, None][:1]
                notes.append(DictionaryAttr(tuple((spirv.DECORATION, spirv.DecorationAttr(name)) for name, _ in own)))
            elif words.name == "Label":
                number = words.take()
                block = self.blocks[number] if function.body.first else self.blocks.setdefault(number, entry)
                self.b.at_end(function.body.insert(block))
            elif function.is_external:
                raise malformed("a basic block must start with OpLabel")
            else:
                self.instruction(words)
        else:
            raise malformed("expected OpFunctionEnd instruction")
        function.arg_attrs = unless_all_empty(notes)
        if not all(block.region and block.last and block.last.terminator for block in self.blocks.values()):
            raise malformed(f"a block of '{function.sym_name}' is not defined, or does not end")
        self.pass_arguments()
        if self.reader.structured:
            structure(self.headers)

    def instruction(self, words: Words) -> None:
        block = self.b.current_block
        if words.name == "Phi":
            type, number, pairs = self.declared.type(words.take()), words.take(), words.rest()
            self.reader.values[number] = block.add_argument(type)
            self.phis.append(
                (block, {self.blocks[label]: value for value, label in zip(pairs[::2], pairs[1::2], strict=False)})
            )
        elif words.name == "SelectionMerge":
            self.headers.append(Header(block, self.target(words), words.enumerant(spirv.SelectionControlAttr)))
        elif words.name == "LoopMerge":
            merge, _ = self.target(words), words.take()
            self.headers.append(Header(block, merge, words.enumerant(spirv.LoopControlAttr)))
        else:
            self.b.insert(self.branch(words) or self.computation(words))

    def target(self, words: Words) -> Block:
        return self.blocks[words.take()]

    def branch(self, words: Words) -> Op | None:
        if words.opcode == spirv.Branch.opcode:
            return spirv.Branch(self.target(words))
        if words.opcode not in (spirv.BranchConditional.opcode, spirv.Switch.opcode):
            return None
        selector, first = self.reader.value(words.take(), self.b), self.target(words)
        if words.opcode == spirv.BranchConditional.opcode:
            return spirv.BranchConditional(selector, first, (), self.target(words), (), tuple(words.rest()) or None)
        cases, targets = [], []
        while words:
            cases.append(int(words.number(selector.type).value))
            targets.append(self.target(words))
        return spirv.Switch(selector, first, (), case_values_attribute(cases, selector), targets, [()] * len(targets))

    def computation(self, words: Words) -> Op:
        is_imported = words.name == "ExtInst"
        has_result = is_imported or bool(self.reader.op_class("", words.opcode).schema.results)
        type, number = (self.declared.type(words.take()), words.take()) if has_result else (NONE, 0)
        place = (self.reader.libraries.get(words.take(), "?"), words.take()) if is_imported else ("", words.opcode)
        op_class = self.reader.op_class(*place)
        op = self.reader.decode(op_class, words, [type] * (type is not NONE), self.b)
        if op.results:
            self.reader.values[number] = op.results[0]
        return op.with_attributes(self.declared.attributes(number))

    def pass_arguments(self) -> None:
        for block, incoming in self.phis:
            for branch, index in list(block.uses):
                assert isinstance(branch, Branch)
                if branch.block not in incoming:
                    raise malformed("an OpPhi lacks a value for one of its block's predecessors")
                value = self.reader.value(incoming[branch.block], Builder.preceding(branch))
                branch.set_successor_operands(index, (*branch.successor_operands(index), value))
