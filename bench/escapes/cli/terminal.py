"""Printing. Issue text and findings are untrusted, so they never act as markup or as escape codes."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# A pipe has no width, and what goes into one must not be cut or wrapped.
console = Console(
    markup=False, highlight=False, emoji=False, soft_wrap=True, width=None if sys.stdout.isatty() else 400
)


def plain(text: object) -> str:
    return _CONTROL.sub("\ufffd", str(text).replace("\r\n", "\n"))


def table(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    title: str | None = None,
    text_columns: int = 1,
) -> Table:
    """The first `text_columns` are aligned left and the rest, being figures, right. None is left blank."""
    heading = Text(plain(title), style="bold", no_wrap=True, overflow="ignore") if title else None
    grid = Table(title=heading, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for position, column in enumerate(columns):
        grid.add_column(
            Text(plain(column)), justify="left" if position < text_columns else "right", overflow="fold"
        )
    for row in rows:
        grid.add_row(*(Text("" if cell is None else plain(cell)) for cell in row))
    return grid
