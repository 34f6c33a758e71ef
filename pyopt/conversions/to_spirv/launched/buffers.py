"""A kernel's memrefs become arrays, each with an offset, sizes and strides in 32-bit words."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from math import prod
from typing import NamedTuple

from pyopt.conversions.to_spirv.dialects.memory import ATOMIC_SCOPES, ATOMICS
from pyopt.conversions.to_spirv.dialects.types import byte_count
from pyopt.conversions.to_spirv.faults import ReportingBuilder
from pyopt.conversions.to_spirv.kernel import buffer_type
from pyopt.dialects import arith, gpu, memref, scf, spirv, vector
from pyopt.dialects.arith.combiners import COMBINERS, atomic_kind
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import UNIT, Attribute
from pyopt.ir.core import Block, CloneMap, Op, Region
from pyopt.ir.declare.enums import NO_FLAGS
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import MemRefType, TensorType, UnrankedMemRefType
from pyopt.ir.types import I1, I8, I32, I64, INDEX, FloatType, IntegerType, Type
from pyopt.ir.values import Value, types_of
from pyopt.transforms.gpu.standalone import SHARED

_INTEGER_ATOMICS = {**ATOMICS, "assign": spirv.AtomicExchange}


class Array(NamedTuple):
    pointer: Value
    #: Where the memref's base lies in the array, which may be before its start.
    origin: Mixed
    offset: Mixed
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]


def stored_type(element: Type, storage: str) -> Type:
    """The host has a byte for a bool, and 64 bits for an index."""
    if element is I1:
        return I8 if storage == "StorageBuffer" else I32
    return I64 if element is INDEX else element


class BufferBuilder(ReportingBuilder):
    def __init__(
        self, function: spirv.Func, workgroup_size: Sequence[int], shared_bytes: int, index: IntegerType
    ) -> None:
        super().__init__(function, workgroup_size)
        self.index, self.parameters = index, self.storage_buffer(0, I32)
        self.arrays: dict[Value, Array] = {}
        self.bindings: dict[Value, int] = {}
        #: The contents of the globals that never change.
        self.constants: Mapping[str, Attribute | None] = {}
        self._shared_bytes = shared_bytes
        self._dynamic_memory: dict[Type, Value] = {}
        self._names = (f"__shared{number}__" for number in itertools.count())

    def storage_buffer(self, binding: int, element: Type) -> Value:
        array = spirv.RuntimeArrayType(element, byte_count(element))
        variable = spirv.GlobalVariable(f"__binding{binding}_{element}__", buffer_type(array), 0, binding)
        return self.address_of(variable.with_attributes({spirv.ALIASED: UNIT} if binding else {}))

    def narrow(self, entry: Mixed) -> Mixed:
        return entry if isinstance(entry, int) else self.fold(arith.IndexCast(entry, I32))

    def lower_buffers(self, ops: Sequence[Op]) -> None:
        users = [op for op in ops if any(is_buffer(type) for type in types_of((*op.operands, *op.results)))]
        for op in users:
            self.before(op)
            self.loc = op.loc
            for old, new in zip(op.results, self._results(op), strict=False):
                if isinstance(new, Array):
                    self.arrays[old] = new
                else:
                    old.replace_all_uses_with(new)
        for op in reversed(users):
            op.erase()

    def _results(self, op: Op) -> Sequence[Value | Array]:
        if isinstance(op, memref.AllocLike | memref.GetGlobal):
            return [self._allocate(op)]
        if isinstance(op, memref.View) and op.source.defined_by(gpu.DynamicSharedMemory):
            return [self._view_of_dynamic_memory(op)]
        if isinstance(op, gpu.DynamicSharedMemory) and all(isinstance(user, memref.View) for user in op.memref.users):
            return ()
        array = next((self.arrays[value] for value in op.operands if value in self.arrays), None)
        if array is None or any(isinstance(type, UnrankedMemRefType) for type in types_of(op.results)):
            raise op.plain_error(f"a kernel on Vulkan cannot use '{op.name}' in this way")
        if isinstance(op, memref.MemRefCast | memref.AssumeAlignment):
            return [array]
        if isinstance(op, memref.ReinterpretCast):
            sizes, strides = ([self.narrow(entry) for entry in entries] for entries in (op.sizes, op.strides))
            return [Array(array.pointer, array.origin, self.narrow(op.offset), sizes, strides)]
        if isinstance(op, memref.Transpose):
            return [
                array._replace(
                    sizes=[array.sizes[dim] for dim in op.order], strides=[array.strides[dim] for dim in op.order]
                )
            ]
        if isinstance(op, memref.ExtractStridedMetadata):
            numbers = array.offset, *array.sizes, *array.strides
            return [Array(array.pointer, array.origin, 0, (), ()), *map(self.as_index, numbers)]
        if (
            isinstance(op, memref.Dim)
            and (dim := constant_integer(op.index)) is not None
            and 0 <= dim < len(array.sizes)
        ):
            return [self.as_index(array.sizes[dim])]
        return self._access(op, array)

    def _access(self, op: Op, array: Array) -> Sequence[Value]:
        if isinstance(op, memref.Load):
            return [self._load(self._address(array, op.indices), op.result.type)]
        if isinstance(op, memref.Store):
            return self._store(self._address(array, op.indices), op.value)
        if isinstance(op, memref.AtomicRMW):
            return [self._update(op, array)]
        if isinstance(op, memref.GenericAtomicRMW):
            return [self._exchange(op, array, op.indices, lambda old: self._run_body(op.body, old))]
        if isinstance(op, vector.Load | vector.MaskedLoad) and spirv.is_vector(op.result.type):
            return [self._load_lanes(op, array)]
        if isinstance(op, vector.Store | vector.MaskedStore) and spirv.is_vector(op.value.type):
            return self._store_lanes(op, array)
        raise op.plain_error(f"a kernel on Vulkan cannot use '{op.name}' on a memref")

    def _lanes_of(self, value: Value) -> Sequence[Value]:
        return self.insert(vector.ToElements(value)).results

    def _load_lanes(self, op: vector.Load | vector.MaskedLoad, array: Array) -> Value:
        type = op.result.type

        def load(lane: int) -> list[Value]:
            return [self._load(self._address(array, op.indices, lane), type.scalar)]

        if isinstance(op, vector.Load):
            lanes = [load(lane)[0] for lane in range(spirv.member_count(type))]
        else:
            pairs = enumerate(zip(self._lanes_of(op.mask), self._lanes_of(op.pass_thru), strict=True))
            lanes = [self.guarded(is_set, partial(load, lane), [other])[0] for lane, (is_set, other) in pairs]
        return self.emit(vector.FromElements(lanes, type))

    def _store_lanes(self, op: vector.Store | vector.MaskedStore, array: Array) -> Sequence[Value]:
        mask = self._lanes_of(op.mask) if isinstance(op, vector.MaskedStore) else None
        for lane, value in enumerate(self._lanes_of(op.value)):
            store = partial(self._store, self._address(array, op.indices, lane), value)
            self.guarded(mask[lane] if mask else None, store)
        return ()

    def _variable(self, element: Type, count: int, storage: str, start: Value | None = None) -> Value:
        type = spirv.PointerType(spirv.ArrayType(max(count, 1), stored_type(element, storage)), storage)
        if storage == "Function":
            return self.emit(spirv.Variable(type, start))
        return self.address_of(spirv.GlobalVariable(next(self._names), type))

    def _allocate(self, op: memref.AllocLike | memref.GetGlobal) -> Array:
        type, start = memref.type_of(op.results[0]), None
        if not (type.is_static and type.layout is None and spirv.is_spirv_type(stored_type(type.element, ""))):
            raise op.plain_error(f"a kernel on Vulkan cannot allocate '{type}': its size must be static")
        if isinstance(op, memref.Alloc) and SHARED not in op.attributes:
            raise op.plain_error("a kernel on Vulkan has no heap").hint("use memref.alloca, or workgroup memory")
        if isinstance(op, memref.GetGlobal):
            start = self._table(op, type)
        pointer = self._variable(
            type.element, type.element_count, "Workgroup" if SHARED in op.attributes else "Function", start
        )
        return Array(pointer, 0, 0, type.shape, [prod(type.shape[dim + 1 :]) for dim in range(type.rank)])

    def _table(self, op: memref.GetGlobal, type: MemRefType) -> Value:
        contents = self.constants.get(op.symbol)
        if not (isinstance(contents, DenseElementsAttr) and spirv.is_scalar(type.element) and type.element is not I1):
            raise op.plain_error("a kernel on Vulkan can name only constant globals of numbers; pass others to it")
        flat = DenseElementsAttr(TensorType((type.element_count,), type.element), contents.data)
        return self.emit(spirv.Constant.typed(flat, spirv.ArrayType(type.element_count, type.element)))

    def _view_of_dynamic_memory(self, op: memref.View) -> Array:
        element = op.result.type.scalar
        width = byte_count(element)
        if not width or self._dynamic_memory.keys() - {element}:
            raise op.plain_error("on Vulkan, all views of dynamic shared memory must have one type of element")
        if element not in self._dynamic_memory:
            with self.at_start(self.function.body.entry):
                self._dynamic_memory[element] = self._variable(element, self._shared_bytes // width, "Workgroup")
        sizes = [self.narrow(size) for size in op.sizes]
        strides = [reduce(self.mul, sizes[dim + 1 :], self.value(1)) for dim in range(len(sizes))]
        origin = self.apply(arith.DivUI, self.narrow(op.byte_shift), width)
        return Array(self._dynamic_memory[element], origin, 0, sizes, strides)

    def _address(self, array: Array, indices: Sequence[Value], further: int = 0) -> Value:
        position = self.add(self.add(array.origin, array.offset), further)
        for index, stride in zip(indices, array.strides, strict=True):
            position = self.add(position, self.mul(self.narrow(index), stride))
        if spirv.pointer_type(array.pointer).storage == "StorageBuffer":
            return self.element(array.pointer, position)
        return self.emit(spirv.AccessChain.build(array.pointer, position))

    def _load(self, address: Value, type: Type) -> Value:
        value = self.emit(spirv.Load(address))
        return (
            value if value.type is type else self.emit((arith.TruncI if type is I1 else arith.IndexCast)(value, type))
        )

    def _store(self, address: Value, value: Value) -> Sequence[Value]:
        if value.type is not (stored := spirv.pointer_type(address).pointee):
            value = self.emit((arith.ExtUI if value.type is I1 else arith.IndexCast)(value, stored))
        return self.insert(spirv.Store(address, value)).results

    def _update(self, op: memref.AtomicRMW, array: Array) -> Value:
        type, scope = op.value.type, ATOMIC_SCOPES.get(spirv.pointer_type(array.pointer).storage)
        if scope and type in (I32, I64) and op.kind in _INTEGER_ATOMICS:
            return self.emit(_INTEGER_ATOMICS[op.kind](scope, NO_FLAGS, self._address(array, op.indices), op.value))
        if scope == "Workgroup" and op.kind == "addf":
            return self.emit(spirv.AtomicFAdd(scope, NO_FLAGS, self._address(array, op.indices), op.value))
        is_float = isinstance(type, FloatType)
        combiners = {atomic_kind(kind, type): ops[is_float] for kind, ops in COMBINERS.items() if ops[is_float]}
        combiner = combiners.get(op.kind)
        return self._exchange(
            op, array, op.indices, lambda old: self.emit(combiner(old, op.value)) if combiner else op.value
        )

    def _run_body(self, body: Region, old: Value) -> Value:
        copies: CloneMap = {body.arguments[0]: old}
        for op in body.entry.without_terminator():
            self.clone(op, copies)
        (result,) = body.entry.terminator.operands
        updated: Value = copies.get(result, result)
        return updated

    def _exchange(self, op: Op, array: Array, indices: Sequence[Value], update: Callable[[Value], Value]) -> Value:
        """Try until no other thread came between. Floats are swapped as integers, through a second variable."""
        type, pointer = op.results[0].type, spirv.pointer_type(array.pointer)
        bits, scope = IntegerType(arith.element_bits(type)), ATOMIC_SCOPES.get(pointer.storage)
        if scope is None:
            old = self._load(self._address(array, indices), type)
            self._store(self._address(array, indices), update(old))
            return old
        if bits not in (I32, I64) or (type is not bits and array.pointer not in self.bindings):
            raise op.plain_error(f"Vulkan has no such atomic update of '{type}' in {pointer.storage} memory")
        if type is not bits:
            array = array._replace(pointer=self.storage_buffer(self.bindings[array.pointer], bits))
        address = self._address(array, indices)
        loop = self.insert(
            scf.While([self.emit(spirv.Load(address))], [bits], Region(Block([bits])), Region(Block([bits])))
        )
        (expected,) = loop.before.arguments
        with self.at_end(loop.before.entry):
            wanted = self.fold(arith.Bitcast(update(self.fold(arith.Bitcast(expected, type))), bits))
            found = self.emit(spirv.AtomicCompareExchange(scope, NO_FLAGS, address, wanted, NO_FLAGS, expected))
            self.insert(scf.Condition(self.compare("ne", found, expected), [found]))
        with self.at_end(loop.after.entry):
            self.insert(scf.Yield(loop.after.arguments))
        return self.fold(arith.Bitcast(loop.outputs[0], type))
