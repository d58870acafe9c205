"""Studies whose true recall is known, put through the SQL that makes intervals and ties."""

import random
from dataclasses import dataclass

from escapes.database.drafting import connect, run_script

PRODUCTS, BUGS, REPEATS = 33, 235, 3


@dataclass(frozen=True)
class Clustering:
    """Correlations: between two bugs of one product, and between two repeats on one of its bugs."""

    products: float
    repeats: float


def product_sizes(chance):
    sizes = [5] * PRODUCTS
    while sum(sizes) < BUGS:
        sizes[chance.choice([index for index, size in enumerate(sizes) if size < 12])] += 1
    return sizes


def around(chance, mean, correlation):
    if correlation == 0 or not 1e-9 < mean < 1 - 1e-9:
        return mean
    if correlation == 1:
        return float(chance.random() < mean)
    weight = 1 / correlation - 1
    return chance.betavariate(mean * weight, (1 - mean) * weight)


def _catches(chance, sizes, recall, clustering):
    """For each bug, a digit: the number of repeats that caught it."""
    digits = []
    for size in sizes:
        of_product = around(chance, recall, clustering.products)
        for _ in range(size):
            of_bug = around(chance, of_product, clustering.repeats)
            digits.append(str(sum([chance.random() < of_bug for _ in range(REPEATS)])))
    return "".join(digits)


def _simulate(recalls, clustering, trials, seed):
    """A label for each trial, with an arm for each recall."""
    chance = random.Random(seed)
    sizes = product_sizes(chance)
    catches = [_catches(chance, sizes, recall, clustering) for _ in range(trials) for recall in recalls]
    connection = connect()
    connection.execute(
        f"""
        SET threads = 1;
        CREATE SCHEMA stored;
        CREATE TABLE stored.scans (block_id BIGINT, gap TEXT);
        CREATE TABLE stored.blocks AS
        SELECT range AS block_id, 'set' AS set_name, range // {len(recalls)} AS label,
            range % {len(recalls)} AS arm, 'snapshot' AS mode
        FROM range({len(catches)});
        CREATE TABLE slices AS
        WITH arms AS (SELECT unnest($catches) AS digits, unnest(range(len($catches))) AS block_id),
            bugs AS (SELECT unnest($products) AS product, unnest(range(1, {BUGS} + 1)) AS entry_id)
        SELECT block_id, 'all' AS dimension, 'all' AS value, product, entry_id,
            digits[entry_id]::INTEGER / {REPEATS} AS score, 0 AS open
        FROM arms, bugs
        """,
        {"catches": catches, "products": [index for index, size in enumerate(sizes) for _ in range(size)]},
    )
    for script in ("intervals", "differences"):
        run_script(connection, script)
    return connection


def coverage(recall, clustering, trials, seed=1):
    """The share of trials whose interval holds the true recall."""
    with _simulate([recall], clustering, trials, seed) as connection:
        sql = "SELECT avg((? BETWEEN low AND high)::INTEGER) FROM stored.estimates"
        return connection.execute(sql, [recall]).fetchone()[0]


def separated(recall, other_recall, clustering, trials, seed=1):
    """The share of trials in which two independent arms are not shown as a tie."""
    with _simulate([recall, other_recall], clustering, trials, seed) as connection:
        return connection.execute("SELECT avg((verdict <> 'tie')::INTEGER) FROM differences").fetchone()[0]
