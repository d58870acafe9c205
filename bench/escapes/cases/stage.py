"""From a folder of cases to what arms scan, and to what their runs are scored against."""

import os
from collections.abc import Sequence
from pathlib import Path

from escapes.cases.drift import drifted
from escapes.cases.reading import WrittenCase, read_cases
from escapes.cases.trees import Tree, Trees
from escapes.errors import InputError
from escapes.records.base import digest
from escapes.records.cases import CaseSuite, LabelledCase
from escapes.records.run import Target
from escapes.workspace.cases import load_suite, suite_file
from escapes.workspace.files import write_record
from escapes.workspace.layout import Workspace
from escapes.workspace.locks import locked


def enrol(folder: Path, label: str, trees: Trees, only: Sequence[str] = ()) -> list[Target]:
    """The label is scored on every case in `folder`, even if `only` some are scanned now."""
    folder = folder.resolve()
    cases = read_cases(folder)
    names = [written.name for written in cases]
    if unknown := set(only) - set(names):
        raise InputError(f"{folder} has no case named {min(unknown)}: choose from {', '.join(names)}")
    targets, labelled = [], []
    for written in cases:
        tree = trees.of(written)
        if fault := next(drifted(written, tree), None):
            raise InputError(f"{written.path}: {fault}")
        targets.append(target := _target(written, tree))
        labelled.append(_labelled(written, target, trees.workspace.root))
    _store(trees.workspace, label, folder, labelled)
    return [target for target in targets if target.product in (only or names)]


def _target(written: WrittenCase, tree: Tree) -> Target:
    """Named by all that an arm is given, so that new notes are a new run and a corrected label is not."""
    bump = written.bump
    fields = {
        "dependency": " and ".join(bump.packages),
        "old_version": bump.old,
        "new_version": bump.new,
        "notes": written.notes,
    }
    return Target(
        product=written.name,
        mode="case",
        commit=digest([tree.commit, written.case.setup, {**fields}])[:40],
        clone=tree.repo.path,
        tree=tree.commit,
        setup=written.case.setup,
        fields=fields,
    )


def _labelled(written: WrittenCase, target: Target, root: Path) -> LabelledCase:
    case = written.case
    return LabelledCase(
        name=written.name,
        kind="real" if case.repo else "fixtures",
        task=target.commit,
        source=os.path.relpath(written.path, root),
        repo=case.repo,
        commit=case.commit,
        bump="{dependency} {old_version} to {new_version}".format_map(target.fields),
        labelled_by=case.labelled_by.kind,
        labeller=case.labelled_by.name,
        negative=case.negative,
        units=sorted(written.units, key=lambda unit: (unit.file, unit.symbol)),
    )


def _store(workspace: Workspace, label: str, folder: Path, cases: list[LabelledCase]) -> None:
    """Cases that the label has from other folders stay. One that has gone from this folder goes."""
    path, names = suite_file(workspace, label), {case.name: case for case in cases}
    with locked(path):
        before = load_suite(workspace, label)
        others = [case for case in before.cases if not workspace.resolve(case.source).is_relative_to(folder)]
        for other in others:
            # Unless the folder has merely been moved, or copied.
            source = workspace.resolve(other.source)
            if other.name in names and other.task != names[other.name].task and source.exists():
                raise InputError(
                    f"The label {label} has another case named {other.name}, from {source}: "
                    "rename one, or use a new label"
                )
        merged = {case.name: case for case in others} | names
        suite = CaseSuite(label=label, cases=[merged[name] for name in sorted(merged)])
        if suite != before:
            write_record(path, suite)
