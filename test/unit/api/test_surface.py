"""What a release offered keeps working: `test/surface/promised.txt` lists it, and only ever grows."""

import subprocess
import sys
from pathlib import Path

import pytest
from surface.describe import promised


def parameters(words):
    """The positional parameters and the keyword-only ones."""
    star = words.index("*") if "*" in words else len(words)
    return words[:star], words[star + 1 :]


def takes_every_call(new, old):
    (new_positional, new_keywords), (old_positional, old_keywords) = parameters(new), parameters(old)
    new_names, old_names = ([word.rstrip("=") for word in each] for each in (new_positional, old_positional))
    keeps_order = new_names[: len(old_names)] == old_names
    keeps_keywords = {word.rstrip("=") for word in old_keywords} <= {word.rstrip("=") for word in new}
    needs_no_more = all(word.endswith("=") or word in old for word in (*new_positional, *new_keywords))
    return keeps_order and keeps_keywords and needs_no_more


def broken(promises, offered):
    by_subject = {tuple(line.split()[:2]): line.split()[2:] for line in offered}

    def is_kept(promise):
        kind, subject, *old = promise.split()
        new = by_subject.get((kind, subject))
        if kind == "call" and new is not None:
            return takes_every_call(new, old)
        if kind == "fields" and new is not None:
            return set(old) <= set(new)
        return promise in offered

    return [promise for promise in promises if not is_kept(promise)]


@pytest.fixture(scope="module")
def offered():
    # In a process of its own, where no test has registered a pass.
    program = "from surface.describe import surface; print(*surface(), sep='\\n')"
    folder = Path(__file__).parents[2]
    return set(subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True).splitlines())


def test_every_promise_is_kept(offered):
    assert broken(promised(), offered) == []


def test_all_that_is_public_is_promised(offered):
    assert sorted(offered - set(promised())) == [], "if these are meant to stay, run: python test/surface/describe.py"


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("call f a b=", "call f a b= c= * d=", True),
        ("call f a * b=", "call f a= b=", True),
        ("call f a b=", "call f a b", False),
        ("call f a b", "call f b a", False),
        ("call f a", "call f a * b", False),
        ("call f a * b=", "call f a", False),
        ("call f a b=", "call f a * b=", False),
        ("fields F a", "fields F b a", True),
        ("fields F a b", "fields F a", False),
        ("flag pyopt --a", "flag pyopt --b", False),
    ],
)
def test_what_counts_as_a_break(old, new, is_kept):
    assert (broken([old], {new}) == []) == is_kept
