"""How calls of llvm are inlined. What the callee had a frame of its own for is made up for in the caller."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import llvm
from pyopt.dialects.dlti.layout import DataLayout
from pyopt.dialects.llvm.inlined_scopes import carry_over_scopes
from pyopt.interfaces.attached import implements
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.interfaces.inlining import InlinableCall, InliningLimits
from pyopt.ir.attributes import ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr, TypeAttr
from pyopt.ir.core import Block, BlockArgument, CloneMap, Op, Value
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I64, Type
from pyopt.rewrite.builder import Builder

_FORBIDDING = {"noduplicate", "noinline", "optnone", "presplitcoroutine", "returns_twice", "strictfp"}


def _forbids_inlining(callee: llvm.Func) -> bool:
    entries = [each.elements if isinstance(each, ArrayAttr) else (each,) for each in callee.passthrough or ()]
    keys = [entry[0] for entry in entries if entry]
    return callee.no_inline or any(isinstance(key, StringAttr) and key.value in _FORBIDDING for key in keys)


def _copied_type(attributes: DictionaryAttr) -> Type | None:
    copied = attributes.get("llvm.byval")
    return copied.value if isinstance(copied, TypeAttr) else None


def _stated_alignment(attributes: DictionaryAttr) -> int:
    stated = attributes.get("llvm.align")
    return stated.value if isinstance(stated, IntegerAttr) else 1


def _frame_of(call: Op) -> Block:
    """The block in which the caller makes its allocations on the stack."""
    region = next(
        op.region
        for op in (call, *call.ancestors())
        if op.parent and (op.parent.isolated or op.parent.allocation_scope)
    )
    assert region
    return region.entry


@implements(llvm.Call)
class _Call(InlinableCall[llvm.Call]):
    def can_inline(self, callee: FunctionLike) -> bool:
        call = self.subject
        if not isinstance(callee, llvm.Func):
            return False
        copied = filter(None, map(_copied_type, callee.argument_attributes))
        return not (
            call.no_inline
            or call.bundles
            or _forbids_inlining(callee)
            or callee.linkage in ("weak", "linkonce")
            or callee.function_type.is_variadic
            or callee.personality
            or callee.garbage_collector
            or any(each.get("llvm.inalloca") for each in callee.argument_attributes)
            or any(DataLayout.at(callee).find(type) is None for type in copied)
        )

    def jump(self, destination: Block, values: Sequence[Value]) -> Op:
        return llvm.Br(destination, values)

    def passed_values(self, callee: FunctionLike) -> Sequence[Value]:
        assert isinstance(callee, llvm.Func)
        pairs = zip(self.subject.call_operands, callee.argument_attributes, strict=True)
        return [self._by_value(value, attributes, callee) for value, attributes in pairs]

    def _by_value(self, pointer: Value, attributes: DictionaryAttr, callee: llvm.Func) -> Value:
        """A copy of what a `byval` argument points to, unless that is only read and is aligned well enough."""
        if (type := _copied_type(attributes)) is None:
            return pointer
        footprint, wanted = DataLayout.at(callee).of(type), _stated_alignment(attributes)
        only_reads = callee.memory_effects is not None and callee.memory_effects.get("argMem") in ("none", "read")
        if only_reads and (wanted <= footprint.alignment or _align(pointer, wanted)):
            return pointer
        b = Builder(pointer.loc)
        b.at_start(_frame_of(self.subject))
        one = b.emit(llvm.Constant(IntegerAttr(1, I64), I64))
        copy = b.emit(llvm.Alloca(type, one, pointer.type, max(wanted, footprint.alignment)))
        b.before(self.subject)
        b.insert(
            llvm.Memcpy(copy, pointer, b.emit(llvm.Constant(IntegerAttr(footprint.size, I64), I64)), volatile=False)
        )
        return copy

    def annotate(self, callee: FunctionLike, copies: CloneMap) -> None:
        assert isinstance(callee, llvm.Func)
        carry_over_scopes(self.subject, callee, copies)

    def adapt(self, body: Sequence[Block]) -> None:
        """The callee's stack must be given back where it returned, or a loop around the call would exhaust it."""
        call, frame = self.subject, _frame_of(self.subject)
        allocas = [op for block in body for op in block if isinstance(op, llvm.Alloca)]
        sized = [op for op in allocas if constant_of(op.count) and not op.inalloca]
        static = [op for op in sized if op.block is body[0]]
        b, endings = Builder(call.loc), list[Op]()
        if len(allocas) > len(sized if call.block is frame else static):
            b.at_start(body[0])
            endings.append(llvm.StackRestore(b.emit(llvm.StackSave())))
        endings += [llvm.LifetimeEnd(op.result) for op in static if _begin_lifetime(op)]
        b.at_start(frame)
        for alloca in static:
            assert alloca.count.op
            alloca.set_operands(b.clone(alloca.count.op).results)
            b.insert(alloca)
        for block in body:
            if block.terminator.return_like:
                b.before(block.terminator)
                for ending in endings:
                    b.insert(ending.clone())
        for ending in endings:
            ending.erase()


def _align(pointer: Value, wanted: int) -> bool:
    """Whether it has that alignment, or can be given it without the stack having to be realigned."""
    if alloca := pointer.defined_by(llvm.Alloca):
        present, natural = alloca.alignment or 1, DataLayout.at(alloca).stack_alignment
        if present < wanted and (not natural or wanted <= natural or present > natural):
            alloca.alignment = wanted
        return (alloca.alignment or 1) >= wanted
    if address := pointer.defined_by(llvm.AddressOf):
        variable = SymbolTables().lookup(address, address.global_name)
        return isinstance(variable, llvm.Global) and (variable.alignment or 1) >= wanted
    if isinstance(pointer, BlockArgument) and pointer.owner.is_entry and isinstance(pointer.owner.parent, llvm.Func):
        return _stated_alignment(pointer.owner.parent.argument_attributes[pointer.index]) >= wanted
    return False


def _begin_lifetime(alloca: llvm.Alloca) -> bool:
    """Mark its place as the start of its life, unless it is empty or has such marks."""
    users = alloca.result.users
    for user in users:
        if isinstance(user, llvm.LifetimeStart | llvm.LifetimeEnd):
            return False
        if isinstance(user, llvm.Bitcast):
            users += user.results[0].users
    if constant_integer(alloca.count) == 0:
        return False
    Builder.preceding(alloca).insert(llvm.LifetimeStart(alloca.result))
    return True


@implements("llvm")
class _Limits(InliningLimits[Op]):
    def can_move_to(self, call: CallLike) -> bool:
        op = self.subject
        if isinstance(op, llvm.Call) and op.tail_call in ("tail", "musttail"):
            return False
        # These speak of one activation, and only the inlining of an `llvm.call` makes up for that.
        has_scopes = isinstance(op, llvm.HasAliasInfo) and (op.alias_scopes or op.noalias_scopes)
        if has_scopes or isinstance(op, llvm.NoAliasScopeDeclaration):
            return isinstance(call, llvm.Call)
        if isinstance(op, llvm.Alloca):
            return isinstance(call, llvm.Call) and isinstance(op.parent, llvm.Func)
        return not isinstance(op, llvm.VaStart | llvm.BlockTag)
