"""SPIR-V binaries that no writer would make."""

import struct

import pytest

HEADER = [0x07230203, 0x10000, 0, 10, 0]
PHYSICAL_OPENCL = [3 << 16 | 14, 2, 2]
CROSS_WORKGROUP = 5
FORWARD_POINTER = [3 << 16 | 39, 1, CROSS_WORKGROUP]
INTEGER = [4 << 16 | 21, 2, 32, 0]
POINTER_TO_INTEGER = [4 << 16 | 32, 1, CROSS_WORKGROUP, 2]


@pytest.mark.parametrize(
    ("types", "message"),
    [
        (FORWARD_POINTER, "a forward pointer is never declared"),
        (FORWARD_POINTER + INTEGER + POINTER_TO_INTEGER, "a forward pointer must point to a struct"),
    ],
)
def test_a_forward_pointer_needs_its_struct(run, tmp_path, types, message):
    words = HEADER + PHYSICAL_OPENCL + types
    (tmp_path / "types.spv").write_bytes(struct.pack(f"<{len(words)}I", *words))
    done = run("pyopt-translate", "--deserialize-spirv", str(tmp_path / "types.spv"))
    assert done.returncode == 1
    assert message in done.stderr
