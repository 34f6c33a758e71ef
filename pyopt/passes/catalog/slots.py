"""Passes that split and promote stack slots."""

from __future__ import annotations

from pyopt.passes.info import PassInfo

PASSES: tuple[PassInfo, ...] = ()
