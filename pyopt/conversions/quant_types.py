"""Passes that replace quantized types: with their integers, or with simpler quantized types."""

from __future__ import annotations

from functools import partial

from pyopt.conversions.retyping import has_legal_types, retype_function, retype_passing_on
from pyopt.dialects import func, ml_program, quant, tensor
from pyopt.dialects.func.ops import FunctionOp
from pyopt.dialects.tosa.types import stored_type
from pyopt.ir.attributes import FloatAttr
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import TensorType, UnrankedTensorType
from pyopt.ir.types import F64, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.targets import ConversionTarget, OpKind, TypeConverter


class _Converter(TypeConverter):
    def convert_element(self, type: quant.QuantizedType) -> Type:
        raise NotImplementedError

    def convert(self, type: Type) -> Type:
        element = type.element if isinstance(type, TensorType | UnrankedTensorType) else type
        return type.with_element(self.convert_element(element)) if isinstance(element, quant.QuantizedType) else type

    def apply(self, rewriter: ConversionRewriter[TypeConverter], root: Op, *kinds: type[Op]) -> None:
        """Convert the types of functions, and of the ops of `kinds`."""
        patterns = PatternSet()
        patterns(func.Func)(retype_function)
        patterns(*kinds, benefit=0)(retype_passing_on)
        rules: list[OpKind] = [func.Func, *kinds]
        rewriter.convert(root, patterns, ConversionTarget(dynamic=dict.fromkeys(rules, partial(has_legal_types, self))))


class _Stripped(_Converter):
    def convert_element(self, type: quant.QuantizedType) -> Type:
        return type.storage.type if type.storage else type


class _Stored(_Converter):
    """Unlike `_Stripped`, it keeps the sign."""

    def convert_element(self, type: quant.QuantizedType) -> Type:
        return stored_type(type)


class _CastingStorage(ConversionRewriter[TypeConverter]):
    def materialize(self, inputs: tuple[Value, ...], type: Type, original: Type) -> Value:
        return self.emit(quant.StorageCast(inputs[0], type))


@declare_pass("strip-func-quant-types", title="StripFuncQuantTypes")
def strip_function_types(root: Op) -> None:
    """Pass the integers of quantized values to and from functions."""
    types = _Stripped()
    types.apply(_CastingStorage(types), root, func.Call, func.Return)


def replace_with_storage(root: Op) -> None:
    """Give every quantized value in `root` the type of its integers, which TOSA's ops then compute with."""
    types = _Stored()
    for op in root.walk():
        arguments = [argument for region in op.regions for block in region for argument in block.arguments]
        for value in (*op.results, *arguments):
            value.type = types.convert(value.type)
        if isinstance(op, FunctionOp):
            op.function_type = op.function_type.map_children(types.convert)
        elif isinstance(op, ml_program.Global):
            op.type = types.convert(op.type)
    for cast in root.find_all(quant.StorageCast):
        b, input, type = Rewriter.preceding(cast), cast.input, cast.result.type
        reinterpret = tensor.Bitcast(input, type) if type.scalar is not type else UnrealizedCast([input], [type])
        b.replace(cast, b.fold(reinterpret))


class _Normalized(_Converter):
    def convert_element(self, type: quant.QuantizedType) -> Type:
        if not isinstance(type, quant.SubChannel):
            return type
        long_axes = [axis for axis, size in enumerate(type.scales.type.shape) if size != 1]
        scales = tuple([FloatAttr.of(scale.value, F64) for scale in type.scales.elements()])
        unsigned = not type.storage.is_signed
        zero_points = tuple(
            [number % (1 << type.storage.type.width) if unsigned else number for number in type.zero_points.numbers]
        )
        if not long_axes:
            return quant.Uniform(type.integers, type.expressed, scales[0], zero_points[0])
        # Blocks of several elements share a scale, which a per-axis type cannot say.
        if len(long_axes) == 1 and dict(type.blocks).get(long_axes[0]) == 1:
            return quant.PerAxis(type.integers, type.expressed, scales, zero_points, long_axes[0])
        return type


@declare_pass("normalize-quant-types", title="NormalizeQuantTypes", anchor="func.func")
def normalize_types(root: Op) -> None:
    """Replace sub-channel types with per-axis or uniform ones that say the same."""
    types = _Normalized()
    types.apply(ConversionRewriter(types), root, Op)
