"""The attributes of the tosa dialect, and the kinds of its ops' properties."""

from __future__ import annotations

from typing import Annotated, Self

from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.declare.enums import EnumAttr
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, DENSE_I64S, TYPE, AttributeKind, DenseArrayKind
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.types import F16, F32, I32, INDEX, IntegerType
from pyopt.support.interning import Speller
from pyopt.support.text import keyword_or_string
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.notations import keyword_notation, list_of
from pyopt.syntax.parser import Parser

I48 = IntegerType(48)

VERSIONS = ("1.0", "1.1.draft")
LEVELS = ("none", "8k")
PROFILES = ("pro_int", "pro_fp", "none")
EXTENSIONS = (
    "none", "int16", "int4", "bf16", "fp8e4m3", "fp8e5m2", "fft", "variable", "controlflow", "doubleround",
    "inexactround", "dynamic", "mxfp", "int64", "shape",
)  # fmt: skip


class _Enum(EnumAttr):
    """Some cases, such as "8k", are no keywords, and stand in quotes."""

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, case = p.position, p.keyword_or_string()
        if case not in cls.cases:
            raise p.error(f"expected ::mlir::tosa::{cls.cpp_name} to be one of: {', '.join(cls.cases)}", start)
        p.expect(">")
        return cls(case)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{keyword_or_string(self.value)}>"


class NanModeAttr(_Enum, name="tosa.nan_mode"):
    cases, cpp_name, summary = ("PROPAGATE", "IGNORE"), "NanPropagationMode", "Supported NaN propagation strategies"


class ResizeModeAttr(_Enum, name="tosa.resize_mode"):
    cases, cpp_name, summary = ("NEAREST_NEIGHBOR", "BILINEAR"), "ResizeMode", "Supported resize/upsampling strategies"


class RoundingModeAttr(_Enum, name="tosa.rounding_mode"):
    cases = ("SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND")
    cpp_name, summary = "RoundingMode", "Supported rounding modes"


class BlockSizeAttr(_Enum, name="tosa.block_size"):
    cases, cpp_name, summary = ("BLOCK_SIZE_32",), "BlockSize", "Block size for the block_scaled formats"


class ProfileAttr(_Enum, name="tosa.prof"):
    cases, cpp_name, summary = PROFILES, "Profile", "supported TOSA profiles"


class ExtensionAttr(_Enum, name="tosa.ext"):
    cases, cpp_name, summary = EXTENSIONS, "Extension", "supported TOSA extensions"


class LevelAttr(_Enum, name="tosa.level"):
    cases, cpp_name, summary = LEVELS, "Level", "supported TOSA levels"


class VersionAttr(_Enum, name="tosa.specification_version"):
    cases, cpp_name, summary = VERSIONS, "SpecificationVersion", "TOSA specification version"


class TargetEnvAttr(DeclaredAttribute, name="tosa.target_env"):
    """What a device implements, for `--tosa-validate`."""

    version: Annotated[str, keyword_notation(VersionAttr.summary, *VERSIONS)]
    level: Annotated[str, keyword_notation(LevelAttr.summary, *LEVELS)]
    profiles: Annotated[tuple[str, ...], list_of(keyword_notation(ProfileAttr.summary, *PROFILES), "[]")]
    extensions: Annotated[tuple[str, ...], list_of(keyword_notation(ExtensionAttr.summary, *EXTENSIONS), "[]")]
    syntax = (
        "`<` `specification_version` `=` $version `,` `level` `=` $level `,` `profiles` `=` $profiles `,` "
        "`extensions` `=` $extensions `>`"
    )


class _ZeroPoints(DeclaredAttribute):
    syntax = "`<` struct(params) `>`"


class UnaryQuantizationAttr(_ZeroPoints, name="tosa.unary_quant"):
    input_zp: int
    output_zp: int


class ConvQuantizationAttr(_ZeroPoints, name="tosa.conv_quant"):
    input_zp: int
    weight_zp: int


class MatmulQuantizationAttr(_ZeroPoints, name="tosa.matmul_quant"):
    a_zp: int
    b_zp: int


class PadQuantizationAttr(_ZeroPoints, name="tosa.pad_quant"):
    input_zp: int


def integers(count: int) -> DenseArrayKind:
    return DENSE_I64S.where(f"{DENSE_I64S.summary} with exactly {count} elements", lambda given: len(given) == count)


NAN_MODE = NanModeAttr.kind()
ROUNDING_MODE = RoundingModeAttr.kind()
BLOCK_SIZE = BlockSizeAttr.kind()
ACCUMULATOR = TYPE.where(
    "type attribute of 32-bit signless integer or 48-bit signless integer or 16-bit float or 32-bit float",
    lambda type: type in (I32, I48, F16, F32),
)
NUMBER = ANY_ATTRIBUTE.where(
    "arbitrary integer attribute or arbitrary float attribute", lambda value: isinstance(value, IntegerAttr | FloatAttr)
)
INDICES = AttributeKind("", DenseElementsAttr).where(
    "index elements attribute", lambda indices: indices.type.element is INDEX
)
