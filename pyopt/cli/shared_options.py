"""The options that `pyopt` and `pyopt-translate` have in common."""

from __future__ import annotations

from pyopt.cli.flags import Flags, choice, count, flag, optional_value, switch
from pyopt.syntax.printer import PrintOptions

SPLIT_MARKER = "// -----"


class Reading(Flags):
    file: str
    output: str = flag("Write here, if all goes well.", "-o", default="-", metavar="FILE")
    allow_unregistered_dialect: bool = switch("Keep ops, types and attributes of unknown dialects.")
    split_input_file: str | None = optional_value(
        f"Treat each chunk between markers ('{SPLIT_MARKER}') as a file.", SPLIT_MARKER, metavar="[=MARKER]"
    )
    output_split_marker: str | None = flag("Write this between chunks.", metavar="MARKER")


class Printing(Flags):
    mlir_print_op_generic: bool = switch("Print ops in generic form.")
    mlir_print_debuginfo: bool = switch("Print locations.")
    mlir_pretty_debuginfo: bool = switch("Print them for people; the result cannot be read back.")
    mlir_print_local_scope: bool = switch("Print without aliases.")
    mlir_print_skip_regions: bool = switch("Print regions as {...}.")
    mlir_print_unique_ssa_ids: bool = switch("Use no number of a value twice, even in different regions.")
    mlir_print_value_users: bool = switch("List the users of each value in a comment.")
    mlir_use_nameloc_as_prefix: bool = switch('Name values after their loc("name").')
    mlir_print_assume_verified: bool = switch("Print custom forms without checking that the IR is valid.")
    mlir_elide_elementsattrs_if_larger: int | None = count("Omit constants of more elements.")
    mlir_elide_resource_strings_if_larger: int | None = count("Omit resources of more characters.")
    mlir_print_elementsattrs_with_hex_if_larger: int = flag(
        "Print larger constants in hex (default: 100; -1: never).", default=100, metavar="N"
    )

    @property
    def printing(self) -> PrintOptions:
        hex_above = self.mlir_print_elementsattrs_with_hex_if_larger
        return PrintOptions(
            generic=self.mlir_print_op_generic,
            locations=self.mlir_print_debuginfo,
            local_scope=self.mlir_print_local_scope,
            elide_above=self.mlir_elide_elementsattrs_if_larger,
            hex_above=hex_above if hex_above >= 0 else None,
            elide_resources_above=self.mlir_elide_resource_strings_if_larger,
            pretty_locations=self.mlir_pretty_debuginfo,
            skip_regions=self.mlir_print_skip_regions,
            unique_numbers=self.mlir_print_unique_ssa_ids,
            value_users=self.mlir_print_value_users,
            names_from_locations=self.mlir_use_nameloc_as_prefix,
            assume_verified=self.mlir_print_assume_verified,
        )


class Diagnosing(Flags):
    verify_diagnostics: str | None = optional_value(
        "Check diagnostics against the expected-* comments.",
        "all",
        choices=("all", "only-expected"),
        metavar="[=only-expected]",
    )
    mlir_diagnostic_verbosity_level: str = choice("The least severe kind to show.", "remarks", "warnings", "errors")
    mlir_disable_diagnostic_notes: bool = switch("Leave out the notes that mlir-opt would not give.")
    mlir_print_op_on_diagnostic: bool = flag(
        "Show the op with its error.", "--mlir-print-op-on-diagnostic/--no-mlir-print-op-on-diagnostic", default=True
    )
    mlir_print_stacktrace_on_diagnostic: bool = switch("Show where in pyopt each diagnostic was made.")
    color: bool | None = flag("Colour diagnostics (default: on a terminal).", "--color/--no-color", default=None)


class Timing(Flags):
    mlir_timing: bool = switch("Report the time of each step.")
    mlir_timing_display: str = choice("Its layout.", "tree", "list")
    mlir_output_format: str = choice("Its format.", "text", "json")
    mlir_disable_threading: bool = switch("No effect: pyopt transforms IR on one thread.")


class SharedOptions(Reading, Printing, Diagnosing, Timing):
    pass
