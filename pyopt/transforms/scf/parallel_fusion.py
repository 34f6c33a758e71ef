"""`--scf-parallel-loop-fusion`: neighbouring parallel loops over the same range become one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple

from pyopt.analysis.aliases import Aliases, Origin
from pyopt.dialects import memref, scf, vector
from pyopt.dialects.vector.transfers import transferred_type
from pyopt.interfaces.effects import is_effect_free
from pyopt.ir.core import Block, Op, Value, types_of
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter


@declare_pass("scf-parallel-loop-fusion", title="SCFParallelLoopFusion")
def fuse_parallel_loops(root: Op) -> None:
    """Fuse neighbouring parallel loops over the same range."""
    aliases = Aliases(is_local=True)
    for op in root.walk(post_order=True):
        for region in op.regions:
            for block in region:
                _fuse_in(block, aliases)


def _fuse_in(block: Block, aliases: Aliases) -> None:
    previous: _Loop | None = None
    for op in block:
        if isinstance(op, scf.Parallel):
            loop = None if op.find_all(scf.Parallel)[1:] else _Loop(op, _accesses(op, aliases))
            previous = _fuse(previous, loop) if previous and loop and _can_fuse(previous, loop) else loop
        elif not is_effect_free(op):
            previous = None


class _Access(NamedTuple):
    buffer: Value
    #: The same for accesses, in any loop, that touch the same elements in the same iteration. None if not known.
    place: Hashable
    writes: bool


#: An allocation in this function; the memory of its parameters and of globals; or what may be either.
_Memory = Origin | Literal["outside", "any"]
_Accesses = dict[_Memory, set[_Access]]


class _Loop(NamedTuple):
    op: scf.Parallel
    #: None if some effect is not known.
    accesses: _Accesses | None


def _accesses(loop: scf.Parallel, aliases: Aliases) -> _Accesses | None:
    found: _Accesses = {}
    for op in loop.body.walk():
        effects = op.effects()
        if effects is None and not op.recursive_effects:
            return None
        for kind, buffer in effects or ():
            if buffer is None:
                return None
            access = _Access(buffer, _place_of(op, loop), kind != "read")
            for origin in aliases.origins(buffer):
                found.setdefault(_memory_of(origin), set()).add(access)
    return found


def _place_of(op: Op, loop: scf.Parallel) -> Hashable:
    if isinstance(op, memref.Load | memref.Store):
        extent: Hashable = None
    elif isinstance(op, vector.Load | vector.Store):
        extent = (op.result if isinstance(op, vector.Load) else op.value).type
    elif isinstance(op, vector.TransferRead | vector.TransferWrite) and op.mask is None:
        extent = transferred_type(op), op.permutation_map
    else:
        return None
    dims: dict[Value, Hashable] = {variable: dim for dim, variable in enumerate(loop.induction_variables)}

    def formula(index: Value) -> Hashable:
        maker = index.op
        if maker is None or maker.regions or len(maker.results) != 1 or not is_effect_free(maker):
            return dims.get(index, index)
        return maker.name, frozenset(maker.properties.items()), *[dims.get(value, value) for value in maker.operands]

    return extent, *map(formula, op.indices)


def _memory_of(origin: Origin) -> _Memory:
    if origin.kind == "allocation":
        return origin
    return "any" if origin.kind == "unknown" else "outside"


def _overlapping(accesses: _Accesses, memory: _Memory) -> Iterator[_Access]:
    for each in accesses if memory == "any" else (memory, "any"):
        yield from accesses.get(each, ())


def _conflict(first: _Access, second: _Access) -> bool:
    """Whether the two may touch an element in different iterations, and one of them writes it."""
    is_same_place = first.place is not None and (first.buffer, first.place) == (second.buffer, second.place)
    return (first.writes or second.writes) and not is_same_place


def _can_fuse(first: _Loop, second: _Loop) -> bool:
    if first.op.ranges != second.op.ranges:
        return False
    # The fused loop stands where the second did, so nothing up to there may need the first one's results.
    for user in (user for result in first.op.results for user in result.users):
        assert second.op.block
        if (beside := second.op.block.ancestor_of(user)) and not second.op.is_before(beside):
            return False
    if first.accesses is None or second.accesses is None:
        return {} in (first.accesses, second.accesses)
    return not any(
        _conflict(earlier, later)
        for memory, accesses in second.accesses.items()
        for earlier in _overlapping(first.accesses, memory)
        for later in accesses
    )


def _fuse(first: _Loop, second: _Loop) -> _Loop:
    one, other = first.op, second.op
    r = Rewriter.preceding(other)
    inits, reduces = (*one.inits, *other.inits), (one.reduce, other.reduce)
    fused = scf.Parallel(other.lower_bounds, other.upper_bounds, other.steps, inits, types_of(inits), one.body.take())
    r.merge_blocks(other.body.entry, r.insert(fused).body.entry, fused.induction_variables)
    r.at_end(fused.body.entry)
    values = [value for reduce in reduces for value in reduce.values]
    r.insert(scf.Reduce(values, [region.take() for reduce in reduces for region in reduce.reductions]))
    for reduce in reduces:
        r.erase(reduce)
    count = len(one.outputs)
    r.replace(one, fused.outputs[:count])
    r.replace(other, fused.outputs[count:])
    if first.accesses is None or second.accesses is None:
        return _Loop(fused, None)
    for memory, accesses in second.accesses.items():
        first.accesses.setdefault(memory, set()).update(accesses)
    return _Loop(fused, first.accesses)
