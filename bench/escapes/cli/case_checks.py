"""What `escapes cases check` found, in the terminal."""

from collections.abc import Iterable

from escapes.cases.check import Checked
from escapes.cli.terminal import console, plain
from escapes.errors import EscapesError


def show_checks(checks: Iterable[Checked], installed: bool) -> None:
    """Each case as soon as it is done. Raises if any failed."""
    done = []
    for checked in checks:
        done.append(checked)
        written = checked.written
        breaks = sum(unit.breaks for unit in written.units)
        counts = f"breaks: {breaks}, near misses: {len(written.units) - breaks}"
        if installed:
            ran = sum(len(label.file) for label in written.labels if label.run)
            counts += f", labels with a run: {ran}, removals in the notes: {len(checked.removals)}"
        console.print(plain(f"{'FAILED' if checked.faults else 'ok':<6} {written.name} ({counts})"))
        for fault in checked.faults:
            console.print(plain(f"       {fault}"))
    if failed := [str(checked.written.path) for checked in done if checked.faults]:
        raise EscapesError(f"{len(failed)} of {len(done)} cases failed the check: {', '.join(failed)}")
    unchecked = "" if installed else " Their notes were not checked, and nothing was run."
    console.print(f"Cases that passed: {len(done)}.{unchecked}")
