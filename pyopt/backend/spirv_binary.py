"""Writes a `spirv.module` in SPIR-V's binary form."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from itertools import count

from pyopt.conversions.to_spirv.finishing import addresses_reached, lower_abi_attributes, update_requirements
from pyopt.dialects import spirv
from pyopt.dialects.spirv.instruction import Instruction, Word
from pyopt.interfaces.branches import Branch
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I1, I32, NONE, FloatType, FunctionType, IntegerType, Type
from pyopt.support.text import to_bytes

MAGIC = 0x07230203
#: The instructions that are no op of the dialect.
OPCODES = {
    "Name": 5,
    "Extension": 10,
    "ExtInstImport": 11,
    "ExtInst": 12,
    "MemoryModel": 14,
    "EntryPoint": 15,
    "ExecutionMode": 16,
    "Capability": 17,
    "TypeVoid": 19,
    "TypeBool": 20,
    "TypeInt": 21,
    "TypeFloat": 22,
    "TypeVector": 23,
    "TypeArray": 28,
    "TypeRuntimeArray": 29,
    "TypeStruct": 30,
    "TypePointer": 32,
    "TypeFunction": 33,
    "ConstantTrue": 41,
    "ConstantFalse": 42,
    "Constant": 43,
    "ConstantComposite": 44,
    "Function": 54,
    "FunctionParameter": 55,
    "FunctionEnd": 56,
    "Variable": 59,
    "Decorate": 71,
    "MemberDecorate": 72,
    "Phi": 245,
    "Label": 248,
}
_SECTIONS = "capabilities extensions imports model entries modes names decorations globals code".split()
_GLSL = "GLSL.std.450"
_BLOCK_STORAGE = ("StorageBuffer", "Uniform", "PushConstant")


def serialize(module: spirv.Module) -> bytes:
    """ABI attributes are lowered, and the requirements worked out, if that has not been done."""
    lower_abi_attributes(module)
    if module.requires is None:
        update_requirements(module)
    return _Writer(module).binary()


def _string(text: str) -> tuple[int, ...]:
    data = to_bytes(text)
    data += b"\0" * (4 - len(data) % 4)
    return struct.unpack(f"<{len(data) // 4}I", data)


class _Writer:
    def __init__(self, module: spirv.Module) -> None:
        assert module.requires
        self.module, self.requires = module, module.requires
        self.sections: dict[str, list[list[int]]] = {name: [] for name in _SECTIONS}
        self.numbers, self.symbols = count(1), SymbolTables()
        #: Of values, blocks and symbols' names; and of types and constants.
        self.ids: dict[object, int] = {}
        self.declared: dict[object, int] = {}
        self.decorated: set[tuple[int, int | None, str]] = set()
        self.label = 0
        #: The label of the binary's block in which each branch ends up; a selection or loop splits a block.
        self.exit_labels: dict[Op, int] = {}
        self.phis: list[tuple[list[int], Block, int]] = []
        self.current: Op = module

    def binary(self) -> bytes:
        self.header()
        ops = list(self.module.body.entry)
        for self.current in sorted(ops, key=lambda op: not isinstance(op, spirv.GlobalVariable)):
            self.top_level(self.current)
        for phi, block, position in self.phis:
            for branch, index in block.uses:
                assert isinstance(branch, Branch)
                phi += self.word(branch.successor_operands(index)[position]), self.exit_labels[branch]
        words = [MAGIC, 1 << 16 | self.requires.minor << 8, 0, next(self.numbers), 0]
        for opcode, *operands in (each for section in self.sections.values() for each in section):
            words += ((len(operands) + 1) << 16 | opcode, *operands)
        return struct.pack(f"<{len(words)}I", *[word & 0xFFFFFFFF for word in words])

    def add(self, section: str, opcode: str | int, *operands: int) -> list[int]:
        instruction = [OPCODES[opcode] if isinstance(opcode, str) else opcode, *operands]
        self.sections[section].append(instruction)
        return instruction

    def id_of(self, key: object) -> int:
        if key not in self.ids:
            self.ids[key] = next(self.numbers)
        return self.ids[key]

    def decorate(self, target: int, name: str, *values: int, member: int | None = None) -> None:
        if (target, member, name) not in self.decorated:
            self.decorated.add((target, member, name))
            opcode, place = ("Decorate", [target]) if member is None else ("MemberDecorate", [target, member])
            self.add("decorations", opcode, *place, spirv.DECORATIONS[name], *values)

    def known(self, table: dict[str, int], name: str, noun: str) -> int:
        if name not in table:
            raise self.current.plain_error(f"cannot serialize the {noun} '{name}'")
        return table[name]

    def header(self) -> None:
        numbers = {name: number for name, (number, _) in spirv.CAPABILITIES.items()}
        for capability in self.requires.capabilities:
            self.add("capabilities", "Capability", self.known(numbers, capability, "capability"))
        for extension in self.requires.extensions:
            self.add("extensions", "Extension", *_string(extension))
        addressing = spirv.AddressingModelAttr(self.module.addressing_model)
        self.add("model", "MemoryModel", addressing.number, spirv.MemoryModelAttr(self.module.memory_model).number)

    # Types and constants

    def type(self, type: Type) -> int:
        if type not in self.declared:
            opcode, operands = self.describe(type)
            # Only aggregates may be declared twice, and `ui32` is described just like `i32`.
            is_aggregate = isinstance(type, spirv.ArrayType | spirv.RuntimeArrayType | spirv.StructType)
            key = type if is_aggregate else (opcode, *operands)
            if key not in self.declared:
                self.declared[key] = next(self.numbers)
                self.add("globals", opcode, self.declared[key], *operands)
                self.lay_out(type, self.declared[key])
            self.declared[type] = self.declared[key]
        return self.declared[type]

    def describe(self, type: Type) -> tuple[str, Sequence[int]]:
        if type in (NONE, I1):
            return "TypeBool" if type is I1 else "TypeVoid", ()
        if isinstance(type, IntegerType):
            return "TypeInt", (type.width, type.signedness == "s")
        if isinstance(type, FloatType):
            return "TypeFloat", (type.bits,)
        if isinstance(type, VectorType):
            return "TypeVector", (self.type(type.element), type.shape[0])
        if isinstance(type, spirv.ArrayType):
            return "TypeArray", (self.type(type.element), self.constant(IntegerAttr(type.count, I32)))
        if isinstance(type, spirv.RuntimeArrayType):
            return "TypeRuntimeArray", (self.type(type.element),)
        if isinstance(type, spirv.StructType):
            return "TypeStruct", [self.type(member) for member, _, _ in type.members]
        if isinstance(type, spirv.PointerType):
            return "TypePointer", (spirv.StorageClassAttr(type.storage).number, self.type(type.pointee))
        if isinstance(type, FunctionType):
            return "TypeFunction", [self.type(each) for each in (*(type.results or [NONE]), *type.inputs)]
        raise self.current.plain_error(f"cannot serialize the type '{type}'")

    def lay_out(self, type: Type, number: int) -> None:
        if isinstance(type, spirv.ArrayType | spirv.RuntimeArrayType) and type.stride:
            self.decorate(number, "ArrayStride", type.stride)
        if isinstance(type, spirv.StructType):
            for name in type.decorations:
                self.decorate(number, name)
            for member, (_, offset, names) in enumerate(type.members):
                if offset is not None:
                    self.decorate(number, "Offset", offset, member=member)
                for name in names:
                    self.decorate(number, name, member=member)

    def constant(self, value: Attribute) -> int:
        if value not in self.declared:
            if isinstance(value, DenseElementsAttr):
                opcode, words = "ConstantComposite", [self.constant(element) for element in value.elements()]
            elif isinstance(value, IntegerAttr) and value.type is I1:
                opcode, words = "ConstantTrue" if value.value else "ConstantFalse", []
            else:
                assert isinstance(value, IntegerAttr | FloatAttr)
                is_signed = isinstance(value.type, IntegerType) and value.type.signedness == "s"
                bits = value.bits if isinstance(value, FloatAttr) else value.value if is_signed else value.unsigned
                opcode, words = "Constant", [bits >> shift for shift in range(0, value.type.bits, 32)]
            assert value.value_type
            type = self.type(value.value_type)
            self.add("globals", opcode, type, self.declared.setdefault(value, next(self.numbers)), *words)
        return self.declared[value]

    def word(self, word: Word) -> int:
        if isinstance(word, spirv.OneOf | spirv.AnyOf):
            return self.constant(IntegerAttr(word.number, I32))
        if not isinstance(word, Value):
            return self.constant(word) if isinstance(word, Attribute) else word
        op = word.op
        if isinstance(op, spirv.Construct):
            return self.word(op.merge_block.terminator.operands[op.results.index(word)])
        if isinstance(op, spirv.Constant):
            return self.constant(op.value)
        return self.id_of(op.variable if isinstance(op, spirv.AddressOf) else word)

    # Ops

    def top_level(self, op: Op) -> None:
        if isinstance(op, spirv.GlobalVariable):
            self.global_variable(op)
        elif isinstance(op, spirv.Func) and not op.is_external:
            self.function(op)
        elif isinstance(op, spirv.EntryPoint):
            function = self.symbols.lookup(op, op.function)
            assert isinstance(function, spirv.Func)
            others = [each.variable for each in addresses_reached(function, self.symbols)] * (self.requires.minor >= 4)
            interface = map(self.id_of, dict.fromkeys([*op.interface, *others]))
            model = spirv.ExecutionModelAttr(op.execution_model).number
            self.add("entries", "EntryPoint", model, self.id_of(op.function), *_string(op.function), *interface)
        elif isinstance(op, spirv.ExecutionMode):
            mode = spirv.ExecutionModeAttr(op.mode).number
            self.add("modes", "ExecutionMode", self.id_of(op.function), mode, *op.values)
        else:
            raise op.plain_error(f"cannot serialize '{op.name}' here")

    def global_variable(self, op: spirv.GlobalVariable) -> None:
        number, type = self.id_of(op.sym_name), op.type
        self.add("globals", "Variable", self.type(type), number, spirv.StorageClassAttr(type.storage).number)
        self.add("names", "Name", number, *_string(op.sym_name))
        built_in = op.built_in and self.known(spirv.BUILT_INS, op.built_in, "built-in")
        for name, value in (("DescriptorSet", op.descriptor_set), ("Binding", op.binding), ("BuiltIn", built_in)):
            if isinstance(value, int):
                self.decorate(number, name, value)
        if spirv.ALIASED in op.attributes:
            self.decorate(number, "Aliased")
        pointee = type.pointee
        if type.storage in _BLOCK_STORAGE and isinstance(pointee, spirv.StructType) and not pointee.decorations:
            self.decorate(self.type(pointee), "Block")

    def function(self, op: spirv.Func) -> None:
        number, control = self.id_of(op.sym_name), spirv.FunctionControlAttr(op.control).number
        self.add("names", "Name", number, *_string(op.sym_name))
        result = self.type(next(iter(op.result_types), NONE))
        self.add("code", "Function", result, number, control, self.type(op.function_type))
        for argument in op.body.arguments:
            self.add("code", "FunctionParameter", self.type(argument.type), self.id_of(argument))
        for block in op.body:
            self.begin(block)
            # All variables must stand at the top of the function.
            for variable in op.find_all(spirv.Variable) if block.is_entry else ():
                storage = spirv.StorageClassAttr(variable.storage_class).number
                self.add("code", variable.opcode, self.type(variable.result.type), self.id_of(variable.result), storage)
            self.contents(block)
        self.add("code", "FunctionEnd")

    def begin(self, block: Block) -> None:
        self.label = self.id_of(block)
        self.add("code", "Label", self.label)
        for argument in block.arguments if block.uses else ():
            phi = self.add("code", "Phi", self.type(argument.type), self.id_of(argument))
            self.phis.append((phi, block, argument.index))

    def contents(self, block: Block, merge: Sequence[int] = ()) -> None:
        """`merge` is the instruction that declares a construct, just before its header's branch."""
        for self.current in block:
            op = self.current
            if merge and op is block.last:
                self.add("code", *merge)
            if isinstance(op, spirv.Construct):
                self.construct(op)
            elif isinstance(op, spirv.Variable):
                if op.initializer:
                    self.add("code", spirv.Store.opcode, self.word(op.result), self.word(op.initializer))
            elif not isinstance(op, spirv.Constant | spirv.AddressOf | spirv.Merge):
                self.instruction(op)

    def construct(self, op: spirv.Construct) -> None:
        blocks = list(op.body)
        if not blocks:
            return
        if isinstance(op, spirv.Loop):
            header, extra = blocks[1], [self.id_of(blocks[-2]), spirv.LoopControlAttr(op.control).number]
        else:
            assert isinstance(op, spirv.Selection)
            header, extra = blocks[0], [spirv.SelectionControlAttr(op.control).number]
        for block in blocks:
            if not block.is_entry:
                self.begin(block)
            self.contents(block, [op.opcode, self.id_of(op.merge_block), *extra] if block is header else ())

    def instruction(self, op: Op) -> None:
        if not isinstance(op, Instruction):
            raise op.plain_error(f"cannot serialize '{op.name}'")
        words = [self.word(each) for each in op.words]
        result = [self.type(op.results[0].type), self.id_of(op.results[0])] if op.results else []
        if result and spirv.NO_CONTRACTION in op.attributes:
            self.decorate(result[1], "NoContraction")
        if isinstance(op, spirv.GL):
            if _GLSL not in self.declared:
                self.declared[_GLSL] = next(self.numbers)
                self.add("imports", "ExtInstImport", self.declared[_GLSL], *_string(_GLSL))
            self.add("code", "ExtInst", *result, self.declared[_GLSL], op.opcode, *words)
        elif isinstance(op, spirv.FunctionCall):
            result = result or [self.type(NONE), next(self.numbers)]
            self.add("code", op.opcode, *result, self.id_of(op.callee), *words)
        elif op.successors:
            self.exit_labels[op] = self.label
            labels = [self.id_of(block) for block in op.successors]
            if isinstance(op, spirv.BranchConditional):
                self.add("code", op.opcode, self.word(op.condition), *labels, *op.branch_weights or ())
            else:
                self.add("code", op.opcode, *labels)
        else:
            self.add("code", op.opcode, *result, *words)
