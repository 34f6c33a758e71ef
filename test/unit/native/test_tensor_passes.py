"""The passes on Linalg and tensors keep what random functions compute."""

import os
import re

import numpy as np
import pytest
from random_linalg.shapes import ShapedProgram

import pyopt

GENERALIZE = "linalg-generalize-named-ops"
PIPELINES = [
    f"{GENERALIZE},linalg-fold-unit-extent-dims",
    f"{GENERALIZE},linalg-fold-unit-extent-dims{{use-rank-reducing-slices}}",
    f"{GENERALIZE},linalg-specialize-generic-ops",
    "linalg-morph-ops{named-to-category},linalg-fold-into-elementwise",
    "linalg-block-pack-matmul{block-factors=2,3,2},canonicalize",
    "linalg-block-pack-matmul{block-factors=2,1,2 mnk-order=1,2,0 "
    "mnk-padded-multiples=0,4,0 lhs-transpose-outer-blocks}",
    f"{GENERALIZE},linalg-inline-scalar-operands",
    "func.func(linalg-detensorize)",
    "func.func(linalg-detensorize{aggressive-mode})",
    "reify-result-shapes,resolve-shaped-type-result-dims",
    "convert-tensor-to-linalg,eliminate-empty-tensors",
    "fold-tensor-subset-ops",
]
PROGRAMS_EACH = int(os.environ.get("PYOPT_TENSOR_PROGRAMS", "25")) // 5


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_results_stay(pipeline):
    """Only programs that the last pass changes count."""
    tried = 0
    for seed in range(100 * PROGRAMS_EACH):
        program = ShapedProgram(seed)
        module = pyopt.run_pipeline(pyopt.parse(program.text), pipeline)
        if outline(module) == outline(pyopt.run_pipeline(pyopt.parse(program.text), baseline(pipeline))):
            continue
        results = program.run(pyopt.compile(module, opt_level=0, threads=1).f)
        for actual, expected in zip(results, program.results, strict=True):
            np.testing.assert_array_equal(actual, expected.array, f"seed {seed}\n{program.text}", strict=True)
        if (tried := tried + 1) == PROGRAMS_EACH:
            return
    pytest.fail("too few programs give it work")


def outline(module):
    return sorted(re.findall(r"(?:linalg|tensor|vector)\.\w+|tensor<", str(module)))


def baseline(pipeline):
    """A pipeline that only folds, as most passes do on the side."""
    return GENERALIZE if pipeline.startswith(GENERALIZE) else "linalg-morph-ops"
