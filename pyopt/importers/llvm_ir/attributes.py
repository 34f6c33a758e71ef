"""Imports the attributes of functions, calls and their arguments, and the words that stand among them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from pyopt.backend.llvm_ir import vocabulary
from pyopt.dialects import llvm
from pyopt.importers.llvm_ir import parts
from pyopt.importers.llvm_ir.parts import Attributes, words_of
from pyopt.interfaces.calls import unless_all_empty
from pyopt.ir.attributes import UNIT, ArrayAttr, Attribute, DictionaryAttr, IntegerAttr, StringAttr, TypeAttr
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic, error_at, report
from pyopt.ir.types import I32, IntegerType, Type

_CONVENTIONS = {vocabulary.CALLING_CONVENTIONS.get(name, name): name for name in llvm.CallingConventionAttr.cases}
_UNKNOWN_CONVENTIONS = ("amdgpu_", "aarch64_", "riscv_vls_cc")
#: What the dialect has no place for, although it changes how code is called or linked.
_LOST = frozenset(
    ("swiftself", "swifterror", "swiftasync", "dllimport", "dllexport", "prefix", "prologue", "partition")
)
_OPTIONS = {name.replace("_", "-"): name for name in (*vocabulary.TEXT_OPTIONS, *vocabulary.BOOL_OPTIONS)}
_FLAGS = {theirs: own for own, theirs in (vocabulary.FUNCTION_FLAGS | vocabulary.STREAMING_FLAGS).items()}
#: These have a property, but mlir-translate passes them through as well.
_KEPT_TWICE = ("target-cpu", "reciprocal-estimates", "prefer-vector-width")
_ALL_ACCESSES = (1 << 2 * len(vocabulary.MEMORY_PLACES)) - 1


def calling_convention(words: Collection[str], op: Op) -> str:
    for word in words:
        if word in _CONVENTIONS:
            return _CONVENTIONS[word]
        if word.endswith("cc") or word.startswith(_UNKNOWN_CONVENTIONS) or word.removeprefix("cc").isdigit():
            raise error_at(op.loc, f"the llvm dialect lacks the calling convention '{word}'")
    return "ccc"


def warn_of_losses(words: Collection[str], op: Op) -> None:
    for word in words:
        if word in _LOST:
            report(op.warning(f"the llvm dialect has no place for '{word}', so it is left out"))


def parameter_attributes(lists: Sequence[Attributes], op: Op) -> tuple[DictionaryAttr, ...] | None:
    """Those that the dialect lacks only inform the optimizer, but for a few of which it warns."""
    dictionaries = []
    for words in map(words_of, lists):
        warn_of_losses([word for word in words if word.startswith("swift")], op)
        if words.get("captures") == "none":
            words["nocapture"] = None
        known = [name for name in words if name in vocabulary.PARAMETER_ATTRIBUTES]
        dictionaries.append(DictionaryAttr.of({f"llvm.{name}": _parameter_value(name, words[name]) for name in known}))
    return unless_all_empty(dictionaries)


def _parameter_value(name: str, value: Any) -> Attribute:
    if name == "range":
        type, lower, upper = value.replace(",", "").replace("true", "-1").replace("false", "0").split()
        return llvm.ConstantRange(IntegerType(int(type[1:])), int(lower), int(upper))
    return UNIT if value is None else TypeAttr(value) if isinstance(value, Type) else IntegerAttr(int(value))


def memory_accesses(attributes: Attributes) -> int:
    """Two bits for each place."""
    text = words_of(attributes).get("memory", "readwrite")
    given = dict([entry.rpartition(": ")[::2] for entry in text.split(", ")])
    accesses = [given.get(place, given.get("", "none")) for place in vocabulary.MEMORY_PLACES.values()]
    return sum(vocabulary.MEMORY_ACCESSES.index(access) << 2 * index for index, access in enumerate(accesses))


def memory_effects(accesses: int) -> llvm.MemoryEffects | None:
    places = enumerate(vocabulary.MEMORY_PLACES)
    members = {place: vocabulary.MEMORY_ACCESSES[accesses >> 2 * index & 3] for index, place in places}
    return None if accesses == _ALL_ACCESSES else llvm.MemoryEffects.of(**members)


def set_call_attributes(op: llvm.Call, attributes: Attributes) -> None:
    for name in words_of(attributes):
        if _FLAGS.get(name) in op.schema.property_names:
            op.set_attribute(_FLAGS[name], UNIT)


def set_function_attributes(op: llvm.Func, attributes: Attributes) -> None:
    others = [each for each in attributes if not _set_property(op, each) or each.name in _KEPT_TWICE]
    op.passthrough = passed_through(others, op)
    op.memory_effects = memory_effects(memory_accesses(attributes))


def _set_property(op: llvm.Func, attribute: parts.Attribute) -> bool:
    name, value, is_string = attribute
    if is_string and (name in vocabulary.KEYWORD_ATTRIBUTES or name in vocabulary.NUMBER_ATTRIBUTES):
        report(Diagnostic("warning", op.loc, f"the string attribute '{name}' has a keyword's name, skipping it"))
    elif name in _FLAGS:
        op.set_attribute(_FLAGS[name], UNIT)
    elif name in _OPTIONS:
        setattr(op, _OPTIONS[name], value == "true" if _OPTIONS[name] in vocabulary.BOOL_OPTIONS else value)
    elif name == "frame-pointer":
        op.frame_pointer = value
    elif name == "target-features":
        op.target_features = llvm.TargetFeatures(tuple(filter(None, value.split(","))))
    elif name == "uwtable":
        op.uwtable_kind = value or "async"
    elif name == "vscale_range":
        low, high = (IntegerAttr(int(bound), I32) for bound in value.split(","))
        op.vscale_range = llvm.VScaleRange.of(minRange=low, maxRange=high)
    else:
        return name == "memory"
    return True


def passed_through(attributes: Sequence[parts.Attribute], op: Op) -> tuple[Attribute, ...] | None:
    """As `"name"` and `["name", "value"]`."""
    entries: list[Attribute] = []
    for name, value, is_string in attributes:
        if isinstance(value, Type):
            report(Diagnostic("warning", op.loc, "type attributes on a function are invalid, skipping it"))
        elif value:
            entries.append(ArrayAttr((StringAttr(name), StringAttr(value if is_string else _packed(name, value)))))
        else:
            entries.append(StringAttr(name))
    return tuple(entries) or None


def _packed(name: str, arguments: str) -> str:
    listed = arguments.strip('"').split(",")
    if name == "allockind":
        return str(sum(1 << bit for bit, kind in enumerate(vocabulary.ALLOCATION_KINDS) if kind in listed))
    if name == "allocsize":
        count = int(listed[1]) if listed[1:] else vocabulary.NO_ARGUMENT
        return str(int(listed[0]) << 32 | count)
    return arguments
