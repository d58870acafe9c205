"""Verify: a product's mined issues become candidates, and those that pass the six rules become entries."""

from pathlib import Path

from pydantic import JsonValue

from escapes.errors import InputError
from escapes.git.repo import Repo
from escapes.records.base import digest
from escapes.records.config import Product
from escapes.records.entry import PinnedProduct, Verification
from escapes.records.tracker import Issue
from escapes.verify.cache import CODE, place, remembered
from escapes.verify.corrections import corrected, load_corrections
from escapes.verify.entries import accepted_candidate, by_fix, entry_of, rejected_candidate
from escapes.verify.mainline import Mainline, snapshot_commit
from escapes.verify.mined import load_tracker
from escapes.verify.rules import Rules
from escapes.verify.running import Execution
from escapes.verify.templates import Templates, read_templates
from escapes.verify.verdicts import Accepted, Rejected
from escapes.workspace.development import development_products
from escapes.workspace.files import json_lines, read_record, write_record
from escapes.workspace.layout import Workspace, folder_name
from escapes.workspace.locks import locked
from escapes.workspace.stamps import Stamp, code_version


def verify_product(workspace: Workspace, product: Product, *, execute: bool) -> Verification:
    destination = workspace.verification(product.repo)
    with locked(destination):
        issues = load_tracker(workspace, product.repo).issues
        repo = Repo(workspace.clone(product.repo))
        if not repo.path.exists():
            raise InputError(f"{product.repo} has not been cloned: run `escapes mine`")
        stamp = _stamp(workspace, product, repo)
        # What execution shows depends on the machine too, so it keeps its own account.
        if not execute and stamp.holds():
            return read_record(destination, Verification)
        rules = _rules_for(workspace, product, repo, issues, execute)
        verdicts = rules.judge(issues)
        verification = _verification(workspace, rules, verdicts)
        write_record(destination, verification)
        if not execute and not any(isinstance(it, Rejected) and it.rejection.may_pass for it in verdicts):
            stamp.renew()
    return verification


def _stamp(workspace: Workspace, product: Product, repo: Repo) -> Stamp:
    corrections = sorted(load_corrections(workspace, product.repo).items())
    inputs: JsonValue = [
        digest(workspace.tracker(product.repo).read_bytes()),
        repo.state(),
        product.model_dump(mode="json"),
        workspace.scanned_commit(product.repo),
        [[number, digest(json_lines(records))] for number, records in corrections],
        development_products(workspace).get(product.repo),
        code_version(*CODE),
    ]
    path = _cache(workspace, product) / f"{workspace.config.name}.stamp"
    return Stamp(path, workspace.verification(product.repo), inputs)


def _cache(workspace: Workspace, product: Product) -> Path:
    return workspace.cache / "verify" / folder_name(product.repo)


def _verification(workspace: Workspace, rules: Rules, verdicts: list[Accepted | Rejected]) -> Verification:
    config, product = workspace.config, rules.product
    candidates = [rejected_candidate(product, it) for it in verdicts if isinstance(it, Rejected)]
    entries = []
    for group in by_fix([it for it in verdicts if isinstance(it, Accepted)]):
        corrections = [one for it in reversed(group) for one in rules.corrections.get(it.issue.number, [])]
        entry = corrected(entry_of(product, group), corrections, config.snapshot)
        entries.append(entry)
        candidates += [accepted_candidate(it, entry) for it in group]

    return Verification(
        product=PinnedProduct(
            repo=product.repo,
            direction=product.direction,
            reporters=product.reporters,
            snapshot_sha=rules.snapshot_sha,
        ),
        snapshot=config.snapshot,
        until=config.until,
        candidates=sorted(candidates, key=lambda candidate: candidate.issue),
        entries=entries,
    )


def _rules_for(
    workspace: Workspace, product: Product, repo: Repo, issues: list[Issue], execute: bool
) -> Rules:
    snapshot_sha = workspace.scanned_commit(product.repo) or snapshot_commit(
        repo, workspace.config.snapshot, product.repo
    )
    mainline = Mainline(repo, workspace.config.snapshot)
    cache = _cache(workspace, product)
    templates = remembered(
        place(cache, [mainline.head, *mainline.roots]), Templates, lambda: read_templates(repo)
    )
    execution = Execution(repo, snapshot_sha, workspace.cache, product.setup, product.test)
    return Rules(
        product=product,
        mainline=mainline,
        snapshot_sha=snapshot_sha,
        templates=templates,
        corrections=load_corrections(workspace, product.repo),
        window=frozenset(issue.url.lower() for issue in issues),
        development_list=development_products(workspace).get(product.repo),
        cache=cache,
        execution=execution if execute else None,
    )
