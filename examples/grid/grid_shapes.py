"""Shape inference: once calls are inlined, the sizes of a function's arguments decide all others."""

from grid_dialect import ArrayOp, ArrayType, Func, Return, type_of

from pyopt.plugin import DYNAMIC, Op, register_pass, report, types


@register_pass("grid-infer-shapes", anchor="grid.func", explain="Remark on each size that stays open")
def infer_shapes(function: Op, explain: bool = False) -> None:
    """Fill in the sizes that follow from an op's operands."""
    assert isinstance(function, Func)
    for op in function.find_all(ArrayOp):
        shape = op.known_shape()
        # A call, or another function's caller, relies on the type as it is written.
        if all(isinstance(user, ArrayOp) or _returns_to_host(user, function) for user in op.output.users):
            op.output.type = ArrayType(shape, type_of(op.output).element)
        if explain and DYNAMIC in shape:
            report(op.remark("a size of this array stays open"))
    for end in function.find_all(Return):
        results = tuple(value.type for value in end.operands)
        function.function_type = types.FunctionType(function.function_type.inputs, results)


def _returns_to_host(op: Op, function: Func) -> bool:
    return isinstance(op, Return) and function.sym_visibility is None
