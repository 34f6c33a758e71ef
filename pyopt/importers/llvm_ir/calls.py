"""Imports calls: of functions, of inline assembly, and of intrinsics."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from pyopt.dialects import llvm
from pyopt.importers.llvm_ir import attributes
from pyopt.importers.llvm_ir.actions import unquoted
from pyopt.importers.llvm_ir.constants import number_attribute
from pyopt.importers.llvm_ir.context import Context
from pyopt.importers.llvm_ir.operations import ValueOf, with_flags
from pyopt.importers.llvm_ir.parts import Call, Operation, words_of
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, DictionaryAttr, IntegerAttr, StringAttr, TypeAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import Diagnostic, error_at, report
from pyopt.ir.locations import Location
from pyopt.ir.types import I32

_OVERLOADS = re.compile(r"(\.(?:[pif][0-9]+|bf16|ppcf128|(?:nx)?v[0-9]+[a-z]\w*|a[0-9]+[a-z]\w*|sl?_.*|t.*t$))*$")
_TAIL_KINDS = ("tail", "musttail", "notail")
#: The bundles that let a call neither read nor write more than its callee does.
_HARMLESS_BUNDLES = ("ptrauth", "kcfi", "convergencectrl")


@cache
def _intrinsic_ops() -> Mapping[str, type[llvm.Intrinsic]]:
    intrinsics = [op for op in registry.ops_of("llvm") if issubclass(op, llvm.Intrinsic)]
    return {op.renamed or op.name.replace(".intr.", "."): op for op in intrinsics}


def intrinsic_op(symbol: str, context: Context) -> type[llvm.Intrinsic] | None:
    """The op that stands for calls of this function, if there is one."""
    if not symbol.startswith(("@llvm.", '@"llvm.')):
        return None
    name = unquoted(symbol[1:])
    op = _intrinsic_ops().get(name) or _intrinsic_ops().get(_OVERLOADS.sub("", name, 1))
    takes_metadata = op and issubclass(op, llvm.ConstrainedCast | llvm.NoAliasScopeDeclaration)
    return op if takes_metadata or not context.options.named_intrinsics else None


def _is_compatible(call: llvm.FuncType, callee: llvm.FuncType) -> bool:
    inputs = call.inputs[: len(callee.inputs)] if callee.is_variadic else call.inputs
    return call.result is callee.result and inputs == callee.inputs


class CallImporter:
    """For one call. `emit` inserts an op that it needs before itself."""

    def __init__(
        self, operation: Operation, loc: Location, context: Context, value_of: ValueOf, emit: Callable[[Op], Op]
    ) -> None:
        assert operation.call
        self._operation = operation
        self._call: Call = operation.call
        self._loc = loc
        self._context = context
        self._value_of = value_of
        self._emit = emit
        self._result = next(iter(self._call.type.results), None)
        self._function = (
            context.module.functions.get(self._call.callee.data) if self._call.callee.kind == "symbol" else None
        )

    @property
    def _tail_kind(self) -> str:
        return next((word for word in self._operation.words if word in _TAIL_KINDS), "none")

    def _arguments(self) -> list[Value]:
        return list(map(self._value_of, self._operation.operands))

    def _bundles(self, no_tags: tuple[()] | None = None) -> dict[str, Any]:
        tags = tuple([StringAttr(tag) for tag, _ in self._call.bundles])
        groups = [list(map(self._value_of, operands)) for _, operands in self._call.bundles]
        return {"bundles": groups, "bundle_tags": tags or no_tags}

    @property
    def is_idle(self) -> bool:
        """Whether it declares an alias scope that nothing is in."""
        is_declaration = intrinsic_op(str(self._call.callee.data), self._context) is llvm.NoAliasScopeDeclaration
        return is_declaration and not self._context.metadata.has_scopes(self._operation.operands[0].data)

    def op(self) -> Op:
        callee = self._call.callee
        if callee.kind == "assembly":
            return self._assembly(*callee.data)
        if self._function and (op_class := intrinsic_op(callee.data, self._context)):
            return self.finished(self._intrinsic(op_class))
        if self._function and (name := unquoted(callee.data[1:])).startswith("llvm."):
            if any(operand.kind == "metadata" for operand in self._operation.operands):
                raise error_at(self._loc, f"unhandled intrinsic: '{name}' takes metadata, which no op can pass")
            return self.finished(llvm.CallIntrinsic(name, self._arguments(), self._result, **self._bundles()))
        op = llvm.Call(**self.target(), tail_call=self._tail_kind)
        attributes.set_call_attributes(op, self._call.attributes)
        accesses = attributes.memory_accesses(self._call.attributes)
        if self._function and all(tag in _HARMLESS_BUNDLES for tag, _ in self._call.bundles):
            accesses &= attributes.memory_accesses(self._function.attributes)
        op.memory_effects = attributes.memory_effects(accesses)
        return self.finished(op)

    def target(self) -> dict[str, Any]:
        """What the constructors of a call and of an invoke have in common."""
        callee, type = self._call.callee, self._call.type
        if callee.kind == "assembly":
            raise error_at(self._loc, "invoke of inline assembly is not supported")
        direct = self._function or (self._context.ifuncs.get(callee.data) if callee.kind == "symbol" else None)
        name = direct and self._context.symbol_name(direct.name)
        operands = ([] if direct else [self._value_of(callee)]) + self._arguments()
        if direct and isinstance(direct.type, llvm.FuncType) and _is_compatible(type, direct.type):
            type = direct.type
        elif name:
            # LLVM lets a call disagree with its callee, which the dialect allows only through a pointer.
            operands.insert(0, self._emit(llvm.AddressOf(name, callee.type)).results[0])
            name, mismatch = None, f"incompatible call and callee types: '{type}' and '{direct and direct.type}'"
            report(Diagnostic("warning", self._loc, mismatch))
        variadic = type if type.is_variadic else None
        return {
            "callee": name,
            "callee_operands": operands,
            "result": self._result,
            "variadic_type": variadic,
        } | self._bundles()

    def finished(self, op: Op) -> Op:
        op.loc = self._loc
        if isinstance(op, llvm.FunctionCall):
            op.calling_convention = attributes.calling_convention(self._operation.words, op)
        if isinstance(op, llvm.HasParameterAttributes):
            op.arg_attrs = attributes.parameter_attributes(self._operand_attributes(op), op)
            op.res_attrs = attributes.parameter_attributes([self._call.prefix], op)
        return with_flags(op, self._operation.words)

    def _operand_attributes(self, op: Op) -> list[Any]:
        immediates = op.immediates if isinstance(op, llvm.Intrinsic) else {}
        return [each for position, each in enumerate(self._call.argument_attributes) if position not in immediates]

    def _assembly(self, words: tuple[str, ...], text: str, constraints: str) -> Op:
        pointees = [words_of(each).get("elementtype") for each in self._call.argument_attributes]
        described = [DictionaryAttr.of({"elementtype": TypeAttr(type)} if type else {}) for type in pointees]
        return llvm.InlineAsm(
            text,
            constraints,
            self._arguments(),
            self._call.type.result,
            has_side_effects="sideeffect" in words,
            is_align_stack="alignstack" in words,
            tail_call=self._tail_kind,
            asm_dialect="intel" if "inteldialect" in words else "att",
            operand_attrs=tuple(described) if any(pointees) else None,
        )

    def _intrinsic(self, op_class: type[llvm.Intrinsic]) -> Op:
        given, schema = self._operation.operands, op_class.schema
        if op_class is llvm.Assume:
            return llvm.Assume(self._value_of(given[0]), **self._bundles(no_tags=()))
        if op_class is llvm.NoAliasScopeDeclaration:
            return llvm.NoAliasScopeDeclaration(*self._context.metadata.scopes(given[0].data))
        properties: dict[str, Attribute] = {}
        operands = []
        for position, operand in enumerate(given):
            if position in op_class.immediates and (number := number_attribute(operand)):
                properties[op_class.immediates[position]] = number
                if op_class.name.startswith("llvm.intr.matrix."):
                    # mlir-translate leaves an unused constant for each.
                    self._value_of(operand)
            elif operand.kind == "metadata":
                setting, _, case = operand.data.partition(".")
                name = "roundingmode" if setting == "round" else "fpExceptionBehavior"
                properties[name] = schema.properties[name].encode(case) or IntegerAttr(0)
            else:
                operands.append(self._value_of(operand))
        if issubclass(op_class, llvm.MaskedAccess):
            pointer = self._call.argument_attributes[issubclass(op_class, llvm.MaskedStore | llvm.MaskedScatter)]
            properties["alignment"] = IntegerAttr(words_of(pointer).get("align", 1), I32)
        # The op of `llvm.coro.end` has a result, although the call has none.
        return op_class.create(operands, [self._call.type.result] * len(schema.results), properties)
