"""Printed IR reads back as itself, and numbers keep their bits on the way."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyopt.ir.attributes import FloatAttr, IntegerAttr
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.locations import Source
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import FloatType
from pyopt.support.text import from_bytes, quote
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import PrintOptions, print_file
from pyopt.upgrade import read

FLOATS = (
    "f16 bf16 tf32 f32 f64 f80 f128 f4E2M1FN f6E2M3FN f6E3M2FN "
    "f8E3M4 f8E4M3 f8E4M3FN f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 f8E5M2FNUZ f8E8M0FNU"
).split()
FORMS = {"custom": PrintOptions(), "generic": PrintOptions(generic=True, locations=True)}


def parser(text):
    return Parser(Source(text, "<test>"))


def spelled(template, *parts):
    return st.builds(template.format, *parts)


def listed(items):
    return st.lists(items, max_size=3).map(", ".join)


strings = st.binary(max_size=6).map(from_bytes).map(quote)
integer_types = spelled("{}i{}", st.sampled_from(["", "s", "u"]), st.integers(1, 200))
scalars = integer_types | st.sampled_from([*FLOATS, "index"])
shapes = st.lists(st.sampled_from(["0x", "1x", "7x", "?x"]), max_size=3).map("".join)
types = st.recursive(
    scalars | spelled("{}<{}{}>", st.sampled_from(["tensor", "memref"]), shapes | st.just("*x"), scalars),
    lambda inner: spelled("tuple<{}>", listed(inner)) | spelled("({}) -> ({})", listed(inner), listed(inner)),
    max_leaves=4,
)
expressions = st.recursive(
    st.sampled_from(["i", "j", "n", "0", "-3"]),
    lambda inner: (
        spelled("({} {} {})", inner, st.sampled_from("+-"), inner)
        | spelled("({} {} {})", inner, st.sampled_from(["*", "floordiv", "ceildiv", "mod"]), st.integers(1, 4))
    ),
    max_leaves=3,
)
attributes = st.recursive(
    st.one_of(
        types,
        strings,
        st.sampled_from(["unit", "true", "@a::@b", "array<i8: 1, -2>", "distinct[0]<unit>"]),
        st.integers(-(2**63), 2**63 - 1).map(str),
        spelled("0x{:X} : f64", st.integers(0, 2**64 - 1)),
        spelled("affine_map<(i, j)[n] -> ({})>", listed(expressions)),
        spelled("loc({}:1:2)", strings),
    ),
    lambda inner: spelled("[{}]", listed(inner)) | spelled("{{a = {}, b = {}}}", inner, inner),
    max_leaves=5,
)
functions = spelled(
    """func.func @f(%c: i1, %x: {0} {{my.note = {1}}}) -> ({0}) {{
      %y = scf.if %c -> ({0}) {{
        %z = "my.op"(%x) {{value = {2}}} : ({0}) -> ({0}) loc({3})
        scf.yield %z : {0}
      }} else {{
        scf.yield %x : {0}
      }}
      cf.br ^end(%y : {0})
    ^end(%r: {0}):
      return %r : {0}
    }}""",
    types,
    attributes,
    attributes,
    strings,
)


@pytest.mark.parametrize("form", FORMS)
@given(text=functions)
def test_printing_is_stable(form, text):
    def printed(text):
        return print_file(read(Source(text, "<test>"), allow_unregistered=True, strict=True).root, FORMS[form])

    first = printed(text)
    assert printed(first) == first


@given(scalars, st.data())
def test_numbers_keep_their_bits(name, data):
    type = parser(name).type()
    numbers = data.draw(st.lists(st.integers(0, 2**type.bits - 1), min_size=1, max_size=4))
    if name == "f80":
        # Without its integer bit, a pattern with an exponent is no number of this format.
        numbers = [bits | 1 << 63 if bits >> 64 & 0x7FFF else bits & ~(1 << 63) for bits in numbers]
    scalar = (FloatAttr if isinstance(type, FloatType) else IntegerAttr)(numbers[0], type)
    # The longer list is printed in hex.
    lists = [DenseElementsAttr.of_numbers(TensorType((len(each),), type), each) for each in (numbers, numbers * 101)]
    for attribute in (scalar, *lists):
        assert parser(str(attribute)).attribute() is attribute
