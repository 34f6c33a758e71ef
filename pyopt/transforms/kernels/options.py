"""What the kernel passes share: the options that describe a processor, and a mark."""

from pyopt.passes.options import option

VECTOR_BITS = option(256, "The width of the processor's vector registers", minimum=8)
REGISTERS = option(16, "How many vector registers the processor has", minimum=4)
#: In bytes. Buffers start on one.
CACHE_LINE = 64
#: Marks a tiled loop, and then the function that it is outlined to. Its loops need no more unrolling.
KERNEL = "pyopt.kernel"
