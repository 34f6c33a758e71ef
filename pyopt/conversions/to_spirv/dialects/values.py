"""tensor, complex and ub."""

from __future__ import annotations

from pyopt.conversions.to_spirv.dialects.rewriter import Lowered, Lowerings, SPIRVRewriter
from pyopt.dialects import arith, complex, spirv, tensor, ub
from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType, VectorType, contiguous_strides
from pyopt.ir.types import INDEX

tensor_patterns, complex_patterns, ub_patterns = (Lowerings() for _ in range(3))
_MOST_BITS = 512


@tensor_patterns.of(tensor.Extract)
def extract(op: tensor.Extract, b: SPIRVRewriter) -> Lowered:
    """A small constant is copied to a variable, since only memory takes an index that is not constant."""
    type, array = op.tensor.type, b.converted(op.tensor)
    assert isinstance(type, TensorType)
    if (
        not array.defined_by(spirv.Constant)
        or type.element is INDEX
        or type.element_count * arith.element_bits(type) > _MOST_BITS
    ):
        return None
    variable = b.emit(spirv.Variable(spirv.PointerType(array.type, "Function")))
    b.insert(spirv.Store(variable, array))
    position = b.linear_index(b.converted_all(op.indices), contiguous_strides(type.shape), 0)
    return b.emit(spirv.Load(b.emit(spirv.AccessChain.build(variable, position))))


@complex_patterns.of(complex.Constant)
def constant(op: complex.Constant, b: SPIRVRewriter) -> Lowered:
    type, parts = (
        b.type_of(op.result),
        [part for part in op.constant.children() if isinstance(part, FloatAttr | IntegerAttr)],
    )
    assert isinstance(type, VectorType)
    return b.emit(spirv.Constant(DenseElementsAttr.of(type, parts)))


@complex_patterns.of(complex.Re, complex.Im)
def part(op: complex.RealValued, b: SPIRVRewriter) -> Lowered:
    return b.part(b.converted(op.input), int(isinstance(op, complex.Im)))


complex_patterns.one_to_one({complex.Create: spirv.CompositeConstruct})
ub_patterns.one_to_one({ub.Poison: spirv.Undef})


@ub_patterns.of(ub.Unreachable)
def unreachable(op: ub.Unreachable, b: SPIRVRewriter) -> Lowered:
    return b.insert(spirv.Unreachable()).results
