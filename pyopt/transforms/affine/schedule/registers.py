"""An element that an innermost loop keeps updating becomes a value that the loop carries."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from pyopt.dialects import affine
from pyopt.dialects.affine.access import Access
from pyopt.dialects.affine.analysis.dependences import conflicts, may_be_satisfied
from pyopt.dialects.affine.analysis.loops import induction_variables, surely_runs
from pyopt.dialects.affine.analysis.touches import Memory, is_in_bounds, place_key
from pyopt.dialects.affine.compose import compose
from pyopt.ir.core import Value, types_of
from pyopt.rewrite.rewriter import Rewriter


def keep_in_registers(loop: affine.For, memory: Memory) -> None:
    places: defaultdict[Hashable, list[Access]] = defaultdict(list)
    for op in loop.body.entry:
        if isinstance(op, affine.Load | affine.Store):
            op.map, op.inputs = compose(op.map, op.inputs)
        if isinstance(op, affine.Load | affine.Store) and all(map(loop.is_defined_outside, op.inputs)):
            places[place_key(op)].append(op)
    kept = [accesses for accesses in places.values() if _can_keep(loop, accesses, memory)]
    if not kept:
        return
    r, count = Rewriter.preceding(loop), len(loop.inits)
    homes = [(accesses[0].memref, accesses[0].inputs, accesses[0].map) for accesses in kept]
    inits = [*loop.inits, *[r.emit(affine.Load.build(*home)) for home in homes]]
    new = r.insert(
        affine.For(*loop.lower_bound, *loop.upper_bound, loop.step, inits, types_of(inits), loop.body.take())
    )
    for accesses, home, output in zip(kept, homes, new.outputs[count:], strict=True):
        r.insert(affine.Store.build(output, *home))
        current: Value = new.body.entry.add_argument(output.type, new.loc)
        for access in accesses:
            if isinstance(access, affine.Store):
                current = access.value
            r.replace(access, [current] * len(access.results))
        new.body.entry.terminator.set_operands([*new.yielded, current])
    r.replace(loop, new.outputs[:count])


def _can_keep(loop: affine.For, accesses: Sequence[Access], memory: Memory) -> bool:
    """Whether it is written, and touched in no other way while the loop runs."""
    if not any(isinstance(each, affine.Store) for each in accesses):
        return False
    # Storing back what was loaded does no harm on one thread, but might on several.
    is_shared = any(isinstance(outer, affine.Parallel) for outer in loop.ancestors())
    if not (surely_runs(loop) or (is_in_bounds(accesses[0]) and not is_shared)):
        return False
    others = [touch for touch in memory.touches_in(loop) if touch.op not in accesses]
    outer = induction_variables(loop)
    pairs = conflicts(memory.touches_in(*accesses), memory, others)
    return not any(may_be_satisfied(each.pairs.where(map(each.distance, outer))) for each in pairs)
