"""The bufferization of an op that computes whole tensors from whole tensors, for plug-ins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects import bufferization
from pyopt.dialects.bufferization.buffers import contiguous_type
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.core import OpT, Value
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder
from pyopt.transforms.bufferize.model import Model, TypeSearch

if TYPE_CHECKING:
    from pyopt.transforms.bufferize.rewriting import Bufferizer


class OnBuffers(Model[OpT]):
    """An op that `--one-shot-bufferize` can convert: it reads its operands, and each result is a new tensor."""

    def compute(self, b: Builder, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
        """Emit ops that fill the memrefs `outputs`. In `inputs` each tensor is a memref, which must not be written."""
        raise NotImplementedError

    def dynamic_sizes(self, b: Builder, result: Value) -> Sequence[Value]:
        """The size for each `?` in the type of `result`, computed from the operands of `subject`."""
        if isinstance(result.type, TensorType) and result.type.is_static:
            return ()
        raise self.subject.error(f"cannot be bufferized: nothing gives the sizes of '{result.type}'")

    def buffer_type(self, value: Value, b: Bufferizer) -> TypeSearch:
        yield from ()
        buffer: Type = contiguous_type(value.type, None)
        return buffer

    def bufferize(self, b: Bufferizer) -> None:
        op = self.subject
        if not all(isinstance(result.type, TensorType) for result in op.results):
            raise op.error("cannot be bufferized: each of its results must be a ranked tensor")
        outputs = []
        for result in op.results:
            tensor = b.emit(bufferization.AllocTensor(result.type, self.dynamic_sizes(b, result)))
            outputs.append(b.emit(bufferization.ToBuffer(tensor, contiguous_type(result.type, None))))
        inputs = [b.buffer(value) if is_tensor(value.type) else value for value in op.operands]
        with b.before(op):
            self.compute(b, inputs, outputs)
        b.replace_by_buffers(op, outputs)
