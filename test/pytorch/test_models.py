"""What torch-mlir exports gives PyTorch's values. `.ci/models` runs this, in an environment that has both."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention as attention
from torch_mlir import fx

import pyopt

ROOT = Path(__file__).resolve().parents[2]
#: Each `.mlir` file there has an `.npz` file with its inputs and outputs.
EXPORTED = sorted(Path(os.environ["PYOPT_MODELS"]).glob("*.mlir"))
assert EXPORTED


def assert_close(results, expected):
    for actual, wanted in zip(results if isinstance(results, tuple) else [results], expected, strict=True):
        np.testing.assert_allclose(actual, wanted, rtol=0, atol=1e-5 * float(abs(wanted).max()))


@pytest.mark.parametrize(
    "settings",
    [{"opt_level": 0, "threads": 1}, {"threads": 1}, {"threads": 2, "fast_math": True}, {"target": "vulkan"}],
    ids=str,
)
@pytest.mark.parametrize("path", EXPORTED, ids=lambda path: path.stem)
def test_exported_model(path, settings):
    main, arrays = pyopt.compile(path.read_text(), **settings).main, np.load(path.with_suffix(".npz"))
    inputs, outputs = ([arrays[name] for name in arrays if name.startswith(kind)] for kind in ("in", "out"))
    assert_close(main(*inputs), outputs)
    if path.stem.endswith("_dyn"):
        assert_close(main(*[each[1:] for each in inputs]), [each[1:] for each in outputs])


@pytest.mark.parametrize(
    "function",
    [
        lambda x, i: x.cumsum(1),
        lambda x, i: x.sort(1, descending=True),
        lambda x, i: x.topk(3),
        lambda x, i: x.kthvalue(4),
        lambda x, i: x.scatter_add(1, i, x),
        lambda x, i: x.index_put((i[0, :9],), x[:9], accumulate=True),
        lambda x, i: attention(x[None, None], x[None, None], x[None, None], is_causal=True),
        lambda x, i: attention(x[None, None], x[None, None], x[None, None], (i[:, :40] > 9)[None, None]),
    ],
)
def test_tm_tensor(function):
    class Model(torch.nn.Module):
        def forward(self, x, i):
            return function(x, i)

    torch.manual_seed(0)
    inputs = torch.randn(40, 50), torch.randint(40, (40, 50))
    text = str(fx.export_and_import(Model(), *inputs, output_type="linalg-on-tensors", decomposition_table={}))
    assert "tm_tensor." in text
    assert str(pyopt.parse(text)).strip() == text.strip()
    expected = function(*inputs)
    assert_close(pyopt.compile(text).main(*inputs), expected if isinstance(expected, tuple) else [expected])


@pytest.mark.parametrize(("element", "dtype"), [("f32", torch.float32), ("f16", torch.half), ("bf16", torch.bfloat16)])
def test_tensors_are_not_copied(element, dtype):
    type = f"memref<?x?x{element}, strided<[?, ?]>>"
    negate = pyopt.compile(f"func.func @f(%x: {type}) {{ linalg.negf ins(%x : {type}) outs(%x : {type})  return }}").f
    x = torch.arange(6, dtype=dtype).reshape(2, 3)
    negate(x.T[1:])
    assert x.tolist() == [[0, -1, -2], [3, -4, -5]]
    with pytest.raises(ValueError, match="detach"):
        negate(x.requires_grad_())


def test_the_manual(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/models.md").read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
