"""Starts the `pyopt` program, also as `python -m pyopt`."""

import gc


def main() -> None:
    # Before the imports, which are most of a small run, and make no garbage.
    gc.disable()
    from pyopt.cli import opt

    opt.main()


if __name__ == "__main__":
    main()
