"""Operations, blocks and regions, and the `values` that go with them.

These methods change the IR without telling anyone. Inside a rewrite pattern, go through the `Rewriter`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, dataclass_transform

from pyopt.ir import registry
from pyopt.ir.attributes import Attribute
from pyopt.ir.declare import fields
from pyopt.ir.declare.schema import Schema
from pyopt.ir.diagnostics import CompileError, Diagnostic, error_at
from pyopt.ir.effects import Effect
from pyopt.ir.locations import UNKNOWN_LOCATION, Location
from pyopt.ir.types import Type
from pyopt.ir.values import BlockArgument as BlockArgument
from pyopt.ir.values import OpResult as OpResult
from pyopt.ir.values import Placeholder as Placeholder
from pyopt.ir.values import Use as Use
from pyopt.ir.values import Value as Value
from pyopt.ir.values import types_of as types_of

if TYPE_CHECKING:
    from pyopt.ir.declare.rules import Rule
    from pyopt.syntax.parser import Parser
    from pyopt.syntax.printer import Printer

T = TypeVar("T")
OpT = TypeVar("OpT", bound="Op")

#: Old values and blocks to their copies.
CloneMap = dict[Any, Any]

NO_ATTRIBUTES: Mapping[str, Attribute] = {}
# Ops are numbered this far apart, so that most insertions find a free number between their neighbours.
_ORDER_STRIDE = 1 << 12
_UNORDERED = -1


def per_class(function: Callable[[type[Op]], T]) -> Callable[[type[Op]], T]:
    """`functools.cache`, for a function of an op class."""
    cached: Callable[..., T] = cache(function)
    return cached


@dataclass_transform(
    eq_default=False,
    field_specifiers=(
        fields.operand,
        fields.optional_operand,
        fields.operands,
        fields.operand_groups,
        fields.result,
        fields.optional_result,
        fields.results,
        fields.inferred,
        fields.inferred_results,
        fields.prop,
        fields.region,
        fields.regions,
        fields.successor,
        fields.successors,
    ),
)
class Op:
    """An operation. A subclass with `name=` declares a kind of op; see `docs/extending.md`.

    Its fields give the constructor, typed accessors, verifier and, with `syntax`, the parser and printer.
    `properties` and `attributes` are replaced, never changed in place, so ops can share them.
    """

    __slots__ = (
        "_order",
        "attributes",
        "block",
        "loc",
        "next",
        "operands",
        "previous",
        "properties",
        "regions",
        "results",
        "successors",
    )
    operands: tuple[Value, ...]
    results: tuple[OpResult, ...]
    regions: tuple[Region, ...]
    successors: tuple[Block, ...]
    #: The attributes that the op declares, and the discardable ones that anyone may attach.
    properties: Mapping[str, Attribute]
    attributes: Mapping[str, Attribute]
    loc: Location
    block: Block | None
    previous: Op | None
    next: Op | None
    _order: int

    name: ClassVar[str]
    schema: ClassVar[Schema] = Schema.on_first_use()
    #: The custom form, in MLIR's assembly-format language. Irregular ops define `parse` and `print`.
    #: With neither, an op that has fields is written in generic form.
    syntax: ClassVar[str] = ""
    #: False for an op that is only ever written in generic form.
    custom_form: ClassVar[bool] = True
    #: Checks between its fields, some of which also infer types.
    rules: ClassVar[tuple[Rule, ...]] = ()

    registered: ClassVar[bool] = True
    #: No memory effects, and safe to execute speculatively unless `is_speculatable` says otherwise.
    pure: ClassVar[bool] = False
    #: Its effects are those of the ops in its regions.
    recursive_effects: ClassVar[bool] = False
    commutative: ClassVar[bool] = False
    #: Applies to each element of its vector or tensor operands alone.
    elementwise: ClassVar[bool] = False
    terminator: ClassVar[bool] = False
    #: A terminator that hands all its operands to whatever follows its region.
    return_like: ClassVar[bool] = False
    #: The names of the ops in which it may stand; empty for any.
    parents: ClassVar[tuple[str, ...]] = ()

    #: Its regions use no value defined outside them.
    isolated: ClassVar[bool] = False
    #: Each region has at most one block.
    single_block: ClassVar[bool] = False
    #: The op that ends each of its blocks, and that the custom form may leave out.
    implicit_terminator: ClassVar[str] = ""
    needs_terminator: ClassVar[bool] = True
    #: In its regions a value may be used before its definition.
    graph_regions: ClassVar[bool] = False
    symbol_table: ClassVar[bool] = False
    #: Values at the top of its regions are valid symbols of affine maps.
    affine_scope: ClassVar[bool] = False
    #: Stack allocations inside it end with it.
    allocation_scope: ClassVar[bool] = False
    #: The dialect whose prefix may be dropped directly inside it.
    default_dialect: ClassVar[str] = ""

    def __init_subclass__(cls, name: str = "") -> None:
        for reserved in _RESERVED_NAMES.intersection(vars(cls)):
            if isinstance(vars(cls)[reserved], fields.Field):
                _rename_field(cls, reserved)
        cls.schema = Schema.on_first_use()
        if name:
            cls.name = name
            if not cls.syntax and cls.print is Op.print and _has_fields(cls):
                cls.custom_form = False
            registry.register_op(cls)

    def __init__(self, *arguments: Any, **named: Any) -> None:
        self.schema.construct(self, arguments, named)

    @classmethod
    def create(
        cls,
        operands: Sequence[Value] = (),
        result_types: Sequence[Type] = (),
        properties: Mapping[str, Attribute] = NO_ATTRIBUTES,
        attributes: Mapping[str, Attribute] = NO_ATTRIBUTES,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        loc: Location = UNKNOWN_LOCATION,
    ) -> Self:
        """Make an op from its generic parts. It takes `regions` over."""
        defaults = cls.schema.default_properties
        if defaults and not defaults.keys() <= properties.keys():
            properties = {**defaults, **properties}
        op = cls.__new__(cls)
        op.initialize(operands, properties, regions, successors)
        op.set_result_types(result_types)
        op.attributes = attributes
        op.loc = loc
        return op

    def initialize(
        self,
        operands: Sequence[Value],
        properties: Mapping[str, Attribute],
        regions: Sequence[Region],
        successors: Sequence[Block],
    ) -> None:
        """The first step of every constructor; `set_result_types` is the second."""
        self.operands = tuple(operands)
        for index, value in enumerate(operands):
            value.uses[self, index] = None
        self.properties = properties
        self.attributes = NO_ATTRIBUTES
        self.regions = tuple(regions)
        for region in regions:
            region.op = self
        self.successors = ()
        if successors:
            self.set_successors(successors)
        self.loc = UNKNOWN_LOCATION
        self.block = self.previous = self.next = None

    def set_result_types(self, types: Sequence[Type]) -> None:
        """Give it new, unused results."""
        if len(types) == 1:
            self.results = (OpResult(types[0], self, 0),)
        else:
            self.results = tuple([OpResult(type, self, index) for index, type in enumerate(types)])

    # What an op class may define.

    def infer_result_types(self) -> Sequence[Type]:
        """The types of `inferred` results that no rule determines. It may raise a `CompileError`."""
        raise NotImplementedError(f"{self.name} cannot infer its result types")

    def verify(self) -> None:
        """Raise `self.error(...)` if it is invalid. Its fields and rules have been checked, its regions not."""

    def verify_interface(self) -> None:
        """Like `verify` and just before it, for an interface class. That of every base class is called."""

    def verify_regions(self) -> None:
        """Like `verify`, once the ops in its regions are known to be valid."""

    @classmethod
    def parse(cls, p: Parser) -> Op:
        """Read what follows the op's name."""
        return p.read_format(cls)

    def print(self, p: Printer) -> None:
        """Write what follows the op's name."""
        p.write_format(self)

    def result_name(self, index: int) -> str | None:
        """The SSA name to print for a result. A named result starts a new `%name:count` group."""
        return self.schema.result_name(self, index) if len(self.schema.results) > 1 else None

    def argument_name(self, argument: BlockArgument) -> str | None:
        """The SSA name to print for an argument of one of its blocks."""
        return None

    def effects(self) -> Sequence[Effect] | None:
        """Its own memory effects; None if unknown."""
        return () if self.pure else self.schema.effects(self)

    def is_speculatable(self) -> bool:
        """Whether it always ends and has no undefined behaviour, whatever its operands."""
        return self.pure

    # Its place in the IR.

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def region(self) -> Region | None:
        """The region in which it stands."""
        return self.block.region if self.block else None

    @property
    def parent(self) -> Op | None:
        """The op that holds it."""
        return self.block.parent if self.block else None

    def ancestors(self) -> Iterator[Op]:
        """The ops around it, innermost first."""
        op = self.parent
        while op:
            yield op
            op = op.parent

    def outermost(self) -> Op:
        """The op that stands in no other: one around it, or itself."""
        return [self, *self.ancestors()][-1]

    def enclosing(self, kind: type[OpT]) -> OpT | None:
        return next((op for op in self.ancestors() if isinstance(op, kind)), None)

    def contains(self, other: Op) -> bool:
        """Whether `other` is this op or stands inside it."""
        return other is self or self in other.ancestors()

    def is_before(self, other: Op) -> bool:
        """Whether it comes before another op of the same block."""
        if self._order == _UNORDERED:
            self._take_order()
        if other._order == _UNORDERED:
            other._take_order()
        return self._order < other._order

    def _take_order(self) -> None:
        """Number it and its unnumbered neighbours, and as many others as must move to make room."""
        before, after, count = self.previous, self.next, 1
        while True:
            low = before._order if before else 0
            high = after._order if after else low + (count + 1) * _ORDER_STRIDE
            # The more ops move, the more room each must get, which keeps the cost of an insertion low on average.
            if _UNORDERED not in (low, high) and high - low > min(count, _ORDER_STRIDE - 1) * (count + 1):
                break
            if before and low == _UNORDERED:
                before = before.previous
            elif after:
                after = after.next
            count += 1
        assert self.block
        op, step = before.next if before else self.block.first, (high - low) // (count + 1)
        while op and op is not after:
            low = op._order = low + step
            op = op.next

    def walk(self, post_order: bool = False) -> list[Op]:
        """This op and all inside it, in textual order; with `post_order`, each after its contents."""
        found: list[Op] = [] if post_order else [self]
        for region in self.regions:
            region.collect(found, post_order)
        if post_order:
            found.append(self)
        return found

    def find_all(self, kind: type[OpT]) -> list[OpT]:
        """The ops of that class, among this one and those inside it."""
        return [op for op in self.walk() if isinstance(op, kind)]

    @property
    def is_unused(self) -> bool:
        for result in self.results:  # noqa: SIM110 - a generator costs more than the whole check
            if result.uses:
                return False
        return True

    # Changing it.

    def set_operand(self, index: int, value: Value) -> None:
        operands = self.operands
        del operands[index].uses[self, index]
        value.uses[self, index] = None
        self.operands = (*operands[:index], value, *operands[index + 1 :])

    def set_operands(self, values: Sequence[Value]) -> None:
        """Replace all operands. Assign to a field to keep operand segments in step."""
        for index, value in enumerate(self.operands):
            del value.uses[self, index]
        self.operands = tuple(values)
        for index, value in enumerate(values):
            value.uses[self, index] = None

    def set_successor(self, index: int, block: Block) -> None:
        del self.successors[index].uses[self, index]
        block.uses[self, index] = None
        self.successors = (*self.successors[:index], block, *self.successors[index + 1 :])

    def set_successors(self, blocks: Sequence[Block]) -> None:
        for index, block in enumerate(self.successors):
            del block.uses[self, index]
        self.successors = tuple(blocks)
        for index, block in enumerate(blocks):
            block.uses[self, index] = None

    def get_attribute(self, name: str) -> Attribute | None:
        """A property or discardable attribute by its name in the text."""
        return self.properties.get(name) or self.attributes.get(name)

    def set_attribute(self, name: str, value: Attribute | None) -> None:
        """Set a property or discardable attribute by its name in the text; None removes it."""
        inherent = name in self.schema.property_names
        changed = dict(self.properties if inherent else self.attributes)
        if value is None:
            changed.pop(name, None)
        elif isinstance(value, Attribute):
            changed[name] = value
        else:
            raise TypeError(f"{value!r} is no attribute, so '{name}' cannot be set to it")
        if inherent:
            self.properties = changed
        else:
            self.attributes = changed

    def with_attributes(self, attributes: Mapping[str, Attribute]) -> Self:
        """Set each of `attributes`, as `set_attribute` does, and return the op."""
        names = self.schema.property_names
        if names.isdisjoint(attributes):
            self.attributes = {**self.attributes, **attributes} if self.attributes else attributes
        elif names.issuperset(attributes):
            self.properties = {**self.properties, **attributes}
        else:
            for name, value in attributes.items():
                self.set_attribute(name, value)
        return self

    def detach(self) -> None:
        """Take it out of its block, keeping its uses."""
        if (block := self.block) is None:
            return
        if self.previous:
            self.previous.next = self.next
        else:
            block.first = self.next
        if self.next:
            self.next.previous = self.previous
        else:
            block.last = self.previous
        self.block = self.previous = self.next = None

    def erase(self) -> None:
        """Remove it and all inside it. Afterwards `block` is None for each of them."""
        for op in self.walk() if self.regions else (self,):
            op.set_operands(())
            if op.successors:
                op.set_successors(())
            op.detach()

    def clone(self, mapping: CloneMap | None = None, *, with_regions: bool = True) -> Self:
        """A detached copy whose operands and successors go through `mapping`, which gains its results."""
        mapping = {} if mapping is None else mapping
        copy = self.create(
            [mapping.get(value, value) for value in self.operands],
            types_of(self.results),
            self.properties,
            self.attributes,
            [Region() for _ in self.regions],
            [mapping.get(block, block) for block in self.successors],
            self.loc,
        )
        mapping.update(zip(self.results, copy.results, strict=True))
        if with_regions:
            for region, destination in zip(self.regions, copy.regions, strict=True):
                region.clone_into(destination, mapping)
        return copy

    # Messages.

    def error(self, message: str) -> CompileError:
        """An error that starts with `'name' op`."""
        return self.plain_error(f"'{self.name}' op {message}")

    def plain_error(self, message: str) -> CompileError:
        error = error_at(self.loc, message)
        error.diagnostics[0].op = self
        return error

    def warning(self, message: str) -> Diagnostic:
        """An advisory warning, to be given notes and passed to `report`."""
        return Diagnostic("warning", self.loc, message, advisory=True)

    def remark(self, message: str) -> Diagnostic:
        """A remark, to be passed to `report`."""
        return Diagnostic("remark", self.loc, message)

    def __str__(self) -> str:
        return registry.op_text(self)

    def __repr__(self) -> str:
        return f"<{self.name} op>"


