"""Writes a `spirv.module` in SPIR-V's binary form."""

from __future__ import annotations

import itertools
import struct
from collections.abc import Mapping, Sequence

from pyopt.backend.spirv.encoding import (
    ATTRIBUTE_NAMES,
    BY_ID,
    MAGIC,
    MOST_PARTS,
    OPCODES,
    fields_in_order,
    string_words,
)
from pyopt.dialects import spirv
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.requirements import least_requirements
from pyopt.interfaces.branches import Branch
from pyopt.ir.attributes import UNIT, ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr, TypeAttr
from pyopt.ir.core import Block, Op
from pyopt.ir.declare.fields import OperandField
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import ShapedType, TensorType, VectorType
from pyopt.ir.symbols import SymbolTables, symbol_name
from pyopt.ir.types import BF16, I1, I32, NONE, FloatType, FunctionType, IntegerType, NumberType, Type
from pyopt.ir.values import Value
from pyopt.transforms.spirv.interface import addresses_reached, make_entry_points

_SECTIONS = "capabilities extensions imports model entries modes names decorations globals code".split()
_BLOCK_STORAGE = ("StorageBuffer", "Uniform", "PushConstant")
_DECORATIONS_BY_ATTRIBUTE = {attribute: name for name, attribute in ATTRIBUTE_NAMES.items()}


def serialize(module: spirv.Module) -> bytes:
    """ABI attributes are lowered, and the requirements worked out, if that has not been done."""
    target = spirv.target_of(module)
    if not (version := module.requires or (target and target.version)):
        raise module.plain_error("module must have 'vce_triple' attribute to be serializeable").hint(
            "or give it a 'spirv.target_env', from which that is worked out"
        )
    if not module.find_all(spirv.EntryPoint):
        make_entry_points(module, version)
    module.requires = module.requires or least_requirements(module, version)
    return _Writer(module).binary()


