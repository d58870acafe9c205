"""Facts from a dump. Only what lies in the window is kept in memory."""

import logging
from collections.abc import Set
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from escapes.errors import InputError
from escapes.git.repo import Repo
from escapes.mine.dump.commits import commits_of, held_commits
from escapes.mine.dump.files import objects
from escapes.mine.dump.issues import closed_issue, trimmed
from escapes.mine.dump.shapes import Item, RestIssue, RestPull
from escapes.mine.facts import Facts, MergedPull, login, name_in
from escapes.workspace.files import describe

T = TypeVar("T", bound=Item)
_log = logging.getLogger(__name__)


def read_dump(files: list[Path], product: str, repo: Repo, since: datetime) -> Facts:
    issues: dict[int, RestIssue] = {}
    pulls: dict[int, RestPull] = {}
    kinds: set[type[Item]] = set()
    for file in files:
        for place, value in objects(file):
            if not (item := _parse(place, value)):
                continue
            kinds.add(type(item))
            item.html_url = item.html_url or _usual_url(product, item)
            if isinstance(item, RestIssue) and item.created_at >= since:
                _keep_newest(issues, trimmed(item))
            elif isinstance(item, RestPull) and item.merged_at and item.merged_at >= since:
                _keep_newest(pulls, item)
    if RestIssue not in kinds and not any(file.name.lower().startswith("issues") for file in files):
        raise InputError(f"The dump of {product} at {files[0].parent} holds no issues: dump it with --issues")
    if RestPull not in kinds:
        _log.warning("The dump of %s holds no pull requests, so only commits can be linked", product)
    merged = [_merged_pull(pull) for pull in pulls.values()]
    names = {name_in(str(item.html_url)) for item in (*issues.values(), *pulls.values())}
    _check_product(product, names, merged, repo)
    closed = [closed_issue(it, names | {product}, merged) for it in issues.values() if it.state == "closed"]
    return Facts(closed, merged, partial(commits_of, pulls, repo))


def _parse(place: str, value: Any) -> Item | None:
    keys = value.keys() if isinstance(value, dict) else set()
    is_pull = bool(keys & {"merged_at", "merge_commit_sha", "base"})
    if not is_pull and "pull_request" in keys and value["pull_request"] is not None:
        return None  # REST lists pull requests among the issues too, without their commits.
    try:
        return (RestPull if is_pull else RestIssue).model_validate(value)
    except ValidationError as error:
        raise InputError(
            f"{place} is not an issue or a pull request as GitHub's REST API gives them: {describe(error)}"
        ) from None


def _usual_url(product: str, item: Item) -> str:
    return f"https://github.com/{product}/{'pull' if isinstance(item, RestPull) else 'issues'}/{item.number}"


def _keep_newest(items: dict[int, T], item: T) -> None:
    """A dump that was added to over time holds several states of one issue."""
    held = items.get(item.number)
    if not (held and held.updated_at and item.updated_at and held.updated_at > item.updated_at):
        items[item.number] = item


def _merged_pull(pull: RestPull) -> MergedPull:
    return MergedPull(
        **pull.model_dump(include={"number", "title", "body", "merged_at", "head_sha", "base_branch"}),
        url=str(pull.html_url),
        merged_by=login(pull.merged_by),
        sha=pull.merge_commit_sha,
        labels=pull.label_names,
    )


def _check_product(product: str, names: Set[str], pulls: list[MergedPull], repo: Repo) -> None:
    """Another name is a rename if the clone holds the dump's merges, and otherwise a mix-up."""
    if pulls and product not in names and not held_commits(repo, (pull.sha for pull in pulls)):
        raise InputError(
            f"The dump given for {product} is of {min(names)}, and the clone holds none of its merges: "
            "correct `tracker`"
        )
