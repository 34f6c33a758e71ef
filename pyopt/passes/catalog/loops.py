"""Passes on loops and memrefs."""

from __future__ import annotations

from pyopt.passes.info import PassInfo

PASSES: tuple[PassInfo, ...] = ()
