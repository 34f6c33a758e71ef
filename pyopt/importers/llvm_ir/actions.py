"""The actions of `llvm_ir.lark` that need no knowledge of the module: types, values, instructions and metadata."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from pyopt.backend.llvm_ir.vocabulary import FLOATS
from pyopt.dialects import llvm
from pyopt.importers.llvm_ir.parts import (
    Attachment,
    Attribute,
    Attributes,
    Call,
    Contents,
    DebugRecord,
    Instruction,
    Kind,
    Member,
    Node,
    Operand,
    Operation,
    Parameter,
)
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import FloatType, IntegerType, Type
from pyopt.support.text import from_bytes, from_decimal

Value = tuple[Kind, Any]
Item = Type | tuple[Operand, list[str]]

_ESCAPE = re.compile(rb"\\(\\|[0-9A-F]{2})")
_NAMED_TYPES: dict[str, Type] = {
    **{name: FloatType(own) for own, name in FLOATS.items()},
    "void": llvm.VOID,
    "ppc_fp128": llvm.DoubleDoubleType(),
    "x86_amx": llvm.AMXType(),
    "label": llvm.LabelType(),
    "token": llvm.TokenType(),
}


def unquoted(text: str) -> str:
    """A string, or a name without its sigil."""
    if text[0] != '"':
        return text
    if "\\" not in text:
        return text[1:-1]
    return from_bytes(_ESCAPE.sub(lambda m: b"\\" if m[1] == b"\\" else bytes([int(m[1], 16)]), text[1:-1].encode()))


def signed_decimal(text: str) -> int:
    return -from_decimal(text[1:]) if text[0] == "-" else from_decimal(text)


def function_type(result: Type, parameters: Sequence[Parameter | None]) -> llvm.FuncType:
    """None stands for `...`."""
    return llvm.FuncType(result, tuple([each.type for each in parameters if each]), None in parameters)


class TypeActions:
    def string(self, text: str) -> str:
        return unquoted(text)

    def integer(self, digits: str) -> int:
        return signed_decimal(digits)

    def true(self) -> bool:
        return True

    def false(self) -> bool:
        return False

    def pair(self, first: object, second: object) -> tuple[object, object]:
        return first, second

    def integer_type(self, text: str) -> Type:
        return IntegerType(int(text[1:]))

    def named_type(self, name: str) -> Type:
        return _NAMED_TYPES[name]

    def pointer_type(self, address_space: int = 0) -> Type:
        return llvm.PointerType(address_space)

    def array_type(self, count: int, element: Type) -> Type:
        return llvm.ArrayType(count, element)

    def vector_type(self, count: int, element: Type) -> Type:
        return VectorType((count,), element)

    def scalable_type(self, count: int, element: Type) -> Type:
        return VectorType((count,), element, (True,))

    def struct_type(self, fields: list[Type]) -> Type:
        return llvm.StructType(tuple(fields))

    def packed_type(self, fields: list[Type]) -> Type:
        return llvm.StructType(tuple(fields), True)

    def target_type(self, name: str, parameters: list[Type | int]) -> Type:
        types = tuple([each for each in parameters if isinstance(each, Type)])
        return llvm.TargetType(name, types, tuple([each for each in parameters if isinstance(each, int)]))

    def function_type(self, result: Type, parameters: list[Parameter | None]) -> Type:
        return function_type(result, parameters)

    def parameter(self, type: Type, attributes: Attributes, name: str | None) -> Parameter:
        return Parameter(type, attributes, name)

    def metadata_parameter(self) -> Parameter:
        return Parameter(llvm.MetadataType())


class AttributeActions:
    def attributes(self, attributes: list[Attribute]) -> Attributes:
        """With the members of groups in their place."""
        return tuple([member for each in attributes for member in (each.value if each.name == "#" else (each,))])

    def word_attribute(self, name: str) -> Attribute:
        return Attribute(name)

    def applied_attribute(self, text: str) -> Attribute:
        name, _, arguments = text[:-1].partition("(")
        return Attribute(name, arguments)

    def valued_attribute(self, name: str, value: object) -> Attribute:
        return Attribute(name, value)

    def string_attribute(self, name: str, value: str = "") -> Attribute:
        return Attribute(name, value, is_string=True)

    def address_space_attribute(self, number: int) -> Attribute:
        return Attribute("addrspace", number)

    def alignment(self, number: int) -> Attribute:
        return Attribute("align", number)


class ValueActions:
    """A local name stays as it is written, which tells `%0` from `%"0"`. So does that of a symbol."""

    def typed(self, type: Type, value: Value) -> Operand:
        return Operand(type, *value)

    def local(self, name: str) -> Value:
        return "local", name

    def symbol(self, name: str) -> Value:
        return "symbol", name

    def number(self, text: str) -> Value:
        return "number", text

    def named_value(self, word: str) -> Value:
        return "word", word

    def byte_string(self, text: str) -> Value:
        return "bytes", unquoted(text[1:])

    def aggregate(self, members: list[Operand]) -> Value:
        return "aggregate", tuple(members)

    def splat(self, element: Operand) -> Value:
        return "splat", element

    def local_equivalent(self, name: str) -> Value:
        return "equivalent", name

    def unchecked_address(self, name: str) -> Value:
        return "unsupported", f"ptr no_cfi {name} since no_cfi is unsupported"

    def signed_pointer(self, operands: list[Operand]) -> Value:
        return "unsupported", "ptr ptrauth (...) since ptrauth(...) is unsupported"

    def assembly(self, words: list[str], text: str, constraints: str) -> Value:
        return "assembly", (tuple(words), text, constraints)

    def expression_value(self, operation: Operation) -> Value:
        return "expression", operation

    def expression(self, opcode: str, words: list[str], items: list[Item]) -> Operation:
        return _with_items(Operation(opcode, tuple(words)), items)

    def cast_expression(self, opcode: str, operand: Operand, type: Type) -> Operation:
        return Operation(opcode, (), type, (operand,))

    def untyped_expression(self, operation: Operation) -> Operand:
        is_cast = operation.opcode != "getelementptr"
        return Operand(
            operation.type if is_cast and operation.type else operation.operands[0].type, "expression", operation
        )


def _with_items(operation: Operation, items: Sequence[Item | int | Attribute | Attachment]) -> Operation:
    """With what follows it between commas."""
    for item in items:
        if isinstance(item, Type):
            operation = operation._replace(type=item)
        elif isinstance(item, int):
            operation = operation._replace(indices=(*operation.indices, item))
        elif isinstance(item, Attribute):
            operation = operation._replace(**{item.name: item.value})
        elif not isinstance(item, Attachment):
            operand, words = item
            if isinstance(operand.type, llvm.LabelType):
                operation = operation._replace(labels=(*operation.labels, operand.data))
            else:
                operation = operation._replace(
                    operands=(*operation.operands, operand), words=(*operation.words, *words)
                )
    return operation


class InstructionActions:
    def label(self, text: str) -> str:
        return f"%{text[:-1]}"

    def named_instruction(self, name: str, instruction: Instruction) -> Instruction:
        instruction.name = name
        return instruction

    def debug_record(self, kind: str, members: list[Member]) -> DebugRecord:
        return DebugRecord(kind.removeprefix("#dbg_"), members)

    def instruction(self, operation: Operation, tail: list[Any]) -> Instruction:
        return Instruction(_with_items(operation, tail), dict([each for each in tail if isinstance(each, Attachment)]))

    def tail_alignment(self, tail: list[object], number: int) -> list[object]:
        return [*tail, Attribute("alignment", number)]

    def tail_address_space(self, tail: list[object], number: int) -> list[object]:
        return [*tail, Attribute("address_space", number)]

    def operand_and_words(self, operand: Operand, words: list[str]) -> Item:
        return operand, words

    def plain_operation(self, words: list[str], *items: Item) -> Operation:
        return _with_items(Operation("".join(words[:1]), tuple(words[1:])), items)

    def binary(self, opcode: str, words: list[str], lhs: Operand, rhs: Value) -> Operation:
        return Operation(opcode, tuple(words), None, (lhs, Operand(lhs.type, *rhs)))

    def cast(self, opcode: str, words: list[str], operand: Operand, type: Type) -> Operation:
        return Operation(opcode, tuple(words), type, (operand,))

    def phi(self, words: list[str], type: Type, incoming: list[Any]) -> Instruction:
        edges = [each for each in incoming if not isinstance(each, Attachment)]
        operands, labels = tuple([Operand(type, *value) for value, _ in edges]), tuple([label for _, label in edges])
        return self.instruction(Operation("phi", tuple(words), type, operands, labels), incoming[len(edges) :])

    def switch(self, flag: Operand, default: Operand, cases: list[tuple[Operand, Operand]]) -> Operation:
        labels = default.data, *[label.data for _, label in cases]
        return Operation("switch", (), None, (flag, *[value for value, _ in cases]), labels)

    def indirect_branch(self, address: Operand, labels: list[Operand]) -> Operation:
        return Operation("indirectbr", (), None, (address,), tuple([label.data for label in labels]))

    def clause(self, word: str, operand: Operand) -> Operand:
        return operand

    def landing_pad(self, type: Type, clauses: list[Operand | None]) -> Operation:
        return Operation("landingpad", ("cleanup",) * (None in clauses), type, tuple(filter(None, clauses)))

    def argument(self, type: Type, attributes: Attributes, value: Value) -> tuple[Operand, Attributes]:
        return Operand(type, *value), attributes

    def metadata_argument(self, member: Member) -> tuple[Operand, Attributes]:
        return Operand(llvm.MetadataType(), "metadata", member), ()

    def call(
        self,
        prefix: Attributes,
        type: Type,
        callee: Value,
        given: list[tuple[Operand, Attributes] | None],
        attributes: Attributes,
        bundles: list[tuple[str, Sequence[Operand]]],
    ) -> Operation:
        arguments = list(filter(None, given))
        operands = tuple([operand for operand, _ in arguments])
        if not isinstance(type, llvm.FuncType):
            type = llvm.FuncType(type, tuple([operand.type for operand in operands]))
        space = next((each.value for each in prefix if each.name == "addrspace"), 0)
        target = Operand(llvm.PointerType(space), *callee)
        call = Call(prefix, type, target, [each for _, each in arguments], attributes, bundles)
        return Operation("call", tuple([each.name for each in prefix if not each.is_string]), None, operands, call=call)

    def plain_call(self, words: list[str], call: Operation) -> Operation:
        return call._replace(words=(*words, *call.words)) if words else call

    def invoke(self, call: Operation, normal: Operand, unwind: Operand) -> Operation:
        return call._replace(opcode="invoke", labels=(normal.data, unwind.data))


class MetadataActions:
    def attachment(self, name: str, node: Node) -> Attachment:
        return Attachment(name[1:], node)

    def metadata_string(self, text: str) -> str:
        return unquoted(text[1:])

    def list_node(self, members: list[Member]) -> Node:
        return Node(lambda: Contents("", members, {}))

    def unnamed_field(self, member: Member) -> tuple[None, Member]:
        return None, member

    def special_node(self, name: str, fields: list[tuple[str | None, Member]]) -> Node:
        named = {key[:-1]: member for key, member in fields if key}
        return Node(lambda: Contents(name[1:], [member for key, member in fields if not key], named))

    def distinct(self, node: Node) -> Node:
        return Node(lambda: node.contents._replace(is_distinct=True))

    def next_flag(self, flags: str, flag: str) -> str:
        return f"{flags}|{flag}"
