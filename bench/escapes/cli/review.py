"""The screen of `escapes review`. It shows neither the arm nor the judge's votes, which rulings test."""

import re
import shutil
from collections.abc import Sequence

import click
from rich import box
from rich.table import Table
from rich.text import Text

from escapes.cli.terminal import console, plain
from escapes.git.repo import Repo
from escapes.match.pairs import Pair
from escapes.match.review.rulings import record_ruling
from escapes.match.texts import clipped, finding_parts, fix_text
from escapes.workspace.layout import Workspace

_LONGEST_REPORT = 6_000
_QUESTION = "The same failure? [y]es, [n]o, [s]kip or [q]uit, then any reason"
_ANSWER = re.compile(r"(?:y|yes|n|no|s|skip|q|quit)(?:[\s,:]+(.*))?", re.I)
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def ask_about(workspace: Workspace, pairs: Sequence[Pair], by: str) -> int:
    """Stores each ruling as it is made, and returns how many were."""
    ruled = 0
    for number, pair in enumerate(pairs, 1):
        grid = _side_by_side(workspace, pair, f"{number} of {len(pairs)}: {pair.entry.issue.url}")
        console.print(grid, soft_wrap=False)
        choice, why = _answer()
        if choice == "q":
            break
        if choice != "s":
            record_ruling(workspace, pair, same=choice == "y", by=by, why=why)
            ruled += 1
    return ruled


def _answer() -> tuple[str, str]:
    while True:
        try:
            typed = click.prompt(_QUESTION)
        except click.Abort:
            click.echo()
            return "q", ""
        if found := _ANSWER.fullmatch(typed.strip()):
            return found[0][0].lower(), found[1] or ""
        click.echo("Start with y, n, s or q.")


def _side_by_side(workspace: Workspace, pair: Pair, title: str) -> Table:
    width = shutil.get_terminal_size((160, 40)).columns
    grid = Table(title=Text(plain(title), style="bold"), title_justify="left", box=box.SQUARE, width=width)
    for heading in ("The user's words", "The fix", "The finding"):
        grid.add_column(heading, ratio=1, overflow="fold")
    fix = plain(fix_text(Repo(workspace.clone(pair.entry.product)), pair.entry))
    parts = finding_parts(pair.finding) | ({"when run": pair.seen.trial.reason} if pair.seen.trial else {})
    grid.add_row(
        Text(plain(clipped(pair.entry.issue.user_words, _LONGEST_REPORT))),
        Text("\n").join(Text(line, style=_DIFF_STYLES.get(line[:1], "")) for line in fix.split("\n")),
        Text("\n\n").join(
            Text.assemble((f"{heading.capitalize()}\n", "bold"), plain(text))
            for heading, text in parts.items()
        ),
    )
    return grid
