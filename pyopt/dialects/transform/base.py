"""What the ops of a script share: their effects on handles, the usual shapes of syntax, and its directives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.dialects.transform.types import OpHandle
from pyopt.interfaces.mixed import mix
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.declare.enums import IntegerEnum
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.declare.kinds import ARRAY, DENSE_I64S, FLAG, INT64, STRING, ArrayKind
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import I32, Type
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.index_lists import index_list, parse_index_list
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer
from pyopt.syntax.scopes import ValueRef

#: The end of most formats.
TYPED = " attr-dict `:` functional-type(operands, results)"
#: The same for a `Replacing`, with the errors that MLIR has for some of those.
ONE_RESULT = " attr-dict `:` custom<OneResult>(type($target), type($transformed))"

STRINGS = ArrayKind("string array attribute", STRING)
POSITIVE = INT64.where(f"{INT64.summary} whose value is positive", lambda value: value > 0)
NONNEGATIVE = INT64.where(f"{INT64.summary} whose value is non-negative", lambda value: value >= 0)
FAILURE_MODE = IntegerEnum({"propagate": 1, "suppress": 2}, "Silenceable error propagation policy", I32)
MAPPING = ARRAY.named("Device Mapping array attribute")


class Step(Op):
    """An op of a script. An operand with the effect "free" is consumed: its handle may not be used again."""

    changes_payload: ClassVar[bool] = True
    #: Whether it may stand in a matcher.
    matches: ClassVar[bool] = False
    #: Whether a handle that it consumes may list an op twice.
    allows_repeats: ClassVar[bool] = False

    @property
    def consumed_positions(self) -> Sequence[int]:
        positions = range(len(self.operands))
        consuming = [field for field in self.schema.operands if "free" in field.effects]
        return [position for field in consuming for position in positions[field.span(self, len(positions))]]

    def effects(self) -> Sequence[Effect]:
        found = [Effect("read", handle) for handle in self.operands]
        found += [Effect("free", self.operands[position]) for position in self.consumed_positions]
        found += [Effect("allocate", handle) for handle in self.results]
        return found + [Effect("write", None)] * self.changes_payload


class Query(Step):
    """It only looks at the payload."""

    changes_payload = False
    matches = True


class Consuming(Step):
    target: Operand = operand(OpHandle, effect="free")
    syntax = "$target" + TYPED


class Replacing(Consuming):
    """It gives one op for each of its target's."""

    transformed: Result = result(OpHandle)


class InPlace(Step):
    """Its target stays, though what is inside may change."""

    target: Operand = operand(OpHandle)
    syntax = "$target attr-dict `:` type($target)"


class Container(Step):
    """Its one block lists other ops, and has no terminator."""

    single_block = graph_regions = True
    needs_terminator = False


class Selecting(Op):
    """It picks positions, counting from the end where negative: `[0, -1]`, `[except(0)]` or `[all]`."""

    raw_positions: Property[tuple[int, ...]] = prop(DENSE_I64S, name="raw_position_list")
    is_inverted: Property[bool] = prop(FLAG, default=False, kw_only=True)
    is_all: Property[bool] = prop(FLAG, default=False, kw_only=True)

    def verify_interface(self) -> None:
        if self.is_all and self.is_inverted:
            raise self.error("cannot request both 'all' and 'inverted' values in the list")
        if self.is_all and self.raw_positions:
            raise self.error("cannot both request 'all' and specific values in the list")
        if not self.is_all and not self.raw_positions:
            raise self.error("must request specific values in the list if 'all' is not specified")
        if len(set(self.raw_positions)) != len(self.raw_positions):
            raise self.error("expected the listed values to be unique")


POSITIONS = " `[` custom<SelectedPositions>($raw_positions, $is_inverted, $is_all) `]` "


def children_of(region: Region) -> list[Op]:
    return [op for block in region for op in block]


def verify_children(op: Op, region: Region, kind: type[Op], expectation: str, note: str) -> None:
    for child in children_of(region):
        if not isinstance(child, kind):
            raise op.error(expectation).note(note, child.loc)


def verify_permutation(op: Op, name: str, entries: Sequence[int]) -> None:
    if sorted(entries) != list(range(len(entries))):
        raise op.error(f"expects {name} to be a permutation, found {', '.join(map(str, entries))}")


