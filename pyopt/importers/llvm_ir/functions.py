"""Imports the body of a function. Phis become arguments of blocks, and blocks that cannot be reached are left out."""

from __future__ import annotations

from functools import partial

from pyopt.dialects import llvm
from pyopt.dialects.cf.ops import case_values_attribute
from pyopt.importers.llvm_ir.calls import CallImporter
from pyopt.importers.llvm_ir.constants import Constants, number_attribute
from pyopt.importers.llvm_ir.context import Context
from pyopt.importers.llvm_ir.operations import op_for
from pyopt.importers.llvm_ir.parts import BasicBlock, DebugRecord, Function, Instruction, Node, Operand, Operation
from pyopt.ir.attributes import UNIT, IntegerAttr
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.diagnostics import error_at
from pyopt.ir.dominance import reverse_post_order
from pyopt.ir.locations import UNKNOWN_LOCATION, Location

#: The metadata that only says that it is there, and the property for each.
_MARKS = {"nontemporal": "nontemporal", "invariant.load": "invariant", "invariant.group": "invariantGroup"}


class Values:
    """Those of a function or an initializer, whose first block is `entry`."""

    def __init__(self, entry: Block, context: Context) -> None:
        self.locals: dict[str, Value] = {}
        self._constants = Constants(entry, context, self._expression)

    def __call__(self, operand: Operand) -> Value:
        return self.locals[operand.data] if operand.kind == "local" else self._constants.value_of(operand)

    def _expression(self, operation: Operation) -> Op:
        if (op := op_for(operation, self)) is None:
            raise error_at(UNKNOWN_LOCATION, f"unhandled instruction: {operation.opcode}")
        return op


