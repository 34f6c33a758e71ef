"""The numbers that the serializer writes are those of Khronos's grammar."""

import json
from pathlib import Path

import pytest

from pyopt.backend.spirv.encoding import OPCODES
from pyopt.dialects import spirv
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.ir import registry

HEADERS = Path("/usr/include/spirv/unified1")


def grammar(name):
    if not HEADERS.exists():
        pytest.skip("needs spirv-headers")
    return json.loads((HEADERS / f"{name}.grammar.json").read_text())


def opcodes(name):
    return {entry["opname"].removeprefix("Op"): entry["opcode"] for entry in grammar(name)["instructions"]}


def khronos_name(name):
    """`KHR.GroupIMul` is `GroupIMulKHR`."""
    vendor, _, rest = name.partition(".")
    return rest + vendor if vendor in ("KHR", "EXT", "INTEL", "ARM") else name


def test_opcodes():
    theirs = opcodes("spirv.core")
    for prefix, library in (("GL", "glsl.std.450"), ("CL", "opencl.std.100")):
        theirs |= {f"{prefix}.{name}": number for name, number in opcodes(f"extinst.{library}").items()}
    ops = [op for op in registry.ops_of("spirv") if issubclass(op, Instruction)]
    ours = OPCODES | {khronos_name(op.name.removeprefix("spirv.")): op.opcode for op in ops}
    known = ours.keys() & theirs.keys()
    assert len(known) > 300
    assert {name: ours[name] for name in known} == {name: theirs[name] for name in known}


@pytest.mark.parametrize(
    "kind",
    "Capability BuiltIn Decoration ExecutionMode ExecutionModel StorageClass ImageFormat ImageOperands LoopControl "
    "MemoryAccess MemorySemantics FPFastMathMode".split(),
)
def test_enumerants(kind):
    (entry,) = [each for each in grammar("spirv.core")["operand_kinds"] if each["kind"] == kind]
    theirs = {each["enumerant"]: int(str(each["value"]), 0) for each in entry["enumerants"]}
    ours = getattr(spirv, f"{kind}Attr").numbers
    # The installed headers may be older than some names.
    known = ours.keys() & theirs.keys()
    assert len(known) > 0.8 * len(ours)
    assert {name: ours[name] for name in known} == {name: theirs[name] for name in known}
