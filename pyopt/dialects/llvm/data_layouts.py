"""Turns LLVM's data layout string into a `#dlti.dl_spec`, and back."""

from __future__ import annotations

import re

from pyopt.dialects.dlti.attributes import Entry, FunctionPointerAlignment, Key, LayoutSpec
from pyopt.dialects.dlti.layout import entry_numbers
from pyopt.dialects.llvm.types import PointerType
from pyopt.ir.attributes import Attribute, IntegerAttr, StringAttr
from pyopt.ir.diagnostics import error_at
from pyopt.ir.elements import DenseArrayAttr, DenseElementsAttr
from pyopt.ir.locations import Location
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32, I64, INDEX, FloatType, IntegerType, Type
from pyopt.support.text import quote

#: What holds where a string is silent.
_DEFAULTS = "e-p:64:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f64:64-f128:128"
_NUMBERS = {
    "P": "dlti.program_memory_space",
    "G": "dlti.global_memory_space",
    "A": "dlti.alloca_memory_space",
    "S": "dlti.stack_alignment",
}
_FLOAT_WIDTHS = (16, 32, 64, 80, 128)
_U64 = IntegerType(64, "u")


def _dense(*numbers: int) -> Attribute:
    return DenseElementsAttr.of_numbers(VectorType((len(numbers),), I64), numbers)


def spec_of(layout: str) -> tuple[LayoutSpec, list[str]]:
    """That of a valid string, and those of its parts for which dlti has no entry."""
    entries: dict[Key, Attribute] = {}
    unhandled = []
    for part in filter(None, f"{layout}-{_DEFAULTS}".split("-")):
        if (entry := _entry_of(part)) is None:
            unhandled.append(part)
        elif not (isinstance(entry.value, IntegerAttr) and not entry.value.value):
            entries.setdefault(entry.key, entry.value)
    types_first = sorted(entries.items(), key=lambda item: isinstance(item[0], str))
    return LayoutSpec(tuple([Entry(*item) for item in types_first])), unhandled


def _entry_of(part: str) -> Entry | None:
    kind, numbers = re.split("[^A-Za-z]", part)[0], [int(digits) for digits in re.findall("[0-9]+", part)]
    if kind in ("e", "E"):
        return Entry("dlti.endianness", StringAttr("little" if kind == "e" else "big"))
    if kind == "m":
        return Entry("dlti.mangling_mode", StringAttr(part[2:]))
    if kind in _NUMBERS:
        return Entry(_NUMBERS[kind], IntegerAttr(numbers[0], I64 if kind == "S" else _U64))
    if kind in ("Fi", "Fn"):
        return Entry("dlti.function_pointer_alignment", FunctionPointerAlignment(numbers[0], kind == "Fn"))
    if kind == "n":
        return Entry("dlti.legal_int_widths", DenseArrayAttr(tuple(numbers), I32))
    if kind == "i" or (kind == "f" and numbers[0] in _FLOAT_WIDTHS):
        width, required, preferred = (*numbers, numbers[-1])[:3]
        return Entry(IntegerType(width) if kind == "i" else FloatType(f"f{width}"), _dense(required, preferred))
    if kind == "p" and "(" not in part:
        space, size, required, *rest = [0] * part.startswith("p:") + numbers
        return Entry(PointerType(space), _dense(size, required, *rest, *(required, size)[len(rest) :]))
    return None


def layout_string(spec: LayoutSpec, loc: Location) -> str:
    named = [_named_part(entry.key, entry.value, loc) for entry in spec.entries if isinstance(entry.key, str)]
    typed = [_type_part(entry.key, entry.value, loc) for entry in spec.entries if isinstance(entry.key, Type)]
    return "-".join(filter(None, named + typed))


def _named_part(key: str, value: Attribute, loc: Location) -> str:
    letter = next((letter for letter, name in _NUMBERS.items() if name == key), None)
    if letter and isinstance(value, IntegerAttr):
        return f"{letter}{value.value}" if value.value else ""
    if key == "dlti.endianness":
        return "e" if value is StringAttr("little") else "E"
    if key == "dlti.mangling_mode" and isinstance(value, StringAttr):
        return f"m:{value.value}"
    if key == "dlti.function_pointer_alignment" and isinstance(value, FunctionPointerAlignment):
        return f"F{'n' if value.function_dependent else 'i'}{value.alignment}" if value.alignment else ""
    if key == "dlti.legal_int_widths" and isinstance(value, DenseArrayAttr):
        return "n" + ":".join(map(str, value.values))
    raise error_at(loc, f"unsupported data layout key {quote(key)}")


def _type_part(type: Type, value: Attribute, loc: Location) -> str:
    numbers = entry_numbers(value)
    if type is INDEX:
        return ""
    if isinstance(type, PointerType):
        return f"p{type.address_space}:" + ":".join(map(str, (*numbers, *numbers)[:4]))
    if isinstance(type, IntegerType) and type.signedness:
        raise error_at(loc, f"unsupported data layout for non-signless integer '{type}'")
    if isinstance(type, IntegerType) or type in [FloatType(f"f{width}") for width in _FLOAT_WIDTHS]:
        return ":".join(map(str, (type, *dict.fromkeys(numbers))))
    raise error_at(loc, f"unsupported type in data layout: '{type}'")
