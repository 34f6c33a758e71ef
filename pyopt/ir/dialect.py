"""Dialects, and the types and attributes that they define."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, type_suffix
from pyopt.ir.declare.kinds import AttributeKind
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import NONE, ComplexType, NumberType, Type
from pyopt.support.interning import Interned, Speller

if TYPE_CHECKING:
    from pyopt.ir.core import Op
    from pyopt.syntax.parser import Parser

_PRETTY_BODY = re.compile(r"[A-Za-z][A-Za-z0-9._]*(<.*>)?", re.DOTALL)


class Dialect:
    """What a dialect has besides its ops, types and attributes. Creating one registers it.

    `constant` makes the op for a folded value. `rewrites` names the modules with its folds and patterns, imported
    when something first folds. `interfaces` names, for each topic, the module that implements it for these ops.

    With `keeps_unknown`, ops that it does not define count as unregistered. Types and attributes that start with one
    of `verbatim`, such as "#di_", come back as they were written. One that irdl defines `is_dynamic`.

    `verify_attribute` checks discardable attributes that carry its prefix. `verify_parameter` checks those on a
    function's arguments and results: it gets the function, the type, the name, the value, and whether it is a result's.
    """

    def __init__(
        self,
        name: str,
        *,
        constant: Callable[[Attribute, Type], Op | None] | None = None,
        rewrites: tuple[str, ...] = (),
        interfaces: Mapping[str, str] = {},
        keeps_unknown: bool = False,
        verbatim: tuple[str, ...] = (),
        is_dynamic: bool = False,
        context_free: bool = False,
        verify_attribute: Callable[[Op, str, Attribute], None] | None = None,
        verify_parameter: Callable[[Op, Type, str, Attribute, bool], None] | None = None,
    ) -> None:
        self.name = name
        self.constant = constant
        self.rewrites = rewrites
        self.interfaces = interfaces
        self.keeps_unknown = keeps_unknown
        self.verbatim = verbatim
        self.is_dynamic = is_dynamic
        #: The custom form of an op without regions means the same wherever it stands and whichever operands it names,
        #: and reading it has no other effect. A repeated line is then read by copying.
        self.context_free = context_free
        self.verify_attribute = verify_attribute
        self.verify_parameter = verify_parameter
        registry.register_dialect(self)


class DialectValue(Interned):
    """A type or attribute of a dialect. A subclass with `name="dialect.mnemonic"` is registered."""

    name: ClassVar[str]
    sigil: ClassVar[str]

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__()
        if name:
            cls.name = name
            registry.register_value(cls)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        """Read what follows the name."""
        return cls()

    def with_trailing_type(self, type: Type) -> Self:
        """What it is when `: type` follows it. Most attributes have no use for that."""
        return self

    def spell_stripped(self, s: Speller) -> str:
        """Write what follows the name."""
        return ""

    def spell(self, s: Speller) -> str:
        dialect, _, mnemonic = self.name.partition(".")
        return self.sigil + _qualified(dialect, mnemonic + self.spell_stripped(s))


class DialectType(DialectValue, Type):
    sigil = "!"


class DialectAttribute(DialectValue, Attribute):
    sigil = "#"


DialectAttributeT = TypeVar("DialectAttributeT", bound=DialectAttribute)


class DialectKind(AttributeKind[DialectAttributeT]):
    """A property that holds one class of dialect attribute, whose name the custom form leaves out."""

    storage: type[DialectAttributeT]

    def starts(self, p: Parser) -> bool:
        return p.at("<") or p.at("#")

    def parse(self, p: Parser, name: str) -> Attribute:
        return p.stripped(self.storage)

    def spell(self, s: Speller, attribute: Any) -> str:
        return s.stripped(attribute)


class OpaqueType(Type):
    """A type that pyopt does not know, kept as it was written."""

    dialect: str
    body: str

    def spell(self, s: Speller) -> str:
        return "!" + _qualified(self.dialect, self.body)


class OpaqueAttr(Attribute):
    """An attribute that pyopt does not know, kept as it was written."""

    dialect: str
    body: str
    type: Type = NONE

    @property
    def value_type(self) -> Type:
        return self.type

    def spell_untyped(self, s: Speller) -> str:
        return "#" + _qualified(self.dialect, self.body)

    def spell(self, s: Speller) -> str:
        return self.spell_untyped(s) + type_suffix(s, self.type)


def _qualified(dialect: str, body: str) -> str:
    return f"{dialect}.{body}" if _PRETTY_BODY.fullmatch(body) else f"{dialect}<{body}>"


def is_tensor_element(element: Type) -> bool:
    return isinstance(element, NumberType | ComplexType | VectorType | OpaqueType | DialectValue)
