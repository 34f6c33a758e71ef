"""Whether a write in place would change what a read sees."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from operator import attrgetter

from pyopt.dialects import bufferization, linalg, scf, tensor
from pyopt.interfaces.casts import CastLike
from pyopt.interfaces.control_flow import LoopLike, RegionBranch
from pyopt.ir.core import Block, Op, Region, Use, Value
from pyopt.ir.dominance import Dominance
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType
from pyopt.ir.values import owner_of
from pyopt.transforms.bufferize.model import Alias, operand_at, tensor_positions
from pyopt.transforms.bufferize.queries import Queries

_REPEATING = (LoopLike, linalg.StructuredOp, tensor.Computed)
#: In a region of up to this many blocks, every read is compared with every write, which gives MLIR's cautious answers.
_FEW_BLOCKS = 64


def _region_of(value: Value) -> Region | None:
    return value.block.region if value.block else None


def _holds(region: Region | None, op: Op) -> bool:
    return region is not None and region.contains(op.region)


def _block_in(region: Region | None, op: Op) -> Block | None:
    """The block of `region` that holds `op`, at any depth."""
    return next((each.block for each in (op, *op.ancestors()) if each.region is region), None)


def _flood(start: Block, barrier: Block | None, step: Callable[[Block], Sequence[Block]]) -> Iterator[Block]:
    """The blocks at one `step` or more from `start`. The search finds `barrier`, but does not go on from it."""
    pending, seen = [start], set()
    while pending:
        for block in step(pending.pop()):
            if block not in seen:
                seen.add(block)
                pending += [block] * (block is not barrier)
                yield block


def _blocks_leading_to(target: Block, avoiding: Block | None) -> Iterator[Block]:
    return iter(()) if target is avoiding else _flood(target, avoiding, attrgetter("predecessors"))


def _reaches(source: Block, target: Block, avoiding: Block | None) -> bool:
    """Whether a path leads there that does not enter `avoiding`. Either search decides, so the shorter one does."""
    searches = _blocks_leading_to(target, avoiding), _flood(source, avoiding, attrgetter("successors"))
    return any(earlier is source or later is target for earlier, later in zip(*searches, strict=False))


def _live_range(definition: Value, reader: Op) -> list[Block] | None:
    """In a region of many blocks, the few that lie on the way from `definition` to `reader`; or else None."""
    region = _region_of(definition)
    if region is None or next(islice(region, _FEW_BLOCKS, None), None) is None:
        return None
    if (block := _block_in(region, reader)) is None:
        return None
    blocks = [block, *islice(_blocks_leading_to(block, definition.block), _FEW_BLOCKS)]
    return blocks if len(blocks) <= _FEW_BLOCKS else None


def _are_exclusive(first: Op, second: Op) -> bool:
    """Whether they stand in different branches of one op, of which only one runs."""
    inner = first
    for outer in first.ancestors():
        if outer.contains(second):
            is_choice = isinstance(outer, RegionBranch) and not isinstance(outer, LoopLike) and outer is not second
            return is_choice and inner.region is not None and not inner.region.contains(second.region)
        inner = outer
    return False


def _readers(op: Op) -> list[Op]:
    """The op, and if it gives its tensor away as a buffer, all that use that buffer or a view of it."""
    readers = [op]
    if isinstance(op, bufferization.ToBuffer):
        seen: set[Op] = {op}
        for reader in readers:
            buffers = [result for result in reader.results if isinstance(result.type, MemRefType | UnrankedMemRefType)]
            for user in (user for buffer in buffers for user in buffer.users if user not in seen):
                seen.add(user)
                readers.append(user)
    return readers


class Conflicts:
    def __init__(self, queries: Queries) -> None:
        self.q = queries
        self._dominance = Dominance()
        #: For each op, the position of the first op inside it, and its own, which follows theirs.
        self._spans: dict[Op, tuple[int, int]] = {}

    def number(self, root: Op) -> None:
        self._spans = {}
        for position, op in enumerate(root.walk(post_order=True)):
            inner = [block.first for region in op.regions for block in region if block.first]
            self._spans[op] = self._spans[inner[0]][0] if inner else position, position

    def position(self, op: Op) -> int:
        return self._spans[op][1]

    def reaches(self, read: Use) -> list[tuple[int, int]]:
        """The ranges of positions in one of which any write must stand that disturbs `read`."""
        first, last = self._reach(read)
        # A loop writes the buffers that it carries all along, between any two ops inside it.
        loops = [self.position(op) for op in read[0].ancestors() if op in self._spans and tensor_positions(op)]
        return [(first, last), *[(position, position) for position in loops if position > last]]

    def _reach(self, read: Use) -> tuple[int, int]:
        readers = _readers(read[0])
        spans = [self._spans[reader] for reader in readers]
        for reader, definition in product(readers, self.q.definitions(operand_at(read))):
            if blocks := _live_range(definition, reader):
                spans += [self._spans[op] for block in blocks for op in (block.first, block.last) if op]
                continue
            owner = owner_of(definition)
            first = next(op for op in (owner, *owner.ancestors()) if op.contains(reader) or _holds(op.region, reader))
            if first.parent and first.region and not first.region.has_one_block and not first.contains(reader):
                first = first.parent
            last = next(op for op in (reader, *reader.ancestors()) if op.region is first.region)
            spans += self._spans[first], self._spans[last]
        return min(start for start, _ in spans), max(end for _, end in spans)

    def _repeats(self, region: Region) -> bool:
        op = region.op
        return self._is_parallel(region) if isinstance(op, scf.Forall) else isinstance(op, _REPEATING)

    def _is_parallel(self, region: Region) -> bool:
        model = self.q.model(region.op) if region.op else None
        return model.is_parallel(region) if model else False

    def _parallel_region(self, region: Region | None) -> Region | None:
        while region and not self._is_parallel(region):
            region = region.parent
        return region

    def is_shared_between_threads(self, write: Use) -> bool:
        """Whether concurrent iterations would all write a buffer from outside their loop."""
        own = self._parallel_region(write[0].region)
        if own is None:
            return False
        sources: list[Value] = []

        def is_source(value: Value) -> bool:
            if self.q.defines_contents(value) or not self.q.origins(value):
                sources.append(value)
            return value in sources

        self.q.trace_back(operand_at(write), is_source)
        return any(self._parallel_region(_region_of(value)) is not own for value in sources)

    def _happens_before(self, first: Op, second: Op) -> bool:
        if first.block is second.block:
            return first.is_before(second)
        for op in (first, *first.ancestors()):
            if op.contains(second):
                return False
            if self._dominance.properly_dominates(op, second):
                return True
        return False

    def _may_come_around(self, reader: Op, writer: Op, definition: Value) -> bool:
        """Whether a loop may run the write and then the read again, without passing the definition."""
        home, region = _region_of(definition), reader.region
        while region and region.op and region is not home:
            if self._repeats(region) and not region.defines(definition) and region.op.contains(writer):
                return True
            region = region.parent
        for op in (reader, *reader.ancestors()):
            if op.block and op.region and not op.region.has_one_block:
                source = _block_in(op.region, writer)
                if source and _reaches(source, op.block, definition.block):
                    return True
        return False

    def disturbed_definition(self, read: Use, write: Use) -> Value | None:
        """A definition that `read` should see, such that `write` may fall between the two."""
        (reader, _), (writer, _) = read, write
        definitions = self.q.definitions(operand_at(read))
        is_ordered = not any(self._may_come_around(reader, writer, definition) for definition in definitions)
        are_over = (self._happens_before(each, writer) or _are_exclusive(each, writer) for each in _readers(reader))
        if is_ordered and (read == write or all(are_over)):
            return None
        disturbed = next((each for each in definitions if self._may_overwrite(write, each, reader)), None)
        if disturbed is None or (is_ordered and reader is writer and self._is_elementwise_update(read, write)):
            return None
        return None if self._concern_other_parts(read, write) else disturbed

    def _may_overwrite(self, write: Use, definition: Value, reader: Op) -> bool:
        writer, origin = write[0], definition.op
        if origin and (self._happens_before(writer, origin) or (origin is not writer and origin.contains(writer))):
            return False
        if origin is None and not self._may_follow_argument(writer, definition, reader):
            return False
        return [alias.value for alias in self.q.aliases(write)] != [definition]

    def _may_follow_argument(self, writer: Op, argument: Value, reader: Op) -> bool:
        """Whether `writer` may run after the block of `argument` is entered, on the way to `reader`."""
        if not self._dominance.is_available(argument, writer):
            return False
        source, target = (_block_in(_region_of(argument), op) for op in (writer, reader))
        return source is None or target is None or source is target or _reaches(source, target, argument.block)

    def _is_elementwise_update(self, read: Use, write: Use) -> bool:
        model = self.q.model(read[0])
        if model is None or not model.is_elementwise((read[1], write[1])):
            return False

        def keeps_places(alias: Alias) -> bool:
            same_type = operand_at(alias.use).type is alias.value.type
            return alias.is_equivalent and (same_type or isinstance(alias.value.op, CastLike))

        def comes_from(later: Value, earlier: Value) -> bool:
            start = self._spans[owner_of(earlier)][0]

            def may_lead_there(alias: Alias) -> bool:
                return keeps_places(alias) and self.position(alias.use[0]) >= start

            return bool(self.q.trace_back(later, lambda value: value is earlier, may_lead_there)[0])

        return comes_from(operand_at(read), operand_at(write)) or comes_from(operand_at(write), operand_at(read))

    def _concern_other_parts(self, read: Use, write: Use) -> bool:
        """Updating a slice and putting it back where it came from disturbs neither the slice nor the rest."""
        (reader, read_position), (writer, write_position) = read, write
        if read_position == 1 and self._is_part_replaced_by(reader, operand_at(write)):
            return True
        model = self.q.model(writer)
        inserted = model.inserted_operand() if model else None
        if inserted is None or write_position != 1 or operand_at(read) is not writer.operands[inserted]:
            return False
        return self._is_part_replaced_by(writer, operand_at(read))

    def _is_part_replaced_by(self, op: Op, value: Value) -> bool:
        model = self.q.model(op)
        if model is None or model.inserted_operand() is None:
            return False
        is_part = model.is_inserted_part
        found, is_complete = self.q.trace_back(value, lambda each: is_part(each) or each is operand_at((op, 1)))
        return is_complete and all(map(is_part, found))
