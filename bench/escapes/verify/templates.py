"""The lines that a repository's issue templates put into a reporter's mouth."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

import yaml

from escapes.git.repo import Repo
from escapes.records.base import Instant, Record

_PLACES = [
    f"{folder}{name}{ending}"
    for folder in ("", ".github/", "docs/")
    for name in ("ISSUE_TEMPLATE", "issue_template")
    for ending in ("", ".md", ".txt")
]
_FRONT_MATTER = re.compile(r"\A---\s*\n.*?\n---", re.DOTALL)
_CHECKBOX = re.compile(r"^[-*] \[[ x]\]")


class Templates(Record):
    first_seen: dict[str, Instant] = {}
    """Each line's `gist`, and when a template first held it."""

    def holds(self, line: str, at: datetime) -> bool:
        since = self.first_seen.get(gist(line))
        return since is not None and since <= at


def gist(line: str) -> str:
    """What is left of a line without case, spacing, emphasis or a tick."""
    return " ".join(_CHECKBOX.sub("", line.strip().lower()).strip("#*_:- \t").split())


def read_templates(repo: Repo) -> Templates:
    log = repo.text(
        "log", "--first-parent", "--reverse", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=AM",
        "--format=%ct", "HEAD", "--", *_PLACES,
    )  # fmt: skip
    versions, seconds = [], 0
    for line in filter(None, log.splitlines()):
        if line.startswith(":"):
            details, path = line.split("\t", 1)
            versions.append((datetime.fromtimestamp(seconds, UTC), path, details.split()[3]))
        else:
            seconds = int(line)
    contents = repo.blobs([blob for _, _, blob in versions])
    first_seen: dict[str, datetime] = {}
    for at, path, blob in versions:
        text = contents.get(blob, b"").decode("utf-8-sig", errors="replace")
        pieces = _form_text(text) if path.endswith((".yml", ".yaml")) else [_FRONT_MATTER.sub("", text)]
        for line in "\n".join(pieces).splitlines():
            if gist(line):
                first_seen.setdefault(gist(line), at)
    return Templates(first_seen=first_seen)


def _form_text(text: str) -> Iterator[str]:
    """A form's prefilled values and checkboxes. Its placeholders and choices may be real answers."""
    try:
        form = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return
    match form:
        case {"body": [*fields]}:
            for field in fields:
                match field:
                    case {"type": "textarea" | "input", "attributes": {"value": str(value)}}:
                        yield value
                    case {"type": "checkboxes", "attributes": {"options": [*options]}}:
                        yield from (str(it.get("label")) for it in options if isinstance(it, dict))
