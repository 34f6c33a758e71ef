"""The ops that apply patterns or passes, and those that name a set of patterns."""

from __future__ import annotations

from collections.abc import Sequence
from types import new_class
from typing import ClassVar

from pyopt.dialects.transform.base import STRINGS, TYPED, Container, InPlace, Replacing, children_of, verify_children
from pyopt.dialects.transform.types import Param
from pyopt.ir import registry
from pyopt.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import IntegerEnum
from pyopt.ir.declare.fields import Bodies, Body, Operands, Property, operands, prop, region, regions
from pyopt.ir.declare.kinds import BOOL, DICTIONARY, FLAG, INT64, STRING
from pyopt.ir.types import I32, I64
from pyopt.support.text import quote
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer
from pyopt.syntax.scopes import ValueRef


class ParamOperand(DeclaredAttribute, name="transform.param_operand"):
    """In the options of a pass, stands for the parameter at this place among the dynamic ones."""

    index: IntegerAttr
    syntax = "`<` `index` `=` $index `>`"


class _Cleaning(InPlace):
    syntax = "`to` $target attr-dict `:` type($target)"


class ApplyCse(_Cleaning, name="transform.apply_cse"):
    pass


class ApplyDce(_Cleaning, name="transform.apply_dce"):
    pass


class ApplyLicm(_Cleaning, name="transform.apply_licm"):
    pass


class ApplyPass(Replacing, name="transform.apply_registered_pass"):
    pass_name: Property[str] = prop(STRING)
    dynamic_options: Operands = operands(Param)
    options: Property[DictionaryAttr] = prop(DICTIONARY, default=DictionaryAttr(()))
    syntax = "$pass_name (`with` `options` `=` custom<PassOptions>($options, $dynamic_options)^)? `to` $target" + TYPED

    def verify(self) -> None:
        used, count = set[int](), len(self.dynamic_options)
        for index in _param_indices(ArrayAttr(tuple(self.options.as_dict().values()))):
            if not 0 <= index < count:
                bounds = f"is out of bounds for the number of dynamic options: {count}"
                raise self.error(f"dynamic option index {index} {bounds}")
            if index in used:
                raise self.error(f"dynamic option index {index} is already used in options")
            used.add(index)
        if len(used) != count:
            raise self.error("a param operand does not have a corresponding param_operand attr in the options dict")


def _param_indices(option: Attribute) -> list[int]:
    if isinstance(option, ArrayAttr):
        return [index for each in option.elements for index in _param_indices(each)]
    return [option.index.value] if isinstance(option, ParamOperand) else []


def _parse_options(p: Parser) -> tuple[DictionaryAttr, list[ValueRef]]:
    params: list[ValueRef] = []

    def value(key: str) -> Attribute:
        if p.at("["):
            return ArrayAttr(tuple(p.delimited("[]", lambda: value(key), " in options dictionary")))
        if param := p.accept_operand():
            params.append(param)
            return ParamOperand(IntegerAttr(len(params) - 1, I64))
        if not p.at_attribute():
            raise p.error(f"expected a valid attribute or operand as value associated to key '{key}'")
        if isinstance(attribute := p.attribute(), ParamOperand):
            raise p.error(
                "the param_operand attribute is a marker reserved for indicating a value will be passed via params "
                "and is only used in the generic print format"
            )
        return attribute

    def entry() -> tuple[str, Attribute]:
        key = p.accept_string() or p.accept_keyword()
        if not key:
            raise p.error("expected key to either be an identifier or a string")
        if not p.accept("="):
            raise p.error("expected '=' after key in key-value pair")
        return key, value(key)

    entries = p.delimited("{}", entry, " in options dictionary")
    if len(dict(entries)) != len(entries):
        raise p.error("duplicate keys found in options dictionary")
    return DictionaryAttr.of(dict(entries)), params


def _print_options(p: Printer, options: DictionaryAttr, params: Sequence[Value]) -> None:
    def text(value: Attribute) -> str:
        if isinstance(value, ArrayAttr):
            return f"[{', '.join(map(text, value.elements))}]"
        return p.value(params[value.index.value]) if isinstance(value, ParamOperand) else p.attribute(value)

    p.write("{" + ", ".join(f"{quote(key)} = {text(value)}" for key, value in options.entries) + "}")


DIRECTIVES["PassOptions"] = Directive(_parse_options, _print_options)


class Patterns(Op):
    """Names patterns for `apply_patterns`."""

    syntax = "attr-dict"


class ConversionPatterns(Op):
    """Names patterns for `apply_conversion_patterns`."""

    syntax = "attr-dict"
    needs_llvm_types: ClassVar[bool] = True


