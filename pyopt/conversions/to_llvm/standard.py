"""`--convert-std-to-llvm`: func, arith, math, index, cf, scf, affine and memref to the llvm dialect, in one step."""

from __future__ import annotations

from pyopt.conversions.threads import WORKER_ATTRIBUTE
from pyopt.conversions.to_llvm.func import BARE_POINTERS, why_not_bare
from pyopt.conversions.to_llvm.guards import CHECKED, GUARDED
from pyopt.conversions.to_llvm.lifetimes import may_be_freed
from pyopt.conversions.to_llvm.loop_stack import bound_stack_in_loops
from pyopt.conversions.to_llvm.memref.access import is_contiguous
from pyopt.conversions.to_llvm.passes import BARE_CALLS, INDEX_BITWIDTH, dialects_in, patterns_for
from pyopt.conversions.to_llvm.representations import BarePointer, Descriptor, MemRef
from pyopt.conversions.to_llvm.rewriter import MAX_UNROLLED, LLVMRewriter
from pyopt.conversions.to_llvm.stack_buffers import move_buffers_to_stack
from pyopt.conversions.to_llvm.types import Options, address_space
from pyopt.conversions.to_llvm.wrappers import request_c_wrappers
from pyopt.dialects import arith, func, llvm, memref
from pyopt.dialects.dlti import DataLayout
from pyopt.dialects.llvm.attributes.target import DATA_LAYOUT, pointer_size, pointer_width, verify_module_attribute
from pyopt.interfaces.calls import unless_all_empty
from pyopt.interfaces.destination import is_buffer, is_tensor
from pyopt.interfaces.effects import is_trivially_dead
from pyopt.ir.attributes import UNIT, DictionaryAttr, StringAttr
from pyopt.ir.builtin import Module, UnrealizedCast
from pyopt.ir.core import Op, types_of
from pyopt.ir.diagnostics import CompileError, error_at, report
from pyopt.ir.shaped import MemRefType, UnrankedMemRefType, VectorType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.casts import reconcile_casts
from pyopt.rewrite.folding import fold_fully
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.regions import erase_unreachable_blocks
from pyopt.rewrite.targets import ConversionTarget
from pyopt.transforms.kernels.options import KERNEL

_NO_ALIAS = "llvm.noalias"
_BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
# The pass that takes a dialect to those that are lowered here.
_EARLIER_PASS = {
    "linalg": "--convert-linalg-to-loops",
    "tensor": _BUFFERIZE,
    "bufferization": "--convert-bufferization-to-memref",
    "complex": "--convert-complex-to-standard",
    "vector": "--lower-vector-mask",
}


