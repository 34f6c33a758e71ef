"""Runs parallel loops on POSIX threads, in two steps.

`outlining` moves a loop into a worker function that takes a range of its iterations; calling it for the whole
range is still right. Once that is in the LLVM dialect, where any operand can be put into memory, `dispatch`
turns the call into one for each thread.
"""

#: Marks a worker. Its value is the most threads to use, or 0 for one on each processor.
WORKER_ATTRIBUTE = "pyopt.threads"
#: Handing work to a thread takes about as long as this many ops do.
WORK_PER_THREAD = 40_000
#: The function that runs a worker on threads.
FORK_JOIN = "pyopt.fork_join"


def system_of(triple: str) -> str:
    """The file in `processors/` that counts them for this target."""
    return "linux" if "linux" in triple else "apple" if "apple" in triple else "unknown"
