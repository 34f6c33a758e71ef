"""`--wrap-emitc-func-in-class`: a function becomes a class, whose fields are its arguments."""

from __future__ import annotations

from pyopt.dialects import emitc
from pyopt.ir.core import Block, Op, Region
from pyopt.ir.symbols import symbol_references
from pyopt.ir.types import FunctionType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder


@declare_pass("wrap-emitc-func-in-class", title="WrapFuncInClassPass")
def wrap_functions_in_classes(root: Op) -> None:
    """Make a class of each emitc function, with its arguments as fields."""
    referenced = {reference.root for op in root.walk() for reference in symbol_references(op)}
    for function in root.find_all(emitc.Func):
        if function is root or function.is_external or isinstance(function.parent, emitc.Class):
            continue
        # A class is a symbol table: no name reaches into it, or out of it.
        if function.sym_name not in referenced and not any(map(symbol_references, function.body.walk())):
            _wrap(function)


def _wrap(function: emitc.Func) -> None:
    b, entry = Builder.preceding(function), function.body.entry
    wrapper = b.insert(emitc.Class(f"{function.sym_name}Class", Region(Block())))
    b.at_start(entry)
    for argument in entry.arguments:
        argument.replace_all_uses_with(b.emit(emitc.GetField(f"fieldName{argument.index}", argument.type)))
    b.at_end(wrapper.body.entry)
    for argument, attributes in zip(entry.arguments, function.argument_attributes, strict=True):
        b.insert(emitc.Field(f"fieldName{argument.index}", argument.type)).with_attributes(attributes.as_dict())
    entry.set_arguments(())
    b.insert(emitc.Func("execute", FunctionType((), function.function_type.results), function.body.take()))
    function.erase()
