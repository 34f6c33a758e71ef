"""Passes that make and finish SPIR-V kernels."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "convert-linalg-to-spirv",
        "pyopt.conversions.to_spirv.linalg:convert_linalg_to_spirv",
        "Turn each function marked spirv.entry_point_abi into a spirv.module",
        title="ConvertLinalgToSPIRV",
        anchor="builtin.module",
        options=(
            Option("kernels", (), "Further functions to turn into kernels"),
            Option("workgroup-size", 128, "The invocations in a workgroup, where a kernel does not say", minimum=1),
        ),
    ),
    PassInfo(
        "spirv-lower-abi-attrs",
        "pyopt.conversions.to_spirv.finishing:lower_abi_attributes",
        "Turn a kernel's arguments into global variables, and declare its entry point",
        title="SPIRVLowerABIAttributesPass",
    ),
    PassInfo(
        "spirv-update-vce",
        "pyopt.conversions.to_spirv.finishing:update_requirements",
        "Work out the version, capabilities and extensions that a module needs",
        title="SPIRVUpdateVCEPass",
    ),
    PassInfo(
        "drop-storage-classes",
        "pyopt.conversions.drop_storage_classes:drop_storage_classes",
        "Take SPIR-V's storage classes out of memref types, to run on the host",
        title="DropStorageClasses",
    ),
)
