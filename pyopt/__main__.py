"""Starts the `pyopt` program, also as `python -m pyopt`."""

import gc

from pyopt.support.deferring import defer_package


def main() -> None:
    # Before the imports, which are most of a small run, and make no garbage.
    gc.disable()
    # With cached tables only Lark's parser is needed, and the rest would add a tenth.
    defer_package("lark")
    from pyopt.cli import opt

    opt.main()


if __name__ == "__main__":
    main()
