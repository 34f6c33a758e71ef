"""Moves the blocks of each selection and loop of a binary into the region of an op.

The op goes to the start of its merge block, and branches to its header lead there instead.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pyopt.dialects import spirv
from pyopt.ir.core import Block, Region
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.values import types_of
from pyopt.rewrite.rewriter import Rewriter


class Header(NamedTuple):
    block: Block
    merge: Block
    control: spirv.SelectionControlAttr | spirv.LoopControlAttr


def structure(headers: Sequence[Header]) -> None:
    """`headers` are those of one function, each after those around it."""
    merges = {header.merge for header in headers}
    loops = {header.block for header in headers if isinstance(header.control, spirv.LoopControlAttr)}
    apart = [
        header if header.block in loops else _with_bare_header(header, header.block in merges) for header in headers
    ]
    made = [_enclose(_with_own_merge(header) if header.merge in loops else header) for header in apart]
    for loop in made:
        if isinstance(loop, spirv.Loop):
            _end_with_back_edge(loop)


def _with_bare_header(header: Header, is_merge: bool) -> Header:
    """What comes before a selection's branch is not part of it."""
    block = header.block
    if block.first is block.last and not is_merge and not block.arguments:
        return header
    bare = Rewriter().split_block(block.terminator)
    block.insert(spirv.Branch(bare))
    return header._replace(block=bare)


def _members(header: Header) -> list[Block]:
    found = [header.block]
    seen = {header.block, header.merge}
    for block in found:
        for successor in block.successors:
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    return found


def _redirect(old: Block, new: Block, sources: Callable[[Block | None], bool]) -> None:
    for branch, index in list(old.uses):
        if sources(branch.block):
            branch.set_successor(index, new)


def _forwarding(target: Block) -> Block:
    """A new block before `target`, which only leads on to it."""
    assert target.region
    block = target.region.insert(Block(types_of(target.arguments)), target)
    block.insert(spirv.Branch(target, block.arguments))
    return block


def _with_own_merge(header: Header) -> Header:
    """The header of a loop that follows will move, and must not take this op along."""
    inside, merge = set(_members(header)), _forwarding(header.merge)
    _redirect(header.merge, merge, inside.__contains__)
    return header._replace(merge=merge)


def _enclose(header: Header) -> spirv.Construct:
    members, host, outer = _members(header), header.merge, header.block.region
    inside, is_loop = set(members), isinstance(header.control, spirv.LoopControlAttr)
    is_entered = any(source not in inside for block in members[1:] for source in block.predecessors)
    if (
        outer is None
        or is_entered
        or host.region is not outer
        or any(isinstance(block.last, spirv.Merge) for block in members)
    ):
        error = error_at(
            UNKNOWN_LOCATION, "failed control flow structurization: a branch leaves its selection or loop early"
        )
        raise error.hint("--spirv-structurize-control-flow=false keeps the branches as they are")
    if header.block.is_entry:
        entry = outer.insert(Block(), header.block)
        entry.insert(spirv.Branch(host))
    end, phis = Block(types_of(host.arguments)), list(host.arguments)
    _redirect(host, end, inside.__contains__)
    _redirect(header.block, host, lambda source: source not in inside)
    body = Region(*[Block()] * is_loop, *members, end)
    defined = [
        value for block in members for value in (*(each for op in block for each in op.results), *block.arguments)
    ]
    escaping = [value for value in defined if any(not body.contains(user.region) for user in value.users)]
    end.insert(spirv.Merge([*end.arguments, *escaping]))
    kind = spirv.Loop if is_loop else spirv.Selection
    op = host.insert(kind(types_of((*phis, *escaping)), body, header.control.value), host.first)
    for old, new in zip((*phis, *escaping), op.outputs, strict=True):
        Rewriter().replace_uses(old, new, lambda user, _: not op.contains(user))
    host.set_arguments(())
    if is_loop:
        body.entry.insert(spirv.Branch(header.block, [host.add_argument(each.type) for each in header.block.arguments]))
    return op


def _end_with_back_edge(loop: spirv.Loop) -> None:
    entry, header, *_ = loop.body
    sources = [block for block in header.predecessors if block is not entry]
    if len(sources) != 1 or sources[0] is header:
        sources = [continuing := _forwarding(header)]
        _redirect(header, continuing, lambda source: source not in (entry, continuing))
    loop.body.insert(sources[0], loop.merge_block)
