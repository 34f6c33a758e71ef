"""Convolutions. Those named for no layout have neither strides nor dilations."""

from __future__ import annotations

from pyopt.dialects.linalg.regular.rows import MultiplyAdd, Quantized, Windows1D, Windows2D, Windows3D


class Conv1D(MultiplyAdd, name="linalg.conv_1d"):
    row = "wx: (wx), x -> w"


class Conv2D(MultiplyAdd, name="linalg.conv_2d"):
    row = "hwyx: (hy)(wx), yx -> hw"


class Conv3D(MultiplyAdd, name="linalg.conv_3d"):
    row = "dhwzyx: (dz)(hy)(wx), zyx -> dhw"


class Conv1DNwcWcf(MultiplyAdd, Windows1D, name="linalg.conv_1d_nwc_wcf"):
    row = "nwfxc: n(wx)c, xcf -> nwf"


class Conv1DNcwFcw(MultiplyAdd, Windows1D, name="linalg.conv_1d_ncw_fcw"):
    row = "nfwcx: nc(wx), fcx -> nfw"


class Conv2DNhwcHwcf(MultiplyAdd, Windows2D, name="linalg.conv_2d_nhwc_hwcf"):
    row = "nhwfyxc: n(hy)(wx)c, yxcf -> nhwf"


class Conv2DNhwcHwcfQ(Quantized, Windows2D, name="linalg.conv_2d_nhwc_hwcf_q"):
    row = "nhwfyxc: n(hy)(wx)c, yxcf, ., . -> nhwf"


class Conv2DNhwcFhwc(MultiplyAdd, Windows2D, name="linalg.conv_2d_nhwc_fhwc"):
    row = "nhwfyxc: n(hy)(wx)c, fyxc -> nhwf"


class Conv2DNhwcFhwcQ(Quantized, Windows2D, name="linalg.conv_2d_nhwc_fhwc_q"):
    row = "nhwfyxc: n(hy)(wx)c, fyxc, ., . -> nhwf"


class Conv2DNchwFchw(MultiplyAdd, Windows2D, name="linalg.conv_2d_nchw_fchw"):
    row = "nfhwcyx: nc(hy)(wx), fcyx -> nfhw"


class Conv2DNchwFchwQ(Quantized, Windows2D, name="linalg.conv_2d_nchw_fchw_q"):
    row = "nfhwcyx: nc(hy)(wx), fcyx, ., . -> nfhw"


class Conv2DNgchwFgchw(MultiplyAdd, Windows2D, name="linalg.conv_2d_ngchw_fgchw"):
    row = "ngfhwcyx: ngc(hy)(wx), fgcyx -> ngfhw"


class Conv2DNgchwGfchw(MultiplyAdd, Windows2D, name="linalg.conv_2d_ngchw_gfchw"):
    row = "ngfhwcyx: ngc(hy)(wx), gfcyx -> ngfhw"


class Conv2DNgchwGfchwQ(Quantized, Windows2D, name="linalg.conv_2d_ngchw_gfchw_q"):
    row = "ngfhwcyx: ngc(hy)(wx), gfcyx, ., . -> ngfhw"


class Conv2DNhwgcGfhwc(MultiplyAdd, Windows2D, name="linalg.conv_2d_nhwgc_gfhwc"):
    row = "nhwgfyxc: n(hy)(wx)gc, gfyxc -> nhwgf"


class Conv2DNhwgcGfhwcQ(Quantized, Windows2D, name="linalg.conv_2d_nhwgc_gfhwc_q"):
    row = "nhwgfyxc: n(hy)(wx)gc, gfyxc, ., . -> nhwgf"


class Conv3DNdhwcDhwcf(MultiplyAdd, Windows3D, name="linalg.conv_3d_ndhwc_dhwcf"):
    row = "ndhwfzyxc: n(dz)(hy)(wx)c, zyxcf -> ndhwf"


class Conv3DNdhwcDhwcfQ(Quantized, Windows3D, name="linalg.conv_3d_ndhwc_dhwcf_q"):
    row = "ndhwfzyxc: n(dz)(hy)(wx)c, zyxcf, ., . -> ndhwf"


class Conv3DNcdhwFcdhw(MultiplyAdd, Windows3D, name="linalg.conv_3d_ncdhw_fcdhw"):
    row = "nfdhwczyx: nc(dz)(hy)(wx), fczyx -> nfdhw"


class DepthwiseConv1DNwcWc(MultiplyAdd, Windows1D, name="linalg.depthwise_conv_1d_nwc_wc"):
    row = "nwcx: n(wx)c, xc -> nwc"


class DepthwiseConv1DNcwCw(MultiplyAdd, Windows1D, name="linalg.depthwise_conv_1d_ncw_cw"):
    row = "nwcx: nc(wx), cx -> ncw"


class DepthwiseConv1DNwcWcm(MultiplyAdd, Windows1D, name="linalg.depthwise_conv_1d_nwc_wcm"):
    row = "nwcmx: n(wx)c, xcm -> nwcm"


class DepthwiseConv2DNhwcHwc(MultiplyAdd, Windows2D, name="linalg.depthwise_conv_2d_nhwc_hwc"):
    row = "nhwcyx: n(hy)(wx)c, yxc -> nhwc"


class DepthwiseConv2DNhwcHwcQ(Quantized, Windows2D, name="linalg.depthwise_conv_2d_nhwc_hwc_q"):
    row = "nhwcyx: n(hy)(wx)c, yxc, ., . -> nhwc"


class DepthwiseConv2DNchwChw(MultiplyAdd, Windows2D, name="linalg.depthwise_conv_2d_nchw_chw"):
    row = "nhwcyx: nc(hy)(wx), cyx -> nchw"


class DepthwiseConv2DNhwcHwcm(MultiplyAdd, Windows2D, name="linalg.depthwise_conv_2d_nhwc_hwcm"):
    row = "nhwcmyx: n(hy)(wx)c, yxcm -> nhwcm"


class DepthwiseConv2DNhwcHwcmQ(Quantized, Windows2D, name="linalg.depthwise_conv_2d_nhwc_hwcm_q"):
    row = "nhwcmyx: n(hy)(wx)c, yxcm, ., . -> nhwcm"


class DepthwiseConv3DNdhwcDhwc(MultiplyAdd, Windows3D, name="linalg.depthwise_conv_3d_ndhwc_dhwc"):
    row = "ndhwzyxc: n(dz)(hy)(wx)c, zyxc -> ndhwc"


class DepthwiseConv3DNcdhwCdhw(MultiplyAdd, Windows3D, name="linalg.depthwise_conv_3d_ncdhw_cdhw"):
    row = "ndhwzyxc: nc(dz)(hy)(wx), czyx -> ncdhw"


class DepthwiseConv3DNdhwcDhwcm(MultiplyAdd, Windows3D, name="linalg.depthwise_conv_3d_ndhwc_dhwcm"):
    row = "ndhwmzyxc: n(dz)(hy)(wx)c, zyxcm -> ndhwcm"
