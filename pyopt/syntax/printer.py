"""Writes IR as text. `Printer` is also what an op's `print` method is given."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from pyopt.ir.affine.expr import AffineDim, AffineExpr, AffineSymbol
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, spell_entries
from pyopt.ir.builtin import OPAQUE_PROPERTIES
from pyopt.ir.core import Block, BlockArgument, Op, Region, Value
from pyopt.ir.locations import Location
from pyopt.ir.types import Type, spell_results
from pyopt.ir.verifier import is_valid
from pyopt.support.hosting import working
from pyopt.support.interning import Interned, Speller
from pyopt.support.limits import MAX_ALIAS_GROWTH
from pyopt.support.text import keyword_or_string, quote
from pyopt.syntax import users
from pyopt.syntax.aliases import AliasingSpeller
from pyopt.syntax.format.compiler import format_of
from pyopt.syntax.naming import Names


class PrintOptions(NamedTuple):
    generic: bool = False
    locations: bool = False
    #: Use no aliases, and name values as if nothing stood around the op.
    local_scope: bool = False
    elide_above: int | None = None
    hex_above: int | None = 100
    #: Leave out the resources whose text is longer.
    elide_resources_above: int | None = None
    pretty_locations: bool = False
    skip_regions: bool = False
    #: Let no two regions give a value the same number.
    unique_numbers: bool = False
    #: List the users of each value in a comment.
    value_users: bool = False
    names_from_locations: bool = False
    #: Use custom forms without first verifying the IR.
    assume_verified: bool = False


#: Those of the command line, for the passes that print.
driver_options: ContextVar[PrintOptions] = ContextVar("driver_options", default=PrintOptions())  # noqa: B039


class _LocalSpeller(Speller):
    def __init__(self, root: Op) -> None:
        super().__init__()
        self._root = root

    def abridged(self, value: Interned) -> str:
        error = self._root.plain_error(f"a value takes more than {MAX_ALIAS_GROWTH} characters without aliases")
        raise error.hint("print it without --mlir-print-local-scope")


def print_file(
    root: Op,
    options: PrintOptions | None = None,
    external_resources: Mapping[str, Mapping[str, str]] | None = None,
    *,
    printer_class: type[Printer] | None = None,
) -> str:
    """The text of a valid op, with the aliases and resources that it needs."""
    options = options or PrintOptions()
    speller = _LocalSpeller(root) if options.local_scope else AliasingSpeller()
    printer = (printer_class or Printer)(root, options, speller)
    if not isinstance(speller, AliasingSpeller):
        return printer.text_of(root)
    text = printer.text_of(root, end="\n")
    blobs = {
        resource.name: f'"0x{(resource.alignment.to_bytes(4, "little") + resource.data).hex().upper()}"'
        for resource in speller.resources
        if resource.data is not None
    }
    sections = {"dialect_resources": {"builtin": blobs} if blobs else {}, "external_resources": external_resources}
    present = {name: groups for name, groups in sections.items() if groups}
    return speller.finish(text) + _metadata(present, options.elide_resources_above)


@working()
def op_text(op: Op, options: PrintOptions | None = None, *, generic: bool = False) -> str:
    """The text of an op in its place, for messages: in generic form if it is invalid."""
    options = options or PrintOptions()
    if op.block is None and not generic and (options.assume_verified or is_valid(op)):
        return print_file(op, options)
    scope = next((outer for outer in (op, *op.ancestors()) if outer.isolated), op.outermost())
    if generic or not (options.assume_verified or is_valid(scope)):
        options = options._replace(generic=True)
    return Printer(scope, options, Speller()).text_of(op)


@cache
def _custom_name(name: str, default_dialect: str) -> str:
    dialect, _, short_name = name.partition(".")
    return short_name if dialect == default_dialect and "." not in short_name else name


def _metadata(sections: Mapping[str, Mapping[str, Mapping[str, str]]], longest: int | None) -> str:
    def braced(name: str, lines: Iterable[str], indent: str) -> str:
        body = ",\n".join(filter(None, lines))
        return body and f"{indent}{name}: {{\n{body}\n{indent}}}"

    def group(owner: str, entries: Mapping[str, str]) -> str:
        shown = [(key, text) for key, text in entries.items() if longest is None or len(text) <= longest]
        return braced(owner, (f"      {keyword_or_string(key)}: {text}" for key, text in shown), "    ")

    texts = [braced(name, map(group, groups, groups.values()), "  ") for name, groups in sections.items()]
    return "\n{-#\n" + ",\n".join(filter(None, texts)) + "\n#-}\n" if texts else ""


class Printer:
    """`write` and `region` add to the output; the other methods return text for `write`.

    Ask for types and attributes in the order in which they are written: that order numbers their aliases.
    """

    def __init__(self, scope: Op, options: PrintOptions, speller: Speller) -> None:
        self.options = options
        self.speller = speller
        speller.elide_above, speller.hex_above = options.elide_above, options.hex_above
        speller.pretty_locations = options.pretty_locations
        self._names = Names(scope, options)
        self._parts: list[str] = []
        self.write = self._parts.append
        #: The name of a value.
        self.value = self._names.values.__getitem__
        #: The text of a type or attribute.
        self.type = self.attribute = speller.text
        self._dictionaries: dict[tuple[tuple[str, Attribute], ...], str] = {}
        self._indent = ""
        self._default_dialect = "builtin"

    def text_of(self, op: Op, end: str = "") -> str:
        self.operation(op)
        self.write(end)
        text = "".join(self._parts)
        self._parts.clear()
        return text

    def write_format(self, op: Op) -> None:
        for write_part in format_of(type(op)).printers:
            write_part(self, op)

    def newline(self, deeper: int = 0) -> None:
        """Start a line at the op's indentation, plus `deeper` levels."""
        self.write(f"\n{self._indent}{'  ' * deeper}")

    @contextmanager
    def indented(self) -> Iterator[None]:
        """Lines and regions written meanwhile stand one level deeper."""
        outer, self._indent = self._indent, self._indent + "  "
        yield
        self._indent = outer

    # Values and types

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.value, values))

    def types(self, types: Iterable[Type]) -> str:
        return self.speller.join(types)

    def types_of(self, values: Iterable[Value]) -> str:
        return ", ".join([self.type(value.type) for value in values])

    def typed_values(self, values: Sequence[Value]) -> str:
        """`%a, %b : t, u`"""
        return f"{self.values(values)} : {self.types_of(values)}"

    def result_types(self, types: Sequence[Type]) -> str:
        """What follows an arrow."""
        return spell_results(self.speller, types)

    def arrow_types(self, results: Sequence[Value]) -> str:
        """` -> t`, ` -> (t, u)` or nothing."""
        return f" -> {self.result_types([value.type for value in results])}" if results else ""

    def functional_type(self, inputs: Iterable[Value], results: Iterable[Value]) -> str:
        return f"({self.types_of(inputs)}) -> {self.result_types([value.type for value in results])}"

    def assignments(self, arguments: Sequence[Value], values: Sequence[Value]) -> str:
        """`(%a = %x, %b = %y)`"""
        pairs = zip(arguments, values, strict=True)
        return f"({', '.join([f'{self.value(argument)} = {self.value(value)}' for argument, value in pairs])})"

    # Attributes

    def attr_dict(self, op: Op, *, keyword: bool = False, properties: Iterable[str] = ()) -> str:
        """` {...}` with the op's discardable attributes and the named properties, unless at their defaults."""
        if not (op.attributes or properties):
            return ""
        return self.dictionary([*op.attributes.items(), *self.shown_properties(op, properties)], keyword=keyword)

    @staticmethod
    def shown_properties(op: Op, names: Iterable[str]) -> list[tuple[str, Attribute]]:
        """Those of the named properties that are not at their defaults."""
        declared, stored = op.schema.properties, op.properties
        return [
            (name, stored[name])
            for name in names
            if name in stored and stored[name] is not declared[name].default_attribute
        ]

    def dictionary(self, entries: Collection[tuple[str, Attribute]], *, keyword: bool = False) -> str:
        """` {...}`, or nothing if it is empty."""
        if not entries:
            return ""
        key = tuple(entries)
        if (text := self._dictionaries.get(key)) is None:
            text = self._dictionaries[key] = spell_entries(self.speller, sorted(key, key=itemgetter(0)))
        return f" attributes {text}" if keyword else f" {text}"

    def affine_expr(self, expr: AffineExpr, dims: Sequence[Value], symbols: Sequence[Value]) -> str:
        def name(input: AffineDim | AffineSymbol) -> str:
            if isinstance(input, AffineDim):
                return self.value(dims[input.position])
            return f"symbol({self.value(symbols[input.position])})"

        return expr.format(name)

    def affine_map_of_values(self, map: AffineMap, operands: Sequence[Value]) -> str:
        """`%i + 1, symbol(%n)`"""
        dims, symbols = operands[: map.dim_count], operands[map.dim_count :]
        return ", ".join([self.affine_expr(result, dims, symbols) for result in map.results])

    # Regions and blocks

    def successor(self, block: Block, operands: Sequence[Value] = ()) -> str:
        name = self._names.label(block)
        return f"{name}({self.typed_values(operands)})" if operands else name

    def argument(
        self, argument: BlockArgument, attributes: Collection[tuple[str, Attribute]] = (), *, with_type: bool = True
    ) -> str:
        type = f": {self.type(argument.type)}" if with_type else ""
        text = self.value(argument) + type
        if attributes:
            text += f" {self.speller.without_new_aliases(lambda s: spell_entries(s, attributes))}"
        if not self.options.locations:
            return text
        # No alias may stand here, though the location gets one all the same.
        location = argument.loc.resolve()
        self.attribute(location)
        return f"{text} {location.spell(self.speller)}"

    def region(
        self, region: Region, *, entry_arguments: bool = True, terminators: bool = True, empty_block: bool = False
    ) -> None:
        """`entry_arguments` and `terminators` say whether those are written; `empty_block`, an empty entry's label."""
        if self.options.skip_regions:
            self.write("{...}")
            return
        self.write("{\n")
        outer = self._default_dialect
        self._default_dialect = region.op.default_dialect if region.op else ""
        for block in region:
            if block.previous or (entry_arguments and block.arguments) or (empty_block and not block.first):
                self._block_label(block)
            self._block_body(block, terminators or not block.is_entry)
        self._default_dialect = outer
        self.write(self._indent + "}")

    def _block_label(self, block: Block) -> None:
        arguments = ", ".join([self.argument(argument) for argument in block.arguments])
        sources = sorted(block.predecessors, key=lambda source: self._names.blocks.get(source, -1))
        names = ", ".join([self.successor(source) for source in sources])
        if not sources:
            comment = "" if block.is_entry else "  // no predecessors"
        else:
            comment = f"  // pred: {names}" if len(sources) == 1 else f"  // {len(sources)} preds: {names}"
        self.write(f"{self._indent}{self.successor(block)}{f'({arguments})' if arguments else ''}:{comment}\n")

    def _block_body(self, block: Block, terminators: bool) -> None:
        outer, write = self._indent, self.write
        indent = self._indent = outer + "  "
        if self.options.value_users:
            write("".join([f"{indent}{users.argument_comment(each, self._names)}\n" for each in block.arguments]))
        parts = self._parts
        joined = len(parts)
        for op in block:
            if terminators or op.next or not op.terminator:
                write(indent)
                self.operation(op)
                write("\n")
                # Many small strings would take several times the memory of their text.
                if len(parts) - joined > 4096:
                    parts[joined:] = ["".join(parts[joined:])]
                    joined += 1
        self._indent = outer

    def region_shadowing(self, region: Region, operands: Sequence[Value]) -> None:
        """An isolated region whose arguments go by the names of `operands`."""
        self._names.values.update(zip(region.arguments, map(self.value, operands), strict=True))
        self.region(region, entry_arguments=False)

    def operation(self, op: Op) -> None:
        location = self._op_location(op.loc) if self.options.locations else ""
        if op.results:
            names = self._names.result_groups.get(op) if len(op.results) > 1 else None
            self.write(f"{names or self.value(op.results[0])} = ")
        self.inline_operation(op)
        if location:
            self.write(location)
        if self.options.value_users:
            self.write(users.op_comment(op, self._names))

    def inline_operation(self, op: Op) -> None:
        """Write an op without its results' names and its location."""
        if self.options.generic or not op.custom_form:
            self._generic_operation(op)
        else:
            self.write(_custom_name(op.name, self._default_dialect))
            op.print(self)

    def _op_location(self, location: Location) -> str:
        if isinstance(self.speller, AliasingSpeller):
            return f" {self.speller.deferred(location.resolve())}"
        return f" {self.attribute(location.resolve())}"

    def _generic_operation(self, op: Op) -> None:
        self.write(f"{quote(op.name)}({self.values(op.operands)})")
        if op.successors:
            self.write(f"[{', '.join([self.successor(block) for block in op.successors])}]")
        # Aliases are numbered by regions, types and attributes in that order, so properties are filled in later.
        slot = len(self._parts)
        self.write("")
        for index, region in enumerate(op.regions):
            self.write(", " if index else " (")
            self.region(region, empty_block=True)
        signature = self.functional_type(op.operands, op.results)
        if not op.registered:
            if properties := op.properties.get(OPAQUE_PROPERTIES):
                self._parts[slot] = f" <{self.speller.without_new_aliases(lambda s: s.text(properties))}>"
        elif op.properties:
            if op.attributes:
                self.dictionary([*op.properties.items(), *op.attributes.items()])
            self._parts[slot] = f" <{self.dictionary(op.properties.items())[1:]}>"
        self.write(f"{')' if op.regions else ''}{self.dictionary(op.attributes.items())} : {signature}")
