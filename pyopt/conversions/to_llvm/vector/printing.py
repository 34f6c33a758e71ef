"""`vector.print` of a number, a string or punctuation, as calls of the runtime."""

from __future__ import annotations

from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.dialects import arith, llvm, vector
from pyopt.ir.core import Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import BF16, F16, F32, F64, I8, I16, I64, INDEX, IntegerType, Type
from pyopt.rewrite.patterns import PatternSet
from pyopt.support.text import to_bytes

patterns = PatternSet()

_PUNCTUATION = {"newline": "printNewline", "comma": "printComma", "open": "printOpen", "close": "printClose"}
_FLOAT_PRINTERS: dict[Type, str] = {F16: "printF16", BF16: "printBF16", F32: "printF32", F64: "printF64"}


@patterns(vector.Print)
def print_scalar(op: vector.Print, b: LLVMRewriter) -> bool:
    if op.text is not None:
        b.call("printString", [_string(b, op.text + "\0")])
    elif op.source and not _print_number(b, op.source):
        return False
    elif op.punctuation in _PUNCTUATION:
        b.call(_PUNCTUATION[op.punctuation], [])
    b.erase(op)
    return True


def _string(b: LLVMRewriter, text: str) -> Value:
    data = to_bytes(text)
    contents = DenseElementsAttr.of_numbers(TensorType((len(data),), I8), data)
    type = llvm.string_type(text)
    return b.gep(type, b.global_constant("vector_print_str", type, contents), 0)


def _print_number(b: LLVMRewriter, number: Value) -> bool:
    type, value = number.type, b.converted(number)
    if type in _FLOAT_PRINTERS:
        b.call(_FLOAT_PRINTERS[type], [b.emit(llvm.Bitcast(value, I16)) if type in (F16, BF16) else value])
    elif type is INDEX:
        b.call("printU64", [b.resize(value, I64, signed=False)])
    elif isinstance(type, IntegerType) and type.width <= 64:
        is_unsigned = type.signedness == "u"
        if type.width < 64:
            value = b.emit((arith.ExtUI if is_unsigned or type.width == 1 else arith.ExtSI)(value, I64))
        b.call("printU64" if is_unsigned else "printI64", [value])
    else:
        return False
    return True
