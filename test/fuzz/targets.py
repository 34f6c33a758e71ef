"""What the fuzzers call. Each function returns, or raises a CompileError; anything else is a fault of pyopt's."""

import re
import subprocess
from contextlib import redirect_stderr
from io import BytesIO, TextIOWrapper
from unittest.mock import patch

from pyopt import upgrade
from pyopt.backend.codegen.compiler import llvm_ir
from pyopt.backend.cpp.statements import cpp_source
from pyopt.backend.spirv.reader import deserialize
from pyopt.backend.spirv.writer import serialize
from pyopt.backend.vulkan.launches import LaunchedKernel
from pyopt.backend.vulkan.memory import Memory
from pyopt.bytecode import Bytecode
from pyopt.bytecode.writer import write_bytecode
from pyopt.conversions.to_spirv.launched.module import Shape
from pyopt.dialects import spirv
from pyopt.dialects.irdl.loading import load_dialects
from pyopt.importers.llvm_ir import ImportOptions, import_module
from pyopt.ir import registry
from pyopt.ir.diagnostics import CompileError, reporting_to
from pyopt.ir.locations import Source
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.verifier import quoted_op, verify
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Pipeline, make_pass, parse_pipeline
from pyopt.syntax.printer import PrintOptions, print_file
from pyopt.transforms.gpu.standalone import kernel_of, outline_launches


class BrokenOutput(Exception):
    """Valid input became invalid IR, or text that cannot be read."""


def read(text, *, strict=False):
    return upgrade.read(Source(text, "<fuzz>"), allow_unregistered=True, strict=strict).root


def show(diagnostic):
    """The text of a diagnostic, which prints the op at fault, however invalid."""
    return f"{diagnostic} {quoted_op(diagnostic.op) if diagnostic.op else ''}"


def optimize(text, flags=(), strict=False, after_pass=None):
    """What `pyopt` does with `text`, given passes such as `cse` or `sroa=explain`."""
    root = read(text, strict=strict)
    for flag in flags:
        pipeline = Pipeline.of(root.name, [make_pass(*flag.split("=", 1))])
        PassManager(verify_each=False).run(pipeline, root)
        if after_pass:
            after_pass(root)
        _must_succeed(f"after {flag.partition('=')[0]}", verify, root)
        if stray := _stray_user(root):
            raise BrokenOutput(f"after {flag.partition('=')[0]}: a '{stray.name}' outside the IR still uses a value")
    _must_succeed("reading back", read, print_file(root, PrintOptions()), strict=True)
    return root


def _stray_user(root):
    """An op that a pass built or took out, and did not erase. The verifier does not see it, but later passes do."""
    ops = set(root.walk())
    arguments = [argument for op in ops for region in op.regions for block in region for argument in block.arguments]
    values = [*arguments, *[result for op in ops for result in op.results]]
    return next((user for value in values for user in value.users if user not in ops), None)


def import_llvm(source, random):
    options = ImportOptions(*[random.random() < 0.2 for _ in ImportOptions._fields])
    try:
        root = import_module(source, options)
    except CompileError as error:
        # What LLVM accepts may be refused, but neither by the grammar nor by the verifier.
        # The exceptions are the target and the names of attributes, which LLVM prints without escapes.
        first = error.diagnostics[0]
        if first.op or re.match(
            r"cannot import this line(?!.*: (attributes #|target ))|.*timer expired", first.message
        ):
            raise BrokenOutput(f"importing: {first.message}") from None
        raise
    _must_succeed("reading back", read, print_file(root, PrintOptions(locations=True)), strict=True)
    # LLVM lets a module declare intrinsics that it lacks, but mlir-translate does not write them.
    _must_succeed("exporting", llvm_ir, root, unless="could not find LLVM intrinsic")


def write_cpp(text, flags):
    root = optimize(text, flags, strict=True)
    for at_top in (True, False):
        cpp_source(root, variables_at_top=at_top, file_id="")


def exchange_bytecode(text):
    root, form = read(text, strict=True), PrintOptions(generic=True, locations=True)
    copy = _must_succeed("reading bytecode", upgrade.read, Bytecode(write_bytecode(root)), allow_unregistered=True)
    if print_file(copy.root, form) != print_file(root, form):
        raise BrokenOutput("changed by bytecode")


def write_spirv(text, flags):
    binaries = []
    for module in optimize(text, flags, strict=True).find_all(spirv.Module):
        module.requires = module.requires or spirv.EVERYTHING
        binaries.append(serialize(module))
        _must_succeed("reading the binary", read_spirv, binaries[-1], False)
    return binaries


def read_spirv(binary, structured):
    verify(root := deserialize(binary, structured=structured))
    _must_succeed("reading back", read, print_file(root, PrintOptions()), strict=True)


def compile_launches(text):
    """For the processor, and for the Vulkan device; `spirv-val` judges what that gets."""
    is_accepted(optimize, text, ["convert-gpu-to-cpu"], True)
    root = read(text, strict=True)
    for launch in outline_launches(root):
        kernel = LaunchedKernel(kernel_of(launch, SymbolTables()), Memory())
        binary = kernel.variant(Shape((8, 2, 1), 64)).shader.binary
        command = ["spirv-val", "--target-env", "vulkan1.1", "-"]
        if complaint := subprocess.run(command, input=binary, capture_output=True).stderr:
            raise BrokenOutput(f"spirv-val: {complaint.decode(errors='replace')}")


def use_defined_dialect(definitions, uses):
    """What `pyopt --irdl-file` does. The dialects are forgotten afterwards."""
    root = read(definitions, strict=True)
    with patch.dict(registry._dialects), patch.dict(registry._ops), patch.dict(registry._values):
        load_dialects(root)
        optimize(uses, strict=True)


def read_pipeline(text):
    str(parse_pipeline(text))


def _must_succeed(stage, action, *arguments, unless=(), **settings):
    try:
        return action(*arguments, **settings)
    except CompileError as error:
        if error.diagnostics[0].message.startswith(unless):
            raise
        raise BrokenOutput(f"{stage}: {error.diagnostics[0].message}") from None


def is_accepted(target, *arguments, **settings):
    try:
        # Some passes print reports.
        with reporting_to(show), redirect_stderr(TextIOWrapper(BytesIO())):
            target(*arguments, **settings)
    except CompileError as error:
        for diagnostic in error.diagnostics:
            show(diagnostic)
        return False
    return True
