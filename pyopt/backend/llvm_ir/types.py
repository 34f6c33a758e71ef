"""LLVM IR's spelling of types and names."""

from __future__ import annotations

from pyopt.backend.llvm_ir.vocabulary import FLOATS
from pyopt.dialects import llvm
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import FloatType, IntegerType, Type
from pyopt.support.text import quote


class UntranslatableError(Exception):
    """LLVM IR has no such thing. Whoever catches this knows the op to blame."""


def global_name(name: str) -> str:
    if not name or "\0" in name:
        raise UntranslatableError("a symbol of LLVM IR cannot be empty or hold a null character")
    return f"@{quote(name)}"


class TypeWriter:
    def __init__(self) -> None:
        self._texts: dict[Type, str] = {}
        #: The definition of each identified struct met so far.
        self.definitions: list[str] = []

    def __call__(self, type: Type) -> str:
        if type not in self._texts:
            self._texts[type] = self._spell(type)
        return self._texts[type]

    def join(self, types: tuple[Type, ...], is_variadic: bool = False) -> str:
        return ", ".join([*[self(type) for type in types], *["..."] * is_variadic])

    def _spell(self, type: Type) -> str:
        if isinstance(type, IntegerType):
            return f"i{type.width}"
        if isinstance(type, FloatType) and type.name in FLOATS:
            return FLOATS[type.name]
        if isinstance(type, llvm.PointerType):
            return f"ptr addrspace({type.address_space})" if type.address_space else "ptr"
        if isinstance(type, VectorType) and type.rank == 1:
            return f"<{'vscale x ' * type.is_scalable}{type.shape[0]} x {self(type.element)}>"
        if isinstance(type, llvm.ArrayType):
            return f"[{type.count} x {self(type.element)}]"
        if isinstance(type, llvm.StructType):
            return self._spell_struct(type)
        if isinstance(type, llvm.FuncType):
            return f"{self(type.result)} ({self.join(type.inputs, type.is_variadic)})"
        if isinstance(type, llvm.TargetType):
            return f"target({', '.join([quote(type.target_name), *map(self, type.types), *map(str, type.integers)])})"
        if isinstance(type, llvm.LLVMType):
            return type.name.removeprefix("llvm.")
        raise UntranslatableError(f"LLVM IR has no type '{type}'")

    def _spell_struct(self, type: llvm.StructType) -> str:
        name = f"%{quote(type.definition.name)}" if type.definition else ""
        if name:
            self._texts[type] = name
        body = "opaque" if type.is_opaque else braced(self.join(type.fields), type)
        if name:
            self.definitions.append(f"{name} = type {body}")
        return name or body


def braced(members: str, type: llvm.StructType) -> str:
    return f"<{{ {members} }}>" if type.is_packed else f"{{ {members} }}"


def mangled(type: Type) -> str | None:
    """A type as it stands in the name of an overloaded intrinsic; None for the rare ones, about which to ask LLVM."""
    if isinstance(type, llvm.PointerType):
        return f"p{type.address_space}"
    if isinstance(type, VectorType) and (element := mangled(type.element)):
        return f"{'nx' * type.is_scalable}v{type.element_count}{element}"
    if isinstance(type, IntegerType | FloatType):
        return f"i{type.width}" if isinstance(type, IntegerType) else type.name
    return None
