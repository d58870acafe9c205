"""Facts from the GraphQL API, which is only read."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx

from escapes.errors import InputError
from escapes.mine.facts import Facts
from escapes.mine.github.addresses import graphql_url
from escapes.mine.github.client import Client, query_text
from escapes.mine.github.connections import next_cursor, present
from escapes.mine.github.credentials import credentials
from escapes.mine.github.journal import Journal
from escapes.mine.github.listing import IssueListing, PullListing
from escapes.mine.github.nodes import closed_issue, merged_pull, pull_commits
from escapes.mine.github.pace import Pace
from escapes.mine.github.replies import Node
from escapes.records.base import digest
from escapes.records.tracker import PullCommit
from escapes.workspace.layout import Workspace

_log = logging.getLogger(__name__)


@contextmanager
def read_github(workspace: Workspace, product: str, cache: Path) -> Iterator[Facts]:
    if not (token := credentials(workspace)):
        raise InputError(
            f"Mining {product} needs GitHub's API, which needs a token: set GITHUB_TOKEN, "
            "or give a dump as `tracker`"
        )
    url, since = graphql_url(workspace.config.github.api_url), workspace.config.snapshot
    issues, pulls, commits = (
        Journal(cache / f"{query}-{digest([url, since.isoformat(), query_text(query)])[:16]}")
        for query in ("issues", "pulls", "commits")
    )
    with httpx.Client(timeout=30, headers={"User-Agent": "escapes"}) as http:
        client = Client(http, url, token, workspace.cache / "mine" / "github")
        address = IssueListing(client, product, since, issues).update()
        # After the issues, so that the fix of each one that we saw closed is there to be seen.
        PullListing(client, product, since, pulls).update()
        if withheld := issues.progress.withheld + pulls.progress.withheld:
            _log.warning(
                "GitHub would not show %d issues or pull requests of %s to this token", withheld, product
            )
        merged = [merged_pull(node, address) for node in pulls.nodes.values()]
        yield Facts(
            issues=[
                closed_issue(node, address) for node in issues.nodes.values() if node["state"] == "CLOSED"
            ],
            pulls=[pull for pull in merged if pull.merged_at >= since],
            commits_of=partial(_commits_of, client, pulls, commits),
            withheld=withheld,
        )


def _commits_of(
    client: Client, pulls: Journal, commits: Journal, numbers: list[int]
) -> dict[int, list[PullCommit]]:
    """A merged pull request's commits never change, so each is asked for once."""
    ids = [pulls.nodes[number]["id"] for number in numbers if number not in commits.nodes]
    pace = Pace(50, 50)
    while ids:
        found = pace.ask(client, "commits", lambda size: {"ids": ids[:size]}).data["nodes"]
        asked = zip(ids[: pace.size], found, strict=True)
        commits.add([_with_every_commit(client, node_id, node) for node_id, node in asked if node])
        del ids[: pace.size]
    commits.compact()
    return {number: pull_commits(commits.nodes[number]) for number in numbers if number in commits.nodes}


def _with_every_commit(client: Client, node_id: str, node: Node) -> Node:
    while cursor := next_cursor(node["commits"]):
        more = (client.ask("commits", {"ids": [node_id], "after": cursor}).data["nodes"][0] or {}).get(
            "commits"
        )
        node["commits"] = (more or {}) | {"nodes": present(node["commits"]) + present(more)}
    return node
