"""Lowers grid to Linalg on tensors."""

from __future__ import annotations

from collections.abc import Sequence

from grid_dialect import Add, ArrayType, Call, Dot, Func, Mul, Return, Sum, Transpose, type_of

from pyopt.dialects import arith, func, linalg, tensor
from pyopt.plugin import (
    DYNAMIC,
    AffineMap,
    ConversionRewriter,
    Op,
    PatternSet,
    Region,
    TensorType,
    TypeConverter,
    Value,
    apply_conversion,
    register_pass,
    retyping,
    retyping_target,
    types,
)  # fmt: skip


class ToTensors(TypeConverter):
    def convert(self, type: types.Type) -> types.Type | None:
        return TensorType(type.shape, type.element) if isinstance(type, ArrayType) else type


Lowering = ConversionRewriter[ToTensors]
patterns = PatternSet(retyping)


@patterns(Func)
def lower_function(op: Func, b: Lowering) -> bool:
    """Its types are then the business of `retyping`, as are those of calls and returns."""
    b.replace_with(op, func.Func(op.sym_name, op.function_type, op.body.take(), op.sym_visibility))
    return True


@patterns(Return)
def lower_return(op: Return, b: Lowering) -> bool:
    b.replace_with(op, func.Return(op.values))
    return True


@patterns(Call)
def lower_call(op: Call, b: Lowering) -> bool:
    b.replace_with(op, func.Call(op.callee, op.arguments, [each.type for each in op.outputs]))
    return True


def start_loops(op: Op, b: Lowering, loops: int, subscripts: Sequence[Sequence[int]]) -> Sequence[Value]:
    """Replace `op` by a `linalg.generic`, go on inside it, and give an element of each operand and of the result.

    `subscripts` has the loops that index each of those. The loops that the result lacks are sums, which start at 0.
    """
    type = type_of(op.results[0])
    if DYNAMIC in type.shape:
        raise op.error("has an open size").hint("run --inline and --grid-infer-shapes first")
    output = b.emit(tensor.Empty(TensorType(type.shape, type.element)))
    iterators = ["parallel" if loop in subscripts[-1] else "reduction" for loop in range(loops)]
    if "reduction" in iterators:
        output = b.emit(arith.Constant.of(0, output.type))
    inputs = [b.converted(each) for each in op.operands]
    maps = tuple(AffineMap.selecting(each, loops) for each in subscripts)
    generic = b.replace_with(op, linalg.Generic(inputs, [output], [output.type], Region(), maps, tuple(iterators)))
    return b.add_block(generic.body, [type.element] * len(subscripts)).arguments


@patterns(Add, Mul)
def lower_elementwise(op: Add | Mul, b: Lowering) -> bool:
    axes = range(len(type_of(op.output).shape))
    lhs, rhs, _ = start_loops(op, b, len(axes), [axes, axes, axes])
    scalar_op = arith.AddF if isinstance(op, Add) else arith.MulF
    b.insert(linalg.Yield([b.emit(scalar_op(lhs, rhs))]))
    return True


@patterns(Transpose)
def lower_transpose(op: Transpose, b: Lowering) -> bool:
    axes = range(len(type_of(op.output).shape))
    element, _ = start_loops(op, b, len(axes), [axes[::-1], axes])
    b.insert(linalg.Yield([element]))
    return True


@patterns(Sum)
def lower_sum(op: Sum, b: Lowering) -> bool:
    axes = range(len(type_of(op.input).shape))
    element, total = start_loops(op, b, len(axes), [axes, [axis for axis in axes if axis != op.axis]])
    b.insert(linalg.Yield([b.emit(arith.AddF(total, element))]))
    return True


@patterns(Dot)
def lower_dot(op: Dot, b: Lowering) -> bool:
    lhs, rhs, total = start_loops(op, b, 3, [(0, 2), (2, 1), (0, 1)])
    product = b.emit(arith.MulF(lhs, rhs))
    b.insert(linalg.Yield([b.emit(arith.AddF(total, product))]))
    return True


@register_pass("convert-grid-to-linalg")
def convert_to_linalg(root: Op) -> None:
    """Lower the grid dialect to Linalg on tensors."""
    converter = ToTensors()
    target = retyping_target(converter, legal=["arith", "linalg", "tensor"], illegal=["grid"])
    apply_conversion(root, patterns, target, converter)
