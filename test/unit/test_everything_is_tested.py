"""Each op, pass and pass option is named in a lit test."""

import re
from pathlib import Path

import pytest

from pyopt.ir import registry
from pyopt.passes.catalog import families, flags_of

TESTS = Path(__file__).parents[1]
#: A line that only checks output, or explains, gives pyopt nothing to read.
COMMENT = re.compile(r"^\s*// (?!RUN:|DEFINE:|REDEFINE:).*", re.MULTILINE)


def words_in(path):
    text = COMMENT.sub("", path.read_text(encoding="utf-8"))
    return set(re.findall(r"[\w.]+", text)) | {word.lstrip("-") for word in re.findall(r"[\w-]+", text)}


def untested_ops(names, files):
    return sorted(set(names).difference(*files))


def untested_uses(passes, files):
    """An option counts only in a file that names its pass."""
    missing = []
    for info in passes:
        names = {flag.removeprefix("--") for flag in flags_of(info)}
        own = [words for words in files if names & words]
        missing += [] if own else [info.name]
        missing += [f"{info.name}={each.name}" for each in info.options if not any(each.name in words for words in own)]
    return missing


@pytest.fixture(scope="module")
def files():
    return [words_in(path) for path in TESTS.rglob("*") if path.suffix in (".mlir", ".test")]


@pytest.mark.parametrize("dialect", registry.BUILT_IN_DIALECTS)
def test_each_op_is_named(dialect, files):
    assert untested_ops([op.name for op in registry.ops_of(dialect)], files) == []


def test_each_pass_and_option_is_named(files):
    assert untested_uses([info for family in families().values() for info in family], files) == []
