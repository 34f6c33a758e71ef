"""Carries out what the analysis decided: first copies at the level of tensors, then buffers for all of them.

While some ops are converted and others not yet, `to_tensor` and `to_buffer` stand between them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, islice

from pyopt.dialects import bufferization, tensor
from pyopt.dialects.bufferization.buffers import (
    any_layout_type,
    can_be_allocated,
    contiguous_type,
    memory_space_of,
    skip_round_trip,
)
from pyopt.dialects.tensor.results import result_sizes
from pyopt.interfaces.destination import is_tensor
from pyopt.interfaces.effects import is_effect_free
from pyopt.interfaces.mixed import dynamic_part
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Op, Use, Value
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import Type
from pyopt.ir.values import owner_of
from pyopt.rewrite.listeners import NOBODY, Listener, Recorder, also_telling
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.bufferize.constants import ConstantGlobals
from pyopt.transforms.bufferize.model import TypeSearch, has_tensors, operand_at, tensor_positions
from pyopt.transforms.bufferize.queries import Queries

_SEAMS = (bufferization.ToTensor, bufferization.ToBuffer)


class Bufferizer(Rewriter):
    def __init__(self, queries: Queries, *, listener: Listener = NOBODY) -> None:
        self._inserted = Recorder()
        super().__init__(listener=also_telling(self._inserted, listener))
        #: Every op that bufferization has inserted.
        self.created: set[Op] = set()
        self.queries = queries
        self.options = queries.options
        #: The results and block arguments that stayed in their place but were tensors.
        self.retyped: set[Value] = set()
        #: For each function, the positions of the results that were tensors.
        self.tensor_results: dict[Op, list[int]] = {}
        #: For each module, the globals that hold its constants.
        self.constants: dict[Op, ConstantGlobals] = {}
        #: How often each value stands among those whose buffer types are being worked out.
        self.searching: Counter[Value] = Counter()
        #: The types at which block arguments are in use already, so that no search has to go further back.
        self._argument_types: dict[Value, Type] = {}
        #: The loop arguments that a search has come back to. What it found meanwhile rests on a guess of their types.
        self._guessed: set[Value] = set()

    def move_to(self, op: Op) -> None:
        self.before(op)
        self.loc = op.loc

    # Copies

    def insert_copies(self, root: Op) -> None:
        for op in self.queries.ops_in(root):
            if (model := self.queries.model(op)) and has_tensors(op):
                self.move_to(op)
                model.insert_copies(self)

    def allocate_like(self, value: Value, *, copy: bool) -> Value:
        """A tensor of the same type and sizes that will get a buffer of its own."""
        if not isinstance(value.type, TensorType):
            raise error_at(self.loc, "copying of unranked tensors is not implemented")
        if copy:
            return self.emit(bufferization.AllocTensor(value.type, copy=value))
        sizes, space = dynamic_part(result_sizes(self, value)), memory_space_of(self.buffer_type(value))
        if self.options.must_infer_memory_space or self.options.default_space(value.type):
            space = space or IntegerAttr(0)
        return self.emit(bufferization.AllocTensor(value.type, sizes, memory_space=space))

    def copy_operands(self, op: Op) -> None:
        """Give each operand that is not in place a new tensor; or the result, where that is a view of the operand."""
        q = self.queries
        uses = [(op, position) for position in tensor_positions(op) if not q.is_in_place((op, position))]
        for use, view, copy in [(use, self._only_view(use), q.needs_contents(use)) for use in uses]:
            if view is None:
                op.set_operand(use[1], self.allocate_like(operand_at(use), copy=copy))
                continue
            users = [each for each in view.uses if not isinstance(each[0], tensor.Dim)]
            with self.after(op):
                allocated = self.allocate_like(view, copy=copy)
            for user, position in users:
                user.set_operand(position, allocated)

    def _only_view(self, use: Use) -> Value | None:
        q = self.queries
        aliases = q.aliases(use)
        if len(aliases) != 1 or q.writes(use):
            return None
        view = aliases[0].value
        return view if view.op is use[0] and isinstance(view.type, TensorType) and len(q.origins(view)) == 1 else None

    # Types

    def default_space(self, value: Value) -> Attribute | None:
        """The memory space for a tensor that takes over no other's."""
        if self.options.must_infer_memory_space:
            raise owner_of(value).plain_error("could not infer memory space")
        return self.options.default_space(value.type)

    def unknown_type(self, value: Value) -> Type:
        """The type of a buffer about which nothing is known."""
        is_identity = self.options.unknown_type_conversion == "identity-layout-map"
        return (contiguous_type if is_identity else any_layout_type)(value.type, self.default_space(value))

    def common_type(self, types: Sequence[Type], disagreement: Callable[[], CompileError]) -> Type:
        """A type to which buffers of all these types can be cast; with `free_temporaries`, a copy of them too."""
        if len(set(map(memory_space_of, types))) > 1:
            raise disagreement()
        if len(set(types)) == 1 and (not self.options.free_temporaries or can_be_allocated(types[0])):
            return types[0]
        return any_layout_type(types[0], memory_space_of(types[0]))

    def buffer_type(self, value: Value) -> Type:
        """The type that the buffer of `value` has or will have."""
        known: dict[Value, Type] = {}
        stack, answer = [self._search_type(value, known)], None
        while stack:
            search = stack[-1]
            try:
                needed = next(search) if answer is None else search.send(answer)
            except StopIteration as finished:
                answer = finished.value
                stack.pop()
            else:
                stack.append(self._search_type(needed, known))
                answer = None
        assert isinstance(answer, Type)
        return answer

    def _search_type(self, value: Value, known: dict[Value, Type]) -> TypeSearch:
        """Without `known`, the types found so far, each merge of two paths would double the work."""
        if not is_tensor(value.type):
            return value.type
        if found := known.get(value) or self._argument_types.get(value):
            return found
        if not value.type.scalar.is_memref_element:
            problem = f"element type '{value.type.scalar}' is not a valid memref element type"
            raise error_at(value.loc, f"cannot bufferize value of type '{value.type}': {problem}")
        owner = owner_of(value)
        if isinstance(owner, bufferization.ToTensor):
            return owner.buffer.type
        if (model := self.queries.model(owner)) is None:
            return self.unknown_type(value)
        if self.searching[value] and value.op is None:
            self._guessed.add(value)
        self.searching[value] += 1
        count = len(known)
        type = yield from model.buffer_type(value, self)
        self.searching[value] -= 1
        if value in self._guessed and not self.searching[value]:
            self._guessed.remove(value)
            while len(known) > count:
                known.popitem()
        known[value] = type
        return type

    # Buffers

    def buffer(self, value: Value) -> Value:
        """The buffer of a tensor; any other value itself."""
        if not is_tensor(value.type):
            return value
        if isinstance(value.op, bufferization.ToTensor):
            return value.op.buffer
        type = self.buffer_type(value)
        if value.op is None:
            self._argument_types[value] = type
        with self.after_value(value):
            return self.emit(bufferization.ToBuffer(value, type))

    def _as_tensor(self, buffer: Value, type: Type, after: Op | None = None) -> Value:
        with self.after(after) if after else self.after_value(buffer):
            return self.emit(bufferization.ToTensor(buffer, type))

    def replace_by_buffers(self, op: Op, values: Sequence[Value]) -> None:
        pairs = zip(op.results, values, strict=True)
        self.replace(
            op, [self._as_tensor(value, old.type, op) if is_tensor(old.type) else value for old, value in pairs]
        )

    def replace_by(self, op: Op, new: Op) -> None:
        self.replace_by_buffers(op, self.insert(new).results)

    def retype(self, value: Value, type: Type) -> None:
        """Turn a result or block argument into a buffer where it stands."""
        if not is_tensor(value.type):
            return
        uses, old, value.type = list(value.uses), value.type, type
        self.retyped.add(value)
        stand_in = self._as_tensor(value, old)
        for user, position in uses:
            user.set_operand(position, stand_in)

    def bufferize(self, root: Op) -> None:
        new_ops = self._inserted.ops
        # The list grows meanwhile, so new ops are bufferized after the old ones.
        for op in chain(self.queries.ops_in(root), islice(new_ops, len(new_ops), None)):
            if (op.block or op is root) and (model := self.queries.model(op)) and has_tensors(op):
                self.move_to(op)
                try:
                    model.bufferize(self)
                except CompileError as error:
                    raise error.followed_by(op.plain_error("failed to bufferize op")) from None
        self._remove_seams(root)
        if not self.options.allow_unknown_ops:
            for op in self.queries.ops_in(root):
                self._check_converted(op)
        self.created.update(new_ops)
        new_ops.clear()

    def bufferize_alone(self, op: Op, wrapper: Op) -> None:
        """Convert `op`, and then `wrapper` if that is another op, around it. The seams outside them stay."""
        for each in dict.fromkeys((op, wrapper)):
            if model := self.queries.model(each):
                self.move_to(each)
                model.bufferize(self)
        for seam in self._inserted.ops:
            if isinstance(seam, bufferization.ToTensor) and seam.block and seam.is_unused:
                self.erase(seam)

    def _remove_seams(self, root: Op) -> None:
        ops = self.queries.ops_in(root)
        for op in ops:
            if isinstance(op, bufferization.ToBuffer):
                self.move_to(op)
                skip_round_trip(op, self, self.options.alignment)
        # MLIR leaves those that stand beside functions.
        spared = root if root.symbol_table and self.options.bufferize_function_boundaries else None
        for op in ops:
            if isinstance(op, bufferization.ToTensor) and op.is_unused and op.parent is not spared:
                self.erase(op)

    def _check_converted(self, op: Op) -> None:
        if not has_tensors(op) or isinstance(op, _SEAMS) or not self.options.allows(op.dialect):
            return
        if not (op.is_unused and is_effect_free(op)):
            error = op.plain_error("op was not bufferized")
            if op.dialect in ("linalg", "tensor"):
                error.hint("--linalg-decompose-ops rewrites pack, unpack, gather, scatter and bitcast")
            elif op.elementwise:
                error.hint("run --convert-elementwise-to-linalg first")
            raise error.hint("the option allow-unknown-ops leaves such an op on tensors")
