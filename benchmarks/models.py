"""Exported models beside PyTorch and IREE. Every result is checked against PyTorch's."""

import functools
import itertools
import runpy
import select
import subprocess
import sys
import sysconfig
import tempfile
import time
import timeit
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import psutil
import torch
from iree import runtime as iree
from iree.runtime.flags import parse_flags
from report import best_seconds, print_row, start_table

import pyopt

ROWS = ("speed", "tosa", "compile", "call", "pretrained")
THREADS = (1, 2)
LARGE_MODELS = ("resnet18", "minilm")
# The fastest of IREE's settings that compiles all ten.
IREE_FLAGS = (
    "--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=host "
    "--iree-opt-data-tiling"
)
COMPILE_AND_CHECK = """
import sys, time
text = open(sys.argv[1]).read()
start = time.perf_counter()
import pyopt
main = pyopt.compile(text, fast_math=True, cache=sys.argv[3] or None).main
print(time.perf_counter() - start, flush=True)
import numpy
arrays = numpy.load(sys.argv[2])
results = main(*[arrays[name] for name in arrays if name.startswith("in")])
first = results[0] if isinstance(results, tuple) else results
numpy.testing.assert_allclose(first, arrays["out0"], atol=1e-4 * abs(arrays["out0"]).max())
"""


def check(results, expected):
    results, expected = (each if isinstance(each, tuple) else (each,) for each in (results, expected))
    for actual, wanted in zip(results, expected, strict=True):
        wanted = np.asarray(wanted)
        np.testing.assert_allclose(np.asarray(actual), wanted, rtol=0, atol=1e-4 * np.abs(wanted).max())


def compile_with_iree(source):
    start = time.perf_counter()
    program = Path(sysconfig.get_path("scripts"), "iree-compile")
    subprocess.run([program, source, "-o", source.with_suffix(".vmfb"), *IREE_FLAGS.split()], check=True)
    return time.perf_counter() - start


def iree_call(source, inputs, threads):
    """Its arguments are on its device beforehand, and its results stay there."""
    if not source.with_suffix(".vmfb").exists():
        compile_with_iree(source)
    config = iree.Config("local-sync" if threads == 1 else "local-task")
    code = iree.VmModule.copy_buffer(config.vm_instance, source.with_suffix(".vmfb").read_bytes())
    main, arrays = (
        iree.load_vm_module(code, config)["main"],
        [iree.asdevicearray(config.device, x.numpy()) for x in inputs],
    )
    return lambda: main(*arrays)


def least_times(calls):
    """They take turns. The pause lets one's idle threads stop spinning before the next begins."""
    best = [float("inf")] * len(calls)
    for _ in range(5):
        for number, call in enumerate(calls):
            time.sleep(0.03)
            end = time.perf_counter() + 0.1
            while time.perf_counter() < end:
                best[number] = min(best[number], *best_seconds(call, rounds=2))
    return best


def speed_of(source, model, inputs):
    """pyopt over PyTorch, over IREE, and without fast-math over PyTorch; each for every number of threads."""
    text, expected, ratios = source.read_text(), model(*inputs), []
    for threads in THREADS:
        torch.set_num_threads(threads)
        fast, strict = (pyopt.compile(text, threads=threads, fast_math=is_fast).main for is_fast in (True, False))
        calls = [lambda function=function: function(*inputs) for function in (model, fast, strict)]
        calls.append(iree_call(source, inputs, threads))
        for call in calls:
            check(call(), expected)
        eager, ours, in_order, theirs = least_times(calls)
        ratios.append((ours / eager, ours / theirs, in_order / eager))
    return np.transpose(ratios)


def speed(folder, names, build):
    def show(title, ratios):
        print_row(title, *[", ".join(f"{ratio:.2f}" for ratio in kind) for kind in ratios])

    start_table(
        "Time of a call, on 1 and 2 threads",
        "Model",
        "Over PyTorch's",
        "Over IREE's",
        "Without fast-math, over PyTorch's",
    )
    rows = []
    for name in names:
        rows.append(speed_of(folder / f"{name}.mlir", *build(name)))
        show(f"`{name}`", rows[-1])
    show("**Geometric mean**", np.exp(np.log(rows).mean(0)))
    show("**Greatest**", np.max(rows, 0))


def tosa_speed(folder, names, build):
    start_table("A call of the model as TOSA, over one as Linalg, on 1 and 2 threads", "Model", "Fast-math", "Without")
    for name in names:
        model, inputs = build(name)
        texts, expected = [(folder / f"{each}.mlir").read_text() for each in (f"{name}_tosa", name)], model(*inputs)
        ratios = {True: [], False: []}
        for is_fast, threads in itertools.product(ratios, THREADS):
            mains = [pyopt.compile(text, threads=threads, fast_math=is_fast).main for text in texts]
            calls = [functools.partial(main, *inputs) for main in mains]
            for call in calls:
                check(call(), expected)
            as_tosa, as_linalg = least_times(calls)
            ratios[is_fast].append(f"{as_tosa / as_linalg:.2f}")
        print_row(f"`{name}`", *map(", ".join, ratios.values()))


