"""A product with a real history and a frozen set, against which a test can match findings."""

from escapes.match.experiment import Experiment
from escapes.match.lab import Lab
from escapes.match.stage import match_product
from escapes.match.tree import Tree
from escapes.records.entry import PinnedProduct, Verification
from escapes.records.findings import Finding, Reproduction
from escapes.records.matching import Matching
from escapes.sets.assemble import assemble
from escapes.sets.freeze import freeze
from escapes.workspace.files import read_record, write_record
from escapes.workspace.runs import load_runs, save_run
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
        return match_product(self.workspace, label, PRODUCT)[-1]

    def verdict(self, label, command, run=None, **reproduction):
        matching = self.match(label, finding(command, **reproduction), **run or {})
        assert matching.incomplete == []
        return matching.verdicts[0]

    def objection(self, entry, command, **reproduction):
        """To a command that the entry's fix flips."""
        before, after = (Tree(each, self.scanned) for each in (entry.pre_fix_sha, entry.fix_sha))
        experiment = Experiment(self.lab, Reproduction(command=command, **reproduction), self.scanned)
        assert [experiment.passes(each, "") for each in (before, after)] == [False, True], experiment.evidence
        return experiment.objection(before, after)


def finding(command=None, location=None, **reproduction):
    return Finding(
        id="f",
        title="It fails",
        failure="It fails.",
        reproduction=command and {"command": command, **reproduction},
        location=location,
    )


def said(title, line=None, **fields):
    """A finding with no reproduction."""
    return Finding(
        id="f",
        title=title,
        failure=f"{title}.",
        location=line and {"path": "tool.py", "line": line},
        **fields,
    )


def reported_story(root, **config):
    """Two reported bugs in `tool.py`: one on line 2, and one on line 5."""

    def tool(total="sum(rows[1:])", parse="naive(text)"):
        return {"tool.py": f"def total(rows):\n    return {total}\n\ndef parse(text):\n    return {parse}\n"}

    def site(symbol, line):
        return [{"path": "tool.py", "lines": [line, line], "symbol": symbol}]

    story = Story(root, tool())
    story.fix(tool("sum(rows)"), words="The total skips the first row", sites=site("total", 2))
    story.fix(
        tool("sum(rows)", "in_zone(text)"),
        words="Parsing dates ignores the time zone",
        sites=site("parse", 5),
    )
    return story.freeze(**config)


def stored_matching(story, label):
    return read_record(story.workspace.matching(load_runs(story.workspace, label)[0]), Matching)


def statuses(story, label):
    """Of the label's first run, by rank."""
    found = {verdict.rank: verdict.status for verdict in stored_matching(story, label).verdicts}
    return [found.get(rank + 1, "unjudged") for rank in range(load_runs(story.workspace, label)[0].hits)]
