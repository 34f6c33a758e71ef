"""The enumerations of linalg."""

from __future__ import annotations

from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op
from pyopt.ir.declare.enums import EnumAttr
from pyopt.ir.declare.kinds import ArrayKind

PARALLEL, REDUCTION = "parallel", "reduction"
#: MLIR caches the maps of a named op under this name, and the generic form shows it.
RECORDED_MAPS = "linalg.memoized_indexing_maps"


def _numbered(cases: tuple[str, ...]) -> str:
    return f"allowed 32-bit signless integer cases: {', '.join(map(str, range(len(cases))))}"


class IteratorTypeAttr(EnumAttr, name="linalg.iterator_type"):
    cases = (PARALLEL, REDUCTION)
    summary = "Iterator type"
    cpp_name = "::mlir::utils::IteratorType"


class UnaryFunctionAttr(EnumAttr, name="linalg.unary_fn"):
    cases = tuple("exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf".split())
    summary = _numbered(cases)
    cpp_name = "::mlir::linalg::UnaryFn"
    definition = "UnaryFnAttr"


class BinaryFunctionAttr(EnumAttr, name="linalg.binary_fn"):
    cases = tuple("add sub mul div div_unsigned max_signed min_signed max_unsigned min_unsigned powf".split())
    summary = _numbered(cases)
    cpp_name = "::mlir::linalg::BinaryFn"
    definition = "BinaryFnAttr"


class TernaryFunctionAttr(EnumAttr, name="linalg.ternary_fn"):
    cases = ("select",)
    summary = _numbered(cases)
    cpp_name = "::mlir::linalg::TernaryFn"
    definition = "TernaryFnAttr"


class ElementwiseKindAttr(EnumAttr, name="linalg.elementwise_kind"):
    cases = (*UnaryFunctionAttr.cases, *BinaryFunctionAttr.cases, *TernaryFunctionAttr.cases)
    summary = _numbered(cases)
    cpp_name = "::mlir::linalg::ElementwiseKind"
    definition = "ElementwiseKindAttr"


class CastAttr(EnumAttr, name="linalg.type_fn"):
    cases = ("cast_signed", "cast_unsigned")
    summary = _numbered(cases)
    cpp_name = "::mlir::linalg::TypeFn"
    definition = "TypeFnAttr"


ITERATOR_TYPES = ArrayKind("Iterator type should be an enum.", IteratorTypeAttr.kind())
CAST = CastAttr.kind()


def arity_of(function: str) -> int:
    return 1 if function in UnaryFunctionAttr.cases else 2 if function in BinaryFunctionAttr.cases else 3


def verify_discardable(op: Op, name: str, value: Attribute) -> None:
    if name != RECORDED_MAPS:
        raise op.plain_error(f"attribute '\"{name}\"' not supported by the linalg dialect")
