"""The builtin dialect's ops, and ops of dialects that pyopt does not know."""

from __future__ import annotations

from functools import cache

from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Body, Operands, Property, Results, operands, prop, region, results
from pyopt.ir.declare.kinds import STRING, SYMBOL_NAME
from pyopt.ir.dialect import Dialect
from pyopt.ir.symbols import Symbol

Dialect(
    "builtin", rewrites=("pyopt.dialects.builtin.folds",), interfaces={"bytecode": "pyopt.dialects.builtin.bytecode"}
)

#: The key under which an unregistered op keeps its properties, which may be any attribute.
OPAQUE_PROPERTIES = ""


class Module(Symbol, name="builtin.module"):
    body: Body = region(blocks=1, name="bodyRegion")
    sym_name: Property[str | None] = prop(SYMBOL_NAME, default=None)
    sym_visibility: Property[str | None] = prop(STRING, default=None)
    syntax = "($sym_name^)? attr-dict-with-keyword $body"
    isolated = single_block = graph_regions = symbol_table = affine_scope = True
    needs_terminator = False
    default_dialect = "builtin"

    def verify(self) -> None:
        if self.body.arguments:
            raise self.error("region should have no arguments")
        for name in self.attributes:
            if "." not in name:
                raise self.error(f"can only contain attributes with dialect-prefixed names, found: '{name}'")


class UnrealizedCast(Op, name="builtin.unrealized_conversion_cast"):
    inputs: Operands = operands()
    outputs: Results = results()
    syntax = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"
    pure = True

    def verify(self) -> None:
        if not self.outputs:
            raise self.error("expected at least one result for cast operation")


class UnregisteredOp(Op):
    """Nothing is known of it: it may have any effect, be a terminator, or hold graph regions."""

    registered = custom_form = False
    needs_terminator = False
    graph_regions = True


@cache
def unregistered_op(name: str) -> type[UnregisteredOp]:
    return type("UnregisteredOp", (UnregisteredOp,), {"name": name})
