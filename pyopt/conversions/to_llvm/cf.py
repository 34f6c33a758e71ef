"""Lowers the cf dialect. A block's arguments are converted along with the first branch to it."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.conversions.to_llvm.guards import require
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter, may_branch
from pyopt.dialects import arith, cf, llvm
from pyopt.dialects.cf.ops import SIZE_CHECK
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import I8, I32
from pyopt.rewrite.patterns import PatternSet
from pyopt.support.text import to_bytes

patterns = PatternSet()
complete_patterns = PatternSet()

_COUNTERPARTS: Mapping[type[Op], type[Op]] = {cf.Br: llvm.Br, cf.CondBr: llvm.CondBr, cf.Switch: llvm.Switch}
_ORDERS = {"lt": "below ", "le": "at most ", "gt": "above ", "ge": "at least "}
_RELATIONS = {
    "eq": "",
    "ne": "other than ",
    **{sign + order: words for order, words in _ORDERS.items() for sign in "su"},
}


@patterns(*_COUNTERPARTS)
def branch(op: Op, b: LLVMRewriter) -> bool:
    operands = b.converted_all(op.operands)
    for block in op.successors:
        b.convert_block_types(block)
    properties = dict(op.properties)
    if isinstance(op, cf.Switch) and (values := op.case_values):
        type = values.type.with_element(operands[0].type)
        properties["case_values"] = DenseElementsAttr(type, values.data)
    lowered = _COUNTERPARTS[op.__class__].create(operands, (), properties, successors=op.successors)
    b.replace_with(op, lowered if isinstance(op, cf.Switch) else lowered.with_attributes(op.attributes))
    return True


@complete_patterns(cf.Assert, benefit=2)
def guarded_assertion(op: cf.Assert, b: LLVMRewriter) -> bool:
    """A failed check of sizes also gives the two numbers that it compared."""
    if not b.options.guarded:
        return False
    message, numbers = op.message.replace("{", "{{").replace("}", "}}"), []
    comparison = op.condition.defined_by(arith.CmpI)
    if SIZE_CHECK not in op.attributes:
        message = f"assertion failed: {message}"
    elif comparison:
        message, numbers = f"{message}: {{}} is not {_RELATIONS[comparison.predicate]}{{}}", [*comparison.operands]
    require(b, b.converted(op.condition), message, *b.converted_all(numbers)).with_attributes(op.attributes)
    b.erase(op)
    return True


@patterns(cf.Assert)
def assertion(op: cf.Assert, b: LLVMRewriter) -> bool:
    """A failure prints the message and aborts."""
    if not may_branch(op):
        return False
    condition = b.converted(op.condition)
    head, rest = b.split_before(op)
    assert head.region
    failure = b.add_block(head.region)
    _print_message(b, op.message)
    if b.options.complete:
        # `abort` would drop what is still buffered, the message included.
        b.call("fflush", [b.emit(llvm.Zero(llvm.PTR))], I32)
    b.call("abort", [])
    b.insert(llvm.Unreachable())
    b.at_end(head)
    b.replace_with(op, llvm.CondBr(condition, rest, (), failure, ()))
    return True


def _print_message(b: LLVMRewriter, text: str) -> None:
    data = to_bytes(text) + b"\0"
    type = llvm.ArrayType(len(data), I8)
    address = b.global_constant("assert_msg", type, DenseElementsAttr(TensorType((len(data),), I8), data))
    # MLIR declares `puts` without a result, but the program may have declared it as C does.
    declared = b.symbols.symbols_in(b.module).get("puts")
    result = next(iter(declared.result_types), None) if isinstance(declared, FunctionLike) else None
    b.call("puts", [b.gep(type, address, 0)], result)
