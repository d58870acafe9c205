"""Verified products and frozen sets, made from entries that a test states."""

from escapes.records.entry import Candidate, PinnedProduct, Verification
from escapes.sets.assemble import assemble
from escapes.workspace.files import write_record
from support.workspaces import make_workspace


def make_candidate(product, issue, rule=None, entry_id=None):
    return Candidate(
        product=product,
        issue=issue,
        url=f"https://github.com/{product}/issues/{issue}",
        title="It crashes.",
        accepted=rule is None,
        rule=rule,
        reason="As the test says.",
        entry_id=entry_id,
    )


def save_verification(workspace, product, entries, rejected_by=()):
    """`rejected_by` adds one rejected issue for each rule that it lists."""
    candidates = [
        make_candidate(product, number, entry_id=entry.id)
        for entry in entries
        for number in (entry.issue.number, *entry.also_reported)
    ]
    candidates += [make_candidate(product, number, rule) for number, rule in enumerate(rejected_by, 9000)]
    verification = Verification(
        product=PinnedProduct(repo=product, direction="A", reporters="users", snapshot_sha="c" * 40),
        snapshot=workspace.config.snapshot,
        until=workspace.config.until,
        candidates=candidates,
        entries=entries,
    )
    write_record(workspace.verification(product), verification)


def verified_workspace(root, entries, **config):
    names = list(dict.fromkeys(entry.product for entry in entries))
    workspace = make_workspace(root, **{"products": [{"repo": name} for name in names]} | config)
    for name in names:
        save_verification(workspace, name, [entry for entry in entries if entry.product == name])
    return workspace


def assembled_workspace(root, entries, **config):
    workspace = verified_workspace(root, entries, **config)
    assemble(workspace)
    return workspace
