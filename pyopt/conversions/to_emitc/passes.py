"""`--convert-to-emitc`, and the pass for each dialect that it covers."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.to_emitc import arith, control, functions, memory
from pyopt.conversions.to_emitc.rewriter import CRewriter, CTypes, SameTypes
from pyopt.dialects import func, scf
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, OpKind

_BY_DIALECT = {"arith": arith.patterns, "func": functions.patterns, "memref": memory.patterns, "scf": control.patterns}


def _convert(root: Op, patterns: PatternSet, types: CTypes, illegal: Sequence[OpKind]) -> None:
    # All else is legal, so that it is not folded on the way.
    CRewriter(types).convert(root, patterns, ConversionTarget(legal=[Op], illegal=illegal))


@declare_pass("convert-to-emitc", title="ConvertToEmitC")
def convert_to_emitc(
    root: Op, *, filter_dialects: Sequence[str] = option((), "Convert only these of arith, func, memref and scf")
) -> None:
    """Convert what C can express of arith, func, memref and scf, and leave the rest."""
    dialects = filter_dialects or list(_BY_DIALECT)
    for name in dialects:
        if name not in _BY_DIALECT:
            raise root.plain_error(f"dialect does not implement ConvertToEmitCPatternInterface: {name}")
    types = CTypes(sizes="arith" in dialects or "scf" in dialects, arrays="memref" in dialects)
    patterns = PatternSet(*[_BY_DIALECT[name] for name in dialects])
    CRewriter(types).convert(root, patterns, ConversionTarget(legal=["emitc"]))


@declare_pass("convert-arith-to-emitc", title="ConvertArithToEmitC")
def convert_arith_to_emitc(root: Op) -> None:
    """Turn arith ops into C operators."""
    _convert(root, arith.patterns, CTypes(sizes=True), ["arith"])


@declare_pass("convert-func-to-emitc", title="ConvertFuncToEmitC", anchor="builtin.module")
def convert_func_to_emitc(root: Op) -> None:
    """Turn functions of at most one result into C functions."""
    _convert(root, functions.patterns, SameTypes(), [func.Func, func.Call, func.Return])


@declare_pass("convert-scf-to-emitc", title="SCFToEmitC")
def convert_scf_to_emitc(root: Op) -> None:
    """Turn loops and conditionals into C statements."""
    _convert(root, control.patterns, CTypes(sizes=True), [scf.For, scf.If, scf.IndexSwitch, scf.While])


@declare_pass("convert-memref-to-emitc", title="ConvertMemRefToEmitC", anchor="builtin.module")
def convert_memref_to_emitc(root: Op, *, lower_to_cpp: bool = option(False, "Include the headers of C++")) -> None:
    """Turn memrefs of a static shape into C arrays."""
    _convert(root, memory.patterns, CTypes(arrays=True), ["memref"])
    memory.include_headers(root, cpp=lower_to_cpp)


@declare_pass("convert-math-to-emitc", title="ConvertMathToEmitC")
def convert_math_to_emitc(
    root: Op, *, language_target: str = option("c99", "Whose names to call", choices=("c99", "cpp11"))
) -> None:
    """Turn math ops into calls of the C or C++ library."""
    _convert(root, functions.library_patterns(cpp=language_target == "cpp11"), CTypes(), list(functions.LIBRARY))
