"""Functions, calls and returns, and the math ops that the C library has."""

from __future__ import annotations

from pyopt.conversions.to_emitc.rewriter import CRewriter
from pyopt.dialects import emitc, func, math
from pyopt.ir.core import Op, types_of
from pyopt.ir.types import F32, F64, FunctionType
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()

LIBRARY: dict[type[Op], str] = {
    op_class: op_class.name.removeprefix("math.")
    for op_class in (math.Acos, math.Asin, math.Atan2, math.Ceil, math.Cos, math.Exp, math.Floor, math.Round, math.Sin)
} | {math.AbsF: "fabs", math.PowF: "pow"}


@patterns(func.Func)
def function(op: func.Func, b: CRewriter) -> bool:
    inputs = [each for each in map(b.types.convert, op.argument_types) if each]
    results = b.types.assignable(op.result_types)
    if results is None or len(results) > 1 or len(inputs) < len(op.argument_types):
        return False
    specifiers = ("extern",) if op.is_external else ("static",) if op.visibility == "private" else None
    type = FunctionType(tuple(inputs), tuple(results))
    new = b.insert(emitc.Func(op.sym_name, type, op.body.take(), specifiers))
    new.with_attributes({key: value for key, value in op.properties.items() if key != "function_type"})
    new.with_attributes(op.attributes)
    b.erase(op)
    retyped = {block for block in new.body if not b.types.is_legal(types_of(block.arguments))}
    if all(b.types.convert(value.type) for block in retyped for value in block.arguments):
        for block in new.body:
            b.convert_block_types(block)
        for block in new.body:
            if not retyped.isdisjoint(block.successors):
                block.terminator.set_operands(b.converted_all(block.terminator.operands))
    else:
        b.convert_block_types(new.body.entry)
    return True


@patterns(func.Call)
def call(op: func.Call, b: CRewriter) -> bool:
    arguments, results = b.converted_all(op.arguments), b.types.assignable(types_of(op.results))
    if results is None or len(results) > 1 or not all(map(emitc.is_supported, types_of(arguments))):
        return False
    new = b.replace_with(op, emitc.Call(op.callee, arguments, results))
    new.with_attributes({**op.properties, **op.attributes})
    return True


@patterns(func.Return)
def leave(op: func.Return, b: CRewriter) -> bool:
    if not isinstance(op.parent, emitc.Func):
        return False
    b.replace_with(op, emitc.Return(*b.converted_all(op.values)))
    return True


def library_patterns(*, cpp: bool) -> PatternSet:
    calls = PatternSet()

    @calls(*LIBRARY)
    def call_library(op: Op, b: CRewriter) -> bool:
        name, result = LIBRARY[type(op)], op.results[0].type
        if result not in (F32, F64):
            return False
        callee = f"std::{name}" if cpp else name + "f" * (result is F32)
        b.replace_with(op, emitc.CallOpaque(callee, b.converted_all(op.operands), [result]))
        return True

    return calls
