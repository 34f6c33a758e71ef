"""`--composite-fixed-point-pass`: repeats a pipeline until it changes nothing."""

from __future__ import annotations

from pyopt.ir.core import Op, types_of
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.passes.declaration import declare_pass
from pyopt.passes.manager import PassManager
from pyopt.passes.options import option
from pyopt.passes.pipeline import Pipeline, parse_steps

_TITLE = "CompositeFixedPointPass"


@declare_pass("composite-fixed-point-pass", title=_TITLE, title_option="name", takes_cycles="anywhere")
def repeat_until_fixed(
    root: Op,
    *,
    name: str = option(_TITLE, "Its name in logs and reports"),
    pipeline: str = option("", "The passes, such as canonicalize,cse"),
    max_iterations: int = option(10, "Most repetitions", minimum=1),
) -> None:
    """Repeat some passes until the IR stays the same."""
    steps = Pipeline.of(root.name, parse_steps(pipeline))
    before = _state_of(root)
    for number in range(max_iterations + 1):
        PassManager().run(steps, root)
        after = _state_of(root)
        if number < max_iterations and before == after:
            return
        before = after
    report(Diagnostic("warning", root.loc, f'Composite pass "{name}"+ didn\'t converge in {max_iterations} iterations'))


def _state_of(root: Op) -> list[object]:
    def of_op(op: Op) -> object:
        arguments = [(each, each.type) for region in op.regions for block in region for each in block.arguments]
        return (
            op,
            op.block,
            op.loc,
            op.operands,
            op.successors,
            op.properties,
            op.attributes,
            types_of(op.results),
            arguments,
        )

    return list(map(of_op, root.walk()))
