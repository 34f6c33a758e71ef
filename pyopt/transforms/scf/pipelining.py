"""Software pipelining: one iteration of the new loop runs a different stage of several old iterations.

A prologue starts the first iterations, and an epilogue ends the last. In between, the loop carries each value from
the stage that makes it to the last that needs it.
"""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.analysis.captures import captured_values
from pyopt.dialects import arith, scf, vector
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.effects import nested_effects
from pyopt.interfaces.views import behind_views
from pyopt.ir.core import CloneMap, Op, Value
from pyopt.ir.dominance import in_block_order
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.growth import CopyBudget
from pyopt.transforms.scf.independence import warn_unless_independent
from pyopt.transforms.scf.unrolling import iterations_of

#: The stage of each op of the body, in the order in which they are to run.
Stages = Mapping[Op, int]


def stages_by_latency(loop: scf.For, interval: int, read_latency: int) -> Stages:
    """Each op starts as early as its operands allow, and a stage lasts `interval` cycles."""
    lower, upper = constant_integer(loop.lower_bound), constant_integer(loop.upper_bound)
    longest = read_latency if lower is None or upper is None else max(upper - lower - 1, 0)
    cycles: dict[Op, int] = {}

    def ready(producer: Op) -> int:
        return cycles.get(producer, 0) + min(read_latency if isinstance(producer, vector.TransferRead) else 1, longest)

    for op in loop.body.entry.without_terminator():
        cycles[op] = max([ready(value.op) for value in op.operands if value.op], default=0)
    return {op: cycles[op] // interval for op in sorted(cycles, key=lambda op: cycles[op] % interval)}


def pipeline(loop: scf.For, b: Rewriter, stages: Stages, budget: CopyBudget) -> scf.For | Declined:
    last_stage, count = max(stages.values(), default=0), iterations_of(loop)
    if count is None or count < last_stage or not stages:
        return Declined("it must have a body, and a constant number of iterations that is at least that of its stages")
    if not all(value.op in stages for value in loop.yielded):
        return Declined("it yields a value that its body does not compute")
    pipeliner = _Pipeliner(loop, b, stages)
    if not pipeliner.is_causal() or not _keeps_order_of_accesses(stages):
        return Declined("an op would run before one that it depends on")
    budget.spend(len(loop.body.walk()) * last_stage * 2, loop, "pipelining this loop")
    warn_unless_independent(loop, "pipelined")
    return pipeliner.run()


def _keeps_order_of_accesses(stages: Stages) -> bool:
    """Within one iteration, nothing passes a write to the same buffer."""
    times = {op: (stage, place) for place, (op, stage) in enumerate(stages.items())}
    earlier: list[tuple[Op, Value | None, bool]] = []
    for op in in_block_order(stages):
        effects = nested_effects(op)
        for kind, value in [("write", None)] if effects is None else effects:
            buffer, is_write = value and behind_views(value), kind != "read"
            for other, its_buffer, was_write in earlier:
                may_overlap = buffer is its_buffer or None in (buffer, its_buffer)
                if may_overlap and (is_write or was_write) and times[op] < times[other]:
                    return False
            earlier.append((op, buffer, is_write))
    return True


class _Pipeliner:
    def __init__(self, loop: scf.For, b: Rewriter, stages: Stages) -> None:
        self.loop, self.b, self.stages = loop, b, stages
        self.last_stage = max(stages.values())
        self.passed_on: dict[Value, Value] = dict(zip(loop.iter_args, loop.yielded, strict=True))
        self.inputs = {op: [*op.operands, *[v for body in op.regions for v in captured_values(body)]] for op in stages}

    def _source(self, value: Value) -> tuple[Value, int]:
        """The result that `value` is, and of how many iterations before."""
        return (self.passed_on[value], 1) if value in self.passed_on else (value, 0)

    def _age(self, value: Value, user: Op) -> int | None:
        """How many iterations of the new loop lie between making `value` and this use; None if no op makes it."""
        result, distance = self._source(value)
        return self.stages[user] + distance - self.stages[result.op] if result.op and result.op in self.stages else None

    def is_causal(self) -> bool:
        done: set[Op | None] = set()
        for op, inputs in self.inputs.items():
            for value in inputs:
                age = self._age(value, op)
                if age is not None and (age < 0 or (age == 0 and self._source(value)[0].op not in done)):
                    return False
            done.add(op)
        return True

    def _constant(self, number: int) -> Value:
        return self.b.emit(arith.Constant.of(number, self.loop.step.type))

    def _steps(self, count: Value) -> Value:
        return self.b.emit(arith.MulI(self.loop.step, count))

    def _run_stages(self, known: dict[tuple[Value, int], Value], time: int, stages: range) -> None:
        """`known` has the copy of each value for each iteration; iteration `n` runs stage `s` at time `n + s`."""
        for op, stage in self.stages.items():
            if stage in stages:
                iteration = time - stage
                mapping: CloneMap = {}
                for value in self.inputs[op]:
                    result, distance = self._source(value)
                    mapping[value] = known.get((value, iteration)) or known.get((result, iteration - distance), value)
                copy = self.b.clone(op, mapping)
                known.update({(old, iteration): new for old, new in zip(op.results, copy.results, strict=True)})

    def _carried(self) -> list[tuple[Value, int]]:
        """Each result with each age at which the new loop carries it."""
        ages: dict[Value, int] = {}
        for op, inputs in self.inputs.items():
            for value in inputs:
                if age := self._age(value, op):
                    result = self._source(value)[0]
                    ages[result] = max(age, ages.get(result, 0))
        yielded = [(value, 1) for value in self.loop.yielded]
        older = [(value, age) for value, oldest in ages.items() for age in range(oldest, 0, -1)]
        return yielded + [each for each in older if each not in yielded]

    def _iteration_of(self, value: Value, age: int) -> int:
        """The iteration whose `value` has this age at the time of the last stage of iteration 0."""
        assert value.op
        return self.last_stage - self.stages[value.op] - age

    def run(self) -> scf.For:
        loop, b, last = self.loop, self.b, self.last_stage
        b.before(loop)
        known: dict[tuple[Value, int], Value] = {}
        for argument, init in zip(loop.iter_args, loop.inits, strict=True):
            known[argument, 0] = known[self.passed_on[argument], -1] = init
        for time in range(last):
            offset = self._steps(self._constant(time))
            known[loop.induction_variable, time] = b.emit(arith.AddI(loop.lower_bound, offset))
            self._run_stages(known, time, range(time + 1))
        carried = self._carried()
        end = b.emit(arith.SubI(loop.upper_bound, self._steps(self._constant(last))))
        inits = [known[value, self._iteration_of(value, age)] for value, age in carried]
        kernel = b.insert(scf.For.build(loop.lower_bound, end, loop.step, inits, unsigned=loop.unsigned))
        with b.at_start(kernel.body.entry):
            self._fill_kernel(kernel, carried)
        # From here on, iteration 0 is the first that the kernel has left unfinished.
        pairs = zip(carried, kernel.results, strict=True)
        known = {(value, self._iteration_of(value, age)): result for (value, age), result in pairs}
        self._name_last_iterations(known)
        for time in range(last, 2 * last):
            self._run_stages(known, time, range(time - last + 1, last + 1))
        b.replace(loop, [known[value, last - 1] for value in loop.yielded])
        return kernel

    def _fill_kernel(self, kernel: scf.For, carried: list[tuple[Value, int]]) -> None:
        by_age: dict[tuple[Value, int], Value] = dict(zip(carried, kernel.iter_args, strict=True))
        for op, stage in self.stages.items():
            mapping: CloneMap = {}
            for value in self.inputs[op]:
                if value is self.loop.induction_variable:
                    ahead = self._steps(self._constant(self.last_stage - stage))
                    mapping[value] = self.b.emit(arith.AddI(kernel.induction_variable, ahead))
                elif (age := self._age(value, op)) is not None:
                    mapping[value] = by_age[self._source(value)[0], age]
            copy = self.b.clone(op, mapping)
            by_age.update({(old, 0): new for old, new in zip(op.results, copy.results, strict=True)})
        if carried:
            self.b.insert(scf.Yield([by_age[value, age - 1] for value, age in carried]))

    def _name_last_iterations(self, known: dict[tuple[Value, int], Value]) -> None:
        loop, b = self.loop, self.b
        zero, one = self._constant(0), self._constant(1)
        is_descending = b.emit(arith.CmpI("slt", loop.step, zero))
        rounding = b.emit(arith.Select(is_descending, one, self._constant(-1)))
        span = b.emit(arith.AddI(b.emit(arith.SubI(loop.upper_bound, loop.lower_bound)), loop.step))
        count = b.emit(arith.DivSI(b.emit(arith.AddI(span, rounding)), loop.step))
        number = b.emit(arith.MaxSI(zero, b.emit(arith.SubI(count, self._constant(self.last_stage)))))
        for iteration in range(self.last_stage):
            known[loop.induction_variable, iteration] = b.emit(arith.AddI(loop.lower_bound, self._steps(number)))
            number = b.emit(arith.AddI(number, one))
