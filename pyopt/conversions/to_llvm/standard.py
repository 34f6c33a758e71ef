"""`--convert-std-to-llvm`: func, arith, math, index, cf, scf, affine and memref to the llvm dialect, in one step."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.threads import WORKER_ATTRIBUTE
from pyopt.conversions.to_llvm.func import BARE_POINTERS, why_not_bare
from pyopt.conversions.to_llvm.lifetimes import is_memref, may_be_freed, only_accesses, uses_through_views
from pyopt.conversions.to_llvm.passes import dialects_in, patterns_of
from pyopt.conversions.to_llvm.representations import BarePointer, Descriptor, MemRef
from pyopt.conversions.to_llvm.rewriter import LLVMRewriter
from pyopt.conversions.to_llvm.types import Options, address_space
from pyopt.conversions.to_llvm.wrappers import request_c_wrappers
from pyopt.dialects import func, memref
from pyopt.dialects.dlti import DataLayout
from pyopt.dialects.llvm.target import DATA_LAYOUT, pointer_width, verify_module_attribute
from pyopt.ir.attributes import DictionaryAttr, StringAttr
from pyopt.ir.builtin import Module, UnrealizedCast
from pyopt.ir.core import Op, types_of
from pyopt.ir.diagnostics import CompileError, error_at, report
from pyopt.ir.effects import is_trivially_dead
from pyopt.ir.interfaces import unless_all_empty
from pyopt.ir.shaped import MemRefType, TensorType, UnrankedMemRefType, UnrankedTensorType
from pyopt.ir.symbols import SymbolTables
from pyopt.ir.types import Type
from pyopt.rewrite.casts import reconcile_casts
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.regions import erase_unreachable_blocks

#: `use-alloca` leaves a larger buffer on the heap; a thread's whole stack is commonly 8 MiB.
MAX_STACK_BUFFER = 1 << 20
_NO_ALIAS = "llvm.noalias"
_BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
# The pass that takes a dialect to those that are lowered here.
_EARLIER_PASS = {
    "linalg": "--convert-linalg-to-loops",
    "tensor": _BUFFERIZE,
    "bufferization": "--convert-bufferization-to-memref",
    "complex": "--convert-complex-to-standard",
    "vector": "--convert-vector-to-scf",
}


def convert_std_to_llvm(
    root: Op,
    *,
    use_bare_ptr: bool = False,
    use_bare_ptr_memref_call_conv: bool = False,
    use_alloca: bool = False,
    emit_c_wrappers: bool = False,
    index_bitwidth: int = 0,
    data_layout: str = "",
    extra_patterns: PatternSet | None = None,
    representation: type[MemRef] | None = None,
) -> None:
    """`extra_patterns` are tried first, and `representation` holds the memrefs that it accepts."""
    memrefs = (*([representation] if representation else []), *([BarePointer] if use_bare_ptr else []), Descriptor)
    pointer_bits = _apply_data_layout(root, data_layout)
    index_width = index_bitwidth or pointer_bits or DataLayout.at(root).index_width
    options = Options(index_width, (pointer_bits or 64) // 8, memrefs, use_bare_ptr_memref_call_conv, complete=True)
    symbols = SymbolTables()
    for function in root.find_all(func.Func):
        bare = use_bare_ptr or use_bare_ptr_memref_call_conv or BARE_POINTERS in function.attributes
        if bare:
            _check_bare_signature(function, "use-bare-ptr" if use_bare_ptr else "use-bare-ptr-memref-call-conv")
        else:
            _drop_unsound_noalias(function, symbols)
        if emit_c_wrappers and not function.is_external:
            request_c_wrappers(function)
    _lower_structured_control_flow(root)
    for region in root.regions:
        erase_unreachable_blocks(region)
    if use_alloca:
        _move_buffers_to_stack(root)
    patterns = PatternSet(*filter(None, [extra_patterns]), patterns_of(dialects_in(root), complete=True))
    _Rewriter(options).convert(root, patterns, _is_final)
    for op in reversed(root.walk()):
        if is_trivially_dead(op) and op is not root:
            op.erase()
    for cast in reconcile_casts(root.find_all(UnrealizedCast)):
        source, target = (", ".join(f"'{t}'" for t in types_of(each)) for each in (cast.inputs, cast.outputs))
        raise cast.plain_error(f"cannot lower the cast from {source or 'nothing'} to {target}: no op undoes it")
    if any(WORKER_ATTRIBUTE in op.attributes for op in root.regions[0].entry):
        from pyopt.conversions.threads.dispatch import dispatch_on_threads

        dispatch_on_threads(root)


def _is_final(op: Op) -> bool:
    return op.name.startswith("llvm.") or isinstance(op, Module | UnrealizedCast)


class _Rewriter(LLVMRewriter):
    def failure(self, op: Op) -> CompileError:
        error = op.plain_error(f"cannot lower '{op.name}' to the LLVM dialect")
        types = types_of((*op.operands, *op.results))
        if isinstance(op, func.Func | memref.Global):
            types = (*op.argument_types, *op.result_types) if isinstance(op, func.Func) else (op.type,)
        if stubborn := next((type for type in types if not self.types.convert(type)), None):
            return error.hint(_advice_on(stubborn))
        if earlier := _EARLIER_PASS.get(op.dialect):
            return error.hint(f"run {earlier} first, or use --lower-to-llvm, which picks the passes")
        if op.dialect in ("arith", "math"):
            return error.hint("LLVM has no such operation on these types; --arith-expand may have an expansion")
        return error.hint("no pass of pyopt lowers it")


def _advice_on(type: Type) -> str:
    if isinstance(type, TensorType | UnrankedTensorType):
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
        if is_memref(argument) and _NO_ALIAS in entries and may_be_freed(argument, symbols):
            del entries[_NO_ALIAS]
            attributes[argument.index] = DictionaryAttr.of(entries)
            warning = function.warning(f"'{_NO_ALIAS}' is dropped from argument {argument.index}, which may be freed")
            report(warning.hint("with use-bare-ptr it is kept"))
    function.arg_attrs = unless_all_empty(attributes)


def _move_buffers_to_stack(root: Op) -> None:
    for alloc in root.find_all(memref.Alloc):
        function = alloc.parent
        if not (isinstance(function, func.Func) and _fits_on_stack(alloc, function)):
            continue
        if (deallocations := _deallocations_of_local(alloc)) is None:
            continue
        # One slot at the top of the function serves every iteration of a loop.
        entry = function.body.entry
        slot = entry.insert(
            memref.Alloca(alloc.type, alloc.dynamic_sizes, alloc.symbols, alloc.alignment),
            alloc if alloc.block is entry else entry.terminator,
        )
        slot.loc = alloc.loc
        alloc.memref.replace_all_uses_with(slot.memref)
        for op in (*deallocations, alloc):
            op.erase()


def _fits_on_stack(alloc: memref.Alloc, function: func.Func) -> bool:
    if alloc.operands:
        # Anywhere else it might be in a loop, and take more of the stack each time.
        return alloc.block is function.body.entry
    element = DataLayout.at(function).find(alloc.type.element)
    return element is not None and element.size * alloc.type.element_count <= MAX_STACK_BUFFER


def _deallocations_of_local(alloc: memref.Alloc) -> Sequence[Op] | None:
    """None if the buffer may be reachable after its function has returned, or from a later iteration."""
    uses = list(uses_through_views(alloc.memref))
    deallocations = [user for user, _ in uses if isinstance(user, memref.Dealloc)]
    # A callee cannot have freed or kept what its caller goes on to free.
    is_lent = any(op.block is alloc.block for op in deallocations)
    for user, position in uses:
        is_loan = is_lent and isinstance(user, func.Call) and not any(map(is_memref, user.results))
        if not (is_loan or isinstance(user, memref.Dealloc) or only_accesses(user, position)):
            return None
    return deallocations
