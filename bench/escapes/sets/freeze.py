"""Seals the assembled set. Its folder appears whole or not at all, and never changes."""

import shutil
from pathlib import Path

from escapes.database.build import write_set_database
from escapes.errors import InputError
from escapes.records.sealed_set import BugSet, FrozenSet, Manifest
from escapes.sets.assemble import gather
from escapes.sets.caps import Caps
from escapes.workspace import seal
from escapes.workspace.files import read_record, replacing, write_bytes, write_record
from escapes.workspace.layout import CONFIG_FILE, Workspace
from escapes.workspace.locks import locked


def freeze(workspace: Workspace) -> FrozenSet:
    folder = workspace.frozen_set
    with locked(workspace.assembled):
        files = seal.canonical_files(_assembled(workspace))
        manifest = seal.manifest_of(files)
        if not folder.exists():
            # Outside sets/, where nothing can take a killed command's draft for a set.
            draft = workspace.assembled.with_name("draft")
            _write_set(draft, files, manifest)
            workspace.sets.mkdir(exist_ok=True)
            draft.rename(folder)
    frozen = seal.load_set(workspace)
    if frozen.hash != manifest.hash:
        raise InputError(
            f"Set {folder.name} is already frozen with other content, and a frozen set never changes: "
            f"give the new one another `name` in {CONFIG_FILE} (or pass --set NAME) and run `escapes build`"
        )
    return frozen


def _assembled(workspace: Workspace) -> BugSet:
    if not workspace.assembled.exists():
        raise InputError(f"Set {workspace.config.name} has not been assembled: run `escapes assemble`")
    bugs = read_record(workspace.assembled, BugSet)
    if bugs != gather(workspace, Caps(bugs.summary.min_per_product, bugs.summary.max_per_product)):
        raise InputError(
            f"{CONFIG_FILE} or a product's entries have changed since set {workspace.config.name} "
            "was assembled: run `escapes assemble` again"
        )
    return bugs


def _write_set(draft: Path, files: dict[str, bytes], manifest: Manifest) -> None:
    if draft.exists():
        shutil.rmtree(draft)
    for name, content in files.items():
        write_bytes(draft / name, content)
    write_record(draft / seal.MANIFEST, manifest)
    with replacing(draft / seal.DATABASE) as database:
        write_set_database(draft, manifest.hash, database)
    write_bytes(draft / seal.DATABASE_CHECKSUM, seal.database_checksum(draft))
