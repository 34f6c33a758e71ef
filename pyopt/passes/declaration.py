"""How a pass is declared: one decorator on its function, whose signature and docstring say the rest."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from pyopt.ir.core import Op
from pyopt.passes.options import Option, OptionValue, take_options

#: A pass is a function of the op to transform, with a keyword argument for each option (`-` becomes `_`).
#: It may return counts for its statistics, and fails by raising a `CompileError`.
PassOutcome = Mapping[str, int] | str | None
PassFunction = Callable[..., PassOutcome]
PassT = TypeVar("PassT", bound=PassFunction)
#: Where a pass's input may have an op that depends on its own result.
Cycles = Literal["nowhere", "unreachable", "anywhere"]


class PassInfo(NamedTuple):
    name: str
    function: PassFunction
    #: Its name in IR dumps and timing reports, which is MLIR's where MLIR has the pass.
    title: str
    #: The op that it runs on; empty for any.
    anchor: str = ""
    options: tuple[Option, ...] = ()
    #: The name and description of each count that it returns.
    statistics: Mapping[str, str] = {}
    #: Whether its function only chooses other passes, returning them as text such as `cse,sroa{explain}`.
    is_plan: bool = False
    takes_cycles: Cycles = "nowhere"
    #: The dataclass in which its function takes all options at once, if it does.
    record: Callable[..., Any] | None = None
    #: The option that gives it another title, if one does.
    title_option: str = ""

    @property
    def summary(self) -> str:
        first_line = (self.function.__doc__ or "").strip().partition("\n")[0]
        return first_line.removesuffix(".")

    def run(self, op: Op, options: Mapping[str, OptionValue]) -> PassOutcome:
        arguments = {name.replace("-", "_"): value for name, value in options.items()}
        if self.record:
            return self.function(op, self.record(**arguments))
        return self.function(op, **arguments)


#: The passes whose modules have been imported.
DECLARED: dict[str, PassInfo] = {}


def declare_pass(
    name: str,
    *,
    title: str,
    anchor: str = "",
    statistics: Mapping[str, str] = {},
    is_plan: bool = False,
    takes_cycles: Cycles = "nowhere",
    record: type[Any] | None = None,
    title_option: str = "",
) -> Callable[[PassT], PassT]:
    """Make the decorated function the pass `--name`, as `PassInfo` describes. `table.py` must name its module.

    Its options are its keyword parameters whose default is an `option(...)`, or those of `record`.
    """

    def declare(function: PassT) -> PassT:
        options = take_options(record.__init__ if record else function)
        DECLARED[name] = PassInfo(
            name, function, title, anchor, options, statistics, is_plan, takes_cycles, record, title_option
        )
        return function

    return declare
