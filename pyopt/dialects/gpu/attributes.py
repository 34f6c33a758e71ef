"""Address spaces, the token of asynchronous ops, and the attributes that map loops to processors."""

from __future__ import annotations

from typing import Annotated, Self

from pyopt.interfaces.device_mapping import DeviceMapping, DeviceMask
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.declare.constraints import exactly
from pyopt.ir.declare.enums import EnumAttr
from pyopt.ir.dialect import DialectType
from pyopt.support.interning import Speller
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.notations import Notation, keyword_notation
from pyopt.syntax.parser import Parser

AXES = ("x", "y", "z")
#: A grid has three axes, or else up to ten that are cut from its threads or blocks taken in a row.
MAPPING_IDS = (*AXES, *(f"linear_dim_{number}" for number in range(10)))
PROCESSORS = ("block_x", "block_y", "block_z", "thread_x", "thread_y", "thread_z", "sequential")


class AsyncTokenType(DialectType, name="gpu.async.token"):
    """Stands for the end of an op that the host does not wait for."""


TOKEN = AsyncTokenType()
AsyncToken = exactly(TOKEN, "async token type")


class AddressSpaceAttr(EnumAttr, name="gpu.address_space"):
    cases = ("global", "workgroup", "private")
    summary, cpp_name = "GPU address space", "::mlir::gpu::AddressSpace"


GLOBAL, WORKGROUP, PRIVATE = map(AddressSpaceAttr, AddressSpaceAttr.cases)


class BareEnum(EnumAttr):
    """`#gpu<name case>`"""

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(cls.parse_case(p, cls.cases))

    def spell_stripped(self, s: Speller) -> str:
        return f" {self.value}"


class DimensionAttr(BareEnum, name="gpu.dim"):
    cases = AXES
    summary, cpp_name = "a dimension, either 'x', 'y', or 'z'", "::mlir::gpu::Dimension"


class ReductionAttr(BareEnum, name="gpu.all_reduce_op"):
    cases = "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf".split()
    summary, cpp_name = "built-in reduction operations supported by gpu.allreduce.", "::mlir::gpu::AllReduceOperation"


class ShuffleModeAttr(BareEnum, name="gpu.shuffle_mode"):
    cases = ("xor", "up", "down", "idx")
    summary, cpp_name = "Indexing modes supported by gpu.shuffle.", "::mlir::gpu::ShuffleMode"


class BroadcastAttr(BareEnum, name="gpu.broadcast"):
    cases = ("first_active_lane", "specific_lane")
    summary, cpp_name = "a lane to broadcast from", "::mlir::gpu::BroadcastType"


class ProcessorMapping(EnumAttr, DeviceMapping):
    """Along which axis of the blocks, threads or the like a loop of `scf.forall` runs."""

    cases = MAPPING_IDS
    summary, cpp_name = "Mapping ids for loop mapping", "::mlir::gpu::MappingId"

    @property
    def mapping_id(self) -> int:
        return MAPPING_IDS.index(self.value)

    @property
    def is_linear(self) -> bool:
        return self.value not in AXES

    @property
    def relative_index(self) -> int:
        return self.mapping_id - len(AXES) * self.is_linear


class BlockMappingAttr(ProcessorMapping, name="gpu.block"): ...


class WarpgroupMappingAttr(ProcessorMapping, name="gpu.warpgroup"): ...


class WarpMappingAttr(ProcessorMapping, name="gpu.warp"): ...


class ThreadMappingAttr(ProcessorMapping, name="gpu.thread"): ...


class LaneMappingAttr(ProcessorMapping, name="gpu.lane"): ...


class MemorySpaceMappingAttr(EnumAttr, DeviceMapping, name="gpu.memory_space"):
    cases, summary, cpp_name = AddressSpaceAttr.cases, AddressSpaceAttr.summary, AddressSpaceAttr.cpp_name


class MappingMaskAttr(DeclaredAttribute, DeviceMask, name="gpu.mask"):
    """A bit for each processor that takes part."""

    mask: int


class LoopMappingAttr(DeclaredAttribute, name="gpu.loop_dim_map"):
    """For one loop of `scf.parallel`. `map` takes a processor to its iteration; `bound`, iterations to processors."""

    processor: Annotated[str, keyword_notation("processor for loop mapping", *PROCESSORS)]
    map: Annotated[AffineMap, Notation(lambda p: p.bare_affine_map(), lambda s, map: map.spell_bare())]
    bound: Annotated[AffineMap, Notation(lambda p: p.bare_affine_map(), lambda s, map: map.spell_bare())]
    syntax = "`<` struct(params) `>`"
