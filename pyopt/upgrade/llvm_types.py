"""Old LLVM types: wrapped in a string (`!llvm<"{ i64, i8* }">`), LLVM's own scalars, and pointers to a type."""

from __future__ import annotations

import re
from typing import NamedTuple

from pyopt.support.limits import MAX_NESTING

_SCALARS = {"float": "f32", "double": "f64", "half": "f16", "bfloat": "bf16", "fp128": "f128", "x86_fp80": "f80"}
_TOKEN = re.compile(r'\s*+(!llvm<"|!llvm\.|\.\.\.|"(?:[^"\\\n]|\\.)*+"|[\w!.$]++|\S)')


class Spelled(NamedTuple):
    """Today's text for a type and, if it was a typed pointer, for what it pointed to."""

    text: str
    pointee: str = ""


class Statement:
    """An op that took the type to load, store or step over from its pointer now spells that type out."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._pointees: list[str] = []

    def spell(self, type: Spelled) -> str:
        if not type.pointee:
            return type.text
        self._pointees.append(type.pointee)
        match self.name, len(self._pointees):
            case "llvm.load", 1:
                return f"{type.text} -> {type.pointee}"
            case "llvm.store", 1:
                return f"{type.pointee}, {type.text}"
            case "llvm.getelementptr", 2:
                return f"{type.text}, {self._pointees[0]}"
        return type.text


class _UnreadableError(Exception):
    """The text is left as it is, for the parser to report."""


def read_type(text: str, start: int) -> tuple[int, Spelled] | None:
    """Where the type that begins with `!llvm` at `start` ends, and how it is spelled today."""
    reader = _Reader(text, start)
    try:
        type = reader.type()
    except _UnreadableError:
        return None
    return (reader.position, type) if reader.met_old else None


def _pointer(pointee: Spelled, address_space: str = "0") -> Spelled:
    return Spelled("!llvm.ptr" if address_space == "0" else f"!llvm.ptr<{address_space}>", pointee.text)


class _Reader:
    """Reads both the dialect's syntax and, inside the quotes of a wrapped type, LLVM's own."""

    def __init__(self, text: str, position: int) -> None:
        self._text = text
        self._depth = 0
        self.position = position
        self.met_old = False

    def _peek(self) -> str:
        match = _TOKEN.match(self._text, self.position)
        return match[1] if match else ""

    def _take(self, expected: str = "") -> str:
        match = _TOKEN.match(self._text, self.position)
        if match is None or expected not in ("", match[1]):
            raise _UnreadableError
        self.position = match.end()
        return match[1]

    def _accept(self, token: str) -> bool:
        return self._peek() == token and bool(self._take())

    def _list(self, closing: str, wrapped: bool = False) -> str:
        items: list[str] = []
        while not self._accept(closing):
            if items:
                self._take(",")
            items.append("..." if self._accept("...") else self.type(wrapped).text)
        return ", ".join(items)

    def _sized(self, closing: str, wrapped: bool = False) -> tuple[str, str]:
        """`4 x type`, and the bracket after it."""
        size, _, element = self._take(), self._take("x"), self.type(wrapped).text
        self._take(closing)
        return size, element

    def type(self, wrapped: bool = False) -> Spelled:
        if (depth := self._depth) > MAX_NESTING:
            raise _UnreadableError
        self._depth += 1
        type = self._wrapped_type() if wrapped else self._dialect_type()
        self._depth = depth
        return type

    def _dialect_type(self) -> Spelled:
        if self._accept('!llvm<"'):
            self.met_old, type = True, self.type(wrapped=True)
            if not self._text.startswith('">', self.position):
                raise _UnreadableError
            self.position += 2
            return type
        prefixed, name = self._accept("!llvm."), self._take()
        if name in _SCALARS or re.fullmatch(r"i\d+", name):
            self.met_old |= prefixed or name in _SCALARS
            return Spelled(_SCALARS.get(name, name))
        if not self._text.startswith("<", self.position):
            return Spelled(f"!llvm.{name}" if prefixed or name in ("ptr", "void") else name)
        start = self.position
        self._take("<")
        if name == "ptr" and not self._peek().isdigit():
            self.met_old, pointee = True, self.type()
            type = _pointer(pointee, self._take() if self._accept(",") else "0")
        elif name in ("array", "vec"):
            size, element = self._sized(">")
            self.met_old |= name == "vec"
            return Spelled(f"vector<{size}x{element}>" if name == "vec" else f"!llvm.array<{size} x {element}>")
        elif name == "func":
            result, _ = self.type().text, self._take("(")
            type = Spelled(f"!llvm.func<{result} ({self._list(')')})>")
        elif name == "struct":
            type = Spelled(f"!llvm.struct<{self._struct_contents()}>")
        else:
            while self._peek() != ">":
                self._take()
            type = Spelled(f"{'!llvm.' * (name == 'ptr')}{name}{self._text[start : self.position]}>")
        self._take(">")
        return type

    def _struct_contents(self) -> str:
        text = ""
        while self._peek() not in ("(", ">"):
            text += f"{self._take()} "
        return f"{text}({self._list(')')})" if self._accept("(") else text

    def _wrapped_type(self) -> Spelled:
        token = self._take()
        if token == "{":
            type = Spelled(f"!llvm.struct<({self._list('}', True)})>")
        elif token == "<" and self._accept("{"):
            type = Spelled(f"!llvm.struct<packed ({self._list('}', True)})>")
            self._take(">")
        elif token in ("<", "["):
            size, element = self._sized(">" if token == "<" else "]", True)
            type = Spelled(f"vector<{size}x{element}>" if token == "<" else f"!llvm.array<{size} x {element}>")
        else:
            type = Spelled("!llvm.void" if token == "void" else _SCALARS.get(token, token))
        while not self._text.startswith('"', self.position):
            if self._accept("*"):
                type = _pointer(type)
            elif self._accept("addrspace"):
                _, space, _, _ = self._take("("), self._take(), self._take(")"), self._take("*")
                type = _pointer(type, space)
            elif self._accept("("):
                type = Spelled(f"!llvm.func<{type.text} ({self._list(')', True)})>")
            else:
                break
        return type
