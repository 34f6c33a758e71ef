"""Writes declarations and statements, in the layout of `mlir-translate --mlir-to-cpp`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from pyopt.backend.cpp.expressions import Terms, is_written_at_use
from pyopt.backend.cpp.spelling import attribute_text, declaration, name_text, result_text, type_text
from pyopt.dialects import cf, emitc, func
from pyopt.ir.builtin import Module
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.symbols import SymbolTables

Function = func.Func | emitc.Func
#: For the variable of a loop, by its depth.
_LOOP_LETTERS = "ijklmnopqrstu"


def cpp_source(root: Op, *, variables_at_top: bool = False, file_id: str = "") -> str:
    """Of the `emitc.file` ops, only those called `file_id` are written."""
    writer = _Writer(variables_at_top, file_id)
    writer.write(root)
    return "".join(writer.lines)


class _Writer:
    def __init__(self, variables_at_top: bool, file_id: str) -> None:
        self.lines: list[str] = []
        self._variables_at_top, self._file_id = variables_at_top, file_id
        self._symbols = SymbolTables()
        self._terms = Terms()
        self._labels: dict[Block, str] = {}
        self._declared: set[Value] = set()
        self._depth = self._loop_depth = 0

    def _line(self, text: str = "") -> None:
        self.lines += [f"{'  ' * self._depth}{line}\n" if line else "\n" for line in text.split("\n")]

    @contextmanager
    def _indented(self, opening: str, closing: str | None = "}") -> Iterator[None]:
        self._line(opening)
        self._depth += 1
        yield
        self._depth -= 1
        if closing:
            self._line(closing)

    def _write_all(self, ops: Iterable[Op]) -> None:
        for op in ops:
            if not isinstance(op, emitc.Yield) and not is_written_at_use(op):
                self.write(op)

    def _contents(self, region: Region) -> None:
        self._write_all(region.first or ())

    def write(self, op: Op) -> None:
        match op:
            case Module() | emitc.File():
                if not isinstance(op, emitc.File) or op.id == self._file_id != "":
                    self._contents(op.regions[0])
                self._line()
            case func.Func() | emitc.Func():
                self._function(op)
            case emitc.DeclareFunc():
                function = self._symbols.lookup(op, op.function)
                assert isinstance(function, emitc.Func)
                self._line(f"{_signature(function, Terms())};")
            case emitc.Class():
                with self._indented(
                    f"class {name_text(op, op.sym_name)}{' final' * op.final_specifier} {{\n public:", "};"
                ):
                    self._contents(op.body)
            case emitc.Declared():
                text = " ".join([*op.specifiers, declaration(op, op.type, name_text(op, op.sym_name))])
                self._line(f"{text} = {attribute_text(op, op.initial_value)};" if op.initial_value else f"{text};")
            case emitc.Include():
                if not op.header.isprintable() or (">" if op.is_standard else '"') in op.header:
                    raise op.error(f"cannot emit {op.header!r} as the name of a header")
                self._line(f"#include <{op.header}>" if op.is_standard else f'#include "{op.header}"')
            case _:
                self._statement(op)

    def _statement(self, op: Op) -> None:
        text = self._terms.text
        match op:
            case emitc.Verbatim():
                fillers = [*map(text, op.arguments), ""]
                self._line("".join(piece + filler for piece, filler in zip(op.pieces(), fillers, strict=True)))
            case emitc.Assign():
                self._line(f"{text(op.place)} = {text(op.value)};")
            case emitc.Return() | func.Return():
                values = ", ".join(map(text, op.operands))
                self._line(
                    f"return std::make_tuple({values});" if op.operands[1:] else f"return {values}".rstrip() + ";"
                )
            case emitc.For():
                self._loop(op)
            case emitc.If():
                with self._indented(f"if ({text(op.condition)}) {{", "}" if op.else_region.is_empty else None):
                    self._contents(op.then_region)
                if not op.else_region.is_empty:
                    with self._indented("} else {"):
                        self._contents(op.else_region)
            case emitc.Switch():
                self._switch(op)
            case emitc.Do():
                with self._indented("do {", None):
                    self._contents(op.body)
                assert op.condition.entry.first
                self._line(f"}} while ({self._terms.computation(op.condition.entry.first).text});")
            case cf.Br():
                self._jump(op, op.destination, op.arguments)
            case cf.CondBr():
                with self._indented(f"if ({text(op.condition)}) {{", None):
                    self._jump(op, op.true_destination, op.true_arguments)
                with self._indented("} else {"):
                    self._jump(op, op.false_destination, op.false_arguments)
            case _:
                self._evaluate(op)

    def _declaration_of(self, op: Op, value: Value) -> str:
        self._declared.add(value)
        return declaration(op, value.type, self._terms.name(value))

    def _evaluate(self, op: Op) -> None:
        """Compute the results of `op` into their variables."""
        source = self._terms.computation(op).text
        if len(op.results) == 1:
            (result,) = op.results
            is_declared = result in self._declared
            if is_declared and source and isinstance(result.type, emitc.ArrayType):
                raise op.error("cannot initialize an array that is declared at the top")
            target = self._terms.name(result) if is_declared else self._declaration_of(op, result)
            self._line(f"{target} = {source};" if source else ";" if is_declared else f"{target};")
        elif op.results:
            for result in op.results:
                if result not in self._declared:
                    self._line(f"{self._declaration_of(op, result)};")
            self._line(f"std::tie({', '.join(map(self._terms.name, op.results))}) = {source};")
        else:
            self._line(f"{source};")

    def _loop(self, op: emitc.For) -> None:
        terms, letter = self._terms, _LOOP_LETTERS[min(self._loop_depth, len(_LOOP_LETTERS) - 1)]
        name = terms.name(op.induction_variable, letter)
        start = f"{type_text(op, op.step.type)} {name} = {terms.text(op.lower_bound)}"
        self._loop_depth += 1
        with self._indented(
            f"for ({start}; {name} < {terms.enclosed(op.upper_bound)}; {name} += {terms.text(op.step)}) {{"
        ):
            self._contents(op.body)
        self._loop_depth -= 1

    def _switch(self, op: emitc.Switch) -> None:
        self._line(f"switch ({self._terms.text(op.selector)}) {{")
        labels = [*(f"case {value}" for value in op.cases), "default"]
        for label, region in zip(labels, [*op.case_regions, op.default_region], strict=True):
            with self._indented(f"{label}: {{"):
                self._contents(region)
                self._line("break;")
        self._line("}")

    def _jump(self, op: Op, destination: Block, values: Sequence[Value]) -> None:
        if destination not in self._labels:
            raise op.error("unable to find label for successor block")
        sources = [self._terms.text(value) for value in values]
        if _overwrites_a_source(destination, values):
            # In a scope of their own, since C++ lets no goto pass a declaration.
            with self._indented("{"):
                copies = [self._terms.new_name() for _ in values]
                for value, copy, source in zip(values, copies, sources, strict=True):
                    self._line(f"{declaration(op, value.type, copy)} = {source};")
                self._pass_arguments(destination, copies)
        else:
            self._pass_arguments(destination, sources)
        self._line(f"goto {self._labels[destination]};")

    def _pass_arguments(self, destination: Block, sources: Sequence[str]) -> None:
        for argument, source in zip(destination.arguments, sources, strict=True):
            self._line(f"{self._terms.name(argument)} = {source};")

    def _function(self, op: Function) -> None:
        blocks = list(op.body)
        if len(blocks) > 1 and not self._variables_at_top:
            error = op.error("with multiple blocks needs variables declared at top")
            raise error.hint("pass --declare-variables-at-top")
        outer, self._terms = self._terms, Terms()
        signature = _signature(op, self._terms)
        if blocks:
            self._labels = {block: f"label{number}" for number, block in enumerate(blocks, 1)}
            with self._indented(f"{signature} {{"):
                if self._variables_at_top:
                    self._declare_variables(op, blocks)
                for block in blocks:
                    if block.uses:
                        self.lines.append(f"{self._labels[block]}:\n")
                    self._write_all(block)
        else:
            self._line(f"{signature};")
        self._terms = outer

    def _declare_variables(self, function: Function, blocks: Sequence[Block]) -> None:
        for op in function.body.walk():
            if not isinstance(op.parent, emitc.Expression) and not is_written_at_use(op):
                for result in op.results:
                    self._line(f"{self._declaration_of(op, result)};")
        for block in blocks[1:]:
            for argument in block.arguments:
                if isinstance(argument.type, emitc.ArrayType | emitc.LValueType):
                    raise function.error(f"cannot emit block argument #{argument.index} with type '{argument.type}'")
                self._line(f"{self._declaration_of(function, argument)};")


def _overwrites_a_source(destination: Block, values: Sequence[Value]) -> bool:
    """Whether assigning `values` to the arguments, one after another, would read an argument that has changed."""
    changed: set[Value] = set()
    for argument, value in zip(destination.arguments, values, strict=True):
        read = value.op.operands if value.op and is_written_at_use(value.op) else (value,)
        if not changed.isdisjoint(read):
            return True
        if value is not argument:
            changed.add(argument)
    return False


def _signature(op: Function, terms: Terms) -> str:
    if any(isinstance(type, emitc.LValueType) for type in op.argument_types):
        raise op.error("cannot emit lvalue type as argument type")
    if any(isinstance(type, emitc.ArrayType) for type in op.result_types):
        raise op.error("cannot emit array type as result type")
    specifiers = op.specifiers or () if isinstance(op, emitc.Func) else ()
    head = " ".join([*specifiers, result_text(op, op.result_types), name_text(op, op.sym_name)])
    if op.is_external:
        parameters = [type_text(op, type) for type in op.argument_types]
    else:
        parameters = [declaration(op, value.type, terms.name(value)) for value in op.body.arguments]
    return f"{head}({', '.join(parameters)})"