_RESERVED_NAMES = frozenset((*Op.__slots__, "name", "schema"))


def _has_fields(op_class: type[Op]) -> bool:
    return any(isinstance(member, fields.Field) for base in op_class.__mro__ for member in vars(base).values())


def _rename_field(op_class: type[Op], reserved: str) -> None:
    """A field such as `name` would hide what every op has. In Python it becomes `name_`; in the text it stays."""
    field = vars(op_class)[reserved]
    delattr(op_class, reserved)
    field.python_name = f"{reserved}_"
    setattr(op_class, field.python_name, field)
    op_class.syntax = re.sub(rf"\${reserved}\b", f"${field.python_name}", op_class.syntax)


class Block:
    """A list of ops with arguments. `uses` holds the branches to it."""

    __slots__ = ("arguments", "first", "last", "next", "previous", "region", "uses")

    def __init__(self, argument_types: Iterable[Type] = (), loc: Location = UNKNOWN_LOCATION) -> None:
        self.arguments = [BlockArgument(type, self, index, loc) for index, type in enumerate(argument_types)]
        self.first: Op | None = None
        self.last: Op | None = None
        self.region: Region | None = None
        self.previous: Block | None = None
        self.next: Block | None = None
        self.uses: dict[Use, None] = {}

    def __iter__(self) -> Iterator[Op]:
        """Its ops. The current one may be erased or moved meanwhile; for more, iterate over `list(block)`."""
        op = self.first
        while op:
            following = op.next
            yield op
            op = following

    def __reversed__(self) -> Iterator[Op]:
        op = self.last
        while op:
            preceding = op.previous
            yield op
            op = preceding

    @property
    def parent(self) -> Op | None:
        """The op that holds it."""
        return self.region.op if self.region else None

    @property
    def is_entry(self) -> bool:
        return self.previous is None

    @property
    def terminator(self) -> Op:
        """The last op of a block that is known not to be empty."""
        assert self.last
        return self.last

    def without_terminator(self) -> list[Op]:
        return list(self)[:-1]

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.last.successors if self.last else ()

    @property
    def predecessors(self) -> list[Block]:
        """The source of each edge into it, newest first."""
        return [op.block for op, _ in reversed(self.uses) if op.block]

    def ancestor_of(self, op: Op) -> Op | None:
        """The op of this block that is `op` or contains it."""
        current: Op | None = op
        while current and current.block is not self:
            current = current.parent
        return current

    def add_argument(self, type: Type, loc: Location = UNKNOWN_LOCATION) -> BlockArgument:
        argument = BlockArgument(type, self, len(self.arguments), loc)
        self.arguments.append(argument)
        return argument

    def set_arguments(self, arguments: Iterable[BlockArgument]) -> None:
        """Keep just these arguments, in this order."""
        self.arguments = list(arguments)
        for index, argument in enumerate(self.arguments):
            argument.owner, argument.index = self, index

    def insert(self, op: OpT, before: Op | None = None) -> OpT:
        """Put `op` here, by default at the end, taking it from wherever it was."""
        if op.block:
            if op is before:
                return op
            op.detach()
        previous = before.previous if before else self.last
        op.block, op.previous, op.next, op._order = self, previous, before, _UNORDERED
        if previous:
            previous.next = op
        else:
            self.first = op
        if before:
            before.previous = op
        else:
            self.last = op
        return op

    def detach(self) -> None:
        if (region := self.region) is None:
            return
        if self.previous:
            self.previous.next = self.next
        else:
            region.first = self.next
        if self.next:
            self.next.previous = self.previous
        else:
            region.last = self.previous
        self.region = self.previous = self.next = None

    def erase(self) -> None:
        for op in self:
            op.erase()
        self.detach()


