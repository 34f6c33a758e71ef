"""Lowers elementwise ops. An open size of an operand may turn out to be one, and is then stretched at run time."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.tosa.rewriter import TosaRewriter, are_ranked, signless
from pyopt.conversions.tosa.scalars import computation_of
from pyopt.dialects import arith, scf, tensor, tosa
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tosa.base import constant_scalar
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.affine.expr import AffineConstant, AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import FloatType
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()


def _reading(stretched: Sequence[bool]) -> AffineMap:
    results = [AffineConstant(0) if is_stretched else AffineDim(axis) for axis, is_stretched in enumerate(stretched)]
    return AffineMap(len(stretched), 0, tuple(results))


class _Sizes:
    """Asks for the sizes of tensors, with one constant for each number."""

    def __init__(self, rewriter: TosaRewriter) -> None:
        self._rewriter = rewriter
        self._indices: dict[int, Value] = {}

    def index(self, number: int) -> Value:
        if number not in self._indices:
            self._indices[number] = index_value(self._rewriter, number)
        return self._indices[number]

    def of(self, value: Value, axis: int) -> Mixed:
        size = tensor.type_of(value).shape[axis]
        return self._rewriter.emit(tensor.Dim(value, self.index(axis))) if size == DYNAMIC else size

    def common(self, values: Sequence[Value], axis: int) -> tuple[Mixed, Value | None]:
        """The size of the result, and an operand that is known to have it."""
        sizes = [(tensor.type_of(value).shape[axis], value) for value in values]
        if fixed := next((pair for pair in sizes if pair[0] > 1), None):
            return fixed
        unknown = [value for size, value in sizes if size == DYNAMIC]
        if not unknown:
            return 1, values[0]
        b, greatest = self._rewriter, self.of(unknown[0], axis)
        for value in unknown[1:]:
            greatest = b.emit(arith.MaxUI(index_value(b, greatest), index_value(b, self.of(value, axis))))
        return greatest, unknown[0] if len(unknown) == 1 else None

    def stretched(self, value: Value, axis: int, size: Mixed) -> Value:
        """`value`, repeated along `axis` to `size` if it turns out to have one element there."""
        b, type, one = self._rewriter, tensor.type_of(value), self.index(1)
        is_single = b.emit(arith.CmpI("eq", index_value(b, self.of(value, axis)), one))
        branch = b.insert(scf.If.build(is_single, [type]))
        with b.at_end(branch.then_region.entry):
            inner = _Sizes(b)
            sizes = [size if each == axis else inner.of(value, each) for each in range(type.rank)]
            output = b.emit(tensor.Empty.build(sizes, type.element))
            copy = b.parallel([value], output, [_reading([each == axis for each in range(type.rank)])], lambda x, _: x)
            b.insert(scf.Yield([b.fold(tensor.Cast(copy, type))]))
        with b.at_end(branch.else_region.entry):
            b.insert(scf.Yield([value]))
        return branch.results[0]


def _reads_parameters(op: tosa.Elementwise, parameters: Sequence[Value]) -> bool:
    """Whether the body takes the shift or the zero points, as they are not all constants."""
    are_unknown = [constant_scalar(value) is None for value in parameters]
    # Floats need none, but MLIR passes them if it knows neither.
    is_float_negation = isinstance(op, tosa.Negate) and isinstance(op.input.type.scalar, FloatType)
    return all(are_unknown) if is_float_negation else any(are_unknown)


@patterns(tosa.Elementwise)
def lower_elementwise(op: tosa.Elementwise, b: TosaRewriter) -> bool:
    compute = computation_of(op)
    if compute is None or not are_ranked(op):
        return False
    inputs, parameters = b.converted_all(op.inputs), op.operands[len(op.inputs) :]
    extras = b.converted_all(parameters) if _reads_parameters(op, parameters) else []
    type, sizes = tensor.type_of(op.results[0]), _Sizes(b)
    targets = [sizes.common(inputs, axis) for axis in range(type.rank)]
    for position, given in enumerate(inputs):
        for axis, (size, owner) in enumerate(targets):
            if tensor.type_of(given).shape[axis] == DYNAMIC and owner is not inputs[position]:
                inputs[position] = sizes.stretched(inputs[position], axis, size)
    output = b.emit(tensor.Empty.build([size for size, _ in targets], signless(type.element)))
    shapes = [tensor.type_of(value).shape for value in inputs]
    maps = [_reading([size == 1 != whole for size, whole in zip(shape, type.shape, strict=True)]) for shape in shapes]
    only_element = AffineMap.identity(1) if type.shape == (1,) else AffineMap(type.rank, 0, (AffineConstant(0),))
    maps += [only_element] * len(extras)
    result = b.parallel([*inputs, *extras], output, maps, lambda *elements: compute(op, *elements[:-1]))
    b.replace(op, b.fold(tensor.Cast(result, signless(type))))
    return True


@patterns(tosa.Identity)
def lower_identity(op: tosa.Identity, b: TosaRewriter) -> bool:
    if op.input.type.scalar is not op.output.type.scalar:
        return False
    b.replace(op, b.fold(tensor.Cast(op.input, op.output.type)))
    return True
