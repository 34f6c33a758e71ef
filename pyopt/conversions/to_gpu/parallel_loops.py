"""A nest of `scf.parallel` with a `mapping` becomes a launch.

The nest is copied into a new launch. If some part of it cannot go there, the copy is erased and the nest stays.
"""

from __future__ import annotations

from math import prod

from pyopt.analysis.aliases import Aliases
from pyopt.analysis.captures import captured_values
from pyopt.dialects import affine, arith, gpu, scf
from pyopt.dialects.arith.combiners import neutral_element
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.interfaces.effects import is_effect_free, nested_effects
from pyopt.ir.affine.expr import AffineDim, AffineSymbol
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import UNIT, ArrayAttr
from pyopt.ir.core import CloneMap, Op, Region
from pyopt.ir.declare.constraints import AnyFloat, SignlessInteger
from pyopt.ir.values import Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.listeners import Recorder
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.gpu.mapping import MAPPING

_D0, _S0, _S1 = AffineDim(0), AffineSymbol(0), AffineSymbol(1)
_ITERATION = AffineMap(1, 2, (_D0 * _S0 + _S1,))
_TRIP_COUNT = AffineMap(1, 2, ((_D0 - _S0).ceildiv(_S1),))
# MLIR leaves its mark on the launch.
_VISITED = "SCFToGPU_visited"


class _UnmappableError(Exception):
    """The nest must stay as it is."""


def _require(condition: object) -> None:
    if not condition:
        raise _UnmappableError


