"""Decides for each tensor operand whether its op may work on the operand's own buffer.

Operands are taken one by one. Each is put in place, which joins the tensors that would then share a buffer,
unless that would write to a read-only buffer or let a write change what some read sees.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, permutations
from operator import itemgetter
from typing import NamedTuple

from pyopt.dialects import bufferization
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.core import Op, Use, Value
from pyopt.transforms.bufferize.conflicts import Conflicts
from pyopt.transforms.bufferize.model import Alias, has_tensors, operand_at, tensor_positions
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.bufferize.orders import in_analysis_order
from pyopt.transforms.bufferize.queries import Queries


class _Read(NamedTuple):
    """Only a write at a position from `first` to `last` can disturb it."""

    first: int
    last: int
    use: Use


class _Write(NamedTuple):
    position: int
    use: Use


_by_position = itemgetter(0)


class _Reads:
    """Grouped by the bit length of their reach, so that one bisection finds those that may cover a position."""

    def __init__(self) -> None:
        self.groups: dict[int, list[_Read]] = {}

    def add_all(self, reads: Iterable[_Read]) -> None:
        for read in reads:
            insort(self.groups.setdefault((read.last - read.first).bit_length(), []), read, key=_by_position)

    def overlapping(self, writes: Sequence[_Write]) -> Iterator[tuple[Use, Use]]:
        """The pairs in which the write lies within the reach of the read."""
        for bits, reads in self.groups.items() if writes else ():
            start = bisect_left(reads, writes[0].position - (1 << bits), key=_by_position)
            end = bisect_right(reads, writes[-1].position, key=_by_position)
            # From the last, which is the most likely to be disturbed.
            for first, last, use in map(reads.__getitem__, reversed(range(start, end))):
                low, high = bisect_left(writes, first, key=_by_position), bisect_right(writes, last, key=_by_position)
                yield from ((use, writes[index].use) for index in range(low, high))


class _AliasSet:
    """Tensors that may share a buffer, with the reads of them and the writes that are in place, both in order."""

    def __init__(self, value: Value, reads: Iterable[_Read], is_writable: bool) -> None:
        self.values = [value]
        self.reads = _Reads()
        self.reads.add_all(reads)
        self.writes: list[_Write] = []
        self.is_writable = is_writable
        self.has_shared_write = False

    def absorb(self, other: _AliasSet) -> None:
        self.values += other.values
        self.reads.add_all(chain(*other.reads.groups.values()))
        for write in other.writes:
            insort(self.writes, write, key=_by_position)
        self.is_writable &= other.is_writable
        self.has_shared_write |= other.has_shared_write


class Analysis(Queries):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._conflicts = Conflicts(self)
        self._sets: dict[Value, _AliasSet] = {}
        #: The operands that are in place, in the order of the decisions, each with the values that it then aliased.
        self.placed: dict[Use, Sequence[Alias]] = {}
        #: Under `print_conflicts`, what kept operands out of place: a read, a write and a definition; or a tensor.
        self.conflicts_found: list[tuple[Use, Use, Value]] = []
        self.read_only_found: list[Value] = []
        self._uninitialized: set[Use] = set()
        #: For a tensor that gets the buffer of an earlier one, the first of them.
        self._representatives: dict[Value, Value] = {}

    def is_in_place(self, use: Use) -> bool:
        return use in self.placed

    def is_uninitialized(self, use: Use) -> bool:
        return use in self._uninitialized

    def are_equivalent(self, first: Value, second: Value) -> bool:
        return self._representatives.get(first, first) is self._representatives.get(second, second)

    def aliases_of(self, value: Value) -> Sequence[Value]:
        return self._sets[value].values if value in self._sets else [value]

    def may_alias(self, first: Value, second: Value) -> bool:
        return self._set_of(first) is self._set_of(second)

    def is_written(self, value: Value) -> bool:
        return bool(self._set_of(value).writes)

    def analyze(self, root: Op) -> None:
        self._conflicts.number(root)
        ops = [op for op in self.ops_in(root) if has_tensors(op)]
        for op in ops:
            self._place_forced_operands(op, ops)
        for op in in_analysis_order(ops, self):
            for position in tensor_positions(op):
                if (use := (op, position)) not in self.placed and not self._obstacle(use):
                    self._put_in_place(use)
        for op in ops:
            if self.model(op):
                for result in op.results:
                    if is_tensor(result.type):
                        self._note_result(result)
        errors = [error for op in ops if (model := self.model(op)) and (error := model.objection(self))]
        if errors:
            raise errors[0].followed_by(*errors[1:])

    def _place_forced_operands(self, op: Op, ops: Sequence[Op]) -> None:
        if (model := self.model(op)) is None:
            return
        if not model.allows_branches and any(region.first is not region.last for region in op.regions):
            raise op.error(
                "op or BufferizableOpInterface implementation does not support unstructured control flow, "
                "but at least one region has multiple blocks"
            )
        if isinstance(op, bufferization.ToTensor) and not op.restrict and op.result.uses:
            error = op.error("to_tensor ops without `restrict` are not supported by One-Shot Analysis")
            raise error.hint("--linalg-decompose-ops gives such a tensor a copy of the buffer")
        for position in tensor_positions(op):
            if model.must_be_in_place(position, self):
                if obstacle := self._obstacle((op, position)):
                    first = self._first_concerned((op, position), ops)
                    error = first.error(f"not bufferizable under the given constraints: {obstacle}")
                    raise error if first is op else error.hint("this op must work in place", op.loc)
                self._put_in_place((op, position))

    def _first_concerned(self, use: Use, ops: Sequence[Op]) -> Op:
        """The first op that takes, or passes a buffer to, a tensor that would share the buffer of `use`."""
        sets = set(self._sets_joined_by(use))
        uses = ((op, position) for op in ops if self.model(op) for position in tensor_positions(op))
        return next(other[0] for other in uses if not sets.isdisjoint(self._sets_joined_by(other)))

    def _note_result(self, result: Value) -> None:
        if result.uses and not self.definitions(result):
            self._uninitialized.update(result.uses)
        origins = self.origins(result)
        same = [alias for alias in origins if alias.is_equivalent and alias.use in self.placed]
        sources = [operand_at(alias.use) for alias in same if alias.is_definite]
        if not sources and len(same) == len(origins):
            sources = [operand_at(alias.use) for alias in same]
        if sources and all(self.are_equivalent(sources[0], source) for source in sources):
            self._representatives[result] = self._representatives.get(sources[0], sources[0])

    def _set_of(self, value: Value) -> _AliasSet:
        if value not in self._sets:
            uses = filter(self.leads_to_read, value.uses)
            reads = [_Read(first, last, use) for use in uses for first, last in self._conflicts.reaches(use)]
            self._sets[value] = _AliasSet(value, reads, self.is_writable(value))
        return self._sets[value]

    def _sets_joined_by(self, use: Use) -> list[_AliasSet]:
        """That of the operand comes first."""
        values = [operand_at(use), *[alias.value for alias in self.aliases(use)]]
        return list(dict.fromkeys(map(self._set_of, values)))

    def _is_shared_write(self, use: Use) -> bool:
        return (
            self.options.check_parallel_regions and self.writes(use) and self._conflicts.is_shared_between_threads(use)
        )

    def _obstacle(self, use: Use) -> str | None:
        """Why `use` cannot be in place, if it cannot."""
        sets = self._sets_joined_by(use)
        writes = [_Write(self._conflicts.position(use[0]), use)] * self.writes(use)
        if (writes or any(each.writes for each in sets)) and not all(each.is_writable for each in sets):
            if self.options.print_conflicts:
                self.read_only_found += [value for each in sets for value in each.values if not self.is_writable(value)]
            return "would write to read-only buffer"
        is_shared = self._is_shared_write(use) or any(each.has_shared_write for each in sets)
        if is_shared and any(each.reads.groups for each in sets):
            return "cannot avoid RaW conflict"
        # Within one set, every read has been compared with every write already.
        groups = [(each.reads, writes) for each in sets]
        groups += [(first.reads, second.writes) for first, second in permutations(sets, 2)]
        for read, write in (pair for reads, near in groups for pair in reads.overlapping(near)):
            if definition := self._conflicts.disturbed_definition(read, write):
                self.conflicts_found += [(read, write, definition)] * self.options.print_conflicts
                return "cannot avoid RaW conflict"
        return None

    def _put_in_place(self, use: Use) -> None:
        self.placed[use] = self.aliases(use)
        sets = self._sets_joined_by(use)
        largest = max(sets, key=lambda each: len(each.values))
        for each in sets:
            if each is not largest:
                largest.absorb(each)
                self._sets.update(dict.fromkeys(each.values, largest))
        if self.writes(use):
            insort(largest.writes, _Write(self._conflicts.position(use[0]), use), key=_by_position)
            largest.has_shared_write |= self._is_shared_write(use)
