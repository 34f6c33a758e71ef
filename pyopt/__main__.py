"""`python -m pyopt` is the `pyopt` program."""

from pyopt.cli.opt import main

main()
