"""Launches of a region, or of a kernel by name, on a grid of blocks of threads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.dialects.gpu.attributes import AXES, TOKEN, AsyncToken
from pyopt.dialects.gpu.binaries import Binary
from pyopt.dialects.gpu.host import Asynchronous, async_text, parse_async
from pyopt.dialects.gpu.kernels import KERNEL, Func, Module, WithAttributions
from pyopt.dialects.structured_control import region_ending_with
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir import builtin
from pyopt.ir.attributes import UNIT, Attribute, SymbolRefAttr, TypeAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import Index, signless
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    Operands,
    OptionalOperand,
    OptionalResult,
    Property,
    operand,
    operands,
    optional_operand,
    optional_result,
    prop,
    region,
)
from pyopt.ir.declare.invariants import verify_fields
from pyopt.ir.declare.kinds import FLAT_SYMBOL, SYMBOL
from pyopt.ir.declare.rules import AllTypesMatch
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32, INDEX, Type
from pyopt.ir.values import BlockArgument, Value, types_of
from pyopt.support.text import symbol
from pyopt.syntax.actions.operations import Argument
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser, typed_arguments
from pyopt.syntax.printer import Printer
from pyopt.syntax.scopes import ValueRef

CONTAINER = "gpu.container_module"
_AnySize = Index | signless(32) | signless(64)
Triple = tuple[Value, Value, Value]


def triple(values: Sequence[Value]) -> Triple:
    x, y, z = values
    return x, y, z


class Launcher(Asynchronous):
    """Its constructor takes the three sizes of the grid, and then those of a block."""

    grid_x: Operand = operand(Index)
    grid_y: Operand = operand(Index)
    grid_z: Operand = operand(Index)
    block_x: Operand = operand(Index)
    block_y: Operand = operand(Index)
    block_z: Operand = operand(Index)
    cluster_x: OptionalOperand = optional_operand(_AnySize, default=None, kw_only=True)
    cluster_y: OptionalOperand = optional_operand(_AnySize, default=None, kw_only=True)
    cluster_z: OptionalOperand = optional_operand(_AnySize, default=None, kw_only=True)
    shared_memory_size: OptionalOperand = optional_operand(signless(32), default=None, kw_only=True)
    token: OptionalResult = optional_result(AsyncToken, default=None, kw_only=True)

    @property
    def grid(self) -> Triple:
        return self.grid_x, self.grid_y, self.grid_z

    @property
    def block_size(self) -> Triple:
        return self.block_x, self.block_y, self.block_z

    @property
    def cluster_size(self) -> tuple[Value, ...]:
        """Empty if blocks are not clustered."""
        sizes = tuple(filter(None, (self.cluster_x, self.cluster_y, self.cluster_z)))
        return sizes if len(sizes) == 3 else ()

    def set_sizes(self, noun: str, sizes: Sequence[Value]) -> None:
        """`noun` is "grid", "block" or "cluster"."""
        for axis, size in zip(AXES, sizes, strict=False):
            setattr(self, f"{noun}_{axis}", size)


class Terminator(Op, name="gpu.terminator"):
    syntax = "attr-dict"
    pure = terminator = True
    parents = ("gpu.launch",)


def _parse_axes(p: Parser) -> tuple[list[Argument], list[Argument], list[Value]]:
    """`(%id, ...) in (%size = %value, ...)`"""
    start, ids = p.position, p.delimited("()", lambda: p.argument(INDEX))
    p.expect_keyword("in")
    sizes, refs = p.assignments()
    if len(ids) != 3 or len(sizes) != 3:
        raise p.error("expects 3 arguments", start)
    return ids, typed_arguments(sizes, [INDEX] * 3), p.resolve_all(refs, INDEX)


def _parse_name(p: Parser, keyword: str) -> str | None:
    if not p.accept_keyword(keyword):
        return None
    p.expect("(")
    name = p.symbol_name()
    p.expect(")")
    return name


class Launch(Launcher, WithAttributions, name="gpu.launch"):
    body: Body = region()
    module: Property[str | None] = prop(FLAT_SYMBOL, default=None)
    function: Property[str | None] = prop(FLAT_SYMBOL, default=None)
    affine_scope = allocation_scope = recursive_effects = True

    @staticmethod
    def build(grid: Sequence[Value], block: Sequence[Value]) -> Launch:
        """Its body holds just a terminator."""
        launch = Launch(*triple(grid), *triple(block), region_ending_with(Terminator(), [INDEX] * 12))
        launch.set_workgroup_count(0)
        return launch

    @property
    def ordinary_count(self) -> int:
        return 18 if self.cluster_size else 12

    def _triple(self, position: int) -> Sequence[BlockArgument]:
        return self.body.arguments[3 * position : 3 * position + 3]

    @property
    def block_ids(self) -> Sequence[BlockArgument]:
        return self._triple(0)

    @property
    def thread_ids(self) -> Sequence[BlockArgument]:
        return self._triple(1)

    @property
    def grid_dims(self) -> Sequence[BlockArgument]:
        return self._triple(2)

    @property
    def block_dims(self) -> Sequence[BlockArgument]:
        return self._triple(3)

    @property
    def axes(self) -> Iterator[tuple[Value, Value, Value]]:
        """For the grid and then the block: each id, its size inside the region, and that size outside."""
        ids, dims = (*self.block_ids, *self.thread_ids), (*self.grid_dims, *self.block_dims)
        return zip(ids, dims, (*self.grid, *self.block_size), strict=True)

    def verify(self) -> None:
        if (self.cluster_x or self.cluster_y or self.cluster_z) and not self.cluster_size:
            raise self.error("cluster size must be all present")

    def verify_regions(self) -> None:
        if len(self.body.arguments) < self.ordinary_count + self.workgroup_count:
            raise self.error("unexpected number of region arguments")
        self.verify_attributions()
        for block in self.body:
            if not (block.successors or isinstance(block.terminator, Terminator)):
                error = block.terminator.plain_error("expected 'gpu.terminator' or a terminator with successors")
                raise error.note("in 'gpu.launch' body region", self.loc)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        token, refs = parse_async(p)
        cluster_ids, cluster_dims, cluster = _parse_axes(p) if p.accept_keyword("clusters") else ([], [], [])
        p.expect_keyword("blocks")
        block_ids, grid_dims, grid = _parse_axes(p)
        p.expect_keyword("threads")
        thread_ids, block_dims, block = _parse_axes(p)
        size = p.resolve_all([p.operand()], I32)[0] if p.accept_keyword("dynamic_shared_memory_size") else None
        names = _parse_name(p, "module"), _parse_name(p, "function")
        (shared, _), (own, _) = cls.parse_attributions(p, "workgroup"), cls.parse_attributions(p, "private")
        body = p.region([*block_ids, *thread_ids, *grid_dims, *block_dims, *cluster_ids, *cluster_dims, *shared, *own])
        p.attr_dict()
        dependencies = p.resolve_all(refs, TOKEN)
        launch = cls(*triple(grid), *triple(block), body, *names, dependencies=dependencies, token=token)
        launch.shared_memory_size = size
        launch.set_sizes("cluster", cluster)
        launch.set_workgroup_count(len(shared))
        return launch

    def print(self, p: Printer) -> None:
        def axes(keyword: str, ids: int, dims: int, sizes: Sequence[Value]) -> None:
            p.write(f" {keyword}({p.values(self._triple(ids))}) in {p.assignments(self._triple(dims), sizes)}")

        if self.token or self.dependencies:
            p.write(f" {async_text(p, self.token, self.dependencies)}")
        if self.cluster_size:
            axes("clusters", 4, 5, self.cluster_size)
        axes("blocks", 0, 2, self.grid)
        axes("threads", 1, 3, self.block_size)
        if self.shared_memory_size:
            p.write(f" dynamic_shared_memory_size {p.value(self.shared_memory_size)}")
        for keyword, name in (("module", self.module), ("function", self.function)):
            p.write(f" {keyword}({symbol(name)})" if name else "")
        self.print_attributions(p)
        p.write(" ")
        p.region(self.body, entry_arguments=False)
        p.write(p.dictionary(sorted(self.other_attributes())))


def _parse_size_type(p: Parser, cluster: ValueRef | None) -> list[Type | None]:
    type = p.type() if p.accept(":") else INDEX
    return [type, *[type if cluster else None] * 3]


def _parse_arguments(p: Parser) -> tuple[list[ValueRef], list[Type]]:
    def argument() -> tuple[ValueRef, Type]:
        return p.operand(), p.colon_type()

    pairs = p.delimited("()", argument, " in argument list") if p.accept_keyword("args") else []
    return [ref for ref, _ in pairs], [type for _, type in pairs]


def _print_arguments(p: Printer, values: Sequence[Value], _: object) -> None:
    p.write(f"args({', '.join(p.typed_values([value]) for value in values)})" if values else "")


DIRECTIVES["LaunchDimType"] = Directive(
    _parse_size_type, lambda p, type, *_: p.write("" if type is INDEX else f": {p.type(type)}")
)
DIRECTIVES["LaunchFuncOperands"] = Directive(_parse_arguments, _print_arguments)


class LaunchFunc(Launcher, name="gpu.launch_func"):
    grid_x: Operand = operand(_AnySize, name="gridSizeX")
    grid_y: Operand = operand(_AnySize, name="gridSizeY")
    grid_z: Operand = operand(_AnySize, name="gridSizeZ")
    block_x: Operand = operand(_AnySize, name="blockSizeX")
    block_y: Operand = operand(_AnySize, name="blockSizeY")
    block_z: Operand = operand(_AnySize, name="blockSizeZ")
    kernel: Property[SymbolRefAttr] = prop(SYMBOL)
    arguments: Operands = operands(default=())
    stream: OptionalOperand = optional_operand(default=None, kw_only=True)
    syntax = """custom<AsyncDependencies>(type($token), $dependencies) (`<` $stream^ `:` type($stream) `>`)? $kernel
                (`clusters` `in` ` ` `(` $cluster_x^ `,` $cluster_y `,` $cluster_z `)`)?
                `blocks` `in` ` ` `(` $grid_x `,` $grid_y `,` $grid_z `)`
                `threads` `in` ` ` `(` $block_x `,` $block_y `,` $block_z `)`
                custom<LaunchDimType>(type($grid_x), ref($cluster_x), type($cluster_x), type($cluster_y),
                                      type($cluster_z))
                (`dynamic_shared_memory_size` $shared_memory_size^)?
                custom<LaunchFuncOperands>($arguments, type($arguments)) attr-dict"""
    rules = (AllTypesMatch("grid_x", "grid_y", "grid_z", "block_x", "block_y", "block_z"),)

    def verify(self) -> None:
        module = self.enclosing(builtin.Module)
        if module is None:
            raise self.error("expected to belong to a module")
        if CONTAINER not in module.attributes:
            raise self.error(f"expected the closest surrounding module to have the '{CONTAINER}' attribute")
        if len(set(types_of(self.cluster_size))) > 1:
            raise self.error("expects types of the cluster dimensions must be the same")


def _verify_launch_of_kernel(launch: LaunchFunc, module: Op, symbols: SymbolTables) -> None:
    container = symbols.symbols_in(module).get(launch.kernel.root)
    if container is None:
        raise launch.error(f"kernel container '{launch.kernel.root}' is undefined")
    if isinstance(container, Binary):
        return
    if not isinstance(container, Module):
        raise launch.error(f"kernel module '{launch.kernel.root}' is undefined")
    kernel = symbols.lookup(launch, launch.kernel)
    if kernel is None:
        raise launch.error(f"kernel function '{launch.kernel}' is undefined")
    if not isinstance(kernel, FunctionLike):
        error = launch.error(f"referenced kernel '{launch.kernel}' is not a function")
        raise error.note("see the kernel definition here", kernel.loc)
    if KERNEL not in kernel.attributes:
        raise launch.error(f"kernel function is missing the '{KERNEL}' attribute")
    if not (isinstance(kernel, Func) and isinstance(kernel.properties.get("function_type"), TypeAttr)):
        return
    if len(launch.arguments) != len(kernel.argument_types):
        raise launch.error(f"got {len(launch.arguments)} kernel operands but expected {len(kernel.argument_types)}")
    for index, (value, type) in enumerate(zip(launch.arguments, kernel.argument_types, strict=True)):
        if value.type is not type:
            raise launch.error(f"type of function argument {index} does not match")


def verify_discardable(op: Op, name: str, value: Attribute) -> None:
    if name in ("gpu.known_block_size", "gpu.known_grid_size", "gpu.known_cluster_size"):
        if not (isinstance(value, DenseArrayAttr) and value.element is I32):
            raise op.error(f"{name} must be a dense i32 array")
        if len(value.values) != 3:
            raise op.error(f"{name} must contain exactly 3 elements")
    if name != CONTAINER or value is not UNIT:
        return
    if not isinstance(op, builtin.Module):
        raise op.plain_error(f"expected '{CONTAINER}' attribute to be attached to 'builtin.module'")
    symbols = SymbolTables()
    for launch in op.find_all(LaunchFunc):
        # The module is checked before its contents, so the launch may still be malformed.
        if launch.enclosing(builtin.Module) is op and isinstance(launch.properties.get("kernel"), SymbolRefAttr):
            verify_fields(launch)
            _verify_launch_of_kernel(launch, op, symbols)
