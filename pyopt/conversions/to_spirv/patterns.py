"""Scalar arith, math and scf ops as SPIR-V, once `expansions` has removed those that SPIR-V defines otherwise.

The patterns of `dialects` serve wherever they give the host's result. Loops have their own, since those of MLIR's
form carry values in memory and make the whole body the continue block.
"""

from __future__ import annotations

from pyopt.conversions.to_spirv.dialects import arithmetic
from pyopt.conversions.to_spirv.dialects.arithmetic import CASTS, INSTRUCTIONS, ON_BOOLS, index_patterns
from pyopt.conversions.to_spirv.dialects.functions import GL_APPROXIMATE, GL_EXACT
from pyopt.conversions.to_spirv.dialects.kernels import thread_patterns
from pyopt.conversions.to_spirv.dialects.rewriter import Lowerings, SPIRVRewriter
from pyopt.conversions.to_spirv.dialects.types import SPIRVTypes
from pyopt.conversions.to_spirv.dialects.values import complex_patterns, ub_patterns
from pyopt.conversions.to_spirv.dialects.vectors import vector_patterns
from pyopt.dialects import arith, math, scf, spirv
from pyopt.ir.attributes import UNIT, IntegerAttr
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import F64, I1, INDEX, IntegerType, Type
from pyopt.rewrite.regions import erase_dead_values
from pyopt.rewrite.targets import ConversionTarget
from pyopt.transforms.arith.expand import rounded_divisions
from pyopt.transforms.generic.cse import eliminate_common_subexpressions

patterns = Lowerings(rounded_divisions, index_patterns, vector_patterns, thread_patterns, complex_patterns, ub_patterns)
patterns.of(arith.CmpI)(arithmetic.compare_integers)
patterns.of(arith.CmpF)(arithmetic.compare_floats)
patterns.of(arith.AddUIExtended, arith.ExtendedMultiplication)(arithmetic.extended)
patterns.of(arith.ExtUI, arith.ExtSI, arith.IntToFloat, arith.IndexConversion, benefit=2)(arithmetic.from_bool)
patterns.of(arith.TruncI, arith.IndexConversion, benefit=2)(arithmetic.to_bool)


class KernelRewriter(SPIRVRewriter):
    def result_types(self, op: Op) -> list[Type]:
        return [self.types.convert(result.type) or result.type for result in op.results]

    def failure(self, op: Op) -> CompileError:
        types = ", ".join(map(str, dict.fromkeys(types_of((*op.operands, *op.results)))))
        return op.plain_error(f"SPIR-V has no counterpart of '{op.name}'{f' on {types}' if types else ''}")


def _lower(function: spirv.Func, index: IntegerType) -> None:
    types = SPIRVTypes(spirv.TargetAttr(spirv.EVERYTHING), index, widens=False, reinterprets=False)
    KernelRewriter(types).convert(function, patterns, ConversionTarget(legal=["spirv"], full=True))


# SPIR-V's remainder of floats rounds, and its casts know nothing of bools or of `index`.
_DIRECT = (
    INSTRUCTIONS | CASTS | GL_EXACT | {math.IsNaN: spirv.IsNan, math.IsInf: spirv.IsInf, math.CtPop: spirv.BitCount}
)
del _DIRECT[arith.RemF], _DIRECT[arith.IndexCast], _DIRECT[arith.IndexCastUI]
# These serve for `fastmath<afn>`.
_SINGLE_PRECISION = GL_APPROXIMATE | {math.Exp2: spirv.GLExp2, math.Log2: spirv.GLLog2}


def has_instruction(op: Op) -> bool:
    return type(op) in _DIRECT or type(op) in _SINGLE_PRECISION


@patterns(*_DIRECT, *_SINGLE_PRECISION)
def direct(op: Op, b: KernelRewriter) -> bool:
    source, (result,) = op.operands[0].type.scalar, b.result_types(op)
    table = ON_BOOLS if source is I1 else _DIRECT if source is F64 else _DIRECT | _SINGLE_PRECISION
    if type(op) not in table or not spirv.is_spirv_type(result) or (isinstance(op, arith.Cast) and result is I1):
        return False
    instruction = table[type(op)].create(b.converted_all(op.operands), [result])
    if isinstance(op, arith.FloatBinary | arith.NegF) and not {"contract", "reassoc"} <= op.fastmath:
        instruction.set_attribute(spirv.NO_CONTRACTION, UNIT)
    b.replace_with(op, instruction)
    return True


@patterns(arith.Constant)
def constant(op: arith.Constant, b: KernelRewriter) -> bool:
    if isinstance(op.result.type, VectorType):
        return b.attempt(arithmetic.constant, op)
    value, index = op.value, b.types.index
    bound = 1 << index.width - 1
    if isinstance(value, IntegerAttr) and value.type is INDEX and -bound <= value.value < bound:
        value = IntegerAttr(value.value, index)
    if convertible := value.value_type is not None and spirv.is_spirv_type(value.value_type):
        b.replace_with(op, spirv.Constant(value))
    return convertible


@patterns(arith.RemSI)
def signed_remainder(op: arith.RemSI, b: KernelRewriter) -> bool:
    """Vulkan leaves SRem of a negative number undefined."""
    b.replace_with(op, arith.SubI(op.lhs, b.emit(arith.MulI(b.emit(arith.DivSI(op.lhs, op.rhs)), op.rhs))))
    return True


