"""The ops of scf and cf. A tensor that flows along an edge becomes a buffer of one type on all edges."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import bufferization, cf, scf
from pyopt.dialects.bufferization.buffers import cast_buffer
from pyopt.interfaces.attached import implements
from pyopt.interfaces.branches import Branch, branch_edges, incoming_operands
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.interfaces.destination import is_tensor
from pyopt.interfaces.mixed import known_integer
from pyopt.ir.core import Block, BlockArgument, Op, OpResult, OpT, Region, Use, Value
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.values import owner_of
from pyopt.transforms.bufferize.model import Alias, Model, TypeSearch, operand_at, tensor_positions, tensors_defined_by
from pyopt.transforms.bufferize.queries import Queries
from pyopt.transforms.bufferize.rewriting import Bufferizer

_NOT_EQUIVALENT = "is not equivalent to the corresponding iter bbArg"


def _pass_buffer(use: Use, receiver: Value, b: Bufferizer) -> None:
    """Let an operand be the buffer that `receiver` takes."""
    use[0].set_operand(use[1], cast_buffer(b, b.buffer(operand_at(use)), b.buffer_type(receiver)))


def _retype_all(op: Op, b: Bufferizer) -> None:
    types = {value: b.buffer_type(value) for value in tensors_defined_by(op)}
    # The stand-in of each argument goes to the start of its block, so the last one must come first.
    for value in sorted(types, key=lambda value: -value.index if isinstance(value, BlockArgument) else 0):
        b.retype(value, types[value])


@implements(cf.Br, cf.CondBr, cf.Switch)
class _Branch(Model[Branch]):
    """The op around it converts its operands, with the arguments of the blocks."""

    def reads(self, position: int, q: Queries) -> bool:
        return False

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        return [
            Alias(use, argument, is_definite=False)
            for use, argument in branch_edges(self.subject)
            if use[1] == position
        ]


class WithBranches(Model[OpT]):
    """For an op whose region may have several blocks."""

    allows_branches = True

    def origins(self, value: Value, q: Queries) -> Sequence[Alias]:
        assert isinstance(value, BlockArgument)
        return [Alias(use, value, is_definite=False) for use in incoming_operands(value)]

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        assert isinstance(value, BlockArgument)
        types = []
        for source in map(operand_at, incoming_operands(value)):
            if not b.searching[source]:
                types.append((yield source))
        if not types:
            return b.unknown_type(value)
        return b.common_type(
            types, lambda: self.subject.error("incoming operands of block argument have inconsistent memory spaces")
        )

    def bufferize_blocks(self, region: Region, b: Bufferizer) -> None:
        for block in region:
            arguments = [argument for argument in block.arguments if is_tensor(argument.type)]
            for argument, type in [(argument, b.buffer_type(argument)) for argument in arguments]:
                b.retype(argument, type)
                for use in incoming_operands(argument):
                    b.before(use[0])
                    _pass_buffer(use, argument, b)


@implements(scf.Yield, scf.Condition)
class _Exit(Model[Op]):
    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        parent = op.parent
        if isinstance(parent, scf.For | scf.While) or parent is None:
            return ()
        return [Alias((op, position), parent.results[position], is_definite=isinstance(parent, scf.ExecuteRegion))]

    def must_be_in_place(self, position: int, q: Queries) -> bool:
        return True

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        assert isinstance(op.parent, RegionBranch)
        edge = op.parent.edges_from(op)[0]
        for position in tensor_positions(op):
            _pass_buffer((op, position), edge.inputs[position - edge.first_operand], b)


@implements(scf.If, scf.IndexSwitch, scf.ExecuteRegion)
class _Choice(WithBranches[RegionBranch]):
    def origins(self, value: Value, q: Queries) -> Sequence[Alias]:
        if not isinstance(value, OpResult):
            return super().origins(value, q)
        exits = self.subject.exits()
        return [Alias((exit, value.index), value, is_definite=len(exits) == 1) for exit in exits]

    def is_writable(self, value: Value, q: Queries) -> bool:
        return True

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        if not isinstance(value, OpResult):
            return (yield from super().buffer_type(value, b))
        types = []
        for exit in op.exits():
            types.append((yield exit.operands[value.index]))
        if not types:
            return b.unknown_type(value)
        return b.common_type(types, lambda: op.plain_error("inconsistent memory space on then/else branches"))

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        for result in op.results:
            b.retype(result, b.buffer_type(result))
        for region in op.regions:
            self.bufferize_blocks(region, b)


class _Loop(Model[OpT]):
    """The loop owns the buffers that it starts with, and each result is that buffer or one made inside."""

    def writes(self, position: int, q: Queries) -> bool:
        return True

    def is_writable(self, value: Value, q: Queries) -> bool:
        return True

    def carried_type(self, argument: Value, init: Value, yielded: Value, b: Bufferizer) -> TypeSearch:
        types = [(yield init)]
        # What is yielded may come from the argument itself, which then counts as having the type that it starts with.
        if b.searching[argument] < 2:
            types.append((yield yielded))
        return b.common_type(
            types, lambda: self.subject.error("init_arg and yielded value bufferize to inconsistent memory spaces")
        )

    def copy_unless_own(self, terminator: Op, own: Sequence[Sequence[Value]], b: Bufferizer) -> None:
        """Copy each yielded tensor that may be read-only, or share a buffer with anything else that lives on.

        `own` lists, for each operand, the region arguments whose buffer it may keep.
        """
        region, q = terminator.region, b.queries
        assert region
        b.before(terminator)
        kept: set[Value] = set()
        for position in tensor_positions(terminator):
            value = terminator.operands[position]
            aliases = [alias for alias in q.aliases_of(value) or () if alias not in own[position]]
            is_foreign = any(alias in region.arguments or not region.defines(alias) for alias in aliases)
            is_read_only = any(owner_of(alias).registered and not q.is_writable(alias) for alias in aliases)
            if is_foreign or is_read_only or not kept.isdisjoint(q.aliases_of(value) or ()):
                terminator.set_operand(position, b.allocate_like(value, copy=True))
            else:
                kept.add(value)

    def pass_inits(self, arguments: Sequence[Value], b: Bufferizer) -> None:
        op = self.subject
        for position, argument in enumerate(arguments, len(op.operands) - len(arguments)):
            if is_tensor(argument.type):
                _pass_buffer((op, position), argument, b)
        _retype_all(op, b)


def _may_not_run(op: scf.For) -> bool:
    lower, upper = known_integer(op.lower_bound), known_integer(op.upper_bound)
    return lower is None or upper is None or upper <= lower or (op.unsigned and lower < 0)


@implements(scf.For)
class _For(_Loop[scf.For]):
    @staticmethod
    def _slot(op: scf.For, position: int) -> int:
        return position - len(op.operands) + len(op.results)

    def reads(self, position: int, q: Queries) -> bool:
        op = self.subject
        return _may_not_run(op) or q.is_read(op.iter_args[self._slot(op, position)])

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        slot = self._slot(op, position)
        is_kept = q.are_equivalent(op.iter_args[slot], op.yielded[slot])
        return [Alias((op, position), op.results[slot], is_kept, is_kept)]

    def objection(self, q: Queries) -> CompileError | None:
        op = self.subject
        return _not_carried(op.body.entry, op.iter_args, op.yielded, "Yield operand", q)

    def insert_copies(self, b: Bufferizer) -> None:
        op = self.subject
        b.copy_operands(op)
        self.copy_unless_own(op.body.entry.terminator, [[argument] for argument in op.iter_args], b)

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        if isinstance(value, OpResult):
            return (yield op.iter_args[value.index])
        slot = op.iter_args.index(value)
        return (yield from self.carried_type(value, op.inits[slot], op.yielded[slot], b))

    def bufferize(self, b: Bufferizer) -> None:
        self.pass_inits(self.subject.iter_args, b)


def _keeps(arguments: Sequence[Value], passed: Sequence[Value], slot: int, q: Queries) -> bool:
    return slot < min(len(arguments), len(passed)) and q.are_equivalent(arguments[slot], passed[slot])


def _not_carried(
    block: Block, arguments: Sequence[Value], passed: Sequence[Value], noun: str, q: Queries
) -> CompileError | None:
    for slot, value in enumerate(passed):
        if is_tensor(value.type) and not (
            q.options.allow_return_allocs_from_loops or _keeps(arguments, passed, slot, q)
        ):
            error = block.terminator.plain_error(f"{noun} #{slot} {_NOT_EQUIVALENT}")
            return error.hint("the option allow-return-allocs-from-loops lets a loop pass on new buffers")
    return None


@implements(scf.While)
class _While(_Loop[scf.While]):
    @staticmethod
    def _keeps(op: scf.While, slot: int, q: Queries) -> bool:
        halves = (op.before.arguments, op.condition.arguments), (op.after.arguments, op.yielded)
        return all(_keeps(arguments, passed, slot, q) for arguments, passed in halves)

    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        if position >= len(op.results) or op.results[position].type is not op.inits[position].type:
            return ()
        is_kept = self._keeps(op, position, q)
        return [Alias((op, position), op.results[position], is_kept, is_kept)]

    def objection(self, q: Queries) -> CompileError | None:
        op = self.subject
        in_condition = _not_carried(op.before.entry, op.before.arguments, op.condition.arguments, "Condition arg", q)
        return in_condition or _not_carried(op.after.entry, op.after.arguments, op.yielded, "Yield operand", q)

    def insert_copies(self, b: Bufferizer) -> None:
        op = self.subject
        b.copy_operands(op)
        if b.queries.options.copy_before_write:
            return
        condition = op.condition
        b.before(condition)
        for position in tensor_positions(condition):
            if not self._keeps(op, position - 1, b.queries):
                condition.set_operand(position, b.allocate_like(condition.operands[position], copy=True))
        # The arguments of the second region are distinct buffers by now, so they may go round in any order.
        self.copy_unless_own(op.after.entry.terminator, [op.after.arguments] * len(op.inits), b)

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        assert isinstance(value, OpResult | BlockArgument)
        if value.block is not op.before.entry:
            return (yield op.condition.arguments[value.index])
        return (yield from self.carried_type(value, op.inits[value.index], op.yielded[value.index], b))

    def bufferize(self, b: Bufferizer) -> None:
        self.pass_inits(self.subject.before.arguments, b)


@implements(scf.Forall)
class _Forall(_Loop[scf.Forall]):
    def aliases(self, position: int, q: Queries) -> Sequence[Alias]:
        op = self.subject
        return [Alias((op, position), op.results[position - len(op.operands)])]

    def is_parallel(self, region: Region) -> bool:
        for lower, upper, step in [map(known_integer, each) for each in self.subject.ranges]:
            if lower is None or upper is None or step is None or lower + step < upper:
                return True
        return False

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        op = self.subject
        return (yield op.inits[value.index if isinstance(value, OpResult) else op.iter_args.index(value)])

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        buffers = [b.buffer(value) for value in op.inits]
        with b.at_start(op.body.entry):
            for argument, buffer in zip(op.iter_args, buffers, strict=True):
                b.replace_uses(argument, b.emit(bufferization.ToTensor(buffer, argument.type)))
        op.body.entry.set_arguments(op.induction_variables)
        b.insert(scf.Forall.build(op.ranges, (), op.mapping, op.body.take()).with_attributes(op.attributes))
        b.replace_by_buffers(op, buffers)


@implements(scf.Parallel)
class _Parallel(Model[scf.Parallel]):
    def is_parallel(self, region: Region) -> bool:
        return True
