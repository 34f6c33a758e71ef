"""Poolings. Their second input only gives the shape of the window."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.dialects.linalg.regular.rows import RowOp, Windows1D, Windows2D, Windows3D
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.ir.core import Value


class _Pooling(RowOp):
    function: ClassVar[str]

    def compute(self, b: ScalarBuilder, arguments: Sequence[Value]) -> Value:
        value, _, total = arguments
        b.unsigned = self.function.endswith("unsigned")
        return b.apply(self.function, total, b.convert(value, total.type))


class _Nwc(_Pooling, Windows1D):
    row = "nwcx: n(wx)c, x -> nwc"


class PoolingNwcSum(_Nwc, name="linalg.pooling_nwc_sum"):
    function = "add"


class PoolingNwcMax(_Nwc, name="linalg.pooling_nwc_max"):
    function = "max_signed"


class PoolingNwcMin(_Nwc, name="linalg.pooling_nwc_min"):
    function = "min_signed"


class PoolingNwcMaxUnsigned(_Nwc, name="linalg.pooling_nwc_max_unsigned"):
    function = "max_unsigned"


class PoolingNwcMinUnsigned(_Nwc, name="linalg.pooling_nwc_min_unsigned"):
    function = "min_unsigned"


class _Ncw(_Pooling, Windows1D):
    row = "ncwx: nc(wx), x -> ncw"


class PoolingNcwSum(_Ncw, name="linalg.pooling_ncw_sum"):
    function = "add"


class PoolingNcwMax(_Ncw, name="linalg.pooling_ncw_max"):
    function = "max_signed"


class _Nhwc(_Pooling, Windows2D):
    row = "nhwcyx: n(hy)(wx)c, yx -> nhwc"


class PoolingNhwcSum(_Nhwc, name="linalg.pooling_nhwc_sum"):
    function = "add"


class PoolingNhwcMax(_Nhwc, name="linalg.pooling_nhwc_max"):
    function = "max_signed"


class PoolingNhwcMin(_Nhwc, name="linalg.pooling_nhwc_min"):
    function = "min_signed"


class PoolingNhwcMaxUnsigned(_Nhwc, name="linalg.pooling_nhwc_max_unsigned"):
    function = "max_unsigned"


class PoolingNhwcMinUnsigned(_Nhwc, name="linalg.pooling_nhwc_min_unsigned"):
    function = "min_unsigned"


class _Nchw(_Pooling, Windows2D):
    row = "nchwyx: nc(hy)(wx), yx -> nchw"


class PoolingNchwSum(_Nchw, name="linalg.pooling_nchw_sum"):
    function = "add"


class PoolingNchwMax(_Nchw, name="linalg.pooling_nchw_max"):
    function = "max_signed"


class _Ndhwc(_Pooling, Windows3D):
    row = "ndhwczyx: n(dz)(hy)(wx)c, zyx -> ndhwc"


class PoolingNdhwcSum(_Ndhwc, name="linalg.pooling_ndhwc_sum"):
    function = "add"


class PoolingNdhwcMax(_Ndhwc, name="linalg.pooling_ndhwc_max"):
    function = "max_signed"


class PoolingNdhwcMin(_Ndhwc, name="linalg.pooling_ndhwc_min"):
    function = "min_signed"