@declare_pass("convert-std-to-llvm", title="ConvertStandardToLLVM", anchor="builtin.module")
def convert_std_to_llvm(
    root: Op,
    *,
    use_bare_ptr: bool = option(False, "Hold a memref of static shape and layout as one pointer, everywhere"),
    use_bare_ptr_memref_call_conv: bool = BARE_CALLS,
    use_alloca: bool = option(
        False, "Put buffers that do not escape on the stack; also --convert-std-to-llvm-use-alloca"
    ),
    emit_c_wrappers: bool = option(False, "Give every defined function a C wrapper"),
    index_bitwidth: int = INDEX_BITWIDTH,
    data_layout: str = option("", "LLVM's data layout string for the target"),
    extra_patterns: PatternSet | None = None,
    representation: type[MemRef] | None = None,
) -> None:
    """Lower func, arith, math, index, cf, scf, affine and memref to LLVM at once.

    `extra_patterns` are tried first, and `representation` holds the memrefs that it accepts.
    """
    memrefs = (*([representation] if representation else []), *([BarePointer] if use_bare_ptr else []), Descriptor)
    pointer_bits = _apply_data_layout(root, data_layout)
    index_width = index_bitwidth or pointer_bits or DataLayout.at(root).index_width
    options = Options(index_width, pointer_size(root), memrefs, use_bare_ptr_memref_call_conv)
    options = options._replace(complete=True, guarded=GUARDED in root.attributes, checked=CHECKED in root.attributes)
    if "vector" in dialects_in(root):
        from pyopt.conversions.vector.complete import break_into_rows

        break_into_rows(root)
    symbols, functions = SymbolTables(), root.find_all(func.Func)
    if any(BARE_POINTERS in function.attributes for function in functions):
        # Any buffer may pass through that function, and come out as one pointer to both read and free.
        options = options._replace(aligned_alloc=True)
    for function in functions:
        if KERNEL in function.attributes and not why_not_bare(function):
            # It neither frees nor keeps a buffer, and a model's many calls are shorter so.
            function.set_attribute(BARE_POINTERS, UNIT)
        if use_bare_ptr or use_bare_ptr_memref_call_conv or BARE_POINTERS in function.attributes:
            _check_bare_signature(function, "use-bare-ptr" if use_bare_ptr else "use-bare-ptr-memref-call-conv")
        else:
            _drop_unsound_noalias(function, symbols)
        if emit_c_wrappers and not (function.is_external or KERNEL in function.attributes):
            request_c_wrappers(function)
        if not function.is_external:
            bound_stack_in_loops(function)
    for copy in root.find_all(memref.Copy):
        _expand_strided_copy(copy)
    for query in root.find_all(memref.ExtractStridedMetadata):
        # Its fold makes constants behind the driver's back.
        fold_fully(query)
    _lower_structured_control_flow(root)
    for region in root.regions:
        erase_unreachable_blocks(region)
    if use_alloca:
        move_buffers_to_stack(root)
    patterns = PatternSet(*filter(None, [extra_patterns]), patterns_for(root, complete=True))
    target = ConversionTarget(legal=["llvm", Module, UnrealizedCast], full=True)
    _Rewriter(options).convert(root, patterns, target)
    _erase_leftovers(root)
    finish_llvm(root)


def finish_llvm(root: Op) -> None:
    """What is left to do once all is in the LLVM dialect, whichever passes took it there."""
    for power in root.find_all(llvm.PowI):
        _expand_power(power)
    if any(WORKER_ATTRIBUTE in op.attributes for op in root.regions[0].entry):
        from pyopt.conversions.threads.dispatch import dispatch_on_threads

        dispatch_on_threads(root, convert_std_to_llvm)
    for function in root.regions[0].entry:
        if isinstance(function, llvm.Func) and KERNEL in function.attributes:
            _finish_kernel(function)


def _finish_kernel(function: llvm.Func) -> None:
    """Unrolling its loops would more than double the time that LLVM takes, and gain nothing."""
    function.set_attribute(KERNEL, None)
    function.linkage = "internal"
    earlier = set()
    for block in function.body:
        earlier.add(block)
        branch = block.terminator
        if isinstance(branch, llvm.Br) and branch.successors[0] in earlier:
            branch.loop_annotation = llvm.LoopAnnotation.of(unroll=llvm.LoopUnroll.of(disable=True))


def _expand_power(op: llvm.PowI) -> None:
    """mlir-opt gives `llvm.powi` exponents of any width, which LLVM's code generator refuses."""
    from pyopt.conversions.to_llvm.math import raise_float, suits_powi

    base, exponent = op.operands
    if not suits_powi(exponent):
        b = LLVMRewriter(Options())
        b.loc = op.loc
        b.before(op)
        op.results[0].replace_all_uses_with(raise_float(b, base, exponent))
        op.erase()


def _erase_leftovers(root: Op) -> None:
    for op in reversed(root.walk()):
        if is_trivially_dead(op) and op is not root:
            op.erase()
    if cast := next(iter(reconcile_casts(root.find_all(UnrealizedCast))), None):
        source, target = (", ".join(f"'{t}'" for t in types_of(each)) for each in (cast.inputs, cast.outputs))
        raise cast.plain_error(f"cannot lower the cast from {source or 'nothing'} to {target}: no op undoes it")


