"""What the importers of one module share."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.importers.llvm_ir.actions import unquoted
from pyopt.importers.llvm_ir.debug_info import DebugImporter
from pyopt.importers.llvm_ir.metadata import MetadataImporter
from pyopt.importers.llvm_ir.parts import Function, Module
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.locations import Location


class ImportOptions(NamedTuple):
    #: Warn of each instruction and each node of metadata that is left out.
    all_warnings: bool = False
    drop_composite_elements: bool = False
    literal_structs: bool = False
    #: Keep the debug records before a call of an intrinsic too, which mlir-translate overlooks.
    all_records: bool = False
    #: Make every intrinsic an `llvm.call_intrinsic`.
    named_intrinsics: bool = False


class Context:
    def __init__(self, module: Module, loc: Location, options: ImportOptions) -> None:
        self.module = module
        self.loc = loc
        self.options = options
        self.debug = DebugImporter(options.drop_composite_elements)
        self.metadata = MetadataImporter(loc, self.debug)
        self.ifuncs = {symbol.name: symbol for symbol in module.indirect_symbols if symbol.is_ifunc}
        self._nameless: dict[str, str] = {}
        self._block_numbers: dict[str, dict[str, int]] = {}

    def symbol_name(self, written: str) -> str:
        if written[1].isdigit():
            return self._nameless.setdefault(written, f"mlir.llvm.nameless_global_{len(self._nameless)}")
        return unquoted(written[1:])

    def block_number(self, function: str, label: str) -> int:
        if function not in self._block_numbers:
            early = [label for label, is_early in self.module.addressed[function].items() if is_early]
            self._block_numbers[function] = _numbers_by_mention(self.module.functions[function], early)
        return self._block_numbers[function][label]

    def warn_of_loss(self, loc: Location, message: str) -> None:
        """For what only informs an optimizer or a debugger."""
        if self.options.all_warnings:
            report(Diagnostic("warning", loc, message))


def _numbers_by_mention(function: Function, early: list[str]) -> dict[str, int]:
    """LLVM numbers a block when its parser first meets the label, starting with those that are awaited."""
    labels = sorted(early, key=lambda label: (not label[1].isdigit(), len(label) * label[1].isdigit(), label))
    for block in function.blocks:
        labels.append(block.label)
        labels += [label for instruction in block.instructions for label in instruction.operation.labels]
    return {label: number for number, label in enumerate(dict.fromkeys(labels))}
