"""`--convert-scf-to-cf`: structured control flow becomes branches between blocks."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, cf, scf
from pyopt.ir.attributes import to_signed
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.types import I32, I64
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.folding import fold
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.scf.loop_forms import convert_foralls_to_parallel, parallel_to_fors

Structured = scf.For | scf.While | scf.If | scf.IndexSwitch | scf.ExecuteRegion


@declare_pass("convert-scf-to-cf", title="SCFToControlFlowPass")
def convert_scf_to_cf(
    root: Op,
    *,
    allow_pattern_rollback: bool = option(True, "Accepted for mlir-opt's sake; nothing is ever rolled back"),
) -> None:
    """Lower structured control flow to branches."""
    _require_room_for_blocks(root, lambda owner: owner is root or owner.dialect != "scf")
    _lower_all(root, narrow_switches=True)


def lower_to_branches(root: Op) -> None:
    """For a pass that goes on to lower every other op with regions too, except modules."""
    _require_room_for_blocks(root, lambda owner: owner.symbol_table)
    _lower_all(root, narrow_switches=False)


def _require_room_for_blocks(root: Op, stays: Callable[[Op], bool]) -> None:
    for op in root.walk():
        owner = op.parent
        if isinstance(op, Structured | scf.ConcurrentLoop) and owner and owner.single_block and stays(owner):
            error = op.error(f"cannot become branches inside '{owner.name}', which holds only one block")
            if owner.symbol_table:
                raise error.hint("put it in a function")
            if owner.dialect == "affine":
                raise error.hint("run --lower-affine first")
            raise error.hint(f"lower '{owner.name}' first, or wrap its body in a function", owner.loc)


def _lower_all(root: Op, *, narrow_switches: bool) -> None:
    """With `narrow_switches`, a switch whose cases fit in 32 bits looks at just those bits, as in MLIR."""
    convert_foralls_to_parallel(root)
    for parallel in root.find_all(scf.Parallel):
        parallel_to_fors(parallel)
    # From the last to the first, so that splitting a block moves no op twice.
    for op in reversed(root.walk()):
        if isinstance(op, Structured):
            _Lowering(op).lower(op, narrow_switches)


class _Lowering(Rewriter):
    """Cuts the block of an op in two. The op's regions go between the `start` and the `rest`."""

    def __init__(self, op: Op) -> None:
        super().__init__(op.loc)
        assert op.block and op.region
        self.start, self.region = op.block, op.region
        self.rest = self.split_block(op)
        #: The attributes of a loop that LLVM expects on its back edge.
        self.loop_attributes = {
            name: value
            for name, value in op.attributes.items()
            if isinstance(value, DialectAttribute) and value.name.startswith("llvm.")
        }

    def lower(self, op: Structured, narrow_switches: bool) -> None:
        results: Sequence[Value]
        if isinstance(op, scf.For):
            results = self.for_loop(op)
        elif isinstance(op, scf.While):
            results = self.while_loop(op)
        elif isinstance(op, scf.If):
            results = self.conditional(op)
        else:
            results = [self.rest.add_argument(result.type, op.loc) for result in op.results]
            if isinstance(op, scf.IndexSwitch):
                self.switch(op, narrow_switches)
            else:
                self.end(self.start, cf.Br(self.inline(op.body, self.rest)))
        self.replace(op, results)

    def end(self, block: Block, branch: Op) -> Op:
        self.at_end(block)
        return self.insert(branch)

    def inline(self, region: Region, exit: Block) -> Block:
        """Put `region` before `exit`, to which its yields now branch. Gives where to go to run it."""
        entry = region.first or exit
        for block in region:
            self.region.insert(block, exit)
            if isinstance(last := block.last, scf.Yield):
                self.before(last)
                self.replace_with(last, cf.Br(exit, last.values))
        return entry

    def for_loop(self, op: scf.For) -> Sequence[Value]:
        header, variable, carried = op.body.entry, op.induction_variable, op.iter_args
        assert header.first
        body = self.split_block(header.first)
        last = _last_op(op.body)
        self.inline_region(op.body, self.region, self.rest)
        self.before(last)
        stepped = self.emit(arith.AddI(variable, op.step))
        self.replace_with(last, cf.Br(header, (stepped, *last.operands)).with_attributes(self.loop_attributes))
        self.end(self.start, cf.Br(header, (op.lower_bound, *op.inits)))
        self.at_end(header)
        inside = self.emit(arith.CmpI("ult" if op.unsigned else "slt", variable, op.upper_bound))
        self.insert(cf.CondBr(inside, body, (), self.rest, ()))
        return carried

    def while_loop(self, op: scf.While) -> Sequence[Value]:
        before, after, condition, last = op.before.entry, op.after.entry, _last_op(op.before), _last_op(op.after)
        assert isinstance(condition, scf.Condition)
        results = condition.arguments
        self.inline_region(op.before, self.region, self.rest)
        self.end(self.start, cf.Br(before, op.inits))
        only_forwards = after.first is last and list(last.operands) == after.arguments
        test = cf.CondBr(condition.condition, before if only_forwards else after, results, self.rest, ())
        self.before(condition)
        latch: Op = self.replace_with(condition, test)
        if not only_forwards:
            self.inline_region(op.after, self.region, self.rest)
            self.before(last)
            latch = self.replace_with(last, cf.Br(before, last.operands))
        latch.with_attributes(self.loop_attributes)
        return results

    def conditional(self, op: scf.If) -> Sequence[Value]:
        while fold(op):
            pass
        join = self.rest
        if op.outputs:
            join = self.add_block(self.region, types_of(op.outputs), self.rest)
            self.insert(cf.Br(self.rest))
        then, otherwise = self.inline(op.then_region, join), self.inline(op.else_region, join)
        self.end(self.start, cf.CondBr(op.condition, then, (), otherwise, ()))
        return join.arguments

    def switch(self, op: scf.IndexSwitch, narrow: bool) -> None:
        cases = [self.inline(region, self.rest) for region in op.case_regions]
        default = self.inline(op.default_region, self.rest)
        self.at_end(self.start)
        narrow &= all(value == to_signed(value, 32) for value in op.cases)
        flag = self.emit(arith.IndexCast(op.selector, I32 if narrow else I64))
        self.insert(cf.Switch(flag, default, (), cf.case_values_attribute(op.cases, flag), cases, [()] * len(cases)))


def _last_op(region: Region) -> Op:
    """The terminator that a region of one block had, now that the ops inside it have become more blocks."""
    assert region.last
    return region.last.terminator
