"""Applies schedule.mlir to layer.mlir, and compares the result with NumPy's."""

from pathlib import Path

import numpy as np

import pyopt

HERE = Path(__file__).parent

module = pyopt.parse((HERE / "layer.mlir").read_text())
library = f"transform-preload-library{{transform-library-paths={HERE / 'schedule.mlir'}}}"
pyopt.run_pipeline(module, f"{library},transform-interpreter")
layer = pyopt.compile(module, threads=1).layer

random = np.random.default_rng(0)
x, w, bias = (random.standard_normal(shape, np.float32) for shape in ((384, 512), (512, 512), 512))
result = layer(x, w, bias, np.empty((384, 512), np.float32))
print("same as NumPy:", np.allclose(result, np.maximum(x @ w + bias, 0), atol=1e-3))
