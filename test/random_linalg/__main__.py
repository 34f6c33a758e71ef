import sys

import click

from . import networks
from .checks import WAYS, check, check_network
from .generator import generate


@click.command()
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the first program.")
@click.option("--count", type=click.IntRange(1), default=2000, help="How many programs to try.")
@click.option("--way", "ways", type=click.Choice(list(WAYS)), multiple=True, help="Run only in this way.")
@click.option(
    "--networks", "as_networks", is_flag=True, help="Try layers on tensors: on the CPU, or with --way vulkan."
)
def main(seed: int, count: int, ways: tuple[str, ...], as_networks: bool) -> None:
    """Check that random Linalg functions give the same results in every way. A single one is also printed."""
    failed = refused = without_numpy = 0
    for tried, number in enumerate(range(seed, seed + count), 1):
        program = networks.generate(number) if as_networks else generate(number)
        if count == 1:
            click.echo(program)
        try:
            differences, refusal = (
                check_network(program, on_device="vulkan" in ways) if as_networks else check(program, ways or WAYS)
            )
        except BaseException as error:
            error.add_note(f"in the program of seed {number}")
            raise
        for line in [*differences, *[f"refused: {refusal}"] * bool(refusal)]:
            click.echo(f"seed {number}: {line}")
        failed += bool(differences)
        refused += bool(refusal)
        without_numpy += not as_networks and program.after is None
        if tried % 100 == 0 or tried == count:
            click.echo(f"{tried} programs, {failed} failed, {refused} refused, {without_numpy} without NumPy", err=True)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