class Region:
    """A list of blocks inside an op."""

    __slots__ = ("first", "last", "op")

    def __init__(self, *blocks: Block) -> None:
        self.op: Op | None = None
        self.first: Block | None = None
        self.last: Block | None = None
        for block in blocks:
            self.insert(block)

    def __iter__(self) -> Iterator[Block]:
        block = self.first
        while block:
            following = block.next
            yield block
            block = following

    @property
    def is_empty(self) -> bool:
        return self.first is None

    @property
    def has_one_block(self) -> bool:
        return self.first is not None and self.first is self.last

    @property
    def entry(self) -> Block:
        """The first block of a region that is known not to be empty."""
        assert self.first
        return self.first

    @property
    def arguments(self) -> Sequence[BlockArgument]:
        """Those of its entry block."""
        return self.first.arguments if self.first else ()

    @property
    def parent(self) -> Region | None:
        return self.op.region if self.op else None

    def contains(self, other: Region | None) -> bool:
        """Whether `other` is this region or lies inside it."""
        while other and other is not self:
            other = other.parent
        return other is self

    def defines(self, value: Value) -> bool:
        """Whether `value` is defined in it, at any depth."""
        block = value.block
        return block is not None and self.contains(block.region)

    def insert(self, block: Block, before: Block | None = None) -> Block:
        """Put `block` here, by default at the end, taking it from wherever it was."""
        block.detach()
        previous = before.previous if before else self.last
        block.region, block.previous, block.next = self, previous, before
        if previous:
            previous.next = block
        else:
            self.first = block
        if before:
            before.previous = block
        else:
            self.last = block
        return block

    def take(self) -> Region:
        """Move its blocks to a new, detached region."""
        return Region(*self)

    def walk(self, post_order: bool = False) -> list[Op]:
        found: list[Op] = []
        self.collect(found, post_order)
        return found

    def collect(self, found: list[Op], post_order: bool) -> None:
        for block in self:
            op = block.first
            while op:
                if not post_order:
                    found.append(op)
                for region in op.regions:
                    region.collect(found, post_order)
                if post_order:
                    found.append(op)
                op = op.next

    def clone_into(self, destination: Region, mapping: CloneMap, before: Block | None = None) -> None:
        """Copy its blocks. Arguments that `mapping` already replaces are left out of the copies."""
        blocks = list(self)
        for block in blocks:
            copy = mapping[block] = destination.insert(Block(), before)
            for argument in block.arguments:
                if argument not in mapping:
                    mapping[argument] = copy.add_argument(argument.type, argument.loc)
        # Operands come second, because a use may stand before its definition.
        pairs = []
        for block in blocks:
            for op in block:
                regions = [Region() for _ in op.regions]
                twin = op.create((), types_of(op.results), op.properties, op.attributes, regions, (), op.loc)
                mapping.update(zip(op.results, twin.results, strict=True))
                pairs.append((op, mapping[block].insert(twin)))
        for op, twin in pairs:
            twin.set_operands([mapping.get(value, value) for value in op.operands])
            twin.set_successors([mapping.get(block, block) for block in op.successors])
            for region, twin_region in zip(op.regions, twin.regions, strict=True):
                region.clone_into(twin_region, mapping)
