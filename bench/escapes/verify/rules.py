"""The six rules, put to a product's issues in order."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from escapes.git.diff import MissingBlob
from escapes.git.repo import GitError
from escapes.records.config import Product
from escapes.records.entry import Correction
from escapes.records.tracker import Issue
from escapes.verify.cache import place
from escapes.verify.choice import Choice, choose_fix
from escapes.verify.corrections import ruling_on_bug
from escapes.verify.evidence import Question
from escapes.verify.failure import check_failure
from escapes.verify.mainline import Mainline
from escapes.verify.rejection import Rejection
from escapes.verify.reporter import check_reporter
from escapes.verify.running import Execution
from escapes.verify.templates import Templates
from escapes.verify.verdicts import Accepted, Claim, Rejected
from escapes.verify.words import user_words
from escapes.verify.workers import CORES, cached_evidence, read_ahead

log = logging.getLogger(__name__)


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
    execution: Execution | None

    def judge(self, issues: list[Issue]) -> list[Accepted | Rejected]:
        with ThreadPoolExecutor(CORES) as pool:
            screened = list(pool.map(self._screen, issues))
            claims = [it for it in screened if isinstance(it, Claim)]
            read_ahead(self.mainline.repo, dict(map(self._question, claims)))
            return [*(it for it in screened if isinstance(it, Rejected)), *pool.map(self._bear_out, claims)]

    def _screen(self, issue: Issue) -> Claim | Rejected:
        # The fix is sought first: rule 2 reads it, and a rejected candidate still shows it.
        choice = self._choose(issue)
        found = choice if isinstance(choice, Choice) else None
        try:
            check_reporter(issue, self.product.reporters)
            words = user_words(issue, self.templates)
            why_a_bug = self._check_failure(issue, words, found)
            self._check_closure(issue, found)
        except Rejection as rejection:
            return Rejected(issue, rejection, found)
        return (
            Claim(issue, words, why_a_bug, choice)
            if isinstance(choice, Choice)
            else Rejected(issue, choice, None)
        )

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

    def _check_closure(self, issue: Issue, choice: Choice | None) -> None:
        reason = (issue.state_reason or "").lower()
        if issue.duplicate_of or reason == "duplicate":
            # An original from outside the window may have been known before the snapshot.
            if not (choice and (issue.duplicate_of or "").lower() in self.window):
                raise Rejection(3, f"it was closed as a duplicate of {issue.duplicate_of or 'another issue'}")
        elif reason == "not_planned" and not (
            choice and issue.closed_at and choice.landing.change.merged_at > issue.closed_at
        ):
            raise Rejection(3, "it was closed as not planned")

    def _question(self, claim: Claim) -> tuple[Path, Question]:
        """With the place of its answer in the cache."""
        landing, first = claim.choice.landing, claim.choice.first_attempt
        question = Question(
            pre_fix=landing.pre_fix,
            fix=landing.fix,
            snapshot_sha=self.snapshot_sha,
            words="\n".join([claim.words, landing.change.title, landing.change.body]),
            reported_at=claim.issue.created_at,
            first_attempt=(first.pre_fix, first.fix),
        )
        return place(self.cache, [question.model_dump(mode="json"), *self.mainline.roots]), question

    def _bear_out(self, claim: Claim) -> Accepted | Rejected:
        path, question = self._question(claim)
        try:
            evidence = cached_evidence(self.mainline.repo, question, path)
        except Exception as error:
            return Rejected(claim.issue, self._unreadable(claim.issue, error), claim.choice)
        if self.execution and not self.development_list:
            evidence = self.execution.add_to(evidence)
        if not evidence.sites:
            only = "tests, but " if evidence.tests else ""
            rejection = Rejection(4, f"its fix changes {only}none of the product's source")
        elif evidence.escaped is False:
            culprit = f" with {evidence.introduced_sha[:10]}" if evidence.introduced_sha else ""
            rejection = Rejection(5, f"the fault reached the default branch{culprit} only after the report")
        elif self.development_list:
            rejection = Rejection(6, f"the product is on the development list {self.development_list}")
        else:
            return Accepted(**vars(claim), evidence=evidence)
        return Rejected(claim.issue, rejection, claim.choice)

    def _unreadable(self, issue: Issue, error: Exception) -> Rejection:
        """One odd issue must not stop the product. A fault of the machine must, or chance shrinks the set."""
        if isinstance(error, OSError | MemoryError):
            raise error
        if isinstance(error, MissingBlob):
            return Rejection(
                4, f"the clone lacks the content of {', '.join(error.paths)}, which its fix changes"
            )
        log.warning("%s#%d is left out: %r", self.product.repo, issue.number, error)
        if isinstance(error, GitError):
            return Rejection(4, "git can't read its fix in this clone", may_pass=True)
        return Rejection(4, f"Escapes failed to read its fix ({type(error).__name__})", may_pass=True)