class TypeConversion(Op):
    syntax = "attr-dict"


class ApplyPatterns(Container, InPlace, name="transform.apply_patterns"):
    patterns: Body = region(max_blocks=1)
    apply_cse: Property[bool] = prop(FLAG, default=False)
    max_iterations: Property[int] = prop(INT64, default=-1)
    max_num_rewrites: Property[int] = prop(INT64, default=-1)
    syntax = "`to` $target $patterns attr-dict `:` type($target)"

    def verify(self) -> None:
        expectation = "expected children ops to implement PatternDescriptorOpInterface"
        verify_children(self, self.patterns, Patterns, expectation, "op without interface")


class ApplyConversion(Container, InPlace, name="transform.apply_conversion_patterns"):
    patterns: Body = region(max_blocks=1)
    converters: Bodies = regions(max_blocks=1)
    legal_ops: Property[tuple[str, ...] | None] = prop(STRINGS, default=None)
    illegal_ops: Property[tuple[str, ...] | None] = prop(STRINGS, default=None)
    legal_dialects: Property[tuple[str, ...] | None] = prop(STRINGS, default=None)
    illegal_dialects: Property[tuple[str, ...] | None] = prop(STRINGS, default=None)
    partial_conversion: Property[bool] = prop(FLAG, default=False)
    preserve_handles: Property[bool] = prop(FLAG, default=False)
    syntax = "`to` $target $patterns (`with` `type_converter` $converters^)? attr-dict `:` type($target)"

    @property
    def consumed_positions(self) -> Sequence[int]:
        return () if self.preserve_handles else (0,)

    def verify(self) -> None:
        if len(self.converters) > 1:
            raise self.error("expected 1 or 2 regions")
        expectation = "expected pattern children ops to implement ConversionPatternDescriptorOpInterface"
        verify_children(self, self.patterns, ConversionPatterns, expectation, "op without interface")
        for converter in self.converters:
            if len(children := children_of(converter)) != 1:
                raise self.error("expected exactly one op in default type converter region")
            expectation = "expected default converter child op to implement TypeConverterBuilderOpInterface"
            verify_children(self, converter, TypeConversion, expectation, "op without interface")
            for named in children_of(self.patterns):
                needs_llvm_types = isinstance(named, ConversionPatterns) and named.needs_llvm_types
                if needs_llvm_types and not isinstance(children[0], LlvmTypes):
                    raise named.error("expected LLVMTypeConverter")


class LlvmTypes(TypeConversion, name="transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter"):
    use_aligned_alloc: Property[bool] = prop(BOOL, default=False, stored=False)
    index_bitwidth: Property[int] = prop(INT64, default=64, stored=False)
    use_generic_functions: Property[bool] = prop(BOOL, default=False, stored=False)
    use_bare_ptr_call_conv: Property[bool] = prop(BOOL, default=False, stored=False)
    data_layout: Property[str | None] = prop(STRING, default=None)


class CastShapes(TypeConversion, name="transform.type_conversion.tensor.cast_shape_dynamic_dims"):
    ignore_dynamic_info: Property[bool] = prop(FLAG, default=False)
    syntax = "(`ignore_dynamic_info` $ignore_dynamic_info^)? attr-dict"


class DialectToLlvm(ConversionPatterns, name="transform.apply_conversion_patterns.dialect_to_llvm"):
    dialect_name: Property[str] = prop(STRING)
    syntax = "$dialect_name attr-dict"

    def verify(self) -> None:
        if self.dialect_name not in (*registry.MLIR_DIALECTS, *registry.dialect_names()):
            raise self.error(f"unknown dialect or dialect not loaded: {self.dialect_name}")


class FuncToLlvm(ConversionPatterns, name="transform.apply_conversion_patterns.func.func_to_llvm"):
    pass


class VectorToLlvm(ConversionPatterns, name="transform.apply_conversion_patterns.vector.vector_to_llvm"):
    reassociate_fp_reductions: Property[bool] = prop(BOOL, default=False)
    force_32bit_vector_indices: Property[bool] = prop(BOOL, default=True)
    use_vector_alignment: Property[bool] = prop(BOOL, default=False)


class ScfToBranches(ConversionPatterns, name="transform.apply_conversion_patterns.scf.scf_to_control_flow"):
    needs_llvm_types = False


class ScfRetyping(ConversionPatterns, name="transform.apply_conversion_patterns.scf.structural_conversions"):
    needs_llvm_types = False


PATTERNS_PREFIX = "transform.apply_patterns."

