"""The six rules, put to one issue at a time."""

import logging
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from escapes.git.repo import GitError
from escapes.records.config import Product
from escapes.records.entry import Correction
from escapes.records.tracker import Issue
from escapes.verify.cache import remembered
from escapes.verify.choice import Choice, choose_fix
from escapes.verify.corrections import ruling_on_bug
from escapes.verify.evidence import Evidence, read_evidence
from escapes.verify.failure import check_failure
from escapes.verify.mainline import Mainline
from escapes.verify.rejection import Rejection
from escapes.verify.reporter import check_reporter
from escapes.verify.templates import Templates
from escapes.verify.words import user_words

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Accepted:
    issue: Issue
    words: str
    why_a_bug: str
    choice: Choice
    evidence: Evidence


@dataclass(frozen=True)
class Rejected:
    issue: Issue
    rejection: Rejection
    choice: Choice | None


@dataclass(frozen=True)
class Rules:
    product: Product
    mainline: Mainline
    snapshot_sha: str
    templates: Templates
    corrections: dict[int, list[Correction]]
    window: frozenset[str]
    """The URLs of the window's issues, in lower case."""
    development_list: str | None
    cache: Path

    def judge(self, issue: Issue) -> Accepted | Rejected:
        # The fix is sought first: rule 2 reads it, and a rejected candidate still shows it.
        choice = self._choose(issue)
        found = choice if isinstance(choice, Choice) else None
        try:
            check_reporter(issue, self.product.reporters)
            words = user_words(issue, self.templates)
            why_a_bug = self._check_failure(issue, words, found)
            self._check_closure(issue)
            if isinstance(choice, Rejection):
                raise choice
            evidence = self._check_history(issue, words, choice)
            if self.development_list:
                raise Rejection(6, f"the product is on the development list {self.development_list}")
        except Rejection as rejection:
            return Rejected(issue, rejection.with_traceback(None), found)
        return Accepted(issue, words, why_a_bug, choice, evidence)

    def _choose(self, issue: Issue) -> Choice | Rejection:
        try:
            return choose_fix(self.mainline, issue)
        except Rejection as rejection:
            return rejection
        except Exception as error:
            return self._unreadable(issue, error)

    def _check_failure(self, issue: Issue, words: str, choice: Choice | None) -> str:
        if ruling := ruling_on_bug(self.corrections.get(issue.number, [])):
            if ruling.bug:
                return f"{ruling.by} ruled it a bug ({ruling.why})"
            raise Rejection(2, f"{ruling.by} ruled it not a bug ({ruling.why})")
        return check_failure(issue, words, choice.landing.change if choice else None, self.product)

    def _check_closure(self, issue: Issue) -> None:
        if (issue.state_reason or "").lower() == "not_planned" and not issue.duplicate_of:
            raise Rejection(3, "it was closed as not planned")
        # An original from outside the window may have been known before the snapshot.
        if issue.duplicate_of and not (issue.changes and issue.duplicate_of.lower() in self.window):
            raise Rejection(3, f"it was closed as a duplicate of {issue.duplicate_of}")
        if (issue.state_reason or "").lower() == "duplicate" and not issue.duplicate_of:
            raise Rejection(3, "it was closed as a duplicate")

    def _check_history(self, issue: Issue, words: str, choice: Choice) -> Evidence:
        repo = self.mainline.repo
        commits = choice.landing.pre_fix, choice.landing.fix
        first = choice.first_attempt.pre_fix, choice.first_attempt.fix
        question: JsonValue = [*commits, *first, self.snapshot_sha, issue.created_at.isoformat(), words]
        try:
            evidence = remembered(
                self.cache,
                [question, *self.mainline.roots],
                Evidence,
                lambda: read_evidence(
                    repo,
                    commits,
                    self.snapshot_sha,
                    first_attempt=first,
                    reported_at=issue.created_at,
                    words=words,
                ),
            )
        except Exception as error:
            raise self._unreadable(issue, error) from None
        if not evidence.sites:
            raise Rejection(
                4, f"its fix changes {'tests, but ' if evidence.tests else ''}none of the product's source"
            )
        if evidence.escaped is False:
            culprit = f" with {evidence.introduced_sha[:10]}" if evidence.introduced_sha else ""
            raise Rejection(5, f"the fault reached the default branch{culprit} only after the report")
        return evidence

    def _unreadable(self, issue: Issue, error: Exception) -> Rejection:
        """One odd issue must not stop the product. A fault of the machine must, or chance shrinks the set."""
        if isinstance(error, OSError | MemoryError):
            raise error
        log.warning("%s#%d is left out: %r", self.product.repo, issue.number, error)
        if isinstance(error, GitError):
            return Rejection(4, "git can't read its fix; the clone may lack a file that it changes")
        return Rejection(4, f"Escapes failed to read its fix ({type(error).__name__})")
