"""The regular named ops: for each, its loops, its index expressions and its scalar body.

A row such as `"nwfxc: n(wx)c, xcf -> nwf"` lists the loops, outermost first, and then how they index each input
and the output. `(wx)` is a sliding window, `w * stride + x * dilation`, and `.` a scalar. The loops that the
output does not show are reductions.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, ClassVar

from pyopt.dialects.linalg.attributes import RECORDED_MAPS, UnaryFunctionAttr, arity_of
from pyopt.dialects.linalg.contractions import iterators_for, multiply_add, verify_contraction
from pyopt.dialects.linalg.named import NamedOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.linalg.structured import Index
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import ArrayAttr
from pyopt.ir.core import Value
from pyopt.ir.declare.fields import Property, prop
from pyopt.ir.declare.kinds import AFFINE_MAP_ARRAY, INTEGER_ELEMENTS
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.types import F64, I32, I64

__all__ = ["NAMED_OPS", "TabulatedOp"]

ScalarBody = Callable[..., Value]


def _quantized(b: ScalarBuilder, lhs: Value, rhs: Value, lhs_zero: Value, rhs_zero: Value, total: Value) -> Value:
    factors = [
        b.apply("sub", b.convert(value, total.type), b.convert(zero, total.type))
        for value, zero in ((lhs, lhs_zero), (rhs, rhs_zero))
    ]
    return b.apply("add", total, b.apply("mul", *factors))


def _pool(function: str) -> ScalarBody:
    def body(b: ScalarBuilder, value: Value, window: Value, total: Value) -> Value:
        b.unsigned = function.endswith("unsigned")
        return b.apply(function, total, b.convert(value, total.type))

    return body


def _random(b: ScalarBuilder, low: Value, high: Value, seed: Value, output: Value) -> Value:
    """Two steps of a linear congruential generator, scaled to [low, high]."""

    def step(state: Value) -> Value:
        scaled = b.apply("mul", state, b.convert(b.number(1103515245, I64), I32))
        return b.apply("add", scaled, b.convert(b.number(12345, I64), I32))

    offset = b.convert(b.number(2147483647, I64), F64)
    column, row = (b.convert(b.emit(Index(loop)), I32) for loop in (1, 0))
    state = step(b.apply("add", column, step(b.apply("add", row, seed))))
    sample = b.apply("add", offset, b.convert(state, F64))
    scale = b.apply("mul", b.apply("sub", high, low), b.number(2.3283064e-10, F64))
    return b.convert(b.apply("add", b.apply("mul", sample, scale), low), output.type)


#: The op's name, and the function that it applies to each element.
_ELEMENTWISE = {
    **{function: function for function in UnaryFunctionAttr.cases},
    **{function: function for function in ("add", "sub", "mul", "div", "div_unsigned", "powf", "select")},
    "max": "max_signed",
    "min": "min_signed",
}

_PRODUCTS = {
    "dot": "k: k, k -> .",
    "matvec": "mk: mk, k -> m",
    "vecmat": "nk: k, kn -> n",
    "batch_matvec": "bmk: bmk, bk -> bm",
    "batch_vecmat": "bnk: bk, bkn -> bn",
    "mmt4d": "MNKmnk: MKmk, NKnk -> MNmn",
    "batch_mmt4d": "bMNKmnk: bMKmk, bNKnk -> bMNmn",
}

#: These have neither strides nor dilations.
_PLAIN_CONVOLUTIONS = {
    "conv_1d": "wx: (wx), x -> w",
    "conv_2d": "hwyx: (hy)(wx), yx -> hw",
    "conv_3d": "dhwzyx: (dz)(hy)(wx), zyx -> dhw",
}

_CONVOLUTIONS = {
    "conv_1d_nwc_wcf": "nwfxc: n(wx)c, xcf -> nwf",
    "conv_1d_ncw_fcw": "nfwcx: nc(wx), fcx -> nfw",
    "conv_2d_nhwc_hwcf": "nhwfyxc: n(hy)(wx)c, yxcf -> nhwf",
    "conv_2d_nhwc_fhwc": "nhwfyxc: n(hy)(wx)c, fyxc -> nhwf",
    "conv_2d_nchw_fchw": "nfhwcyx: nc(hy)(wx), fcyx -> nfhw",
    "conv_2d_ngchw_fgchw": "ngfhwcyx: ngc(hy)(wx), fgcyx -> ngfhw",
    "conv_2d_ngchw_gfchw": "ngfhwcyx: ngc(hy)(wx), gfcyx -> ngfhw",
    "conv_2d_nhwgc_gfhwc": "nhwgfyxc: n(hy)(wx)gc, gfyxc -> nhwgf",
    "conv_3d_ndhwc_dhwcf": "ndhwfzyxc: n(dz)(hy)(wx)c, zyxcf -> ndhwf",
    "conv_3d_ncdhw_fcdhw": "nfdhwczyx: nc(dz)(hy)(wx), fczyx -> nfdhw",
    "depthwise_conv_1d_nwc_wc": "nwcx: n(wx)c, xc -> nwc",
    "depthwise_conv_1d_ncw_cw": "nwcx: nc(wx), cx -> ncw",
    "depthwise_conv_1d_nwc_wcm": "nwcmx: n(wx)c, xcm -> nwcm",
    "depthwise_conv_2d_nhwc_hwc": "nhwcyx: n(hy)(wx)c, yxc -> nhwc",
    "depthwise_conv_2d_nchw_chw": "nhwcyx: nc(hy)(wx), cyx -> nchw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwcmyx: n(hy)(wx)c, yxcm -> nhwcm",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwzyxc: n(dz)(hy)(wx)c, zyxc -> ndhwc",
    "depthwise_conv_3d_ncdhw_cdhw": "ndhwzyxc: nc(dz)(hy)(wx), czyx -> ncdhw",
    "depthwise_conv_3d_ndhwc_dhwcm": "ndhwmzyxc: n(dz)(hy)(wx)c, zyxcm -> ndhwcm",
}

#: Each has a twin, ending in `_q`, that also takes the zero point of each input.
_QUANTIZED_CONVOLUTIONS = """conv_2d_nhwc_hwcf conv_2d_nhwc_fhwc conv_2d_nchw_fchw conv_2d_ngchw_gfchw
    conv_2d_nhwgc_gfhwc conv_3d_ndhwc_dhwcf depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwcm""".split()

_POOL_FUNCTIONS = {"sum": "add", "max": "max_signed", "min": "min_signed"}
_POOLINGS = {
    "nwc": ("nwcx: n(wx)c, x -> nwc", "sum max min max_unsigned min_unsigned"),
    "ncw": ("ncwx: nc(wx), x -> ncw", "sum max"),
    "nhwc": ("nhwcyx: n(hy)(wx)c, yx -> nhwc", "sum max min max_unsigned min_unsigned"),
    "nchw": ("nchwyx: nc(hy)(wx), yx -> nchw", "sum max"),
    "ndhwc": ("ndhwczyx: n(dz)(hy)(wx)c, zyx -> ndhwc", "sum max min"),
}

_OTHERS: dict[str, tuple[str, ScalarBody]] = {
    "quantized_matmul": ("mnk: mk, kn, ., . -> mn", _quantized),
    "quantized_batch_matmul": ("bmnk: bmk, bkn, ., . -> bmn", _quantized),
    "fill_rng_2d": ("mn: ., ., . -> mn", _random),
}


@cache
def _maps_of(row: str, strides: tuple[int, ...], dilations: tuple[int, ...]) -> tuple[AffineMap, ...]:
    loops, _, operands = row.partition(":")
    steps = zip(strides, dilations, strict=True)

    def index(letters: str) -> AffineExpr:
        first, *rest = (AffineDim(loops.index(letter)) for letter in letters.strip("()"))
        if not rest:
            return first
        stride, dilation = next(steps)
        return first * stride + rest[0] * dilation

    indices = [re.findall(r"\(..\)|\w", operand) for operand in re.split(",|->", operands)]
    return tuple([AffineMap(len(loops), 0, tuple(map(index, each))) for each in indices])


class _Pointwise(NamedOp):
    function: ClassVar[str]

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return b.apply(self.function, *arguments[:-1])


class TabulatedOp(NamedOp):
    row: ClassVar[str]
    scalar_body: ClassVar[ScalarBody]

    def _steps(self, name: str) -> tuple[int, ...]:
        given = self.properties.get(name)
        return given.numbers if isinstance(given, DenseElementsAttr) else (1,) * self.row.count("(")

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return _maps_of(self.row, self._steps("strides"), self._steps("dilations"))

    @property
    def iterators(self) -> tuple[str, ...]:
        return iterators_for(self.maps[-1])

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        return type(self).scalar_body(b, *arguments)

    def verify_interface(self) -> None:
        if 0 in self._steps("strides"):
            raise self.plain_error("unexpected input index map for convolutions").hint("a stride is zero")
        if 0 in self._steps("dilations"):
            raise self.plain_error("unexpected loop dimension for convolution op").hint("a dilation is zero")
        maps = ArrayAttr(self.maps)
        recorded = self.attributes.get(RECORDED_MAPS)
        if recorded is None:
            self.set_attribute(RECORDED_MAPS, maps)
        elif recorded is not maps:
            claimed = AFFINE_MAP_ARRAY.decode(recorded) if isinstance(recorded, ArrayAttr) else ()
            raise self.plain_error(self._mismatch(claimed)).hint(f"'{RECORDED_MAPS}' should be {maps}, or left out")

    def _mismatch(self, claimed: Sequence[object]) -> str:
        if "(" not in self.row:
            return "unexpected indexing maps for a named op"
        if all(isinstance(map, AffineMap) and map.is_projected_permutation() for map in claimed[1:]):
            return "unexpected input index map for convolutions"
        return "expected output/filter indexing maps to be projected permutations"


class _Product(TabulatedOp):
    def verify(self) -> None:
        verify_contraction(self)


@cache
def _step_fields(count: int) -> dict[str, Property[DenseElementsAttr | None]]:
    kind = INTEGER_ELEMENTS.where(
        f"64-bit signless int elements attribute of shape [{count}]",
        lambda steps: steps.type.shape == (count,) and steps.type.element is I64,
    )
    return {name: prop(kind, default=None) for name in ("strides", "dilations")}


#: The classes of these ops, by their name without `linalg.`.
NAMED_OPS: dict[str, type[NamedOp]] = {}


def _declare(mnemonic: str, base: type[NamedOp], **members: Any) -> None:
    NAMED_OPS[mnemonic] = type(mnemonic.title().replace("_", ""), (base,), members, name=f"linalg.{mnemonic}")


def _tabulate(mnemonic: str, row: str, body: ScalarBody, base: type[NamedOp] = TabulatedOp, **members: Any) -> None:
    _declare(mnemonic, base, row=row, scalar_body=body, arity=row.count(",") + 2, **members)


def _tabulate_strided(mnemonic: str, row: str, body: ScalarBody) -> None:
    _tabulate(mnemonic, row, body, TabulatedOp, **_step_fields(row.count("(")))


def _declare_all() -> None:
    for mnemonic, function in _ELEMENTWISE.items():
        _declare(mnemonic, _Pointwise, function=function, arity=arity_of(function) + 1)
    for mnemonic, row in _PRODUCTS.items():
        _tabulate(mnemonic, row, multiply_add, _Product)
    for mnemonic, row in _PLAIN_CONVOLUTIONS.items():
        _tabulate(mnemonic, row, multiply_add)
    for mnemonic, row in _CONVOLUTIONS.items():
        _tabulate_strided(mnemonic, row, multiply_add)
    for mnemonic in _QUANTIZED_CONVOLUTIONS:
        _tabulate_strided(f"{mnemonic}_q", _CONVOLUTIONS[mnemonic].replace(" ->", ", ., . ->"), _quantized)
    for layout, (row, kinds) in _POOLINGS.items():
        for kind in kinds.split():
            _tabulate_strided(f"pooling_{layout}_{kind}", row, _pool(_POOL_FUNCTIONS.get(kind, kind)))
    for mnemonic, (row, body) in _OTHERS.items():
        _tabulate(mnemonic, row, body)


_declare_all()
