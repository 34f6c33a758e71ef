"""The globals of the ml_program dialect become those of memref."""

from __future__ import annotations

from pyopt.dialects import memref, ml_program
from pyopt.dialects.bufferization.buffers import contiguous_type
from pyopt.dialects.ml_program.ops import Load
from pyopt.interfaces.attached import implements
from pyopt.interfaces.effects import nested_effects
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import ElementsAttr
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.transforms.bufferize.model import Model
from pyopt.transforms.bufferize.queries import Queries
from pyopt.transforms.bufferize.rewriting import Bufferizer


@implements(ml_program.Global)
class _Global(Model[ml_program.Global]):
    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        if op.value is None:
            raise op.plain_error("global op must have a value")
        if not (isinstance(op.type, TensorType) and isinstance(op.value, ElementsAttr) and op.value.type is op.type):
            raise op.error(f"cannot become a buffer: its value is no constant of type '{op.type}'")
        type = MemRefType(op.type.shape, op.type.element)
        b.replace_by(op, memref.Global(op.sym_name, type, op.value, not op.is_mutable, None, op.sym_visibility))


def _buffer_of(op: ml_program.GlobalAccess, value: Value, b: Bufferizer) -> Value:
    if op.reference.nested:
        raise op.error("cannot be bufferized: a memref.global is only seen from its own module")
    return b.emit(memref.GetGlobal(op.reference.root, contiguous_type(value.type)))


@implements(ml_program.GlobalLoad, ml_program.GlobalLoadConst)
class _Load(Model[Load]):
    """The tensor is the global's own buffer, unless that may change while the tensor is still needed."""

    def is_writable(self, value: Value, q: Queries) -> bool:
        return False

    def insert_copies(self, b: Bufferizer) -> None:
        op = self.subject
        if isinstance(op, ml_program.GlobalLoad) and self._outlives_contents(b.queries):
            uses = list(op.result.uses)
            with b.after(op):
                copy = b.allocate_like(op.result, copy=True)
            for user, position in uses:
                user.set_operand(position, copy)

    def _outlives_contents(self, q: Queries) -> bool:
        op, block = self.subject, self.subject.block
        assert block
        last: Op = op
        sharing: dict[Value, None] = {op.result: None}
        pending: list[Value] = [op.result]
        while pending:
            for use in pending.pop().uses:
                user = block.ancestor_of(use[0])
                if user is None or user.terminator:
                    return True
                last = user if last.is_before(user) else last
                aliases = q.aliases(use) if q.is_in_place(use) else ()
                pending += [alias.value for alias in aliases if alias.value not in sharing]
                sharing |= dict.fromkeys(pending)
        between = op.next
        while between and last is not op:
            if between is last:
                return not isinstance(last, ml_program.GlobalStore) and self._may_overwrite(last)
            if self._may_overwrite(between):
                return True
            between = between.next
        return False

    def _may_overwrite(self, op: Op) -> bool:
        if isinstance(op, ml_program.GlobalStore):
            return op.reference is self.subject.reference
        effects = nested_effects(op)
        return effects is None or ("write", None) in effects

    def bufferize(self, b: Bufferizer) -> None:
        b.replace_by_buffers(self.subject, [_buffer_of(self.subject, self.subject.result, b)])


@implements(ml_program.GlobalStore)
class _Store(Model[ml_program.GlobalStore]):
    def writes(self, position: int, q: Queries) -> bool:
        # MLIR counts it as a write of the tensor, which shows in where copies are made.
        return not q.options.read_only_arguments

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        target = _buffer_of(op, op.value, b)
        b.insert(memref.Copy(b.buffer(op.value), target))
        b.erase(op)
