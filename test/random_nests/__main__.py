import sys
from collections import Counter

import click

from .checks import PASSES, check
from .generator import generate


@click.command()
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the first function.")
@click.option("--count", type=click.IntRange(1), default=1000, help="How many functions to try.")
@click.option("--pass", "names", type=click.Choice(list(PASSES)), multiple=True, help="Try only this pass.")
@click.option("--show", is_flag=True, help="Print the first function, and do no more.")
def main(seed, count, names, show):
    """Check on random loop nests that no affine pass changes a result."""
    if show:
        click.echo(generate(seed))
        return
    changed, failures = Counter(), 0
    for each in range(seed, seed + count):
        for name, is_changed, problem in check(each, names or PASSES):
            changed[name] += is_changed
            if problem:
                failures += 1
                click.echo(problem)
    for name, times in changed.items():
        click.echo(f"--{name} changed {times} of {count}")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
