"""`--tosa-to-mlprogram`: variables become globals."""

from __future__ import annotations

from pyopt.dialects import ml_program, tosa
from pyopt.dialects.tensor.sizes import cast_to
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import Op
from pyopt.ir.symbols import SymbolTables
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter


@declare_pass("tosa-to-mlprogram", title="TosaToMLProgram", anchor="builtin.module")
def convert_variables(root: Op) -> None:
    """Lower TOSA's variables to globals of ml_program."""
    symbols = SymbolTables()
    for access in root.find_all(tosa.VariableAccess):
        variable, name, b = (
            symbols.lookup(access, access.variable),
            SymbolRefAttr(access.variable),
            Rewriter.preceding(access),
        )
        assert isinstance(variable, tosa.Variable)
        if isinstance(access, tosa.VariableWrite):
            b.replace_with(access, ml_program.GlobalStore(name, cast_to(b, access.input, variable.tensor_type)))
        else:
            loaded = b.emit(ml_program.GlobalLoad(name, variable.tensor_type))
            b.replace(access, cast_to(b, loaded, access.results[0].type))
    for op in root.find_all(tosa.Variable):
        Rewriter.preceding(op).replace_with(
            op, ml_program.Global(op.sym_name, op.tensor_type, True, op.initial_value, "private")
        )
