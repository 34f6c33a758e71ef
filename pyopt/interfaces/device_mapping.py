"""The attributes that say where kernels and the iterations of parallel loops run."""

from __future__ import annotations

from pyopt.ir.dialect import DialectAttribute


class DeviceMapping(DialectAttribute):
    """Names the processors for one of the loop's dimensions."""


class DeviceMask(DeviceMapping):
    """Says which processors take part. It stands beside the dimensions' attributes."""


class DeviceTarget(DialectAttribute):
    """Names what a module of kernels is compiled for."""
