"""Pairs programs with pipelines, and reduces each failure to one small program and the passes that matter."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from .generator import THEMES, generate
from .program import Program
from .shrinking import shrink

Checker = Callable[[Sequence[Program], str], str | None]

#: Programs that share a module and a pipeline, which spreads the cost of starting the compiler.
BATCH_SIZE = 5

#: Each pass, with a theme that gives it work; None stands for any.
PASSES = {
    "canonicalize": None,
    "canonicalize{top-down=false region-simplify=aggressive}": None,
    "cse": None,
    "sccp": None,
    "inline": "calls",
    "symbol-dce": "calls",
    "loop-invariant-code-motion": None,
    "affine-loop-fusion{maximal}": "affine",
    "affine-loop-tile{tile-size=2}": "affine",
    "affine-loop-normalize": "affine",
    "affine-loop-invariant-code-motion": "affine",
    "affine-loop-coalescing": "scf",
    "affine-scalrep": "affine",
    "affine-parallelize{parallel-reductions}": "affine",
    "affine-raise-from-memref": "memref",
    "affine-simplify-structures": "affine",
    "affine-simplify-min-max": "affine",
    "affine-expand-index-ops": "affine",
    "affine-expand-index-ops-as-affine": "affine",
    "arith-expand": None,
    "int-range-optimizations": None,
    "arith-unsigned-when-equivalent": None,
    "arith-int-range-narrowing{int-bitwidths-supported=1,4,8,16,32}": "arith",
    "math-uplift-to-fma": "math",
    "math-sincos-fusion": "math",
    "convert-math-to-funcs{convert-ctlz}": "math",
    "remove-dead-values": "calls",
    "duplicate-function-elimination": "calls",
    "control-flow-sink": None,
    "canonicalize,lift-cf-to-scf": "cf",
    "scf-for-to-while": "scf",
    "scf-for-loop-peeling": "scf",
    "scf-for-loop-peeling{peel-front}": "scf",
    "scf-for-loop-canonicalization": "scf",
    "scf-for-loop-range-folding": "scf",
    "scf-for-loop-specialization": "scf",
    "scf-parallel-loop-specialization": "memref",
    "loop-invariant-subset-hoisting": "tensors",
    "flatten-memref": "memref",
    "bubble-down-memory-space-casts": "memref",
    "generate-runtime-verification": "memref",
    "composite-fixed-point-pass{pipeline=cse}": None,
    "topological-sort": None,
    "llvm-legalize-for-export": "cf",
    "mem2reg": "memref",
    "sroa": "memref",
    "fold-memref-alias-ops": "memref",
    "expand-strided-metadata": "memref",
    "scf-forall-to-for": "memref",
    "scf-forall-to-parallel": "memref",
    "scf-parallel-loop-fusion": "memref",
    "scf-parallel-loop-tiling{parallel-loop-tile-sizes=3}": "memref",
    "func.func(affine-loop-unroll)": "affine",
    "func.func(affine-loop-unroll{unroll-factor=-1})": "affine",
    "lower-affine": "affine",
    "linalg-generalize-named-ops": "linalg",
    "convert-linalg-to-loops": "linalg",
    "convert-linalg-to-parallel-loops": "linalg",
    "linalg-fuse-elementwise-ops": "tensors",
    "linalg-fold-unit-extent-dims": "tensors",
    "linalg-specialize-generic-ops": "linalg",
    "linalg-inline-scalar-operands": "tensors",
    "fold-tensor-subset-ops": "tensors",
    "resolve-shaped-type-result-dims": "tensors",
    "eliminate-empty-tensors": "tensors",
    "func.func(buffer-hoisting,buffer-loop-hoisting)": "memref",
    "func.func(promote-buffers-to-stack)": "memref",
    "func.func(optimize-allocation-liveness)": "memref",
    "lower-affine,buffer-deallocation-pipeline": "memref",
    "scf-parallel-for-to-nested-fors": "memref",
    "affine-loop-unroll-jam{unroll-jam-factor=2}": "affine",
    "affine-data-copy-generate{generate-dma=false fast-mem-space=0}": "affine",
    "affine-schedule-nests": "affine",
    "convert-elementwise-to-linalg,one-shot-bufferize{allow-unknown-ops allow-return-allocs-from-loops}": "tensors",
    "one-shot-bufferize{allow-unknown-ops analysis-heuristic=top-down allow-return-allocs-from-loops}": "tensors",
    "convert-tensor-to-linalg": "tensors",
    "convert-elementwise-to-linalg": "tensors",
    "linalg-fold-into-elementwise": "tensors",
    "linalg-block-pack-matmul{block-factors=2,2,2}": "tensors",
    "linalg-morph-ops{named-to-category}": "tensors",
    "func.func(tosa-reduce-transposes)": "models",
    "func.func(tosa-layerwise-constant-fold)": "models",
    "func.func(tosa-infer-shapes)": "models",
    "convert-vector-to-scf": "vector",
    "convert-vector-to-scf{full-unroll}": "vector",
    "func.func(lower-vector-multi-reduction{lowering-strategy=inner-reduction})": "vector",
    "lower-vector-to-from-elements-to-shuffle-tree": "vector",
    "convert-vector-to-llvm{vector-contract-lowering=outerproduct vector-transpose-lowering=shuffle1d}": "vector",
    "math-expand-ops": "math",
    "convert-complex-to-standard": "math",
    "convert-index-to-llvm": "math",
    "lower-affine,convert-arith-to-llvm": "llvm",
    "sroa,mem2reg": "llvm",
}
#: A theme with many passes gets a second turn.
_TURNS = [*THEMES, "scf", "affine", "memref", "tensors"]


class Batch(NamedTuple):
    programs: list[Program]
    passes: list[str]


class Failure(NamedTuple):
    program: Program
    passes: list[str]
    complaint: str

    def __str__(self) -> str:
        """An input for pyopt."""
        header = f"seed {self.program.seed}, pipeline {','.join(self.passes)}: {self.complaint}"
        return "".join(f"// {line}\n" for line in header.splitlines()) + str(self.program)


def _chance_of(name: str) -> float:
    """One that lowers leaves no work for many of those after it."""
    if name.startswith("convert-") or name == "lower-affine":
        return 0.2
    return 0.5 if PASSES[name] or name == "canonicalize" else 0.3


def _pipeline(random: Random, themes: Sequence[str]) -> list[str]:
    passes = [name for name, theme in PASSES.items() if theme in (None, *themes) and random.random() < _chance_of(name)]
    # A module is bufferized once. Deallocation refuses loops that are made of branches, and buffers that are freed.
    refused = [name for name in passes if "one-shot-bufferize" in name][1:]
    if "cf" in themes or any("data-copy" in name for name in passes):
        refused += [name for name in passes if "deallocation" in name]
    passes = [name for name in passes if name not in refused]
    passes = random.sample(passes, len(passes))
    # Its analysis refuses the tensors that a partial bufferization leaves.
    if "eliminate-empty-tensors" in passes:
        passes.sort(key=lambda name: "one-shot-bufferize" in name)
    return passes or ["canonicalize"]


def batches(seeds: range) -> Iterator[Batch]:
    """A seed always gets the same program and pipeline. The themes take turns, and half the batches mix in another."""
    for number in range(seeds.start // BATCH_SIZE, -(-seeds.stop // BATCH_SIZE)):
        random = Random(f"batch {number}")
        themes = [_TURNS[number % len(_TURNS)], *random.sample(list(THEMES), random.randrange(2))]
        themes = sorted(dict.fromkeys(themes), key=lambda theme: THEMES[theme].size)
        passes = _pipeline(random, themes)
        own_seeds = range(number * BATCH_SIZE, (number + 1) * BATCH_SIZE)
        yield Batch([generate(seed, tuple(themes)) for seed in own_seeds if seed in seeds], passes)


def failures_in(batch: Batch, check: Checker) -> Iterator[Failure]:
    pipeline = ",".join(batch.passes)
    if complaint := check(batch.programs, pipeline):
        alone = [(program, check([program], pipeline)) for program in batch.programs]
        found = [Failure(program, batch.passes, own) for program, own in alone if own]
        yield from found or [Failure(batch.programs[0], batch.passes, f"only with the rest of its batch, {complaint}")]


def reduce(failure: Failure, check: Checker) -> Failure:
    kind = failure.complaint.partition("\n")[0]

    def fails(program: Program, passes: list[str]) -> bool:
        return (check([program], ",".join(passes)) or "").startswith(kind)

    passes = failure.passes
    for position in reversed(range(len(passes))):
        if (fewer := passes[:position] + passes[position + 1 :]) and fails(failure.program, fewer):
            passes = fewer
    program = shrink(failure.program, lambda candidate: fails(candidate, passes))
    return Failure(program, passes, check([program], ",".join(passes)) or failure.complaint)