@patterns(arith.IntToInt, arith.IndexConversion)
def integer_cast(op: arith.Cast, b: KernelRewriter) -> bool:
    value, (type,) = b.converted(op.input), b.result_types(op)
    if not spirv.is_spirv_type(type):
        return False
    if (widening := value.defined_by(spirv.SConvert)) and _undoes(widening, type):
        # So that a mere `linalg.index` asks no device for 64-bit integers.
        value = widening.source
    elif value.type is not type:
        is_signed = isinstance(op, arith.ExtSI | arith.IndexCast)
        value = b.emit((spirv.SConvert if is_signed else spirv.UConvert)(value, type))
    b.replace(op, value)
    return True


def _undoes(conversion: spirv.SConvert, type: Type) -> bool:
    return conversion.source.type is type and arith.element_bits(type) < arith.element_bits(conversion.result.type)


@patterns(arith.Select)
def select(op: arith.Select, b: KernelRewriter) -> bool:
    condition, chosen, other = b.converted_all(op.operands)
    if condition.type is I1 and (count := spirv.member_count(chosen.type)):
        condition = b.emit(spirv.CompositeConstruct([condition] * count, chosen.type.with_element(I1)))
    b.replace_with(op, spirv.Select(condition, chosen, other))
    return True


def _take_body(b: KernelRewriter, source: Region, destination: Block) -> list[Value]:
    """Move the ops of `source` to `destination`, go on after them, and give what they yield."""
    b.at_end(destination)
    if source.is_empty:
        return []
    *ops, terminator = source.entry
    for op in ops:
        destination.insert(op)
    return b.converted_all(terminator.operands)


@patterns(scf.If)
def selection(op: scf.If, b: KernelRewriter) -> bool:
    types, condition = b.result_types(op), b.converted(op.condition)
    header, merge = Block(), Block(types, op.loc)
    arms = [Block() for region in op.regions if not region.is_empty]
    new = b.insert(spirv.Selection(types, Region(header, *arms, merge)))
    b.at_end(header)
    b.insert(spirv.BranchConditional(condition, arms[0], (), (*arms, merge)[1], ()))
    for region, arm in zip(op.regions, arms, strict=False):
        yielded = _take_body(b, region, arm)
        b.insert(spirv.Branch(merge, yielded))
    b.at_end(merge)
    b.insert(spirv.Merge(merge.arguments))
    b.replace(op, new.outputs)
    return True


@patterns(scf.For)
def loop(op: scf.For, b: KernelRewriter) -> bool:
    lower, upper, step, *inits = b.converted_all(op.operands)
    entry, body, continuing, merge = (Block() for _ in range(4))
    header = Block(types_of((lower, *inits)), op.loc)
    new = b.insert(spirv.Loop(types_of(inits), Region(entry, header, body, continuing, merge)))
    variable, *carried = header.arguments
    for old, argument in zip(op.body.arguments, header.arguments, strict=True):
        b.replace_value(old, [argument])
    b.at_end(entry)
    b.insert(spirv.Branch(header, [lower, *inits]))
    b.at_end(header)
    goes_on = b.emit((spirv.ULessThan if op.unsigned else spirv.SLessThan)(variable, upper))
    b.insert(spirv.BranchConditional(goes_on, body, (), merge, ()))
    yielded = _take_body(b, op.body, body)
    b.insert(spirv.Branch(continuing))
    b.at_end(continuing)
    b.insert(spirv.Branch(header, [b.emit(spirv.IAdd(variable, step)), *yielded]))
    b.at_end(merge)
    b.insert(spirv.Merge(carried))
    b.replace(op, new.outputs)
    return True


@patterns(scf.While)
def open_loop(op: scf.While, b: KernelRewriter) -> bool:
    inits = b.converted_all(op.inits)
    entry, body, continuing, merge = (Block() for _ in range(4))
    header = Block(types_of(inits), op.loc)
    new = b.insert(spirv.Loop(b.result_types(op), Region(entry, header, body, continuing, merge)))
    for old, argument in zip(op.before.arguments, header.arguments, strict=True):
        b.replace_value(old, [argument])
    b.at_end(entry)
    b.insert(spirv.Branch(header, inits))
    goes_on, *passed = _take_body(b, op.before, header)
    b.insert(spirv.BranchConditional(goes_on, body, (), merge, ()))
    for old, value in zip(op.after.arguments, op.before.entry.terminator.operands[1:], strict=True):
        old.replace_all_uses_with(value)
    yielded = _take_body(b, op.after, body)
    b.insert(spirv.Branch(continuing))
    b.at_end(continuing)
    b.insert(spirv.Branch(header, yielded))
    b.at_end(merge)
    b.insert(spirv.Merge(passed))
    b.replace(op, new.outputs)
    return True


def finish_kernel(kernel: spirv.Func, index: IntegerType) -> None:
    """Lower what is not yet of SPIR-V, and tidy up."""
    _lower(kernel, index)
    for constant in reversed(kernel.find_all(spirv.Constant)):
        kernel.body.entry.insert(constant, kernel.body.entry.first)
    eliminate_common_subexpressions(kernel)
    erase_dead_values(kernel.body)
    for load in kernel.find_all(spirv.Load):
        if not load.result.uses:
            load.erase()
    erase_dead_values(kernel.body)
