"""What each handle of a script stands for. Handles follow replacements, and are invalidated by what consumes them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from pyopt.dialects.transform import types
from pyopt.dialects.transform.base import Step
from pyopt.interfaces.casts import CastLike
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, IntegerAttr, TypeAttr
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import BlockArgument, Op, OpResult, Region, Value
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.types import Type
from pyopt.rewrite.listeners import Listener
from pyopt.schedules.failures import Payload, silenceable

#: Adds to an error the notes that say why a handle is stale.
Explanation = Callable[[CompileError], CompileError]

_STALE = "op uses a handle invalidated by a previously executed transform op"
_AND_NESTED = (
    " and invalidates all handles to payload IR entities associated with this operand and entities nested in them"
)
#: Each gives on its first operand under another type.
_RESHAPES = ("tensor.collapse_shape", "tensor.expand_shape", "tensor.reshape")


class Handles(Listener):
    def __init__(self, root: Op) -> None:
        self._root = root
        self._payloads: dict[Value, list[Payload]] = {}
        self._holders: dict[Payload, dict[Value, None]] = {}
        self._successors: dict[Payload, Payload] = {}
        self._stale: dict[Value, Explanation] = {}
        #: The step that is running in each region of the script; the last is the innermost.
        self.running: dict[Region | None, Op] = {}
        #: Why an op that a live handle stood for has no successor, if the running step has caused that.
        self.lost: CompileError | None = None
        #: Whether only an op of the same name can take the place of another.
        self.keeps_names = True

    def bind(self, handle: Value, payload: Iterable[Payload]) -> None:
        entries = list(payload)
        _check_types(handle, entries)
        self._payloads[handle] = entries
        self._stale.pop(handle, None)
        if types.sort_of(handle.type) != "param":
            for entry in entries:
                self._holders.setdefault(entry, {})[handle] = None

    def release(self, handle: Value) -> None:
        for entry in map(self._latest, self._payloads.pop(handle, ())):
            self._holders.get(entry, {}).pop(handle, None)

    def __contains__(self, handle: Value) -> bool:
        return handle in self._payloads

    def __getitem__(self, handle: Value) -> list[Payload]:
        """What is left of its payload: erased ops and values have dropped out."""
        latest = map(self._latest, self._payloads.get(handle, ()))
        return [entry for entry in latest if isinstance(entry, Attribute) or entry.block or entry is self._root]

    def _latest(self, entry: Payload) -> Payload:
        while entry in self._successors and not self._exists(entry):
            entry = self._successors[entry]
        return entry

    def _exists(self, entry: Payload) -> bool:
        return isinstance(entry, Attribute) or entry.block is not None

    # Following replacements

    def follow(self, old: Op | Value, new: Op | Value) -> None:
        """Let the handles to `old` stand for `new`, once `old` is erased."""
        if old is not new and (holders := self._holders.get(old)):
            self._successors[old] = new
            self._holders.setdefault(new, {}).update(holders)

    def replaced(self, op: Op, values: Sequence[Value]) -> None:
        for result, value in zip(op.results, values, strict=False):
            self.follow(result, value)
        holders = [handle for handle in self._holders.get(op, ()) if handle not in self._stale]
        alive = next((handle for handle in holders if self._is_used_later(handle)), None)
        if alive is None or not values or any(map(self._is_being_consumed, holders)):
            return
        successor = self._successor(op, values)
        if isinstance(successor, Op):
            self.follow(op, successor)
        elif self.lost is None:
            step = next(reversed(self.running.values()))
            lost = "tracking listener failed to find replacement op during application of this transform op"
            self.lost = silenceable(step, lost).note(successor, values[0].loc)
            self.lost.note("replacement is required because this handle must be updated", alive.loc)
            self.lost.note("[0] replaced op", op.loc)
            for position, value in enumerate(values):
                self.lost.note(f"[0] replacement value {position}", value.loc)

    def _is_being_consumed(self, handle: Value) -> bool:
        step = next(reversed(self.running.values()))
        return isinstance(step, Step) and any(step.operands[each] is handle for each in step.consumed_positions)

    def _is_used_later(self, handle: Value) -> bool:
        block = handle.block
        step = self.running.get(block.region) if block else None
        if block is None or step is None:
            return False
        places = [(user, block.ancestor_of(user)) for user in handle.users]
        return any(user is not step and place and not place.is_before(step) for user, place in places)

    def _successor(self, op: Op, values: Sequence[Value]) -> Op | str:
        """The op that takes the place of `op`, behind any casts; or why there is none."""
        while values:
            definers = {value.op for value in values if value.op}
            if len(definers) != 1:
                return "replacement values belong to different ops"
            (definer,) = definers
            if isinstance(definer, CastLike | UnrealizedCast):
                values = definer.operands
            elif definer.name == op.name or isinstance(definer, ConstantLike) or not self.keeps_names:
                return definer
            else:
                values = definer.operands[: _only_reshapes(definer)]
        return "ran out of suitable replacement values"

    # Invalidation

    def check_use(self, step: Op) -> None:
        for handle in step.operands:
            if explain := self._stale.get(handle):
                raise explain(step.plain_error(_STALE))

    def check_consumption(self, step: Step) -> None:
        for position in () if step.allows_repeats else step.consumed_positions:
            handle = step.operands[position]
            seen: set[Payload] = set()
            for entry in self[handle]:
                if entry in seen and not isinstance(entry, Attribute):
                    repeated = "and consumed by this operation points to a payload entity more than once"
                    error = silenceable(step, f"a handle passed as operand #{position} {repeated}")
                    raise error.note(f"repeated target {'op' if isinstance(entry, Op) else 'value'}", entry.loc)
                seen.add(entry)

    def doomed_by(self, step: Step, *, with_aliases: bool) -> dict[Value, Explanation]:
        """The handles that are stale once `step` has run: those that it consumes, and those into their payload."""
        doomed: dict[Value, Explanation] = {}
        for position in step.consumed_positions:
            handle, cause = step.operands[position], _Cause(step, position)
            payload = self[handle]
            if not payload and types.sort_of(handle.type) == "op":
                doomed[handle] = cause.of_empty
            for entry in payload:
                for holder, explain in self._reaching(entry, cause):
                    if holder not in self._stale and (with_aliases or holder is handle):
                        doomed.setdefault(holder, explain)
        return doomed

    def invalidate(self, doomed: Mapping[Value, Explanation]) -> None:
        self._stale.update(doomed)

    def _reaching(self, entry: Payload, cause: _Cause) -> Iterator[tuple[Value, Explanation]]:
        if isinstance(entry, Op):
            yield from self._reaching_into(entry, cause, None)
        elif isinstance(entry, Value) and entry.block:
            for holder in self._holders.get(entry, ()):
                yield holder, partial(cause.of_same_value, holder, entry)
            for op in [entry.op] if entry.op else list(entry.block):
                yield from self._reaching_into(op, cause, entry)

    def _reaching_into(self, ancestor: Op, cause: _Cause, through: Value | None) -> Iterator[tuple[Value, Explanation]]:
        for op in ancestor.walk():
            for holder in self._holders.get(op, ()):
                yield holder, partial(cause.of_op, holder, ancestor, op, through)
            arguments = [argument for region in op.regions for block in region for argument in block.arguments]
            for value in (*op.results, *arguments):
                for holder in self._holders.get(value, ()):
                    yield holder, partial(cause.of_value, holder, ancestor, op, value, describe_place(value))


def describe_place(value: Value) -> tuple[int, ...]:
    """The number of a result; or those of an argument, its block and its region."""
    if isinstance(value, OpResult):
        return (value.index,)
    assert isinstance(value, BlockArgument)
    region = value.block.region
    assert region and region.op
    return value.index, list(region).index(value.block), region.op.regions.index(region)


class _Cause(NamedTuple):
    step: Op
    position: int

    def _note(self, error: CompileError, extent: str) -> CompileError:
        consumed = f"invalidated by this transform op that consumes its operand #{self.position}"
        return error.note(consumed + extent, self.step.loc)

    def of_empty(self, error: CompileError) -> CompileError:
        error.diagnostics[0].message = _STALE.replace("a handle", "a handle associated with empty payload and")
        return self._note(error, "")

    def of_op(self, handle: Value, ancestor: Op, op: Op, through: Value | None, error: CompileError) -> CompileError:
        self._note(error.note("handle to invalidated ops", handle.loc), _AND_NESTED)
        error.note("ancestor payload op", ancestor.loc).note("nested payload op", op.loc)
        return error.note("consumed handle points to this payload value", through.loc) if through else error

    def of_value(
        self, handle: Value, ancestor: Op, op: Op, value: Value, place: tuple[int, ...], error: CompileError
    ) -> CompileError:
        self._note(error.note("invalidated handle", handle.loc), _AND_NESTED)
        role = "block argument #{} of block #{} in region #{}" if place[1:] else "result #{}"
        error.note("ancestor op associated with the consumed handle", ancestor.loc)
        return error.note(f"op defining the value as {role.format(*place)}", op.loc).note("payload value", value.loc)

    def of_same_value(self, handle: Value, value: Value, error: CompileError) -> CompileError:
        same = " and invalidates handles to the same values as associated with it"
        return self._note(error.note("invalidated handle", handle.loc), same).note("payload value", value.loc)


def _only_reshapes(op: Op) -> bool:
    if op.name in ("tensor.extract_slice", "tensor.insert_slice"):
        from pyopt.transforms.tensor.slices import only_changes_rank

        return only_changes_rank(op)
    return op.name in _RESHAPES


def payload_problem(type: Type, entry: Payload) -> str | None:
    if isinstance(type, types.OpType) and isinstance(entry, Op) and entry.name != type.op_name:
        return f"incompatible payload operation name expected {type.op_name} vs {entry.name} -> {entry}"
    if isinstance(type, types.MapParamType) and not isinstance(entry, AffineMap):
        return f"expected affine map attribute, got {entry}"
    if isinstance(type, types.TypeParamType) and not isinstance(entry, TypeAttr):
        return f"expected type attribute, got {entry}"
    if isinstance(type, types.IntegerParamType):
        if not isinstance(entry, IntegerAttr):
            return f"expected parameter to be an integer attribute, got {entry}"
        if entry.type is not type.integer:
            expected = f"expected the type of the parameter attribute ('{entry.type}')"
            return f"{expected} to match the parameter type ('{type.integer}')"
    return None


_SORTS: dict[str | None, tuple[type, str]] = {
    "op": (Op, "top-level operation handle"),
    "value": (Value, "the top-level value handle"),
    "param": (Attribute, "top-level parameter"),
}


def _check_types(handle: Value, payload: Sequence[Payload]) -> None:
    if types.sort_of(handle.type) is None:
        raise error_at(handle.loc, f"'{handle.type}' is not a type of handle or parameter")
    kind, noun = _SORTS[types.sort_of(handle.type)]
    for entry in payload:
        if not isinstance(entry, kind):
            raise error_at(handle.loc, f"wrong kind of value provided for {noun}")
        if problem := payload_problem(handle.type, entry):
            error = error_at(handle.loc, problem)
            raise error.note("payload operation", entry.loc) if isinstance(entry, Op) else error
