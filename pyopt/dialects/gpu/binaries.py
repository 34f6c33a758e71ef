"""Compiled kernels, kept in the IR."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar, Self

from pyopt.interfaces.device_mapping import DeviceTarget
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, IntegerAttr
from pyopt.ir.declare.fields import Property, prop
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, SYMBOL_NAME, ArrayKind, AttributeKind, AttributeT
from pyopt.ir.dialect import DialectAttribute, OpaqueAttr
from pyopt.ir.symbols import Symbol
from pyopt.ir.types import Type
from pyopt.support.interning import Speller
from pyopt.support.text import quote
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.format.notations import attribute_notation, parse_struct
from pyopt.syntax.parser import Parser

_FORMATS = ("offload", "assembly", "bin", "fatbin")


def is_target(attribute: Attribute) -> bool:
    """The targets of vendors' dialects are kept verbatim."""
    return isinstance(attribute, DeviceTarget | OpaqueAttr)


class KernelMetadataAttr(DialectAttribute, name="gpu.kernel_metadata"):
    kernel: str
    function_type: Type
    arg_attrs: ArrayAttr | None = None
    metadata: DictionaryAttr | None = None
    notations: ClassVar = {"arg_attrs": attribute_notation(ArrayAttr), "metadata": attribute_notation(DictionaryAttr)}

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        kernel = p.string()
        p.expect(",")
        type = p.type()
        made = cls(kernel, type, **(parse_struct(p, cls.notations, ()) if p.accept(",") else {}))
        p.expect(">")
        if not kernel:
            raise p.syntax_error("the kernel name can't be empty", start)
        if made.arg_attrs and not all(isinstance(each, DictionaryAttr) for each in made.arg_attrs.elements):
            raise p.syntax_error("all attributes in the array must be a dictionary attribute", start)
        return made

    def spell_stripped(self, s: Speller) -> str:
        extras = [f", {name} = {s.text(value)}" for name in self.notations if (value := getattr(self, name))]
        return f"<{quote(self.kernel)}, {s.text(self.function_type)}{''.join(extras)}>"


class KernelTableAttr(DialectAttribute, name="gpu.kernel_table"):
    kernels: tuple[KernelMetadataAttr, ...] = ()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        kernels = p.delimited("[]", lambda: p.stripped(KernelMetadataAttr)) if p.at("[") else []
        p.expect(">")
        if len({each.kernel for each in kernels}) < len(kernels):
            raise p.syntax_error("expected all kernels to be uniquely named", start)
        return cls(tuple(sorted(kernels, key=lambda each: each.kernel)))

    def spell_stripped(self, s: Speller) -> str:
        return f"<[{s.join(self.kernels)}]>" if self.kernels else "<>"


class ObjectAttr(DialectAttribute, name="gpu.object"):
    target: Attribute
    format: str
    code: str
    properties: DictionaryAttr | None = None
    kernels: KernelTableAttr | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        def clause(keyword: str, value: Callable[[], AttributeT]) -> AttributeT | None:
            if not p.accept_keyword(keyword):
                return None
            p.expect("=")
            found = value()
            p.expect(",")
            return found

        start = p.position
        p.expect("<")
        target = p.attribute()
        p.expect(",")
        properties = clause("properties", lambda: p.attribute_of(DictionaryAttr))
        kernels = clause("kernels", lambda: p.stripped(KernelTableAttr))
        if format := p.accept_keyword(*_FORMATS):
            p.expect("=")
        code = p.string()
        p.expect(">")
        if not is_target(target):
            demand = "the target attribute must implement or promise the `gpu::TargetAttrInterface`"
            raise p.syntax_error(demand, start)
        return cls(target, format or "fatbin", code, properties, kernels)

    def spell_stripped(self, s: Speller) -> str:
        parts = [s.text(self.target)]
        parts += [f"properties = {s.text(self.properties)}"] if self.properties else []
        parts += [f"kernels = {s.stripped(self.kernels)}"] if self.kernels else []
        format = "" if self.format == "fatbin" else f"{self.format} = "
        return f"<{', '.join(parts)}, {format}{quote(self.code)}>"


class SelectObjectAttr(DeclaredAttribute, name="gpu.select_object"):
    """Picks one of a binary's objects, by target or by position."""

    target: Attribute | None = None
    syntax = "(`<` $target^ `>`)?"

    def problem(self) -> str | None:
        if isinstance(self.target, IntegerAttr):
            return "the object index must be positive" if self.target.value < 0 else None
        is_valid = self.target is None or is_target(self.target)
        return None if is_valid else "the target attribute must be a GPU Target attribute"


OFFLOADING_HANDLER = ANY_ATTRIBUTE.where(
    "any attribute with the `OffloadingTranslationAttrTrait` trait.", lambda each: isinstance(each, SelectObjectAttr)
)
_OBJECTS = ArrayKind("", AttributeKind("", ObjectAttr)).where(
    "an array of GPU object attributes with at least 1 elements", bool
)


def _parse_handler(p: Parser) -> list[Attribute]:
    handler: Attribute = SelectObjectAttr()
    if p.accept("<"):
        handler = p.attribute()
        p.expect(">")
    return [handler]


DIRECTIVES["OffloadingHandler"] = Directive(
    _parse_handler,
    lambda p, handler: p.write("" if handler in (None, SelectObjectAttr()) else f"<{p.attribute(handler)}>"),
)


class Binary(Symbol, name="gpu.binary"):
    sym_name: Property[str] = prop(SYMBOL_NAME)
    objects: Property[tuple[ObjectAttr, ...]] = prop(_OBJECTS)
    handler: Property[Attribute | None] = prop(OFFLOADING_HANDLER, default=None, name="offloadingHandler")
    syntax = "$sym_name custom<OffloadingHandler>($handler) attr-dict $objects"
