"""Registers the dialects that irdl's ops define. Their ops are written in generic form."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Self

from pyopt.dialects.irdl.constraints import Base, CPred, Parametric, RegionConstraint, definition_named
from pyopt.dialects.irdl.definitions import (
    AttributeDefinition,
    Attributes,
    Definition,
    DialectDefinition,
    OperandList,
    OperationDefinition,
    Parameters,
    RegionList,
    ResultList,
    TypeDefinition,
    ValueList,
)
from pyopt.dialects.irdl.matching import Bindings, Defined
from pyopt.ir import registry
from pyopt.ir.attributes import TypeAttr
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.declare import fields
from pyopt.ir.diagnostics import CompileError, Diagnostic, error_at
from pyopt.ir.dialect import Dialect, DialectAttribute, DialectType
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import I32
from pyopt.support.interning import Speller
from pyopt.support.text import quote
from pyopt.syntax.parser import Parser


class _DefinedValue(Defined):
    definition: ClassVar[Definition]
    bases: ClassVar[Mapping[Op, str]]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position - len(cls.definition.sym_name)
        arguments = p.delimited("<>", p.attribute) if p.at("<") else []
        variables = [variable for each in cls.definition.find_all(Parameters) for variable in each.args]
        if len(arguments) != len(variables):
            raise p.error(f"expected {len(variables)} type arguments, but had {len(arguments)}", start)
        if problem := Bindings(cls.bases).match_all(variables, arguments):
            raise p.error(problem, start)
        return cls(tuple(arguments))

    def spell_stripped(self, s: Speller) -> str:
        return f"<{s.join(self.arguments)}>" if self.arguments else ""


class _DefinedType(_DefinedValue, DialectType): ...


class _DefinedAttribute(_DefinedValue, DialectAttribute): ...


class _DefinedOp(Op):
    inputs: fields.Operands = fields.operands()
    outputs: fields.Results = fields.results()
    bodies: fields.Bodies = fields.regions()
    custom_form = False
    definition: ClassVar[Definition]
    bases: ClassVar[Mapping[Op, str]]

    def verify(self) -> None:
        """A fault in its values does not hide one in its regions."""
        diagnostics: list[Diagnostic] = []
        bindings = Bindings(self.bases)
        for check in (self._verify_values, self._verify_bodies):
            try:
                check(bindings)
            except CompileError as error:
                diagnostics += error.diagnostics
        if diagnostics:
            raise CompileError(*diagnostics)

    def _verify_values(self, bindings: Bindings) -> None:
        operands = self._variables(OperandList, len(self.operands))
        results = self._variables(ResultList, len(self.results))
        for required in self.definition.find_all(Attributes):
            for name, variable in zip(required.names, required.args, strict=True):
                if name not in self.attributes:
                    raise self.error(f"attribute {quote(name)} is expected but not provided")
                if problem := bindings.match(variable, self.attributes[name]):
                    raise self.plain_error(problem)
        if problem := bindings.match_all([*operands, *results], _types((*self.operands, *self.results))):
            raise self.plain_error(problem)

    def _verify_bodies(self, bindings: Bindings) -> None:
        handles = [handle for each in self.definition.find_all(RegionList) for handle in each.args]
        if len(handles) != len(self.regions):
            raise self.error(f"unexpected number of regions: expected {len(handles)} but got {len(self.regions)}")
        for number, handle in enumerate(handles):
            assert isinstance(handle.op, RegionConstraint)
            self._verify_region(number, self.regions[number], handle.op, bindings)

    def _variables(self, kind: type[ValueList], count: int) -> list[Value]:
        """The constraint on each of its operands or results."""
        listed = self.definition.find_all(kind)
        variables, cases = (listed[0].args, listed[0].variadicity.cases) if listed else ((), ())
        sizes = self._segment_sizes(kind.noun, cases, count)
        return [variable for variable, size in zip(variables, sizes, strict=True) for _ in range(size)]

    def _segment_sizes(self, noun: str, cases: Sequence[str], count: int) -> Sequence[int]:
        flexible = [case for case in cases if case != "single"]
        if len(flexible) > 1:
            return self._stated_sizes(noun, cases, count)
        spare = count - (len(cases) - len(flexible))
        if spare and not flexible:
            raise self.plain_error(f"op expects exactly {len(cases)} {noun}s, but got {count}")
        if spare < 0:
            raise self.plain_error(f"op expects at least {len(cases) - 1} {noun}s, but got {count}")
        if spare > 1 and flexible == ["optional"]:
            raise self.plain_error(f"op expects at most {len(cases)} {noun}s, but got {count}")
        return [1 if case == "single" else spare for case in cases]

    def _stated_sizes(self, noun: str, cases: Sequence[str], count: int) -> Sequence[int]:
        name = f"{noun}SegmentSizes"
        stated, subject = self.attributes.get(name), f"'{name}' attribute"
        if stated is None:
            raise self.plain_error(f"{subject} is expected but not provided")
        if not (isinstance(stated, DenseArrayAttr) and stated.element is I32):
            raise self.plain_error(f"{subject} is expected to be a dense i32 array")
        sizes, purpose = stated.values, f"{subject} for specifying {noun} segments"
        if len(sizes) != len(cases):
            raise self.plain_error(f"{purpose} must have {len(cases)} elements, but got {len(sizes)}")
        for position, (size, case) in enumerate(zip(sizes, cases, strict=True)):
            if size < 0:
                raise self.plain_error(f"{purpose} must have non-negative values")
            if (case == "single" and size != 1) or (case == "optional" and size > 1):
                allowed = "1" if case == "single" else "0 or 1"
                raise self.plain_error(f"element {position} in {subject} must be equal to {allowed}")
        if sum(sizes) != count:
            raise self.plain_error(f"sum of elements in {subject} must be equal to the number of {noun}s")
        return sizes

    def _verify_region(self, number: int, region: Region, constraint: RegionConstraint, bindings: Bindings) -> None:
        wanted, found = constraint.number_of_blocks, len(list(region))
        if wanted not in (None, found):
            raise error_at(self.loc, f"expected region {number} to have {wanted} block(s) but got {found}")
        if not constraint.constrained_arguments:
            return
        arguments, variables = region.arguments, constraint.entry_block_args
        if len(arguments) != len(variables):
            message = f"expected region {number} to have {len(variables)} arguments but got {len(arguments)}"
            if not arguments:
                raise error_at(self.loc, message)
            raise error_at(arguments[0].loc, message).note("see the operation", self.loc)
        for argument, variable in zip(arguments, variables, strict=True):
            if problem := bindings.match(variable, TypeAttr(argument.type)):
                raise error_at(argument.loc, problem).note("see the operation", self.loc)


def _types(values: Sequence[Value]) -> list[TypeAttr]:
    return [TypeAttr(value.type) for value in values]


_BASE_CLASSES: dict[type, type] = {
    TypeDefinition: _DefinedType,
    AttributeDefinition: _DefinedAttribute,
    OperationDefinition: _DefinedOp,
}


def load_dialects(root: Op) -> None:
    """Register, for the rest of the process, each dialect that is defined in `root`."""
    dialects = root.find_all(DialectDefinition)
    for dialect in dialects:
        if dialect.sym_name in registry.dialect_names():
            raise dialect.error(f"defines '{dialect.sym_name}', which is a dialect already")
    for predicate in root.find_all(CPred):
        if any(not isinstance(user, CPred) for user in predicate.output.users):
            raise predicate.error("cannot be checked, since its predicate is C++")
    bases: dict[Op, str] = {}
    for dialect in dialects:
        Dialect(dialect.sym_name, is_dynamic=True)
        for definition in dialect.body.entry:
            if isinstance(definition, TypeDefinition | AttributeDefinition | OperationDefinition):
                _register(definition, bases)
    symbols = SymbolTables()
    bases.update({op: _base_of(op, symbols) for op in root.walk() if isinstance(op, Base | Parametric)})


def definition_test(dialect: Op) -> Callable[[Op], bool]:
    """Tells whether an op, whatever its name, meets the one op definition of `dialect`. Nothing is registered."""
    (definition,) = dialect.find_all(OperationDefinition)
    symbols = SymbolTables()
    bases = {op: _base_of(op, symbols) for op in dialect.walk() if isinstance(op, Base | Parametric)}
    defined: type[_DefinedOp] = type("Candidate", (_DefinedOp,), {"definition": definition, "bases": bases, "name": ""})

    def meets(op: Op) -> bool:
        stand_in = defined.__new__(defined)
        stand_in.operands, stand_in.results, stand_in.regions = op.operands, op.results, op.regions
        stand_in.attributes, stand_in.loc = {**op.properties, **op.attributes}, op.loc
        try:
            stand_in.verify()
        except CompileError:
            return False
        return True

    return meets


def _register(definition: Definition, bases: Mapping[Op, str]) -> None:
    name = _full_name(definition)
    type(name, (_BASE_CLASSES[type(definition)],), {"definition": definition, "bases": bases}, name=name)


def _full_name(definition: Definition) -> str:
    dialect = definition.parent
    assert isinstance(dialect, DialectDefinition)
    return f"{dialect.sym_name}.{definition.sym_name}"


def _base_of(op: Base | Parametric, symbols: SymbolTables) -> str:
    reference = op.base_ref if isinstance(op, Base) else op.base_type
    if reference:
        definition = definition_named(op, reference, symbols)
        return ("!" if isinstance(definition, TypeDefinition) else "#") + _full_name(definition)
    assert isinstance(op, Base) and op.base_name
    name = op.base_name
    if not (name[1:].startswith("builtin.") or registry.find_value(name)):
        raise op.plain_error(f"no registered {'type' if name[0] == '!' else 'attribute'} with name {quote(name)}")
    return name