class Cost(NamedTuple):
    #: Until the code is loaded: from the start of the process, and from just before `import pyopt`.
    whole_seconds: float
    own_seconds: float
    #: The most that the process and its children held at once.
    memory: int


def compile_in_new_process(source, cache=""):
    command = [sys.executable, "-c", COMPILE_AND_CHECK, source, source.with_suffix(".npz"), cache]
    start, process, memory = time.perf_counter(), psutil.Popen(command, stdout=subprocess.PIPE), 0
    while not select.select([process.stdout], [], [], 0.02)[0]:
        with suppress(psutil.Error):
            memory = max(memory, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
    cost = Cost(time.perf_counter() - start, float(process.stdout.readline()), memory)
    assert process.wait() == 0
    return cost


def compiling(folder, names):
    headings = "Seconds", "Over IREE's time", "Memory, over 3 times the file and 300 MB", "From the cache, over without"
    start_table("Compiling, in a new process", "Model", *headings)
    for name in names:
        source, ours, theirs, again = folder / f"{name}.mlir", [], [], []
        with tempfile.TemporaryDirectory() as cache:
            compile_in_new_process(source, cache)
            for _ in range(2):
                ours.append(compile_in_new_process(source))
                theirs.append(compile_with_iree(source))
                again.append(compile_in_new_process(source, cache))
        best, allowed = min(ours), 3 * source.stat().st_size + 300e6
        ratios = best.whole_seconds / min(theirs), best.memory / allowed, min(again).own_seconds / best.own_seconds
        print_row(name, f"{best.whole_seconds:.1f}", *[f"{ratio:.2f}" for ratio in ratios])


TINY = """func.func @tensors(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %a, %b : tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @memrefs(%a: memref<?xf32>, %b: memref<?xf32>) {
  linalg.negf ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  return
}"""


def calling():
    start_table("A call on two arrays of four elements", "Kernel", "Over a NumPy ufunc's time")
    compiled, a, b = pyopt.compile(TINY), np.arange(4, dtype=np.float32), np.ones(4, np.float32)
    check(compiled.tensors(a, b), a + b)
    compiled.memrefs(a, b)
    check(b, -a)
    for title, *functions in (
        ("tensors, with a result", compiled.tensors, np.add),
        ("memrefs", compiled.memrefs, np.negative),
    ):
        timers = [timeit.Timer("f(a, b)", globals={"f": each, "a": a, "b": b}) for each in functions]
        ours, theirs = best_seconds(*[lambda timer=timer: timer.timeit(200) for timer in timers], rounds=500)
        print_row(title, f"{ours / theirs:.1f}")


class Logits(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, ids):
        return self.model(ids, use_cache=False, return_dict=False)[0][:, -1]


def pretrained(folder, to_mlir):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name, source = "distilbert/distilgpt2", folder / "distilgpt2.mlir"
    tokenizer, model = AutoTokenizer.from_pretrained(name), Logits(AutoModelForCausalLM.from_pretrained(name)).eval()
    ids = tokenizer("The Eiffel Tower is the most famous building in the city of", return_tensors="pt").input_ids
    if not source.exists():
        source.write_text(to_mlir(model, [ids]))
    torch.set_num_threads(THREADS[-1])
    main = pyopt.compile(source.read_text(), threads=THREADS[-1], fast_math=True).main
    check(logits := main(ids), expected := model(ids))
    ours, eager = least_times([lambda: main(ids), lambda: model(ids)])
    start_table(f"{name}, on {THREADS[-1]} threads", "Next token", "PyTorch's", "Time over PyTorch's")
    print_row(*[repr(tokenizer.decode(int(each.argmax()))) for each in (logits, expected)], f"{ours / eager:.2f}")


@click.command()
@click.argument("exporter", type=click.Path(exists=True, dir_okay=False))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--model", "names", multiple=True, help="Only this model (default: all ten, and two for compiling).")
@click.option("--row", "rows", multiple=True, type=click.Choice(ROWS), default=ROWS, help="Only this table.")
def main(exporter, folder, names, rows):
    """EXPORTER is the script that defines the models. What it and IREE write is kept in FOLDER for the next time."""
    warnings.simplefilter("ignore")
    # transformers would take kernels.py for the package of that name.
    sys.path.remove(str(Path(__file__).resolve().parent))
    script = runpy.run_path(exporter)
    folder.mkdir(parents=True, exist_ok=True)
    timed = (names or script["MODELS"]) if "speed" in rows else ()
    compiled = (names or LARGE_MODELS) if "compile" in rows else ()
    twinned = [name for name in names or script["MODELS"] if "tosa" in rows and f"{name}_tosa" in script["TOSA_MODELS"]]
    for name in dict.fromkeys([*timed, *compiled, *twinned, *[f"{name}_tosa" for name in twinned]]):
        if not (folder / f"{name}.npz").exists():
            script["export"](name, folder, False)
    parse_flags(f"--task_topology_group_count={THREADS[-1]}")
    torch.set_grad_enabled(False)
    if timed:
        speed(folder, timed, script["build"])
    if twinned:
        tosa_speed(folder, twinned, script["build"])
    if compiled:
        compiling(folder, compiled)
    if "call" in rows:
        calling()
    if "pretrained" in rows:
        pretrained(folder, script["to_mlir"])


if __name__ == "__main__":
    main()
