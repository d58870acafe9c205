"""Whether one label is worse than another, series by series."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from escapes.database.query import Database, reading
from escapes.errors import InputError
from escapes.records.regression import Comparison, Regression
from escapes.score.comparison import Row, compare
from escapes.score.stage import unknown_label
from escapes.workspace.layout import Workspace

# A label is read against the set that is asked for. If it can't be scored there, the newest where it can.
_SIDES = """
    SELECT s.* FROM stored.sides s LEFT JOIN stored.sets USING (set_name)
    WHERE kind = 'label' AND label = $label AND (set_name = $set_name OR mode = 'case' OR NOT $only)
    QUALIFY rank() OVER (
        PARTITION BY arm, mode, mode = 'case' AND s.fixtures
        ORDER BY version IS NULL, set_name <> $set_name, snapshot DESC, until DESC NULLS FIRST, set_name DESC
    ) = 1
    ORDER BY s.fixtures, mode <> 'snapshot', mode, arm
"""
_NO_VERDICT = {
    "one-repeat": "one side has a single repeat, so its noise is unknown; run both with --repeats 3",
    "too-few-bugs": "too few bugs are shared for any change to show",
    "too-few-runs": "too few runs are shared for the change to show; add a repeat",
}


@dataclass(frozen=True)
class Question:
    baseline: str
    candidate: str
    baseline_set: str | None = None
    arms: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    fail_on: tuple[str, ...] = ()
    """Empty for every metric that was measured."""
    floors: Mapping[str, float] = field(default_factory=dict)


def regress(workspace: Workspace, question: Question) -> Regression:
    if question.baseline == question.candidate and not question.baseline_set:
        raise InputError(f"The baseline and the candidate are both {question.baseline}: name two labels")
    with reading(workspace) as database:
        _check_metrics(database, question)
        old, new = _both_sides(database, question, workspace.config.name)
        pairs = [(old[series], row) for series, row in new.items() if series in old]
        comparisons = compare(database, pairs, question.floors)
    unpaired = [*_unpaired(old, new, question.baseline), *_unpaired(new, old, question.candidate)]
    return _conclude(comparisons, unpaired, question.fail_on)


def _check_metrics(database: Database, question: Question) -> None:
    known = {row["metric"]: row for row in database.rows("FROM metrics")}
    for name in (*question.fail_on, *question.floors):
        if name not in known:
            raise InputError(f"There is no metric named {name}. The metrics are: {', '.join(known)}.")
    for name, floor in question.floors.items():
        if floor >= 1 and (known[name]["unit"] == "share" or known[name]["relative"]):
            raise InputError(
                f"The floor of {name} is a share, under 100%: write it as {name}=5% or {name}=0.05"
            )


def _both_sides(
    database: Database, question: Question, set_name: str
) -> tuple[dict[str, Row], dict[str, Row]]:
    def sides(label: str, only_set: str | None) -> dict[str, Row]:
        rows = database.rows(
            _SIDES, {"label": label, "set_name": only_set or set_name, "only": bool(only_set)}
        )
        if not rows:
            raise unknown_label(database, label, only_set or set_name)
        return {
            row["series"]: row
            for row in rows
            if row["arm"] in (question.arms or [row["arm"]])
            and row["mode"] in (question.modes or [row["mode"]])
        }

    old, new = sides(question.baseline, question.baseline_set), sides(question.candidate, None)
    for column, wanted in {"arm": question.arms, "mode": question.modes}.items():
        if absent := set(wanted) - {row[column] for row in [*old.values(), *new.values()]}:
            raise InputError(f"Neither label has such a run of the {column} {min(absent)}: check --{column}")
    return old, new


@dataclass(frozen=True)
class _Unpaired:
    text: str
    withholds_verdict: bool


def _unpaired(own: dict[str, Row], others: dict[str, Row], label: str) -> Iterator[_Unpaired]:
    """An arm that was not run again is nobody's concern. One that was, but can't be compared, is."""
    for row in (row for series, row in own.items() if series not in others):
        name = f"{row['arm']} ({row['mode']})"
        rivals = [
            other for other in others.values() if (other["arm"], other["mode"]) == (row["arm"], row["mode"])
        ]
        if rivals and rivals[0]["model"] != row["model"]:
            why = f"{label} has the model {row['model'] or 'unknown'}, and models are never compared"
            yield _Unpaired(f"{name}: {why}", withholds_verdict=True)
        else:
            kind = f" on {'fixtures' if row['fixtures'] else 'real products'}" if rivals else ""
            yield _Unpaired(f"{name}: only {label} has it{kind}", withholds_verdict=False)


def _conclude(
    comparisons: list[Comparison], unpaired: list[_Unpaired], fail_on: tuple[str, ...]
) -> Regression:
    worse, undecided = [], [each.text for each in unpaired if each.withholds_verdict]
    for comparison in comparisons:
        name = f"{comparison.arm} ({comparison.mode}{', fixtures' if comparison.fixtures else ''})"
        chosen = [each for each in comparison.metrics if not fail_on or each.metric in fail_on]
        worse += [f"{name}: {each.metric} is worse" for each in chosen if each.verdict == "worse"]
        undecided += [
            f"{name}: {_NO_VERDICT[each.reason]}" for each in chosen if each.verdict == "no-verdict"
        ]
        if not comparison.products:
            undecided.append(f"{name}: no product can be compared")
        elif not fail_on and not any(each.item == "bug" for each in chosen):
            undecided.append(f"{name}: {_NO_VERDICT['too-few-bugs']}")
    measured = {each.metric for comparison in comparisons for each in comparison.metrics}
    undecided += [f"{metric} was not measured on both sides" for metric in fail_on if metric not in measured]
    if not comparisons:
        undecided.append("the labels share no arm and model in any mode")
    return Regression(
        verdict="regression" if worse else "no-verdict" if undecided else "no-regression",
        reasons=list(dict.fromkeys(worse or undecided)),
        comparisons=comparisons,
        not_compared=[each.text for each in unpaired],
    )
