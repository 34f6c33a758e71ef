"""Runs a lit suite that was written for MLIR's tools with pyopt's. In `lit.cfg.py`:

import pyopt.lit
pyopt.lit.configure(config)
"""

from __future__ import annotations

from typing import Any

__all__ = ["configure"]


def configure(config: Any) -> None:
    """Give the RUN lines of lit's `config` MLIR's programs and substitutions, and run those from a warm start.

    Call it after anything else that sets `config.test_format` or the `PATH` of `config.environment`.
    """
    # Each program that a test starts imports this package, and has no use for lit.
    from pyopt.lit.suite import set_up

    set_up(config)
