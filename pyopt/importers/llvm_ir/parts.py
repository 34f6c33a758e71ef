"""The parts of a module of LLVM IR, as they are read. Types are already those of the dialect."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pyopt.dialects import llvm
from pyopt.ir.types import Type

#: local, symbol, number, word, bytes: `data` is a name or a text. aggregate: operands. splat: one operand.
#: expression: an `Operation`. block address: a function and a label. equivalent: a function.
#: assembly: words, text and constraints. metadata: a `Member`. unsupported: the name of the construct.
Kind = Literal[
    "local", "symbol", "number", "word", "bytes", "aggregate", "splat", "expression", "block address", "equivalent",
    "assembly", "metadata", "unsupported",
]  # fmt: skip


class Operand(NamedTuple):
    """LLVM prints a constant in one way only, so equal operands are the same value."""

    type: Type
    kind: Kind
    data: Any

    @property
    def integer(self) -> int | None:
        if self.kind == "word":
            return {"true": 1, "false": 0}.get(self.data)
        return int(self.data) if self.kind == "number" and self.data.lstrip("-").isdigit() else None


class Attribute(NamedTuple):
    """Also a word such as a linkage or a flag, which stands among attributes."""

    name: str
    #: The text in its parentheses or after it; a type; or a constant.
    value: Any = None
    is_string: bool = False


Attributes = tuple[Attribute, ...]


def words_of(attributes: Attributes) -> dict[str, Any]:
    """The values of those that LLVM defines, by name."""
    return {each.name: each.value for each in attributes if not each.is_string}


class Contents(NamedTuple):
    #: Such as "DIFile"; empty for a list.
    kind: str
    members: Sequence[Member]
    fields: Mapping[str, Member]
    is_distinct: bool = False


class Node:
    """A node of metadata. Most debug information is never asked for, and so never read."""

    def __init__(self, read: Callable[[], Contents], text: str = "") -> None:
        self._read = read
        #: Its line, for messages.
        self.text = text

    @cached_property
    def contents(self) -> Contents:
        return self._read()

    @property
    def members(self) -> Sequence[Member]:
        return self.contents.members

    @property
    def title(self) -> str | None:
        """The string with which it starts."""
        return self.members[0] if self.members and isinstance(self.members[0], str) else None

    def get(self, name: str) -> Any:
        return self.contents.fields.get(name)


Member = Node | Operand | str | int | None


def integer_of(member: Member) -> int | None:
    return member.integer if isinstance(member, Operand) else None


def nodes_of(member: Member) -> list[Node]:
    """Those in a list."""
    return [each for each in member.members if isinstance(each, Node)] if isinstance(member, Node) else []


class Attachment(NamedTuple):
    name: str
    node: Node


class Call(NamedTuple):
    #: Those before the type: flags, the calling convention, and attributes of the result.
    prefix: Attributes
    type: llvm.FuncType
    callee: Operand
    argument_attributes: Sequence[Attributes]
    attributes: Attributes
    bundles: Sequence[tuple[str, Sequence[Operand]]]


class Operation(NamedTuple):
    """An instruction or a constant expression."""

    opcode: str
    words: tuple[str, ...] = ()
    #: One that stands without a value: that of a result, or of what is in memory.
    type: Type | None = None
    operands: tuple[Operand, ...] = ()
    #: The blocks to which it may go; for a phi, those from which its operands come.
    labels: tuple[str, ...] = ()
    indices: tuple[int, ...] = ()
    alignment: int | None = None
    address_space: int = 0
    call: Call | None = None


class DebugRecord(NamedTuple):
    kind: str
    members: Sequence[Member]
    text: str = ""


@dataclass
class Instruction:
    operation: Operation
    attachments: dict[str, Node]
    name: str | None = None
    text: str = ""
    #: Those that stand before it.
    records: Sequence[DebugRecord] = ()


@dataclass(eq=False)
class BasicBlock:
    label: str
    instructions: list[Instruction] = field(default_factory=list)
    successors: Sequence[BasicBlock] = ()


class Parameter(NamedTuple):
    type: Type
    attributes: Attributes = ()
    name: str | None = None


@dataclass
class Symbol:
    name: str
    #: What stands before its type, and what after.
    prefix: Attributes
    options: Attributes
    type: Type
    attachments: Sequence[Attachment]

    @cached_property
    def words(self) -> dict[str, Any]:
        return words_of(self.prefix + self.options)


@dataclass
class Variable(Symbol):
    is_constant: bool
    initializer: Operand | None
    attributes: Attributes
    text: str


@dataclass
class IndirectSymbol(Symbol):
    """An alias or an ifunc."""

    is_ifunc: bool
    target: Operand


@dataclass
class Function(Symbol):
    type: llvm.FuncType
    parameters: Sequence[Parameter]
    #: Those of its group.
    attributes: Attributes
    blocks: list[BasicBlock] = field(default_factory=list)
    text: str = ""


@dataclass
class Module:
    source_filename: str = ""
    #: The data layout and the triple.
    target: dict[str, str] = field(default_factory=dict)
    assembly: list[str] = field(default_factory=list)
    comdats: dict[str, str] = field(default_factory=dict)
    variables: list[Variable] = field(default_factory=list)
    indirect_symbols: list[IndirectSymbol] = field(default_factory=list)
    functions: dict[str, Function] = field(default_factory=dict)
    named_metadata: dict[str, list[Node]] = field(default_factory=dict)
    #: By function, the labels whose address is taken, each with whether that happens before the function.
    addressed: dict[str, dict[str, bool]] = field(default_factory=dict)
