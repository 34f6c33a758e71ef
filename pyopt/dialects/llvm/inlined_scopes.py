"""Keeps true, in the copy of a function's body, what was known about aliases during one call of it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from pyopt.dialects import llvm
from pyopt.dialects.llvm.attributes.metadata import AliasScope, AliasScopeDomain
from pyopt.interfaces.branches import Branch
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import UNIT, DistinctAttr
from pyopt.ir.core import BlockArgument, CloneMap, Op, Value
from pyopt.rewrite.builder import Builder


def carry_over_scopes(call: llvm.Call, callee: llvm.Func, mapping: CloneMap) -> None:
    copies = [op for block in callee.body for top in mapping[block] for op in top.walk()]
    _renew_scopes(copies)
    _scope_noalias_arguments(call, callee, copies)
    for op in copies:
        if isinstance(op, llvm.HasAliasInfo):
            for name in ("alias_scopes", "noalias_scopes", "access_groups"):
                _extend(op, name, getattr(call, name) or ())


def _extend(op: llvm.HasAliasInfo, name: str, entries: Sequence[object]) -> None:
    if entries:
        setattr(op, name, (*(getattr(op, name) or ()), *entries))


def _renew_scopes(copies: Sequence[Op]) -> None:
    """A scope speaks of one call, so each copy needs its own."""

    @cache
    def renewed_domain(domain: AliasScopeDomain) -> AliasScopeDomain:
        return AliasScopeDomain.of(id=DistinctAttr(object(), UNIT), description=domain.get("description"))

    @cache
    def renewed(scope: AliasScope) -> AliasScope:
        domain = renewed_domain(scope.get("domain"))
        return AliasScope.of(id=DistinctAttr(object(), UNIT), domain=domain, description=scope.get("description"))

    for op in copies:
        if isinstance(op, llvm.NoAliasScopeDeclaration):
            op.scope = renewed(op.scope)
        elif isinstance(op, llvm.HasAliasInfo):
            op.alias_scopes = op.alias_scopes and tuple(map(renewed, op.alias_scopes))
            op.noalias_scopes = op.noalias_scopes and tuple(map(renewed, op.noalias_scopes))


def _scope_noalias_arguments(call: llvm.Call, callee: llvm.Func, copies: Sequence[Op]) -> None:
    arguments = callee.body.arguments
    exclusive = [
        each for each, known in zip(arguments, callee.argument_attributes, strict=True) if known.get("llvm.noalias")
    ]
    if not exclusive:
        return
    domain = AliasScopeDomain.of(id=DistinctAttr(object(), UNIT), description=callee.sym_name)
    scopes: dict[Value, AliasScope] = {
        each: AliasScope.of(id=DistinctAttr(object(), UNIT), domain=domain) for each in exclusive
    }
    for scope in scopes.values():
        Builder.preceding(call).insert(llvm.NoAliasScopeDeclaration(scope))
    originals = callee.body.walk()
    escaped = {source for op in originals for source in _sources_of(_given_away_by(op))}
    for op, copy in zip(originals, copies, strict=True):
        if not isinstance(copy, llvm.HasAliasInfo):
            continue
        sources = _sources_of(_accessed_by(op))
        if not all(each in arguments or isinstance(each.op, ConstantLike | llvm.Alloca) for each in sources):
            continue
        # A function may also reach what has been given away before.
        reached = sources | escaped if isinstance(op, llvm.Call) else sources
        _extend(copy, "noalias_scopes", [scope for each, scope in scopes.items() if each not in reached])
        is_elsewhere = any(
            each not in scopes and not isinstance(each.op, llvm.Constant | llvm.Zero) for each in sources
        )
        if not (is_elsewhere or isinstance(op, llvm.Call)):
            _extend(copy, "alias_scopes", [scope for each, scope in scopes.items() if each in sources])


def _pointers(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if isinstance(value.type.scalar, llvm.PointerType)]


def _accessed_by(op: Op) -> list[Value]:
    if isinstance(op, llvm.Load | llvm.Store | llvm.AtomicRMW | llvm.CmpXchg):
        return [op.address]
    return _pointers(op.call_operands if isinstance(op, llvm.Call) else op.operands)


def _given_away_by(op: Op) -> list[Value]:
    if isinstance(op, llvm.Store | llvm.AtomicRMW | llvm.CmpXchg):
        return _pointers([op.value])
    keeps_track = isinstance(op, llvm.GEP | llvm.Select | llvm.AddrSpaceCast | llvm.Load | llvm.ICmp | llvm.Return)
    is_jump = isinstance(op, Branch) and not isinstance(op, llvm.Invoke)
    return [] if keeps_track or is_jump or isinstance(op, llvm.MemoryIntrinsic) else _pointers(op.operands)


def _sources_of(pointers: Sequence[Value]) -> set[Value]:
    """What they are derived from, through offsets, choices and branches."""
    seen, sources, pending = set(pointers), set(), list(pointers)
    while pending:
        value = pending.pop()
        if (earlier := _derived_from(value)) is None:
            sources.add(value)
        else:
            pending += [each for each in earlier if each not in seen]
            seen.update(earlier)
    return sources


def _derived_from(value: Value) -> Sequence[Value] | None:
    op = value.op
    if isinstance(op, llvm.GEP | llvm.AddrSpaceCast):
        return op.operands[:1]
    if isinstance(op, llvm.Select):
        return op.true_value, op.false_value
    if not isinstance(value, BlockArgument) or value.owner.is_entry:
        return None
    edges = [(branch, index) for branch, index in value.owner.uses if isinstance(branch, Branch)]
    is_known = len(edges) == len(value.owner.uses)
    return [branch.successor_operands(index)[value.index] for branch, index in edges] if is_known else None
