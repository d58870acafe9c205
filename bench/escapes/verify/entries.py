"""From verdicts to the records that are stored."""

from collections import Counter

from escapes.code.paths import language
from escapes.records.config import Product
from escapes.records.entry import Candidate, Entry, Fix, Report, Signal
from escapes.verify.guesses import guess_classes, guess_severity
from escapes.verify.verdicts import Accepted, Rejected


def by_fix(accepted: list[Accepted]) -> list[list[Accepted]]:
    """Issues that share a fix, each group led by the first report that is not a duplicate."""
    groups: dict[str, list[Accepted]] = {}
    for it in sorted(
        accepted, key=lambda it: (bool(it.issue.duplicate_of), it.issue.created_at, it.issue.number)
    ):
        groups.setdefault(it.evidence.fix_sha, []).append(it)
    return sorted(groups.values(), key=lambda group: group[0].issue.number)


def entry_of(product: Product, group: list[Accepted]) -> Entry:
    lead, *others = group
    issue, evidence, change = lead.issue, lead.evidence, lead.choice.landing.change
    classes = guess_classes(lead.words)
    languages = Counter(filter(None, (language(site.path) for site in evidence.sites)))
    return Entry(
        id=f"{product.repo}#{issue.number}",
        product=product.repo,
        direction=product.direction,
        language=max(languages, key=languages.__getitem__, default=None),
        issue=Report(
            number=issue.number,
            url=issue.url,
            title=issue.title,
            created_at=issue.created_at,
            author_association=issue.author_association,
            user_words=lead.words,
            original_is_lost=issue.words_are_original is False,
            signal=Signal(reactions=issue.reactions, comments=issue.comments),
        ),
        also_reported=sorted(other.issue.number for other in others),
        fix=Fix(
            url=change.url, title=change.title, merged_at=change.merged_at, how_linked=lead.choice.how_linked
        ),
        classes=classes,
        severity=guess_severity(lead.words, issue.labels, classes),
        **{name: value for name, value in evidence if name in Entry.model_fields},
    )


def accepted_candidate(verdict: Accepted, entry: Entry) -> Candidate:
    issue = verdict.issue
    shared = (
        ""
        if issue.number == entry.issue.number
        else f" It shares its fix, and so its entry, with {entry.id}."
    )
    return Candidate(
        product=entry.product,
        issue=issue.number,
        url=issue.url,
        title=issue.title,
        accepted=True,
        reason=f"It passes the six rules. It counts as a bug because {verdict.why_a_bug}.{shared}",
        entry_id=entry.id,
        fix_sha=entry.fix_sha,
        pre_fix_sha=entry.pre_fix_sha,
        live=entry.snapshot.live,
        executable=entry.executable,
    )


def rejected_candidate(product: Product, verdict: Rejected) -> Candidate:
    issue, choice, reason = verdict.issue, verdict.choice, verdict.rejection.reason
    return Candidate(
        product=product.repo,
        issue=issue.number,
        url=issue.url,
        title=issue.title,
        accepted=False,
        rule=verdict.rejection.rule,
        reason=reason,
        fix_sha=choice.landing.fix if choice else None,
        pre_fix_sha=choice.landing.pre_fix if choice else None,
    )
