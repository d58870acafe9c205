"""What history shows of a fix."""

from escapes.git.ancestry import ancestry
from escapes.git.repo import Repo
from escapes.records.base import Instant, Record
from escapes.records.entry import Liveness, Site
from escapes.records.proof import Proof
from escapes.verify.dating.origin import date_fault
from escapes.verify.dating.sites import fix_sites


class Question(Record):
    pre_fix: str
    fix: str
    snapshot_sha: str | None
    words: str
    """The report and the fix's description, which may name the culprit."""
    reported_at: Instant | None = None
    first_attempt: tuple[str, str] | None = None
    """The pre-fix commit and the fix to date the fault from, if not those above."""


class Evidence(Record):
    fix_sha: str
    pre_fix_sha: str
    introduced_sha: str | None = None
    introduced_at: Instant | None = None
    sites: list[Site]
    tests: list[str]
    executable: bool = False
    proof: Proof | None = None
    snapshot: Liveness
    escaped: bool | None = None
    """Whether the fault was on the default branch before the report."""


def read_evidence(repo: Repo, asked: Question) -> Evidence:
    sites, tests = fix_sites(repo, asked.pre_fix, asked.fix)
    if not sites:
        return undated(asked, tests, "the fix changes no source")
    origin = date_fault(
        repo,
        *(asked.first_attempt or (asked.pre_fix, asked.fix)),
        snapshot_sha=asked.snapshot_sha,
        reported_at=asked.reported_at,
        words=asked.words,
    )
    liveness, moved = origin.liveness, origin.snapshot_paths
    if asked.snapshot_sha and asked.fix in ancestry(repo).arrivals(asked.snapshot_sha):
        liveness = Liveness(live=False, basis="history", why="the snapshot already holds the fix")
    return Evidence(
        fix_sha=asked.fix,
        pre_fix_sha=asked.pre_fix,
        introduced_sha=origin.introduced_sha,
        introduced_at=origin.introduced_at,
        sites=[site.model_copy(update={"snapshot_path": moved.get(site.path)}) for site in sites],
        tests=tests,
        snapshot=liveness,
        escaped=origin.escaped,
    )


def undated(asked: Question, tests: list[str], why: str) -> Evidence:
    unknown = Liveness(live=None, basis="history", why=why)
    return Evidence(pre_fix_sha=asked.pre_fix, fix_sha=asked.fix, sites=[], tests=tests, snapshot=unknown)