class BodyImporter:
    def __init__(self, function: Function, op: llvm.Func, context: Context) -> None:
        self._function = function
        self._op = op
        self._context = context
        self._order = reverse_post_order(function.blocks[0])
        reachable = set(self._order)
        self._blocks = {each.label: op.body.insert(Block()) for each in function.blocks if each in reachable}
        self._values = Values(op.body.entry, context)
        #: For each block, what each of its phis takes from each predecessor.
        self._incoming = {
            block.label: [
                dict(zip(each.operation.labels, each.operation.operands, strict=True))
                for each in block.instructions
                if each.operation.opcode == "phi"
            ]
            for block in self._order
        }
        self._variable_records: list[DebugRecord] = []

    def run(self) -> None:
        for parameter in self._function.parameters:
            self._values.locals[parameter.name or ""] = self._op.body.entry.add_argument(parameter.type, self._op.loc)
        for block in self._order:
            for instruction in block.instructions:
                self._import(instruction, block)
        for label in self._context.module.addressed.get(self._function.name, ()):
            self._tag(label)
        for record in self._variable_records:
            self._import_variable_record(record)

    def _tag(self, label: str) -> None:
        if label not in self._blocks:
            raise error_at(
                self._op.loc, f"unreachable block '{'' if label[1].isdigit() else label[1:]}' with address taken"
            )
        tag = llvm.BlockTag(llvm.BlockTagAttr.of(id=self._context.block_number(self._function.name, label)))
        tag.loc = self._op.loc
        self._blocks[label].insert(tag, self._blocks[label].first)

    def _emit(self, block: Block, loc: Location, op: Op) -> Op:
        op.loc = loc
        return block.insert(op)

    def _import(self, instruction: Instruction, source: BasicBlock) -> None:
        block, operation, context = self._blocks[source.label], instruction.operation, self._context
        loc = context.debug.location(instruction.attachments.get("dbg"))
        is_intrinsic = operation.call and str(operation.call.callee.data).startswith("@llvm.")
        for record in instruction.records:
            if is_intrinsic and not context.options.all_records:
                context.warn_of_loss(loc, f"unhandled debug record before an intrinsic: {record.text}")
            else:
                self._note_record(record, block)
        if operation.opcode == "phi" and instruction.name and operation.type:
            self._values.locals[instruction.name] = block.add_argument(operation.type, loc)
            return
        if operation.call:
            call = CallImporter(operation, loc, context, self._values, partial(self._emit, block, loc))
            if call.is_idle:
                context.warn_of_loss(loc, f"dropped instruction: {instruction.text}")
                return
            op: Op | None = self._invoke(call, instruction, source) if operation.labels else call.op()
        elif operation.opcode in ("br", "switch", "indirectbr"):
            op = self._branch(operation, source)
        else:
            op = op_for(operation, self._values)
        if op is None:
            raise error_at(loc, f"unhandled instruction: {instruction.text}")
        self._emit(block, loc, op)
        if instruction.name:
            self._values.locals[instruction.name] = op.results[0]
        for name, node in instruction.attachments.items():
            if _MARKS.get(name) in op.schema.property_names:
                op.set_attribute(_MARKS[name], UNIT)
            elif not context.metadata.attach(name, node, op):
                context.warn_of_loss(loc, f"unhandled metadata: {node.text} on {instruction.text}")

    # Edges

    def _passed(self, source: BasicBlock, label: str) -> list[Value]:
        return [self._values(operands[source.label]) for operands in self._incoming[label]]

    def _branch(self, operation: Operation, source: BasicBlock) -> Op:
        # The order in which values are asked for is that of their constants.
        flags = [self._values(operation.operands[0])] if operation.opcode != "br" else []
        passed = [self._passed(source, label) for label in operation.labels]
        blocks = [self._blocks[label] for label in operation.labels]
        if operation.opcode == "indirectbr":
            return llvm.IndirectBr(flags[0], blocks, passed)
        if operation.opcode == "switch":
            cases = [
                case.value for case in map(number_attribute, operation.operands[1:]) if isinstance(case, IntegerAttr)
            ]
            values = case_values_attribute(cases, flags[0])
            return llvm.Switch(flags[0], blocks[0], passed[0], values, blocks[1:], passed[1:])
        if not operation.operands:
            return llvm.Br(blocks[0], passed[0])
        return llvm.CondBr(self._values(operation.operands[0]), blocks[0], passed[0], blocks[1], passed[1])

    def _invoke(self, call: CallImporter, instruction: Instruction, source: BasicBlock) -> Op:
        target, (normal, unwind) = call.target(), instruction.operation.labels
        destination = self._blocks[normal]
        # An op cannot pass on its own result, so a block in between does that.
        passes_result = any(each[source.label].data == instruction.name for each in self._incoming[normal])
        op = llvm.Invoke(
            **target,
            normal_destination=self._op.body.insert(Block(), destination) if passes_result else destination,
            normal_arguments=() if passes_result else self._passed(source, normal),
            unwind_destination=self._blocks[unwind],
            unwind_arguments=self._passed(source, unwind),
        )
        call.finished(op)
        if passes_result and instruction.name:
            self._values.locals[instruction.name] = op.results[0]
            self._emit(op.normal_destination, op.loc, llvm.Br(destination, self._passed(source, normal)))
        return op

    # Debug records

    def _record_location(self, record: DebugRecord) -> Location:
        place = record.members[-1]
        return self._context.debug.location(place if isinstance(place, Node) else None)

    def _note_record(self, record: DebugRecord, block: Block) -> None:
        if record.kind != "label":
            self._variable_records.append(record)
        elif isinstance(label := self._context.debug.attribute(record.members[0]), llvm.DILabel):
            self._emit(block, self._record_location(record), llvm.DebugLabel(label))
        else:
            self._context.warn_of_loss(self._record_location(record), f"unhandled debug record {record.text}")

    def _import_variable_record(self, record: DebugRecord) -> None:
        """As in mlir-translate, it goes where its value is defined, since LLVM lets it come before that."""
        # Of a record of an assignment, it looks at the address.
        operand, loc = record.members[4 if record.kind == "assign" else 0], self._record_location(record)
        if isinstance(operand, Operand) and (operand.kind != "local" or operand.data in self._values.locals):
            variable, expression = map(self._context.debug.attribute, record.members[1:3])
            if isinstance(variable, llvm.DILocalVariable) and isinstance(expression, llvm.DIExpression):
                value = self._values(operand)
                if record.kind in ("declare", "value") and (place := _place_after(value)):
                    op = (llvm.DebugValue if record.kind == "value" else llvm.DebugDeclare)(value, variable, expression)
                    op.loc = loc
                    place[0].insert(op, place[1])
                    return
        self._context.warn_of_loss(loc, f"unhandled debug variable record {record.text}")


def _place_after(value: Value) -> tuple[Block, Op | None] | None:
    """The first block in which it can be used, and the op before which that is."""
    assert value.block
    if isinstance(value.op, llvm.Invoke):
        block = value.op.normal_destination
        return (block, block.terminator) if len(block.uses) == 1 else None
    previous = value.op or (value.block.first if isinstance(value.block.first, llvm.Landingpad) else None)
    return value.block, previous.next if previous else value.block.first
