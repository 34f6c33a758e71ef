"""The attributes that describe a target, and the interface of a kernel."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

from pyopt.dialects.spirv.enums import CAPABILITIES, StorageClassAttr
from pyopt.ir.attributes import ArrayAttr, Attribute, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.types import NumberType, Type
from pyopt.support.interning import Speller
from pyopt.syntax.parser import Parser

TARGET_ENV = "spirv.target_env"
ENTRY_POINT_ABI = "spirv.entry_point_abi"
INTERFACE_VAR_ABI = "spirv.interface_var_abi"

_VERSIONS = {f"v1.{minor}": minor for minor in range(7)}
# In the order in which they are printed. A limit at its default is not.
_LIMITS: Mapping[str, Any] = {
    "max_compute_shared_memory_size": 16384,
    "max_compute_workgroup_invocations": 128,
    "max_compute_workgroup_size": None,
    "subgroup_size": 32,
    "min_subgroup_size": None,
    "max_subgroup_size": None,
}


def _parse_settings(p: Parser, known: Mapping[str, Any]) -> dict[str, Any]:
    """`<name = 1, other = [1, 2]>`"""

    def setting() -> tuple[str, Any]:
        start, name = p.position, p.keyword()
        if name not in known:
            raise p.error(f"duplicate or unknown struct parameter name: {name}", start)
        p.expect("=")
        if not name.endswith("workgroup_size"):
            return name, p.integer(32)
        start, sizes = p.position, p.attribute_of(ArrayAttr).elements
        if len(sizes) > 3 or not all(isinstance(size, IntegerAttr) and size.value > 0 for size in sizes):
            raise p.error("expected up to three positive sizes", start)
        return name, tuple(size.value for size in sizes if isinstance(size, IntegerAttr))

    return {**known, **dict(p.delimited("<>", setting))}


def _spell_settings(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> str:
    shown = {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}
    return f"<{', '.join(f'{name} = {value}' for name, value in shown.items() if values[name] != defaults[name])}>"


class VersionAttr(DialectAttribute, name="spirv.vce"):
    """A version of SPIR-V 1, with capabilities and extensions."""

    minor: int
    capabilities: tuple[str, ...]
    extensions: tuple[str, ...]

    def offers(self, capability: str) -> bool:
        implied = (CAPABILITIES[each][1] for each in self.capabilities if each in CAPABILITIES)
        return capability in self.capabilities or capability in implied

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, version = p.position, p.keyword()
        if version not in _VERSIONS:
            raise p.error(f"unknown version: {version}", start)
        lists = []
        for _ in range(2):
            p.expect(",")
            lists.append(tuple(p.delimited("[]", p.keyword)))
        p.expect(">")
        return cls(_VERSIONS[version], *lists)

    def spell_stripped(self, s: Speller) -> str:
        return f"<v1.{self.minor}, [{', '.join(self.capabilities)}], [{', '.join(self.extensions)}]>"


class LimitsAttr(DialectAttribute, name="spirv.resource_limits"):
    values: tuple[Any, ...] = tuple(_LIMITS.values())

    @property
    def by_name(self) -> dict[str, Any]:
        return dict(zip(_LIMITS, self.values, strict=True))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(tuple(_parse_settings(p, _LIMITS).values()))

    def spell_stripped(self, s: Speller) -> str:
        return _spell_settings(self.by_name, _LIMITS)


class TargetAttr(DialectAttribute, name=TARGET_ENV):
    version: VersionAttr
    limits: LimitsAttr = LimitsAttr()
    #: The client API and the device, as written: `api=Vulkan`, `NVIDIA:DiscreteGPU`.
    details: tuple[str, ...] = ()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        version, details = p.attribute_of(VersionAttr), []
        p.expect(",")
        while detail := p.accept_keyword():
            while separator := next((mark for mark in "=:" if p.accept(mark)), None):
                detail += separator + (p.accept_keyword() or str(p.integer()))
            details.append(detail)
            p.expect(",")
        limits = p.attribute_of(LimitsAttr)
        p.expect(">")
        return cls(version, limits, tuple(details))

    def spell_stripped(self, s: Speller) -> str:
        return f"<{', '.join([s.text(self.version), *self.details, s.text(self.limits)])}>"


def target_of(op: Op) -> TargetAttr | None:
    targets = (each.attributes.get(TARGET_ENV) for each in (op, *op.ancestors()))
    return next((target for target in targets if isinstance(target, TargetAttr)), None)


class EntryPointABIAttr(DialectAttribute, name=ENTRY_POINT_ABI):
    workgroup_size: tuple[int, ...] | None = None
    subgroup_size: int | None = None
    target_width: int | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(**_parse_settings(p, dict.fromkeys(cls.parameter_names)))

    def spell_stripped(self, s: Speller) -> str:
        return _spell_settings(
            dict(zip(self.parameter_names, self.parameters, strict=True)), dict.fromkeys(self.parameter_names)
        )


class InterfaceVarABIAttr(DialectAttribute, name=INTERFACE_VAR_ABI):
    descriptor_set: int
    binding: int
    #: Where a scalar argument is kept.
    storage: str | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        descriptor_set, binding = parse_binding(p)
        storage = StorageClassAttr.parse_case(p, StorageClassAttr.cases) if p.accept(",") else None
        p.expect(">")
        return cls(descriptor_set, binding, storage)

    def spell_stripped(self, s: Speller) -> str:
        return f"<({self.descriptor_set}, {self.binding}){f', {self.storage}' if self.storage else ''}>"


def parse_binding(p: Parser) -> list[int]:
    """`(set, binding)`"""
    start, numbers = p.position, p.delimited("()", lambda: p.integer(32))
    if len(numbers) != 2:
        raise p.error("expected a descriptor set and a binding", start)
    return numbers


def verify_discardable(op: Op, name: str, value: Attribute) -> None:
    if name not in (ENTRY_POINT_ABI, TARGET_ENV):
        raise op.plain_error(f"found unsupported '{name}' attribute on operation")
    if name == ENTRY_POINT_ABI and not isinstance(value, EntryPointABIAttr):
        raise op.plain_error(f"'{name}' attribute must be an entry point ABI attribute")
    if name == TARGET_ENV and not isinstance(value, TargetAttr):
        raise op.plain_error(f"'{name}' must be a spirv::TargetEnvAttr")


def verify_parameter(function: Op, type: Type, name: str, value: Attribute, is_result: bool) -> None:
    if is_result:
        raise function.plain_error(
            "cannot attach SPIR-V attributes to region result which is not part of a spirv::GraphARMOp type"
        )
    if name not in (INTERFACE_VAR_ABI, "spirv.decoration"):
        raise function.plain_error(f"found unsupported '{name}' attribute on region argument")
    if name != INTERFACE_VAR_ABI:
        return
    if not isinstance(value, InterfaceVarABIAttr):
        raise function.plain_error(f"'{name}' must be a spirv::InterfaceVarABIAttr")
    if value.storage and not isinstance(type, NumberType):
        raise function.plain_error(
            f"'{name}' attribute cannot specify storage class when attaching to a non-scalar value"
        )
