"""What writing and reading share: opcodes, strings, and where an op's fields stand in its instruction."""

from __future__ import annotations

import re
import struct
from collections.abc import Mapping

from pyopt.dialects import spirv
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.vocabulary import numbered
from pyopt.ir.declare.fields import Field, Property
from pyopt.support.text import to_bytes

MAGIC = 0x07230203
#: Of one type or constant, once all that it names is written out.
MOST_PARTS = 1 << 22
#: The instructions that are no op of the dialect.
OPCODES = numbered("""
    Nop 2 SourceContinued Source SourceExtension Name MemberName String Line 10 Extension ExtInstImport ExtInst
    14 MemoryModel EntryPoint ExecutionMode Capability 19 TypeVoid TypeBool TypeInt TypeFloat TypeVector TypeMatrix
    TypeImage 27 TypeSampledImage TypeArray TypeRuntimeArray TypeStruct 32 TypePointer TypeFunction
    39 TypeForwardPointer 41 ConstantTrue ConstantFalse Constant ConstantComposite 46 ConstantNull 48 SpecConstantTrue
    SpecConstantFalse SpecConstant SpecConstantComposite SpecConstantOp 54 Function FunctionParameter FunctionEnd
    59 Variable 71 Decorate MemberDecorate 245 Phi LoopMerge SelectionMerge Label 317 NoLine 330 ModuleProcessed
    4163 TypeTensorARM 4456 TypeCooperativeMatrixKHR 4461 ConstantCompositeReplicateEXT
    SpecConstantCompositeReplicateEXT
""")
#: For each decoration, the name of the attribute that stands for it.
ATTRIBUTE_NAMES = {
    name: re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower() for name in spirv.DECORATIONS
}
#: The decorations whose value is an enumerant.
DECORATION_KINDS: Mapping[str, type[spirv.Enumerant]] = {
    "FPRoundingMode": spirv.FPRoundingModeAttr,
    "FPFastMathMode": spirv.FPFastMathModeAttr,
}
#: The enumerants that an instruction takes as the id of a constant, and not as a literal.
BY_ID = (spirv.ScopeAttr, spirv.MemorySemanticsAttr, spirv.CooperativeMatrixLayoutKHRAttr)


def string_words(text: str) -> tuple[int, ...]:
    data = to_bytes(text)
    data += b"\0" * (4 - len(data) % 4)
    return struct.unpack(f"<{len(data) // 4}I", data)


def fields_in_order(op_class: type[Instruction]) -> list[Field]:
    schema = op_class.schema
    if op_class.encoding:
        return [schema.fields[name] for name in op_class.encoding.split()]
    properties = [field for field in schema.fields.values() if isinstance(field, Property)]
    return [*properties, *schema.operands] if issubclass(op_class, spirv.GroupOp) else [*schema.operands, *properties]
