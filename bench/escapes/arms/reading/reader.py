"""From the text of an answer to the findings that count."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import partial

from escapes.arms.reading.answer_text import Unreadable, find_document
from escapes.arms.reading.contract import to_finding
from escapes.arms.reading.paths import relative_paths
from escapes.arms.reading.sarif import sarif_runs
from escapes.records.findings import Finding
from escapes.sandbox.sandbox import CHECKOUT

FINDINGS_THAT_COUNT = 10
MOST_BYTES = 200_000_000
_MOST_CHARACTERS_A_FINDING = 1_000_000
_MOST_PROBLEMS = 20


@dataclass(frozen=True)
class Reading:
    findings: Sequence[Finding] = ()
    problems: Sequence[str] = ()
    is_sarif: bool = False


def read_findings(text: str, files: Set[str], *, unlimited: bool) -> Reading:
    """`files` are the product's, at the scanned commit. Raises Unreadable, and never guesses "none"."""
    problems: list[str] = []
    notes: list[str] = []
    document, roots = find_document(text, problems), [CHECKOUT]
    items: list[Callable[[], Finding]]
    if isinstance(document, dict):
        runs = list(sarif_runs(document))
        roots += [root for run in runs for root in run.roots]
        items = [partial(run.to_finding, result) for run in runs for result in run.results]
    else:
        items = [partial(to_finding, item, notes) for item in document]

    findings: dict[int, Finding] = {}
    # A malformed finding uses up its place, so that nobody gains an eleventh by one.
    for place, convert in enumerate(items if unlimited else items[:FINDINGS_THAT_COUNT], 1):
        try:
            findings[place] = _within_limit(convert())
        except ValueError as error:
            notes.append(f"is left out: {error}")
        problems += [f"finding {place} {note}" for note in notes]
        notes.clear()
    if items and not findings:
        raise Unreadable(
            f"none of its findings is usable ({problems[0]}): give each a `title` and a `failure`"
        )

    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"{len(problems) - _MOST_PROBLEMS} more findings have problems"]
    if not unlimited and len(items) > FINDINGS_THAT_COUNT:
        problems.append(f"only the first {FINDINGS_THAT_COUNT} of its {len(items)} findings count")
    paths = relative_paths({path for each in findings.values() for path in _paths(each)}, files, roots)
    if strangers := sorted(set(paths.values()) - files):
        problems.append(
            f"paths that are no file of the product: {len(strangers)}, such as {strangers[0][:200]!r}"
        )
    ids = _unique_ids(findings)
    settled = [_settle(finding, ids[place], paths) for place, finding in findings.items()]
    return Reading(settled, problems, is_sarif=isinstance(document, dict))


def _within_limit(finding: Finding) -> Finding:
    """It will be shown on a page, and to a judge."""
    if len(str(vars(finding))) > _MOST_CHARACTERS_A_FINDING:
        raise ValueError(f"it is over the limit of {_MOST_CHARACTERS_A_FINDING:,} characters")
    return finding


def _paths(finding: Finding) -> list[str]:
    return [*finding.files, finding.location.path] if finding.location else finding.files


def _unique_ids(findings: dict[int, Finding]) -> dict[int, str]:
    """The first to use an id keeps it. The others, and those with none, are named after their place."""
    owners = {finding.id: place for place, finding in reversed(findings.items()) if finding.id}
    for place, finding in findings.items():
        if owners.get(finding.id) != place:
            name = f"{finding.id}-{place}" if finding.id else f"f{place}"
            while name in owners:
                name += f"-{place}"
            owners[name] = place
    return {place: name for name, place in owners.items()}


def _settle(finding: Finding, name: str, paths: dict[str, str]) -> Finding:
    location = finding.location
    if location and paths[location.path] != location.path:
        location = location.model_copy(update={"path": paths[location.path]})
    files = list(dict.fromkeys(paths[path] for path in finding.files))
    return finding.model_copy(update={"id": name, "files": files, "location": location})
