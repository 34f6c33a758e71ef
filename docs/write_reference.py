"""Prints docs/reference.md from the tables of passes and ops: `python docs/write_reference.py > docs/reference.md`."""

import textwrap

from pyopt.ir import registry
from pyopt.passes.catalog import families, flags_of
from pyopt.passes.options import spell_option


def pass_lines(info):
    flags = ", ".join(f"`{flag}`" for flag in flags_of(info))
    yield f"- {flags}{f' (on `{info.anchor}`)' if info.anchor else ''}: {info.summary}."
    for option in info.options:
        default = f" Default: `{spell_option(option.default)}`." if option.default not in ("", ()) else ""
        yield f"  - `{option.name}={option.expected}`: {option.help}.{default}"


def lines():
    yield "# Passes and dialects\n\n`docs/write_reference.py` writes this page."
    for family, passes in families().items():
        yield f"\n## {family}\n"
        for info in passes:
            yield from pass_lines(info)
    yield "\n## Ops"
    for dialect in registry.dialect_names():
        registry.find_dialect(dialect)
        if names := sorted(op.name.removeprefix(f"{dialect}.") for op in registry.ops_of(dialect)):
            yield f"\n### {dialect}\n"
            yield textwrap.fill(", ".join(f"`{name}`" for name in names), 120)


if __name__ == "__main__":
    print("\n".join(lines()))
