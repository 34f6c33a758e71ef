"""MLIR's mlir-opt, in Python. The names in `__all__` and in `pyopt.plugin` are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyopt.api import CompiledModule, CompileError, Module, RunError, compile, parse, run_pipeline

__version__ = "0.1.0"
__all__ = ["CompileError", "CompiledModule", "Module", "RunError", "compile", "parse", "run_pipeline"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing a submodule costs only that submodule.
    if name not in __all__:
        raise AttributeError(f"module 'pyopt' has no attribute '{name}'")
    return getattr(import_module("pyopt.api"), name)
