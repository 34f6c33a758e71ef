"""`--convert-linalg-to-std`: each Linalg op on buffers as a call of a library function that the user supplies."""

from __future__ import annotations

from pyopt.dialects import func, linalg, memref
from pyopt.dialects.bufferization.buffers import any_layout_type
from pyopt.dialects.linalg.regular.rows import RowOp
from pyopt.ir.attributes import IntegerAttr, UnitAttr
from pyopt.ir.core import Op, Region
from pyopt.ir.diagnostics import report
from pyopt.ir.shaped import DYNAMIC, MemRefType, VectorType
from pyopt.ir.symbols import SymbolTables, nearest_symbol_table
from pyopt.ir.types import FloatType, FunctionType, IndexType, Type, is_signless_integer
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.conversion import apply_conversion
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget

_NAMELESS = "op_has_no_registered_library_name"


def _mangled(type: Type) -> str | None:
    if isinstance(type, FloatType | IndexType) or is_signless_integer(type):
        return str(type)
    if not isinstance(type, MemRefType | VectorType) or (element := _mangled(type.element)) is None:
        return None
    if isinstance(type, VectorType):
        return f"vector{'x'.join(map(str, type.shape))}{element}"
    stem = "view" + "".join("sx" if size == DYNAMIC else f"{size}x" for size in type.shape) + element
    if type.memory_space is None:
        return stem
    return f"{stem}as{type.memory_space.value}" if isinstance(type.memory_space, IntegerAttr) else None


def _library_name(op: linalg.StructuredOp) -> str | None:
    if isinstance(op, linalg.Generic):
        return _NAMELESS if op.library_call is None else op.library_call
    if not isinstance(op, linalg.NamedOp) or isinstance(op, linalg.Contract):
        return _NAMELESS
    parts = [_mangled(value.type) for value in op.operands]
    return None if None in parts else "_".join([op.name.replace(".", "_"), *filter(None, parts)])


def _says_more_than_its_name(op: linalg.StructuredOp) -> bool:
    if isinstance(op, linalg.Elementwise) or (isinstance(op, linalg.WithCustomMaps) and op.maps != op.default_maps):
        return True
    return isinstance(op, RowOp) and op.maps != op.maps_for()


def _parameter_type(type: Type) -> Type:
    return any_layout_type(type, type.memory_space) if isinstance(type, MemRefType) else type


def call_library(op: linalg.StructuredOp, rewriter: Rewriter, symbols: SymbolTables) -> func.Call | Declined:
    """The function is declared if it is not yet."""
    name, table = _library_name(op), nearest_symbol_table(op)
    if op.results:
        return Declined("it works on tensors")
    if not name or table is None:
        return Declined("there is no name for its function")
    type = FunctionType(tuple([_parameter_type(value.type) for value in op.operands]), ())
    if (callee := symbols.lookup(op, name)) is None:
        with rewriter.before(table.regions[0].entry.terminator):
            callee = rewriter.insert(func.Func(name, type, Region(), "private"))
        callee.set_attribute("llvm.emit_c_interface", UnitAttr())
        symbols.insert(table, callee)
    if not isinstance(callee, func.Func) or callee.function_type is not type:
        return Declined(f"@{name} is not a function of type '{type}'")
    if name != _NAMELESS and _says_more_than_its_name(op):
        report(op.warning(f"the call of @{name} does not pass on the op's kind, indexing maps, strides or dilations"))
    arguments = [
        rewriter.emit(memref.Cast(value, wanted)) if isinstance(wanted, MemRefType) else value
        for value, wanted in zip(op.operands, type.inputs, strict=True)
    ]
    return rewriter.replace_with(op, func.Call(name, arguments, ()))


@declare_pass("convert-linalg-to-std", title="ConvertLinalgToStandardPass", anchor="builtin.module")
def convert_to_calls(root: Op) -> None:
    """Replace Linalg ops on buffers with calls of library functions."""
    patterns, symbols = PatternSet(), SymbolTables()

    @patterns(linalg.StructuredOp)
    def lower(op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
        if isinstance(outcome := call_library(op, rewriter, symbols), Declined):
            raise op.plain_error(f"failed to legalize operation '{op.name}'").hint(outcome.reason)
        return True

    legal = "affine", "arith", "func", "memref", "scf", type(root)
    apply_conversion(root, patterns, ConversionTarget(legal=legal, full=True))
