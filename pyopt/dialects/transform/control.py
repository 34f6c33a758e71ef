"""The ops that run other ops of a script: sequences, calls, loops and alternatives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.dialects.func.ops import FunctionOp
from pyopt.dialects.transform.base import FAILURE_MODE, TYPED, Step, children_of
from pyopt.dialects.transform.types import AnyHandle, OpHandle, Param, Sort, sort_of
from pyopt.interfaces.calls import CallLike, Dictionaries
from pyopt.ir.attributes import UNIT, Attribute, IntegerAttr, StringAttr, SymbolRefAttr
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.declare.fields import (
    Bodies,
    Body,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    Results,
    operand,
    operands,
    optional_operand,
    prop,
    region,
    regions,
    result,
    results,
)
from pyopt.ir.declare.invariants import verify_fields
from pyopt.ir.declare.kinds import DICTIONARY_ARRAY, FLAG, STRING, SYMBOL, ArrayKind, AttributeKind
from pyopt.ir.diagnostics import CompileError, Diagnostic, report
from pyopt.ir.effects import Effect
from pyopt.ir.symbols import SymbolTables, SymbolUser, nearest_symbol_table
from pyopt.ir.types import INDEX, Type
from pyopt.support.graphs import components
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer
from pyopt.syntax.scopes import ValueRef

WITH_NAMED_SEQUENCE = "transform.with_named_sequence"
READONLY, CONSUMED = "transform.readonly", "transform.consumed"
TARGET_TAG = "transform.target_tag"
SILENCE_TRACKING = "transform.silence_tracking_failures"

_SYMBOLS = ArrayKind("symbol ref array attribute", SYMBOL)


class Yield(Op, name="transform.yield"):
    values: Operands = operands(AnyHandle, default=())
    syntax = "` ` `` $values attr-dict (`:` type($values)^)?"
    terminator = True

    def effects(self) -> Sequence[Effect]:
        return [Effect("read", handle) for handle in self.values]


def consumers_of(handle: Value) -> list[tuple[Op, int]]:
    uses = [(user, position) for user, position in reversed(handle.uses) if isinstance(user, Step)]
    # The verifier asks before it has come to the users.
    for user, _ in uses:
        verify_fields(user)
    return [(user, position) for user, position in uses if position in user.consumed_positions]


def _sorts(values: Iterable[Value]) -> list[Sort | None]:
    return [sort_of(value.type) for value in values]


class _Enclosing(Step):
    single_block = True
    implicit_terminator = "transform.yield"

    def effects(self) -> Sequence[Effect]:
        inner = [op for region in self.regions for op in children_of(region)]
        changes = any(Effect("write", None) in (op.effects() or ()) for op in inner)
        return [effect for effect in super().effects() if changes or effect.value]

    def _consumed_in(self, body: Region) -> list[int]:
        """The operands whose arguments in `body` are consumed."""
        return [each.index for each in body.arguments[: len(self.operands)] if consumers_of(each)]


class TopLevel(_Enclosing):
    """Without operands, it is given the payload by whoever runs it."""

    def verify_interface(self) -> None:
        if not self.regions:
            raise self.error("expects at least one region")
        if not self.regions[0].has_one_block:
            raise self.error("expects a single-block region")
        arguments = self.regions[0].arguments
        if not arguments:
            raise self.error("expects the entry block to have at least one argument")
        if sort_of(arguments[0].type) != "op":
            raise self.error(
                "expects the first entry block argument to be of type implementing TransformHandleTypeInterface"
            )
        if self.operands and self.operands[0].type is not arguments[0].type:
            raise self.error("expects the type of the block argument to match the type of the operand")
        if None in (sorts := _sorts(arguments)):
            raise self.error(
                "expects trailing entry block arguments to be of type implementing TransformHandleTypeInterface, "
                "TransformValueHandleTypeInterface or TransformParamTypeInterface"
            ).note(f"argument #{sorts.index(None)} does not")
        if (outer := self.enclosing(TopLevel)) and len(self.operands) != len(arguments):
            error = self.error("expects operands to be provided for a nested op")
            raise error.note("nested in another possible top-level op", outer.loc)


class Sequential(TopLevel, name="transform.sequence"):
    failure_propagation_mode: Property[str] = prop(FAILURE_MODE)
    root: OptionalOperand = optional_operand(OpHandle)
    extra_bindings: Operands = operands(AnyHandle)
    outputs: Results = results(OpHandle)
    body: Body = region(blocks=1)
    syntax = """custom<SequenceOperands>($root, type($root), $extra_bindings, type($extra_bindings))
        (`->` type($outputs)^)? `failures` `(` $failure_propagation_mode `)` attr-dict-with-keyword regions"""
    default_dialect = "transform"
    matches = True

    @property
    def consumed_positions(self) -> Sequence[int]:
        return self._consumed_in(self.body)

    def verify(self) -> None:
        if self.extra_bindings and not self.root:
            raise self.error("does not expect extra operands when used as top-level")
        block = self.body.entry
        for argument in block.arguments:
            _verify_one_consumer(self, f"block argument #{argument.index}", argument)
        for child in block:
            if not isinstance(child, Step) and child.next:
                error = self.error("expected children ops to implement TransformOpInterface")
                raise error.note("op without interface", child.loc)
            for handle in child.results:
                _verify_one_consumer(child, f"result #{handle.index}", handle)
        if block.last is None or not block.last.terminator:
            raise self.error("expects to have a terminator in the body")
        if types_of(block.last.operands) != types_of(self.results):
            error = self.error("expects the types of the terminator operands to match the types of the result")
            raise error.note("terminator", block.last.loc)


def _verify_one_consumer(op: Op, noun: str, handle: Value) -> None:
    if len(consumers := consumers_of(handle)) > 1:
        error = op.error(f"{noun} has more than one potential consumer")
        for user, position in consumers[:2]:
            error.note(f"used here as operand #{position}", user.loc)
        raise error


class Alternatives(TopLevel, name="transform.alternatives"):
    """Tries each region on a copy of the scope, and keeps the first that succeeds."""

    scope: OptionalOperand = optional_operand(OpHandle, effect="free")
    outputs: Results = results(OpHandle)
    alternatives: Bodies = regions(blocks=1)
    syntax = "($scope^ `:` type($scope))? (`->` type($outputs)^)? attr-dict-with-keyword regions"
    isolated = True

    def verify(self) -> None:
        for alternative in self.alternatives:
            last = alternative.entry.last
            if last and types_of(last.operands) != types_of(self.results):
                error = self.error("expects terminator operands to have the same type as results of the operation")
                raise error.note("terminator", last.loc)
            if types_of(alternative.arguments) != types_of(self.alternatives[0].arguments):
                raise self.error("expects all alternatives to take the same arguments")


class Foreach(_Enclosing, name="transform.foreach"):
    targets: Operands = operands(AnyHandle)
    with_zip_shortest: Property[bool] = prop(FLAG, default=False, kw_only=True)
    outputs: Results = results(AnyHandle)
    body: Body = region(blocks=1)
    syntax = """$targets oilist(`with_zip_shortest` $with_zip_shortest) `:` type($targets)
        (`->` type($outputs)^)? $body attr-dict"""

    @property
    def consumed_positions(self) -> Sequence[int]:
        return self._consumed_in(self.body)

    def verify_regions(self) -> None:
        if len(self.targets) != len(self.body.arguments):
            raise self.error("expects the same number of targets as the body has block arguments")
        if types_of(self.targets) != types_of(self.body.arguments):
            raise self.error(
                "expects co-indexed targets and the body's block arguments to have the same op/value/param type"
            )
        yielded = self.body.entry.terminator.operands
        if len(yielded) != len(self.results):
            raise self.error("expects the same number of results as the yield terminator has operands")
        if types_of(yielded) != types_of(self.results):
            raise self.error("expects co-indexed results and yield operands to have the same op/value/param type")


def _verify_yield(op: Op, block: Block, types: Sequence[Type]) -> None:
    last = block.last
    if last is None:
        raise op.plain_error("expected a non-empty body block")
    if not isinstance(last, Yield):
        raise op.plain_error("expected 'transform.yield' as terminator").note("terminator", last.loc)
    if len(last.values) != len(types):
        raise last.plain_error("expected terminator to have as many operands as the parent op has results")
    for position, (value, type) in enumerate(zip(last.values, types, strict=True)):
        if value.type is not type:
            raise last.plain_error(
                f"the type of the terminator operand #{position} must match the type of the corresponding "
                f"parent op result ('{value.type}' vs '{type}')"
            )


class Choice(_Enclosing, name="transform.tune.alternatives"):
    """Runs the region that a tuner has selected."""

    knob: Property[str] = prop(STRING, name="name")
    selected_region_attr: Property[IntegerAttr | None] = prop(
        AttributeKind("arbitrary integer attribute", IntegerAttr), default=None
    )
    selected_region_param: OptionalOperand = optional_operand(Param, default=None)
    outputs: Results = results(AnyHandle, default=())
    alternatives: Bodies = regions(blocks=1, default=())
    syntax = """`<` $knob `>`
        (`selected_region` `=` custom<SelectedRegion>($selected_region_attr, $selected_region_param)^)?
        attr-dict-with-keyword (`:` type($selected_region_param)^)? (`->` type($outputs)^)? regions"""

    def verify_regions(self) -> None:
        for alternative in self.alternatives:
            if alternative.arguments:
                raise self.error("region should have no arguments")
            _verify_yield(self, alternative.entry, types_of(self.results))
        selected, count = self.selected_region_attr, len(self.alternatives)
        if selected and not 0 <= selected.value < count:
            raise self.error(
                f"'selected_region' attribute specifies region at index {selected.value} "
                f"while op has only {count} regions"
            )


class NamedSequence(FunctionOp, name="transform.named_sequence"):
    def is_marked(self, position: int, mark: str) -> bool:
        return self.argument_attributes[position].get(mark) is not None

    def verify(self) -> None:
        table = nearest_symbol_table(self.parent) if self.parent else None
        if table and WITH_NAMED_SEQUENCE not in table.attributes:
            error = self.plain_error(f"expects the parent symbol table to have the '{WITH_NAMED_SEQUENCE}' attribute")
            raise error.note("symbol table operation", table.loc)
        if outer := self.enclosing(Step) or self.enclosing(NamedSequence):
            error = self.plain_error("cannot be defined inside another transform op")
            raise error.note("ancestor transform op", outer.loc)
        if not self.is_external:
            _verify_yield(self, self.body.entry, self.result_types)
        self.verify_marks(is_called=False)
        for argument in self.body.arguments:
            if self.is_marked(argument.index, CONSUMED) and not consumers_of(argument):
                unneeded = f"argument #{argument.index} is not consumed in the body but is marked as consumed"
                report(Diagnostic("warning", self.loc, f"'{self.name}' op {unneeded}"))

    def verify_marks(self, *, is_called: bool) -> None:
        for position in range(len(self.argument_types)):
            is_consumed, is_readonly = self.is_marked(position, CONSUMED), self.is_marked(position, READONLY)
            if is_consumed and is_readonly:
                raise self.plain_error(f"argument #{position} cannot be both readonly and consumed")
            if (self.is_external or is_called) and not (is_consumed or is_readonly):
                raise self.plain_error("must provide consumed/readonly status for arguments of external or called ops")
            if not self.is_external and is_readonly and consumers_of(self.body.arguments[position]):
                raise self.plain_error(f"argument #{position} is consumed in the body but is not marked as such")


def sequence_named(user: Op, name: SymbolRefAttr, symbols: SymbolTables | None = None) -> NamedSequence | None:
    found = (symbols or SymbolTables()).lookup(user, name)
    return found if isinstance(found, NamedSequence) else None


class Include(Step, CallLike, SymbolUser, name="transform.include"):
    target: Property[SymbolRefAttr] = prop(SYMBOL)
    failure_propagation_mode: Property[str] = prop(FAILURE_MODE)
    arguments: Operands = operands(AnyHandle)
    outputs: Results = results(AnyHandle)
    arg_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    res_attrs: Property[Dictionaries] = prop(DICTIONARY_ARRAY, default=None)
    syntax = "$target `failures` `(` $failure_propagation_mode `)` `(` $arguments `)`" + TYPED
    matches = True

    @property
    def call_target(self) -> SymbolRefAttr:
        return self.target

    @property
    def call_operands(self) -> Sequence[Value]:
        return self.arguments

    @property
    def consumed_positions(self) -> Sequence[int]:
        # The op that asks may be verified before this one and its callee.
        name = self.properties.get("target")
        callee = sequence_named(self, name) if isinstance(name, SymbolRefAttr) else None
        if callee is None:
            return ()
        verify_fields(callee)
        if len(callee.argument_types) != len(self.operands):
            return ()
        return [position for position in range(len(self.operands)) if callee.is_marked(position, CONSUMED)]

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        callee = sequence_named(self, self.target, symbols)
        if callee is None:
            raise self.error("does not reference a named transform sequence")
        if len(callee.argument_types) != len(self.operands):
            raise self.plain_error("incorrect number of operands for callee")
        for position, (value, type) in enumerate(zip(self.operands, callee.argument_types, strict=True)):
            if value.type is not type:
                raise self.error(
                    f"operand type mismatch: expected operand type '{type}', but provided '{value.type}' "
                    f"for operand number {position}"
                )
        if len(callee.result_types) != len(self.results):
            raise self.plain_error("incorrect number of results for callee")
        if (number := _mismatch(types_of(self.results), callee.result_types)) is not None:
            raise self.error(
                f"type of result #{number} must implement the same transform dialect interface "
                "as the corresponding callee result"
            )
        callee.verify_marks(is_called=True)


def _mismatch(first: Sequence[Type], second: Sequence[Type]) -> int | None:
    """The first position at which they stand for different sorts of things."""
    pairs = enumerate(zip(first, second, strict=True))
    return next((position for position, (one, other) in pairs if sort_of(one) != sort_of(other)), None)


class CollectMatching(Step, SymbolUser, name="transform.collect_matching"):
    root: Operand = operand(OpHandle)
    matcher: Property[SymbolRefAttr] = prop(SYMBOL)
    outputs: Results = results(AnyHandle)
    syntax = "$matcher `in` $root" + TYPED
    changes_payload = False

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        matcher = sequence_named(self, self.matcher, symbols)
        if matcher is None:
            raise self.plain_error(f"unresolved matcher symbol {self.matcher}")
        if list(map(sort_of, matcher.argument_types)) != ["op"]:
            raise self.plain_error("expected the matcher to take one operation handle argument")
        if not matcher.is_marked(0, READONLY):
            raise self.plain_error("expected the matcher argument to be marked readonly")
        if len(matcher.result_types) != len(self.results):
            raise self.plain_error(
                f"expected the matcher to yield as many values as op has results ({len(self.results)}), "
                f"got {len(matcher.result_types)}"
            )
        if (position := _mismatch(matcher.result_types, types_of(self.results))) is not None:
            raise self.plain_error(f"mismatching type interfaces for matcher result and op result #{position}")


class ForeachMatch(Step, SymbolUser, name="transform.foreach_match"):
    """Runs, on each op inside the root, the action of the first matcher that accepts it."""

    root: Operand = operand(OpHandle, effect="free")
    forwarded_inputs: Operands = operands(AnyHandle)
    restrict_root: Property[bool] = prop(FLAG, default=False, kw_only=True)
    flatten_results: Property[bool] = prop(FLAG, default=False, kw_only=True)
    matchers: Property[tuple[SymbolRefAttr, ...]] = prop(_SYMBOLS)
    actions: Property[tuple[SymbolRefAttr, ...]] = prop(_SYMBOLS)
    updated: Result = result(OpHandle)
    forwarded_outputs: Results = results(AnyHandle)
    syntax = (
        """oilist(`restrict_root` $restrict_root | `flatten_results` $flatten_results)
        `in` $root (`,` $forwarded_inputs^)? custom<MatchersAndActions>($matchers, $actions)"""
        + TYPED
    )

    def result_name(self, index: int) -> str | None:
        return "yielded" if index else "updated_root"

    def verify(self) -> None:
        if len(self.matchers) != len(self.actions):
            raise self.error("expected the same number of matchers and actions")
        if not self.matchers:
            raise self.error("expected at least one match/action pair")
        for position, matcher in enumerate(self.matchers):
            if matcher in self.matchers[:position]:
                repeated = f"matcher {matcher} is used more than once, only the first match will apply"
                report(Diagnostic("warning", self.loc, repeated))

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        for matcher_name, action_name in zip(self.matchers, self.actions, strict=True):
            matcher, action = (sequence_named(self, name, symbols) for name in (matcher_name, action_name))
            if matcher is None:
                raise self.plain_error(f"unresolved matcher symbol {matcher_name}")
            if action is None:
                raise self.plain_error(f"unresolved action symbol {action_name}")
            matcher.verify_marks(is_called=True)
            action.verify_marks(is_called=True)
            self._verify_matcher(matcher, matcher_name)
            self._verify_handover(matcher, matcher_name, action, action_name)
            self._verify_action(action, action_name)

    def _error_about(self, sequence: NamedSequence, message: str) -> CompileError:
        return self.plain_error(message).note("symbol declaration", sequence.loc)

    def _verify_matcher(self, matcher: NamedSequence, name: SymbolRefAttr) -> None:
        count = len(matcher.argument_types)
        if count != len(self.operands):
            counts = f"({len(self.operands)}) doesn't match the number of matcher arguments ({count})"
            raise self._error_about(matcher, f"the number of operands {counts} for {name}")
        for position in range(count):
            if matcher.is_marked(position, CONSUMED):
                error = self.error(f"does not expect matcher symbol to consume its operand #{position}")
                raise error.note("symbol declaration", matcher.loc)
        if (wrong := _mismatch(types_of(self.operands), matcher.argument_types)) is not None:
            where = f"operand and matcher argument #{wrong} of matcher {name}"
            raise self._error_about(matcher, f"mismatching type interfaces for {where}")

    def _verify_handover(
        self, matcher: NamedSequence, matcher_name: SymbolRefAttr, action: NamedSequence, action_name: SymbolRefAttr
    ) -> None:
        given, taken = matcher.result_types, action.argument_types
        if len(given) != len(taken):
            raise self.plain_error(
                "mismatching number of matcher results and action arguments between "
                f"{matcher_name} ({len(given)}) and {action_name} ({len(taken)})"
            )
        if (position := _mismatch(given, taken)) is not None:
            raise self.plain_error(
                f"mismatching type interfaces for matcher result and action argument #{position}"
                f"of matcher {matcher_name} and action {action_name}"
            )

    def _verify_action(self, action: NamedSequence, name: SymbolRefAttr) -> None:
        given, taken = action.result_types, types_of(self.forwarded_outputs)
        if len(given) != len(taken):
            counts = f"({len(given)}) for {name} doesn't match the number of extra op results ({len(taken)})"
            raise self._error_about(action, f"the number of action results {counts}")
        if (position := _mismatch(given, taken)) is not None:
            where = f"action result #{position} of action {name} and op result"
            raise self._error_about(action, f"mismatching type interfaces for {where}")


def verify_attribute(op: Op, name: str, value: Attribute) -> None:
    if name == WITH_NAMED_SEQUENCE:
        if not op.symbol_table:
            raise op.plain_error(f'"{name}" attribute can only be attached to operations with symbol tables')
        _refuse_recursion(op)
    elif name == TARGET_TAG:
        if not isinstance(value, StringAttr):
            raise op.plain_error(f'"{name}" attribute must be a string')
    elif name not in (READONLY, CONSUMED, SILENCE_TRACKING):
        raise op.plain_error(f'unknown attribute: "{name}"')
    elif value is not UNIT:
        raise op.plain_error(f'"{name}" must be a unit attribute')


def _refuse_recursion(table: Op) -> None:
    symbols = SymbolTables()

    def callees(sequence: NamedSequence) -> list[NamedSequence]:
        names = [each.properties.get("target") for each in sequence.find_all(Include)]
        found = [sequence_named(sequence, name, symbols) for name in names if isinstance(name, SymbolRefAttr)]
        return [callee for callee in found if callee and table.contains(callee)]

    calls = {sequence: callees(sequence) for sequence in table.find_all(NamedSequence)}
    for group in components(calls):
        if len(group) > 1 or group[0] in calls[group[0]]:
            error = group[0].plain_error("recursion not allowed in named sequences")
            for other in group[1:]:
                error.note("operation on recursion stack", other.loc)
            raise error


def _parse_sequence_operands(p: Parser) -> tuple[ValueRef | None, Type | None, list[ValueRef], list[Type]]:
    refs = p.operands()
    if not refs:
        return None, None, [], []
    p.expect(":")
    start = p.position
    types = p.delimited("()", p.type) if p.at("(") else p.types()
    if len(types) != len(refs):
        raise p.error("expected types to be provided for all operands", start)
    return refs[0], types[0], refs[1:], types[1:]


def _print_sequence_operands(
    p: Printer, root: Value | None, root_type: Type | None, extras: Sequence[Value], extra_types: Sequence[Type]
) -> None:
    if root:
        types = p.types_of([root, *extras])
        p.write(f"{p.values([root, *extras])} : {f'({types})' if extras else types}")


def _parse_pairs(p: Parser) -> tuple[tuple[SymbolRefAttr, ...], ...]:
    def pair() -> tuple[SymbolRefAttr, SymbolRefAttr]:
        matcher = p.symbol_name()
        p.expect("->")
        return SymbolRefAttr(matcher), SymbolRefAttr(p.symbol_name())

    return tuple(zip(*p.separated(pair), strict=True))


def _print_pairs(p: Printer, matchers: Sequence[SymbolRefAttr], actions: Sequence[SymbolRefAttr]) -> None:
    for position, (matcher, action) in enumerate(zip(matchers, actions, strict=True)):
        p.write(", " if position else "")
        p.newline(deeper=2)
        p.write(f"{matcher} -> {action}")


def _parse_selected_region(p: Parser) -> tuple[IntegerAttr | None, ValueRef | None]:
    if (number := p.accept_integer()) is not None:
        return IntegerAttr(number, INDEX), None
    if param := p.accept_operand():
        return None, param
    raise p.error("expected either an integer attribute or a transform.param operand")


def _print_selected_region(p: Printer, number: IntegerAttr | None, param: Value | None) -> None:
    p.write(p.value(param) if param else str(number and number.value))


DIRECTIVES.update(
    SequenceOperands=Directive(_parse_sequence_operands, _print_sequence_operands),
    MatchersAndActions=Directive(_parse_pairs, _print_pairs),
    SelectedRegion=Directive(_parse_selected_region, _print_selected_region),
)
