"""MLIR's words for a syntax error, chosen by what the parser's state awaits."""

from __future__ import annotations

from pyopt.syntax.tables import State

_OPERATION = "expected operation name in quotes"
_ELEMENT = "expected element literal of primitive type"
_STRIDE = "expected a 64-bit signed integer or '?'"
_RELATION = "expected '== affine-expr' or '>= affine-expr' at end of affine constraint"
_RIGHT_OPERAND = "missing right operand of binary operator"
_CLOSERS = ("')'", "']'", "'}'", "'>'", "'#-}'")

# By the rule in progress and the symbol that it awaits. Any other quoted symbol gives "expected 'x'".
_IN_RULE = {
    ("file", "'#-}'"): "expected ',' or '#-}'",
    ("alias_definition", "'='"): "expected '=' in alias definition",
    ("resource", "resource_value"): "expected value for resource entry",
    ("operation", "'='"): "expected '=' after SSA name",
    ("result", "INTEGER"): "expected integer number of results",
    ("list{result}", "result"): "expected valid ssa identifier",
    ("generic_operation", "'('"): "expected '(' to start operand list",
    ("generic_operation", "')'"): "expected ')' to end operand list",
    ("generic_operation", "':'"): "expected ':' followed by operation type",
    ("successors", "list"): "expected block name",
    ("successors", "']'"): "expected ',' or ']'",
    ("properties", "'>'"): "expected '>' to close properties",
    ("regions", "list"): "expected '{' to begin a region",
    ("regions", "')'"): "expected ')' to end region list",
    ("region", "'}'"): _OPERATION,
    ("block_label", "':'"): "expected ':' after block name",
    ("block_argument", "':'"): "expected ':' and type for SSA operand",
    ("function_type", "'->'"): "expected '->' in function type",
    ("complex_type", "'<'"): "expected '<' in complex type",
    ("complex_type", "'>'"): "expected '>' in complex type",
    ("tuple_type", "'<'"): "expected '<' in tuple type",
    ("tuple_type", "'>'"): "expected '>' in tuple type",
    ("vector_type", "'<'"): "expected '<' in vector type",
    ("vector_type", "'>'"): "expected '>' in vector type",
    ("vector_size", "SIZE"): "expected integer",
    ("vector_size", "']'"): "missing ']' closing scalable dimension",
    ("tensor_type", "'<'"): "expected '<' in tensor type",
    ("tensor_type", "'>'"): "expected '>' in tensor type",
    ("memref_type", "'<'"): "expected '<' in memref type",
    ("memref_type", "'>'"): "expected ',' or '>' in memref type",
    ("number", "INTEGER"): "expected constant integer or floating point value",
    ("array", "']'"): "expected ',' or ']'",
    ("dictionary", "'}'"): "expected '}' in attribute dictionary",
    ("symbol_reference", "SYMBOL_ID"): "expected nested symbol reference identifier",
    ("dense_literal", "'<'"): "expected '<' after 'dense'",
    ("sparse_literal", "'<'"): "Expected '<' after 'sparse'",
    ("resource_literal", "'<'"): "expected '<' after 'dense_resource'",
    ("resource_literal", "name"): "expected identifier key for 'resource' entry",
    ("complex_element", "','"): "expected ',' between complex elements",
    ("complex_element", "')'"): "expected ')' after complex elements",
    ("dense_array", "'<'"): "expected '<' after 'array'",
    ("dense_array", "list"): "expected integer literal",
    ("dense_array", "'>'"): "expected '>' to close an array attribute",
    ("strided_layout", "'<'"): "expected '<' after 'strided'",
    ("strided_layout", "'offset'"): "expected 'offset' after comma",
    ("strided_layout", "':'"): "expected ':' after 'offset'",
    ("stride", "INTEGER"): _STRIDE,
    ("distinct_attribute", "'['"): "expected '[' after 'distinct'",
    ("distinct_attribute", "INTEGER"): "expected distinct ID",
    ("distinct_attribute", "']'"): "expected ']' to close distinct ID",
    ("distinct_attribute", "'<'"): "expected '<' after distinct ID",
    ("distinct_attribute", "'>'"): "expected '>' to close distinct attribute",
    ("affine_map_attribute", "'<'"): "expected '<' in affine map",
    ("affine_map_attribute", "'>'"): "expected '>' in affine map",
    ("affine_set_attribute", "'<'"): "expected '<' in integer set",
    ("affine_set_attribute", "'>'"): "expected '>' in integer set",
    ("affine_function", "'->'"): "expected '->' or ':'",
    ("affine_function", "'('"): "expected '(' in affine map range",
    ("affine_function", "')'"): "expected ')' in affine map range",
    ("dimensions", "')'"): "expected ')' in dimensional identifier list",
    ("symbols", "']'"): "expected ']' in symbol list",
    ("constraint", "'>'"): _RELATION,
    ("constraint", "'='"): _RELATION,
    ("affine_expr", "affine_term"): _RIGHT_OPERAND,
    ("affine_term", "affine_operand"): _RIGHT_OPERAND,
    ("affine_operand", "affine_operand"): "missing operand of negation",
    ("affine_operand", "value_use"): "expected ssa identifier",
    ("trailing_location", "'('"): "expected '(' in location",
    ("trailing_location", "')'"): "expected ')' in location",
    ("location_attribute", "'('"): "expected '(' in inline location",
    ("location_attribute", "')'"): "expected ')' in inline location",
    ("name_location", "')'"): "expected ')' after child location of NameLoc",
    ("file_location", "INTEGER"): "expected integer line number in FileLineColRange",
    ("callsite_location", "'('"): "expected '(' in callsite location",
    ("callsite_location", "'at'"): "expected 'at' in callsite location",
    ("callsite_location", "')'"): "expected ')' in callsite location",
    ("fused_location", "'>'"): "expected '>' after fused location metadata",
    ("fused_location", "'['"): "expected '[' in fused location",
    ("fused_location", "']'"): "expected ']' in fused location",
}

