"""Several variables that view one buffer as different types become one, for clients that allow no aliases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pyopt.dialects import spirv
from pyopt.ir.core import Op
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import NumberType, Type
from pyopt.ir.values import Value
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.conversion import not_legalized
from pyopt.rewrite.rewriter import Rewriter


def _element(variable: spirv.GlobalVariable) -> Type | None:
    """That of a buffer which is one unsized array of numbers or vectors."""
    struct = variable.type.pointee
    array = struct.member(0) if isinstance(struct, spirv.StructType) and len(struct.members) == 1 else None
    element = array.element if isinstance(array, spirv.RuntimeArrayType) else None
    return element if isinstance(element, NumberType | VectorType) else None


def _finest(elements: Sequence[Type]) -> int | None:
    """The position of the type from which all others can be put together: the smallest vector, or else scalar."""
    candidates = [each for each in elements if isinstance(each, VectorType)] or elements
    best = min(candidates, key=spirv.bit_count)
    if any(spirv.member_count(each) % 2 or spirv.bit_count(each) % spirv.bit_count(best) for each in candidates):
        return None
    if any(spirv.bit_count(each.scalar) % spirv.bit_count(best.scalar) for each in elements):
        return None
    return elements.index(best)


def _redirect_chain(chain: Op, base: Value, old: Type, new: Type) -> None:
    if not isinstance(chain, spirv.AccessChain):
        raise not_legalized(chain)
    b, (*path, last) = Rewriter.preceding(chain), chain.indices
    old_bits, new_bits = spirv.bit_count(old), spirv.bit_count(new)
    if old is new or (old_bits == new_bits and not isinstance(new, VectorType)):
        path.append(last)
    elif isinstance(new, VectorType) and not isinstance(old, VectorType):
        if new_bits % old_bits:
            raise not_legalized(chain)
        ratio = b.emit(spirv.Constant.of(new_bits // old_bits, last.type))
        path += b.emit(spirv.SDiv(last, ratio)), b.emit(spirv.SMod(last, ratio))
    else:
        path.append(b.emit(spirv.IMul(last, b.emit(spirv.Constant.of(old_bits // new_bits, last.type)))))
    made = b.insert(spirv.AccessChain.build(base, *path))
    for user in chain.result.users:
        if made.result.type is not chain.result.type:
            _redirect_access(user, made)
    b.replace(chain, made.result)


def _redirect_access(access: Op, chain: spirv.AccessChain) -> None:
    b, stored = Rewriter.preceding(access), spirv.pointer_type(chain.result).pointee
    if isinstance(access, spirv.Load):
        b.replace(access, _gather(b, access, chain))
    elif isinstance(access, spirv.Store) and spirv.bit_count(access.value.type) == spirv.bit_count(stored):
        access.pointer, access.value = chain.result, b.emit(spirv.Bitcast(access.value, stored))
    else:
        raise not_legalized(access)


def _gather(b: Builder, load: spirv.Load, chain: spirv.AccessChain) -> Value:
    """Its value, from as many consecutive elements as that takes."""
    wanted, parts = load.result.type, [b.emit(spirv.Load(chain.result))]
    stored = parts[0].type
    count = spirv.bit_count(wanted) // spirv.bit_count(stored)
    if count == 1:
        return b.emit(spirv.Bitcast(parts[0], wanted))
    if not 1 < count <= 4:
        raise not_legalized(load)
    *path, position = chain.indices
    one = b.emit(spirv.Constant.of(1, position.type))
    for _ in range(count - 1):
        position = b.emit(spirv.IAdd(position, one))
        parts.append(b.emit(spirv.Load(b.emit(spirv.AccessChain.build(chain.base, *path, position)))))
    if not isinstance(wanted, VectorType):
        return b.emit(spirv.Bitcast(b.emit(spirv.CompositeConstruct(parts, VectorType((count,), stored))), wanted))
    if wanted.element is not stored.scalar:
        lanes = wanted.element_count // count
        parts = [
            b.emit(spirv.Bitcast(part, wanted.with_shape([lanes]) if lanes > 1 else wanted.element)) for part in parts
        ]
    return b.emit(spirv.CompositeConstruct(parts, wanted))


def _unify(module: spirv.Module, variables: Sequence[spirv.GlobalVariable]) -> None:
    elements = list(filter(None, map(_element, variables)))
    if len(elements) < len(variables) or (position := _finest(elements)) is None:
        return
    kept = variables[position]
    replaced = {each.sym_name: element for each, element in zip(variables, elements, strict=True) if each is not kept}
    for address in module.find_all(spirv.AddressOf):
        if address.variable in replaced:
            base = Builder.preceding(address).emit(spirv.AddressOf(kept.sym_name, kept.type))
            for user in address.result.users:
                _redirect_chain(user, base, replaced[address.variable], elements[position])
            address.erase()
    for entry in module.find_all(spirv.EntryPoint):
        entry.interface = tuple(dict.fromkeys(kept.sym_name if name in replaced else name for name in entry.interface))
    for variable in variables:
        if variable is not kept:
            variable.erase()
    kept.set_attribute(spirv.ALIASED, None)


@declare_pass("spirv-unify-aliased-resource", title="SPIRVUnifyAliasedResourcePass")
def unify_aliased_resources(root: Op) -> None:
    """Reach each buffer through one variable, where several with its binding are marked aliased."""
    for module in root.find_all(spirv.Module):
        by_place = defaultdict(list)
        for variable in module.find_all(spirv.GlobalVariable):
            if spirv.ALIASED in variable.attributes and None not in (
                place := (variable.descriptor_set, variable.binding)
            ):
                by_place[place].append(variable)
        for variables in by_place.values():
            _unify(module, variables)
        for variables in by_place.values():
            if len(variables) == 1:
                variables[0].set_attribute(spirv.ALIASED, None)
