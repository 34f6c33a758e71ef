"""Reads the text that LLVM prints into the parts of a module, a line at a time."""

from __future__ import annotations

import re
from functools import cache, partial
from typing import Any

from pyopt.dialects import llvm
from pyopt.dialects.llvm.types import StructDefinition
from pyopt.importers.llvm_ir import actions
from pyopt.importers.llvm_ir.actions import Value, function_type, unquoted
from pyopt.importers.llvm_ir.parts import (
    Attachment,
    Attribute,
    Attributes,
    BasicBlock,
    Contents,
    DebugRecord,
    Function,
    IndirectSymbol,
    Instruction,
    Module,
    Node,
    Operand,
    Operation,
    Parameter,
    Variable,
)
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import Location, Source
from pyopt.ir.types import Type
from pyopt.syntax.engine import Engine
from pyopt.syntax.tables import Tables

#: The lines that are read when their name is first used.
_DEFINITION = re.compile(r'^(?:(![0-9]+) = |attributes (#[0-9]+) = |(%(?:[^ "]+|"[^"]*")) = type ).*', re.MULTILINE)
_STATEMENT = re.compile(r"^(?![;\n%]|![0-9]|attributes )", re.MULTILINE)
_REST_OF_INSTRUCTION = re.compile(r".*(?:\n(?: {4,}+(?!#)|  \]).*)*")
_BLANK = re.compile(r"\s*")


@cache
def _tables() -> Tables:
    return Tables("llvm_ir", ["statement", "line", "node", "struct_body", "group_body"])


