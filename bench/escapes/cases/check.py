"""`escapes cases check`: every guard, on every case."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from escapes.cases.claims import called_removed
from escapes.cases.drift import drifted
from escapes.cases.reading import WrittenCase, read_cases
from escapes.cases.trees import Tree, Trees
from escapes.cases.versions import Installed
from escapes.environments.environment import EnvironmentFailed
from escapes.errors import EscapesError
from escapes.records.cases import NearMiss
from escapes.sandbox.sandbox import Outcome


@dataclass(frozen=True)
class Checked:
    written: WrittenCase
    faults: list[str]
    removals: list[str]
    """The APIs that its notes call removed."""


def check_cases(folder: Path, trees: Trees, *, install: bool = True) -> Iterator[Checked]:
    """A guard that could not run is a fault too: a case passes only if it was seen to."""
    faults_of_notes: dict[tuple[str, str], list[str]] = {}
    for written in read_cases(folder):
        faults: list[str] = []
        removals, bump = called_removed(written.notes), written.bump
        try:
            tree = trees.of(written)
            faults += drifted(written, tree)
            if install:
                old, new = (Installed.of(bump, version, trees) for version in (bump.old, bump.new))
                if (key := (bump.model_dump_json(), written.notes)) not in faults_of_notes:
                    faults_of_notes[key] = list(_false_removals(removals, old, new))
                faults += [f"{written.notes_path}: {fault}" for fault in faults_of_notes[key]]
                faults += _refuted_labels(written, tree, old, new)
        except EnvironmentFailed as error:
            faults.append(f"{bump.packages[0]} {bump.old} and {bump.new} don't both install: {_end(error)}")
        except EscapesError as error:
            faults.append(str(error).removeprefix(f"{written.path}: "))
        yield Checked(written, faults, removals)


def _false_removals(removals: list[str], old: Installed, new: Installed) -> Iterator[str]:
    """The old version must have each API too, or a misspelt name would pass for a removed one."""
    for api in sorted(old.bump.probes.keys() - set(removals)):
        yield f"`{api}` has a probe, but these notes don't call it removed: spell it as they do"
    with old.sandbox() as before, new.sandbox() as after:
        for installed, sandbox in ((old, before), (new, after)):
            if (outcome := sandbox.run(installed.interpreter, installed.version_probe)).exit_code != 0:
                yield f"version {installed.version} does not load ({_last_words(outcome)})"
                return
        for api in removals:
            if (outcome := before.run(old.interpreter, old.probe(api))).exit_code != 0:
                yield (
                    f"`{api}` is called removed, but {old.version} lacks it too ({_last_words(outcome)}): "
                    "correct its name, or its entry under the bump's `probes`"
                )
            elif (outcome := after.run(new.interpreter, new.probe(api))).exit_code == 0:
                yield f"`{api}` is called removed, but {new.version} still has it: is it only deprecated?"
            elif outcome.exceeded:
                yield f"the probe of `{api}` says nothing of {new.version}: {_last_words(outcome)}"


def _refuted_labels(written: WrittenCase, tree: Tree, old: Installed, new: Installed) -> Iterator[str]:
    if not any(label.run for label in written.labels):
        return
    with old.sandbox(tree) as before, new.sandbox(tree) as after:
        outcomes = cache(lambda command: (before.run(command), after.run(command)))
        for label in (label for label in written.labels if label.run):
            site, (earlier, later) = f"{label.symbol} in {', '.join(label.file)}", outcomes(label.run)
            if earlier.exit_code != 0:
                yield f"the `run` of {site} fails even under {old.version}: {_last_words(earlier)}"
            elif later.exit_code != 0 and isinstance(label, NearMiss):
                yield f"{site} is a near miss, but its `run` fails under {new.version}: {_last_words(later)}"
            elif later.exit_code == 0 and not isinstance(label, NearMiss):
                yield f"{site} is a break, but its `run` passes under {new.version}"


def _last_words(outcome: Outcome) -> str:
    if outcome.exceeded:
        return f"it went over its limit on {outcome.exceeded}"
    lines = [line.strip() for line in outcome.output.splitlines() if line.strip()]
    errors = [line for line in lines if "Error" in line]
    return (errors or lines or [f"exit {outcome.exit_code}"])[-1][:200]


def _end(error: EnvironmentFailed) -> str:
    """The log itself goes with the cache, which is temporary outside a workspace."""
    return " ".join(error.log.read_text(encoding="utf-8").split())[-400:]
