"""Questions about tensors that follow from the models alone, with the cautious answer for an op that has none."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pyopt.dialects import func
from pyopt.interfaces.attached import implementation_of
from pyopt.ir.core import Op, OpResult, Use, Value
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.values import owner_of
from pyopt.transforms.bufferize.model import Alias, Model, operand_at, tensor_positions, tensors_defined_by
from pyopt.transforms.bufferize.options import Options


class FunctionSummary(NamedTuple):
    """What a call does, by the positions of the arguments and results."""

    read: frozenset[int]
    written: frozenset[int]
    #: The pairs of an argument and a result that may share a buffer, and those that are the same buffer.
    aliasing: frozenset[tuple[int, int]]
    equivalent: frozenset[tuple[int, int]]
    #: The results that may be a constant, or share a buffer with another result.
    read_only: frozenset[int]


class Queries:
    """Without an analysis, every operand that is written gets a copy."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.symbols = SymbolTables()
        self.summaries: dict[Op, FunctionSummary] = {}
        self._definitions: dict[Value, list[Value]] = {}
        self._is_read: dict[Value, bool] = {}

    def ops_in(self, root: Op) -> list[Op]:
        """Each op after its contents. With function boundaries, functions and modules are taken on their own."""
        if not (self.options.bufferize_function_boundaries and root.symbol_table):
            return root.walk(post_order=True)
        others = [op for op in root.regions[0].entry if not (isinstance(op, func.Func) or op.symbol_table)]
        return [inner for op in others for inner in op.walk(post_order=True)]

    def model(self, op: Op) -> Model[Any] | None:
        model = implementation_of(Model, op)
        return model if model and self.options.allows(op.dialect) else None

    def reads(self, use: Use) -> bool:
        model = self.model(use[0])
        return model is None or model.reads(use[1], self)

    def writes(self, use: Use) -> bool:
        model = self.model(use[0])
        return model is None or model.writes(use[1], self)

    def aliases(self, use: Use) -> Sequence[Alias]:
        if model := self.model(use[0]):
            return model.aliases(use[1], self)
        return [Alias(use, value, False, False) for value in tensors_defined_by(use[0])]

    def origins(self, value: Value) -> Sequence[Alias]:
        owner = owner_of(value)
        if model := self.model(owner):
            return model.origins(value, self)
        return [Alias((owner, position), value, False, False) for position in tensor_positions(owner)]

    def is_writable(self, value: Value) -> bool:
        owner = owner_of(value)
        model = self.model(owner)
        return model is not None and model.is_writable(value, self)

    def defines_contents(self, value: Value) -> bool:
        model = self.model(value.op) if value.op else None
        return not (model and isinstance(value, OpResult)) or model.defines_contents(value, self)

    def is_read(self, value: Value) -> bool:
        """Whether any op reads it, directly or through ops that only pass its buffer on."""
        #: Each value that is reached, with the one from which it was.
        reached: dict[Value, Value | None] = {value: None}
        pending = [value]
        while pending:
            current = pending.pop()
            if self._is_read.get(current) is False:
                continue
            if current in self._is_read or any(map(self.reads, current.uses)):
                on_path: Value | None = current
                while on_path:
                    self._is_read[on_path], on_path = True, reached[on_path]
                return True
            for alias in [alias for use in current.uses if not self.writes(use) for alias in self.aliases(use)]:
                if alias.value not in reached:
                    reached[alias.value] = current
                    pending.append(alias.value)
        self._is_read.update(dict.fromkeys(reached, False))
        return False

    def trace_back(
        self, value: Value, stop: Callable[[Value], bool], follow: Callable[[Alias], bool] | None = None
    ) -> tuple[list[Value], bool]:
        """Go from `value` to the operands that it aliases, and so on, until `stop` holds.

        Gives the values where it held, and whether every path ended at one of them.
        """
        found, complete = [], True
        pending, seen = [value], {value}
        while pending:
            value = pending.pop()
            if stop(value):
                found.append(value)
                continue
            origins = self.origins(value) if self.model(owner_of(value)) else ()
            complete &= bool(origins)
            for alias in origins:
                if (source := operand_at(alias.use)) not in seen and (follow is None or follow(alias)):
                    seen.add(source)
                    pending.append(source)
        return found, complete

    def definitions(self, value: Value) -> list[Value]:
        """The values whose contents `value` shows; none if it is uninitialized."""
        known, pending = self._definitions, [value]
        sources: dict[Value, list[Value]] = {}
        while pending:
            current = pending.pop()
            if current in known:
                continue
            if current in sources:
                known[current] = list({each: None for source in sources[current] for each in known.get(source, ())})
            elif self.defines_contents(current):
                known[current] = [current]
            else:
                sources[current] = [operand_at(alias.use) for alias in self.origins(current)]
                pending += current, *sources[current]
        return known[value]

    def is_written_inside(self, op: Op, use: Use) -> bool:
        def is_inner_write(value: Value) -> bool:
            return op.contains(owner_of(value)) and self.defines_contents(value)

        return bool(self.trace_back(operand_at(use), is_inner_write, lambda alias: op.contains(alias.use[0]))[0])

    def needs_contents(self, use: Use) -> bool:
        """Whether a copy made for `use` must hold the operand's elements, and not only have its shape."""
        return not self.is_uninitialized(use) and self.leads_to_read(use)

    def leads_to_read(self, use: Use) -> bool:
        """Passing a buffer on to a read counts too, since it may yet be done by copying."""
        if self.reads(use):
            return True
        return not self.writes(use) and any(self.is_read(alias.value) for alias in self.aliases(use))

    # What the analysis answers better.

    def is_in_place(self, use: Use) -> bool:
        return not self.writes(use)

    def is_uninitialized(self, use: Use) -> bool:
        return False

    def are_equivalent(self, first: Value, second: Value) -> bool:
        """Whether they are sure to get the same buffer."""
        return False

    def aliases_of(self, value: Value) -> Sequence[Value] | None:
        """The tensors that may share its buffer; None if any may."""
        return None
