"""The builtin dialect. Its ops lie in `pyopt.ir`, since every layer needs them."""

from pyopt.ir.builtin import Module, UnrealizedCast

__all__ = ["Module", "UnrealizedCast"]
