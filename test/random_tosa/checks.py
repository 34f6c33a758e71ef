"""Runs a graph, as it is and after passes, and compares its results with NumPy's."""

from random import Random

import numpy as np

import pyopt

PASSES = (
    "canonicalize", "cse", "tosa-infer-shapes", "tosa-optional-decompositions", "tosa-reduce-transposes",
    "tosa-layerwise-constant-fold{aggressive-reduce-constant}", "tosa-make-broadcastable", "tosa-to-arith",
)  # fmt: skip
LOWERINGS = (
    "tosa-optional-decompositions,tosa-to-linalg-named,tosa-to-linalg,tosa-to-scf,tosa-to-tensor,"
    "tosa-to-arith{include-apply-rescale use-32-bit=%s}"
)


def differences(graph, program, **settings):
    results = pyopt.compile(program, **settings).main(*[node.array for node in graph.arguments])
    found = []
    for node, actual in zip(graph.results, results if len(graph.results) > 1 else [results], strict=True):
        tolerance = 1e-5 * (node.element == "f32")
        if actual.shape != node.shape or not np.allclose(actual, node.array, tolerance, tolerance, equal_nan=True):
            found.append(node.name)
    return found


def check(graph, seed):
    """A line for each way that gives a wrong result."""
    random, text = Random(seed), str(graph)
    passes = random.sample(PASSES, random.randint(1, 4))
    # mlir-opt's lowerings take fewer open sizes.
    passes += [LOWERINGS % random.choice(("true", "false"))] * (not graph.vagueness and seed % 2)
    pipeline = f"builtin.module(func.func({','.join(passes)}))"
    ways = {
        "-O3": differences(graph, text, threads=2),
        pipeline: differences(graph, pyopt.run_pipeline(pyopt.parse(text), pipeline), opt_level=0),
    }
    return [f"{way} changes {', '.join(names)}" for way, names in ways.items() if names]
