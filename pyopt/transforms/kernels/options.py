"""The options that describe a processor to the passes that tile for it."""

from pyopt.passes.options import option

VECTOR_BITS = option(256, "The width of the processor's vector registers", minimum=8)
REGISTERS = option(16, "How many vector registers the processor has", minimum=4)
#: In bytes. Buffers start on one.
CACHE_LINE = 64