class _Rewriter(LLVMRewriter):
    def failure(self, op: Op) -> CompileError:
        error = op.plain_error(f"cannot lower '{op.name}' to the LLVM dialect")
        types = types_of((*op.operands, *op.results))
        if isinstance(op, func.Func | memref.Global):
            types = (*op.argument_types, *op.result_types) if isinstance(op, func.Func) else (op.type,)
        if stubborn := next((type for type in types if not self.types.convert(type)), None):
            return error.hint(_advice_on(stubborn))
        if any(isinstance(type, VectorType) and type.element_count > MAX_UNROLLED for type in types):
            return error.hint("its vectors are too large to unroll; loop over the data in smaller tiles")
        if isinstance(op, memref.AtomicRMW | memref.GenericAtomicRMW):
            return error.hint(f"LLVM has no such atomic operation on '{op.result.type}'")
        if earlier := _EARLIER_PASS.get(op.dialect):
            return error.hint(f"run {earlier} first, or use --lower-to-llvm, which picks the passes")
        if op.dialect in ("arith", "math"):
            return error.hint("LLVM has no such operation on these types; --arith-expand may have an expansion")
        if op.name == "spirv.module":
            return error.hint("it is for a device: run the program with --target=vulkan")
        return error.hint("no pass of pyopt lowers it")


def _advice_on(type: Type) -> str:
    if is_tensor(type):
        return f"'{type}' is a tensor: run {_BUFFERIZE} first, or use --lower-to-llvm, which picks the passes"
    if isinstance(type, MemRefType) and not type.strided:
        return f"the layout of '{type}' is not a list of strides and an offset"
    if isinstance(type, MemRefType | UnrankedMemRefType) and address_space(type) is None:
        return f"the memory space of '{type}' is not a number"
    return f"LLVM has no type for '{type}'"


def _apply_data_layout(root: Op, data_layout: str) -> int | None:
    """Record the layout, if one is given, and give the width of its pointers, if it states that."""
    if not data_layout:
        return None
    verify_module_attribute(root, DATA_LAYOUT, StringAttr(data_layout))
    root.set_attribute(DATA_LAYOUT, StringAttr(data_layout))
    return pointer_width(data_layout)


def _expand_strided_copy(copy: memref.Copy) -> None:
    """As loops, LLVM can optimize it, and it needs no `memrefCopy` from a library."""
    types = types_of(copy.operands)
    if all(map(is_contiguous, types)) or not all(isinstance(type, MemRefType) for type in types):
        return
    from pyopt.dialects import scf

    b, indices = Builder.preceding(copy), []
    zero, one = (b.emit(arith.Constant.index(number)) for number in (0, 1))
    dims = [b.emit(arith.Constant.index(dim)) for dim in range(memref.type_of(copy.source).rank)]
    for size in [b.fold(memref.Dim(copy.source, dim)) for dim in dims]:
        loop = b.insert(scf.For.build(zero, size, one))
        indices.append(loop.induction_variable)
        b.at_start(loop.body.entry)
    b.insert(memref.Store(b.emit(memref.Load(copy.source, indices)), copy.target, indices))
    copy.erase()


def _lower_structured_control_flow(root: Op) -> None:
    present = {op.dialect for op in root.walk()}
    if "affine" in present:
        from pyopt.conversions.lower_affine import lower_affine

        lower_affine(root)
    if present & {"affine", "scf"}:
        from pyopt.conversions.scf_to_cf import lower_to_branches

        lower_to_branches(root)


def _check_bare_signature(function: func.Func, option: str) -> None:
    if problem := why_not_bare(function, allow_unranked_arguments=function.is_external):
        message, argument = problem
        error = error_at(argument.loc if argument else function.loc, message)
        raise error.note(f"give it a static shape, or drop {option} to pass a descriptor")


def _drop_unsound_noalias(function: func.Func, symbols: SymbolTables) -> None:
    """`noalias` goes on a descriptor's aligned pointer, and is broken by freeing through the allocated one."""
    attributes = function.argument_attributes
    for argument in function.body.arguments:
        entries = attributes[argument.index].as_dict()
        if is_buffer(argument.type) and _NO_ALIAS in entries and may_be_freed(argument, symbols):
            del entries[_NO_ALIAS]
            attributes[argument.index] = DictionaryAttr.of(entries)
            warning = function.warning(f"'{_NO_ALIAS}' is dropped from argument {argument.index}, which may be freed")
            report(warning.hint("with use-bare-ptr it is kept"))
    function.arg_attrs = unless_all_empty(attributes)
