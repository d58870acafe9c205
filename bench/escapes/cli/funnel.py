"""Printing how a set was chosen."""

from escapes.cli.terminal import console, table
from escapes.records.sealed_set import FrozenSet, SetSummary


def show_funnel(summary: SetSummary) -> None:
    title = f"Set {summary.name}" + (" (fixtures, not real products)" if summary.fixtures else "")
    rows = [(step.step, step.removed or None, step.left) for step in summary.funnel]
    console.print(table(["Funnel", "Removed", "Left"], rows, title=title))


def show_frozen(frozen: FrozenSet) -> None:
    show_funnel(frozen.summary)
    live = sum(entry.snapshot.live is True for entry in frozen.entries)
    executable = sum(entry.executable for entry in frozen.entries)
    console.print(f"Frozen with {len(frozen.entries)} entries: {live} live, {executable} executable.")
    console.print(f"SHA-256 {frozen.hash}")
