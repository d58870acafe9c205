"""A label's scores, in the terminal. Whatever qualifies a number is printed with it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from escapes.cli import figures
from escapes.cli.case_scores import show_case_scores
from escapes.cli.forward import show_forward
from escapes.cli.terminal import console, plain, table
from escapes.records.results import Block, JudgeAgreement, ScoredSet, Scores

_TITLES = {
    "snapshot": "Leaderboard",
    "pre-fix": "Scanned just before each fix (not the leaderboard)",
    "fixed": "Scanned just after each fix, where silence is right",
    "aimed": "Shown the change that brought each bug in (not the leaderboard)",
}
_GAPS_SHOWN = 5


def show_scores(scores: Scores) -> None:
    if scores.set:
        _show_set(scores, scores.set)
    else:
        _say(f"Label {scores.label}")
    show_case_scores(scores.cases)


def _show_set(scores: Scores, bugs: ScoredSet) -> None:
    _say(f"Label {scores.label} on set {bugs.name} ({bugs.hash[:12]})")
    if bugs.fixtures:
        _say("These are fixtures: made-up products, whose scores say nothing about real ones.")
    for mode, group in groupby(scores.blocks, key=lambda block: block.mode):
        blocks = list(group)
        title = _TITLES[mode] + (" [fixtures]" if bugs.fixtures else "")
        console.print()
        if mode == "fixed":
            columns = ["arm", "source", "cases", "clean", "clean share", "95% interval", "flagged", "cost"]
            console.print(table(columns, map(_negative_row, blocks), title=title, text_columns=2))
        else:
            columns = ["#", "arm", "source", "caught", "recall", "95% interval", "cost", "per catch"]
            console.print(table(columns, map(_recall_row, blocks), title=title, text_columns=3))
        columns = ["arm", "hits", "duplicate", "confirmed", "false alarm", "unjudged", "located (chance)"]
        console.print(table(columns, map(_findings_row, blocks)))
        for block in blocks:
            for note in _notes(block):
                _say(f"{block.arm}: {note}")
        if mode == "snapshot":
            show_forward(blocks, scores.forward_trends)
        if len({block.cap_usd for block in blocks} - {None}) > 1:
            _say("These arms did not all have the same cap.")
    if not all(block.complete for block in scores.blocks):
        _say(f"\nLabel {scores.label} is incomplete. What is undecided is neither a catch nor a miss.")
        for line in _gaps(scores.blocks):
            _say(line)


def _say(line: str) -> None:
    console.print(plain(line))


def _recall_row(block: Block) -> list[str]:
    place = f"{block.rank}{'=' if block.tied_with else ''}" if block.rank else "-"
    recall = figures.percent(block.recall) if block.complete else "incomplete"
    per_catch = "-" if block.usd_per_catch is None else figures.dollars(block.usd_per_catch)
    caught = f"{figures.count(block.caught)}/{block.bugs}"
    interval = figures.interval(block.low, block.high)
    source = "forward" if block.forward else block.source
    return [place, block.arm, source, caught, recall, interval, _cost(block), per_catch]


def _negative_row(block: Block) -> list[object]:
    row: list[object] = [block.arm, block.source]
    if not (cases := block.negative_cases):
        return [*row, 0]
    share = figures.percent(cases.clean_share) if block.complete else "incomplete"
    row += [cases.cases, figures.count(cases.clean), share, figures.interval(cases.low, cases.high)]
    return [*row, figures.count(cases.flagged), _cost(block)]


def _findings_row(block: Block) -> list[str]:
    counts = [block.hits, block.duplicates, block.confirmed, block.false_alarms, block.unjudged]
    return [
        block.arm,
        *map(figures.count, counts),
        f"{figures.count(block.located)} ({block.located_by_chance:.1f})",
    ]


def _notes(block: Block) -> Iterator[str]:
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


def _gaps(blocks: list[Block]) -> Iterator[str]:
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


def _cost(block: Block) -> str:
    if block.cost_usd is None:
        return "unknown"
    is_partial = any(gap.kind in ("no-run", "other-commit", "fault") for gap in block.gaps)
    return figures.dollars(block.cost_usd) + (" so far" if is_partial else "")
