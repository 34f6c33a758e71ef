"""Ops are prepared on first use, which would hide a mistake in a declaration until then."""

from importlib import import_module
from inspect import signature

import pytest

from pyopt.ir import registry
from pyopt.ir.core import Op
from pyopt.passes.catalog import PASSES
from pyopt.syntax.format.compiler import format_of


@pytest.mark.parametrize("dialect", registry.dialect_names())
def test_every_op_has_a_parser_and_printer(dialect):
    for op_class in registry.ops_of(dialect):
        assert op_class.schema.op_class is op_class
        if op_class.custom_form and (op_class.parse.__func__ is Op.parse.__func__ or op_class.print is Op.print):
            assert format_of(op_class).body.elements, op_class.name
    for module in registry.find_dialect(dialect).rewrites:
        import_module(module)


@pytest.mark.parametrize("name", PASSES)
def test_every_pass_takes_its_options(name):
    info = PASSES[name]
    options = {option.name.replace("-", "_"): option.default for option in info.options}
    assert signature(info.load()).bind(None, **options)
