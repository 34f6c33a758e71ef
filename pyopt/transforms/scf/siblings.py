"""Fuses two loops of one block that have the same range and do not depend on each other."""

from __future__ import annotations

from pyopt.dialects import scf
from pyopt.ir.core import CloneMap, Op
from pyopt.rewrite.rewriter import Rewriter


def have_same_range(first: Op, second: Op) -> bool:
    if isinstance(first, scf.For) and isinstance(second, scf.For):
        return first.ranges == second.ranges and first.unsigned == second.unsigned
    if isinstance(first, scf.Forall) and isinstance(second, scf.Forall):
        return list(first.ranges) == list(second.ranges) and first.mapping == second.mapping
    return False


def fuse_siblings(first: scf.For | scf.Forall, second: scf.For | scf.Forall, b: Rewriter) -> scf.For | scf.Forall:
    """The new loop stands where `second` did, and has the values and the body of `first` in front."""
    b.after(second)
    inits = [*first.inits, *second.inits]
    fused: scf.For | scf.Forall
    if isinstance(second, scf.For):
        fused = scf.For.build(second.lower_bound, second.upper_bound, second.step, inits, unsigned=second.unsigned)
    else:
        fused = scf.Forall.build(second.ranges, inits, second.mapping)
    b.insert(fused)
    mapping: CloneMap = dict(zip([*first.iter_args, *second.iter_args], fused.iter_args, strict=True))
    b.at_start(fused.body.entry)
    for loop in (first, second):
        mapping.update(zip(loop.induction_variables, fused.induction_variables, strict=True))
        for op in loop.body.entry.without_terminator():
            b.clone(op, mapping)
    if isinstance(fused, scf.Forall):
        b.at_end(fused.in_parallel.body.entry)
        for loop in (first, second):
            for op in loop.body.entry.terminator.regions[0].entry:
                b.clone(op, mapping)
    elif inits:
        b.insert(scf.Yield([mapping.get(value, value) for value in (*first.yielded, *second.yielded)]))
    count = len(first.results)
    b.replace(first, fused.results[:count])
    b.replace(second, fused.results[count:])
    return fused
