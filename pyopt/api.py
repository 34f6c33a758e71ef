"""The public Python API. `pyopt` offers these names, and keeps them stable."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from pyopt import upgrade
from pyopt.backend.failures import RunError
from pyopt.bytecode import MAGIC, Bytecode
from pyopt.ir import builtin
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import UNKNOWN_LOCATION, Source
from pyopt.ir.verifier import is_valid, verify
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Pipeline, parse_steps
from pyopt.passes.progress import Progress
from pyopt.passes.registration import check_parts
from pyopt.support.hosting import working
from pyopt.support.text import decoded
from pyopt.syntax.printer import PrintOptions, print_file

__all__ = ["CompileError", "CompiledModule", "Module", "RunError", "compile", "parse", "run_pipeline"]


class Module:
    """IR, from `parse`; or without an argument an empty `builtin.module`, to build in. `str` gives its text."""

    def __init__(self, op: Op | None = None) -> None:
        self._op = op or builtin.Module(Region(Block()))
        self._may_be_invalid = False

    @property
    def op(self) -> Op:
        """The root op, to walk and change with the classes of `pyopt.plugin`."""
        self._may_be_invalid = True
        return self._op

    @working()
    def verify(self) -> None:
        """Raise `CompileError` if changes through `op` have left it invalid."""
        if self._may_be_invalid:
            check_parts(self._op, "the module is malformed")
            verify(self._op)

    @working()
    def __str__(self) -> str:
        """In generic form if it is invalid."""
        if not self._may_be_invalid:
            return print_file(self._op)
        check_parts(self._op, "the module is malformed")
        return print_file(self._op, PrintOptions(generic=not is_valid(self._op)))

    def _repr_html_(self) -> str:
        from pyopt.tools.highlighting import as_html

        return as_html(str(self))


class CompiledModule:
    """Native code, from `compile`. Each public function is an attribute and, for odd names, an item."""

    def __init__(self, functions: dict[str, Callable[..., Any]]) -> None:
        self._functions = functions
        # Going through `__getattr__` takes longer than a small call.
        vars(self).update({name: each for name, each in functions.items() if not name.startswith("_")})

    def __getitem__(self, name: str) -> Callable[..., Any]:
        return self._functions[name]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        functions: dict[str, Callable[..., Any]] = vars(self).get("_functions", {})
        if name not in functions:
            raise AttributeError(f"the module has no public function '{name}'; it has: {', '.join(functions)}")
        return functions[name]

    def __dir__(self) -> list[str]:
        return list(self._functions)


@working()
def parse(text: str | bytes, *, allow_unregistered: bool = False) -> Module:
    """Read and verify MLIR. Bytes may be bytecode, or a text file's. Raises `CompileError`."""
    source = Source(text) if isinstance(text, str) else _source_of(text)
    return Module(upgrade.read(source, allow_unregistered=allow_unregistered).root)


@working()
def run_pipeline(module: Module, pipeline: str) -> Module:
    """Run passes such as `builtin.module(func.func(cse))` or just `canonicalize,cse`, and return `module`.

    The module changes in place. If a `CompileError` is raised, it is a copy of what it was, with a new `op`.
    """
    steps = parse_steps(pipeline)
    if len(steps) == 1 and isinstance(steps[0], Pipeline) and steps[0].anchor == module._op.name:
        whole = steps[0]
    else:
        whole = Pipeline.of(module._op.name, steps)
    module.verify()
    original = module._op.clone()
    try:
        PassManager().run(whole, module._op)
    except BaseException:
        module._op = original
        raise
    return module


@working()
def compile(
    module_or_text: Module | str | bytes,
    opt_level: int = 3,
    threads: int | None = None,
    fast_math: bool = False,
    *,
    target: str = "cpu",
    checked: bool = False,
    shared_libs: Sequence[str | os.PathLike[str]] = (),
    cache: str | os.PathLike[str] | None = None,
) -> CompiledModule:
    """Compile for this machine, leaving a given module as it is. By default each processor may get a thread.

    With the `target` "vulkan", kernels run on a Vulkan device. With `checked`, an access out of bounds raises
    `RunError`, as a failed assertion, allocation or division always does. `shared_libs` define the functions that
    the module only declares. In the folder `cache`, the code is kept for later calls and other processes.
    """
    from pyopt.backend.cache import Entry, can_be_cached
    from pyopt.backend.functions import compile_program, load_functions
    from pyopt.backend.hosting.symbols import load_libraries
    from pyopt.backend.lowering import Settings, processor_count

    if opt_level not in range(4):
        raise ValueError(f"opt_level must be 0, 1, 2 or 3, not {opt_level!r}")
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads!r}")
    if target not in ("cpu", "vulkan"):
        raise ValueError(f"target must be 'cpu' or 'vulkan', not {target!r}")
    if isinstance(shared_libs, str):
        raise TypeError("shared_libs is a list of paths, not one path")
    if cache is not None and target != "cpu":
        raise ValueError("only code for the target 'cpu' can be cached")
    if isinstance(module_or_text, bytes):
        module_or_text = parse(module_or_text)
    libraries = load_libraries([os.fspath(path) for path in shared_libs])
    settings = Settings(opt_level, threads or processor_count(), fast_math, guarded=True, checked=checked)
    with Progress(is_compiling=True) as progress:
        entry = None if cache is None else Entry(cache, _whole_text(module_or_text), settings, libraries)
        if entry and (program := entry.read()):
            return CompiledModule(load_functions(program, libraries))
        module = parse(module_or_text) if isinstance(module_or_text, str) else module_or_text
        module.verify()
        op = module._op.clone() if module is module_or_text else module._op
        entry = entry if entry and can_be_cached(op) else None
        program, offload = compile_program(op, settings, target, libraries, [progress])
    if entry:
        entry.write(program)
    return CompiledModule(load_functions(program, libraries, offload))


def _source_of(data: bytes) -> Source:
    try:
        return Bytecode(data) if data.startswith(MAGIC) else Source(decoded(data))
    except UnicodeDecodeError as error:
        raise error_at(UNKNOWN_LOCATION, f"this is not text, or is damaged {error.encoding}: {error.reason}") from None


def _whole_text(module_or_text: Module | str) -> str:
    """With the locations, which failures report."""
    if isinstance(module_or_text, str):
        return module_or_text
    module_or_text.verify()
    return print_file(module_or_text._op, PrintOptions(generic=True, locations=True))
