"""The element types that the TOSA specification allows for each op, and the profiles or extensions that they need."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pyopt.dialects import tosa
from pyopt.dialects.tosa.attributes import EXTENSIONS, TargetEnvAttr
from pyopt.dialects.tosa.casts import BlockScaled
from pyopt.dialects.tosa.types import ShapeType
from pyopt.ir.core import Op, per_class
from pyopt.ir.types import IntegerType, Type

# Ops, and rows of the form "signature: each type that T may be". The order of rows decides which is suggested.
# After a type, "~" says that either profile has it, "!" that it needs the int16 extension, and "*" version 1.1.
_FLOATS = "f16 f32 bf16"
_FP8 = "fp8e4m3 fp8e5m2"
_MICRO = f"fp4e2m1 fp6e2m3 fp6e3m2 {_FP8} mxint8"
_MOVED = f"i1~ i8 i16 i32 f16 f32 i64 {_FP8} bf16"
_INDEXED = f"i8 i16 i32 f16 f32 {_FP8} bf16", f"i8 i16 i32 i64 f16 f32 {_FP8} bf16"
_ROWS: dict[str, tuple[str, ...]] = {
    "argmax": (f"T i32: i8 f16 f32 i16! {_FP8} bf16", f"T i64: {_INDEXED[1]}"),
    "avg_pool2d": ("T T T i32 T: i8 i16!", f"T T T f16 T: f16 {_FP8}", f"T T T f32 T: {_FLOATS}"),
    "conv2d conv3d depthwise_conv2d transpose_conv2d": (
        "i8 T i32 i8 T i32 i32: i8 i4",
        "i16 T i48 i16 T i48 i48: i8",
        f"T T f16 T T f16 f16: f16 {_FP8}",
        f"T T T T T f32 T: {_FLOATS}",
    ),
    "matmul": (
        "T T T T i32: i8",
        "T T T T i48: i16",
        f"T T T T f16: f16 {_FP8}",
        "T T T T f32: f16 f32 fp8e4m3* fp8e5m2* bf16",
        "fp8e4m3 fp8e5m2 fp8e4m3 fp8e5m2 T: f16* f32*",
        "fp8e5m2 fp8e4m3 fp8e5m2 fp8e4m3 T: f16* f32*",
    ),
    "matmul_t_block_scaled": (f"T fp8e8m0 T fp8e8m0 f32: {_MICRO}",),
    "max_pool2d": (f"T T: i8 f16 f32 i16! {_FP8} bf16",),
    "fft2d": ("T T T T: f32",),
    "rfft2d": ("T T T: f32",),
    "clamp": ("T T: i8 f16 f32 i16! bf16",),
    "ceil cos erf exp floor log reciprocal reduce_product rsqrt sigmoid sin tanh": (f"T T: {_FLOATS}",),
    "pow": (f"T T T: {_FLOATS}",),
    "add sub": (f"T T T: i32~ i64 {_FLOATS}",),
    "maximum minimum": (f"T T T: i32 i64 {_FLOATS}",),
    "mul": ("T T i32: i8 i16", f"T T T: i32~ i64 {_FLOATS}"),
    "intdiv": ("T T T: i32~ i64",),
    "arithmetic_right_shift bitwise_and bitwise_or bitwise_xor": ("T T T: i8 i16 i32 i64",),
    "logical_left_shift logical_right_shift": ("T T T: i8~ i16~ i32~ i64",),
    "logical_and logical_or logical_xor": ("T T T: i1~",),
    "logical_not reduce_all reduce_any": ("T T: i1~",),
    "table": ("T T T: i8", "T T i32: i16!"),
    "abs reduce_sum": (f"T T: i32 i64 {_FLOATS}",),
    "bitwise_not": ("T T: i8 i16 i32 i64",),
    "clz": ("T T: i32 i64",),
    "negate": (f"T T T T: i8 i16 i32 i64 {_FLOATS}",),
    "select": (f"T T T: i1~ i8 i16 i32 i64 {_FLOATS}",),
    "equal greater greater_equal": (f"T T i1: i32 i64 {_FLOATS}",),
    "reduce_max reduce_min": (f"T T: i8 i16 i32 i64 {_FLOATS}",),
    "concat": (f"T T: {_MOVED.replace('i16', 'i16!')}",),
    "pad": (f"T T T: {_MOVED}",),
    "reshape reverse slice tile transpose": (f"T T: {_MOVED}",),
    "gather": (f"T i32 T: {_INDEXED[0]}", f"T i64 T: {_INDEXED[1]}"),
    "scatter": (f"T i32 T T: {_INDEXED[0]}", f"T i64 T T: {_INDEXED[1]}"),
    "resize": ("i8 T: i32 i8", "i16 T: i48 i16!", f"T T: {_FLOATS}"),
    "cast": (
        "i1 T: i8 i16 i32",
        "i8 T: i1 i16 i32",
        "i16 T: i1 i8 i32",
        "i32 T: i1 i8 i16",
        *[f"{integer} T: {_FLOATS}" for integer in ("i8", "i16", "i32")],
        "f16 T: i8 i16 i32 f32",
        "bf16 T: i8 i16 i32 f32",
        "f32 T: i8 i16 i32 f16 bf16",
        "i32 T: i64",
        "i64 T: i32",
        *[row for small in _FP8.split() for row in (f"T {small}: bf16", f"{small} T: bf16")],
        *[row for small in _FP8.split() for row in (f"{small} T: f16 f32", f"T {small}: f16 f32")],
    ),
    "cast_from_block_scaled": (f"T fp8e8m0 bf16: {_MICRO}", f"T fp8e8m0 f32: {_MICRO}"),
    "cast_to_block_scaled": (f"f32 T fp8e8m0: {_MICRO}", f"bf16 T fp8e8m0: {_MICRO}"),
    "rescale": tuple([f"{source} {source} T T: i8 i16 i32" for source in ("i8", "i16", "i32", "i48")]),
    "const": (f"T: i1~ i8~ i16~ i32~ f16 f32 i4 i48 i64 {_FP8} bf16 fp8e8m0 fp6e3m2 fp6e2m3 fp4e2m1 mxint8",),
    "identity": (f"T T: i1~ i8~ i16~ i32~ f16 f32 i4 i48 i64 {_FP8} bf16",),
    "variable variable_read variable_write": ("T: i8 f16 f32",),
    "dim": (f"T: i1~ i8~ i16~ i32~ f16~ f32~ {_FP8} bf16 fp6e3m2 fp6e2m3 fp4e2m1 mxint8 fp8e8m0 i64",),
}

_NAMES = {
    "f8E4M3FN": "fp8e4m3", "f8E5M2": "fp8e5m2", "f8E8M0FNU": "fp8e8m0", "f6E2M3FN": "fp6e2m3", "f6E3M2FN": "fp6e3m2",
    "f4E2M1FN": "fp4e2m1", "!tosa.mxint8": "mxint8",
}  # fmt: skip
_EXTENSION_OF_TYPE = {
    **dict.fromkeys(_NAMES.values(), "mxfp"),
    **{name: name for name in ("bf16", "fp8e4m3", "fp8e5m2")},
    "i4": "int4",
    "i48": "int16",
    "i64": "int64",
}
_EXTENSION_OF_FAMILY: dict[type[Op], str] = {
    tosa.Fourier: "fft",
    tosa.ControlFlow: "controlflow",
    tosa.Variable: "variable",
    tosa.VariableAccess: "variable",
}
_BOTH: tuple[str, ...] = ("pro_int", "pro_fp")
#: The profiles with which an extension works, where not with both.
_PARTNERS = {
    **dict.fromkeys(("int16", "int4"), ("pro_int",)),
    **dict.fromkeys(("bf16", "fp8e4m3", "fp8e5m2", "fft", "mxfp"), ("pro_fp",)),
}


class Support(NamedTuple):
    """A device runs an op on `types` if it has any of `profiles` and all of `extensions`."""

    types: tuple[str, ...]
    profiles: tuple[str, ...]
    extensions: tuple[str, ...]
    is_draft: bool = False


def _extension_of_op(op_class: type[Op]) -> list[str]:
    if issubclass(op_class, tosa.ShapeOp) and op_class is not tosa.ConstShape:
        return ["shape"]
    return [name for family, name in _EXTENSION_OF_FAMILY.items() if issubclass(op_class, family)]


def _read_row(op_class: type[Op], row: str) -> Iterator[Support]:
    signature, _, choices = row.partition(":")
    for choice in choices.split():
        types = tuple(signature.replace("T", choice.rstrip("~!*")).split())
        needed = {_EXTENSION_OF_TYPE[name] for name in types if name in _EXTENSION_OF_TYPE}
        needed |= {"int16"} if choice.endswith("!") else set()
        if "mxfp" in needed:
            needed -= {"fp8e4m3", "fp8e5m2"}
        profiles = _BOTH if choice.endswith("~") else ("pro_fp",) if {"f16", "f32"} & set(types) else ("pro_int",)
        if needed or issubclass(op_class, tosa.Fourier):
            profiles = ("pro_fp",) if issubclass(op_class, BlockScaled) else ()
        extensions = sorted([*needed, *_extension_of_op(op_class)], key=EXTENSIONS.index)
        yield Support(types, profiles, tuple(extensions), choice.endswith("*"))


@per_class
def _supports_of(op_class: type[Op]) -> dict[tuple[str, ...], Support]:
    """Those of the profiles come first."""
    name = op_class.name.removeprefix("tosa.")
    rows = next((rows for names, rows in _ROWS.items() if name in names.split()), ())
    supports = [support for row in rows for support in _read_row(op_class, row)]
    return {support.types: support for support in sorted(supports, key=lambda support: not support.profiles)}


def _signature(op: Op) -> tuple[str, ...]:
    """The element types by which the specification tells the op's forms apart."""
    inputs, extra = op.operands, list[Type]()
    if isinstance(op, tosa.Weighted | tosa.AvgPool2D):
        extra = [op.acc_type]
    elif isinstance(op, tosa.Variable):
        extra = [op.element]
    elif isinstance(op, tosa.Concat | tosa.Mul):
        inputs = inputs[: 1 + isinstance(op, tosa.Mul)]
    elif isinstance(op, tosa.Select):
        inputs = op.on_true, op.on_false
    elif isinstance(op, tosa.Rescale):
        inputs = op.input, op.input_zp, op.output_zp
    types = [*[value.type.scalar for value in inputs], *extra, *[value.type.scalar for value in op.results]]
    names = [
        f"i{type.width}" if isinstance(type, IntegerType) else str(type)
        for type in types
        if not isinstance(type, ShapeType)
    ]
    return tuple([_NAMES.get(name, name) for name in names])


