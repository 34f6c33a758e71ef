"""Passes that split and promote stack slots."""

from __future__ import annotations

from pyopt.passes.info import Option, PassInfo

_EXPLAIN = Option("explain", False, "Give a remark at each slot that stays, with a note at the use that keeps it")

PASSES: tuple[PassInfo, ...] = (
    PassInfo(
        "sroa",
        "pyopt.transforms.generic.sroa:split_aggregates",
        "Split the stack slot of an aggregate into one for each part that is used",
        title="SROA",
        options=(
            _EXPLAIN,
            Option("max-elements", 0, "Leave larger aggregates whole; 0 for any struct and arrays up to 16", minimum=0),
        ),
        statistics=(
            ("destructured slots", "Total amount of memory slots destructured"),
            ("max subelement number", "Maximal number of sub-elements a successfully destructured slot initially had"),
            (
                "slots with memory benefit",
                "Total amount of memory slots in which the destructured size was smaller than the total size after "
                "eliminating unused fields",
            ),
        ),
    ),
    PassInfo(
        "mem2reg",
        "pyopt.transforms.generic.mem2reg:promote_slots",
        "Promote stack slots to SSA values",
        title="Mem2Reg",
        options=(
            _EXPLAIN,
            Option("region-simplify", True, "Accepted as in mlir-opt, where it changes nothing"),
            Option("through-regions", False, "Also promote across scf.if, scf.index_switch, scf.for and scf.while"),
        ),
        statistics=(
            ("new block args", "Total amount of new block argument inserted in blocks"),
            ("promoted slots", "Total amount of memory slot promoted"),
        ),
    ),
)
