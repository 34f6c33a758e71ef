"""The comments of `--mlir-print-value-users`."""

from __future__ import annotations

from pyopt.ir.core import BlockArgument, Op, Value
from pyopt.syntax.naming import Names


def argument_comment(argument: BlockArgument, names: Names) -> str:
    state = f"used by {_users(argument, names)}" if argument.uses else "unused"
    return f"// {names.values[argument]} is {state}"


def op_comment(op: Op, names: Names) -> str:
    """What follows an op on its line: who uses its results or, if it has none, what other comments call it."""
    if not op.results:
        return f" // id: {names.op_ids[op]}" if op.operands else ""
    if not any(result.uses for result in op.results):
        return " // unused"
    if len(op.results) > 1:
        return " // users: " + ", ".join([f"({_users(result, names) or 'unused'})" for result in op.results])
    users = _users(op.results[0], names)
    return f" // {'users' if ',' in users else 'user'}: {users}"


def _users(value: Value, names: Names) -> str:
    def name(user: Op) -> str:
        results = ", ".join([names.values[result] for result in user.results])
        return results or names.op_ids.get(user, "<<UNKNOWN OPERATION>>")

    return ", ".join(map(name, dict.fromkeys(value.users)))
