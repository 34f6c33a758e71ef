"""The types that LLVM's operands and results may have."""

from __future__ import annotations

from pyopt.dialects.llvm import types
from pyopt.ir.constraints import Bool, Constraint, SignlessInteger, exactly, instance_of

AnyLLVM = Constraint("LLVM dialect-compatible type", types.is_compatible_outside)
Primitive = AnyLLVM.where("primitive LLVM type", types.is_argument_type)
Loadable = Constraint("LLVM type with size", types.is_loadable)
Float = Constraint("floating point LLVM type", types.is_float)
Pointer = instance_of(types.PointerType, "LLVM pointer type", "llvm.ptr")
DefaultPointer = exactly(types.PTR, "LLVM pointer in address space 0")
Struct = instance_of(types.StructType, "LLVM structure type")
Aggregate = instance_of(types.AggregateType, "LLVM aggregate type")
NonAggregate = AnyLLVM.where("LLVM-compatible non-aggregate type", lambda type: not Aggregate.accepts(type))
Vector = Constraint("LLVM dialect-compatible vector type", types.is_vector)


def vector_of(element: Constraint) -> Constraint:
    summary = f"LLVM dialect-compatible vector of {element.summary}"
    return Vector.where(summary, lambda type: element.accepts(type.scalar))


def scalar_or_vector_of(element: Constraint) -> Constraint:
    return element | vector_of(element)


Mask = vector_of(Bool)
Bools = scalar_or_vector_of(Bool)
Integers = scalar_or_vector_of(SignlessInteger)
Floats = scalar_or_vector_of(Float)
Pointers = scalar_or_vector_of(Pointer)
