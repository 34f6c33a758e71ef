"""Passes on Linalg and tensors."""

from __future__ import annotations

from pyopt.passes.info import PassInfo

PASSES: tuple[PassInfo, ...] = ()
