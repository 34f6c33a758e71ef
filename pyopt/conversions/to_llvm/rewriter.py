"""The rewriter of every lowering to LLVM, with which a pattern reads like the code that it emits."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count, product

from pyopt.conversions.to_llvm.representations import ALIGNED, BarePointer, MemRef, Part
from pyopt.conversions.to_llvm.types import LLVMTypes, Options
from pyopt.conversions.to_llvm.unranked import Unranked
from pyopt.dialects import llvm
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType, VectorType
from pyopt.ir.symbols import SymbolTables, nearest_symbol_table
from pyopt.ir.types import I64, INDEX, FloatType, IntegerType, Type
from pyopt.rewrite.conversion import ConversionRewriter, Values
from pyopt.rewrite.listeners import NOBODY, Listener

#: An op is not unrolled into more rows, or single elements, than this.
MAX_UNROLLED = 1 << 12

#: How the names start that MLIR's lowerings keep for themselves.
_RESERVED = ("malloc", "aligned_alloc", "free", "memrefCopy", "print", "_mlir_memref_to_llvm_")


class LLVMRewriter(ConversionRewriter[LLVMTypes]):
    def __init__(self, options: Options, *, listener: Listener = NOBODY) -> None:
        super().__init__(LLVMTypes(options), listener=listener)
        self.options = options
        self.symbols = SymbolTables()
        self._suffixes: dict[tuple[Op, str], Iterator[int]] = {}

    # Constants

    def index(self, value: Mixed) -> Value:
        """A number as a constant of the index type. A value stays as it is."""
        if isinstance(value, Value):
            return value
        return self.emit(llvm.Constant(IntegerAttr(value, INDEX), self.types.index))

    def constant(self, value: float, type: Type) -> Value:
        """A number of an LLVM scalar type, or a splat of it."""
        element = type.scalar
        assert isinstance(element, IntegerType | FloatType)
        scalar = FloatAttr.of(value, element) if isinstance(element, FloatType) else IntegerAttr(int(value), element)
        contents = DenseElementsAttr.of(type, [scalar]) if isinstance(type, VectorType) else scalar
        return self.emit(llvm.Constant(contents, type))

    def poison(self, type: Type) -> Value:
        return self.emit(llvm.Poison(type))

    # Arithmetic

    def add(self, lhs: Value, rhs: Value) -> Value:
        return self.emit(llvm.Add(lhs, rhs))

    def sub(self, lhs: Value, rhs: Value) -> Value:
        return self.emit(llvm.Sub(lhs, rhs))

    def mul(self, lhs: Value, rhs: Value) -> Value:
        return self.emit(llvm.Mul(lhs, rhs))

    def icmp(self, predicate: str, lhs: Value, rhs: Value) -> Value:
        return self.emit(llvm.ICmp(predicate, lhs, rhs))

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.emit(llvm.Select(condition, if_true, if_false))

    def resize(self, value: Value, type: Type, *, signed: bool = True) -> Value:
        """Integers at another width."""
        source, target = value.type.scalar, type.scalar
        assert isinstance(source, IntegerType) and isinstance(target, IntegerType)
        if source is target:
            return value
        extension = llvm.SExt if signed else llvm.ZExt
        return self.emit((llvm.Trunc if target.width < source.width else extension)(value, type))

    # Aggregates

    def extract(self, container: Value, *position: int) -> Value:
        return self.emit(llvm.ExtractValue.at(container, *position))

    def insert_value(self, container: Value, value: Value, *position: int) -> Value:
        return self.emit(llvm.InsertValue(container, value, position))

    def struct(self, type: Type, members: Sequence[Value]) -> Value:
        packed = self.poison(type)
        for position, member in enumerate(members):
            packed = self.insert_value(packed, member, position)
        return packed

    def replace_by_rows(self, op: Op, build: Callable[[Type, list[Value]], Value]) -> bool:
        """Replace an elementwise op by `build(result type, operands)`: row by row, if its vectors have several."""
        return self.replace_all_by_rows(op, lambda types, operands: [build(types[0], operands)])

    def replace_all_by_rows(self, op: Op, build: Callable[[list[Type], list[Value]], list[Value]]) -> bool:
        """Like `replace_by_rows`, for any number of results."""
        original, types = op.results[0].type, self.types.convert_all(types_of(op.results))
        if types is None:
            return False
        operands = self.converted_all(op.operands)
        if not (isinstance(original, VectorType) and isinstance(operands[0].type, llvm.ArrayType)):
            self.replace(op, build(types, operands))
            return True
        if math.prod(original.shape[:-1]) > MAX_UNROLLED:
            return False
        results = [self.poison(type) for type in types]
        row_types = [llvm.type_at(type, [0] * (original.rank - 1)) for type in types]
        for position in product(*map(range, original.shape[:-1])):
            rows = build(row_types, [self.extract(operand, *position) for operand in operands])
            results = [self.insert_value(whole, row, *position) for whole, row in zip(results, rows, strict=True)]
        self.replace(op, results)
        return True

    # Memory

    def gep(self, element_type: Type, base: Value, *indices: Mixed) -> Value:
        return self.emit(llvm.GEP.of(element_type, base, indices))

    def load(self, type: Type, address: Value) -> Value:
        return self.emit(llvm.Load(type, address))

    def store(self, value: Value, address: Value) -> None:
        self.insert(llvm.Store(value, address))

    def spill(self, value: Value, one: Value | None = None) -> Value:
        """The address of a copy of `value` on the stack. `one` is that constant, if it has been emitted already."""
        address = self.emit(llvm.Alloca(value.type, one or self.emit(llvm.Constant(IntegerAttr(1, INDEX), I64))))
        self.store(value, address)
        return address

    def memcpy(self, destination: Value, source: Value, byte_count: Value) -> None:
        self.insert(llvm.Memcpy(destination, source, byte_count, volatile=False))

    def size_in_bytes(self, type: Type, length: Mixed = 1) -> Value:
        """The size of `length` values of an LLVM type, left for the target to work out."""
        return self.emit(llvm.PtrToInt(self.gep(type, self.emit(llvm.Zero(llvm.PTR)), length), self.types.index))

    def cast_pointer(self, pointer: Value, type: Type) -> Value:
        return pointer if pointer.type is type else self.emit(llvm.AddrSpaceCast(pointer, type))

    def as_size_t(self, index: Value) -> Value:
        """On a 32-bit machine an index may be wider than what the C library takes."""
        width = 8 * self.options.pointer_size
        is_too_wide = self.options.complete and self.options.index_width > width
        return self.resize(index, IntegerType(width)) if is_too_wide else index

    def malloc(self, byte_count: Value) -> Value:
        name = "_mlir_memref_to_llvm_alloc" if self.options.generic_allocators else "malloc"
        return self.call(name, [self.as_size_t(byte_count)], llvm.PTR)[0]

    def free(self, pointer: Value) -> None:
        name = "_mlir_memref_to_llvm_free" if self.options.generic_allocators else "free"
        self.call(name, [self.cast_pointer(pointer, llvm.PTR)])

    # Memrefs

    def memref(self, original: Value) -> MemRef:
        """The lowered form of a ranked memref."""
        type = original.type
        assert isinstance(type, MemRefType)
        return self.types.representation(type)(self, type, self.converted(original))

    def blank_memref(self, type: Type) -> MemRef:
        assert isinstance(type, MemRefType)
        return self.types.representation(type).blank(self, type)

    def unranked(self, original: Value) -> Unranked:
        assert isinstance(original.type, UnrankedMemRefType)
        return Unranked(self, original.type, self.converted(original))

    def header(self, original: Value, *parts: Part) -> list[Value]:
        """Pointers or the offset of a memref, whether it is ranked or not."""
        if isinstance(original.type, MemRefType):
            return [self.memref(original).read(part) for part in parts]
        unranked = self.unranked(original)
        descriptor = unranked.descriptor()
        return [unranked.read_header(descriptor, part) for part in parts]

    def element_address(self, memref: Value, indices: Sequence[Value], *, in_bounds: bool = False) -> Value:
        """A pointer to `memref[indices]`, all of which are values of the op being lowered."""
        return self.memref(memref).address(self.converted_all(indices), in_bounds=in_bounds)

    def materialize(self, inputs: Values, type: Type, original: Type) -> Value | None:
        """Put a memref together from the arguments as which it was passed."""
        given = types_of(inputs)
        if isinstance(original, UnrankedMemRefType) and given == self.types.unranked.fields:
            packed = Unranked.pack(self, *inputs)
        elif isinstance(original, MemRefType) and self.types.convert(original) and given != (self.types[original],):
            own = self.types.representation(original)
            passed = [each for each in (own, BarePointer) if given == tuple(each.argument_types(self.types, original))]
            if not (passed and passed[0].accepts(original)):
                return None
            packed = passed[0].pack(self, original, inputs).held_as(own).value
        else:
            return None
        return packed if packed.type is type else self.emit(UnrealizedCast([packed], [type]))

    # Functions and control flow

    @property
    def module(self) -> Op:
        """The symbol table around the place where ops are inserted."""
        owner = self.current_block.parent
        assert owner
        if (table := nearest_symbol_table(owner)) is None:
            raise owner.error("needs a module around it, in which library functions can be declared")
        return table

    def global_constant(self, stem: str, type: Type, contents: Attribute) -> Value:
        """The address of a new global, which is called `stem`, or `stem_N` if the module has that already."""
        taken, name = self.symbols.symbols_in(self.module), stem
        suffixes = self._suffixes.setdefault((self.module, stem), count())
        while name in taken:
            name = f"{stem}_{next(suffixes)}"
        self.add_symbol(llvm.Global(name, type, Region(), contents, constant=True, linkage="private"))
        return self.emit(llvm.AddressOf(name))

    def add_symbol(self, symbol: Op) -> None:
        """Put a symbol at the start of the module."""
        module = self.module
        with self.at_start(module.regions[0].entry):
            self.symbols.insert(module, self.insert(symbol))

    def declare(self, name: str, type: llvm.FuncType) -> None:
        """Make sure that the module has this function, which the program may have declared itself."""
        existing = self.symbols.symbols_in(self.module).get(name)
        if existing is None:
            self.add_symbol(llvm.Func(name, type, Region()))
        elif (declared := self._signature_of(existing)) is not type:
            is_reserved = declared and name.startswith(_RESERVED)
            noun, shown = ("reserved function", declared) if is_reserved else ("function", type)
            error = existing.plain_error(f"redefinition of {noun} '{name}' of different type '{shown}' is prohibited")
            raise error.hint(f"the lowering of this op calls the library function of that name, as '{type}'", self.loc)

    def _signature_of(self, function: Op) -> Type | None:
        if isinstance(function, llvm.Func):
            return function.function_type
        if not isinstance(function, FunctionLike):
            return None
        if self.types.convert_all([*function.argument_types, *function.result_types]) is None:
            return None
        inputs = [part for type in function.argument_types for part in self.types.argument_types(type, False)]
        return llvm.FuncType(self.types.result_type(function.result_types, False), tuple(inputs))

    def call(self, name: str, arguments: Sequence[Value], result: Type | None = None) -> Sequence[Value]:
        """Call a library function."""
        self.declare(name, llvm.FuncType(result or llvm.VOID, types_of(arguments)))
        return self.insert(llvm.Call(name, arguments, result)).results

    def to_arguments(self, type: Type, value: Value, bare: bool) -> Sequence[Value]:
        """The arguments as which `value`, the lowered form of a `type`, is passed."""
        if isinstance(type, MemRefType):
            memref = self.types.representation(type)(self, type, value)
            return [memref.read(ALIGNED)] if bare else memref.unpack()
        return [self.extract(value, 0), self.extract(value, 1)] if isinstance(type, UnrankedMemRefType) else [value]

    def unpack_results(self, returned: Sequence[Value], result_count: int) -> Sequence[Value]:
        return [self.extract(returned[0], index) for index in range(result_count)] if result_count > 1 else returned

    def split_before(self, op: Op) -> tuple[Block, Block]:
        """End the block of `op` just before it. Gives that block, at whose end ops now go, and the rest.

        The shorter side moves, so that splitting one block many times takes linear time.
        """
        head = op.block
        assert head
        earlier, later = op.previous, op.next
        while earlier and later:
            earlier, later = earlier.previous, later.next
        if earlier:
            rest = self.split_block(op)
        else:
            head, rest = self.split_off_start(op), head
        self.at_end(head)
        return head, rest

    def block_before(self, block: Block, argument_types: Sequence[Type] = ()) -> Block:
        assert block.region
        return block.region.insert(Block(argument_types, self.loc), block)


def may_branch(op: Op) -> bool:
    """Whether the region of `op` may have several blocks."""
    return not (op.parent and (op.parent.single_block or (op.parent.registered and op.parent.graph_regions)))