class _Declarations:
    """The sections of a binary, and the types, constants and decorations in them."""

    def __init__(self, module: spirv.Module) -> None:
        self.sections: dict[str, list[list[int]]] = {name: [] for name in _SECTIONS}
        self.numbers = itertools.count(1)
        #: The ids of types and constants.
        self.declared: dict[object, int] = {}
        self.decorated: set[tuple[object, ...]] = set()
        #: Pointers to structs that are still being declared.
        self.forward: list[tuple[int, spirv.PointerType]] = []
        self.current: Op = module

    def add(self, section: str, opcode: str | int, *operands: int) -> list[int]:
        instruction = [OPCODES[opcode] if isinstance(opcode, str) else opcode, *operands]
        self.sections[section].append(instruction)
        return instruction

    def declare(self, key: object, opcode: str | int, type: Type, *operands: int) -> int:
        if key not in self.declared:
            type_id = self.type(type)
            self.declared[key] = next(self.numbers)
            self.add("globals", opcode, type_id, self.declared[key], *operands)
        return self.declared[key]

    def decorate(self, target: int, name: str, value: Attribute | int | None = None, member: int | None = None) -> None:
        if isinstance(value, ArrayAttr):
            for each in value.elements:
                self.decorate(target, name, each, member)
        elif (key := (target, member, name, value)) not in self.decorated:
            self.decorated.add(key)
            opcode, place = ("Decorate", [target]) if member is None else ("MemberDecorate", [target, member])
            self.add("decorations", opcode, *place, spirv.DECORATIONS[name], *self.decoration_words(name, value))

    def decoration_words(self, name: str, value: Attribute | int | None) -> Sequence[int]:
        if value is None or value is UNIT:
            return ()
        if isinstance(value, int | IntegerAttr):
            return [value if isinstance(value, int) else value.value]
        if isinstance(value, spirv.Enumerant):
            return [value.number]
        if isinstance(value, spirv.LinkageAttr):
            return *string_words(value.linkage_name), value.linkage_type.number
        if isinstance(value, spirv.LoadCacheAttr):
            return value.cache_level, spirv.LoadCacheControlAttr(value.load_cache_control).number
        if isinstance(value, spirv.StoreCacheAttr):
            return value.cache_level, spirv.StoreCacheControlAttr(value.store_cache_control).number
        if name == "BuiltIn" and isinstance(value, StringAttr) and value.value in spirv.BUILT_INS:
            return [spirv.BUILT_INS[value.value]]
        raise self.current.plain_error(f"cannot serialize {value} as the decoration {name}")

    def decorate_by(self, target: int, attributes: Mapping[str, Attribute]) -> None:
        for key, value in attributes.items():
            if name := _DECORATIONS_BY_ATTRIBUTE.get(key):
                self.decorate(target, name, value)

    def type(self, type: Type) -> int:
        if type in self.declared:
            return self.declared[type]
        pointee = type.pointee if isinstance(type, spirv.PointerType) else None
        if isinstance(type, spirv.PointerType) and isinstance(pointee, spirv.StructType) and pointee.is_reference:
            number = self.declared[type] = next(self.numbers)
            self.add("globals", "TypeForwardPointer", number, spirv.StorageClassAttr(type.storage).number)
            self.forward.append((number, type))
            return number
        opcode, operands = self.describe(type)
        # Only aggregates may be declared twice, and `ui32` is described just like `i32`.
        key: object = (opcode, *operands)
        if isinstance(type, spirv.ArrayType | spirv.RuntimeArrayType | spirv.StructType):
            key = (type.identifier or type) if isinstance(type, spirv.StructType) else type
        if key not in self.declared:
            self.declared[key] = next(self.numbers)
            self.add("globals", opcode, self.declared[key], *operands)
            self.lay_out(type, self.declared[key])
        return self.declared.setdefault(type, self.declared[key])

    def describe(self, type: Type) -> tuple[str, Sequence[int]]:
        if type in (NONE, I1):
            return "TypeBool" if type is I1 else "TypeVoid", ()
        if not (spirv.is_spirv_type(type) or isinstance(type, FunctionType)):
            raise self._unfit(type)
        if isinstance(type, IntegerType):
            return "TypeInt", (type.width, type.signedness == "s")
        if isinstance(type, FloatType):
            return "TypeFloat", (type.bits, *[0] * (type is BF16))
        if isinstance(type, VectorType):
            return "TypeVector", (self.type(type.element), type.shape[0])
        if isinstance(type, spirv.MatrixType):
            return "TypeMatrix", (self.type(type.column), type.columns)
        if isinstance(type, spirv.ArrayType):
            return "TypeArray", (self.type(type.element), self.word(type.count))
        if isinstance(type, spirv.RuntimeArrayType):
            return "TypeRuntimeArray", (self.type(type.element),)
        if isinstance(type, spirv.StructType) and not type.is_reference:
            return "TypeStruct", [self.type(member.type) for member in type.members]
        if isinstance(type, spirv.PointerType):
            return "TypePointer", (spirv.StorageClassAttr(type.storage).number, self.type(type.pointee))
        if isinstance(type, FunctionType):
            return "TypeFunction", [self.type(each) for each in (*(type.results or [NONE]), *type.inputs)]
        if isinstance(type, spirv.ImageType):
            cases = zip(type.kinds, type.parameters[1:], strict=True)
            return "TypeImage", (self.type(type.element), *[kind(case).number for kind, case in cases])
        if isinstance(type, spirv.SampledImageType):
            return "TypeSampledImage", (self.type(type.image),)
        if isinstance(type, spirv.CooperativeMatrixType):
            numbers = (
                spirv.ScopeAttr(type.scope).number,
                *type.shape,
                spirv.CooperativeMatrixUseKHRAttr(type.use).number,
            )
            return "TypeCooperativeMatrixKHR", (self.type(type.element), *map(self.word, numbers))
        if isinstance(type, spirv.TensorArmType):
            operands = [self.type(type.element), *[self.word(type.rank) for _ in type.shape[:1]]]
            if type.shape and type.is_static:
                sizes = DenseElementsAttr.of_numbers(TensorType((type.rank,), I32), type.shape)
                operands.append(self.constant(sizes, spirv.ArrayType(type.rank, I32)))
            return "TypeTensorARM", operands
        raise self._unfit(type)

    def _unfit(self, type: Type) -> CompileError:
        return self.current.plain_error(f"cannot serialize the type '{type}'")

    def lay_out(self, type: Type, number: int) -> None:
        if isinstance(type, spirv.ArrayType | spirv.RuntimeArrayType) and type.stride:
            self.decorate(number, "ArrayStride", type.stride)
        if not isinstance(type, spirv.StructType):
            return
        for name, value in type.decorations:
            self.decorate(number, name, value)
        for member, (_, offset, decorations) in enumerate(type.members):
            for name, each in (*[("Offset", offset)] * (offset is not None), *decorations):
                self.decorate(number, name, each, member)
        if type.identifier:
            self.add("names", "Name", number, *string_words(type.identifier))
            for pointer_id, pointer in self.forward:
                if pointer.pointee is spirv.StructType((), (), type.identifier, True):
                    storage = spirv.StorageClassAttr(pointer.storage).number
                    self.add("globals", "TypePointer", pointer_id, storage, number)
                    self.declared[("TypePointer", storage, number)] = pointer_id

    def word(self, number: int) -> int:
        """The id of a 32-bit constant."""
        return self.constant(IntegerAttr(number, I32), I32)

    def constant(self, value: Attribute, type: Type) -> int:
        if (value, type) in self.declared:
            return self.declared[value, type]
        if isinstance(value, IntegerAttr | FloatAttr):
            opcode, words = _scalar(value)
            return self.declare((value, type), opcode, type, *words)
        parts = [self.constant(part, each) for part, each in self.members_of(value, type)]
        return self.declare((value, type), "ConstantComposite", type, *parts)

    def members_of(self, value: Attribute, type: Type) -> list[tuple[Attribute, Type]]:
        member = spirv.member_type(type, 0)
        if member and isinstance(value, ArrayAttr):
            return [(each, member) for each in value.elements]
        if not (member and isinstance(value, DenseElementsAttr)):
            raise self.current.plain_error(f"cannot serialize attribute: {value}")
        if value.type.element_count > MOST_PARTS:
            raise self.current.plain_error(f"cannot serialize a constant of more than {MOST_PARTS} elements")
        elements = value.elements()
        if isinstance(type, spirv.TensorArmType) and type.rank > 1:
            member = type.with_shape(type.shape[1:])
        if isinstance(member, NumberType):
            return [(each, member) for each in elements[: spirv.member_count(type) or 1]]
        length = len(elements) // (type.shape[0] if isinstance(type, ShapedType) else spirv.member_count(type))
        row = TensorType((length,), value.type.element)
        return [
            (DenseElementsAttr.of(row, elements[at : at + length]), member) for at in range(0, len(elements), length)
        ]


