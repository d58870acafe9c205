"""From GraphQL's nodes to facts."""

from datetime import datetime, timedelta
from typing import Any

from escapes.mine.facts import ClosedIssue, Closing, MergedPull, login, repository_of
from escapes.mine.github.connections import present
from escapes.mine.github.replies import Node
from escapes.records.tracker import Issue, PullCommit


def closed_issue(node: Node, repository_url: str) -> ClosedIssue:
    events = present(node["events"])
    closes = [event for event in events if event["__typename"] == "ClosedEvent"]
    body, is_original = _first_body(node)
    issue = Issue(
        number=node["number"],
        url=f"{repository_url}/issues/{node['number']}",
        title=next((event["previousTitle"] for event in events if "previousTitle" in event), node["title"]),
        body=body,
        words_are_original=is_original,
        created_at=node["createdAt"],
        closed_at=node["closedAt"],
        reopened_at=[event["createdAt"] for event in events if event["__typename"] == "ReopenedEvent"],
        author=login(_get(node, "author", "login")),
        author_association=node["authorAssociation"],
        author_is_bot=_get(node, "author", "__typename") == "Bot",
        labels=_labels(node),
        issue_type=_get(node, "issueType", "name"),
        state_reason=(node["stateReason"] or "").lower() or None,
        duplicate_of=_get(node, "duplicateOf", "url") or _marked_duplicate_of(node["url"], events),
        reactions=node["reactions"]["totalCount"],
        comments=node["comments"]["totalCount"],
        incomplete=node["incomplete"],
    )

    def is_here(other: Node | None) -> bool:
        return repository_of(_get(other, "url") or "") == repository_of(node["url"])

    closings = [
        Closing(
            at=close["createdAt"],
            actor=login(_get(close, "actor", "login")),
            commit=close["closer"].get("oid") if is_here(close["closer"]) else None,
        )
        for close in closes
    ]
    linked = filter(is_here, [*present(node["pulls"]), *(close["closer"] for close in closes)])
    pulls = {int(pull["url"].rsplit("/", 1)[1]) for pull in linked if "oid" not in pull}
    return ClosedIssue(issue=issue, closings=closings, linked_pulls=sorted(pulls))


def _first_body(node: Node) -> tuple[str, bool]:
    """The oldest edit holds the whole first text, unless someone deleted that revision."""
    if not node["lastEditedAt"]:
        return node["body"], True
    for edit in present(node["userContentEdits"]):
        later = datetime.fromisoformat(edit["editedAt"]) - datetime.fromisoformat(node["createdAt"])
        is_first = node["includesCreatedEdit"] and abs(later) <= timedelta(minutes=1)
        if is_first and not edit["deletedAt"] and edit["diff"] is not None:
            return edit["diff"], True
    return node["body"], False


def _marked_duplicate_of(url: str, events: list[Node]) -> str | None:
    """The original's timeline shows the mark too."""
    marks = [event for event in events if _get(event, "canonical", "url") not in (None, url)]
    return (
        marks[-1]["canonical"]["url"]
        if marks and marks[-1]["__typename"] == "MarkedAsDuplicateEvent"
        else None
    )


def merged_pull(node: Node, repository_url: str) -> MergedPull:
    return MergedPull(
        number=node["number"],
        url=f"{repository_url}/pull/{node['number']}",
        title=node["title"],
        body=node["body"],
        merged_at=node["mergedAt"],
        merged_by=login(_get(node, "mergedBy", "login")),
        sha=_get(node, "mergeCommit", "oid"),
        head_sha=node["headRefOid"],
        base_branch=node["baseRefName"],
        labels=_labels(node),
    )


def pull_commits(node: Node) -> list[PullCommit]:
    commits = [listed["commit"] for listed in present(node["commits"])]
    return [
        PullCommit(sha=it["oid"], authored_at=it["authoredDate"], message=it["message"].strip())
        for it in commits
    ]


def _labels(node: Node) -> list[str]:
    return sorted(label["name"] for label in present(node["labels"]))


def _get(node: Node | None, *path: str) -> Any:
    for key in path:
        node = (node or {}).get(key)
    return node
