"""`--buffer-deallocation-pipeline`: frees every buffer of a bufferized program."""

from __future__ import annotations

from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option, spell_option


@declare_pass("buffer-deallocation-pipeline", title="BufferDeallocationPipeline", is_plan=True)
def plan_deallocation(
    root: Op,
    *,
    private_function_dynamic_ownership: bool = option(False, "Let private functions return buffers without a copy"),
) -> str:
    """Add a memref.dealloc for every allocation."""
    ownership = f"private-function-dynamic-ownership={spell_option(private_function_dynamic_ownership)}"
    steps = (
        "expand-realloc{emit-deallocs=false}",
        "canonicalize",
        f"ownership-based-buffer-deallocation{{{ownership}}}",
        "canonicalize",
        "buffer-deallocation-simplification",
        "bufferization-lower-deallocations",
        "cse",
        "canonicalize",
    )
    return ",".join(steps)
