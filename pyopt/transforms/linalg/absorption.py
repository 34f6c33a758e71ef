"""Elementwise ops that do without an operand, or without the op that made it."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.contractions import is_contraction
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.core import Op, Value
from pyopt.ir.dominance import Dominance
from pyopt.ir.types import NumberType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.outcomes import Declined, as_pattern
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.operands import rebuilt


def inline_scalar_operands(op: linalg.Generic, rewriter: Rewriter) -> linalg.Generic | Declined:
    """generic(x[constants], rest) { f(e) }  ->  generic(rest) { f(x[constants]) }"""
    if not op.is_on_tensors:
        return Declined("it does not work on tensors")
    subscripts = [[result.constant for result in map.results] for map in op.input_maps]
    inlined = [position for position, numbers in enumerate(subscripts) if None not in numbers]
    if not inlined:
        return Declined("every input depends on a loop")
    with rewriter.at_start(op.payload):
        for position in reversed(inlined):
            value, indices = op.inputs[position], [index_value(rewriter, each or 0) for each in subscripts[position]]
            element = rewriter.emit(tensor.Extract(value, indices)) if is_tensor(value.type) else value
            rewriter.replace_uses(op.payload.arguments[position], element)
    new = rebuilt(op, [position for position in range(len(op.operands)) if position not in inlined], rewriter)
    rewriter.replace(op, new.results)
    return new


@declare_pass("linalg-inline-scalar-operands", title="LinalgInlineScalarOperandsPass")
def inline_all_scalar_operands(root: Op) -> None:
    """Read the inputs of linalg.generic that no loop indexes inside its body."""
    patterns = PatternSet()
    patterns(linalg.Generic)(as_pattern(inline_scalar_operands))
    apply_greedily(root, patterns)


def absorb_transposes(op: linalg.Elementwise, rewriter: Rewriter) -> linalg.Elementwise | Declined:
    """elementwise(transpose(x))  ->  elementwise(x), with a map that transposes"""
    inputs, maps = list(op.inputs), list(op.maps)
    for position, value in enumerate(op.inputs):
        if (transpose := value.defined_by(linalg.Transpose)) and maps[position].is_identity:
            inputs[position], maps[position] = transpose.input, transpose.maps[0]
    if tuple(inputs) == op.inputs:
        return Declined("no input is a transpose that it reads in order")
    with rewriter.modifying(op):
        op.inputs, op.indexing_maps = inputs, tuple(maps)
    return op


@declare_pass("linalg-fold-into-elementwise", title="LinalgFoldIntoElementwisePass")
def fold_into_elementwise(root: Op) -> None:
    """Fold linalg.transpose into the maps of linalg.elementwise."""
    patterns = PatternSet()
    patterns(linalg.Elementwise)(as_pattern(absorb_transposes))
    apply_greedily(root, patterns)


addition_patterns = PatternSet()


def _is_all_zero(value: Value) -> bool:
    if isinstance(value.op, linalg.Fill | linalg.Copy):
        return _is_all_zero(value.op.operands[0])
    constant = constant_of(value)
    return (
        constant is not None
        and isinstance(value.type.scalar, NumberType)
        and constant is arith.number_of(0, value.type)
    )


@addition_patterns(linalg.Add)
def accumulate_on_addend(op: linalg.Add, rewriter: Rewriter) -> bool:
    """matmul(a, b, outs zeros) + c  ->  matmul(a, b, outs c)"""
    for total, addend in (op.inputs[::-1], op.inputs) if op.is_on_tensors else ():
        product = total.defined_by(linalg.StructuredOp)
        if not (
            product and is_contraction(product) and total.has_one_use and Dominance().is_available(addend, product)
        ):
            continue
        loops = [loop for loop in product.maps[-1].dim_positions if loop is not None]
        has_one_type = total.type is addend.type is op.results[0].type
        if has_one_type and _is_all_zero(product.destinations[0]) and loops == sorted(loops):
            with rewriter.modifying(product):
                product.set_operand(product.input_count, addend)
            rewriter.replace(op, total)
            return True
    return False
