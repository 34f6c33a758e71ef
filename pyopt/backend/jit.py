"""Loads compiled code into this process, with ORC: MCJIT would link a missing symbol silently and crash later."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from llvmlite import binding

from pyopt.backend.calling import Slots, result_count, trampoline, trampoline_name
from pyopt.backend.codegen.compiler import Additions, compile_module
from pyopt.backend.codegen.job import Machine
from pyopt.backend.codegen.processes import Runner, run_in_child
from pyopt.backend.codegen.targets import host_machine
from pyopt.backend.hosting import support
from pyopt.backend.hosting.guards import add_guards
from pyopt.backend.hosting.loader import LOAD, emulate_thread_locals, take_structors
from pyopt.backend.hosting.symbols import (
    check_resolvable,
    find_in_libraries,
    give_storage_to_private_globals,
    load_support_libraries,
)
from pyopt.backend.hosting.weights import LoadedWeights, take_weights
from pyopt.dialects import llvm
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at

if TYPE_CHECKING:
    from pyopt.backend.vulkan.offload import Offload

_Attempt = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_flush_c_output = ctypes.CDLL(None).fflush


class LoadedModule:
    """The code stays loaded for as long as this object lives. Any number of threads may call it at once.

    `offload` supplies the calls to kernels, and `libraries` other functions. With `frees_on_failure`, a call that
    fails gives back the buffers that it allocated, so none of them may be known outside that call. `on_compiled`
    is shown the object file before any of it runs.
    """

    def __init__(
        self,
        root: Op,
        functions: Sequence[llvm.Func],
        opt_level: int,
        offload: Offload | None = None,
        *,
        libraries: Sequence[ctypes.CDLL] = (),
        frees_on_failure: bool = False,
        run: Runner = run_in_child,
        machine: Machine | None = None,
        on_compiled: Callable[[bytes], None] | None = None,
    ) -> None:
        self.loans = support.Loans()
        self._offload, self._frees_on_failure = offload, frees_on_failure
        load_support_libraries()
        imports = find_in_libraries(root, libraries) | (offload.imports if offload else {})
        give_storage_to_private_globals(root, libraries)
        check_resolvable(root, imports)
        self._weights = LoadedWeights(take_weights(root))
        imports |= self._weights.addresses
        self._sites = add_guards(root)
        emulate_thread_locals(root)
        appended = take_structors(root) + "".join(map(trampoline, functions))
        additions = Additions(appended, support.CALLS, support.FOR_THE_PROGRAM, support.ALLOCATOR, imports)
        code = compile_module(root, machine or host_machine(), opt_level, "obj", additions, run)
        if on_compiled:
            on_compiled(code)
        entries = [trampoline_name(function.sym_name) for function in functions]
        self._library = _Library(root, code, imports | self.loans.imports, entries)
        self._call(self._library.addresses[LOAD])
        #: Unless it is called, it happens when this object is dropped or the process ends.
        self.run_destructors = weakref.finalize(self, _unload, self._library, self.loans, self._weights, offload)

    def function(self, function: llvm.Func) -> Callable[[Iterable[int]], list[int]]:
        """It takes and gives the bits of each scalar, and lets other Python threads run meanwhile."""
        address, count = self._library.addresses[trampoline_name(function.sym_name)], result_count(function)

        def call(words: Iterable[int]) -> list[int]:
            slots = Slots(words, count)
            self._call(address, slots.memory)
            return slots.results()

        return call

    def _call(self, address: int, argument: object = None) -> None:
        record = self._library.attempt(address, argument)
        if record.site and self._frees_on_failure:
            record.free_buffers()
        if record.site and self._offload:
            self._offload.raise_failure()
        if record.site:
            raise self._sites[record.site - 1].failure(record.numbers)


class _Library:
    """Machine code, linked in a JIT of its own: only closing a JIT gives back all that linking takes."""

    def __init__(self, root: Op, code: bytes, imports: Mapping[str, int], entries: Sequence[str]) -> None:
        builder = binding.JITLibraryBuilder().add_object_img(code).add_current_process()
        for name, address in imports.items():
            builder.import_symbol(name, address)
        exports = [*entries, LOAD, support.ATTEMPT, support.UNLOAD]
        for name in exports:
            builder.export_symbol(name)
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        self._jit = binding.create_lljit_compiler(suppress_errors=True, use_jit_link=True)
        try:
            self._tracker: Any = builder.link(self._jit, "program")
        except RuntimeError as problem:
            raise error_at(root.loc, f"cannot link the program: {problem}") from None
        self.addresses: dict[str, int] = {name: self._tracker[name] for name in exports}
        self._attempt = _Attempt(self.addresses[support.ATTEMPT])

    def attempt(self, address: int, argument: object = None) -> support.CallRecord:
        record = support.CallRecord()
        self._attempt(address, argument, ctypes.addressof(record))
        _flush_c_output(None)
        return record


def _unload(library: _Library, *needed_meanwhile: object) -> None:
    library.attempt(library.addresses[support.UNLOAD])
