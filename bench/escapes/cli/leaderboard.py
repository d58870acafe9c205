"""A label's scores, in the terminal. Whatever qualifies a number is printed with it."""

from itertools import groupby

from escapes.cli.case_scores import show_case_scores
from escapes.cli.forward import show_forward
from escapes.cli.terminal import console, plain, table
from escapes.records.results import Block, ScoredSet, Scores
from escapes.report.words import figures, notes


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
        title = notes.MODES[mode] + (" [fixtures]" if bugs.fixtures else "")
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
            for note in notes.of_block(block):
                _say(f"{block.arm}: {note}")
        if mode == "snapshot":
            show_forward(blocks, scores.forward_trends)
        if notes.caps_differ(blocks):
            _say("These arms did not all have the same cap.")
    if not all(block.complete for block in scores.blocks):
        _say(f"\nLabel {scores.label} is incomplete. What is undecided is neither a catch nor a miss.")
        for line in notes.gaps(scores.blocks):
            _say(line)


def _say(line: str) -> None:
    console.print(plain(line))


def _recall_row(block: Block) -> list[str]:
    recall = figures.percent(block.recall) if block.complete else "incomplete"
    per_catch = "-" if block.usd_per_catch is None else figures.dollars(block.usd_per_catch)
    caught = f"{figures.count(block.caught)}/{block.bugs}"
    interval = figures.interval(block.low, block.high)
    source = "forward" if block.forward else block.source
    return [notes.place(block), block.arm, source, caught, recall, interval, notes.cost(block), per_catch]


def _negative_row(block: Block) -> list[object]:
    row: list[object] = [block.arm, block.source]
    if not (cases := block.negative_cases):
        return [*row, 0]
    share = figures.percent(cases.clean_share) if block.complete else "incomplete"
    row += [cases.cases, figures.count(cases.clean), share, figures.interval(cases.low, cases.high)]
    return [*row, figures.count(cases.flagged), notes.cost(block)]


def _findings_row(block: Block) -> list[str]:
    counts = [block.hits, block.duplicates, block.confirmed, block.false_alarms, block.unjudged]
    return [
        block.arm,
        *map(figures.count, counts),
        f"{figures.count(block.located)} ({block.located_by_chance:.1f})",
    ]
