"""Why one issue is in the set or out of it, and who caught it."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from escapes.database.query import Database, reading
from escapes.errors import InputError
from escapes.records.entry import RULES
from escapes.workspace.issue_names import issue_name
from escapes.workspace.layout import Workspace

Row = dict[str, Any]
_LIVENESS = {
    True: "Live at the snapshot, so it counts on the leaderboard",
    False: "Not live at the snapshot, so it does not count on the leaderboard",
    None: "We can't tell whether it was live at the snapshot, so it does not count on the leaderboard",
}


def explain(workspace: Workspace, reference: str) -> list[str]:
    """Lines of text, which hold the words of users and arms as they wrote them."""
    product, number = issue_name(reference)
    name = workspace.config.name
    with reading(workspace) as database:
        sets = database.rows_of_set("sets")
        if not sets:
            raise InputError(f"Nothing is verified for set {name}: run `escapes build`, or pass --set NAME")
        if found := database.rows_of_set("candidates", product=product, issue=number):
            return list(_candidate(database, sets[0], found[0]))
        if any(database.rows_of_set(view, product=product) for view in ("products", "candidates")):
            why = "It was reported outside that window, was still open when mined, or is not an issue."
        else:
            why = f"None of {workspace.product(product).repo} was verified for it."
    until = f" and before {sets[0]['until']:%F %R}" if sets[0]["until"] else ""
    window = f"the closed issues reported from {sets[0]['snapshot']:%F %R}{until} UTC"
    return [f"{product}#{number} is out of set {name}, whose window holds {window}.", why]


def _candidate(database: Database, summary: Row, candidate: Row) -> Iterator[str]:
    name, own_id = summary["set_name"], f"{candidate['product']}#{candidate['issue']}"
    yield from (f"{own_id}: {candidate['title']}", candidate["url"], "")
    if rule := candidate["rule"]:
        yield f"Out of set {name}: it fails rule {rule} ({RULES[rule]})."
    elif not candidate["in_set"]:
        yield f"Out of set {name}."
    elif summary["state"] == "verified":
        yield f"Accepted for set {name}, which is not assembled yet: a cap may still leave it out."
    else:
        yield f"In set {name}{'' if summary['state'] == 'frozen' else ', which is not frozen yet'}."
    yield f"Reason: {candidate['reason']}"
    if candidate["entry_id"] not in (None, own_id):
        yield f"It shares its fix with {candidate['entry_id']}, and they count as that one entry."
    if candidate["in_set"]:
        yield from _entry(database, candidate["entry_id"])
        yield from _catchers(database, candidate["entry_id"])


def _entry(database: Database, entry_id: str) -> Iterator[str]:
    (entry,) = database.rows_of_set("entries", id=entry_id)
    yield f"{_LIVENESS[entry['live']]}."
    yield ""
    yield f"Basis:       {'; '.join(filter(None, [entry['live_basis'], entry['live_reason']]))}"
    others = "".join(f", also as #{number}" for number in entry["also_reported"])
    yield f"Reported:    {entry['reported_at']:%F}{others}"
    if entry["introduced_sha"]:
        when = f"{entry['introduced_at']:%F}, " if entry["introduced_at"] else ""
        yield f"Introduced:  {when}{entry['introduced_sha'][:12]}"
    commits = f"{entry['pre_fix_sha'][:12]}..{entry['fix_sha'][:12]}"
    yield f"Fixed:       {entry['fixed_at']:%F}, {commits}, {entry['fix_url']}"
    for site in database.rows_of_set("sites", entry_id=entry_id):
        place = f"{site['path']}:{site['first_line']}-{site['last_line']}"
        yield f"Site:        {place} {site['symbol'] or ''}".rstrip()
    yield f"Executable:  {'yes' if entry['executable'] else 'no'}"
    yield f"Guessed:     {', '.join(entry['classes'])}; {entry['severity']} severity"
    for correction in entry["corrections"]:
        yield f"Corrected:   by {correction['by']}: {correction['why']}"


def _catchers(database: Database, entry_id: str) -> Iterator[str]:
    outcomes = database.rows_of_set("outcomes", entry_id=entry_id)
    yield ""
    if not outcomes:
        yield "No run is scored against it."
    for (label, arm, mode), repeats in groupby(outcomes, lambda row: (row["label"], row["arm"], row["mode"])):
        yield f"{arm} (label {label}, {mode} mode)"
        for outcome in repeats:
            forward = " (forward: it was reported after the scan)" if outcome["forward"] else ""
            yield f"  repeat {outcome['repeat']}{forward}: {_outcome(database, outcome)}"


def _outcome(database: Database, outcome: Row) -> str:
    if outcome["caught"]:
        (finding,) = database.rows_of_set("findings", run_id=outcome["run_id"], rank=outcome["rank"])
        return f"caught ({outcome['rung']}) by finding {finding['finding_id']}: {finding['title']}"
    if outcome["clean"] is not None:
        return "clean" if outcome["clean"] else "false alarm" if outcome["flagged"] else "no usable answer"
    if outcome["caught"] is None:
        return "undecided; `escapes score` says why"
    return "missed, though a finding points at the place" if outcome["located"] else "missed"
