"""`--affine-scalrep`: a load takes the value that was last stored or loaded there, and an overwritten store goes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator

from pyopt.analysis.aliases import Aliases
from pyopt.dialects.affine.access import Access, Read, Write
from pyopt.dialects.affine.analysis.dependences import Dependence
from pyopt.dialects.affine.analysis.loops import analysis_scope, induction_variables
from pyopt.dialects.affine.analysis.touches import Memory, Touch, moved_value, place_key
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.dominance import Dominance
from pyopt.passes.declaration import declare_pass


@declare_pass("affine-scalrep", title="AffineScalarReplacement", anchor="func.func")
def replace_scalars(root: Op) -> None:
    """Forward affine stores to loads, and remove repeated loads and overwritten stores."""
    replacer = _Replacer(root)
    forwarded = replacer.forward_stores()
    replacer.remove_overwritten_stores()
    for memref in forwarded:
        _erase_if_never_read(memref)
    replacer.merge_loads()


class _Replacer:
    def __init__(self, root: Op) -> None:
        self.root, self.dominance = root, Dominance()
        self.memory = Memory(Aliases(is_local=True))
        self._touches: dict[Access, Touch] = {}

    def _touch(self, access: Access) -> Touch:
        if access not in self._touches:
            (self._touches[access],) = self.memory.touches_in(access)
        return self._touches[access]

    def _places(self) -> list[list[Access]]:
        """The accesses to each place with each type of value, in the order of the text."""
        self._touches.clear()
        places: defaultdict[Hashable, list[Access]] = defaultdict(list)
        for access in self.root.find_all(Access):
            places[place_key(access), moved_value(access).type].append(access)
        return list(places.values())

    def _last_before(self, load: Access, candidates: list[Access]) -> Access | None:
        """The nearest of `candidates` that has surely run, if nothing may have been written over it since."""
        above = (each for each in reversed(candidates) if self.dominance.properly_dominates(each, load))
        earlier = next(above, None)
        return earlier if earlier and not self._is_crossed(earlier, load, by_write=True) else None

    def forward_stores(self) -> list[Value]:
        """Gives the memrefs that lost a load."""
        forwarded: list[tuple[Access, Access]] = []
        for accesses in self._places():
            stores: list[Access] = []
            for access in accesses:
                if isinstance(access, Write):
                    stores.append(access)
                elif (store := self._last_before(access, stores)) and self._reaches(store, access):
                    forwarded.append((access, store))
        memrefs = list(dict.fromkeys([load.memref for load, _ in forwarded]))
        _replace_loads(forwarded)
        return memrefs

    def _reaches(self, store: Access, load: Access) -> bool:
        if analysis_scope(store) is not analysis_scope(load) or not (store.block and store.block.ancestor_of(load)):
            return False
        dependence = Dependence(self._touch(store), self._touch(load), self.memory)
        return dependence.is_exact and bool(dependence.at_depth(len(dependence.common) + 1))

    def remove_overwritten_stores(self) -> None:
        dead = []
        for accesses in self._places():
            last: dict[Block | None, Access] = {}
            for store in [access for access in accesses if isinstance(access, Write)]:
                if (earlier := last.get(store.block)) and not self._is_crossed(earlier, store, by_write=False):
                    dead.append(earlier)
                last[store.block] = store
        for op in dead:
            op.erase()

    def merge_loads(self) -> None:
        repeated: list[tuple[Access, Access]] = []
        for accesses in self._places():
            loads: list[Access] = []
            for load in [access for access in accesses if isinstance(access, Read)]:
                if earlier := self._last_before(load, loads):
                    repeated.append((load, earlier))
                loads.append(load)
        _replace_loads(repeated[::-1])

    def _is_crossed(self, start: Access, end: Access, *, by_write: bool) -> bool:
        """Whether an op on a way from `start` to `end` may write, or else read, what `end` touches."""
        variables = zip(induction_variables(start), induction_variables(end), strict=False)
        outer_count = sum(one is other for one, other in variables)
        pending = list(_ops_between(start, end))
        while pending:
            op = pending.pop()
            effects = op.effects()
            if effects is None and not op.recursive_effects:
                return True
            if op.recursive_effects:
                pending += [inner for region in op.regions for block in region for inner in block]
            for kind, memref in effects or ():
                if kind != ("write" if by_write else "read") or (
                    memref and not self.memory.may_alias(memref, end.memref)
                ):
                    continue
                if not (isinstance(op, Access) and analysis_scope(op) is analysis_scope(end) is analysis_scope(start)):
                    return True
                if any(Dependence(self._touch(op), self._touch(end), self.memory).ordered(outer_count)):
                    return True
        return False


def _ops_between(start: Op, end: Op) -> Iterator[Op]:
    """All that may run after `start` and before `end`, which it dominates. An op around `end` counts whole."""
    outermost = next(op for op in (end, *end.ancestors()) if op.region is start.region)
    if outermost is not end:
        yield outermost
    firsts, seen = [start.next], set[Block]()
    for op in firsts:
        while op and op is not outermost:
            yield op
            firsts += [block.first for block in op.successors if block not in seen]
            seen.update(op.successors)
            op = op.next
        # Control may come round to `end` again without passing `start`.
        if op and op.block is not start.block:
            firsts.append(op.next)


def _replace_loads(pairs: list[tuple[Access, Access]]) -> None:
    for load, source in pairs:
        load.results[0].replace_all_uses_with(moved_value(source))
    for load, _ in pairs:
        load.erase()


def _erase_if_never_read(memref: Value) -> None:
    def only_does(op: Op, kind: str) -> bool:
        return list(op.effects() or ()) == [(kind, memref)]

    def only_fills(op: Op) -> bool:
        return isinstance(op, Write) and op.value is not memref

    if (
        memref.op
        and only_does(memref.op, "allocate")
        and all(only_fills(op) or only_does(op, "free") for op in memref.users)
    ):
        for op in (*memref.users, memref.op):
            op.erase()
