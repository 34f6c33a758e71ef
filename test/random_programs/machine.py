"""Interprets a module of the llvm dialect, and notices what native code would get away with.

Undefined are: a branch on poison, a bad division, an access outside a live allocation, and freeing one twice. Memory
that was never written holds poison. The flags of `getelementptr` are ignored, since each access is checked.
"""

from functools import cache, partial
from itertools import product

from pyopt.dialects import llvm
from pyopt.dialects.dlti.layout import DataLayout, align_to
from pyopt.ir.attributes import FloatAttr, IntegerAttr, StringAttr
from pyopt.ir.types import I64

from .semantics import POISON, UndefinedError, filled, from_bits, function_for, members_of, signed, to_bits

#: An address is the number of its allocation, followed by this many bits of offset.
_OFFSET_BITS = 40
_MOST_BLOCKS = 100_000
_LAYOUT = DataLayout()


@cache
def _size_of(type):
    return _LAYOUT.of(type).stride


@cache
def _places_in(type):
    """Each member with its offset; None for a scalar."""
    places, end = [], 0
    for member in members_of(type) or ():
        places.append((member, align_to(end, _LAYOUT.of(member).alignment)))
        end = places[-1][1] + _size_of(member)
    return places or None


class Memory:
    def __init__(self):
        #: The bytes of each allocation, until it ends.
        self._allocations = [None]
        self._on_heap = set()

    def allocate(self, size):
        if size is POISON or size > 1 << 20:
            raise UndefinedError(f"an allocation of {size} bytes")
        self._allocations.append([POISON] * size)
        return len(self._allocations) - 1 << _OFFSET_BITS

    def contents(self, address):
        """The bytes of the allocation, which may be changed."""
        return self._span(address, 0)[0]

    def release(self, address):
        self._allocations[address >> _OFFSET_BITS] = None

    def malloc(self, size):
        self._on_heap.add(address := self.allocate(size))
        return address

    def free(self, address):
        if address not in self._on_heap:
            raise UndefinedError("freeing what is not a live allocation of the heap")
        self._on_heap.remove(address)
        self.release(address)

    def _span(self, address, size):
        number, offset = divmod(address or 0, 1 << _OFFSET_BITS)
        data = self._allocations[number] if number < len(self._allocations) else None
        if data is None or offset + size > len(data):
            raise UndefinedError("an access outside a live allocation")
        return data, slice(offset, offset + size)

    def load(self, type, address):
        if places := _places_in(type):
            return tuple(self.load(member, (address or 0) + offset) for member, offset in places)
        data, span = self._span(address, _size_of(type))
        return POISON if POISON in data[span] else from_bits(int.from_bytes(data[span], "little"), type)

    def store(self, type, value, address):
        if places := _places_in(type):
            for (member, offset), part in zip(places, value, strict=True):
                self.store(member, part, (address or 0) + offset)
            return
        data, span = self._span(address, size := _size_of(type))
        data[span] = [POISON] * size if value is POISON else to_bits(value).to_bytes(size, "little")

    def copy(self, target, source, size):
        (written, to), (read, start) = self._span(target, size), self._span(source, size)
        written[to] = read[start]

    def copy_strided(self, size, source, target):
        """The runner's `memrefCopy`, which takes the addresses of two unranked descriptors."""

        def addresses(unranked):
            rank, descriptor = self.load(llvm.ArrayType(2, I64), unranked)
            _, base, *numbers = self.load(llvm.ArrayType(3 + 2 * rank, I64), descriptor)
            offset, *numbers = (signed(number, 64) for number in numbers)
            steps = [
                [index * stride for index in range(count)]
                for count, stride in zip(numbers, numbers[rank:], strict=False)
            ]
            return [base + size * (offset + sum(each)) for each in product(*steps)]

        for pair in zip(addresses(target), addresses(source), strict=True):
            self.copy(*pair, size)

    def load_lanes(self, type, address, mask, others):
        places = zip(_places_in(type), _defined(mask), others, strict=True)
        return tuple(self.load(lane, address + offset) if is_on else other for (lane, offset), is_on, other in places)

    def store_lanes(self, type, values, address, mask):
        for (lane, offset), is_on, value in zip(_places_in(type), _defined(mask), values, strict=True):
            if is_on:
                self.store(lane, value, address + offset)


def _defined(conditions):
    if POISON in conditions:
        raise UndefinedError("a choice that depends on poison")
    return conditions


def _constant(attribute, type):
    if isinstance(attribute, IntegerAttr | FloatAttr):
        number = attribute.bits if isinstance(attribute, FloatAttr) else attribute.value
        return filled(type, partial(from_bits, number))
    numbers = iter(attribute.value.encode() if isinstance(attribute, StringAttr) else attribute.numbers)
    return filled(type, lambda scalar: from_bits(next(numbers), scalar))


