"""LLVM IR's spelling of attributes, linkage and calling conventions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from pyopt.backend.llvm_ir import vocabulary
from pyopt.backend.llvm_ir.types import TypeWriter, UntranslatableError, global_name
from pyopt.dialects import llvm
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, IntegerAttr, StringAttr, TypeAttr, to_unsigned
from pyopt.support.text import decimal, quote


def parameter_attributes(types: TypeWriter, attributes: DictionaryAttr) -> str:
    """The attributes of one argument or result, each followed by a space."""
    texts = []
    for key, value in attributes.entries:
        if not is_parameter_attribute(key):
            continue
        name = key.removeprefix("llvm.")
        if isinstance(value, IntegerAttr):
            texts.append(f"align {value.value} " if name == "align" else f"{name}({value.value}) ")
        elif isinstance(value, llvm.ConstantRange):
            texts.append(f"{name}({value.type} {decimal(value.lower)}, {decimal(value.upper)}) ")
        else:
            texts.append(f"{name}({types(value.value)}) " if isinstance(value, TypeAttr) else f"{name} ")
    return "".join(texts)


def is_parameter_attribute(key: str) -> bool:
    return key.startswith("llvm.") and key.removeprefix("llvm.") in vocabulary.PARAMETER_ATTRIBUTES


def function_attributes(op: llvm.Func | llvm.Call) -> str:
    """The attributes of a function or call, each after a space."""
    texts = [keyword for name, keyword in vocabulary.FUNCTION_FLAGS.items() if name in op.properties]
    if op.memory_effects:
        texts.append(_memory(dict(op.memory_effects.entries)))
    if isinstance(op, llvm.Func):
        texts += [quote(text) for name, text in vocabulary.STREAMING_FLAGS.items() if name in op.properties]
        texts += [f'"frame-pointer"={quote(op.frame_pointer)}'] if op.frame_pointer else []
        texts += [f"uwtable({op.uwtable_kind})"] * (op.uwtable_kind not in (None, "none"))
        texts += [f'"target-features"={quote(",".join(op.target_features.features))}'] if op.target_features else []
        texts += [] if op.is_external else _options_of_body(op)
        texts += passed_through(op.passthrough or (), "passthrough")
    return "".join(f" {text}" for text in texts)


def _options_of_body(op: llvm.Func) -> list[str]:
    """Those that say how to compile a body, and so mean nothing on a declaration."""
    options = {name: getattr(op, name) for name in vocabulary.TEXT_OPTIONS if name in op.properties}
    options |= {name: str(getattr(op, name)).lower() for name in vocabulary.BOOL_OPTIONS if name in op.properties}
    texts = [f"{quote(name.replace('_', '-'))}={quote(value)}" for name, value in options.items()]
    if bounds := op.vscale_range:
        low, high = (to_unsigned(bounds.get(name).value, 32) for name in ("minRange", "maxRange"))
        texts.append(f"vscale_range({low}, {high})")
    return texts


def _memory(accesses: Mapping[str, str]) -> str:
    places = [f"{place}: {accesses[name]}" for name, place in vocabulary.MEMORY_PLACES.items() if place]
    return f"memory({accesses['other']}, {', '.join(places)})"


def passed_through(attributes: Iterable[Attribute], property_name: str) -> list[str]:
    """LLVM's attributes from a list of `"name"` and `["name", "value"]`."""
    texts = []
    for attribute in attributes:
        if not isinstance(attribute, StringAttr | ArrayAttr):
            raise UntranslatableError(f"expected '{property_name}' to contain string or array attributes")
        parts = attribute.elements if isinstance(attribute, ArrayAttr) else (attribute, StringAttr(""))
        strings = [part.value for part in parts if isinstance(part, StringAttr)]
        if not len(strings) == len(parts) == 2:
            raise UntranslatableError(f"expected arrays within '{property_name}' to contain two strings")
        texts.append(_named_attribute(*strings))
    return texts


def _named_attribute(name: str, value: str) -> str:
    if name in vocabulary.NUMBER_ATTRIBUTES:
        if not (value.isascii() and value.isdigit() and len(value) <= 20):
            raise UntranslatableError(f"LLVM attribute '{name}' expects a value")
        return _unpacked(name, int(value))
    if name not in vocabulary.KEYWORD_ATTRIBUTES:
        return f"{quote(name)}={quote(value)}"
    if value:
        raise UntranslatableError(f"LLVM attribute '{name}' does not expect a value, found '{value}'")
    return name


def _unpacked(name: str, number: int) -> str:
    high, low = divmod(number, 1 << 32)
    if name == "memory":
        places = enumerate(vocabulary.MEMORY_PLACES)
        return _memory({place: vocabulary.MEMORY_ACCESSES[number >> 2 * index & 3] for index, place in places})
    arguments = {
        "alignstack": str(number),
        "allockind": quote(",".join(kind for bit, kind in enumerate(vocabulary.ALLOCATION_KINDS) if number >> bit & 1)),
        "allocsize": str(high) if low == vocabulary.NO_ARGUMENT else f"{high}, {low}",
        "uwtable": "sync" if number == 1 else "async",
        "vscale_range": f"{high}, {low}",
    }
    return f"{name}({arguments[name]})"


def linkage_of(op: llvm.GlobalValue, *, implied: str = "external") -> str:
    """Linkage, preemption and visibility, each followed by a space."""
    visibility = op.linkage not in ("internal", "private") and op.llvm_visibility
    words = (
        op.linkage != implied and op.linkage,
        op.dso_local and not isinstance(op, llvm.Alias) and "dso_local",
        visibility,
    )
    return "".join(f"{word} " for word in words if word)


def calling_convention(name: str) -> str:
    """Followed by a space, unless it is the default."""
    return "" if name == "ccc" else f"{vocabulary.CALLING_CONVENTIONS.get(name, name)} "


def comdat_name(name: str) -> str:
    return "$" + global_name(name).removeprefix("@")


def comdat_of(op: llvm.InComdat) -> str:
    return f"comdat({comdat_name((op.comdat.root, *op.comdat.nested)[-1])})" if op.comdat else ""
