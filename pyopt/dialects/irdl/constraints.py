"""The ops that say what an attribute or type may be. Each stands for one variable: all its uses are the same."""

from __future__ import annotations

from pyopt.dialects.irdl.definitions import AttributeDefinition, DialectDefinition, TypeDefinition
from pyopt.dialects.irdl.handles import AttributeHandle, RegionHandle
from pyopt.ir.attributes import Attribute, SymbolRefAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Operands, Property, Result, inferred, operands, prop
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, FLAG, INT32, STRING, SYMBOL
from pyopt.ir.symbols import SymbolTables, SymbolUser
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


def definition_named(user: Op, reference: SymbolRefAttr, symbols: SymbolTables) -> TypeDefinition | AttributeDefinition:
    """References start outside the dialect."""
    dialect = user.enclosing(DialectDefinition)
    found = symbols.lookup(dialect.parent or dialect, reference) if dialect else None
    if found is None:
        raise user.error(f"symbol '{reference}' not found")
    if not isinstance(found, TypeDefinition | AttributeDefinition):
        problem = f"does not refer to a type or attribute definition (refers to '{found.name}')"
        raise user.error(f"symbol '{reference}' {problem}")
    return found


class ConstraintOp(Op):
    output: Result = inferred(AttributeHandle)
    parents = ("irdl.type", "irdl.attribute", "irdl.operation")


class Is(ConstraintOp, name="irdl.is"):
    expected: Property[Attribute] = prop(ANY_ATTRIBUTE)
    syntax = "$expected ` ` attr-dict"
    pure = True


class Base(ConstraintOp, SymbolUser, name="irdl.base"):
    base_ref: Property[SymbolRefAttr | None] = prop(SYMBOL, default=None)
    base_name: Property[str | None] = prop(STRING, default=None)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        reference = p.attribute_of(SymbolRefAttr) if p.at("@") else None
        name = p.accept_string()
        p.attr_dict()
        return cls(reference, name)

    def print(self, p: Printer) -> None:
        parts = [p.speller.text(self.properties[name]) for name in ("base_ref", "base_name") if name in self.properties]
        p.write(f" {' '.join(parts)} {p.attr_dict(self)}")

    def verify(self) -> None:
        if (self.base_ref is None) == (self.base_name is None):
            raise self.error("the base type or attribute should be specified by either a name or a reference")
        if self.base_name is not None and not self.base_name.startswith(("!", "#")):
            raise self.error("the base type or attribute name should start with '!' or '#'")

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        if self.base_ref:
            definition_named(self, self.base_ref, symbols)


class Parametric(ConstraintOp, SymbolUser, name="irdl.parametric"):
    base_type: Property[SymbolRefAttr] = prop(SYMBOL)
    args: Operands = operands(AttributeHandle)
    syntax = "$base_type `<` $args `>` ` ` attr-dict"
    pure = True

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        definition_named(self, self.base_type, symbols)


class Any(ConstraintOp, name="irdl.any"):
    syntax = "attr-dict"


class _Combination(ConstraintOp):
    args: Operands = operands(AttributeHandle)
    syntax = "`(` $args `)` ` ` attr-dict"

    def verify(self) -> None:
        if not self.args:
            raise self.error("expected 1 or more operands, but found 0")


class AnyOf(_Combination, name="irdl.any_of"): ...


class AllOf(_Combination, name="irdl.all_of"): ...


class CPred(Op, name="irdl.c_pred"):
    pred: Property[str] = prop(STRING)
    output: Result = inferred(AttributeHandle)
    syntax = "$pred ` ` attr-dict"


class RegionConstraint(Op, name="irdl.region"):
    entry_block_args: Operands = operands(AttributeHandle, default=())
    number_of_blocks: Property[int | None] = prop(INT32, default=None, name="numberOfBlocks")
    constrained_arguments: Property[bool] = prop(FLAG, default=False, name="constrainedArguments")
    output: Result = inferred(RegionHandle)
    syntax = """`` (`(` $entry_block_args $constrained_arguments^ `)`)?
                `` (` ` `with` `size` $number_of_blocks^)? attr-dict"""
    parents = ("irdl.operation",)

    def verify(self) -> None:
        if self.number_of_blocks is not None and self.number_of_blocks < 1:
            raise self.error(f"the number of blocks is expected to be >= 1 but got {self.number_of_blocks}")
