"""`--tosa-infer-shapes`: carries what is known of shapes from operands to results."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor, tosa
from pyopt.dialects.tosa.shapes import Shape, common, first_known, shape_of, tensor_type
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.declare.invariants import verify_fields
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import DYNAMIC, compatible_sizes
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder

#: The ops that stay valid when more becomes known of an operand's shape.
_FLEXIBLE = (tosa.TosaOp, tensor.Dim, tensor.Rank, tensor.Extract)


class _Refinement:
    """Changes to the types of values, which are either kept or taken back."""

    def __init__(self, is_thorough: bool) -> None:
        self._is_thorough = is_thorough
        self._old_types: dict[Value, Type] = {}

    def set_shape(self, value: Value, shape: Shape) -> None:
        if shape != shape_of(value):
            self._old_types.setdefault(value, value.type)
            value.type = tensor_type(shape, value.type.scalar)

    def learn(self, value: Value, shape: Shape) -> None:
        known = shape_of(value)
        if known is None:
            self.set_shape(value, shape)
        elif shape is not None and compatible_sizes(known, shape):
            self.set_shape(value, tuple(map(first_known, known, shape)))

    def take_back(self) -> None:
        for value, type in self._old_types.items():
            value.type = type

    def keep(self) -> None:
        """Ops that need the old type of a value get it from a cast."""
        for value, type in self._old_types.items():
            uses = [(user, index) for user, index in value.uses if not isinstance(user, _FLEXIBLE)]
            if uses and value.type is not type:
                b = Builder(value.loc)
                b.after_value(value)
                cast = b.emit(tensor.Cast(value, type))
                for user, index in uses:
                    user.set_operand(index, cast)

    def visit(self, region: Region) -> None:
        for op in [op for block in region for op in block if isinstance(op, tosa.TosaOp)]:
            if isinstance(op, tosa.If):
                for graph in op.regions:
                    self._enter(graph, list(map(shape_of, op.inputs)), keeping=True)
            elif isinstance(op, tosa.While):
                carried = _carried_shapes(op, self._is_thorough)
                for graph in op.regions:
                    self._enter(graph, carried)
            shapes = _inferred(op) if self._is_thorough or not _meets_open_size(op) else ()
            for result, shape in zip(op.results, shapes, strict=False):
                self.learn(result, shape)

    def _enter(self, graph: Region, shapes: Sequence[Shape], *, keeping: bool = False) -> None:
        for argument, shape in zip(graph.arguments, shapes, strict=True):
            if shape is not None or not keeping:
                self.set_shape(argument, shape)
        self.visit(graph)


def _meets_open_size(op: Op) -> bool:
    """Whether it broadcasts an open size with a fixed one, from which MLIR infers nothing."""
    shapes = [shape_of(value) or () for value in op.inputs] if isinstance(op, tosa.Elementwise) else []
    return any(DYNAMIC in sizes and max(sizes) > 1 for sizes in zip(*shapes, strict=False))


def _inferred(op: tosa.TosaOp) -> Sequence[Shape]:
    """Nothing for an op that what is now known of its operands makes invalid; the verifier tells of that."""
    try:
        if not op.regions:
            verify_fields(op)
            op.verify()
    except CompileError:
        return ()
    return op.infer_shapes() or ()


def _carried_shapes(loop: tosa.While, is_thorough: bool) -> list[Shape]:
    """What holds of the carried values in every iteration."""
    shapes, body = list(map(shape_of, loop.inputs)), loop.body_graph
    while True:
        trial = _Refinement(is_thorough)
        for argument, shape in zip(body.arguments, shapes, strict=True):
            trial.set_shape(argument, shape)
        trial.visit(body)
        pairs = zip(shapes, body.entry.terminator.operands, strict=True)
        widened = [common([shape, shape_of(value)]) for shape, value in pairs]
        trial.take_back()
        if widened == shapes:
            return shapes
        shapes = widened


@declare_pass("tosa-infer-shapes", title="TosaInferShapesPass", anchor="func.func")
def infer_shapes(root: Op) -> None:
    """Give the results of TOSA ops the shapes that their operands imply."""
    refine_shapes(root, is_thorough=False)


def refine_shapes(function: Op, *, is_thorough: bool) -> None:
    refinement = _Refinement(is_thorough)
    refinement.visit(function.regions[0])
    refinement.keep()
