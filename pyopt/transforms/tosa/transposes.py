"""`--tosa-reduce-transposes`: cancels transposes across elementwise ops.

A transpose's fan-in is copied in the transposed layout, up to constants, reshapes of vectors and inverse transposes.
The copy takes the place of the transpose only if the whole original fan-in then dies, so the work never grows.
"""

from __future__ import annotations

from collections import Counter

from pyopt.dialects import tosa
from pyopt.dialects.tosa.constants import transposed
from pyopt.dialects.tosa.shapes import Sizes, permuted, shape_of
from pyopt.interfaces.effects import is_trivially_dead
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.transforms.tosa.ranks import reshaped


def _fan_in(op: Op) -> list[Value]:
    """The operands that must be transposed with it."""
    return list(op.inputs) if isinstance(op, tosa.Elementwise) else []


def _producers(values: list[Value]) -> list[Op]:
    """Constants are left out, since a second copy of one costs no time."""
    return [value.op for value in values if value.op and not isinstance(value.op, tosa.Const)]


class _Hoisting:
    """All that is done for one permutation."""

    def __init__(self, permutation: Sizes) -> None:
        self._permutation = permutation
        #: The transposed twin of each value that was tried; None if it has none.
        self.twins: dict[Value, Value | None] = {}
        self.candidates: list[tosa.Transpose] = []

    def twin_of(self, value: Value) -> Value | None:
        pending = [value]
        while pending:
            current = pending[-1]
            missing = [each for each in _fan_in(current.op) if each not in self.twins] if current.op else []
            if missing and current not in self.twins:
                pending.append(missing[0])
            elif pending.pop() not in self.twins:
                self.twins[current] = self._make_twin(current)
        return self.twins[value]

    def _make_twin(self, value: Value) -> Value | None:
        op, shape, permutation = value.op, shape_of(value), self._permutation
        if op is None or not isinstance(value.type, TensorType) or shape is None or len(shape) != len(permutation):
            return None
        if isinstance(op, tosa.Transpose):
            return op.input if list(permuted(op.perms, permutation)) == sorted(permutation) else None
        b, type = Builder(op.loc), value.type.with_shape(permuted(shape, permutation))
        b.after(op)
        if isinstance(op, tosa.Reshape):
            is_vector = len(shape_of(op.input) or ()) == 1 and shape.count(1) >= len(shape) - 1
            return reshaped(b, op.input, type.shape) if is_vector else None
        if isinstance(op, tosa.Const):
            # As in MLIR, a resource is not copied into the text.
            if not isinstance(op.values, DenseElementsAttr) or op.values.type.element is not type.element:
                return None
            return b.emit(tosa.Const(transposed(op.values, permutation), type))
        inputs = [twin for each in _fan_in(op) if (twin := self.twins[each])]
        if not inputs or len(inputs) < len(_fan_in(op)):
            return None
        return b.emit(op.create([*inputs, *op.operands[len(inputs) :]], [type], op.properties, op.attributes))

    def worthwhile(self) -> set[tosa.Transpose]:
        """The greatest set of candidates whose fan-in nothing else needs."""
        wanted = Counter[Op]()
        pending = [op for candidate in self.candidates for op in _producers([candidate.input])]
        for op in pending:
            wanted[op] += 1
            if wanted[op] == 1:
                pending += _producers(_fan_in(op))
        needed = [op for op in wanted if self._is_needed_elsewhere(op, wanted)]
        spoiled, good = set[Op](), set(self.candidates)
        while needed:
            op = needed.pop()
            if op in spoiled:
                continue
            spoiled.add(op)
            for user in op.results[0].users:
                if isinstance(user, tosa.Transpose) and user in good:
                    good.remove(user)
                    needed += self._give_up(user, wanted)
                elif isinstance(user, tosa.Elementwise) and wanted[user]:
                    needed.append(user)
        return good

    def _is_needed_elsewhere(self, op: Op, wanted: Counter[Op]) -> bool:
        return not all(
            user.perms == self._permutation if isinstance(user, tosa.Transpose) else wanted[user]
            for user in op.results[0].users
        )

    def _give_up(self, candidate: tosa.Transpose, wanted: Counter[Op]) -> list[Op]:
        """Take back what only `candidate` wanted. Gives the ops that those, which now stay, need."""
        needed: list[Op] = []
        pending = _producers([candidate.input])
        while pending:
            op = pending.pop()
            wanted[op] -= 1
            if not wanted[op]:
                pending += _producers(_fan_in(op))
                needed += _producers(_fan_in(op))
        return needed


@declare_pass("tosa-reduce-transposes", title="TosaReduceTransposes", anchor="func.func")
def reduce_transposes(root: Op) -> None:
    """Remove transposes that cancel across elementwise ops."""
    if not root.regions[0].has_one_block:
        return
    hoistings: dict[Sizes, _Hoisting] = {}
    for op in root.find_all(tosa.Transpose):
        if list(op.perms) != sorted(op.perms):
            hoisting = hoistings.setdefault(op.perms, _Hoisting(op.perms))
            twin = hoisting.twin_of(op.input)
            if twin and twin.type is op.output.type:
                hoisting.candidates.append(op)
    chosen = {op for hoisting in hoistings.values() for op in hoisting.worthwhile()}
    twins = {op: hoistings[op.perms].twins[op.input] for op in root.find_all(tosa.Transpose) if op in chosen}
    for op, twin in reversed(twins.items()):
        assert twin
        op.output.replace_all_uses_with(twin)
    for each in reversed(root.walk()[1:]):
        if each.block and is_trivially_dead(each):
            each.erase()
