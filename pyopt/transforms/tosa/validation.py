"""`--tosa-attach-target` says what a device implements, and `--tosa-validate` checks a module against that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from pyopt.dialects import tosa
from pyopt.dialects.tosa.attributes import EXTENSIONS, LEVELS, PROFILES, VERSIONS, TargetEnvAttr
from pyopt.dialects.tosa.types import F8E8M0, MICRO_TYPES, ShapeType
from pyopt.interfaces.constants import constant_of
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import BF16, F16, F32, IntegerType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.transforms.tosa.levels import excesses
from pyopt.transforms.tosa.profiles import missing_support, unsupported_types
from pyopt.transforms.tosa.strict import departure

_TARGET = "tosa.target_env"
_DRAFT_EXTENSIONS = ("mxfp", "int64", "shape")
_ROUNDING_EXTENSIONS = {"DOUBLE_ROUND": "doubleround", "INEXACT_ROUND": "inexactround"}
#: From which operand on they must be constants, without the `dynamic` extension.
_FIRST_CONSTANT: dict[type[Op], int] = {
    **dict.fromkeys((tosa.Table, tosa.Rescale, tosa.AvgPool2D, tosa.Negate, tosa.SliceShape), 1),
    **dict.fromkeys((tosa.Mul, tosa.Pad, tosa.MatMul), 2),
    **dict.fromkeys((tosa.Conv2D, tosa.Conv3D, tosa.DepthwiseConv2D, tosa.TransposeConv2D), 3),
}


@declare_pass("tosa-attach-target", title="TosaAttachTarget", anchor="builtin.module")
def attach_target(
    root: Op,
    *,
    extensions: Sequence[str] = option((), "The extensions that the device has"),
    level: str = option("8k", "The limits on sizes", choices=LEVELS),
    profiles: Sequence[str] = option((), "The profiles that the device has"),
    specification_version: str = option("1.0", "The version of TOSA", choices=VERSIONS, name="specification_version"),
) -> None:
    """Record on the module what a device implements."""
    for noun, given, known in (("profile", profiles, PROFILES), ("extension", extensions, EXTENSIONS)):
        if unknown := next((name for name in given if name not in known), None):
            choices = ", ".join(name for name in known if name != "none")
            raise root.plain_error(f"Unknown TOSA {noun} name passed in '{unknown}', supported {noun}s are: {choices}")
    root.set_attribute(_TARGET, TargetEnvAttr(specification_version, level, tuple(profiles), tuple(extensions)))


def _target_of(module: Op) -> TargetEnvAttr:
    given = (op.attributes.get(_TARGET) for op in (module, *module.ancestors()))
    target = next((each for each in given if isinstance(each, TargetEnvAttr)), None)
    if target is None:
        return TargetEnvAttr("1.0", "8k", ("pro_int", "pro_fp"), ())
    for name in target.extensions if target.version == "1.0" else ():
        if name in _DRAFT_EXTENSIONS:
            raise module.plain_error(
                f"extension '{name}' is not compatible with the target version 1.0, minimum required version is 1.1"
            )
    return target


def _is_specified(element: Type, allows_unsigned: bool) -> bool:
    if not isinstance(element, IntegerType):
        return isinstance(element, ShapeType) or element in (F32, F16, BF16, F8E8M0, *MICRO_TYPES)
    if element.signedness:
        return allows_unsigned and element.width in (8, 16, 32)
    return element.width in (1, 4, 8, 16, 32, 48, 64)


class _Validator:
    def __init__(self, target: TargetEnvAttr, is_strict: bool, allows_any_types: bool) -> None:
        self._target, self._is_strict, self._allows_any_types = target, is_strict, allows_any_types
        self._symbols = SymbolTables()

    def errors(self, op: Op) -> Iterator[CompileError]:
        if problem := self._type_problem(op):
            yield op.error(problem)
            return
        yield from map(op.error, self._problems(op))
        if self._is_strict and (error := departure(op)):
            yield error

    def _type_problem(self, op: Op) -> str | None:
        allows_unsigned = isinstance(op, tosa.Rescale) and not self._is_strict
        for value in (*op.operands, *op.results):
            if not _is_specified(value.type.scalar, allows_unsigned):
                return f"is not profile-aligned: element type '{value.type.scalar}' is not legal"
        missing = missing_support(op, self._target) if self._is_strict else None
        return missing or (None if self._allows_any_types else unsupported_types(op))

    def _problems(self, op: Op) -> Iterator[str]:
        target = self._target
        if "dynamic" not in target.extensions and (first := _FIRST_CONSTANT.get(type(op))):
            variables = [index for index in range(first, len(op.operands)) if not constant_of(op.operands[index])]
            if variables:
                yield f"expected compile time resolvable constant, but got variable value for operand #{variables[0]}"
        if target.level != "none":
            yield from islice(excesses(op, allows_dynamic=target.version != "1.0"), 1)
        if isinstance(op, tosa.Rescale):
            extension = _ROUNDING_EXTENSIONS.get(op.rounding_mode)
            if extension and extension not in target.extensions:
                yield f"failed attribute check: rounding_mode = {op.rounding_mode} requires extension [{extension}]"
        if isinstance(op, tosa.VariableAccess):
            variable, (value,) = self._symbols.lookup(op, op.variable), op.operands or op.results
            if isinstance(variable, tosa.Variable) and value.type is not variable.tensor_type:
                yield f"{'operand' if op.operands else 'result'} type does not equal variable type"


@declare_pass("tosa-validate", title="TosaValidation", anchor="builtin.module")
def validate(
    root: Op,
    *,
    allow_invalid_op_datatype_combinations: bool = option(False, "Accept types that no profile has for an op"),
    strict_op_spec_alignment: bool = option(False, "Also check profiles, extensions and the specification's rules"),
) -> None:
    """Check TOSA ops against the module's target."""
    validator = _Validator(_target_of(root), strict_op_spec_alignment, allow_invalid_op_datatype_combinations)
    errors = [error for op in root.walk(post_order=True) if op.dialect == "tosa" for error in validator.errors(op)]
    if errors:
        raise errors[0].followed_by(*errors[1:])
