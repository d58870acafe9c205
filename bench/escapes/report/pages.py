"""The site's files. Templates escape every value, and the pages allow no script but our two files."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from escapes.records.base import digest
from escapes.records.entry import RULES
from escapes.records.results import Results, ScoredSet
from escapes.report import charts
from escapes.report.boards import boards_of, breakdown, grid
from escapes.report.evidence import Evidence
from escapes.report.words import cases, changes, figures, notes
from escapes.workspace.files import json_lines
from escapes.workspace.layout import folder_name


def site_files(
    results: Results, home_set: str | None, evidence: dict[str, Evidence] | None
) -> Iterator[tuple[str, bytes]]:
    """`evidence` is by the hash of its set. Without it the site is the public one."""
    boards, stored = boards_of(results, home_set), json_lines([results])
    templates = _templates(results=results, boards=boards, public=evidence is None)

    def render(template: str, **values: object) -> bytes:
        values = {"page": template, "root": "", "board": boards[0] if boards else None} | values
        return templates.get_template(f"{template}.html").render(values).encode(errors="replace")

    for set_hash, of_set in (evidence or {}).items():
        if board := next((each for each in boards if each.set.hash == set_hash), None):
            for dossier in of_set.dossiers([each for each in results.blocks if each.set_hash == set_hash]):
                page = render("bug", root="../", board=board, **vars(dossier))
                yield _bug_page(board.set, dossier.entry.id), page
    for board in boards:
        for name in ("breakdowns", "modes", "funnel", "index"):
            yield board.page(name), render(name, board=board)
        if evidence:
            yield (
                board.page("bugs"),
                render("bugs", board=board, entries=evidence[board.set.hash].bugs.entries),
            )
    for name in ("forward", "cases", "regressions"):
        yield f"{name}.html", render(name)
    if not boards:
        yield "index.html", render("cases")
    yield (
        "method.html",
        render("method", rules=RULES, results_hash=digest(stored), release=version("escapes")),
    )
    yield "results.json", stored
    for asset in (files("escapes.report") / "static").iterdir():
        yield asset.name, asset.read_bytes()
    yield "plotly.min.js", (files("plotly") / "package_data" / "plotly.min.js").read_bytes()


def _bug_page(scored: ScoredSet, entry_id: str) -> str:
    product, _, number = entry_id.partition("#")
    return f"bugs/{folder_name(product)}-{number}-{scored.hash[:8]}.html"


def _templates(**shared: object) -> Environment:
    templates = Environment(
        loader=PackageLoader("escapes.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= shared | {"charts": charts, "notes": notes, "changes": changes, "cases": cases}
    templates.globals |= {
        "breakdown": breakdown,
        "grid": grid,
        "bug_page": _bug_page,
        "interval": figures.interval,
    }
    templates.filters |= {"percent": figures.percent, "number": figures.count, "dollars": figures.dollars}
    templates.filters["day"] = lambda moment: f"{moment:%Y-%m-%d}" if moment else "-"
    templates.filters["without_colour"] = lambda output: re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", output)
    templates.tests["web_address"] = lambda url: url.startswith(("https://", "http://"))
    return templates
