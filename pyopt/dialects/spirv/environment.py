"""The attributes that describe a target, and the interface of a kernel."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Self

from pyopt.dialects.spirv.enums import (
    UNKNOWN,
    CapabilityAttr,
    ClientAPIAttr,
    DecorationAttr,
    DeviceTypeAttr,
    ExtensionAttr,
    LinkageTypeAttr,
    LoadCacheControlAttr,
    ScopeAttr,
    StorageClassAttr,
    StoreCacheControlAttr,
    VendorAttr,
    VersionNameAttr,
)
from pyopt.dialects.spirv.vocabulary import CAPABILITIES, CORE_EXTENSIONS, EXTENSIONS, IMPLIED
from pyopt.interfaces.device_mapping import DeviceTarget
from pyopt.ir.attributes import ArrayAttr, Attribute, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.types import I32, NumberType, Type
from pyopt.support.interning import Speller
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.notations import (
    attribute_notation,
    integer_notation,
    keyword_notation,
    list_of,
    stripped_notation,
)
from pyopt.syntax.parser import Parser

TARGET_ENV = "spirv.target_env"
ENTRY_POINT_ABI = "spirv.entry_point_abi"
INTERFACE_VAR_ABI = "spirv.interface_var_abi"
DECORATION = "spirv.decoration"


def with_implied(capabilities: Iterable[str]) -> list[str]:
    """These, and then all that they bring with them."""
    found = list(dict.fromkeys(capabilities))
    for capability in found[:]:
        pending = [capability]
        for each in pending:
            pending += IMPLIED.get(each, "").split()
        found += [each for each in dict.fromkeys(pending) if each not in found]
    return found


class VersionAttr(DialectAttribute, name="spirv.vce"):
    """A version of SPIR-V 1, with capabilities and extensions."""

    minor: int
    capabilities: tuple[str, ...]
    extensions: tuple[str, ...]

    @cached_property
    def _offered(self) -> frozenset[str]:
        core = [name for minor, names in CORE_EXTENSIONS.items() if minor <= self.minor for name in names]
        versions = [f"v1.{minor}" for minor in range(self.minor + 1)]
        last = [f"until_v1.{minor}" for minor in range(self.minor, 7)]
        return frozenset([*with_implied(self.capabilities), *self.extensions, *core, *versions, *last])

    def choice(self, need: str) -> str | None:
        """The first of its alternatives that this target has."""
        return next((each for each in need.split("|") if each in self._offered), None)

    def offers(self, *needs: str) -> bool:
        return all(map(self.choice, needs))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        minor = VersionNameAttr.numbers[VersionNameAttr.parse_word(p, "unknown version: {}")]
        p.expect(",")
        capabilities = p.delimited("[]", lambda: CapabilityAttr.parse_word(p, "unknown capability: {}"))
        p.expect(",")
        extensions = p.delimited("[]", lambda: ExtensionAttr.parse_word(p, "unknown extension: {}"))
        p.expect(">")
        return cls(minor, tuple(capabilities), tuple(extensions))

    def spell_stripped(self, s: Speller) -> str:
        return f"<v1.{self.minor}, [{', '.join(self.capabilities)}], [{', '.join(self.extensions)}]>"


class Settings(DeclaredAttribute):
    syntax = "`<` struct(params) `>`"


_Int = Annotated[int, integer_notation(32)]
_Array = Annotated[ArrayAttr | None, attribute_notation(ArrayAttr)]
_OptionalInt = Annotated[int | None, integer_notation(32)]
_DEFAULT_LARGEST = ArrayAttr(tuple(IntegerAttr(size, I32) for size in (128, 128, 64)))


class LimitsAttr(Settings, name="spirv.resource_limits"):
    max_compute_shared_memory_size: _Int = 16384
    max_compute_workgroup_invocations: _Int = 128
    max_compute_workgroup_size: Annotated[ArrayAttr, attribute_notation(ArrayAttr)] = _DEFAULT_LARGEST
    subgroup_size: _Int = 32
    min_subgroup_size: _OptionalInt = None
    max_subgroup_size: _OptionalInt = None
    cooperative_matrix_properties_khr: _Array = None
    cooperative_matrix_properties_nv: _Array = None

    @property
    def largest_workgroup(self) -> tuple[int, ...]:
        """Empty unless the attribute says."""
        sizes = self.max_compute_workgroup_size
        return () if sizes is _DEFAULT_LARGEST else tuple(n.value for n in sizes.elements if isinstance(n, IntegerAttr))


class MatrixProperties(Settings):
    m_size: _Int
    n_size: _Int
    k_size: _Int
    a_type: Type
    b_type: Type
    c_type: Type
    result_type: Type


class MatrixPropertiesKHRAttr(MatrixProperties, name="spirv.coop_matrix_props_khr"):
    acc_sat: bool
    scope: Annotated[ScopeAttr, stripped_notation(ScopeAttr)]


class MatrixPropertiesNVAttr(MatrixProperties, name="spirv.coop_matrix_props_nv"):
    scope: Annotated[ScopeAttr, stripped_notation(ScopeAttr)]


class LoadCacheAttr(Settings, name="spirv.cache_control_load_intel"):
    cache_level: _Int
    load_cache_control: Annotated[str, keyword_notation(LoadCacheControlAttr.summary, *LoadCacheControlAttr.cases)]


class StoreCacheAttr(Settings, name="spirv.cache_control_store_intel"):
    cache_level: _Int
    store_cache_control: Annotated[str, keyword_notation(StoreCacheControlAttr.summary, *StoreCacheControlAttr.cases)]


class LinkageAttr(Settings, name="spirv.linkage_attributes"):
    linkage_name: str
    linkage_type: Annotated[LinkageTypeAttr, stripped_notation(LinkageTypeAttr)]


class TargetAttr(DeviceTarget, name=TARGET_ENV):
    version: VersionAttr
    limits: LimitsAttr = LimitsAttr()
    api: str = UNKNOWN
    vendor: str = UNKNOWN
    device_type: str = UNKNOWN
    device_id: int | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        version = p.attribute_of(VersionAttr)
        api, vendor, device_type, device_id = UNKNOWN, UNKNOWN, UNKNOWN, None
        p.expect(",")
        if p.accept_keyword("api"):
            p.expect("=")
            api = ClientAPIAttr.parse_word(p, "unknown client API: {}")
            p.expect(",")
        if p.peek_keyword():
            vendor = VendorAttr.parse_word(p, "unknown vendor: {}")
            if p.accept(":"):
                device_type = DeviceTypeAttr.parse_word(p, "unknown device type: {}")
                device_id = p.integer(32) if p.accept(":") else None
            p.expect(",")
        limits = p.attribute_of(LimitsAttr)
        p.expect(">")
        return cls(version, limits, api, vendor, device_type, device_id)

    def spell_stripped(self, s: Speller) -> str:
        parts = [s.text(self.version), *[f"api={self.api}"] * (self.api != UNKNOWN)]
        if self.vendor != UNKNOWN:
            device = [self.vendor]
            if self.device_type != UNKNOWN:
                device += [self.device_type, *[str(self.device_id)] * (self.device_id is not None)]
            parts.append(":".join(device))
        return f"<{', '.join([*parts, s.text(self.limits)])}>"


#: A target that lacks nothing, to find out what a module needs.
EVERYTHING = VersionAttr(6, tuple(CAPABILITIES), tuple(sorted(EXTENSIONS)))
#: What MLIR's conversions assume where nothing names a target.
LEAST_TARGET = TargetAttr(VersionAttr(0, ("Shader",), ()))


def target_of(op: Op) -> TargetAttr | None:
    targets = (each.attributes.get(TARGET_ENV) for each in (op, *op.ancestors()))
    return next((target for target in targets if isinstance(target, TargetAttr)), None)


_SIZES = list_of(integer_notation(32), "[]")


def _parse_workgroup_size(p: Parser) -> object:
    try:
        return _SIZES.parse(p)
    except CompileError as error:
        summary = "SPIRV_EntryPointABIAttr parameter 'workgroup_size' which is to be a `DenseI32ArrayAttr`"
        raise error.followed_by(p.error(f"failed to parse {summary}")) from None


class EntryPointABIAttr(Settings, name=ENTRY_POINT_ABI):
    workgroup_size: Annotated[tuple[int, ...] | None, _SIZES._replace(parse=_parse_workgroup_size)] = None
    subgroup_size: _OptionalInt = None
    target_width: _OptionalInt = None


class InterfaceVarABIAttr(DialectAttribute, name=INTERFACE_VAR_ABI):
    descriptor_set: int
    binding: int
    #: Where a scalar argument is kept.
    storage: str | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        descriptor_set, binding = parse_binding(p)
        storage = StorageClassAttr.parse_word(p, "unknown storage class: {}") if p.accept(",") else None
        p.expect(">")
        return cls(descriptor_set, binding, storage)

    def spell_stripped(self, s: Speller) -> str:
        return f"<({self.descriptor_set}, {self.binding}){f', {self.storage}' if self.storage else ''}>"


def parse_binding(p: Parser) -> list[int]:
    """`(set, binding)`"""
    numbers = []
    for mark, noun in (("(", "descriptor set"), (",", "binding")):
        p.expect(mark)
        if (number := p.accept_integer(32)) is None:
            raise p.error(f"missing {noun}")
        numbers.append(number)
    p.expect(")")
    return numbers


def verify_discardable(op: Op, name: str, value: Attribute) -> None:
    if name not in (ENTRY_POINT_ABI, TARGET_ENV):
        raise op.plain_error(f"found unsupported '{name}' attribute on operation")
    if name == ENTRY_POINT_ABI and not isinstance(value, EntryPointABIAttr):
        raise op.plain_error(f"'{name}' attribute must be an entry point ABI attribute")
    if name == TARGET_ENV and not isinstance(value, TargetAttr):
        raise op.plain_error(f"'{name}' must be a spirv::TargetEnvAttr")


def verify_parameter(function: Op, type: Type, name: str, value: Attribute, is_result: bool) -> None:
    if is_result and function.name != "spirv.ARM.Graph":
        raise function.plain_error(
            "cannot attach SPIR-V attributes to region result which is not part of a spirv::GraphARMOp type"
        )
    expected = {INTERFACE_VAR_ABI: InterfaceVarABIAttr, DECORATION: DecorationAttr}.get(name)
    if expected is None:
        raise function.plain_error(f"found unsupported '{name}' attribute on region argument")
    if not isinstance(value, expected):
        raise function.plain_error(f"'{name}' must be a spirv::{expected.__name__}")
    if isinstance(value, InterfaceVarABIAttr) and value.storage and not isinstance(type, NumberType):
        raise function.plain_error(
            f"'{name}' attribute cannot specify storage class when attaching to a non-scalar value"
        )
