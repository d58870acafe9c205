"""A product with a real history and a mined tracker, ready for `verify`."""

from datetime import UTC, datetime

from escapes.records.tracker import Change, Issue, PullCommit, Tracker
from escapes.verify.stage import verify_product
from escapes.workspace.files import write_record
from support.history import History
from support.workspaces import make_workspace

PRODUCT = "acme/tool"
URL = f"https://github.com/{PRODUCT}"
BUGGY = "def total(items):\n    return sum(items) - 1\n"
FIXED = "def total(items):\n    return sum(items)\n"


def day(text):
    return datetime.fromisoformat(text).replace(hour=12, tzinfo=UTC)


def make_issue(*changes, number=1, **fields):
    defaults = {
        "url": f"{URL}/issues/{number}",
        "title": "The total is wrong",
        "body": "It is one short.",
        "created_at": day("2026-02-01"),
        "closed_at": max((change.merged_at for change in changes), default=day("2026-03-01")),
        "author": "reporter",
        "author_association": "NONE",
        "labels": ["bug"],
    }
    return Issue(number=number, changes=list(changes), **defaults | fields)


class Project(History):
    """It starts with a bug in tool.py, half a year before the snapshot."""

    def __init__(self, root, product=None, **config):
        self.workspace = make_workspace(root, products=[{"repo": PRODUCT} | (product or {})], **config)
        super().__init__(self.workspace.clone(PRODUCT))
        self.start = self.commit({"tool.py": BUGGY}, "Add totals", at="2025-06-01")

    def fix(self, at="2026-03-01", message="Fix the total", files=None):
        return self.commit({"tool.py": FIXED} | (files or {}), message, at=at)

    def switch(self, branch, start=None):
        self.git("switch", "-q", *(["-c", branch, start] if start else [branch]))

    def landed(self, *command, at):
        self.git(*command, at=at)
        return self.git("rev-parse", "HEAD")

    def merge(self, branch, at="2026-03-01", message=None):
        return self.landed("merge", "--no-ff", "-m", message or f"Merge branch '{branch}'", branch, at=at)

    def change(self, sha, pull=None, commits=(), **fields):
        """What the tracker says of the commit or, given its number and commits, of the pull request."""
        commit = self.repo.commit(sha)
        own = [self.repo.commit(each) for each in commits]
        defaults = {
            "how_linked": ["pr-body" if pull else "commit-message"],
            "url": f"{URL}/pull/{pull}" if pull else f"{URL}/commit/{sha}",
            "merged_at": commit.committed_at,
            "title": commit.message.partition("\n")[0],
            "head_sha": commits[-1] if commits else None,
            "commits": [PullCommit(sha=it.sha, authored_at=it.authored_at, message=it.message) for it in own],
        }
        return Change(sha=sha, pull=pull, **defaults | fields)

    def mined(self, *issues):
        config = self.workspace.config
        tracker = Tracker(product=PRODUCT, since=config.snapshot, until=config.until, issues=list(issues))
        write_record(self.workspace.tracker(PRODUCT), tracker)

    def verify(self, *issues, execute=False):
        self.mined(*issues)
        return verify_product(self.workspace, self.workspace.product(PRODUCT), execute=execute)

    def verdict(self, *changes, **fields):
        return self.verify(make_issue(*changes, **fields)).candidates[0]

    def entry(self, *changes, **fields):
        verification = self.verify(make_issue(*changes, **fields))
        assert verification.entries, verification.candidates[0].reason
        return verification.entries[0]
