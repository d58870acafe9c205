"""From evidence to verdicts. One finding catches one bug at most, and one bug counts once."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import get_args

from escapes.records.matching import FindingStatus, Match, Observation, Rung, Verdict

Answers = Mapping[tuple[int, str], bool]
"""Whether the finding of some rank is about the same failure as some entry."""

_REASONS: dict[Rung, str] = {
    "ruled": "A person ruled that the failure is the same.",
    "executed": "Its reproduction fails before the fix and passes with it.",
    "judged": "The judge says that the failure is the same.",
    "located": "It points to a place that the fix changed.",
}


def assign(
    observations: Iterable[Observation],
    scored: Collection[str],
    already_fixed: Collection[str] = (),
    judged: Answers | None = None,
    ruled: Answers | None = None,
) -> list[Verdict]:
    """One verdict for each observation, in order of rank. Earlier verdicts can be given as observations.

    `scored` holds the entries that the run is scored against, and `already_fixed` those whose fixes
    the scanned commit has. In `fixed` mode an entry is in both.
    """
    findings = sorted(observations, key=lambda each: each.rank)
    entries = sorted({*scored, *already_fixed})
    matches = {each.rank: _matches(each, entries, judged or {}, ruled or {}) for each in findings}
    claims = {rank: _claims(found, already_fixed) for rank, found in matches.items()}
    catches = _catches(claims)
    verdicts = []
    for finding in findings:
        caught = catches.get(finding.rank)
        status, reason = _status(finding, caught, claims[finding.rank], matches[finding.rank])
        verdicts.append(
            Verdict(
                **{name: getattr(finding, name) for name in Observation.model_fields},
                status=status,
                reason=reason,
                confirmed_by=finding.trial.mended_by if finding.trial and status == "confirmed" else None,
                matches=[
                    match.model_copy(update={"is_catch": match is caught})
                    for match in matches[finding.rank]
                    if match.entry_id in scored
                ],
            )
        )
    return verdicts


def _matches(finding: Observation, entries: Sequence[str], judged: Answers, ruled: Answers) -> list[Match]:
    """The highest rung for each entry, best first."""
    matches = []
    for entry in entries:
        ruling, effect = ruled.get((finding.rank, entry)), finding.effect(entry)
        reached: dict[Rung, bool | None] = {
            "ruled": ruling,
            "executed": ruling is None and effect == "flips",
            "judged": ruling is None and effect == "cannot-tell" and judged.get((finding.rank, entry)),
            "located": entry in finding.located,
        }
        if rung := next((rung for rung, holds in reached.items() if holds), None):
            matches.append(Match(entry_id=entry, rung=rung, is_catch=False, reason=_REASONS[rung]))
    return sorted(matches, key=lambda match: (_height(match), match.entry_id not in finding.located))


def _height(match: Match) -> int:
    return get_args(Rung).index(match.rung)


def _claims(matches: Sequence[Match], already_fixed: Collection[str]) -> list[Match]:
    """The bugs that a finding could catch: only those on its highest rung."""
    return [
        match
        for match in matches
        if match.rung == matches[0].rung != "located" and match.entry_id not in already_fixed
    ]


def _catches(claims: Mapping[int, Sequence[Match]]) -> dict[int, Match]:
    """By rank. The higher rung chooses first, then the earlier finding, and takes its best free claim.

    No finding is moved aside to make room: two that repeat each other would then share out two bugs.
    """
    catches: dict[int, Match] = {}
    for rank in sorted(filter(claims.get, claims), key=lambda rank: (_height(claims[rank][0]), rank)):
        taken = {match.entry_id for match in catches.values()}
        if free := next((match for match in claims[rank] if match.entry_id not in taken), None):
            catches[rank] = free
    return catches


def _status(
    finding: Observation, caught: Match | None, claims: Sequence[Match], matches: Sequence[Match]
) -> tuple[FindingStatus, str]:
    if caught:
        return "caught", f"It catches {caught.entry_id}. {caught.reason}"
    if claims:
        return "duplicate", f"Another finding catches {claims[0].entry_id}."
    if matches and (named := matches[0]).rung != "located":
        return "false-alarm", f"It names {named.entry_id}, which the scanned commit has fixed. {named.reason}"
    if not (trial := finding.trial):
        return "unjudged", "It has no reproduction."
    if trial.mended_by:
        return "confirmed", trial.reason
    return "false-alarm" if trial.result == "passes" else "unjudged", trial.reason
