"""What pyopt borrows from the Python process that it runs in, and gives back."""

from __future__ import annotations

import gc
import os
import sys
from _thread import RLock
from collections.abc import Iterator
from contextlib import contextmanager

from pyopt.support import interning
from pyopt.support.limits import MAX_NESTING

# Reading one level of a custom op takes about a dozen Python frames.
_FRAMES = 40 * MAX_NESTING


#: Threads take turns: schemas, formats and interfaces are set up on first use, and the work holds the GIL anyway.
_turn = RLock()
_is_working = False

if sys.platform != "win32":
    # In a child, a turn that another thread had would never end.
    os.register_at_fork(before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release)


@contextmanager
def working() -> Iterator[None]:
    """Surrounds all work on IR. Afterwards the process is as it was, and holds only what the caller does."""
    global _is_working
    with _turn:
        if _is_working:
            yield
            return
        limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
        try:
            _is_working = True
            sys.setrecursionlimit(max(limit, _FRAMES))
            # Each full collection goes over all the IR, which would make the time grow faster than the module.
            gc.disable()
            yield
        finally:
            _is_working = False
            sys.setrecursionlimit(limit)
            interning.release()
            if was_collecting:
                gc.enable()
