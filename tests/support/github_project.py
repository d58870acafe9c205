"""A made-up GitHub project: a real history and its tracker, to be mined from a dump or from the stand-in."""

import json

from escapes.mine.stage import mine_product
from support.github_graph import Graph
from support.github_server import StandIn
from support.history import History
from support.workspaces import make_workspace

NAME = "acme/tool"
REPORTED = "2026-02-01T00:00:00Z"
MERGED = "2026-03-01T12:00:00Z"


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def event(kind, at=MERGED, actor="maintainer", **fields):
    return {"event": kind, "created_at": at, "actor": user(actor), **fields}


class Project:
    def __init__(self, root):
        self.root = root
        self.history = History(root / "source")
        self.history.commit({"tool.py": "0\n"}, "Start")
        self.graph = Graph(NAME, [], [])
        self.github = StandIn(self.graph)
        self.dump = root / "dump"

    def issue(self, number, author="reporter", **fields):
        issue = {
            "number": number,
            "html_url": f"{self.graph.url}/issues/{number}",
            "title": f"Fault {number}",
            "body": "It crashes.",
            "state": "closed",
            "created_at": REPORTED,
            "closed_at": "2026-04-01T00:00:00Z",
            "user": user(author),
            "author_association": "NONE",
        } | fields
        self.graph.issues.append(issue)
        return issue

    def commit(self, message, at=MERGED):
        return self.history.commit({}, message, at=at)

    def pull(self, number, body="", *, sha=None, base="main", commits=(), **fields):
        """Squashed onto the branch that is checked out, unless `sha` says how it landed."""
        sha = sha or self.commit(f"Change (#{number})", at=fields.get("merged_at") or MERGED)
        listed = [self.history.repo.commit(it) for it in commits]
        pull = {
            "number": number,
            "html_url": f"{self.graph.url}/pull/{number}",
            "title": "Change",
            "body": body,
            "state": "closed",
            "created_at": REPORTED,
            "merged_at": MERGED,
            "merge_commit_sha": sha,
            "base": {"ref": base},
            "head": {"sha": commits[-1] if commits else "f" * 40},
            "commit_data": [
                {
                    "sha": it.sha,
                    "commit": {"message": it.message, "author": {"date": it.authored_at.isoformat()}},
                }
                for it in listed
            ],
        } | fields
        self.graph.pulls.append(pull)
        return pull

    def save_dump(self):
        for kind, items in (("issues", self.graph.issues), ("pulls", self.graph.pulls)):
            (self.dump / kind).mkdir(parents=True, exist_ok=True)
            for item in items:
                (self.dump / kind / f"{item['number']}.json").write_text(json.dumps(item, indent=4))

    def workspace(self, tracker=None, repo=NAME, **config):
        product = {"repo": repo, "clone": str(self.history.path)} | (
            {"tracker": str(tracker)} if tracker else {}
        )
        settings = {"products": [product], "github": {"api_url": self.github.api_url}}
        return make_workspace(self.root / "workspace", **settings | config)

    def mine(self, tracker=None, **config):
        """From the stand-in, unless given a dump."""
        workspace = self.workspace(tracker, **config)
        return mine_product(workspace, workspace.config.products[0])

    def mine_both(self, **config):
        """The issues by number, having checked that the two sources agree."""
        self.save_dump()
        from_dump, from_api = self.mine(self.dump, **config), self.mine(**config)
        unknowable = {"issues": {"__all__": {"words_are_original"}}}
        assert from_dump.model_dump(exclude=unknowable) == from_api.model_dump(exclude=unknowable)
        return {issue.number: issue for issue in from_api.issues}
