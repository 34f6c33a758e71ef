"""Names values and blocks for printing, as MLIR does."""

from __future__ import annotations

import re
from contextvars import ContextVar
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from pyopt.ir.core import Block, BlockArgument, Op, Region, Value
from pyopt.ir.locations import LocationAttr, NameLocation
from pyopt.support.text import to_bytes

if TYPE_CHECKING:
    from pyopt.syntax.printer import PrintOptions

_NUMBERED_LABEL = re.compile(r"\^bb\d+")
_UNSAFE = re.compile(r"[^A-Za-z0-9$._-]")

#: While this holds a dictionary, the parser notes in it what each value and block was called, and the printer
#: uses those names again.
source_names: ContextVar[dict[Value | Block, str] | None] = ContextVar("source_names", default=None)


class _ValueNames(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        return "<<UNKNOWN SSA VALUE>>"


class Names:
    """The names inside one op.

    A region continues the numbering where its parent region ends, so sibling regions reuse names. In
    generic form no op suggests names and no number is used twice.
    """

    def __init__(self, root: Op, options: PrintOptions) -> None:
        self.values = _ValueNames()
        self.blocks: dict[Block, int] = {}
        #: The left side of each op with several results.
        self.result_groups: dict[Op, str] = {}
        #: Where users are listed, ops without results get numbers too.
        self.op_ids: dict[Op, str] = {}
        self._numbers_ops = options.value_users
        self._generic = options.generic
        self._reuses_numbers = not (options.generic or options.unique_numbers)
        self._follows_locations = options.names_from_locations
        self._kept = source_names.get() or {}
        self._labels: dict[tuple[Region | None, str], Block] = {}
        self._taken: set[str] = set()
        self._taken_here: list[str] = []
        self._next_value = self._next_argument = self._next_suffix = 0
        if root.results:
            self._name_results(root)
        elif self._numbers_ops:
            self.op_ids[root] = "%0" if self._reuses_numbers else self._number()
        self._name_regions(list(root.regions))

    def label(self, block: Block) -> str:
        number = self.blocks.get(block)
        if number is None:
            return "^INVALIDBLOCK"
        kept = self._kept.get(block)
        # Only numbered labels can clash: with each other, or with that of a new block.
        is_own = (
            kept
            and not _NUMBERED_LABEL.fullmatch(kept)
            and self._labels.setdefault((block.region, kept), block) is block
        )
        return kept if kept and is_own else f"^bb{number}"

    def _kept_hint(self, value: Value) -> str | None:
        """Empty for a value that had a number, and None for one that continued a group or is new."""
        name = self._kept.get(value)
        return None if name is None or "#" in name else "" if name[1].isdigit() else name[1:]

    def _name_regions(self, regions: list[Region]) -> None:
        counters = self._next_value, self._next_argument, self._next_suffix
        for region in reversed(regions):
            if self._reuses_numbers:
                self._next_value, self._next_argument, self._next_suffix = counters
            taken = self._taken_here = []
            if nested := self._name_region(region):
                self._name_regions(nested)
            self._taken.difference_update(taken)

    def _name_region(self, region: Region) -> list[Region]:
        values = self.values
        nested: list[Region] = []
        if region.op and (self._kept or not self._generic):
            for block in region:
                for argument in block.arguments:
                    if hint := self._argument_hint(region.op, argument):
                        values[argument] = self._unique(self._located(argument) or hint)
        for number, block in enumerate(region):
            self.blocks[block] = number
            for argument in block.arguments:
                if argument not in values:
                    values[argument] = self._plain_argument(argument, is_entry=not number)
            for op in block:
                if op.results:
                    self._name_results(op)
                elif self._numbers_ops:
                    self.op_ids[op] = self._number()
                if op.regions:
                    nested += op.regions
        return nested

    def _argument_hint(self, owner: Op, argument: BlockArgument) -> str | None:
        if argument in self._kept:
            return self._kept_hint(argument)
        return None if self._generic else owner.argument_name(argument)

    def _name_results(self, op: Op) -> None:
        results = op.results
        is_kept = results[0] in self._kept
        if len(results) == 1 and not (is_kept or self._follows_locations):
            hint = None if self._generic else op.result_name(0)
            self.values[results[0]] = self._unique(hint) if hint else self._number()
            return
        if is_kept:
            hints = dict(enumerate(map(self._kept_hint, results)))
        else:
            hints = {} if self._generic else {index: op.result_name(index) for index in range(len(results))}
        if located := self._located(op):
            hints = {index: located for index, hint in hints.items() if hint}
        names = {
            index: self._unique(hint) if hint else self._number() for index, hint in hints.items() if hint is not None
        }
        if 0 not in names:
            names[0] = self._unique(located) if located else self._number()
        groups = []
        for start, stop in pairwise([*sorted(names), len(results)]):
            name, size = names[start], stop - start
            groups.append(name if size == 1 else f"{name}:{size}")
            for offset, result in enumerate(results[start:stop]):
                self.values[result] = name if size == 1 else f"{name}#{offset}"
        self.result_groups[op] = ", ".join(groups)

    def _number(self) -> str:
        number = self._next_value
        self._next_value = number + 1
        return f"%{number}"

    def _plain_argument(self, argument: BlockArgument, is_entry: bool) -> str:
        hint = self._located(argument)
        if is_entry:
            hint = hint or f"arg{self._next_argument}"
            self._next_argument += 1
        return self._unique(hint) if hint else self._number()

    def _located(self, owner: Op | BlockArgument) -> str | None:
        """The name that its location gives, if names follow locations."""
        return _name_in(owner.loc.resolve()) if self._follows_locations else None

    def _unique(self, hint: str) -> str:
        name = stem = _name_from(hint)
        while name in self._taken:
            name = f"{stem}_{self._next_suffix}"
            self._next_suffix += 1
        self._taken.add(name)
        self._taken_here.append(name)
        return name


def _name_in(location: LocationAttr) -> str | None:
    if isinstance(location, NameLocation):
        return location.name
    nested = (_name_in(child) for child in location.children() if isinstance(child, LocationAttr))
    return next(filter(None, nested), None)


@lru_cache(maxsize=1024)
def _name_from(hint: str) -> str:
    name = _UNSAFE.sub(_escape, hint)
    return f"%{'_' * name[0].isdigit()}{name}"


def _escape(match: re.Match[str]) -> str:
    return "_" if match[0] == " " else to_bytes(match[0]).hex().upper()
