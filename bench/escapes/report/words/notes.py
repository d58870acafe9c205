"""Whatever qualifies a score against a set. It is shown wherever the score is."""

from collections import defaultdict
from collections.abc import Iterator

from escapes.records.results import Block, JudgeAgreement, Outcome
from escapes.report.words import figures

MODES = {
    "snapshot": "Leaderboard",
    "pre-fix": "Scanned just before each fix (not the leaderboard)",
    "fixed": "Scanned just after each fix, where silence is right",
    "aimed": "Shown the change that brought each bug in (not the leaderboard)",
}


_GAPS_SHOWN = 5


def cost(block: Block) -> str:
    if block.cost_usd is None:
        return "unknown"
    is_partial = any(gap.kind in ("no-run", "other-commit", "fault") for gap in block.gaps)
    return figures.dollars(block.cost_usd) + (" so far" if is_partial else "")


def of_block(block: Block) -> Iterator[str]:
    if block.undecided:
        yield (
            f"{figures.count(block.undecided)} of {block.bugs} bugs are undecided, so recall is at least "
            f"{figures.percent(block.at_least)} and at most {figures.percent(block.at_most)}."
        )
    if block.tied_with:
        yield f"tied with {', '.join(block.tied_with)}: the data can't tell them apart."
    if conditions := list(_conditions(block)):
        yield f"{'; '.join(conditions)}."
    if block.crashed_runs or block.stopped_runs:
        yield (
            f"{block.crashed_runs} of {block.runs} runs crashed or gave no usable answer, and "
            f"{block.stopped_runs} reached a limit. Their bugs still count."
        )
    cutoff = {part.value: part for part in block.breakdowns if part.dimension == "cutoff"}
    if before := cutoff.get("before"):
        after = cutoff.get("after")
        yield (
            f"{before.bugs} of {block.bugs} bugs were reported before its training cutoff, "
            f"{block.training_cutoff:%F}."
        ) + (f" Recall without them: {figures.percent(after.recall)}." if after else "")
    rungs = [part for part in block.breakdowns if part.dimension == "rung" and part.caught]
    if any(part.value != "executed" for part in rungs):
        yield f"catches by rung: {', '.join(f'{figures.count(part.caught)} {part.value}' for part in rungs)}."
    if block.judge_agreement:
        yield _judge(block.judge_agreement, block.runs)


def _conditions(block: Block) -> Iterator[str]:
    if block.model:
        yield f"model {block.model}"
    if block.source == "imported":
        yield "imported and uncapped"
    if block.cap_usd:
        yield f"capped at {figures.dollars(block.cap_usd)} a scan"
    if block.unlimited:
        yield f"every hit counts ({figures.count(block.hits)}), not only the first ten of a scan"
    if block.bare_runs:
        yield f"without the product's dependencies in {block.bare_runs} of {block.runs} runs"
    if len(block.repeats) > 1:
        each = f" (caught: {', '.join(str(repeat.caught) for repeat in block.repeats)})"
        yield f"means of {len(block.repeats)} repeats{'' if block.mode == 'fixed' else each}"


def _judge(judge: JudgeAgreement, runs: int) -> str:
    return (
        f"the judge saw {judge.judged_runs} of {runs} runs. It agreed with execution on "
        f"{judge.executed_agreed} of {judge.executed_pairs} pairs and with rulings on {judge.ruled_agreed} "
        f"of {judge.ruled_pairs}; its votes differed on {judge.split_pairs} of {judge.pairs}."
    )


def gaps(blocks: list[Block]) -> Iterator[str]:
    by_remedy = defaultdict(list)
    for block in blocks:
        for gap in block.gaps:
            commit = "" if block.mode == "snapshot" else f" at {gap.commit[:12]}"
            by_remedy[gap.remedy].append(
                f"{block.arm} on {gap.product}{commit}, repeat {gap.repeat}: {gap.why}"
            )
    for remedy, lines in list(by_remedy.items())[:_GAPS_SHOWN]:
        yield from (f"  {line}" for line in lines[:_GAPS_SHOWN])
        yield f"  To complete {'it' if len(lines) == 1 else f'these {len(lines)}'}, {remedy}."
    if max(len(by_remedy), *map(len, by_remedy.values())) > _GAPS_SHOWN:
        yield '  There are more: `escapes query "FROM gaps"` lists them all.'


def place(block: Block) -> str:
    return f"{block.rank}{'=' if block.tied_with else ''}" if block.rank else "-"


def caps_differ(blocks: list[Block]) -> bool:
    return len({block.cap_usd for block in blocks} - {None}) > 1


def state(mode: str, outcome: Outcome) -> str:
    if mode == "fixed":
        return {True: "clean", False: "flagged", None: "undecided"}[outcome.clean]
    return {True: "caught", False: "located" if outcome.located else "missed", None: "undecided"}[
        outcome.caught
    ]
