"""How calls of llvm are inlined. A call stays wherever its callee depends on having a frame of its own."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import llvm
from pyopt.interfaces.attached import implements
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.inlining import InlinableCall, InliningLimits
from pyopt.ir.attributes import ArrayAttr, StringAttr
from pyopt.ir.core import Block, Op, OpResult, Value

_FORBIDDING = {"noduplicate", "noinline", "optnone", "presplitcoroutine", "returns_twice", "strictfp"}
_COPIED_ARGUMENTS = ("llvm.byval", "llvm.inalloca", "llvm.preallocated")


def _forbids_inlining(callee: llvm.Func) -> bool:
    entries = [each.elements if isinstance(each, ArrayAttr) else (each,) for each in callee.passthrough or ()]
    keys = [entry[0] for entry in entries if entry]
    return callee.no_inline or any(isinstance(key, StringAttr) and key.value in _FORBIDDING for key in keys)


def _is_static(alloca: llvm.Alloca) -> bool:
    is_on_entry = alloca.block and alloca.block.is_entry and isinstance(alloca.parent, llvm.Func)
    return bool(is_on_entry and not alloca.inalloca and constant_of(alloca.count))


@implements(llvm.Call)
class _Call(InlinableCall[llvm.Call]):
    def can_inline(self, callee: FunctionLike) -> bool:
        call = self.subject
        if not isinstance(callee, llvm.Func):
            return False
        return not (
            call.no_inline
            or call.bundles
            or _forbids_inlining(callee)
            or callee.linkage in ("weak", "linkonce")
            or callee.function_type.is_variadic
            or callee.personality
            or callee.garbage_collector
            or any(each.get(name) for each in callee.argument_attributes for name in _COPIED_ARGUMENTS)
        )

    def jump(self, destination: Block, values: Sequence[Value]) -> Op:
        return llvm.Br(destination, values)

    def adapt(self, body: Sequence[Block]) -> None:
        call = self.subject
        assert call.region
        entry = call.region.entry
        if call.block is entry:
            return
        for alloca in reversed([op for op in body[0] if isinstance(op, llvm.Alloca)]):
            assert isinstance(alloca.count, OpResult)
            entry.insert(alloca, entry.first)
            alloca.set_operands(entry.insert(alloca.count.op.clone(), alloca).results)


@implements("llvm")
class _Limits(InliningLimits[Op]):
    def can_move_to(self, call: CallLike) -> bool:
        op = self.subject
        if isinstance(op, llvm.Alloca):
            # Outside the caller's entry block, a loop around the call would grow the stack without end.
            return _is_static(op) and isinstance(call, llvm.Call) and isinstance(call.parent, FunctionLike)
        if isinstance(op, llvm.Call) and op.tail_call in ("tail", "musttail"):
            return False
        # Alias scopes speak of one activation; two copies would need scopes of their own.
        if isinstance(op, llvm.HasAliasInfo) and (op.alias_scopes or op.noalias_scopes):
            return False
        return not isinstance(op, llvm.VaStart | llvm.BlockTag | llvm.NoAliasScopeDeclaration)
