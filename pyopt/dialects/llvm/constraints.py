"""The types that LLVM's operands and results may have."""

from __future__ import annotations

from pyopt.dialects.llvm import types
from pyopt.ir.declare.constraints import Bool, Constraint, SignlessInteger, exactly, instance_of, signless
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import Type
from pyopt.syntax.format.groups import Directive
from pyopt.syntax.parser import Parser

AnyLLVM = Constraint("LLVM dialect-compatible type", types.is_compatible_outside)
Primitive = AnyLLVM.where("primitive LLVM type", types.is_argument_type)
Loadable = Constraint("LLVM type with size", types.is_loadable)
Float = Constraint("floating point LLVM type", types.is_float)
Pointer = instance_of(types.PointerType, "LLVM pointer type", "llvm.ptr")
DefaultPointer = exactly(types.PTR, "LLVM pointer in address space 0")
Token = exactly(types.TokenType(), "LLVM token type")
Int32 = signless(32)
Struct = instance_of(types.StructType, "LLVM structure type")
Aggregate = instance_of(types.AggregateType, "LLVM aggregate type")
NonAggregate = AnyLLVM.where("LLVM-compatible non-aggregate type", lambda type: not Aggregate.accepts(type))
Vector = Constraint("LLVM dialect-compatible vector type", types.is_vector, kind=(VectorType, "builtin.vector"))


def vector_of(element: Constraint) -> Constraint:
    summary = f"LLVM dialect-compatible vector of {element.summary}"
    return Vector.where(summary, lambda type: element.accepts(type.scalar))


def checked_type(operand_name: str, constraint: Constraint) -> Directive:
    """For the type of an operand from which others are inferred, and so has to be right as soon as it is read."""

    def parse(p: Parser) -> tuple[Type]:
        start, type = p.position, p.type()
        if constraint.kind and not isinstance(type, constraint.kind[0]):
            raise p.wrong_kind(type, constraint.kind[1], start)
        if not constraint.accepts(type):
            raise p.error(f"'{operand_name}' must be {constraint.summary}, but got '{type}'", p.op_start)
        return (type,)

    return Directive(parse, lambda p, type: p.write(p.type(type)))


def scalar_or_vector_of(element: Constraint) -> Constraint:
    return element | vector_of(element)


Mask = vector_of(Bool)
IntVector = vector_of(SignlessInteger)
FloatVector = vector_of(Float.named("floating-point"))
PointerVector = vector_of(Pointer)
Bools = scalar_or_vector_of(Bool)
Integers = scalar_or_vector_of(SignlessInteger)
Floats = scalar_or_vector_of(Float)
Pointers = scalar_or_vector_of(Pointer)
