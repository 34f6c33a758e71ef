"""Compiles moments.mlir, and compares its result with NumPy's."""

from importlib import import_module
from pathlib import Path

import numpy as np

import pyopt

import_module("grid")
module = pyopt.parse(Path(__file__).with_name("moments.mlir").read_text())
compiled = pyopt.compile(pyopt.run_pipeline(module, "lower-grid"))

samples = np.random.default_rng(0).random((50, 3), dtype=np.float32)
gram = samples.T @ samples
np.testing.assert_allclose(compiled.moments(samples), (gram * gram + gram).sum(axis=1), rtol=1e-5)
print("as NumPy")
