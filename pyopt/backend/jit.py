"""Loads compiled code into this process, with ORC: MCJIT would link a missing symbol silently and crash later."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from llvmlite import binding

from pyopt.backend.calling import SLOT_SIZE, result_count, trampoline_name
from pyopt.backend.hosting import support
from pyopt.backend.hosting.loader import LOAD
from pyopt.backend.hosting.symbols import find_in_libraries, load_support_libraries
from pyopt.backend.hosting.weights import LoadedWeights
from pyopt.backend.images import Image
from pyopt.dialects import llvm
from pyopt.ir.attributes import to_unsigned
from pyopt.ir.diagnostics import error_at

if TYPE_CHECKING:
    from pyopt.backend.vulkan.offload import Offload


class LoadedModule:
    """The code stays loaded for as long as this object lives. Any number of threads may call it at once.

    `offload` supplies the calls to kernels, and `libraries` and `supplied` other symbols. With `frees_on_failure`, a
    call that fails gives back the buffers that it allocated, so none of them may be known outside that call.
    """

    def __init__(
        self,
        image: Image,
        offload: Offload | None = None,
        *,
        libraries: Sequence[ctypes.CDLL] = (),
        supplied: Mapping[str, int] = {},
        frees_on_failure: bool = False,
        debugged: bool = False,
    ) -> None:
        self.loans = support.Loans()
        self._sites, self._offload, self._frees_on_failure = image.sites, offload, frees_on_failure
        load_support_libraries()
        weights = LoadedWeights(image.weights)
        imports = find_in_libraries(image.imports, libraries) | (offload.imports if offload else {})
        self._library = _Library(image, {**imports, **supplied, **weights.addresses, **self.loans.imports}, debugged)
        #: Takes a frame of `support`, and lets other Python threads run until the call has ended.
        self.enter = self._library.enter
        self._call(self._library.addresses[LOAD], b"")
        #: Unless it is called, it happens when this object is dropped or the process ends.
        self.run_destructors = weakref.finalize(self, _unload, self._library, self.loans, weights, offload)

    def address_of(self, entry: str) -> int:
        return self._library.addresses[entry]

    def function(self, function: llvm.Func) -> Callable[[Iterable[int]], list[int]]:
        """It takes and gives the bits of each scalar."""
        address, room = self.address_of(trampoline_name(function.sym_name)), bytes(SLOT_SIZE * result_count(function))

        def call(words: Iterable[int]) -> list[int]:
            arguments = b"".join([to_unsigned(word, 8 * SLOT_SIZE).to_bytes(SLOT_SIZE, "little") for word in words])
            results = self._call(address, arguments + room)[len(arguments) :]
            return [int.from_bytes(results[at : at + SLOT_SIZE], "little") for at in range(0, len(room), SLOT_SIZE)]

        return call

    def _call(self, address: int, slots: bytes) -> bytes:
        """Gives the slots as they are afterwards."""
        frame = support.new_frame(address, slots)
        self.enter(frame)
        self.raise_any_failure(frame)
        return bytes(frame)[support.FIRST_SLOT :]

    def raise_any_failure(self, frame: Any) -> None:
        if not frame[0]:
            return
        record = support.CallRecord.from_buffer(frame)
        if self._frees_on_failure:
            record.free_buffers()
        if self._offload:
            self._offload.raise_failure()
        raise self._sites[record.site - 1].failure(record.numbers)


class _Library:
    """Machine code, linked in a JIT of its own: only closing a JIT gives back all that linking takes."""

    def __init__(self, image: Image, imports: Mapping[str, int], debugged: bool) -> None:
        builder = binding.JITLibraryBuilder().add_object_img(image.code).add_current_process()
        for name, address in imports.items():
            builder.import_symbol(name, address)
        exports = [*image.entries, LOAD, support.ENTER, support.UNLOAD]
        for name in exports:
            builder.export_symbol(name)
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        # Only the older of the two linkers tells a debugger about the code.
        self._jit = binding.create_lljit_compiler(suppress_errors=True, use_jit_link=not debugged)
        try:
            self._tracker: Any = builder.link(self._jit, "program")
        except RuntimeError as problem:
            raise error_at(image.loc, f"cannot link the program: {problem}") from None
        self.addresses: dict[str, int] = {name: self._tracker[name] for name in exports}
        # Without declared argument types, ctypes passes a frame's address sooner.
        self.enter: Callable[..., int] = ctypes.CFUNCTYPE(ctypes.c_int)(self.addresses[support.ENTER])


def _unload(library: _Library, loans: support.Loans, *needed_meanwhile: object) -> None:
    library.enter(support.new_frame(library.addresses[support.UNLOAD], b""))
    loans.free_spare()
