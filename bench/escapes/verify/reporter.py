"""Rule 1: a user reported it."""

import re

from escapes.records.config import Reporters
from escapes.records.tracker import Issue
from escapes.verify.rejection import Rejection

_MAINTAINERS = {
    "OWNER": "the owner",
    "MEMBER": "a member of the organisation",
    "COLLABORATOR": "a collaborator",
}
# Automation on an ordinary account is known only by its name.
_BOT = re.compile(r"(?:\[bot\]|[-_](?:ro)?bot)$", re.IGNORECASE)


def check_reporter(issue: Issue, reporters: Reporters) -> None:
    if issue.author_is_bot or _BOT.search(issue.author or ""):
        raise Rejection(1, "a bot reported it")
    if reporters == "anyone":
        return
    if standing := _MAINTAINERS.get((issue.author_association or "").upper()):
        raise Rejection(1, f"a maintainer reported it: {standing}")
    if issue.author_merges:
        raise Rejection(1, "a maintainer reported it: someone who merges pull requests there")
