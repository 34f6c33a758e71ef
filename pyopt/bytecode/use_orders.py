"""The order of each value's uses, which shows in what passes make.

A file gives an order only where it is not the usual one: MLIR's list has the use that stands last in the text first.
For each use in that usual order, it gives the place that the use really has.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyopt.bytecode.streams import Input, MalformedError, Output
from pyopt.bytecode.table_reader import item
from pyopt.ir.core import Op, Use, Value


class UseOrder(NamedTuple):
    numbers: list[int]
    #: The numbers are pairs, for only those uses that are out of place.
    is_sparse: bool


def _in_text_order(value: Value, positions: Mapping[Op, int]) -> list[Use]:
    return sorted(value.uses, key=lambda use: (positions[use[0]], use[1]))


def read_orders(values: Sequence[Value], input: Input) -> dict[Value, UseOrder]:
    """Those of an op's results or a block's arguments."""
    orders, has_several = {}, len(values) > 1
    for _ in range(input.count() if has_several else 1):
        value = item(values, input.number() if has_several else 0, "value")
        count, is_sparse = input.flagged()
        orders[value] = UseOrder([input.number() for _ in range(input.plausible(count))], is_sparse)
    return orders


def restore_order(value: Value, order: UseOrder | None, positions: Mapping[Op, int]) -> None:
    uses = _in_text_order(value, positions)
    if order and len(uses) > 1:
        places = order.numbers
        if order.is_sparse:
            moved = dict(zip(places[1::2], places[::2], strict=False))
            places = [moved.get(index, index) for index in range(len(uses))]
        if sorted(places) != list(range(len(uses))):
            raise MalformedError("parsed use-list orders were invalid and could not be applied")
        by_place = dict(zip(places, reversed(uses), strict=True))
        uses = [by_place[place] for place in reversed(range(len(uses)))]
    value.uses = dict.fromkeys(uses)


def unusual_orders(values: Sequence[Value], positions: Mapping[Op, int]) -> dict[int, list[int]]:
    """By the position of the value."""
    orders = {}
    for index, value in enumerate(values):
        if len(value.uses) > 1 and (usual := _in_text_order(value, positions)) != list(value.uses):
            places = {use: place for place, use in enumerate(reversed(value.uses))}
            orders[index] = [places[use] for use in reversed(usual)]
    return orders


def write_orders(orders: Mapping[int, list[int]], value_count: int, out: Output) -> None:
    if value_count > 1:
        out.number(len(orders))
    for index, places in orders.items():
        if value_count > 1:
            out.number(index)
        out.flagged(len(places), False)
        for place in places:
            out.number(place)
