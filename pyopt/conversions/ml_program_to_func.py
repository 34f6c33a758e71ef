"""Brings the ml_program dialect down to what bufferization takes: `func.func`, and globals that are tensors."""

from __future__ import annotations

from pyopt.dialects import func, ml_program, tensor
from pyopt.dialects.arith.constants import number_of
from pyopt.dialects.ml_program.ops import Load, Store
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.cycles import op_on_a_cycle
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import NumberType, Type
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.generic.ordering import sort_topologically


def _as_tensor(type: Type) -> Type:
    return TensorType((), type) if isinstance(type, NumberType) else type


def lower_ml_program(root: Op) -> None:
    for graph in root.find_all(ml_program.Subgraph):
        if culprit := op_on_a_cycle(graph, only_reachable=False):
            raise culprit.error("depends on its own result, so its graph cannot be run")
        sort_topologically(graph)
    for op in root.walk(post_order=True):
        b = Rewriter.preceding(op)
        if isinstance(op, ml_program.Func | ml_program.Subgraph):
            b.replace_with(op, func.Func.create((), (), op.properties, op.attributes, [op.body.take()]))
        elif isinstance(op, ml_program.Return | ml_program.Output):
            b.replace_with(op, func.Return(op.values))
        elif isinstance(op, ml_program.Global):
            _hold_tensor(op)
        elif isinstance(op, Load):
            _load_tensor(op, b)
        elif isinstance(op, Store):
            value, type = op.value, _as_tensor(op.value.type)
            stored = value if value.type is type else b.emit(tensor.FromElements([value], type))
            b.insert(ml_program.GlobalStore(op.reference, stored))
            b.replace(op, [b.emit(ml_program.Token()) for _ in op.results])
    for token in root.find_all(ml_program.Token):
        if not token.is_unused:
            raise token.error("cannot leave its graph in a program that is run")
        token.erase()


def _hold_tensor(op: ml_program.Global) -> None:
    """One without a value starts as zeros."""
    op.type = type = _as_tensor(op.type)
    if not (isinstance(type, TensorType) and type.is_static and isinstance(type.element, NumberType)):
        raise op.error(f"cannot be run: '{type}' is no number, nor a tensor of numbers of fixed shape")
    if isinstance(op.value, ml_program.ExternAttr):
        raise op.error("cannot be run: its value is not in the program").hint("give it a dense value")
    if op.value is None:
        op.value = number_of(0, type)
    elif isinstance(op.value, IntegerAttr | FloatAttr) and op.value.type is type.element:
        op.value = DenseElementsAttr.of(type, [op.value])


def _load_tensor(op: Load, b: Rewriter) -> None:
    kind = ml_program.GlobalLoadConst if op.pure else ml_program.GlobalLoad
    value = b.emit(kind(op.reference, _as_tensor(op.result.type)))
    if value.type is not op.result.type:
        value = b.emit(tensor.Extract(value))
    b.replace(op, [value, *[b.emit(ml_program.Token()) for _ in op.results[1:]]])
