"""A set's entries as SWE-bench's task instances."""

import json
import os

from escapes.code.paths import role
from escapes.errors import InputError
from escapes.git.repo import Repo
from escapes.records.entry import Entry
from escapes.workspace.layout import Workspace

_DIFF_TREE = ("diff-tree", "-r", "--no-renames")


def swe_bench_instance(workspace: Workspace, entry: Entry) -> dict[str, str]:
    repo = Repo(workspace.clone(entry.product))
    if not (repo.resolve(entry.pre_fix_sha) and repo.resolve(entry.fix_sha)):
        raise InputError(f"The fix of {entry.id} is not in {repo.path}: run `escapes mine` to fetch it")
    changed = repo.run(*_DIFF_TREE, "--name-only", "-z", entry.pre_fix_sha, entry.fix_sha)
    paths = [os.fsdecode(path) for path in changed.split(b"\0")[:-1]]
    proof = entry.proof if entry.executable else None
    return {
        "repo": entry.product,
        "instance_id": f"{entry.product.replace('/', '__')}-{entry.issue.number}",
        "base_commit": entry.pre_fix_sha,
        "patch": _patch(repo, entry, [path for path in paths if role(path) != "test"]),
        "test_patch": _patch(repo, entry, [path for path in paths if role(path) == "test"]),
        "problem_statement": entry.issue.user_words,
        "hints_text": "",
        "created_at": f"{entry.issue.created_at:%Y-%m-%dT%H:%M:%SZ}",
        "version": "",
        # SWE-bench's own data holds these two lists as strings of JSON.
        "FAIL_TO_PASS": json.dumps(proof.fail_to_pass if proof else []),
        "PASS_TO_PASS": json.dumps(proof.pass_to_pass if proof else []),
        "environment_setup_commit": entry.pre_fix_sha,
    }


def _patch(repo: Repo, entry: Entry, paths: list[str]) -> str:
    if not paths:
        return ""
    quoted = ("-c", "core.quotePath=true")
    diff = (*quoted, *_DIFF_TREE, "--binary", entry.pre_fix_sha, entry.fix_sha, "--", *paths)
    try:
        return repo.run(*diff).decode()
    except UnicodeDecodeError:
        # JSON can't carry such bytes, but it can carry git's binary form of the same change.
        return repo.run("-c", "core.attributesFile=/dev/stdin", *diff, stdin=b"* -diff\n").decode()
