"""Why one issue is in the set or out of it, and who caught it."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from escapes.database.query import Database, reading
from escapes.errors import InputError
from escapes.records.entry import RULES
from escapes.records.names import product_name
from escapes.workspace.layout import Workspace

Row = dict[str, Any]
_ISSUE = re.compile(r"(?P<repo>.+?)(?:#|/issues/)(?P<number>\d{1,9})(?:[/?#].*)?", re.IGNORECASE)
_LIVENESS = {
    True: "Live at the snapshot, so it is scored",
    False: "Not live at the snapshot, so it is not on the leaderboard",
    None: "We can't tell whether it was live at the snapshot, so it is not on the leaderboard",
}


def explain(workspace: Workspace, reference: str) -> list[str]:
    """Lines of text, which hold the words of users and arms as they wrote them."""
    product, number = _parse(reference)
    name = workspace.config.name
    with reading(workspace) as database:
        sets = database.rows("FROM sets WHERE set_name = ?", [name])
        if not sets:
            raise InputError(
                f"Nothing has been verified for set {name}: run `escapes build`, or pass --set NAME"
            )
        candidates = database.rows("FROM candidates WHERE set_name = ? AND product = ?", [name, product])
        for candidate in candidates:
            if candidate["issue"] == number:
                return list(_candidate(database, sets[0], candidate))
        if not candidates and not database.rows(
            "FROM products WHERE set_name = ? AND product = ?", [name, product]
        ):
            workspace.product(product)
            return [
                f"Set {name} has no candidate from {product}: it was not verified, or it has no closed issue {_window(sets[0])}."
            ]
    return [
        f"{product}#{number} is out of set {name}, whose window holds the closed issues {_window(sets[0])}.",
        "It was reported outside that window, was still open when the tracker was mined, or is not an issue.",
    ]


def _parse(reference: str) -> tuple[str, int]:
    found = _ISSUE.fullmatch(reference.strip())
    if not found:
        raise InputError(f"{reference!r} is not an issue: write owner/name#123, or its URL")
    try:
        return product_name(found["repo"]), int(found["number"])
    except ValueError as error:
        raise InputError(str(error)) from None


def _window(bugs: Row) -> str:
    until = f" and before {bugs['until']:%F %R}" if bugs["until"] else ""
    return f"reported from {bugs['snapshot']:%F %R}{until} UTC"


def _candidate(database: Database, bugs: Row, candidate: Row) -> Iterator[str]:
    name, own_id = bugs["set_name"], f"{candidate['product']}#{candidate['issue']}"
    yield f"{own_id}: {candidate['title']}"
    yield candidate["url"]
    yield ""
    if rule := candidate["rule"]:
        yield f"Out of set {name}: it fails rule {rule} ({RULES[rule]})."
    elif not candidate["in_set"]:
        yield f"Out of set {name}."
    elif bugs["state"] == "verified":
        yield f"Accepted for set {name}, which is not assembled yet: a cap may still leave it out."
    else:
        yield f"In set {name}{'' if bugs['state'] == 'frozen' else ', which is not frozen yet'}."
    yield f"Reason: {candidate['reason']}"
    if candidate["entry_id"] not in (None, own_id):
        yield f"It shares its fix with {candidate['entry_id']}, and they count as that one entry."
    if candidate["in_set"]:
        key = [name, candidate["entry_id"]]
        yield from _entry(database, key)
        yield from _catchers(database, key)


def _entry(database: Database, key: list[str]) -> Iterator[str]:
    (entry,) = database.rows("FROM entries WHERE set_name = ? AND id = ?", key)
    yield f"{_LIVENESS[entry['live']]} (basis: {entry['live_basis']}). {entry['live_reason']}".rstrip()
    yield ""
    yield f"Reported:    {entry['reported_at']:%F}" + "".join(
        f", also as #{n}" for n in entry["also_reported"]
    )
    if entry["introduced_sha"]:
        when = f" on {entry['introduced_at']:%F}" if entry["introduced_at"] else ""
        yield f"Introduced:  {entry['introduced_sha'][:12]}{when}"
    yield f"Fixed:       {entry['pre_fix_sha'][:12]}..{entry['fix_sha'][:12]} on {entry['fixed_at']:%F}, {entry['fix_url']}"
    for site in database.rows("FROM sites WHERE set_name = ? AND entry_id = ?", key):
        yield f"Site:        {site['path']}:{site['first_line']}-{site['last_line']} {site['symbol'] or ''}".rstrip()
    yield f"Executable:  {'yes: its tests fail before the fix and pass with it' if entry['executable'] else 'no'}"
    yield f"Guessed:     {', '.join(entry['classes'])}; {entry['severity']} severity"


def _catchers(database: Database, key: list[str]) -> Iterator[str]:
    outcomes = database.rows("FROM outcomes WHERE set_name = ? AND entry_id = ?", key)
    yield ""
    if not outcomes:
        yield "No run is scored against it."
    for (label, arm, mode), repeats in groupby(outcomes, lambda row: (row["label"], row["arm"], row["mode"])):
        yield f"{arm} (label {label}, {mode} mode)"
        for outcome in repeats:
            yield f"  repeat {outcome['repeat']}: {_outcome(database, outcome)}"


def _outcome(database: Database, outcome: Row) -> str:
    if outcome["caught"]:
        where = "run_id = ? AND rank = ?"
        found = database.rows(
            f"SELECT title FROM findings WHERE {where}", [outcome["run_id"], outcome["rank"]]
        )
        return f"caught ({outcome['rung']}) by finding {outcome['finding_id']}: {found[0]['title']}"
    if outcome["clean"] is not None:
        return "clean" if outcome["clean"] else "false alarm" if outcome["flagged"] else "no usable answer"
    if outcome["caught"] is None:
        return "undecided; `escapes score` says why"
    return "missed, though a finding points at the place" if outcome["located"] else "missed"