def _parse_positions(p: Parser) -> tuple[tuple[int, ...], bool, bool]:
    if p.accept_keyword("all"):
        return (), False, True
    if p.accept_keyword("except"):
        return tuple(p.delimited("()", p.integer)), True, False
    return tuple(p.separated(p.integer)), False, False


def _print_positions(p: Printer, positions: Sequence[int], is_inverted: bool, is_all: bool) -> None:
    listed = ", ".join(map(str, positions))
    p.write("all" if is_all else f"except({listed})" if is_inverted else listed)


def _parse_scalable_list(p: Parser) -> tuple[list[ValueRef], tuple[int, ...], tuple[int, ...]]:
    def entry() -> tuple[ValueRef | int, bool]:
        is_scalable = p.accept("[")
        size = p.accept_operand() or p.integer()
        if is_scalable:
            p.expect("]")
        return size, is_scalable

    start = p.position
    try:
        entries = p.delimited("[]", entry, " in dynamic index list")
    except CompileError as error:
        raise error.followed_by(p.error("expected SSA value or integer", start)) from None
    refs = [size for size, _ in entries if not isinstance(size, int)]
    numbers = [size if isinstance(size, int) else DYNAMIC for size, _ in entries]
    return refs, tuple(numbers), tuple([int(is_scalable) for _, is_scalable in entries])


def _print_scalable_list(p: Printer, values: Sequence[Value], numbers: Sequence[int], scalable: Sequence[int]) -> None:
    texts = [str(entry) if isinstance(entry, int) else p.value(entry) for entry in mix(numbers, values)]
    marked = [f"[{text}]" if any(scalable[place : place + 1]) else text for place, text in enumerate(texts)]
    p.write(f"[{', '.join(marked)}]")


def _parse_packed_list(p: Parser) -> tuple[ValueRef | None, list[ValueRef], tuple[int, ...]]:
    """`*(%sizes)`, one handle for the whole list, or the list itself."""
    if not p.accept("*"):
        return None, *parse_index_list(p)
    p.expect("(")
    packed = p.operand()
    p.expect(")")
    return packed, [], ()


def _print_packed_list(p: Printer, packed: Value | None, values: Sequence[Value], numbers: Sequence[int]) -> None:
    p.write(f"*({p.value(packed)})" if packed else index_list(p, mix(numbers, values)))


def _parse_signature(p: Parser) -> tuple[Type, list[Type]]:
    """`type`, or `(type) -> results` if there are any."""
    if not p.accept("("):
        return p.type(), []
    argument = p.type()
    p.expect(")")
    p.expect("->")
    return argument, p.result_types()


def _print_signature(p: Printer, argument: Type, results: Sequence[Type]) -> None:
    p.write(f"({p.types([argument])}) -> {p.result_types(results)}" if results else p.types([argument]))


def _parse_one_result(p: Parser) -> tuple[Type, Type]:
    p.expect("(")
    argument = p.type()
    p.expect(")")
    p.expect("->")
    start, results = p.position, p.result_types()
    if len(results) != 1:
        raise p.error("expected one result type", start)
    return argument, results[0]


def _same_results(count: int) -> Directive:
    """`(type) -> type`, where the second is that of `count` results."""

    def parse(p: Parser) -> list[Type]:
        start, type = p.position, p.function_type()
        if len(type.inputs) != 1 or len(type.results) != 1:
            raise p.error("expects a trailing functional type with one argument and one result", start)
        return [*type.inputs, *type.results * count]

    return Directive(parse, lambda p, argument, first, *others: _print_signature(p, argument, [first]))


DIRECTIVES.update(
    SelectedPositions=Directive(_parse_positions, _print_positions),
    ScalableIndexList=Directive(_parse_scalable_list, _print_scalable_list),
    PackedIndexList=Directive(_parse_packed_list, _print_packed_list),
    OptionalResults=Directive(_parse_signature, _print_signature),
    OneResult=Directive(_parse_one_result, lambda p, argument, result: _print_signature(p, argument, [result])),
    TwoAlikeResults=_same_results(2),
    ThreeAlikeResults=_same_results(3),
)


def verify_index_list(op: Op, name: str, numbers: Sequence[int], values: Sequence[Value]) -> None:
    if (count := numbers.count(DYNAMIC)) != len(values):
        raise op.error(f"expected {count} dynamic {name} values")
