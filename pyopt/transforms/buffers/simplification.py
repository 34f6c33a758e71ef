"""`--buffer-deallocation-simplification`: settles at compile time which buffers of a dealloc are the same."""

from __future__ import annotations

from pyopt.analysis.buffer_flow import BufferFlow, BufferList
from pyopt.dialects import arith, bufferization
from pyopt.dialects.bufferization.rewrites import set_claims
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Op, Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet, canonical_patterns_of
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.buffers.deallocation import boolean


@declare_pass("buffer-deallocation-simplification", title="BufferDeallocationSimplificationPass")
def simplify_deallocations(root: Op) -> None:
    """Remove from bufferization.dealloc the comparisons whose outcome is known."""
    rules = _Simplifier(BufferFlow(root))
    patterns = PatternSet(canonical_patterns_of(bufferization.Dealloc))
    for pattern in (rules.spare_retained, rules.retain_only_aliases, rules.split, rules.spare_surely_owned):
        patterns(bufferization.Dealloc)(pattern)
    # Merging blocks would make buffers flow in ways that the analysis has not seen.
    apply_greedily(root, patterns, region_simplify="normal")


def _widen(flag: Value, condition: Value, rewriter: Rewriter) -> None:
    either = rewriter.insert(arith.OrI(flag, condition))
    rewriter.replace_uses(flag, either.result, lambda user, _: user is not either)


class _Simplifier:
    def __init__(self, flow: BufferFlow) -> None:
        self.flow = flow

    def _verdicts(self, op: bufferization.Dealloc, retained: BufferList, buffer: Value) -> dict[int, bool | None]:
        """By their positions, whether the retained values are `buffer`. Some that are not are left out."""
        positions = sorted(set(retained.candidates(buffer)))
        return {position: self.flow.same_allocation(op.retained[position], buffer) for position in positions}

    def spare_retained(self, op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
        """r = dealloc(x if c, retain x)  ->  r = dealloc(retain x) | c"""
        if not op.retained or len(set(op.retained)) != len(op.retained):
            return False
        retained, claims = BufferList(self.flow, op.retained), []
        for buffer, condition in zip(op.memrefs, op.conditions, strict=True):
            verdicts = self._verdicts(op, retained, buffer)
            if None in verdicts.values() or not any(verdicts.values()):
                claims.append((buffer, condition))
                continue
            rewriter.after(op)
            for result in [op.results[position] for position, is_same in verdicts.items() if is_same]:
                _widen(result, condition, rewriter)
        return set_claims(op, claims, rewriter)

    def retain_only_aliases(self, op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
        """dealloc(x, retain y)  ->  dealloc(x), false,  where y cannot be x"""
        claimed = BufferList(self.flow, op.memrefs)
        stays = [claimed.may_hold(value) for value in op.retained]
        if all(stays):
            return False
        dropped = iter([boolean(rewriter, False) for is_kept in stays if not is_kept])
        retained = [value for value, is_kept in zip(op.retained, stays, strict=True) if is_kept]
        kept = iter(rewriter.insert(bufferization.Dealloc(op.memrefs, op.conditions, retained)).results)
        rewriter.replace(op, [next(kept) if is_kept else next(dropped) for is_kept in stays])
        return True

    def split(self, op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
        """dealloc(x, rest)  ->  dealloc(x) | dealloc(rest),  where x can be none of the rest"""
        if len(op.memrefs) < 2:
            return False
        claimed, retained = BufferList(self.flow, op.memrefs), op.retained
        buffers, conditions, parts = [], [], []
        for position, (buffer, condition) in enumerate(zip(op.memrefs, op.conditions, strict=True)):
            if claimed.may_hold(buffer, ignoring=position):
                buffers.append(buffer)
                conditions.append(condition)
            else:
                parts.append(rewriter.insert(bufferization.Dealloc([buffer], [condition], retained)))
        if not parts:
            return False
        flags: list[Value] = list(rewriter.insert(bufferization.Dealloc(buffers, conditions, retained)).results)
        for part in parts:
            flags = [rewriter.emit(arith.OrI(*pair)) for pair in zip(flags, part.results, strict=True)]
        rewriter.replace(op, flags)
        return True

    def spare_surely_owned(self, op: bufferization.Dealloc, rewriter: Rewriter) -> bool:
        """dealloc(x if true, retain x)  ->  true,  and x need not be listed once every result is known so"""
        retained, claims = BufferList(self.flow, op.retained), []
        known: dict[Value, Value] = {}
        for buffer, condition in zip(op.memrefs, op.conditions, strict=True):
            verdicts = self._verdicts(op, retained, buffer) if constant_integer(condition) else {}
            known |= {op.results[position]: condition for position, is_same in verdicts.items() if is_same}
            if not any(verdicts.values()):
                claims.append((buffer, condition))
        was_used = any(result.uses for result in known)
        for result, condition in known.items():
            rewriter.replace_uses(result, condition)
        return (len(known) == len(op.results) and set_claims(op, claims, rewriter)) or was_used