def _addressing(op):
    """The function for a `getelementptr`. Its constant indices are added up once."""
    type, constant, scales = llvm.ArrayType(0, op.element_type), 0, []
    for index in op.indices:
        if isinstance(type, llvm.StructType):
            type, offset = _places_in(type)[index]
            constant += offset
            continue
        type = type.element
        if isinstance(index, int):
            constant += index * _size_of(type)
        else:
            scales.append((index.type.bits, _size_of(type)))

    def address(base, *indices):
        if base is POISON or POISON in indices:
            return POISON
        for index, (width, size) in zip(indices, scales, strict=True):
            base += signed(index, width) * size
        return (base + constant) % (1 << 64)

    return address


def _successor(op, values):
    """The position of the one that a terminator takes."""
    if isinstance(op, llvm.Br):
        return 0
    if not op.successors:
        raise UndefinedError(f"{op.name} is reached")
    (flag,) = _defined([values[op.operands[0]]])
    if isinstance(op, llvm.CondBr):
        return 1 - flag
    cases = [from_bits(number, op.flag.type) for number in op.case_values.numbers] if op.case_values else []
    return cases.index(flag) + 1 if flag in cases else 0


class Machine:
    def __init__(self, module):
        self.memory = Memory()
        self._symbols = {op.sym_name: op for op in module.find_all(llvm.GlobalValue)}
        self._addresses = {}
        self._programs = {}
        self._frames = []
        self._last_block = 0
        #: How many blocks it has run in all.
        self.work = 0

    def run(self, name, arguments):
        self._last_block = self.work + _MOST_BLOCKS
        return self._call(name, *arguments)

    def _call(self, name, *arguments):
        function = self._symbols[name]
        if function.is_external:
            library = {"malloc": self.memory.malloc, "free": self.memory.free, "memrefCopy": self.memory.copy_strided}
            if name not in library:
                raise UndefinedError(f"a check failed, and '{name}' was called")
            return library[name](*arguments)
        self._frames.append(slots := [])
        try:
            return self._execute(function.body.entry, arguments)
        finally:
            for slot in slots:
                self.memory.release(slot)
            self._frames.pop()

    def _execute(self, block, arguments):
        values = {}
        while self.work < self._last_block:
            self.work += 1
            values.update(zip(block.arguments, arguments, strict=True))
            for result, function, operands in self._program_of(block):
                values[result] = function(*map(values.__getitem__, operands))
            last = block.last
            if isinstance(last, llvm.Return):
                return values[last.operands[0]] if last.operands else ()
            position = _successor(last, values)
            block, arguments = last.successors[position], [values[each] for each in last.successor_operands(position)]
        raise UndefinedError("it does not end")

    def _program_of(self, block):
        if block not in self._programs:
            ops = list(block)[:-1]
            self._programs[block] = [(next(iter(op.results), None), self._function_for(op), op.operands) for op in ops]
        return self._programs[block]

    def _function_for(self, op):
        memory, type = self.memory, op.results[0].type if op.results else None
        match op.name.removeprefix("llvm."):
            case "mlir.constant":
                constant = _constant(op.value, type)
            case "mlir.zero":
                constant = filled(type, partial(from_bits, 0))
            case "mlir.poison" | "mlir.undef":
                constant = filled(type, lambda scalar: POISON)
            case "mlir.addressof":
                constant = self._address_of(self._symbols[op.properties["global_name"].root])
            case "intr.stacksave" | "intr.stackrestore":
                return lambda *_: 0
            case "getelementptr":
                return _addressing(op)
            case "alloca":
                return partial(self._allocate_slot, _size_of(op.element_type))
            case "load":
                return partial(memory.load, type)
            case "store":
                return partial(memory.store, op.operands[0].type)
            case "intr.memcpy" | "intr.memmove":
                return memory.copy
            case "intr.masked.load":
                return partial(memory.load_lanes, type)
            case "intr.masked.store":
                return partial(memory.store_lanes, op.value.type)
            case "call":
                return partial(self._call, op.callee)
            case _:
                return function_for(op)
        return lambda: constant

    def _allocate_slot(self, size, count):
        self._frames[-1].append(slot := self.memory.allocate(size * count))
        return slot

    def _address_of(self, variable):
        if variable not in self._addresses:
            type = variable.global_type
            self._addresses[variable] = address = self.memory.allocate(_size_of(type))
            self.memory.store(type, _constant(variable.value, type), address)
        return self._addresses[variable]
