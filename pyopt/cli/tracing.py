"""Installs the handlers of actions that the flags ask for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import click

from pyopt.cli.files import write_text
from pyopt.cli.flags import listed
from pyopt.cli.opt_options import Options
from pyopt.rewrite.actions import Action, ActionHandler, action_handler
from pyopt.support.text import to_bytes
from pyopt.tools.tracing import ActionLog, ActionProfile, DebugCounters


@contextmanager
def observing_actions(options: Options) -> Iterator[None]:
    """The log and the profile, which cover all chunks."""
    with ExitStack() as stack:
        if options.log_actions_to:
            log = stack.enter_context(click.open_file(options.log_actions_to, "wb"))

            def write(text: str) -> None:
                # At once, since the log is of most use when a pass does not end.
                log.write(to_bytes(text))
                log.flush()

            stack.enter_context(_handling(ActionLog(write, listed(options.log_mlir_actions_filter), options.printing)))
        if path := options.profile_actions_to:
            profile = ActionProfile()
            stack.callback(lambda: write_text(path, str(profile)))
            stack.enter_context(_handling(profile))
        sys.stderr.write("ExecutionContext registered on the context\n")
        yield


@contextmanager
def counting_actions(options: Options) -> Iterator[None]:
    """The debug counters, which start anew in each chunk."""
    counters = DebugCounters(listed(options.mlir_debug_counter))
    if options.mlir_print_debug_counter:
        sys.stderr.write(str(counters))
    try:
        with _handling(counters):
            yield
    finally:
        if options.mlir_print_debug_counter:
            sys.stderr.write(str(counters))


@contextmanager
def _handling(handler: ActionHandler) -> Iterator[None]:
    """The handlers from before see the actions that `handler` lets run."""
    inner = action_handler.get()

    def handle(action: Action, work: Callable[[], None]) -> None:
        handler(action, partial(inner, action, work) if inner else work)

    earlier = action_handler.set(handle)
    try:
        yield
    finally:
        action_handler.reset(earlier)
