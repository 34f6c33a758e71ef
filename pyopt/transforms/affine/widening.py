"""Rewrites a nest of affine loops on scalars into one on vectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.analysis.presburger.rows import UndecidedError, added, difference
from pyopt.analysis.value_bounds import Facts
from pyopt.dialects import affine, arith, ub, vector
from pyopt.dialects.affine.access import Access
from pyopt.dialects.affine.analysis.loops import loop_of, trip_count_divisor
from pyopt.dialects.affine.compose import InputList, compose, composed_apply
from pyopt.dialects.arith.combiners import starting_value
from pyopt.dialects.arith.indices import index_value
from pyopt.interfaces.constants import constant_of
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import ZERO, simplify
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, INDEX, NumberType, Type
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine.reductions import Reduction, reductions_of


class _UnsuitedError(Exception):
    """An op of the nest has no form on vectors."""


def _steps_of(access: Access, variable: Value) -> list[AffineExpr]:
    """By how much each subscript grows when `variable` grows by one."""
    map, inputs = compose(access.map, access.inputs)
    later: dict[AffineExpr, AffineExpr] = {
        input: input + 1 for input, value in InputList.of(map, inputs).items() if value is variable
    }
    return [simplify(result.rewrite(later.get) - result) for result in map.results]


def varying_dims(access: Access, variable: Value) -> list[int]:
    return [dim for dim, step in enumerate(_steps_of(access, variable)) if step is not ZERO]


def widen_nest(root: affine.For, lanes: Mapping[affine.For, int], shape: tuple[int, ...]) -> bool:
    """`lanes` has the dimension of the vectors along which each chosen loop runs. If it fails, nothing has changed."""
    widener = _Widener(root, lanes, shape)
    try:
        widener.widen(root)
    except _UnsuitedError:
        for op in reversed(widener.outside):
            Rewriter().erase(op)
        return False
    widener.r.replace(root, [widener.scalars[each] for each in root.results])
    return True


class _Widener:
    def __init__(self, root: affine.For, lanes: Mapping[affine.For, int], shape: tuple[int, ...]) -> None:
        self.root, self.lanes, self.shape = root, lanes, shape
        self.r = Rewriter.preceding(root)
        self.vectors: dict[Value, Value] = {}
        self.scalars: dict[Value, Value] = {}
        self.loops: dict[affine.For, affine.For] = {}
        #: The new ops that are not inside the new nest, and that nest.
        self.outside: list[Op] = []

    def _emit(self, op: Op) -> Op:
        self.r.insert(op)
        if not any(loop.contains(op) for loop in self.loops.values()):
            self.outside.append(op)
        return op

    def _value(self, op: Op) -> Value:
        return self._emit(op).results[0]

    def _type_for(self, scalar: Type) -> VectorType:
        if not isinstance(scalar, NumberType):
            raise _UnsuitedError
        return VectorType(self.shape, scalar)

    def _splat(self, number: Attribute, type: Type) -> Value:
        assert isinstance(number, IntegerAttr | FloatAttr)
        return self._value(arith.Constant(DenseElementsAttr.of(self._type_for(type), [number])))

    def _scalars_for(self, values: Sequence[Value]) -> list[Value]:
        if not all(each in self.scalars or self.root.is_defined_outside(each) for each in values):
            raise _UnsuitedError
        return [self.scalars.get(each, each) for each in values]

    def _chosen_around(self, op: Op) -> list[affine.For]:
        return [outer for outer in op.ancestors() if isinstance(outer, affine.For) and outer in self.lanes]

    @property
    def _host(self) -> Op:
        """The op into which new ones now go."""
        host = self.r.current_block.parent
        assert host
        return host

    def _vector_for(self, value: Value, user: Op) -> Value:
        known = self.vectors.get(value)
        # One that was made inside an earlier loop cannot be seen from here.
        if known and known.block and (known.block is self.r.current_block or known.block.ancestor_of(self._host)):
            return known
        is_uniform = self.root.is_defined_outside(value) or (loop_of(value) and loop_of(value) not in self.lanes)
        if isinstance(value.op, arith.Constant) and (around := self._chosen_around(user)):
            with self.r.at_start(self.loops[around[0]].body.entry):
                self.vectors[value] = self._splat(value.op.value, value.type)
        elif is_uniform:
            (scalar,) = self._scalars_for([value])
            with self.r.after_value(scalar):
                self.vectors[value] = self._value(vector.Broadcast(scalar, self._type_for(value.type)))
        else:
            raise _UnsuitedError
        return self.vectors[value]

    def widen(self, op: Op) -> None:
        self.r.loc = op.loc
        if isinstance(op, affine.For):
            self._widen_loop(op)
        elif isinstance(op, affine.Load):
            place = self._scalars_for([op.memref])[0], self._indices(op)
            map, mask = self._permutation(op), self._mask(op)
            padding = self._value(ub.Poison(op.result.type))
            in_bounds = (False,) * len(self.shape)
            read = vector.TransferRead(*place, padding, map, in_bounds, self._type_for(op.result.type), mask)
            self.vectors[op.result] = self._value(read)
        elif isinstance(op, affine.Store):
            value, map = self._vector_for(op.value, op), self._permutation(op)
            if ZERO in map.results:
                raise _UnsuitedError
            place = self._scalars_for([op.memref])[0], self._indices(op)
            self._emit(vector.TransferWrite(value, *place, map, (False,) * len(self.shape), None, self._mask(op)))
        elif isinstance(op, arith.Constant):
            self._vector_for(op.result, op)
            if op.result.type is INDEX:
                self.scalars[op.result] = self._value(op.clone())
        elif isinstance(op, affine.Apply):
            self.scalars[op.result] = self._value(affine.Apply(op.map, self._scalars_for(op.inputs)))
        elif op.elementwise:
            operands = [self._vector_for(each, op) for each in op.operands]
            types = [self._type_for(each.type) for each in op.results]
            new = self._emit(op.create(operands, types, op.properties, op.attributes))
            self.vectors.update(zip(op.results, new.results, strict=True))
        else:
            raise _UnsuitedError

    def _widen_loop(self, loop: affine.For) -> None:
        is_chosen = loop in self.lanes
        reductions = (reductions_of(loop) or []) if is_chosen else []
        bounds_use = compose(*loop.lower_bound)[1] + compose(*loop.upper_bound)[1]
        is_nested_alike = is_chosen and any(self.lanes[each] == self.lanes[loop] for each in self._chosen_around(loop))
        if (is_chosen and loop.step != 1) or is_nested_alike or any(loop_of(each) in self.lanes for each in bounds_use):
            raise _UnsuitedError
        if is_chosen:
            inits = [self._splat(starting_value(each.kind, each.term.type), each.term.type) for each in reductions]
        else:
            inits = [self._vector_for(each, loop) for each in loop.inits]
        lower, upper = (
            affine.Bound(map, self._scalars_for(inputs)) for map, inputs in (loop.lower_bound, loop.upper_bound)
        )
        new = affine.For.build(lower, upper, self.shape[self.lanes[loop]] if is_chosen else loop.step, inits)
        self._emit(new)
        self.loops[loop], self.scalars[loop.induction_variable] = new, new.induction_variable
        self.vectors.update(zip((*loop.iter_args, *loop.outputs), (*new.iter_args, *new.outputs), strict=True))
        for reduction, init, output, lanes in zip(reductions, loop.inits, loop.outputs, new.outputs, strict=False):
            total = self._value(vector.Reduction(reduction.kind, lanes, init.type))
            if constant_of(init) is not starting_value(reduction.kind, reduction.term.type):
                total = self._value(type(reduction.combiner)(total, *self._scalars_for([init])))
            self.scalars[output] = total
            del self.vectors[output]
        with self.r.at_start(new.body.entry):
            self._fill(loop, new, reductions)

    def _fill(self, loop: affine.For, new: affine.For, reductions: Sequence[Reduction]) -> None:
        is_masked = reductions and self._is_partial(loop)
        mask = self._value(vector.CreateMask([self._left_of(loop)], self._type_for(I1))) if is_masked else None
        for op in loop.body.entry.without_terminator():
            self.widen(op)
        if not loop.inits:
            return
        last = self._emit(affine.Yield([self._vector_for(each, loop.body.entry.terminator) for each in loop.yielded]))
        for position, reduction in enumerate(reductions if mask else ()):
            combiner, term = last.operands[position].op, self.vectors[reduction.term]
            assert combiner and mask
            with self.r.before(combiner):
                kept = self._value(arith.Select(mask, term, new.inits[position]))
            combiner.set_operands([kept if each is term else each for each in combiner.operands])

    def _is_partial(self, loop: affine.For) -> bool:
        """Whether its last vector may reach past its last iteration."""
        return bool(trip_count_divisor(loop) % self.shape[self.lanes[loop]])

    def _left_of(self, loop: affine.For) -> Value:
        """The iterations from this one on."""
        new = self.loops[loop]
        end = self.r.emit((affine.Apply if len(new.upper_map.results) == 1 else affine.Min)(*new.upper_bound))
        left = composed_apply(self.r, AffineDim(0) - AffineDim(1), [end, new.induction_variable])
        if not end.uses and end.op:
            end.op.erase()
        return left

    def _indices(self, access: Access) -> list[Value]:
        inputs = self._scalars_for(access.inputs)
        if access.map is AffineMap.identity(len(access.map.results)):
            return inputs
        return [self._value(affine.Apply(access.map.replace(results=(each,)), inputs)) for each in access.map.results]

    def _dims_along(self, access: Access) -> dict[affine.For, int]:
        """The memref dimension along which each chosen loop moves it, one element at a time."""
        dims: dict[affine.For, int] = {}
        for loop in self._chosen_around(access):
            steps = _steps_of(access, loop.induction_variable)
            for dim in varying_dims(access, loop.induction_variable):
                if steps[dim].constant != 1 or dim in dims.values():
                    raise _UnsuitedError
                dims[loop] = dim
        return dims

    def _permutation(self, access: Access) -> AffineMap:
        results: list[AffineExpr] = [ZERO] * len(self.shape)
        for loop, dim in self._dims_along(access).items():
            results[self.lanes[loop]] = AffineDim(dim)
        return AffineMap(len(access.map.results), 0, tuple(results))

    def _mask(self, access: Access) -> Value | None:
        """A write needs one unless the lanes past each loop's end are also past the end of the memref."""
        dims = self._dims_along(access)
        loose = [
            loop for loop, dim in dims.items() if self._is_partial(loop) and not _ends_with_memref(access, loop, dim)
        ]
        if not (loose and isinstance(access, affine.Store)):
            return None
        loops = sorted(dims, key=dims.__getitem__)
        shape = tuple([self.shape[self.lanes[loop]] for loop in loops])
        sizes = [
            self._left_of(loop) if loop in loose else index_value(self.r, size)
            for loop, size in zip(loops, shape, strict=True)
        ]
        return self._value(vector.CreateMask(sizes, VectorType(shape, I1)))


def _ends_with_memref(access: Access, loop: affine.For, dim: int) -> bool:
    facts = Facts()
    try:
        subscript = facts.of_map(access.map, access.inputs)[dim]
        ends = facts.of_map(*loop.upper_bound)
    except UndecidedError:
        return False
    size, variable = facts.size(access.memref, dim), facts.of(loop.induction_variable)
    return all(facts.proves_at_most(size, added(difference(subscript, variable), end)) for end in ends)
