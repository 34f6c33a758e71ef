"""Runs the gpu dialect on the processor.

`blocks` writes a function that runs one block of a kernel, whose threads `turns` lets wait for each other. `host` has
the pass, and lowers the host's side.
"""
