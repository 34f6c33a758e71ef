import re
import sys
from collections import Counter

import click

from .checks import check


@click.command()
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the first schedule.")
@click.option("--count", type=click.IntRange(1), default=2000, help="How many schedules to try.")
def main(seed: int, count: int) -> None:
    """Check that random schedules keep the results of random Linalg ops. A single one is also printed."""
    failed, applied = 0, Counter()
    for number in range(seed, seed + count):
        try:
            outcome = check(number)
        except BaseException as error:
            error.add_note(f"in the schedule of seed {number}")
            raise
        if count == 1:
            click.echo(
                "\n".join(f"{text}\n{step}" for text, step in zip(outcome.history, [*outcome.steps, ""], strict=True))
            )
        if not outcome.is_right:
            click.echo(f"seed {number}: wrong after {outcome.steps[-1:]}")
        failed += not outcome.is_right
        applied.update(re.findall(r"transform\.(?!cast|any_op|op<)([\w.]+)", step)[0] for step in outcome.steps)
    click.echo(f"{count} schedules, {failed} failed; steps applied: {dict(applied.most_common())}", err=True)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
