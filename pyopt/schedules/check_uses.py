"""`--transform-dialect-check-uses`: finds, without running a script, handles that are used after they are consumed."""

from __future__ import annotations

from pyopt.dialects.transform import control
from pyopt.dialects.transform.base import Step
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.passes.declaration import declare_pass


@declare_pass("transform-dialect-check-uses", title="CheckUsesPass")
def check_uses(root: Op) -> None:
    """Warn of handles that may be used after they are consumed."""
    for step in root.find_all(Step):
        for position, handle in enumerate(step.operands):
            if consumers := [each for each, _ in control.consumers_of(handle) if _may_precede(each, step, handle)]:
                warning = Diagnostic("warning", step.loc, f"operand #{position} may be used after free")
                warning.note("allocated here", handle.loc)
                for consumer in reversed(consumers):
                    warning.note("freed here", consumer.loc)
                report(warning)


def _may_precede(consumer: Op, user: Op, handle: Value) -> bool:
    """Whether `consumer` may run between the definition of `handle` and `user`."""
    for place in (user, *user.ancestors()):
        if (block := place.block) is None:
            break
        other = block.ancestor_of(consumer)
        if other and other is not place and other.is_before(place):
            return True
        if block is handle.block:
            break
        # An earlier iteration has run all of its body.
        if other and isinstance(block.parent, control.Foreach):
            return True
    return False
