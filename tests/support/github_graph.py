"""A tracker in REST's shape, served as the objects of GitHub's GraphQL schema.

It shares no code with the product's reader of dumps, so that each checks the other. What REST can't say is
given by extra keys on an issue: `linked_pulls`, and `edits` (newest first).
"""

import gzip
import json
import re
from datetime import datetime

from graphql import GraphQLError

_EVENTS = {
    "closed": "ClosedEvent",
    "reopened": "ReopenedEvent",
    "renamed": "RenamedTitleEvent",
    "marked_as_duplicate": "MarkedAsDuplicateEvent",
    "unmarked_as_duplicate": "UnmarkedAsDuplicateEvent",
    "labeled": "LabeledEvent",
}
_KEYWORD = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:#|https://\S+/issues/)(\d+)\b")


def load_dump(folder, kind):
    if (lines := folder / f"{kind}.jsonl.gz").exists():
        return [json.loads(line) for line in gzip.decompress(lines.read_bytes()).splitlines()]
    return [json.loads(file.read_bytes()) for file in (folder / kind).glob("*.json")]


def failure(kind, message):
    return GraphQLError(message, extensions={"type": kind})


class Graph:
    """`issues` and `pulls` may be changed between queries. `repo` supplies what a dump omits of commits."""

    def __init__(self, name, issues, pulls, repo=None):
        self.name, self.issues, self.pulls, self.repo = name, issues, pulls, repo
        self.former_names = []
        self.has_issues = True

    @property
    def url(self):
        return f"https://github.com/{self.name}"

    def root(self):
        return {"repository": self._repository, "nodes": self._nodes}

    def _repository(self, _, owner, name, **__):
        if f"{owner}/{name}".lower() not in [known.lower() for known in (self.name, *self.former_names)]:
            raise failure("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        issues = [issue for issue in self.issues if "pull_request" not in issue]
        return {
            "url": self.url,
            "hasIssuesEnabled": self.has_issues,
            "issues": _listing(issues, self._issue),
            "pullRequests": _listing(self.pulls, self._pull),
            "issue": lambda _, number: next(self._issue(it) for it in issues if it["number"] == number),
        }

    def _nodes(self, _, ids):
        if len(ids) > 100:
            raise failure("ARGUMENT_LIMIT", "You may not provide more than 100 node ids.")
        pulls = {f"PR_{pull['number']}": pull for pull in self.pulls}
        return [self._pull(pulls[node_id]) for node_id in ids]

    def _issue(self, rest):
        url, edits = f"{self.url}/issues/{rest['number']}", rest.get("edits", [])
        linked = self._linked_pulls(rest)
        return _common(rest) | {
            "__typename": "Issue",
            "url": url,
            "stateReason": (rest.get("state_reason") or "").upper() or None,
            "authorAssociation": rest.get("author_association") or "NONE",
            "issueType": rest.get("type"),
            "duplicateOf": self._original(rest) if rest.get("state_reason") == "duplicate" else None,
            "reactions": {"totalCount": (rest.get("reactions") or {}).get("total_count", 0)},
            "comments": {"totalCount": rest.get("comments", 0)},
            "lastEditedAt": edits[0]["editedAt"] if edits else None,
            "includesCreatedEdit": len(edits) > 1,
            "userContentEdits": lambda _, **page: _page(edits, **page),
            "closedByPullRequestsReferences": lambda _, **page: _page(linked, self._pull, **page),
            "timelineItems": lambda _, itemTypes, **page: _page(
                self._timeline(rest, linked, itemTypes), **page
            ),
        }

    def _linked_pulls(self, issue):
        """By a keyword into the default branch, or by hand, which REST shows only by its effect."""
        by_hand = any(event["event"] == "connected" for event in _events(issue))
        number = str(issue["number"])
        return [
            pull
            for pull in self.pulls
            if pull["number"] in issue.get("linked_pulls", [])
            or (by_hand and _closed_it(pull, issue.get("closed_at")))
            or (
                number in (pull.get("body") or "")
                and number in _KEYWORD.findall(re.sub(r"(?s)<!--.*?-->|```.*?```|`.*?`", "", pull["body"]))
                and pull["base"]["ref"] in ("main", "master")
            )
        ]

    def _timeline(self, issue, linked, kinds):
        events = _events(issue)
        if issue.get("closed_at") and not any(event["event"] == "closed" for event in events):
            events = [
                *events,
                {"event": "closed", "created_at": issue["closed_at"], "actor": issue.get("closed_by")},
            ]
        wanted = {kind.replace("_", "") for kind in kinds}
        return [
            {
                "__typename": _EVENTS[event["event"]],
                "createdAt": event["created_at"],
                "actor": _actor(event.get("actor")),
                "previousTitle": event.get("rename", {}).get("from"),
                "closer": self._closer(event, linked),
                "canonical": self._original(issue),
            }
            for event in events
            if _EVENTS.get(event["event"], "").upper() in wanted
        ]

    def _original(self, issue):
        said = "\n".join(comment["body"] for comment in issue.get("comment_data", []))
        found = re.search(r"(?im)^duplicate of (?:#(\d+)|(\S+/issues/\d+))", said)
        return found and {"__typename": "Issue", "url": found[2] or f"{self.url}/issues/{found[1]}"}

    def _closer(self, event, linked):
        if sha := event.get("commit_id"):
            name = "/".join(event["commit_url"].split("/")[-4:-2]) if event.get("commit_url") else self.name
            name = self.name if name in self.former_names else name
            return {"__typename": "Commit", "oid": sha, "url": f"https://github.com/{name}/commit/{sha}"}
        return next((self._pull(pull) for pull in linked if _closed_it(pull, event["created_at"])), None)

    def _pull(self, rest):
        merged = rest.get("merged_at") and rest.get("merge_commit_sha")
        return _common(rest) | {
            "__typename": "PullRequest",
            "id": f"PR_{rest['number']}",
            "url": f"{self.url}/pull/{rest['number']}",
            "mergedAt": rest.get("merged_at"),
            "mergedBy": _actor(rest.get("merged_by")),
            "mergeCommit": {"oid": merged} if merged else None,
            "baseRefName": rest["base"]["ref"],
            "headRefOid": rest["head"]["sha"],
            "commits": lambda _, **page: _page(self.commits(rest.get("commit_data", [])), **page),
        }

    def commits(self, listed):
        if all("commit" in it for it in listed):
            found = [(it["sha"], it["commit"]["author"]["date"], it["commit"]["message"]) for it in listed]
        else:
            options = ("--no-walk=unsorted", "--ignore-missing")
            commits = self.repo.log(*options, *(it["sha"] for it in listed), "--") if self.repo else []
            found = [(it.sha, it.authored_at.isoformat(), it.message) for it in commits]
        return [{"commit": dict(zip(("oid", "authoredDate", "message"), it, strict=True))} for it in found]


def _events(issue):
    return issue.get("event_data") or issue.get("events") or []


def _closed_it(pull, closed_at):
    if not (closed_at and pull.get("merged_at")):
        return False
    return (
        0
        <= (datetime.fromisoformat(closed_at) - datetime.fromisoformat(pull["merged_at"])).total_seconds()
        <= 3
    )


def _state(rest):
    return "MERGED" if rest.get("merged_at") else rest["state"].upper()


def _updated(rest):
    return rest.get("updated_at") or rest.get("merged_at") or rest.get("closed_at") or rest["created_at"]


def _common(rest):
    return {
        "number": rest["number"],
        "state": _state(rest),
        "title": rest["title"],
        "body": rest.get("body") or "",
        "createdAt": rest.get("created_at"),
        "updatedAt": _updated(rest),
        "closedAt": rest.get("closed_at"),
        "author": _actor(rest.get("user")),
        "labels": lambda _, **page: _page(rest.get("labels", []), **page),
    }


def _actor(user):
    if user and user["login"] != "ghost":
        return {"__typename": user.get("type", "User"), "login": user["login"].removesuffix("[bot]")}
    return None


def _listing(items, node):
    """As on GitHub, a cursor is a place in the order, so an item that changes can move past it."""

    def resolve(_, orderBy, states=None, filterBy=None, after=None, **page):
        assert orderBy["direction"] == "DESC"

        def key(rest):
            when = _updated(rest) if orderBy["field"] == "UPDATED_AT" else rest["created_at"]
            return [datetime.fromisoformat(when).timestamp(), rest["number"]]

        since = (filterBy or {}).get("since")
        chosen = [
            rest
            for rest in sorted(items, key=key, reverse=True)
            if (not states or _state(rest) in states)
            and (not since or datetime.fromisoformat(_updated(rest)) >= datetime.fromisoformat(since))
            and (not after or key(rest) < json.loads(after))
        ]
        found = _page(chosen, node, **page)
        found["pageInfo"]["endCursor"] = json.dumps(key(chosen[len(found["nodes"]) - 1])) if chosen else None
        return found

    return resolve


def _page(items, node=lambda item: item, first=None, last=None, after=None, **_):
    if not 1 <= (first or last or 0) <= 100:
        raise failure("EXCESSIVE_PAGINATION", "You must provide a `first` or `last` value of 1 to 100.")
    start = max(len(items) - last, 0) if last else int(after or 0)
    end = start + (first or last)
    return {
        "nodes": [node(item) for item in items[start:end]],
        "pageInfo": {"hasNextPage": end < len(items), "endCursor": str(end)},
    }
