"""Pairs of labels whose true difference is known, put through the SQL that gives `regress` its verdicts."""

import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from escapes.database.drafting import SQL_FOLDER, connect, run_script
from escapes.database.query import Database
from escapes.score.comparison import run_comparisons
from support.simulation import REPEATS, Clustering, around, product_sizes


@dataclass(frozen=True)
class Arm:
    recall: float
    false_alarms: float = 2
    """The mean of a product, of its ten findings."""
    cost: float = 5


@dataclass(frozen=True)
class World:
    clustering: Clustering
    crashes: float = 0.05
    """The share of runs that end early, missing all of their product's bugs together."""
    cost_noise: float = 0.3
    """The standard deviation of a run's log cost."""
    sizes: tuple[int, ...] | None = None
    """The bugs of each product; by default 235 in 33."""
    repeats: int = REPEATS


def _samples(chance, world, sizes, baseline, candidate):
    """Bugs and products are as hard, and as dear, for one arm as for the other."""
    for product, size in enumerate(sizes):
        of_product = around(chance, baseline.recall / (1 - world.crashes), world.clustering.products)
        ease = [around(chance, of_product, world.clustering.repeats) for _ in range(size)]
        scale = chance.lognormvariate(0, 0.5)
        for label, arm in {"old": baseline, "new": candidate}.items():
            for repeat in range(1, world.repeats + 1):
                finished = chance.random() >= world.crashes
                skill = finished * arm.recall / baseline.recall
                alarms = finished * arm.false_alarms / 10
                yield {
                    "label": label,
                    "product": str(product),
                    "repeat": repeat,
                    "caught": [int(chance.random() < bug * skill) for bug in ease],
                    "false_alarms": sum([chance.random() < alarms for _ in range(10)]),
                    "cost_usd": arm.cost * scale * chance.lognormvariate(0, world.cost_noise),
                }


def flagged(baseline, candidate, world, trials, seed=1):
    """The share of trials in which each metric is called worse, and under `any` that in which one is."""
    chance = random.Random(seed)
    sizes = world.sizes or product_sizes(chance)
    with tempfile.TemporaryDirectory() as folder, connect() as connection:
        path = Path(folder) / "samples.jsonl"
        with path.open("w") as file:
            for trial in range(trials):
                rows = _samples(chance, world, sizes, baseline, candidate)
                file.writelines(json.dumps(row | {"arm": str(trial)}) + "\n" for row in rows)
        connection.execute("SET threads = 1; CREATE SCHEMA stored")
        connection.execute("CREATE TABLE stored.sets (set_name TEXT, snapshot DATE, until DATE)")
        table, _ = connection.extract_statements((SQL_FOLDER / "samples.sql").read_text())
        connection.execute(table)
        connection.execute("INSERT INTO stored.samples BY NAME FROM read_json(?)", [str(path)])
        for script in ("metrics", "sides"):
            run_script(connection, script)
        sql = "SELECT list(side ORDER BY label DESC) FROM stored.sides WHERE kind = 'label' GROUP BY series"
        run_comparisons(Database(connection), [pair for (pair,) in connection.sql(sql).fetchall()], {})
        sql = """SELECT coalesce(metric, 'any'), count(DISTINCT baseline) FILTER (verdict = 'worse')
            FROM compared GROUP BY ROLLUP (metric)"""
        return {metric: count / trials for metric, count in connection.sql(sql).fetchall()}
