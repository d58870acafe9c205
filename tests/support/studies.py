"""Frozen sets, runs and matchings written straight to a workspace, for tests of what is derived from them."""

from escapes.database.build import write_set_database
from escapes.records.entry import Candidate, PinnedProduct
from escapes.records.findings import Finding
from escapes.records.matching import Matching
from escapes.records.run import RunKey
from escapes.records.sealed_set import BugSet, SetSummary
from escapes.workspace import seal
from escapes.workspace.files import write_bytes, write_record
from escapes.workspace.runs import save_run
from support.workspaces import SNAPSHOT, make_entry, make_run, make_workspace

SNAPSHOT_SHA = "c" * 40


def pinned(product, commit=SNAPSHOT_SHA):
    return PinnedProduct(repo=product, direction="B", reporters="users", snapshot_sha=commit)


def candidate(product="acme/tool", issue=1, **fields):
    defaults = {
        "product": product,
        "issue": issue,
        "url": f"https://github.com/{product}/issues/{issue}",
        "title": "It crashes.",
        "accepted": True,
        "reason": "passes the six rules",
        "entry_id": f"{product}#{issue}",
    }
    return Candidate.model_validate(defaults | fields)


def bug_set(workspace, entries, others=(), commit=SNAPSHOT_SHA):
    summary = SetSummary(
        name=workspace.config.name,
        snapshot=SNAPSHOT,
        until=workspace.config.until,
        fixtures=workspace.config.fixtures,
        min_per_product=workspace.config.min_per_product,
        max_per_product=workspace.config.max_per_product,
        products=[pinned(product, commit) for product in sorted({entry.product for entry in entries})],
        funnel=[
            {"step": "closed issues", "removed": 0, "left": len(entries) + len(others)},
            {"step": "rules and caps", "removed": len(others), "left": len(entries)},
        ],
    )
    candidates = [candidate(entry.product, entry.issue.number) for entry in entries]
    return BugSet(summary=summary, entries=entries, candidates=[*candidates, *others])


def verdict(rank, status, *matches):
    """Each match is an entry's id, a rung, and whether it is a catch."""
    listed = [{"entry_id": entry, "rung": rung, "is_catch": catch} for entry, rung, catch in matches]
    return {"rank": rank, "finding_id": f"f{rank}", "status": status, "matches": listed}


def catch(rank, entry_id, rung="executed"):
    return verdict(rank, "caught", (entry_id, rung, True))


class Study:
    def __init__(self, root, entries=None, others=(), commit=SNAPSHOT_SHA, **config):
        """By default, four live bugs in one product."""
        entries = [make_entry(number=number) for number in (1, 2, 3, 4)] if entries is None else entries
        products = [{"repo": repo} for repo in sorted({each.product for each in [*entries, *others]})]
        self.workspace = make_workspace(root, products=products, **config)
        folder = self.workspace.frozen_set
        files = seal.canonical_files(bug_set(self.workspace, entries, others, commit))
        manifest = seal.manifest_of(files)
        for name, content in files.items():
            write_bytes(folder / name, content)
        write_record(folder / seal.MANIFEST, manifest)
        write_set_database(folder, manifest.hash, folder / seal.DATABASE)
        write_bytes(folder / seal.DATABASE_CHECKSUM, seal.database_checksum(folder))
        self.hash = manifest.hash

    def run(self, hits=0, title="A finding", **fields):
        findings = [Finding(id=f"f{rank}", title=title, failure="It fails.") for rank in range(1, hits + 1)]
        return save_run(self.workspace, make_run(**fields), findings)

    def match(self, run, verdicts=(), **fields):
        defaults = {
            "set_name": self.workspace.config.name,
            "set_hash": self.hash,
            "findings_hash": run.findings_hash,
            "matcher_hash": "matcher",
            "matched_at": "2026-09-02T00:00:00Z",
            "verdicts": list(verdicts),
        }
        key = {name: getattr(run, name) for name in RunKey.model_fields}
        write_record(self.workspace.matching(run), Matching.model_validate(key | defaults | fields))

    def catching(self, *issues, product="acme/tool", **fields):
        """A matched run whose findings catch these issues, in this order."""
        run = self.run(hits=len(issues), product=product, **fields)
        self.match(run, [catch(rank, f"{product}#{issue}") for rank, issue in enumerate(issues, 1)])
        return run
