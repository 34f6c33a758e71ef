"""Ops are prepared on first use, which would hide a mistake in a declaration until then."""

from importlib import import_module
from inspect import signature
from pkgutil import walk_packages

import pytest

import pyopt
from pyopt.ir import registry
from pyopt.ir.core import Op
from pyopt.passes.catalog import find_pass, pass_names
from pyopt.passes.declaration import DECLARED
from pyopt.syntax.format.compiler import format_of


@pytest.mark.parametrize("dialect", registry.dialect_names())
def test_every_op_has_a_parser_and_printer(dialect):
    for op_class in registry.ops_of(dialect):
        assert op_class.schema.op_class is op_class
        if op_class.custom_form and (op_class.parse.__func__ is Op.parse.__func__ or op_class.print is Op.print):
            assert format_of(op_class).body.elements, op_class.name
    for module in registry.find_dialect(dialect).rewrites:
        import_module(module)


@pytest.mark.parametrize("name", pass_names())
def test_every_pass_is_described(name):
    info = find_pass(name)
    assert info.summary
    assert all(option.help for option in info.options)


def test_the_table_names_every_declared_pass():
    for module in walk_packages(pyopt.__path__, "pyopt."):
        import_module(module.name)
    assert set(DECLARED) <= set(pass_names())


def test_a_caller_in_python_gets_the_plain_defaults():
    assert signature(find_pass("canonicalize").function).parameters["max_iterations"].default == 10
    assert find_pass("one-shot-bufferize").record().buffer_alignment == 64
