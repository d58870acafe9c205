"""A product with a real history and a frozen set, against which a test can match findings."""

from escapes.match.lab import Lab
from escapes.match.stage import match_product
from escapes.records.entry import PinnedProduct, Verification
from escapes.records.findings import Finding
from escapes.sets.assemble import assemble
from escapes.sets.freeze import freeze
from escapes.workspace.files import write_record
from escapes.workspace.runs import save_run
from support.history import History
from support.sets import make_candidate
from support.workspaces import make_entry, make_run, make_workspace

PRODUCT = "acme/tool"


class Story:
    """Call `commit`, `snapshot` and `fix` in the order of history, and then `freeze`."""

    def __init__(self, root, files):
        self.root, self.entries = root, []
        self.history = History(root / "history")
        self.scanned = self.head = self.history.commit(files)

    def commit(self, files):
        self.head = self.history.commit(files)
        return self.head

    def snapshot(self):
        self.scanned = self.head

    def fix(self, files, **fields):
        before = self.head
        entry = make_entry(
            number=len(self.entries) + 1, pre_fix_sha=before, fix_sha=self.commit(files), **fields
        )
        self.entries.append(entry)
        return entry

    def freeze(self, setup="true", **config):
        products = [{"repo": PRODUCT, "setup": setup}]
        self.workspace = make_workspace(self.root / "workspace", products=products, **config)
        clone = self.workspace.clone(PRODUCT)
        if not clone.exists():
            clone.parent.mkdir(parents=True)
            clone.symlink_to(self.history.path / ".git")
        verification = Verification(
            product=PinnedProduct(repo=PRODUCT, direction="A", reporters="users", snapshot_sha=self.scanned),
            snapshot=self.workspace.config.snapshot,
            until=None,
            candidates=[
                make_candidate(PRODUCT, each.issue.number, entry_id=each.id) for each in self.entries
            ],
            entries=self.entries,
        )
        write_record(self.workspace.verification(PRODUCT), verification)
        assemble(self.workspace)
        freeze(self.workspace)
        self.lab = Lab(self.workspace, self.workspace.product(PRODUCT))
        return self

    def match(self, label, *findings, **run):
        save_run(self.workspace, make_run(**{"label": label, "commit": self.scanned} | run), findings)
        (matching,) = match_product(self.workspace, label, PRODUCT)
        return matching

    def verdict(self, label, command, run=None, **reproduction):
        matching = self.match(label, finding(command, **reproduction), **run or {})
        assert matching.incomplete == []
        return matching.verdicts[0]


def finding(command=None, location=None, **reproduction):
    return Finding(
        id="f",
        title="It fails",
        failure="It fails.",
        reproduction=command and {"command": command, **reproduction},
        location=location,
    )
