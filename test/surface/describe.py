"""Describes pyopt's public surface, a line for each promise. Run as a program, it adds what is new to promised.txt."""

import inspect
import sys
from importlib import import_module
from pathlib import Path

from pyopt.ir import registry
from pyopt.ir.declare.fields import REQUIRED
from pyopt.passes.catalog import find_pass, pass_names
from pyopt.plugin import Op

sys.path.append(str(Path(__file__).parents[1]))
from surface.members import constructor, members

PROMISED = Path(__file__).with_name("promised.txt")

PROGRAMS = ("opt", "run", "translate", "update_checks")
MODULES = ("pyopt", "pyopt.plugin", "pyopt.lit")


def surface():
    lines = [*_flags(), *_passes()]
    for name in MODULES:
        lines += _names(name, import_module(name))
    for dialect in registry.BUILT_IN_DIALECTS:
        lines += _ops(dialect)
    return lines


def _flags():
    for program in PROGRAMS:
        command = import_module(f"pyopt.cli.{program}").command
        for parameter in command.params:
            flags = [flag for flag in (*parameter.opts, *parameter.secondary_opts) if flag.startswith("-")]
            yield from [f"flag {command.name} {flag}" for flag in flags if not parameter.hidden]


def _passes():
    for name in pass_names():
        yield f"pass {name}"
        yield from [f"option {name} {option.name}" for option in find_pass(name).options]


def _names(path, module):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from _names(f"{path}.{name}", value)
            continue
        yield _named(f"{path}.{name}", value)
        if inspect.isclass(value):
            if (signature := constructor(value)) is not None:
                yield _call_of(f"{path}.{name}", signature)
            yield from [_named(f"{path}.{name}.{member}", each) for member, each in members(value).items()]


def _named(path, value):
    return _call_of(path, inspect.signature(value)) if inspect.isroutine(value) else f"name {path}"


def _call_of(path, signature):
    positional, keywords = [], []
    for parameter in signature.parameters.values():
        if parameter.kind is parameter.VAR_POSITIONAL:
            positional.append("...=")
        elif parameter.kind is parameter.VAR_KEYWORD:
            keywords.append("...=")
        else:
            group = keywords if parameter.kind is parameter.KEYWORD_ONLY else positional
            group.append(_parameter(parameter.name, parameter.default is not parameter.empty))
    return _call(path, positional, keywords)


def _ops(dialect):
    module = import_module(f"pyopt.dialects.{dialect}")
    for name in module.__all__:
        op_class = getattr(module, name)
        path = f"{module.__name__}.{name}"
        if not (inspect.isclass(op_class) and issubclass(op_class, Op)):
            yield f"name {path}"
            continue
        fields = op_class.schema.fields.values()
        positional, keywords = [], []
        for field in fields:
            if field.init:
                group = keywords if field.kw_only else positional
                group.append(_parameter(field.python_name, field.default is not REQUIRED))
        yield _call(path, positional, keywords)
        yield " ".join(["fields", path, *[field.python_name for field in fields]])


def _parameter(name, has_default):
    return f"{name}=" if has_default else name


def _call(path, positional, keywords):
    """`x=` may be left out, and what follows `*` is given by keyword."""
    return " ".join(["call", path, *positional, *(["*", *keywords] if keywords else [])])


def promised():
    return PROMISED.read_text("utf-8").splitlines()


def not_yet_promised():
    known = set(promised())
    return [line for line in surface() if line not in known]


if __name__ == "__main__":
    added = not_yet_promised()
    with PROMISED.open("a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in added)
