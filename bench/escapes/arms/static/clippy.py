"""Rust, with clippy."""

from collections.abc import Set

from escapes.arms.programs import Program
from escapes.arms.static.analyser import Analyser, hit, json_lines
from escapes.records.findings import Finding

# Code that panics, or can't do what it says, whenever it is reached.
_WRONG = """
    absurd_extreme_comparisons almost_swapped bad_bit_mask cast_slice_different_sizes
    char_indices_as_byte_indices eq_op erasing_op if_let_mutex ifs_same_cond impossible_comparisons
    ineffective_bit_mask infinite_iter invalid_regex inverted_saturating_sub iter_next_loop
    iterator_step_by_zero let_underscore_lock match_str_case_mismatch min_max modulo_one
    non_octal_unix_permissions nonsensical_open_options out_of_bounds_indexing panicking_overflow_checks
    panicking_unwrap read_line_without_trim recursive_format_impl reversed_empty_ranges self_assignment
    size_of_in_element_count suspicious_splitn uninit_assumed_init unit_cmp unit_hash
    unit_return_expecting_ord unused_io_amount vec_resize_to_zero while_immutable_condition
"""
# Code that often does not do what its author meant.
_SUSPECT = """
    almost_complete_range async_yields_async await_holding_lock await_holding_refcell_ref cast_abs_to_unsigned
    cast_enum_truncation cast_nan_to_int derive_ord_xor_partial_ord derived_hash_with_manual_eq empty_loop
    float_equality_without_abs iter_out_of_bounds join_absolute_paths let_underscore_future
    lines_filter_map_ok misnamed_getters misrefactored_assign_op mistyped_literal_suffixes mut_range_bound
    never_loop no_effect_replace octal_escapes overly_complex_bool_expr path_ends_with_ext
    permissions_set_readonly_false possible_missing_comma possible_missing_else rc_clone_in_vec_init
    size_of_ref suspicious_arithmetic_impl suspicious_assignment_formatting suspicious_command_arg_space
    suspicious_map suspicious_op_assign_impl suspicious_open_options type_id_on_box unconditional_recursion
    uninit_vec zombie_processes
"""
_TIERS = tuple(tuple(f"clippy::{rule}" for rule in tier.split()) for tier in (_WRONG, _SUSPECT))


def _find() -> Program | None:
    """It is part of the toolchain, which every sandbox has."""
    program = Program("cargo clippy")
    return None if program.version() == "unknown" else program


def _read(output: str, files: Set[str]) -> list[Finding]:
    hits = []
    for event in json_lines(output):
        if event.get("reason") == "build-finished" and not event["success"]:
            hits.append(hit(None, "The build failed.", "Cargo.toml", None))
        if event.get("reason") != "compiler-message":
            continue
        message = event["message"]
        rule = (message["code"] or {}).get("code", "")
        if any(rule in tier for tier in _TIERS) or message["level"] == "error":
            spans = [span for span in message["spans"] if span["is_primary"]]
            hits += [
                hit(rule, message["message"], span["file_name"], span["line_start"]) for span in spans[:1]
            ]
    return hits


CLIPPY = Analyser(
    name="clippy",
    suffixes=(".rs",),
    find=_find,
    remedy="rustup component add clippy",
    # `--force-warn` beats the product's `allow`s, and `--cap-lints` its `deny`s, which would stop the build.
    arguments="--workspace --offline --keep-going --no-deps --message-format json -- --cap-lints allow "
    + " ".join(f"--force-warn {rule}" for tier in _TIERS for rule in tier),
    tiers=_TIERS,
    read=_read,
    prelude="export CLIPPY_CONF_DIR=/tmp/config",
    manifest="Cargo.toml",
    nests=True,
    exit_codes=(0, 101),
)