class _Mapper:
    def __init__(self, outer: scf.Parallel, created: Recorder) -> None:
        self.outer, self.b = outer, Builder(outer.loc, listener=created)
        self.b.before(outer)
        ones = [index_value(self.b, 1)] * 3
        self.launch = self.b.insert(gpu.Launch.build(ones, ones))
        self.launch.set_attribute(_VISITED, UNIT)
        self.b.before(self.launch.body.entry.terminator)
        self.copies: CloneMap = {}
        self.bounded: set[str] = set()
        self.aliases = Aliases(is_local=True)
        #: What has been written since the innermost loop or guard began; None before any effect.
        self.written: list[Value] | None = None
        self.has_left_scope = False

    def copy_of(self, value: Value) -> Value:
        copy: Value = self.copies.get(value, value)
        return copy

    def is_known_before(self, value: Value) -> bool:
        return bool(value.defined_by(arith.Constant)) or not (
            self.outer.body.defines(value) or self.launch.body.defines(value)
        )

    def invariant(self, value: Value) -> Value:
        """`value`, or a copy of it if it is a constant inside the nest."""
        value = self.copy_of(value)
        _require(self.is_known_before(value))
        is_inside = self.outer.body.defines(value) or self.launch.body.defines(value)
        return self.b.emit(value.op.clone()) if value.op and is_inside else value

    def static_bound(self, value: Value) -> Value | None:
        """A constant that `value` never exceeds."""
        op = value.op
        if isinstance(op, arith.Constant):
            return value
        if isinstance(op, affine.Min):
            limits = [result.constant for result in op.map.results if result.constant is not None]
            return index_value(self.b, limits[0]) if limits else None
        if isinstance(op, arith.MinSI):
            return self.static_bound(op.lhs) or self.static_bound(op.rhs)
        if isinstance(op, arith.MulI) and (lhs := self.static_bound(op.lhs)) and (rhs := self.static_bound(op.rhs)):
            factors = [constant_integer(each) or 0 for each in (lhs, rhs)]
            return index_value(self.b, prod(factors)) if (factors[0] < 0) == (factors[1] < 0) else None
        return None

    def open_axis(self, mapping: gpu.LoopMappingAttr, lower: Value, upper: Value, step: Value) -> tuple[Value, bool]:
        """Gives the induction variable, and whether what follows stands in a new loop or guard."""
        b = self.b
        if mapping.processor == "sequential":
            loop = b.insert(scf.For.build(self.copy_of(lower), self.copy_of(upper), self.copy_of(step)))
            b.at_start(loop.body.entry)
            return loop.induction_variable, True
        _require(mapping.processor not in self.bounded)
        self.bounded.add(mapping.processor)
        id = self.launch.body.arguments[gpu.PROCESSORS.index(mapping.processor)]
        variable = b.emit(affine.Apply(mapping.map.compose(_ITERATION), [id, *map(self.invariant, (step, lower))]))
        is_exact = self.is_known_before(upper)
        with b.before(self.launch):
            limit = upper if is_exact else self.static_bound(upper)
            if limit is None:
                raise _UnmappableError
            inputs = [self.invariant(value) for value in (limit, lower, step)]
            count = b.emit(affine.Apply(mapping.bound.compose(_TRIP_COUNT), inputs))
        self.launch.set_operand(gpu.PROCESSORS.index(mapping.processor), count)
        if not is_exact:
            guard = b.insert(scf.If.build(b.emit(arith.CmpI("slt", variable, self.copy_of(upper)))))
            b.at_start(guard.then_region.entry)
        return variable, not is_exact

    def copy_loop(self, loop: scf.Parallel) -> None:
        mappings = loop.attributes.get(MAPPING)
        _require(isinstance(mappings, ArrayAttr) and len(mappings.elements) == len(loop.steps) and len(loop.inits) < 2)
        assert isinstance(mappings, ArrayAttr)
        self.check_independent(loop)
        place, is_scoped = (self.b.block, self.b.following), False
        axes = zip(
            mappings.elements, loop.induction_variables, loop.lower_bounds, loop.upper_bounds, loop.steps, strict=True
        )
        for mapping, variable, *bounds in axes:
            if not isinstance(mapping, gpu.LoopMappingAttr):
                raise loop.error("expected mapping attribute for lowering to GPU")
            self.b.loc = loop.loc
            self.copies[variable], opens = self.open_axis(mapping, *bounds)
            is_scoped |= opens
            # A workgroup reduces only what each of its threads computes exactly once.
            _require(
                not loop.inits or (mapping.processor.startswith("thread") and not opens and loop is not self.outer)
            )
        self.launch.with_attributes({name: value for name, value in loop.attributes.items() if name != MAPPING})
        for op in loop.body.entry.without_terminator():
            if isinstance(op, scf.Parallel):
                self.copy_loop(op)
            else:
                self.copy_plain(op)
        if loop.inits:
            self.reduce(loop)
        if is_scoped:
            self.b.block, self.b.following = place
            self.written, self.has_left_scope = None, True

    def check_independent(self, loop: scf.Parallel) -> None:
        """Every thread repeats what stands before an inner loop, so the loop must not touch what that writes."""
        if self.written is None:
            return
        for op in loop.body.walk():
            for effect in () if op.recursive_effects else op.effects() or ():
                if effect.kind in ("read", "write"):
                    buffer = effect.value
                    _require(buffer and not any(self.aliases.may_alias(buffer, each) for each in self.written))

    def copy_plain(self, op: Op) -> None:
        self.b.clone(op, self.copies)
        if is_effect_free(op) and not op.regions:
            return
        _require(not self.has_left_scope)
        targets = [effect.value for effect in nested_effects(op) or () if effect.kind == "write"]
        self.written = [*(self.written or ()), *filter(None, targets)]

    def reduce(self, loop: scf.Parallel) -> None:
        (value,), (region,), (init,) = loop.reduce.values, loop.reduce.reductions, loop.inits
        _require(value in self.copies and (SignlessInteger | AnyFloat).accepts(value.type))
        _require(not captured_values(region))
        *steps, end = region.entry
        total = self.b.insert(gpu.AllReduce(self.copies[value], Region()))
        region.clone_into(total.body, {})
        last = total.body.entry.terminator
        Rewriter.preceding(last).replace_with(last, gpu.Yield(last.operands))
        result: Value = total.result
        if not (len(steps) == 1 and _is_neutral(init, steps[0])):
            copies: CloneMap = dict(zip(region.arguments, (self.copy_of(init), result), strict=True))
            for op in steps:
                self.b.clone(op, copies)
            result = copies[end.operands[0]]
        self.copies[loop.outputs[0]] = result


def _is_neutral(value: Value, combiner: Op) -> bool:
    constant = constant_of(value)
    is_zero_of_sum = isinstance(combiner, arith.AddF) and constant is arith.number_of(0, value.type)
    return is_zero_of_sum or (constant is not None and constant is neutral_element(combiner))


@declare_pass("convert-parallel-loops-to-gpu", title="ConvertParallelLoopToGpuPass")
def convert_parallel_loops(root: Op) -> None:
    """Turn each nest of scf.parallel that has a mapping into a launch."""
    for loop in root.find_all(scf.Parallel):
        if (
            MAPPING not in loop.attributes
            or not loop.block
            or any(isinstance(op, scf.Parallel) for op in loop.ancestors())
        ):
            continue
        created = Recorder()
        try:
            _Mapper(loop, created).copy_loop(loop)
        except _UnmappableError:
            for op in reversed([op for op in created.ops if op.block is loop.block]):
                op.erase()
        else:
            loop.erase()
