"""Changes the old spellings that a token or two reveal, in the text itself. Places still point into the original."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable

from pyopt.ir.locations import Source
from pyopt.ir.shaped import DYNAMIC
from pyopt.upgrade import llvm_types
from pyopt.upgrade.names import OPS


class RespelledSource(Source):
    def __init__(self, original: Source) -> None:
        self._original = original
        #: For each stretch of the new text: where it starts, where its original does, and whether it is a copy.
        self._stretches = [(0, 0, True)]
        parts: list[str] = []
        length = done = 0
        for start, end, new in _Respeller(original.text).edits():
            parts += original.text[done:start], new
            length += start - done
            self._stretches += (length, start, False), (length + len(new), end, True)
            length, done = length + len(new), end
        super().__init__(
            "".join(parts) + original.text[done:], original.name, original.first_line, original.first_column
        )

    @property
    def is_changed(self) -> bool:
        return len(self._stretches) > 1

    def line_and_column(self, offset: int) -> tuple[int, int]:
        start, old_start, is_copy = self._stretches[bisect_right(self._stretches, offset, key=lambda s: s[0]) - 1]
        return self._original.line_and_column(old_start + (offset - start) * is_copy)


#: Where the old spelling ends, and the new one; None to leave it.
Respelling = tuple[int, str] | None

_NAMES = r"(?:\s*+(?![su]?i\d+\b|[bt]?f(?:16|32|64|80|128|\dE\w++)\b|index\b|none\b)[A-Za-z_]\w*+\s*+,?)*+\s*+"
_TOKENS = re.compile(
    rf"""(?P<skipped>//[^\n]*+|(?:affine_(?:map|set)\s*+<\s*+|[%@][\w$.-]++\s*+)\()
       | (?P<string>"(?:[^"\\\n]|\\.)*+")
       | (?P<affine>\((?P<dims>{_NAMES})\)\s*+(?P<symbols>\[{_NAMES}\])?\s*+(?P<sign>->|:)\s*+\()
       | (?P<strided>\boffset\s*+:\s*+(?P<offset>\?|-?\d++)\s*+,\s*+strides\s*+:\s*+(?P<strides>\[[-\d?,\s]*+\]))
       | (?P<segments>\boperand_segment_sizes\s*+=\s*+
            (?:dense<\[?(?P<counts>[\d,\s]++)\]?>\s*+:\s*+vector<(?P<length>\d{{1,2}})xi32>|(?=array)))
       | (?P<static_list>\bstatic_(?P<role>offsets|sizes|strides)\s*+=\s*+\[(?P<numbers>[-\d,\s]*+)\])
       | (?P<iterators>\biterator_types\s*+=\s*+\[[\s,"a-z]*+\](?=[^\n]*operand_segment_sizes))
       | (?P<type_alias>^![\w$.]++\s*+=\s*+type\b)
       | (?P<llvm_type>!llvm(?:<"|\.(?:ptr<|struct<|array<|func<|vec<|(?:i\d++|float|double|half|bfloat)\b)))
       | (?P<llvm_op>\bllvm\.[\w.]++)
       | (?P<typed_position>(?<=[\[ ])\d++\s*+:\s*+(?:i32|i64|index)(?=\s*+[\],]))
       | (?P<entry_point>\bspv\.entry_point_abi\s*+=\s*+\{{\s*+local_size\s*+=\s*+
            dense<(?P<size>[^>]*+)>\s*+:\s*+vector<3xi32>\s*+\}})
       | (?P<no_limits>(?<=\]>,)\s*+\{{\s*+\}}(?=\s*+>))
       | (?P<spirv>(?<![\w%@.$])spv\.)""",
    re.VERBOSE | re.MULTILINE,
)
_ALIAS_BEFORE = re.compile(r"#[\w$.]+\s*=\s*$")
_BRACKET = re.compile(r"[(){}<]")
_OF_SYMBOL = re.compile(r"\(\)\s*\{\s*value\s*=\s*@")
_TYPED_POINTER = re.compile(r'!llvm(?:<"|\.ptr<\D)')
_INDIRECT_CALL = re.compile(r"\s*+%[^:\n]*+:(?=\s*+\()")


class _Respeller:
    """Has a method for each named alternative of `_TOKENS`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._has_typed_pointers = bool(_TYPED_POINTER.search(text))
        self._llvm_op = llvm_types.Statement("")

    def edits(self) -> list[tuple[int, int, str]]:
        found, position = [], 0
        while match := _TOKENS.search(self._text, position):
            rule: Callable[[re.Match[str]], Respelling] = getattr(self, match.lastgroup or "")
            # A bracket that ends a match may open the next.
            position = max(match.end() - match[0].endswith("(") * (match.lastgroup == "affine"), position + 1)
            if respelled := rule(match):
                position, new = respelled
                if new != self._text[match.start() : position]:
                    found.append((match.start(), position, new))
        return found

    def _line_before(self, match: re.Match[str]) -> str:
        return self._text[self._text.rfind("\n", 0, match.start()) + 1 : match.start()]

    def skipped(self, match: re.Match[str]) -> Respelling:
        return None

    def string(self, match: re.Match[str]) -> Respelling:
        """The name of an op in generic form. Standard ops always had their prefix there."""
        name = match[0][1:-1]
        if not self._text.startswith("(", match.end()):
            return None
        self._llvm_op = llvm_types.Statement("")
        if name == "std.constant" and _OF_SYMBOL.match(self._text, match.end()):
            name = "func.constant"
        elif "." in name or name in ("func", "module"):
            name = re.sub(r"^spv\.", "spirv.", OPS.get(name, name))
        return match.end(), f'"{name}"'

    def affine(self, match: re.Match[str]) -> Respelling:
        """(d0) -> (d0 + 1)  ->  affine_map<(d0) -> (d0 + 1)>"""
        depth, end = 1, len(self._text)
        for bracket in _BRACKET.finditer(self._text, match.end()):
            depth += {"(": 1, ")": -1}.get(bracket[0], 0)
            if not depth or bracket[0] in "{}" or (bracket[0] == "<" and match["sign"] == "->"):
                end = bracket.end()
                break
        results = self._text[match.end() : end - 1].strip()
        if match["sign"] == ":":
            plain = "=" in results
        else:
            plain = bool(re.fullmatch(r"[-+*\d(),\s]+|.*\b(floordiv|ceildiv|mod)\b.*", results)) and results != "()"
        # Without inputs, it may well be a function type.
        named = not results and _ALIAS_BEFORE.search(self._text, max(match.start() - 80, 0), match.start())
        if depth or not (match["dims"].strip() or match["symbols"] or plain or named):
            return None
        return end, f"affine_{'map' if match['sign'] == '->' else 'set'}<{self._text[match.start() : end]}>"

    def strided(self, match: re.Match[str]) -> Respelling:
        return match.end(), f"strided<{match['strides']}, offset: {match['offset']}>"

    def segments(self, match: re.Match[str]) -> Respelling:
        if (counts := match["counts"]) is None:
            return match.end(), "operandSegmentSizes = "
        counts = counts if "," in counts else ", ".join([counts] * int(match["length"]))
        return match.end(), f"operandSegmentSizes = array<i32: {counts}>"

    def static_list(self, match: re.Match[str]) -> Respelling:
        numbers = match["numbers"].strip()
        if match["role"] == "sizes":
            numbers = re.sub(r"-1\b", str(DYNAMIC), numbers)
        return match.end(), f"static_{match['role']} = array<i64{': ' if numbers else ''}{numbers}>"

    def iterators(self, match: re.Match[str]) -> Respelling:
        """Of a linalg op in generic form, where they were strings."""
        return match.end(), re.sub(r'"(\w+)"', r"#linalg.iterator_type<\1>", match[0])

    def type_alias(self, match: re.Match[str]) -> Respelling:
        return match.end(), match[0].removesuffix("type")

    def llvm_op(self, match: re.Match[str]) -> Respelling:
        self._llvm_op = llvm_types.Statement(match[0])
        # While pointers had types, an indirect call did not spell out its callee's.
        is_old_call = match[0] == "llvm.call" and self._has_typed_pointers
        if is_old_call and (call := _INDIRECT_CALL.match(self._text, match.end())):
            return call.end(), f"{match[0]}{call[0]} !llvm.ptr,"
        return None

    def llvm_type(self, match: re.Match[str]) -> Respelling:
        if (read := llvm_types.read_type(self._text, match.start())) is None:
            return None
        end, type = read
        return end, self._llvm_op.spell(type)

    def typed_position(self, match: re.Match[str]) -> Respelling:
        """llvm.extractvalue %s[0 : i32]"""
        name = self._llvm_op.name
        if name in ("llvm.extractvalue", "llvm.insertvalue") and name in self._line_before(match):
            return match.end(), match[0].partition(":")[0].strip()
        return None

    def entry_point(self, match: re.Match[str]) -> Respelling:
        size = match["size"] if "[" in match["size"] else f"[{', '.join([match['size']] * 3)}]"
        return match.end(), f"spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = {size}>"

    def no_limits(self, match: re.Match[str]) -> Respelling:
        return (match.end(), " #spirv.resource_limits<>") if "#spv.vce" in self._line_before(match) else None

    def spirv(self, match: re.Match[str]) -> Respelling:
        return match.end(), "spirv."
