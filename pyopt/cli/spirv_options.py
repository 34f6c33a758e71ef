"""What `pyopt-translate` does with SPIR-V."""

from __future__ import annotations

from pyopt.cli.flags import Flags, optional_value, switch
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import error_at
from pyopt.ir.verifier import verify
from pyopt.support.text import to_bytes
from pyopt.syntax.printer import print_file


class SPIRVOptions(Flags):
    serialize_spirv: bool = switch("Write the file's one spirv.module as a SPIR-V binary.")
    deserialize_spirv: bool = switch("Read a SPIR-V binary, and write it as a spirv.module.")
    test_spirv_roundtrip: bool = switch("Serialize the file's one spirv.module, and write what is read back.")
    spirv_structurize_control_flow: str | None = optional_value(
        "Whether branches are read into selections and loops (default: true).", "true", ("true", "false")
    )

    @property
    def spirv_actions(self) -> int:
        return self.serialize_spirv + self.deserialize_spirv + self.test_spirv_roundtrip

    def spirv_output(self, root: Op, *, bare: bool) -> bytes:
        """With `bare`, the `spirv.module` must stand in no other."""
        from pyopt.backend.spirv.writer import serialize
        from pyopt.dialects import spirv

        modules = root.find_all(spirv.Module)
        if bare and modules != [root]:
            raise root.plain_error(f"expected a 'spirv.module' op, got '{root.name}'")
        if len(modules) != 1:
            error = error_at(root.loc, f"expected one 'spirv.module' to serialize, but found {len(modules)}")
            raise error.hint("--convert-linalg-to-spirv makes one for each kernel")
        binary = serialize(modules[0])
        return binary if self.serialize_spirv else self.spirv_text(binary)

    def spirv_text(self, binary: bytes) -> bytes:
        from pyopt.backend.spirv.reader import deserialize

        root: Op = deserialize(binary, structured=self.spirv_structurize_control_flow != "false")
        verify(root)
        return to_bytes(print_file(root))
