"""What is public of each class in the API, besides its name."""

import inspect

from pyopt.support.interning import Interned

#: The parameters of its constructor.
CONSTRUCTORS = {
    "AffineDim": "position",
    "AffineMap": "dim_count symbol_count results",
    "Aliases": "",
    "ArrayAttr": "elements",
    "Block": "argument_types",
    "Builder": "loc",
    "CallGraph": "root",
    "ConstantPropagation": "",
    "ConversionTarget": "legal illegal dynamic full",
    "Dialect": "name constant",
    "Dominance": "",
    "Effect": "kind value",
    "IntegerAttr": "value type",
    "MemRefType": "shape element",
    "Module": "",
    "PatternSet": "included",
    "Region": "blocks",
    "StringAttr": "value",
    "SymbolTables": "",
    "TensorType": "shape element",
    "VectorType": "shape element",
}

MEMBERS = {
    "AffineMap": "results identity selecting compose",
    "Aliases": "may_alias",
    "ArrayAttr": "elements",
    "Block": "arguments parent terminator",
    "Builder": "preceding insert emit clone add_block before after at_start at_end",
    "CallGraph": "callee_of calls_of",
    "CallOp": "callee arguments outputs",
    "CompileError": "note hint",
    "ConstantLike": "constant",
    "ConversionRewriter": "converted expanded replace_value",
    "DeclaredAttribute": "syntax problem",
    "DeclaredType": "syntax problem",
    "DenseElementsAttr": "type of_numbers numbers",
    "Dominance": "is_available properly_dominates",
    "FloatAttr": "of value type",
    "FunctionOp": "sym_name function_type body sym_visibility",
    "InliningLimits": "subject can_host can_move_to",
    "IntegerAttr": "value type",
    "LLVMLowering": "subject lower",
    "LLVMRepresentation": "subject stands_for",
    "MemRefType": "shape element",
    "Module": "op verify",
    "OnBuffers": "subject compute dynamic_sizes",
    "Op": "syntax rules pure terminator isolated operands results regions loc parent walk find_all get_attribute "
    "set_attribute clone error warning remark verify effects",
    "Region": "entry arguments take",
    "ReturnOp": "values",
    "Rewriter": "insert emit before after clone preceding replace replace_with erase modifying",
    "SparseForward": "facts unknown join transfer",
    "StringAttr": "value",
    "SymbolTables": "lookup",
    "SymbolUser": "verify_symbol_uses",
    "TensorType": "shape element",
    "TypeConverter": "convert expand",
    "Value": "type users defined_by",
    "VectorType": "shape element",
}


def constructor(cls):
    """Its signature with the public parameters alone; None if users do not construct it."""
    if cls.__name__ not in CONSTRUCTORS:
        return None
    if issubclass(cls, Interned):
        empty, kind = inspect.Parameter.empty, inspect.Parameter.POSITIONAL_OR_KEYWORD
        parameters = [inspect.Parameter(name, kind, default=getattr(cls, name, empty)) for name in cls.parameter_names]
    else:
        parameters = inspect.signature(cls).parameters.values()
    public = CONSTRUCTORS[cls.__name__].split()
    return inspect.Signature([parameter for parameter in parameters if parameter.name in public])


def members(cls):
    """Each public member by name: a function, a property or, for a field, whatever the class holds of it."""
    names = MEMBERS.get(cls.__name__, "").split()
    annotated = {name for base in cls.__mro__ for name in inspect.get_annotations(base)}
    return {name: getattr(cls, name, None) if name in annotated else getattr(cls, name) for name in names}
