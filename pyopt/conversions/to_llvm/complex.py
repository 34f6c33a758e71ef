"""Complex numbers as LLVM structs of two floats. Arithmetic on them is `--convert-complex-to-standard`'s."""

from __future__ import annotations

from pyopt.conversions.complex_to_standard import compute_on_parts
from pyopt.conversions.to_llvm.passes import lower_dialect
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options
from pyopt.dialects import complex, llvm
from pyopt.ir.attributes import ArrayAttr
from pyopt.ir.core import Op
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()
patterns(complex.Unary, complex.Binary, complex.Comparison, complex.Powi, benefit=0)(compute_on_parts)


@patterns(complex.Constant)
def constant(op: complex.Constant, b: LLVMRewriter) -> bool:
    b.replace_with(op, llvm.Constant(ArrayAttr(op.value), b.types[op.result.type]))
    return True


@patterns(complex.Create)
def create(op: complex.Create, b: LLVMRewriter) -> bool:
    b.replace(op, b.struct(b.types[op.result.type], b.converted_all(op.operands)))
    return True


@patterns(complex.Re, complex.Im)
def part(op: complex.Re | complex.Im, b: LLVMRewriter) -> bool:
    b.replace(op, b.extract(b.converted(op.input), int(isinstance(op, complex.Im))))
    return True


@patterns(complex.Bitcast)
def bitcast(op: complex.Bitcast, b: LLVMRewriter) -> bool:
    """LLVM casts no struct, but it does cast a vector of the two parts."""
    value, target = b.converted(op.input), b.types[op.result.type]
    lanes = [b.constant(lane, I32) for lane in range(2)]
    if isinstance(value.type, llvm.StructType):
        pair = b.poison(VectorType((2,), value.type.fields[0]))
        for index, lane in enumerate(lanes):
            pair = b.emit(llvm.InsertElement(pair, b.extract(value, index), lane))
        value = pair
    if isinstance(target, llvm.StructType):
        pair = b.emit(llvm.Bitcast(value, VectorType((2,), target.fields[0])))
        b.replace(op, b.struct(target, [b.emit(llvm.ExtractElement(pair, lane)) for lane in lanes]))
    else:
        b.replace_with(op, llvm.Bitcast(value, target))
    return True


@declare_pass("convert-complex-to-llvm", title="ConvertComplexToLLVMPass")
def convert_complex_to_llvm(root: Op) -> None:
    """Lower complex numbers to LLVM structs."""
    lower_dialect(root, "complex", Options())
