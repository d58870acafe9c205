"""Turns a story into the folders that python-github-backup writes, in GitHub's REST shape."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from escapes.demo.history import BRANCH, MAINTAINER, Landing
from escapes.demo.story import Issue, Pull, Story
from escapes.workspace.files import write_bytes

_MAINTAINER = {"login": MAINTAINER, "type": "User"}


def write_dump(story: Story, landings: list[Landing], folder: Path) -> None:
    closers = {number: landing for landing in landings for number in landing.change.closes}
    issues = [_issue(story.repo, issue, closers.get(issue.number)) for issue in story.issues]
    pulls = [_pull(story.repo, each.change.pull, each) for each in landings if each.change.pull]
    for kind, items in {"issues": issues, "pulls": pulls}.items():
        for item in items:
            text = json.dumps(item, indent=4, sort_keys=True, default=_timestamp)
            write_bytes(folder / kind / f"{item['number']}.json", text.encode())


def _issue(repo: str, issue: Issue, closer: Landing | None) -> dict[str, Any]:
    closed_at = closer.change.at if closer else issue.declined_at
    # GitHub names the closing commit only when no pull request carried it.
    commit = closer.sha if closer and not closer.change.pull else None
    closing = {
        "event": "closed",
        "actor": _MAINTAINER,
        "created_at": closed_at,
        "commit_id": commit,
        "commit_url": commit and f"https://api.github.com/repos/{repo}/commits/{commit}",
    }
    user, association = {
        "user": ({"login": f"user-{issue.number}", "type": "User"}, "NONE"),
        "maintainer": (_MAINTAINER, "MEMBER"),
        "bot": ({"login": "fixture-bot[bot]", "type": "Bot"}, "NONE"),
    }[issue.by]
    return {
        "number": issue.number,
        "html_url": f"https://github.com/{repo}/issues/{issue.number}",
        "title": issue.title,
        "body": issue.body,
        "user": user,
        "author_association": association,
        "labels": [{"name": label} for label in issue.labels],
        "state": "closed" if closed_at else "open",
        "state_reason": "completed" if closer else "not_planned" if closed_at else None,
        "created_at": issue.at,
        "updated_at": closed_at or issue.at,
        "closed_at": closed_at,
        "reactions": {"total_count": 0},
        "comments": 0,
        "comment_data": [],
        "event_data": [closing] if closed_at else [],
    }


def _pull(repo: str, pull: Pull, landing: Landing) -> dict[str, Any]:
    merged_at = landing.change.at
    return {
        "number": pull.number,
        "html_url": f"https://github.com/{repo}/pull/{pull.number}",
        "title": pull.title,
        "body": pull.body,
        "user": _MAINTAINER,
        "author_association": "MEMBER",
        "labels": [],
        "state": "closed",
        "created_at": merged_at - timedelta(minutes=30),
        "updated_at": merged_at,
        "closed_at": merged_at,
        "merged_at": merged_at,
        "merged_by": _MAINTAINER,
        "merge_commit_sha": landing.sha,
        "base": {"ref": BRANCH, "sha": landing.base, "repo": {"full_name": repo, "default_branch": BRANCH}},
        "head": {"sha": list(landing.proposed)[-1]},
        "commit_data": [
            {"sha": sha, "commit": {"message": draft.message, "author": {"date": draft.authored_at}}}
            for sha, draft in landing.proposed.items()
        ],
    }


def _timestamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"
