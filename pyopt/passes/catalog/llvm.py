"""Passes that lower to the LLVM dialect, or prepare for it."""

from __future__ import annotations

from pyopt.passes.info import PassInfo

PASSES: tuple[PassInfo, ...] = ()
