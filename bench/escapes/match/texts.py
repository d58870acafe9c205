"""A finding and a fix, as both a judge and a person are shown them."""

from escapes.code.paths import role
from escapes.git.repo import Repo
from escapes.records.entry import Entry
from escapes.records.findings import Finding

_LONGEST_PART, _LONGEST_FIX, _MOST_FILES = 4_000, 12_000, 100


def finding_parts(finding: Finding) -> dict[str, str]:
    """By heading. An id or a rule's code could tell which arm it was, and says nothing of the failure."""
    location, reproduction = finding.location, finding.reproduction
    place = (location.path, location.line, location.symbol) if location else ()
    script = []
    if reproduction:
        script = [f"$ {command}" for command in (reproduction.setup, reproduction.command) if command]
        script += [f"--- {path}\n{content}" for path, content in sorted(reproduction.files.items())]
    parts = {
        "title": finding.title,
        "failure": finding.failure,
        "steps": finding.steps if isinstance(finding.steps, str) else "\n".join(finding.steps or []),
        "location": ":".join(str(each) for each in place if each),
        "files": "\n".join(finding.files),
        "reproduction": "\n".join(script),
    }
    return {heading: clipped(text, _LONGEST_PART) for heading, text in parts.items() if text}


def fix_text(clone: Repo, entry: Entry) -> str:
    """Its title, and what it changed in the product's own source."""
    between = ("diff-tree", "-r", entry.pre_fix_sha, entry.fix_sha)
    paths = [
        path for path in clone.text(*between, "-z", "--name-only").split("\0")[:-1] if role(path) == "source"
    ]
    patch = clone.text(*between, "--patch", "--no-ext-diff", "--", *paths[:_MOST_FILES]) if paths else ""
    return clipped(f"{entry.fix.title}\n\n{patch}".strip(), _LONGEST_FIX)


def clipped(text: str, longest: int) -> str:
    """The end is kept too, since that is where a traceback says what went wrong."""
    if len(text) <= longest:
        return text
    tail = longest // 4
    return f"{text[: longest - tail]}\n[… {len(text) - longest} characters left out …]\n{text[-tail:]}"