class Reader(Engine):
    """`loc` is blamed for what cannot be read, since the user has never seen this text."""

    def __init__(self, text: str, loc: Location, literal_structs: bool) -> None:
        super().__init__(_tables(), Source(text))
        self._loc = loc
        self._literal_structs = literal_structs
        self._module = Module()
        self._definitions = {match[match.lastindex or 0]: match for match in _DEFINITION.finditer(text)}
        self._known: dict[str, Any] = {}
        self._structs: dict[str, StructDefinition] = {}
        groups = actions.TypeActions, actions.AttributeActions, actions.ValueActions, actions.InstructionActions
        self.bind([self, actions.MetadataActions(), *[group() for group in groups]], {})

    def syntax_error(self, message: str, position: int | None = None) -> CompileError:
        start = self.text.rfind("\n", 0, self.position) + 1
        return error_at(self._loc, f"cannot import this line ({message}): {self._line_at(start)[:300]}")

    def _line_at(self, start: int) -> str:
        line = _REST_OF_INSTRUCTION.match(self.text, start)
        return line[0] if line else ""

    def _read_line(self, start: str) -> Any:
        value = self.read(start)
        if not self.text.startswith("\n", self.position):
            raise self.syntax_error("expected its end")
        return value

    def read_module(self) -> Module:
        while (statement := _STATEMENT.search(self.text, self.position)) and statement.end() < len(self.text):
            self.position = statement.end()
            if function := self._read_line("statement"):
                self._read_body(function)
                function.text = self.text[statement.end() : self.position]
        return self._module

    def _definition(self, name: str) -> re.Match[str]:
        # LLVM prints an attribute's name unescaped, and llvmlite passes text on only up to a null.
        if name not in self._definitions:
            raise error_at(self._loc, "cannot import an attribute whose name holds a null character")
        return self._definitions[name]

    def _read_definition(self, name: str, start: str) -> Any:
        line, following = self._definition(name), self.position
        separator = " = type " if name[0] == "%" else " = "
        self.position = line.end(line.lastindex or 0) + len(separator)
        value = self._read_line(start)
        self.position = following
        return value

    def _read_body(self, function: Function) -> None:
        blocks, records = function.blocks, list[DebugRecord]()
        while (blank := _BLANK.match(self.text, self.position)) and self.text[blank.end()] != "}":
            self.position = start = blank.end()
            line = self._read_body_line()
            if isinstance(line, str):
                blocks.append(BasicBlock(line))
            elif isinstance(line, DebugRecord):
                records.append(line._replace(text=self.text[start : self.position]))
            else:
                if not blocks:
                    # Without a name, the entry block has the number after those of the arguments.
                    numbered = [each for each in function.parameters if each.name and each.name[1].isdigit()]
                    blocks.append(BasicBlock(f"%{len(numbered)}"))
                line.text, line.records, records = f"  {self.text[start : self.position]}", records, []
                blocks[-1].instructions.append(line)
        self.position += len("\n}")
        by_label = {block.label: block for block in blocks}
        for block in blocks:
            block.successors = [by_label[label] for label in block.instructions[-1].operation.labels]

    def _read_body_line(self) -> str | DebugRecord | Instruction:
        start = self.position
        try:
            line: str | DebugRecord | Instruction = self._read_line("line")
        except CompileError:
            # The grammar has the instructions that the dialect has.
            self.position = start + len(self._line_at(start))
            return Instruction(Operation(""), {})
        return line

    # The actions that depend on the module

    def identified_struct(self, name: str) -> Type:
        if name not in self._known:
            body = self._read_definition(name, "struct_body")
            self._known[name] = (body or llvm.StructType()) if self._literal_structs else self._new_struct(name, body)
        struct: Type = self._known[name]
        return struct

    def _new_struct(self, written: str, body: llvm.StructType | None) -> Type:
        stem = name = "" if written[1].isdigit() else unquoted(written[1:])
        while name in self._structs:
            name = f"{stem}.{int(name[len(stem) + 1 :] or 0) + 1}"
        definition = self._structs[name] = StructDefinition(name, self._structs)
        definition.is_defined = True
        if body:
            definition.fields, definition.packed = body.fields, body.is_packed
        return llvm.StructType((), False, definition)

    def group(self, name: str) -> Attribute:
        if name not in self._known:
            self._known[name] = self._read_definition(name, "group_body")
        return Attribute("#", self._known[name])

    def numbered_node(self, name: str) -> Node:
        if name not in self._known:
            self._known[name] = Node(partial(self._contents_of, name), self._definition(name)[0])
        node: Node = self._known[name]
        return node

    def _contents_of(self, name: str) -> Contents:
        contents: Contents = self._read_definition(name, "node").contents
        return contents

    def block_address(self, function: str, label: str) -> Value:
        self._module.addressed.setdefault(function, {}).setdefault(label, function not in self._module.functions)
        return "block address", (function, label)

    def source_filename(self, name: str) -> None:
        self._module.source_filename = name

    def target_setting(self, name: str, value: str) -> None:
        self._module.target[name] = value

    def module_assembly(self, line: str) -> None:
        self._module.assembly.append(line)

    def comdat(self, name: str, keyword: str, selection: str) -> None:
        self._module.comdats[unquoted(name[1:])] = selection

    def named_metadata(self, name: str, nodes: list[Node]) -> None:
        self._module.named_metadata[name[1:]] = nodes

    def variable(
        self,
        name: str,
        prefix: Attributes,
        is_constant: bool,
        type: Type,
        value: Value | None,
        placement: list[Attribute | Attachment],
        group: str | None,
    ) -> None:
        options = tuple([each for each in placement if isinstance(each, Attribute)])
        attachments = [each for each in placement if isinstance(each, Attachment)]
        initializer, attributes = value and Operand(type, *value), self.group(group).value if group else ()
        text = self._line_at(self.start_of(0))
        variable = Variable(name, prefix, options, type, attachments, is_constant, initializer, attributes, text)
        self._module.variables.append(variable)

    def indirect_symbol(
        self, name: str, prefix: Attributes, is_ifunc: bool, type: Type, target: Operand, placement: list[object]
    ) -> None:
        options = tuple([each for each in placement if isinstance(each, Attribute)])
        self._module.indirect_symbols.append(IndirectSymbol(name, prefix, options, type, (), is_ifunc, target))

    def header(
        self, prefix: Attributes, result: Type, name: str, parameters: list[Parameter | None], options: list[Attribute]
    ) -> Function:
        attributes = next((each.value for each in options if each.name == "#"), ())
        type, named = function_type(result, parameters), list(filter(None, parameters))
        self._module.functions[name] = Function(name, prefix, tuple(options), type, (), named, attributes)
        return self._module.functions[name]

    def declaration(self, attachments: list[Attachment], function: Function) -> None:
        function.attachments = attachments
        function.text = self._line_at(self.start_of(0))

    def definition(self, function: Function, attachments: list[Attachment]) -> Function:
        function.attachments = attachments
        return function
