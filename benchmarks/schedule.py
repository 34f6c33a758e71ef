"""The layer of docs/schedules.md beside NumPy, on one thread. Every result is checked."""

from pathlib import Path

import numpy as np
from report import best_seconds, print_row, start_table
from threadpoolctl import threadpool_limits

import pyopt

EXAMPLE = Path(__file__).parents[1] / "examples/schedules"
PLAIN_LOOPS = "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops"
SCRIPT = f"transform-preload-library{{transform-library-paths={EXAMPLE / 'schedule.mlir'}}},transform-interpreter"


def share_of_numpy(pipeline, rounds):
    module = pyopt.parse((EXAMPLE / "layer.mlir").read_text())
    pyopt.run_pipeline(module, pipeline)
    layer = pyopt.compile(module, threads=1).layer
    random = np.random.default_rng(0)
    x, w, bias, out = (random.standard_normal(shape, np.float32) for shape in ((384, 512), (512, 512), 512, (384, 512)))
    np.testing.assert_allclose(layer(x, w, bias, out), np.maximum(x @ w + bias, 0), atol=1e-3)

    def in_numpy():
        np.maximum(np.add(np.matmul(x, w, out=out), bias, out=out), 0, out=out)

    with threadpool_limits(1):
        ours, theirs = best_seconds(lambda: layer(x, w, bias, out), in_numpy, rounds=rounds)
    return f"{theirs / ours:.0%}"


start_table("Matmul, bias and ReLU", "Form", "Share of NumPy's speed")
print_row("plain loops", share_of_numpy(PLAIN_LOOPS, 10))
print_row("with the script", share_of_numpy(SCRIPT, 300))
