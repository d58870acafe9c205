"""One closed issue of a dump, with what its events and comments tell."""

import re
from collections.abc import Set

from escapes.mine.dump.shapes import RestIssue
from escapes.mine.facts import ClosedIssue, Closing, MergedPull, login, name_in, repository_of
from escapes.records.tracker import Issue

_DUPLICATE = re.compile(r"(?im)^duplicate of (?:#(?P<number>\d+)|(?P<url>https?://\S+/issues/\d+))\b")
_MAY_MARK = ("OWNER", "MEMBER", "COLLABORATOR")


def trimmed(rest: RestIssue) -> RestIssue:
    """Comments are most of a dump, and only those that mark a duplicate are read."""
    return rest.model_copy(
        update={"comment_data": [it for it in rest.comment_data if _DUPLICATE.search(it.body)]}
    )


def closed_issue(rest: RestIssue, names: Set[str], pulls: list[MergedPull]) -> ClosedIssue:
    events = sorted(((it.created_at, it) for it in rest.events if it.created_at), key=lambda pair: pair[0])
    closings = [
        Closing(
            at=at,
            actor=login(event.actor),
            commit=event.commit_id if not event.commit_url or name_in(event.commit_url) in names else None,
        )
        for at, event in events
        if event.event == "closed"
    ]
    if not closings and rest.closed_at:
        closings = [Closing(at=rest.closed_at, actor=login(rest.closed_by))]
    kinds = [event.event for _, event in events]
    issue = Issue(
        **rest.model_dump(include={"number", "body", "created_at", "closed_at", "state_reason", "comments"}),
        url=str(rest.html_url),
        title=next((event.previous_title for _, event in events if event.previous_title), rest.title),
        words_are_original=None,
        reopened_at=[at for at, event in events if event.event == "reopened"],
        author=login(rest.author),
        author_association=rest.author_association,
        author_is_bot=rest.author_type == "Bot" or (rest.author or "").endswith("[bot]"),
        labels=rest.label_names,
        issue_type=rest.issue_type,
        duplicate_of=_duplicate_of(rest, kinds),
        reactions=rest.reactions or 0,
    )
    linked_by_hand = kinds.count("connected") > kinds.count("disconnected")
    return ClosedIssue(
        issue=issue, closings=closings, linked_pulls=_closers(closings, pulls) if linked_by_hand else []
    )


def _closers(closings: list[Closing], pulls: list[MergedPull]) -> list[int]:
    """REST doesn't say which pull request was linked by hand, but its merge closes the issue at once."""
    merges = ([pull.number for pull in pulls if closing.follows(pull.merged_at)] for closing in closings)
    return [numbers[0] for numbers in merges if len(numbers) == 1]


def _duplicate_of(rest: RestIssue, kinds: list[str]) -> str | None:
    """Only the comment that marked it names the original."""
    marks, unmarks = kinds.count("marked_as_duplicate"), kinds.count("unmarked_as_duplicate")
    if unmarks >= max(marks, 1):
        return None
    for comment in reversed(rest.comment_data):
        is_marked = marks if kinds else comment.author_association in _MAY_MARK
        if (is_marked or rest.state_reason == "duplicate") and (found := _DUPLICATE.search(comment.body)):
            return found["url"] or f"{repository_of(str(rest.html_url))}/issues/{found['number']}"
    return None
