"""The ops that call payload functions, or change their signatures."""

from __future__ import annotations

from pyopt.dialects.transform.base import TYPED, Consuming, Container, verify_children
from pyopt.dialects.transform.rewriting import TypeConversion
from pyopt.dialects.transform.types import OpHandle, ValueHandle
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.declare.fields import (
    Body,
    Operand,
    OptionalOperand,
    Property,
    Result,
    operand,
    optional_operand,
    prop,
    region,
    result,
)
from pyopt.ir.declare.kinds import DENSE_I32S, FLAG, SYMBOL


class CastAndCall(Container, name="transform.func.cast_and_call"):
    """Calls a function on `inputs`, and lets its results take the place of `outputs`."""

    insertion_point: Operand = operand(OpHandle)
    insert_after: Property[bool] = prop(FLAG, default=False, kw_only=True)
    inputs: OptionalOperand = optional_operand(ValueHandle)
    outputs: OptionalOperand = optional_operand(ValueHandle)
    function: OptionalOperand = optional_operand(OpHandle)
    call: Result = result(OpHandle)
    conversions: Body = region(max_blocks=1)
    function_name: Property[SymbolRefAttr | None] = prop(SYMBOL, default=None)
    syntax = (
        """($function_name^)? ($function^)? (`(` $inputs^ `)`)? (`->` $outputs^)?
        (`after` $insert_after^):(`before`)? $insertion_point ($conversions^)?"""
        + TYPED
    )

    def verify(self) -> None:
        expectation = "expected children ops to implement TypeConverterBuilderOpInterface"
        verify_children(self, self.conversions, TypeConversion, expectation, "op without interface")
        if not self.function and not self.function_name:
            raise self.error("expected a function handle or name to call")
        if self.function and self.function_name:
            raise self.error("function handle and name are mutually exclusive")


class OnFunction(Consuming):
    function_name: Property[SymbolRefAttr] = prop(SYMBOL)
    transformed_module: Result = result(OpHandle)
    transformed_function: Result = result(OpHandle)


class ReorderSignature(OnFunction, name="transform.func.replace_func_signature"):
    args_interchange: Property[tuple[int, ...]] = prop(DENSE_I32S)
    results_interchange: Property[tuple[int, ...]] = prop(DENSE_I32S)
    adjust_func_calls: Property[bool] = prop(FLAG, default=False)
    syntax = (
        """$function_name `args_interchange` `=` $args_interchange `results_interchange` `=` $results_interchange
        `at` $target"""
        + TYPED
    )


class DeduplicateArguments(OnFunction, name="transform.func.deduplicate_func_args"):
    syntax = "$function_name `at` $target" + TYPED
