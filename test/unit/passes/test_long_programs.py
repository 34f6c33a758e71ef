"""No pass recurses along a use chain or a row of blocks. `long_programs.py` tries the same at full length."""

import inspect
import sys

import pytest
from long_programs import BLOCKS, CHAINS, PASSES, read, run_pass

from pyopt.support import hosting

SPARE_FRAMES = 300
#: They need an option, a script or a target, or refuse the ops of most dialects.
PARTICULAR = {
    "affine-super-vectorize",
    "convert-linalg-to-std",
    "llvm-target-to-data-layout",
    "transform-interpreter",
    "vector-unroll",
}
#: The passes that refuse a shape, because their target cannot express its types.
REFUSING = {
    "loads": {"convert-memref-to-emitc"},
    "views": {"convert-func-to-emitc", "convert-memref-to-emitc"},
    "tensors": {"convert-func-to-emitc", "convert-std-to-llvm"},
    "vectors": {"convert-func-to-emitc"},
    "pointers": {"convert-func-to-emitc"},
}


@pytest.mark.parametrize("shape", CHAINS | BLOCKS)
def test_every_pass_keeps_the_stack_shallow(shape, monkeypatch):
    module, usual_limit = read(shape, SPARE_FRAMES + 50), sys.getrecursionlimit()
    monkeypatch.setattr(hosting, "_FRAMES", 0)
    sys.setrecursionlimit(len(inspect.stack(0)) + SPARE_FRAMES)
    # A row of early exits becomes a nest of conditions.
    passes = [name for name in PASSES if (name, shape) != ("lift-cf-to-scf", "branches")]
    try:
        refusing = {name for name in passes if run_pass(name, module.clone())}
    finally:
        sys.setrecursionlimit(usual_limit)
    assert refusing - PARTICULAR == REFUSING.get(shape, set())
