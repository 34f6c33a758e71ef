"""Computes on floats that the target lacks in a wider type, rounding after each op."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, math
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import F32, F64, FloatType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.conversion import ConversionRewriter, Values
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, TypeConverter
from pyopt.support.floats import FORMATS

#: It lets a later rewrite drop a rounding that is extended again at once.
_CONTRACT = frozenset({"contract"})
_VECTOR_ARITHMETIC = {
    f"vector.{name}" for name in ("contract", "fma", "multi_reduction", "outerproduct", "reduction", "scan")
}
_ONLY_MOVING = (arith.Bitcast, arith.Constant, arith.ExtF, arith.TruncF, arith.Select)
_TARGET_TYPE = option("f32", "The type to compute in")

patterns = PatternSet()


class _WideningTypes(TypeConverter):
    def __init__(self, is_lacking: Callable[[FloatType], bool], target: FloatType) -> None:
        self._is_lacking, self._target = is_lacking, target

    def convert(self, type: Type) -> Type:
        element = type.element if isinstance(type, ShapedType) else type
        return type.with_element(self._target) if isinstance(element, FloatType) and self._is_lacking(element) else type


class _WideningRewriter(ConversionRewriter[_WideningTypes]):
    def materialize(self, inputs: Values, type: Type, original: Type) -> Value | None:
        return self.emit(arith.ExtF(inputs[0], type, fastmath=_CONTRACT))


@declare_pass("arith-emulate-unsupported-floats", title="ArithEmulateUnsupportedFloats")
def emulate_unsupported_floats(
    root: Op,
    *,
    source_types: Sequence[str] = option((), "The types that the target cannot compute in"),
    target_type: str = _TARGET_TYPE,
) -> None:
    """Do arithmetic on some float types in a wider one."""
    target = _float_type(root, target_type, "target")
    lacking = [_float_type(root, name, "source") for name in source_types]
    if target in lacking:
        raise root.plain_error("target type cannot be an unsupported source type")

    def computes(op: Op) -> bool:
        return op.name in _VECTOR_ARITHMETIC or (op.dialect == "arith" and not isinstance(op, _ONLY_MOVING))

    _widen(root, _WideningTypes(lacking.__contains__, target), computes)


@declare_pass("math-extend-to-supported-types", title="MathExtendToSupportedTypes")
def extend_to_supported_types(
    root: Op,
    *,
    extra_types: Sequence[str] = option((), "The types besides f32 and f64 that the target can compute in"),
    target_type: str = _TARGET_TYPE,
) -> None:
    """Compute math functions of narrow floats in a wider type."""
    target = _float_type(root, target_type, "target")
    supported = [F32, F64, *[_float_type(root, name, "source") for name in extra_types]]
    types = _WideningTypes(lambda type: type not in supported, target)
    _widen(root, types, lambda op: op.dialect == "math" and not isinstance(op, math.Fma))


def _float_type(root: Op, name: str, role: str) -> FloatType:
    if name not in FORMATS:
        raise root.plain_error(f"could not map {role} type '{name}' to a known floating-point type")
    return FloatType(name)


def _widen(root: Op, types: _WideningTypes, computes: Callable[[Op], bool]) -> None:
    def is_legal(op: Op) -> bool:
        return not computes(op) or types.is_legal(types_of(op.operands + op.results))

    _WideningRewriter(types).convert(root, patterns, ConversionTarget(dynamic={Op: is_legal}))


@patterns(Op)
def compute_wider(op: Op, b: _WideningRewriter) -> bool:
    for type in types_of(op.operands + op.results):
        wider = b.types.convert(type)
        if wider is not type and arith.element_bits(wider) <= arith.element_bits(type):
            raise op.error(f"cannot compute in '{wider.scalar}', which is no wider than '{type.scalar}'")
    types = [b.types.convert(result.type) for result in op.results]
    wide = b.insert(op.create(b.converted_all(op.operands), types, op.properties, op.attributes))
    rounded = [
        new if new.type is old.type else b.emit(arith.TruncF(new, old.type, fastmath=_CONTRACT))
        for old, new in zip(op.results, wide.results, strict=True)
    ]
    b.replace(op, rounded)
    return True
