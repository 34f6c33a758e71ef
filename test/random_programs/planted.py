"""Measures the tester: plants one bug at a time in pyopt's source, as it is imported, and sees whether it is found."""

import subprocess
import sys
from contextlib import closing
from functools import partial
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path

import click

#: The module, a piece of its text, and what takes its place.
BUGS = {
    "signed-remainder": ("dialects.arith.evaluation", "a - _truncated(a, b) * b", "a % b"),
    "kept-flags": ("dialects.arith.patterns", "for flag in flags if kept[flag]", "for flag in flags"),
    "speculated-division": ("dialects.arith.arithmetic", "divisor is not None and divisor.value != 0", "True"),
    "cse-past-stores": ("transforms.generic.cse", 'effect.kind == "write"', 'effect.kind == "free"'),
    "cse-ignores-flags": (
        "transforms.generic.cse",
        "frozenset(op.properties.items())",
        "frozenset(each for each in op.properties.items() if each[0] != 'overflowFlags')",
    ),
    "constants-join": ("analysis.dataflow.constants", "known.constant == new.constant", "new.constant is not None"),
    "range-of-product": ("support.int_ranges", "_wrapping(operator.mul,", "_wrapping(operator.add,"),
    "switch-default": (
        "dialects.cf.ops",
        "if flag.value in cases else self.default_destination",
        "if flag.value in cases else self.case_destinations[0]",
    ),
    "negated-if": (
        "dialects.scf.branch_patterns",
        "condition, op.else_region, op.then_region",
        "condition, op.then_region, op.else_region",
    ),
    "peeled-empty-loop": ("transforms.scf.peeling", "split if is_in_order(loop) else", "split if True else"),
    "parallel-fusion": (
        "transforms.scf.parallel_fusion",
        "(first.writes or second.writes)",
        "(first.writes and second.writes)",
    ),
    "affine-modulus": (
        "ir.affine.expr",
        "if lhs.known_divisor % modulus == 0:",
        "if modulus % max(lhs.known_divisor, 1) == 0 and lhs.known_divisor > 1:",
    ),
    "unrolled-step": ("transforms.affine.loops", "+ steps * loop.step", "+ steps"),
    "subview-stride": (
        "transforms.memref.fold_aliases",
        "[offset, given.get(dim, 0), stride]",
        "[offset, given.get(dim, 0), 1]",
    ),
    "fused-maps": ("transforms.linalg.fusion", "inverse.compose(op.maps[position])", "op.maps[position]"),
    "in-place-update": (
        "transforms.bufferize.analysis",
        "for first, second in permutations(sets, 2)",
        "for first, second in list(permutations(sets, 2))[:1]",
    ),
    "early-free": ("transforms.buffers.simplification", "claimed.may_hold(value) for", "value in op.memrefs for"),
    "vector-transpose": ("dialects.vector.rewrites.shapes", "return moved == sorted(moved)", "return len(moved) <= 2"),
    "expanded-ceil": (
        "transforms.math.expand",
        'x.compare("ogt", whole).select(one, zero)',
        'x.compare("oge", whole).select(one, zero)',
    ),
    "merged-clamps": ("dialects.tosa.patterns", "inner if inner_low > low else op", "inner if inner_low < low else op"),
}
#: No bug at all. A complaint about it would be counted for every bug.
CONTROL = "nothing"


def source_with(bug):
    module, old, new = BUGS[bug]
    package = Path(find_spec("pyopt").origin).parent
    text = Path(package, *module.split(".")).with_suffix(".py").read_text(encoding="utf-8")
    if text.count(old) != 1:
        raise click.ClickException(f"pyopt.{module} has changed, and '{bug}' needs a new place")
    return text.replace(old, new)


class _Planter:
    """An import hook."""

    def __init__(self, bug):
        self._module, self._text = f"pyopt.{BUGS[bug][0]}", source_with(bug)

    def find_spec(self, name, path, target=None):
        if name != self._module:
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = SourceFileLoader(name, spec.origin)
        spec.loader.get_code = lambda name: compile(self._text, spec.origin, "exec")
        return spec


def _is_found(bug, count):
    if bug != CONTROL:
        sys.meta_path.insert(0, _Planter(bug))
    from .campaign import batches
    from .checks import Worker, same_results

    with closing(Worker()) as worker:
        check = partial(worker, same_results)
        for batch in batches(range(count)):
            if complaint := check(batch.programs, ",".join(batch.passes)):
                click.echo(f"{bug}: found within {batch.programs[-1].seed + 1} programs; {complaint.splitlines()[0]}")
                return True
    click.echo(f"{bug}: missed")
    return False


@click.command(help=__doc__)
@click.argument("bugs", nargs=-1, type=click.Choice([*BUGS, CONTROL]))
@click.option("--count", type=click.IntRange(1), default=1000, help="How many programs each bug gets.")
def main(bugs, count):
    if len(bugs) == 1:
        sys.exit(not _is_found(bugs[0], count))
    # Each needs a process that has not imported pyopt.
    command = [sys.executable, "-m", __spec__.name, f"--count={count}"]
    if subprocess.run([*command, CONTROL]).returncode == 0:
        raise click.ClickException("the tester complains with no bug planted")
    found = [subprocess.run([*command, bug]).returncode == 0 for bug in bugs or BUGS]
    click.echo(f"{sum(found)} of {len(found)} found")


if __name__ == "__main__":
    main()
