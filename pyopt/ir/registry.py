"""Finds ops, types, attributes and dialects by name, importing a dialect's module on first use."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pyopt.ir.core import Op
    from pyopt.ir.dialect import Dialect, DialectValue

ClassT = TypeVar("ClassT", bound=type)

#: The dialects of MLIR 22. Types and attributes of those that pyopt lacks come back verbatim.
MLIR_DIALECTS = frozenset(
    "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf complex dlti emitc func gpu "
    "index irdl linalg llvm math memref ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl scf shape shard "
    "smt sparse_tensor spirv tensor tosa transform ub vector wasmssa x86vector xegpu xevm".split()
)

# Each package in `pyopt.dialects` is the dialect of its name.
_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "dialects")
_modules = {
    name: f"pyopt.dialects.{name}"
    for name in os.listdir(_FOLDER)
    if os.path.isfile(os.path.join(_FOLDER, name, "__init__.py"))
}
BUILT_IN_DIALECTS = tuple(sorted(_modules))
_dialects: dict[str, Dialect] = {}
_ops: dict[str, type[Op]] = {}
_values: dict[str, type[DialectValue]] = {}


def register_dialect(dialect: Dialect) -> None:
    _dialects[dialect.name] = dialect


def register_op(op_class: type[Op]) -> None:
    _claim(_ops, op_class.name, op_class)


def register_value(value_class: type[DialectValue]) -> None:
    _claim(_values, value_class.sigil + value_class.name, value_class)


def _claim(table: dict[str, ClassT], name: str, claimant: ClassT) -> None:
    owner = table.setdefault(name, claimant)
    if owner is not claimant:
        raise ValueError(f"'{name}' is declared twice: by class {owner.__name__}, then by class {claimant.__name__}")


def dialect_names() -> list[str]:
    return sorted(_modules.keys() | _dialects.keys())


def find_dialect(name: str) -> Dialect | None:
    if name not in _dialects and name in _modules:
        import_module(_modules[name])
    return _dialects.get(name)


def is_lacking(dialect: str) -> bool:
    """Whether MLIR has such a dialect, and pyopt does not."""
    return dialect in MLIR_DIALECTS and find_dialect(dialect) is None


def find_op(name: str) -> type[Op] | None:
    """The class of the op with a name such as `arith.addi`."""
    if name not in _ops:
        find_dialect(name.partition(".")[0])
    return _ops.get(name)


def find_value(name: str) -> type[DialectValue] | None:
    """The class of a type or attribute, named with its `!` or `#`."""
    if name not in _values:
        find_dialect(name[1:].partition(".")[0])
    return _values.get(name)


def declared_classes() -> list[type]:
    """The ops, types and attributes of the dialects loaded so far."""
    return [*_ops.values(), *_values.values()]


def ops_of(dialect: str) -> list[type[Op]]:
    find_dialect(dialect)
    return [op_class for name, op_class in _ops.items() if name.partition(".")[0] == dialect]


def op_text(op: Op, *, generic: bool = False) -> str:
    """The text of an op, from the printer, which lies in a layer above this one."""
    text: str = import_module("pyopt.syntax.printer").op_text(op, generic=generic)
    return text
