"""Reads MLIR text. `Parser` is also what an op's, type's or attribute's `parse` method is given."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from pyopt.ir import registry
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, DictionaryAttr, DistinctAttr, StringAttr, SymbolRefAttr, TypeAttr
from pyopt.ir.builtin import Module
from pyopt.ir.core import Block, Op, OpT, Region, Value
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.elements import Resource
from pyopt.ir.locations import Source
from pyopt.ir.types import NONE, FunctionType, Type
from pyopt.syntax.actions.affine import AffineActions, AffineOperands
from pyopt.syntax.actions.attributes import AttributeActions
from pyopt.syntax.actions.definitions import DefinitionActions, ExternalResources
from pyopt.syntax.actions.dialect_values import DialectValueActions
from pyopt.syntax.actions.locations import LocationActions, ParsedLocation
from pyopt.syntax.actions.operations import Argument, OperationActions
from pyopt.syntax.actions.types import TypeActions
from pyopt.syntax.format.compiler import format_of
from pyopt.syntax.memo import NUMBER_EXTENT, Memo
from pyopt.syntax.scanner import Scanner
from pyopt.syntax.scopes import Scopes, ValueRef, value_ref
from pyopt.syntax.tables import Tables

__all__ = ["AffineOperands", "Argument", "Parser", "ValueRef", "typed_arguments"]

AttributeT = TypeVar("AttributeT", bound=Attribute)
DialectAttributeT = TypeVar("DialectAttributeT", bound=DialectAttribute)
TypeT = TypeVar("TypeT", bound=Type)


@cache
def _value_use_regex(tables: Tables) -> re.Pattern[str]:
    value, number = tables.patterns["VALUE_ID"], tables.patterns["HASH_ID"]
    # An alias definition may follow a top-level op that ends in a value.
    return re.compile(rf"({value}){tables.skip}(?:(?=#[0-9])({number}){tables.skip})?")


@cache
def _alias_or_string_regex(tables: Tables) -> re.Pattern[str]:
    return re.compile(rf'(#[a-z_][a-z_0-9]*+(?![\w$.<-])|"[^"\\\n\r\x0b\f]*+"){tables.skip}(?!:)')


def root_of(top: Region, source: Source, implicit_module: bool) -> Op:
    """The one op of a file, or a module around its ops."""
    ops, start = list(top.entry), source.start()
    if len(ops) == 1 and (isinstance(ops[0], Module) or not implicit_module):
        ops[0].detach()
        return ops[0]
    if not implicit_module:
        raise error_at(start, f"source must contain a single top-level operation, found: {len(ops)}")
    module = Module(top)
    module.loc = start
    return module


class Parser(Scanner):
    def __init__(self, source: Source, *, allow_unregistered: bool = False) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        #: Where the name of the op being read stands.
        self.op_start = 0
        #: For what a dialect must remember throughout one file, under a key of its own.
        self.dialect_state: dict[str, Any] = {}
        self._numbers = Memo[Attribute](self, NUMBER_EXTENT)
        self._value_use = _value_use_regex(self.tables).match
        self._alias_or_string = _alias_or_string_regex(self.tables).match
        self._scopes = Scopes(self)
        #: The value for a reference, which must have the given type.
        self.resolve, self.known_type = self._scopes.resolve, self._scopes.known_type
        self._definitions = DefinitionActions(self)
        self._types = TypeActions(self)
        self._attributes = AttributeActions(self, self._definitions.resource_named)
        self._affine = AffineActions(self)
        self._locations = LocationActions(self, self._definitions.aliases)
        self._operations = OperationActions(self, self._scopes, self._locations)
        dialects = DialectValueActions(self, self._definitions.aliases)
        self.bind(
            (
                self._definitions,
                self._types,
                self._attributes,
                self._affine,
                self._locations,
                self._operations,
                dialects,
            ),
            {
                "KNOWN_TYPE": self._types.known.recall,
                "KNOWN_SIGNATURE": self._types.known_signatures.recall,
                "KNOWN_DICTIONARY": self._attributes.known.recall,
                "CUSTOM_OP": self._operations.read_custom_op,
                "CUSTOM_BODY": self._operations.read_custom_body,
                "TYPE_BODY": dialects.read_body,
                "ATTRIBUTE_BODY": dialects.read_body,
                "DIALECT_ATTRIBUTE": dialects.read_attribute,
            },
        )

    def read_file(self, *, implicit_module: bool = True) -> Op:
        """The file's one op, or a module around its ops. It is not yet verified."""
        self.read("file")
        if self.position < len(self.text):
            raise self.missing("expected operation name in quotes")
        self._scopes.check_all_defined()
        self._locations.finish()
        return root_of(self._scopes.close_region(), self.source, implicit_module)

    def share(self, resources: Iterable[Resource], distincts: dict[int, DistinctAttr]) -> None:
        """For text inside bytecode: what the names of resources and the numbers of distinct attributes stand for."""
        self._definitions.resources.update((resource.name, resource) for resource in resources)
        self._attributes.distincts = distincts

    @property
    def external_resources(self) -> ExternalResources:
        return self._definitions.external_resources

    def find_custom_op(self, written: str, name: str, position: int) -> builtins.type[Op] | None:
        """The op that reads a custom form. `name` is `written` with the default dialect's prefix, if it had none."""
        return registry.find_op(name)

    def insert(self, op: OpT) -> OpT:
        """Put a further op before the one being read."""
        return self._operations.blocks[-1].insert(op)

    def read_format(self, op_class: builtins.type[Op]) -> Op:
        if not op_class.custom_form:
            raise self.error("has no custom assembly form", self.op_start)
        return format_of(op_class).parse(self)

    # Values

    def accept_operand(self) -> ValueRef | None:
        start = self.position
        match = self._value_use(self.text, start)
        if match is None:
            return None
        self.position = match.end()
        name, number = match.groups()
        # Operands are the commonest token, and a named tuple's own constructor is slow.
        return value_ref(self, name, number, start) if number else tuple.__new__(ValueRef, (name, start))

    def operand(self) -> ValueRef:
        if ref := self.accept_operand():
            return ref
        raise self.missing("expected SSA operand")

    def operands(self, brackets: str = "") -> list[ValueRef]:
        """Any number of operands, between `brackets` if given."""
        if brackets:
            return self.delimited(brackets, self.operand, " in operand list")
        return self.separated(self.operand) if self.at("%") else []

    def resolve_all(
        self, refs: Sequence[ValueRef], types: Sequence[Type] | Type, position: int | None = None
    ) -> list[Value]:
        """`types` is one for each, or one for all."""
        if isinstance(types, Type):
            return [self.resolve(ref, types) for ref in refs]
        if len(refs) != len(types):
            message = f"number of operands and types do not match: got {len(refs)} operands and {len(types)} types"
            raise self.error(message, refs[0].position if position is None and refs else position)
        return list(map(self.resolve, refs, types))

    def typed_operands(self) -> list[Value]:
        """`%a, %b : t, u`"""
        refs = self.operands()
        self.expect(":")
        return self.resolve_all(refs, self.types())

    # Types

    def type(self) -> Type:
        if known := self._types.known.recall():
            type, self.position = known
            return type
        if self.at("("):
            return self.function_type()
        parsed: Type = self.read("type")
        return parsed

    def type_of(self, kind: builtins.type[TypeT], name: str = "") -> TypeT:
        """A type of one class, which MLIR's messages call `name`."""
        start, type = self.position, self.type()
        if not isinstance(type, kind):
            raise self.wrong_kind(type, name, start)
        return type

    def wrong_kind(self, type: Type, expected: str, position: int) -> CompileError:
        detail = f": expected {expected}, but found '{type}'" if expected else ""
        return self.error(f"invalid kind of type specified{detail}", position)

    def function_type(self) -> FunctionType:
        if known := self._types.known_signatures.recall():
            type, self.position = known
            return type
        start, parsed = self.position, self.read("type")
        if not isinstance(parsed, FunctionType):
            raise self.wrong_kind(parsed, "builtin.function", start)
        return self._types.known_signatures.remember(start, parsed)

    def at_type(self) -> bool:
        return self.can_start("type")

    def types(self) -> list[Type]:
        """One type or more."""
        return self.separated(self.type)

    def colon_type(self) -> Type:
        self.expect(":")
        return self.type()

    def result_types(self) -> list[Type]:
        """What follows an arrow: one type, or any number in parentheses."""
        types: list[Type] = self.read("result_types")
        return types

    def arrow_types(self) -> list[Type]:
        """`-> t`, `-> (t, u)` or nothing."""
        return self.result_types() if self.accept("->") else []

    # Attributes

    def attribute(self, type: Type | None = None) -> Attribute:
        """Given a `type`, a literal has that type and none is read."""
        if not type and (known := self._lone_token() or self._numbers.recall()):
            attribute, self.position = known
            return attribute
        start = self.position
        if not type and (number := self._attributes.accept_number(self.type)):
            return self._numbers.remember(start, number)
        if self.at("@") and (symbol := self._lone_symbol()):
            return symbol
        if identity := self._attributes.accept_identity():
            return identity
        if self.at("!"):
            return TypeAttr(self.type())
        outer, self._attributes.implied_type = self._attributes.implied_type, type
        attribute = self.read("untyped_attribute" if type else "attribute")
        self._attributes.implied_type = outer
        return attribute if type else self._numbers.remember(start, attribute)

    def _lone_token(self) -> tuple[Attribute, int] | None:
        """An alias or a plain string, of which debug information is made, needs no parse."""
        match = self._alias_or_string(self.text, self.position)
        if match is None:
            return None
        token = match[1]
        value = StringAttr(token[1:-1]) if token[0] == '"' else self._definitions.aliases.get(token)
        return (value, match.end()) if isinstance(value, Attribute) else None

    def _lone_symbol(self) -> SymbolRefAttr | None:
        start, path = self.position, [self.accept_token("SYMBOL_ID")]
        while path[-1] and self.accept("::"):
            path.append(self.accept_token("SYMBOL_ID"))
        if path[-1] and not self.at(":"):
            return self._attributes.symbol_attribute(list(filter(None, path)))
        self.position = start
        return None

    def attribute_of(self, kind: builtins.type[AttributeT], type: Type | None = None) -> AttributeT:
        start, attribute = self.position, self.attribute(type)
        if not isinstance(attribute, kind):
            raise self.error("invalid kind of attribute specified", start)
        return attribute

    def at_attribute(self) -> bool:
        """A brace does not count: it is taken to open an attribute dictionary or a region."""
        return bool(self._alias_or_string(self.text, self.position)) or (
            not self.at("{") and self.can_start("attribute")
        )

    def stripped(self, kind: builtins.type[DialectAttributeT]) -> DialectAttributeT:
        """A dialect attribute whose `#dialect.name` may be left out."""
        return self.attribute_of(kind) if self.at("#") else kind.parse(self)

    def dictionary(self) -> DictionaryAttr:
        """`{...}`, or an empty dictionary if no brace follows."""
        return self._dictionary() if self.at("{") else _NO_ENTRIES

    def _dictionary(self) -> DictionaryAttr:
        if known := self._attributes.known.recall():
            dictionary, self.position = known
            return dictionary
        parsed: DictionaryAttr = self.read("dictionary")
        return parsed

    def attr_dict(self, keyword: bool = False) -> DictionaryAttr:
        """An optional dictionary (after `attributes`, if `keyword`), whose entries the op gets once it is built."""
        if not (self.accept_keyword("attributes") if keyword else self.at("{")):
            return _NO_ENTRIES
        dictionary = self._dictionary()
        self._operations.attributes = {**self._operations.attributes, **dictionary.as_dict()}
        return dictionary

    def affine_expr(self, operands: AffineOperands) -> AffineExpr:
        """An expression over values, which are added to `operands`."""
        self._affine.operands = operands
        expr: AffineExpr = self.read("affine_expr")
        self._affine.operands = None
        self._affine.check_constants([expr])
        return expr

    def bare_affine_map(self) -> AffineMap:
        """`(i, j) -> (j, i)`"""
        start, function = self.position, self.read("affine_function")
        if not isinstance(function, AffineMap):
            raise self.syntax_error("expected AffineMap, but got IntegerSet", start)
        return function

    def affine_map_of_values(self, brackets: str = "[]") -> tuple[AffineMap, list[ValueRef]]:
        """`[%i + 1, symbol(%n)]`, as a map and its operands."""
        operands = AffineOperands()
        results = self.delimited(brackets, lambda: self.affine_expr(operands), " in affine map")
        return AffineMap(len(operands.dims), len(operands.symbols), tuple(results)), operands.dims + operands.symbols

    # Regions and blocks

    def argument_name(self) -> ValueRef:
        ref = self.operand()
        if "#" in ref.name:
            raise self.syntax_error("result number not allowed in argument list", ref.position)
        return ref

    def trailing_location(self) -> ParsedLocation | None:
        if alias := self._locations.accept_use():
            return alias
        if self.peek_keyword() != "loc":
            return None
        location: ParsedLocation = self._locations.accept_scoped() or self.read("trailing_location")
        return location

    def argument(self, type: Type | None = None) -> Argument:
        """`%name: type`, or just `%name` if its `type` is given; then an optional location."""
        return Argument(self.argument_name(), type or self.colon_type(), self.trailing_location())

    def assignments(self) -> tuple[list[Argument], list[ValueRef]]:
        """`(%a = %x, %b = %y)`. The arguments' types are to be filled in with `typed_arguments`."""

        def assignment() -> tuple[Argument, ValueRef]:
            argument = self.argument(NONE)
            self.expect("=")
            return argument, self.operand()

        self.expect("(")
        pairs = [] if self.at(")") else self.separated(assignment)
        if not self.accept(")"):
            raise self.missing("expected ',' or ')'")
        return [argument for argument, _ in pairs], [ref for _, ref in pairs]

    def region(self, arguments: Sequence[Argument] = ()) -> Region:
        """A region whose entry block has `arguments`. `complete_region` adds what the text may leave out."""
        self._operations.entry_arguments = arguments
        region: Region = self.read("region")
        return region

    def region_shadowing(self, operands: Sequence[ValueRef], types: Sequence[Type]) -> Region:
        """An isolated region whose arguments go by the names of `operands`. A repeated name means its first."""
        arguments, seen = [], set()
        for position, (ref, type) in enumerate(zip(operands, types, strict=True)):
            name = ref._replace(name=f"% {position}") if ref.name in seen else ref
            arguments.append(Argument(name, type, None))
            seen.add(ref.name)
        with self._scopes.isolated():
            return self.region(arguments)

    def complete_region(self, region: Region, op_class: builtins.type[Op]) -> Region:
        """Give `region` the block and the terminator that are implicit for `op_class`."""
        if region.is_empty:
            region.insert(Block())
        last = region.last
        assert last
        if op_class.implicit_terminator and not (last.last and last.last.terminator):
            terminator = registry.find_op(op_class.implicit_terminator)
            assert terminator
            last.insert(terminator.create(loc=self.location(self.op_start)))
        return region

    def successor(self) -> Block:
        start = self.position
        if (name := self.accept_token("BLOCK_ID")) is None:
            raise self.missing("expected block name")
        return self._scopes.block_named(name, start)

    def successor_and_operands(self) -> tuple[Block, list[Value]]:
        """`^bb` or `^bb(%a, %b : t, u)`"""
        block, operands = self.successor(), []
        if self.accept("("):
            operands = self.typed_operands() if self.at("%") else []
            self.expect(")", " to close argument list")
        return block, operands


_NO_ENTRIES = DictionaryAttr()


def typed_arguments(arguments: Sequence[Argument], types: Sequence[Type]) -> list[Argument]:
    return [argument._replace(type=type) for argument, type in zip(arguments, types, strict=True)]