# By the awaited symbol alone.
_MISSING = {
    "unnamed_operation": _OPERATION,
    "value_use": "expected SSA operand",
    "block_argument": "expected SSA operand",
    "successor": "expected block name",
    "region": "expected '{' to begin a region",
    "CROSS": "expected 'x' in dimension list",
    "dictionary": "expected '{' in attribute dictionary",
    "entry": "expected attribute name",
    "element": _ELEMENT,
    "elements": _ELEMENT,
    "stride": _STRIDE,
    "affine_function": "expected '(' in dimensional identifier list",
    "affine_name": "expected bare identifier",
    "affine_expr": "expected affine expression",
    "constraint": "expected affine expression",
    "location": "expected location instance",
    "section": "expected identifier key in file metadata dictionary",
    "resource_group": "expected identifier key for 'resource' entry",
    "resource": "expected identifier key for 'resource' entry",
    **dict.fromkeys(("type", "simple_type", "result_types", "signature"), "expected non-function type"),
    **dict.fromkeys(("attribute", "untyped_attribute", "list"), "expected attribute value"),
}

# What is said where a list may be empty, but the next token neither starts an item nor closes the list.
_FIRST_ITEM = {
    "type_list": _MISSING["type"],
    "tuple_type": _MISSING["type"],
    "array": _MISSING["attribute"],
    "dictionary": _MISSING["entry"],
    "dense_literal": _ELEMENT,
    "sparse_literal": _ELEMENT,
    "elements": _ELEMENT,
    "strided_layout": _STRIDE,
    "dimensions": _MISSING["affine_name"],
    "symbols": _MISSING["affine_name"],
    "affine_function": _MISSING["affine_expr"],
    "fused_location": _MISSING["location"],
    "file": _MISSING["section"],
    "section": _MISSING["resource_group"],
    "resource_group": _MISSING["resource"],
}

#: MLIR points at the offending token for these, and just past the token before for all others.
AT_NEXT_TOKEN = frozenset((_ELEMENT, _STRIDE, _RELATION, _RIGHT_OPERAND, _MISSING["affine_expr"]))


def explain(state: State, previous_character: str, next_character: str) -> str:
    """The message for a parser that is stuck in `state`, between tokens that end and start with these characters."""
    for rule, symbol in state.expected:
        if (rule, previous_character) == ("affine_function", ":"):
            return "expected '(' in integer set constraint list"
        if (rule, previous_character, next_character) == ("memref_type", ",", ">"):
            return "expected list element"
        if previous_character in "([{<#" and symbol in _CLOSERS and rule in _FIRST_ITEM:
            return _FIRST_ITEM[rule]
        if message := _IN_RULE.get((rule, symbol)) or _MISSING.get(symbol):
            return message
    symbols = [symbol for _, symbol in state.expected]
    return f"expected {next((symbol for symbol in symbols if symbol in _CLOSERS), symbols[0])}"