_WITHOUT_OPTIONS = {
    "": "canonicalization",
    "scf.": "for_loop_canonicalization",
    "memref.": """expand_ops expand_strided_metadata extract_address_computations fold_memref_alias_ops
        resolve_ranked_shaped_type_result_dims""",
    "tensor.": """bubble_up_extract_slice decompose_concat drop_redundant_insert_slice_rank_expansion
        fold_into_pack_and_unpack fold_tensor_subset_ops fold_tensor_subset_ops_into_vector_transfers
        merge_consecutive_insert_extract_slice reassociative_reshape_folding""",
    "linalg.": """decompose_pack_unpack decompose_pad erase_unnecessary_inputs fold_add_into_dest
        fold_unit_extent_dims_via_reshapes fold_unit_extent_dims_via_slices pad_vectorization
        tiling_canonicalization""",
    "vector.": """cast_away_vector_leading_one_dim drop_inner_most_unit_dims_from_xfer_ops
        drop_unit_dims_with_shape_cast elementwise_to_vector fold_arith_extension interleave_to_shuffle lower_bitcast
        lower_broadcast lower_create_mask lower_gather lower_interleave lower_masked_transfers lower_masks
        lower_outerproduct lower_scan lower_shape_cast materialize_masks rank_reducing_subview_patterns
        reduction_to_contract rewrite_narrow_types sink_mem_ops sink_ops transfer_permutation_patterns
        unroll_from_elements unroll_to_elements""",
}
for _dialect, _names in _WITHOUT_OPTIONS.items():
    for _name in _names.split():
        new_class(_name.title().replace("_", ""), (Patterns,), {"name": PATTERNS_PREFIX + _dialect + _name})


class AllocToAlloca(Patterns, name="transform.apply_patterns.memref.alloc_to_alloca"):
    size_limit: Property[int | None] = prop(INT64, default=None)
    syntax = "(`size_limit` `(` $size_limit^ `)`)? attr-dict"


class FoldingEmpty(Patterns):
    fold_single_use_only: Property[bool] = prop(BOOL, default=False)


class FoldTensorEmpty(FoldingEmpty, name="transform.apply_patterns.tensor.fold_tensor_empty"):
    pass


class FoldRelayoutOfEmpty(FoldingEmpty, name="transform.apply_patterns.linalg.fold_pack_unpack_into_empty"):
    pass


class RewriteAsConstant(Patterns, name="transform.apply_patterns.tensor.rewrite_as_constant"):
    aggressive: Property[bool] = prop(FLAG, default=False)
    syntax = "(`aggressive` $aggressive^)? attr-dict"


def _strategies(cases: str) -> IntegerEnum:
    return IntegerEnum(cases.split(), type=I32)


_BY_STRATEGY = "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict"


class LowerContraction(Patterns, name="transform.apply_patterns.vector.lower_contraction"):
    lowering_strategy: Property[str] = prop(
        _strategies("dot llvmintr outerproduct parallelarith"), default="outerproduct"
    )
    syntax = _BY_STRATEGY


class LowerMultiReduction(Patterns, name="transform.apply_patterns.vector.lower_multi_reduction"):
    lowering_strategy: Property[str] = prop(_strategies("innerparallel innerreduction"), default="innerparallel")
    syntax = _BY_STRATEGY


class LowerTranspose(Patterns, name="transform.apply_patterns.vector.lower_transpose"):
    lowering_strategy: Property[str] = prop(_strategies("eltwise llvmintr shuffle_1d shuffle_16x16"), default="eltwise")
    avx2_lowering_strategy: Property[bool] = prop(BOOL, default=False)
    syntax = """oilist(`lowering_strategy` `=` $lowering_strategy
        | `avx2_lowering_strategy` `=` $avx2_lowering_strategy) attr-dict"""


class LowerTransfer(Patterns, name="transform.apply_patterns.vector.lower_transfer"):
    max_transfer_rank: Property[int] = prop(INT64, default=1)
    syntax = "(`max_transfer_rank` `=` $max_transfer_rank^)? attr-dict"


class TransferToScf(Patterns, name="transform.apply_patterns.vector.transfer_to_scf"):
    max_transfer_rank: Property[int] = prop(INT64, default=1)
    full_unroll: Property[bool] = prop(BOOL, default=False)
    syntax = "oilist(`max_transfer_rank` `=` $max_transfer_rank | `full_unroll` `=` $full_unroll) attr-dict"


class SplitTransfer(Patterns, name="transform.apply_patterns.vector.split_transfer_full_partial"):
    split_transfer_strategy: Property[str] = prop(
        _strategies("none vector-transfer linalg-copy force-in-bounds"), default="linalg-copy"
    )
    syntax = "(`split_transfer_strategy` `=` $split_transfer_strategy^)? attr-dict"
