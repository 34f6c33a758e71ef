"""Timing and tables for the benchmarks."""

import time


def best_seconds(*functions, rounds=7):
    """The least time of each function. They take turns, so that a busy moment hurts all alike."""
    best = [float("inf")] * len(functions)
    for _ in range(rounds):
        for index, function in enumerate(functions):
            start = time.perf_counter()
            function()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def start_table(title, *headings):
    print(f"\n### {title}\n")
    print_row(*headings)
    print_row(*["---"] * len(headings))


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