def _requires(quantifier: str, modes: tuple[str, ...]) -> str:
    return f"illegal: requires {f'{quantifier} of ' * (len(modes) > 1)}[{', '.join(modes)}] but not enabled in target\n"


def missing_support(op: Op, target: TargetEnvAttr) -> str | None:
    """What `target` lacks for `op`, if anything."""
    supports = _supports_of(type(op))
    if supports:
        support = supports.get(_signature(op))
    else:
        is_universal = isinstance(op, tosa.ShapeOp | tosa.Custom)
        support = Support((), _BOTH * is_universal, tuple(_extension_of_op(type(op))))
    if support is None:
        return None
    if support.profiles and set(support.profiles).isdisjoint(target.profiles):
        return _requires("any", support.profiles)
    if not set(support.extensions).issubset(target.extensions):
        return _requires("all", support.extensions)
    for extension in support.extensions if supports else ():
        if set(partners := _PARTNERS.get(extension, _BOTH[::-1])).isdisjoint(target.profiles):
            return f"illegal: requires [{', '.join(partners)}] to work with but not enabled in target\n"
    if support.is_draft and target.version == "1.0":
        return (
            "illegal: the target specification version (1.0) is not backwards compatible with the op compliance "
            "specification version (1.1)\n"
        )
    return None


def unsupported_types(op: Op) -> str | None:
    """An error if no profile or extension has the op on its types."""
    supports = _supports_of(type(op))
    if not supports or (given := _signature(op)) in supports:
        return None
    nearest = max(supports, key=lambda types: sum(map(str.__eq__, types, given)))
    return (
        "illegal: operation operand/result data types did not align with any profile or extension, got "
        f"({','.join(given)}), did you mean ({','.join(nearest)})? Otherwise, please refer to the 'supported data "
        f"types' for '{op.name}' in the specification."
    )
