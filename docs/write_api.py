"""Prints docs/api.md from the public names' signatures and docstrings: `python docs/write_api.py > docs/api.md`."""

import inspect
import sys
import textwrap
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "test"))
from surface.describe import MODULES
from surface.members import constructor, members

HEAD = """# The Python API

Every name here keeps working in later releases. So do the op classes of `pyopt.dialects`, with their constructors and
fields; they are named after their mnemonics, as `arith.AddI`, `scf.For` and `memref.SubView` are. All else in the
package is internal, also where a docstring mentions it. `docs/write_api.py` writes this page."""

#: The public names that cannot have a docstring of their own.
VALUES = {
    "Constants": "What a fold is told: for each operand its constant attribute, or None.",
    "DYNAMIC": "The size that is written `?`.",
    "Folded": "What a fold returns.",
    "SHAPE": "The notation `2x?x`, for a parameter `Annotated[tuple[int, ...], SHAPE]`.",
    "canonical": "The `PatternSet` that `--canonicalize` applies.",
    "retyping": "The `PatternSet` that gives converted types to the functions, calls, branches and loops of func, "
    "cf and scf.",
}


class Verbatim(str):
    __repr__ = str.__str__


def spelled(signature):
    """Without `self`, with annotations as they were written, and with `...` for a default that is no literal."""

    def annotation(value):
        return Verbatim(value) if isinstance(value, str) else signature.empty

    def default(value):
        return value if isinstance(value, int | str | tuple | type | None) else Verbatim("...")

    parameters = [
        parameter.replace(annotation=annotation(parameter.annotation), default=default(parameter.default))
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters, return_annotation=annotation(signature.return_annotation)))


def field_type(cls, name):
    annotation = next(filter(None, [inspect.get_annotations(base).get(name) for base in cls.__mro__]), None)
    return f": {annotation}" if isinstance(annotation, str) else ""


def member_line(cls, name, member):
    if isinstance(member, property):
        title, text = f"{name}: {member.fget.__annotations__['return']}", inspect.getdoc(member)
    elif inspect.isroutine(member):
        title, text = name + spelled(inspect.signature(member)), inspect.getdoc(member)
    else:
        title, text = name + field_type(cls, name), None
    return f"- `{title}`" + (": " + " ".join(text.split()) if text else "")


def entry(name, value, public):
    if name in VALUES:
        yield f"### `{name}`\n\n{VALUES[name]}"
    elif inspect.ismodule(value):
        yield f"### `{name}`\n\n{inspect.getdoc(value)}"
        yield textwrap.fill(", ".join(f"`{each}`" for each in value.__all__), 120)
    elif inspect.isclass(value):
        signature = constructor(value)
        yield f"### `{name}{'' if signature is None else spelled(signature)}`\n\n{inspect.getdoc(value)}"
        if base := next((base for base in value.__mro__[1:] if base.__name__ in public), None):
            yield f"A kind of `{base.__name__}`."
        if listed := members(value):
            yield "\n".join(member_line(value, *member) for member in listed.items())
    else:
        yield f"### `{name}`\n\n`{name}{spelled(inspect.signature(value))}`\n\n{inspect.getdoc(value)}"


def paragraphs():
    yield HEAD
    for path in MODULES:
        module = import_module(path)
        yield f"## `{path}`"
        for name in sorted(module.__all__, key=str.lower):
            yield from entry(name, getattr(module, name), module.__all__)


if __name__ == "__main__":
    print("\n\n".join(paragraphs()))
