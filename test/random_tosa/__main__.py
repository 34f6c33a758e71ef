import sys

import click

import pyopt

from .checks import check
from .layers import generate


@click.command()
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the first graph.")
@click.option("--count", type=click.IntRange(1), default=2000, help="How many graphs to try.")
@click.option("--length", type=click.IntRange(1), default=8, help="How many layers each has.")
def main(seed: int, count: int, length: int) -> None:
    """Check that random TOSA graphs give NumPy's results. A single one is also printed."""
    failed = 0
    for number in range(seed, seed + count):
        graph = generate(number, length)
        if count == 1:
            click.echo(graph)
        try:
            faults = check(graph, number)
        except pyopt.CompileError as error:
            faults = [str(error).partition("\n")[0]]
        except BaseException as error:
            error.add_note(f"in the graph of seed {number}")
            raise
        for line in faults:
            click.echo(f"seed {number}: {line}")
        failed += bool(faults)
    click.echo(f"{count} graphs, {failed} failed", err=True)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
