"""Dialect conversion: rewrites illegal ops, and their types, into legal ones.

Replacement is deferred. An old op stays, with its old types, until all patterns have run; a pattern asks
the rewriter for the converted form of an operand. Nothing is rolled back, so a pattern decides before it
changes the IR.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar

from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Block, Op, Value, types_of
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.dominance import Dominance, depth_first_order
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.casts import reconcile_casts
from pyopt.rewrite.folding import IN_PLACE, fold_fully
from pyopt.rewrite.listeners import NOBODY, Listener, Recorder, also_telling
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget, TypeConverter

Values = tuple[Value, ...]
ConverterT = TypeVar("ConverterT", bound=TypeConverter)


class _Touched(Recorder):
    """The ops that the pattern at work has created or changed; they are legalized next."""

    changed = Recorder.inserted


class ConversionRewriter(Rewriter, Generic[ConverterT]):
    """The rewriter that conversion patterns get. A conversion may derive from it, to give them more."""

    def __init__(self, types: ConverterT, *, listener: Listener = NOBODY) -> None:
        self._touched = _Touched()
        super().__init__(listener=also_telling(self._touched, listener))
        self.types = types
        self._mapping: dict[Values, Values] = {}
        self._mapped_to: set[Value] = set()
        #: The driver's own casts, each with the type of the value that it stands for.
        self._casts: dict[UnrealizedCast, Type] = {}
        self._replaced_values: list[Value] = []
        #: The ops that have been replaced or erased, with all inside them.
        self._dead: dict[Op, None] = {}
        self._running: set[tuple[Op, object]] = set()

    # For patterns

    def converted(self, value: Value) -> Value:
        """`value` at its converted type."""
        (found,) = self.expanded(value)
        return found

    def expanded(self, value: Value) -> Values:
        """The values that stand for `value`, at the types that its own expands to."""
        found = self._convert(value)
        assert found is not None, f"{value.type} cannot be converted"
        return found

    def converted_all(self, values: Sequence[Value]) -> list[Value]:
        return [self.converted(value) for value in values]

    def latest(self, value: Value) -> Values:
        """What has replaced `value` so far, of whatever types."""
        chain = self._chain(value)
        return next((values for values in reversed(chain) if not values or values[0].op not in self._casts), chain[0])

    def replace(self, op: Op, replacements: Value | Sequence[Value]) -> None:
        values = (replacements,) if isinstance(replacements, Value) else replacements
        self.listener.replaced(op, values)
        for result, value in zip(op.results, values, strict=True):
            self.replace_value(result, (value,))
        self.erase(op)

    def replace_value(self, old: Value, new: Sequence[Value]) -> None:
        """Record that any number of values, of any types, now stand for `old`."""
        self._map((old,), tuple(new))
        self._replaced_values.append(old)

    def erase(self, op: Op) -> None:
        self._dead.update(dict.fromkeys(op.walk()))

    def convert_block(self, block: Block, argument_types: Sequence[Sequence[Type]]) -> None:
        """Replace each argument of `block` by new ones of the types given for it."""
        old_arguments = block.arguments
        if [[argument.type] for argument in old_arguments] == [list(types) for types in argument_types]:
            return
        block.set_arguments(())
        for old, types in zip(old_arguments, argument_types, strict=True):
            self.replace_value(old, [block.add_argument(type, old.loc) for type in types])

    def convert_block_types(self, block: Block) -> bool:
        """Give the arguments of `block` their converted types, if all have one."""
        types = [self.types.expand(argument.type) for argument in block.arguments]
        if None in types:
            return False
        self.convert_block(block, [each or () for each in types])
        return True

    def may_legalize(self, op: Op) -> bool:
        """Whether `op` is legal or has a pattern; for a pattern that would copy it."""
        return bool(self._target.verdict(op) or self._patterns.for_class(type(op)))

    def materialize(self, inputs: Values, type: Type, original: Type) -> Value | None:
        """Build a value of `type` from `inputs`, which stand for a value of type `original`.

        With None, an unrealized cast stays in its place.
        """
        return None

    # The value mapping

    def _map(self, old: Values, new: Values) -> None:
        self._mapping[old] = new
        self._mapped_to.update(new)

    def _chain(self, value: Value) -> list[Values]:
        """`value` and each of its successive replacements."""
        chain: list[Values] = [(value,)]
        mapping = self._mapping
        while True:
            current = chain[-1]
            following = mapping.get(current)
            if len(current) > 1 and any((each,) in mapping for each in current):
                following = tuple(new for each in current for new in mapping.get((each,), (each,)))
            if following is None:
                return chain
            chain.append(following)

    @staticmethod
    def _latest_of_types(chain: Sequence[Values], types: tuple[Type, ...]) -> Values | None:
        for values in reversed(chain):
            if len(values) == 1 == len(types):
                if values[0].type is types[0]:
                    return values
            elif types_of(values) == types:
                return values
        return None

    def _convert(self, value: Value) -> Values | None:
        types = self.types.expand(value.type)
        if not types:
            return None if types is None else ()
        found = self._latest_of_types(self._chain(value), types)
        return found or self._cast(self.latest(value), types, value)

    def _cast(self, inputs: Values, types: Sequence[Type], original: Value) -> Values:
        cast = UnrealizedCast(inputs, types)
        b = Builder(original.loc)
        b.after_value(_defined_last(inputs) if inputs else original)
        self._casts[b.insert(cast)] = original.type
        self._map(inputs or (original,), cast.results)
        return cast.results

    # The driver

    def convert(self, root: Op, patterns: PatternSet, target: ConversionTarget, *, folding: bool = True) -> None:
        """Convert `root` and all inside it. It is an error if an op that must go stays."""
        self._patterns, self._target, self._folding = patterns, target, folding
        self._legalize_all(_in_dominance_order(root))
        self._commit()

    def failure(self, op: Op) -> CompileError:
        """The error for an op that must go and that no pattern converts."""
        return not_legalized(op, was_marked=not self._target.full)

    def _legalize_all(self, ops: Sequence[Op]) -> None:
        for op in ops:
            if not self._legalize(op) and self._target.must_go(op):
                raise self.failure(op)

    def _legalize(self, op: Op) -> bool:
        if op in self._dead or self._target.verdict(op):
            return True
        return (self._folding and self._try_fold(op)) or self._try_patterns(op)

    def _try_fold(self, op: Op) -> bool:
        operands, properties = op.operands, op.properties
        folded = fold_fully(op)
        if folded is None:
            return False
        if folded is IN_PLACE:
            return self._legalize(op)
        values, constants = folded
        b = Builder.preceding(op)
        for constant in constants:
            b.insert(constant)
        if not all(map(self._legalize, constants)):
            self._dead.update(dict.fromkeys(constants))
            # The op may have changed in place on its way to those constants.
            if op.operands != operands:
                op.set_operands(operands)
            op.properties = properties
            return False
        self.replace(op, values)
        return True

    def _try_patterns(self, op: Op) -> bool:
        for pattern in self._patterns.for_class(type(op)):
            if (op, pattern) in self._running:
                continue
            cast_count = len(self._casts)
            touched = self._touched.ops = []
            self.block, self.following, self.loc = op.block, op, op.loc
            if None not in map(self._convert, op.operands) and pattern(op, self):
                self._running.add((op, pattern))
                self._legalize_all(touched[:])
                self._running.remove((op, pattern))
                return True
            while len(self._casts) > cast_count:
                unused, _ = self._casts.popitem()
                self._mapping.pop(unused.operands, None)
                unused.erase()
        return False

    def _commit(self) -> None:
        for old in self._replaced_values:
            chain = self._chain(old)
            new = self._latest_of_types(chain[1:], (old.type,))
            if new is None and (old in self._mapped_to or any(user not in self._dead for user, _ in old.uses)):
                new = self._cast(chain[-1], (old.type,), old)
            if new:
                old.replace_all_uses_with(new[0])
        for op in reversed(self._dead):
            self.listener.erased(op)
            op.erase()
        for cast in reconcile_casts([cast for cast in self._casts if cast.block]):
            if len(cast.results) == 1:
                self._materialize_in_place_of(cast)

    def _materialize_in_place_of(self, cast: UnrealizedCast) -> None:
        (result,) = cast.results
        self.block, self.following, self.loc = cast.block, cast, cast.loc
        if built := self.materialize(cast.operands, result.type, self._casts[cast]):
            result.replace_all_uses_with(built)
            cast.erase()


def apply_conversion(
    root: Op, patterns: PatternSet, target: ConversionTarget, types: TypeConverter | None = None
) -> None:
    """Rewrite `root` and all inside it until it meets `target`. Without `types`, all types stay."""
    ConversionRewriter(types or TypeConverter()).convert(root, patterns, target)


def _defined_last(values: Values) -> Value:
    last = values[0]
    for value in values[1:]:
        if value.block is last.block:
            if value.op and (last.op is None or last.op.is_before(value.op)):
                last = value
        elif value.block and value.block.first and Dominance().is_available(last, value.op or value.block.first):
            last = value
    return last


def _in_dominance_order(root: Op) -> list[Op]:
    """Parents before their contents, and a block after those that dominate it; unreachable blocks last."""
    ordered, pending = [], [root]
    while pending:
        ordered.append(op := pending.pop())
        for region in reversed(op.regions):
            blocks = depth_first_order(region.entry) | dict.fromkeys(region) if region.first else {}
            for block in reversed(blocks):
                pending += reversed(block)
    return ordered


def not_legalized(op: Op, *, was_marked: bool = True) -> CompileError:
    """MLIR's error for an op that a conversion could not remove."""
    reason = " that was explicitly marked illegal" if was_marked else ""
    return op.plain_error(f"failed to legalize operation '{op.name}'{reason}")
