"""The numbers that the serializer writes are those of Khronos's grammar."""

import json
from pathlib import Path

import pytest

from pyopt.backend.spirv_binary import OPCODES
from pyopt.dialects import spirv
from pyopt.dialects.spirv.instruction import Instruction

HEADERS = Path("/usr/include/spirv/unified1")


def grammar(name):
    if not HEADERS.exists():
        pytest.skip("needs spirv-headers")
    return json.loads((HEADERS / f"{name}.grammar.json").read_text())


def opcodes(name):
    return {entry["opname"].removeprefix("Op"): entry["opcode"] for entry in grammar(name)["instructions"]}


def test_opcodes():
    core, extended = opcodes("spirv.core"), opcodes("extinst.glsl.std.450")
    assert OPCODES.items() <= core.items()
    ops = [op for op in vars(spirv).values() if isinstance(op, type) and issubclass(op, Instruction)]
    ours = {op.name.removeprefix("spirv."): op.opcode for op in ops if {"name", "opcode"} <= vars(op).keys()}
    theirs = core | {f"GL.{name}": number for name, number in extended.items()}
    theirs |= {"EXT.AtomicFAdd": core["AtomicFAddEXT"]}
    theirs |= {"mlir.loop": core["LoopMerge"], "mlir.selection": core["SelectionMerge"]}
    assert len(ours) > 100
    assert ours == {name: theirs.get(name) for name in ours}


@pytest.mark.parametrize(
    ("kind", "ours"),
    [
        ("Capability", {name: number for name, (number, _) in spirv.CAPABILITIES.items()}),
        ("BuiltIn", spirv.BUILT_INS),
        ("Decoration", spirv.DECORATIONS),
    ],
)
def test_enumerants(kind, ours):
    (entry,) = [each for each in grammar("spirv.core")["operand_kinds"] if each["kind"] == kind]
    theirs = {each["enumerant"]: each["value"] for each in entry["enumerants"]}
    assert ours == {name: theirs.get(name) for name in ours}