def _scalar(value: IntegerAttr | FloatAttr) -> tuple[str, list[int]]:
    if isinstance(value, IntegerAttr) and value.type is I1:
        return "ConstantTrue" if value.value else "ConstantFalse", []
    is_signed = isinstance(value.type, IntegerType) and value.type.signedness == "s"
    bits = value.bits if isinstance(value, FloatAttr) else value.value if is_signed else value.unsigned
    return "Constant", [bits >> shift for shift in range(0, value.type.bits, 32)]


class _Writer(_Declarations):
    def __init__(self, module: spirv.Module) -> None:
        super().__init__(module)
        assert module.requires
        self.module, self.requires, self.symbols = module, module.requires, SymbolTables()
        #: Of values, blocks and symbols' names.
        self.ids: dict[object, int] = {}
        self.label = 0
        #: The label of the binary's block in which each branch ends up; a selection or loop splits a block.
        self.exit_labels: dict[Op, int] = {}
        self.phis: list[tuple[list[int], Block, int]] = []

    def binary(self) -> bytes:
        for capability in self.requires.capabilities:
            self.add("capabilities", "Capability", spirv.CAPABILITIES[capability])
        for extension in self.requires.extensions:
            self.add("extensions", "Extension", *string_words(extension))
        addressing = spirv.AddressingModelAttr(self.module.addressing_model)
        self.add("model", "MemoryModel", addressing.number, spirv.MemoryModelAttr(self.module.memory_model).number)
        # Declarations of functions must come before definitions.
        ops = list(self.module.body.entry)
        for self.current in sorted(
            ops, key=lambda op: (isinstance(op, spirv.Func), bool(op.regions and op.regions[0].first))
        ):
            self.top_level(self.current)
        for phi, block, position in self.phis:
            incoming: dict[int, int] = {}
            for branch, index in block.uses:
                assert isinstance(branch, Branch)
                value = self.value(branch.successor_operands(index)[position])
                if incoming.setdefault(self.exit_labels[branch], value) != value:
                    raise branch.plain_error("cannot serialize a branch that passes one block different values")
            phi += [word for label, value in incoming.items() for word in (value, label)]
        words = [MAGIC, 1 << 16 | self.requires.minor << 8, 0, next(self.numbers), 0]
        for opcode, *operands in (each for section in self.sections.values() for each in section):
            if len(operands) >= 0xFFFF:
                raise self.module.plain_error(f"an instruction of {len(operands)} operands is too long for SPIR-V")
            words += ((len(operands) + 1) << 16 | opcode, *operands)
        return struct.pack(f"<{len(words)}I", *[word & 0xFFFFFFFF for word in words])

    def id_of(self, key: object) -> int:
        if key not in self.ids:
            self.ids[key] = next(self.numbers)
        return self.ids[key]

    def value(self, value: Value) -> int:
        op = value.op
        if isinstance(op, spirv.Construct):
            return self.value(op.merge_block.terminator.operands[op.results.index(value)])
        if isinstance(op, spirv.Constant):
            return self.constant(op.value, value.type)
        if isinstance(op, spirv.ReferenceOf):
            return self.specialization(op.spec_const)
        if isinstance(op, spirv.ConstantCompositeReplicate):
            return self.replicated(op.value, value.type)
        if isinstance(op, spirv.SpecConstantOperation) and isinstance(inner := op.wrapped, Instruction):
            return self.declare(op, "SpecConstantOp", value.type, inner.opcode, *self.operands(inner))
        return self.id_of(op.variable if isinstance(op, spirv.AddressOf) else value)

    def replicated(self, value: Attribute, type: Type) -> int:
        member = spirv.member_type(type, 0)
        assert member
        is_member = value.value_type is member or (isinstance(value, ArrayAttr) and _depth(value) == _depth(member))
        part = self.constant(value, member) if is_member else self.replicated(value, member)
        return self.declare(("replicated", value, type), "ConstantCompositeReplicateEXT", type, part)

    def specialization(self, name: str) -> int:
        op = self.symbols.lookup(self.module, name)
        assert isinstance(op, spirv.Specialization)
        if op not in self.declared:
            opcode: str | int = op.opcode
            if isinstance(op, spirv.SpecConstant):
                assert isinstance(op.default_value, IntegerAttr | FloatAttr)
                plain, words = _scalar(op.default_value)
                opcode = f"Spec{plain}"
            else:
                words = [self.specialization(part) for part in op.parts]
            self.name(self.declare(op, opcode, op.constant_type, *words), op)
        return self.declared[op]

    def name(self, number: int, op: Op) -> None:
        self.add("names", "Name", number, *string_words(symbol_name(op) or ""))
        self.decorate_by(number, {**op.properties, **op.attributes})

    def top_level(self, op: Op) -> None:
        if isinstance(op, spirv.GlobalVariable):
            self.global_variable(op)
        elif isinstance(op, spirv.Specialization):
            self.specialization(op.sym_name)
        elif isinstance(op, spirv.Func):
            self.function(op)
        elif isinstance(op, spirv.EntryPoint):
            function = self.symbols.lookup(op, op.function)
            assert isinstance(function, spirv.Func)
            others = [each.variable for each in addresses_reached(function, self.symbols)] * (self.requires.minor >= 4)
            interface = map(self.id_of, dict.fromkeys([*op.interface, *others] if others else self.stage_variables(op)))
            model = spirv.ExecutionModelAttr(op.execution_model).number
            self.add("entries", "EntryPoint", model, self.id_of(op.function), *string_words(op.function), *interface)
        elif isinstance(op, spirv.ExecutionMode):
            mode = spirv.ExecutionModeAttr(op.mode).number
            self.add("modes", "ExecutionMode", self.id_of(op.function), mode, *op.values)
        elif not isinstance(op, spirv.Constant):
            raise op.plain_error(f"cannot serialize '{op.name}' here")

    def stage_variables(self, op: spirv.EntryPoint) -> list[str]:
        """Before version 1.4 an entry point may list only inputs and outputs."""
        variables = [self.symbols.lookup(op, name) for name in op.interface]
        return [
            each.sym_name
            for each in variables
            if isinstance(each, spirv.GlobalVariable)
            and (self.requires.minor >= 4 or each.type.storage in ("Input", "Output"))
        ]

    def global_variable(self, op: spirv.GlobalVariable) -> None:
        number, type = self.id_of(op.sym_name), op.type
        start = [self.specialization(op.initializer)] if op.initializer else []
        self.add("globals", "Variable", self.type(type), number, spirv.StorageClassAttr(type.storage).number, *start)
        self.name(number, op)
        block = type.pointee.element if isinstance(type.pointee, spirv.ArrayType) else type.pointee
        is_shared = type.storage in _BLOCK_STORAGE
        if is_shared and isinstance(block, spirv.StructType) and "BufferBlock" not in dict(block.decorations):
            self.decorate(self.type(block), "Block")

    def function(self, op: spirv.Func) -> None:
        number, control = self.id_of(op.sym_name), spirv.FunctionControlAttr(op.control).number
        self.name(number, op)
        result = self.type(next(iter(op.result_types), NONE))
        self.add("code", "Function", result, number, control, self.type(op.function_type))
        for index, (type, attributes) in enumerate(zip(op.argument_types, op.argument_attributes, strict=True)):
            parameter = next(self.numbers) if op.is_external else self.id_of(op.body.arguments[index])
            self.add("code", "FunctionParameter", self.type(type), parameter)
            if isinstance(decoration := attributes.get(spirv.DECORATION), spirv.DecorationAttr):
                self.decorate(parameter, decoration.value)
        for block in op.body:
            self.begin(block)
            # All variables must stand at the top of the function.
            for variable in op.find_all(spirv.Variable) if block.is_entry else ():
                self.emit(variable, self.operands(variable)[: None if variable.block is block else 1])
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
                if op.initializer and not (block.is_entry and isinstance(block.parent, spirv.Func)):
                    self.add("code", spirv.Store.opcode, self.value(op.result), self.value(op.initializer))
            elif not isinstance(op, _DECLARED_ELSEWHERE):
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
        merge = [op.opcode, self.id_of(op.merge_block), *extra]
        for block in blocks:
            if not block.is_entry:
                self.begin(block)
            if (
                block is header
                and isinstance(op, spirv.Loop)
                and any(isinstance(each, spirv.Construct) for each in block)
            ):
                # The block that the back edge leads to must itself declare the loop.
                self.label = next(self.numbers)
                self.add("code", *merge)
                self.add("code", spirv.Branch.opcode, self.label)
                self.add("code", "Label", self.label)
                merge = []
            self.contents(block, merge if block is header else ())

    def operands(self, op: Instruction) -> list[int]:
        words: list[int] = []
        for field in fields_in_order(op.__class__):
            if isinstance(field, OperandField):
                words += map(self.value, field.values(op))
            elif attribute := op.properties.get(field.name):
                words += self.literals(attribute)
        return words

    def literals(self, attribute: Attribute) -> list[int]:
        if isinstance(attribute, spirv.Enumerant):
            return [self.word(attribute.number) if isinstance(attribute, BY_ID) else attribute.number]
        if isinstance(attribute, ArrayAttr):
            return [word for each in attribute.elements for word in self.literals(each)]
        if isinstance(attribute, TypeAttr | SymbolRefAttr):
            return [self.type(attribute.value) if isinstance(attribute, TypeAttr) else self.id_of(attribute.root)]
        assert isinstance(attribute, IntegerAttr)
        return [attribute.value]

    def emit(self, op: Instruction, words: Sequence[int]) -> None:
        result = [self.type(op.results[0].type), self.id_of(op.results[0])] if op.results else []
        if result:
            self.decorate_by(result[1], op.attributes)
        elif isinstance(op, spirv.FunctionCall):
            result = [self.type(NONE), next(self.numbers)]
        if not isinstance(op, spirv.Imported):
            self.add("code", op.opcode, *result, *words)
            return
        if (library := ("import", op.instruction_set)) not in self.declared:
            self.declared[library] = next(self.numbers)
            self.add("imports", "ExtInstImport", self.declared[library], *string_words(op.instruction_set))
        self.add("code", "ExtInst", *result, self.declared[library], op.opcode, *words)

    def instruction(self, op: Op) -> None:
        if not isinstance(op, Instruction):
            raise op.plain_error(f"cannot serialize '{op.name}'")
        self.exit_labels[op] = self.label
        words = [self.id_of(block) for block in op.successors]
        if isinstance(op, spirv.BranchConditional):
            words = [self.value(op.condition), *words, *(op.branch_weights or ())]
        elif isinstance(op, spirv.Switch):
            cases = zip(op.case_values.elements() if op.case_values else (), words[1:], strict=True)
            words = [
                self.value(op.flag),
                words[0],
                *(word for case, label in cases for word in (*_scalar(case)[1], label)),
            ]
        elif not op.successors:
            words = self.operands(op)
        if isinstance(op, spirv.GenericCastToPtrExplicit):
            words.append(spirv.StorageClassAttr(spirv.pointer_type(op.result).storage).number)
        self.emit(op, words)


_DECLARED_ELSEWHERE = (
    spirv.Constant,
    spirv.ConstantCompositeReplicate,
    spirv.SpecConstantOperation,
    spirv.ReferenceOf,
    spirv.AddressOf,
    spirv.Merge,
)


def _depth(value: Attribute | Type) -> int:
    """Of arrays within arrays."""
    if isinstance(value, ArrayAttr):
        return 1 + _depth(value.elements[0])
    return 1 + _depth(value.element) if isinstance(value, spirv.ArrayType) else 0
