"""`--llvm-target-to-data-layout`, which asks LLVM's code generator."""

from __future__ import annotations

from pyopt.backend.codegen.job import Machine
from pyopt.backend.codegen.processes import run_in_child
from pyopt.dialects.dlti.attributes import Entry, LayoutSpec
from pyopt.dialects.dlti.layout import SPEC_ATTRIBUTE
from pyopt.dialects.llvm.attributes.metadata import Target
from pyopt.dialects.llvm.data_layouts import spec_of
from pyopt.ir.core import Op
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option


@declare_pass("llvm-target-to-data-layout", title="LLVMTargetToDataLayout", anchor="builtin.module")
def derive_data_layout(
    root: Op, *, initialize_llvm_targets: bool = option(True, "Accepted as in mlir-opt; all targets are always there")
) -> None:
    """Give the module the data layout of its `llvm.target`."""
    target = root.attributes.get("llvm.target")
    if not isinstance(target, Target):
        raise root.plain_error('no TargetAttrInterface-implementing attribute at key "llvm.target"')
    features = target.get("features")
    machine = Machine(target.get("triple"), target.get("chip"), ",".join(features.features) if features else "")
    if (layout := run_in_child(machine.data_layout).value) is None:
        raise root.plain_error(f"failed to obtain llvm::DataLayout for {target}")
    spec, _ = spec_of(layout)
    if isinstance(given := root.attributes.get(SPEC_ATTRIBUTE), LayoutSpec):
        spec = _combined(root, spec, given)
    root.set_attribute(SPEC_ATTRIBUTE, spec)


def _combined(root: Op, derived: LayoutSpec, given: LayoutSpec) -> LayoutSpec:
    """Named entries come first, and then the types of each class together."""
    groups: dict[type, dict[object, Entry]] = {str: {}}
    for entry in (*derived.entries, *given.entries):
        known = groups.setdefault(type(entry.key), {}).setdefault(entry.key, entry)
        if known.value is not entry.value:
            raise root.plain_error(f"the module's data layout has {entry}, but its target has {known}")
    return LayoutSpec(tuple([entry for group in groups.values() for entry in group.values()]))
