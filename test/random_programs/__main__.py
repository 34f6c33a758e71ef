import shutil
import sys
from contextlib import closing
from functools import partial

import click

from .campaign import batches, failures_in, reduce
from .checks import MLIR_OPT, Worker, same_results, same_text


@click.command()
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the first program.")
@click.option("--count", type=click.IntRange(1), default=1000, help="How many programs to try.")
@click.option("--text", is_flag=True, help=f"Compare the printed IR with that of {MLIR_OPT}, instead of running it.")
@click.option("--shrink", type=click.IntRange(0), default=5, help="How many failures to shrink and show in full.")
def main(seed: int, count: int, text: bool, shrink: int) -> None:
    """Check on random programs that no pass changes a result."""
    if text and not shutil.which(MLIR_OPT):
        raise click.UsageError(f"--text needs {MLIR_OPT} on the PATH")
    tried = failed = 0
    with closing(Worker()) as worker:
        check = partial(worker, same_text if text else same_results)
        for batch in batches(range(seed, seed + count)):
            for failure in failures_in(batch, check):
                failed += 1
                click.echo(reduce(failure, check) if failed <= shrink else str(failure).partition("\n")[0])
            tried += len(batch.programs)
            if tried % 500 == 0 or tried == count:
                click.echo(f"{tried} programs, {failed} failed", err=True)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
