-- Compares the sides of each row of `pairs (baseline, candidate)`, by the `floors (metric, floor)` in force.
-- It runs on a finished database, so all that it makes is temporary.

CREATE TEMP TABLE pair_products AS
WITH named AS (
    SELECT DISTINCT baseline, candidate, product
    FROM (SELECT *, unnest([baseline, candidate]) AS side FROM pairs) JOIN stored.side_products USING (side)
)
SELECT baseline, candidate, n.product,
    CASE
        WHEN b.side IS NULL THEN 'only the candidate has it'
        WHEN c.side IS NULL THEN 'only the baseline has it'
        WHEN b.gap IS NOT NULL THEN 'baseline: ' || b.gap
        WHEN c.gap IS NOT NULL THEN 'candidate: ' || c.gap
        WHEN b.commits <> c.commits THEN 'it was scanned at different commits'
        WHEN b.entries IS DISTINCT FROM c.entries THEN 'its entries differ'
    END AS why
FROM named n
LEFT JOIN stored.side_products b ON b.side = baseline AND b.product = n.product
LEFT JOIN stored.side_products c ON c.side = candidate AND c.product = n.product;

CREATE TEMP TABLE shared AS
SELECT baseline, candidate, is_new, metric, product, pass, value, observed
FROM (
    SELECT *, unnest([baseline, candidate]) AS side, unnest([false, true]) AS is_new FROM pair_products WHERE why IS NULL
) JOIN stored.side_measures USING (side, product)
QUALIFY count(*) FILTER (pass = 1) OVER (PARTITION BY baseline, candidate, metric, product) = 2;

CREATE TEMP TABLE compared AS
WITH passes AS (
    SELECT baseline, candidate, metric, is_new, pass, round(favg(value), 9) AS value FROM shared GROUP BY ALL
), ranges AS (
    SELECT baseline, candidate, metric,
        list(value ORDER BY pass) FILTER (NOT is_new) AS before, list(value ORDER BY pass) FILTER (is_new) AS after
    FROM passes GROUP BY ALL
), items AS (
    SELECT baseline, candidate, metric, product, number, 1 / any_value(siblings) AS weight,
        favg(x) FILTER (is_new) - favg(x) FILTER (NOT is_new) AS change,
        var_samp(x) * (1 / count(*) FILTER (is_new) + 1 / count(*) FILTER (NOT is_new)) AS shuffled
    FROM (SELECT *, unnest(observed) AS x, generate_subscripts(observed, 1) AS number, len(observed) AS siblings FROM shared)
    GROUP BY baseline, candidate, metric, product, number
), tests AS (
    -- Each is a permutation test, by its normal approximation. For bugs, the sign of each one's change is flipped,
    -- with one more change on each side as for ties: it takes six to none. For a count or a cost, which has one
    -- value a product, that product's repeats are shuffled between the sides.
    SELECT baseline, candidate, metric, count(DISTINCT product) AS products, count(*) AS items,
        1.959963984540054 / products * sqrt(CASE item
            WHEN 'bug' THEN fsum((weight * change) ^ 2) + 2 * favg(weight ^ 2)
            ELSE fsum(shuffled)
        END) AS margin,
        -- What the test would make of the plainest change: every item moving alike, with no noise.
        products / sqrt(fsum(weight ^ 2) + 2 * favg(weight ^ 2)) AS best_z_of_bugs
    FROM items JOIN stored.metrics USING (metric) GROUP BY baseline, candidate, metric, item
), weighed AS (
    SELECT *, round(list_avg(after) - list_avg(before), 9) + 0 AS change,
        round(f.floor * CASE WHEN relative THEN list_avg(before) ELSE 1 END, 9) AS threshold,
        list_min(after) > list_max(before) OR list_max(after) < list_min(before) AS apart,
        CASE item WHEN 'bug' THEN best_z_of_bugs ELSE sqrt(products * (len(before) + len(after) - 1)) END
            <= 1.959963984540054 AS too_few
    FROM ranges JOIN tests USING (baseline, candidate, metric) JOIN stored.metrics USING (metric)
    JOIN floors f USING (metric)
), reasoned AS (
    SELECT *, CASE
        WHEN least(len(before), len(after)) < 2 THEN 'one-repeat'
        WHEN too_few AND item = 'bug' THEN 'too-few-bugs'
        WHEN abs(change) <= threshold THEN 'within-floor'
        WHEN NOT apart THEN 'ranges-overlap'
        WHEN too_few THEN 'too-few-runs'
        WHEN abs(change) <= margin THEN 'not-significant'
        ELSE 'shown'
    END AS reason FROM weighed
)
SELECT baseline, candidate, position, metric, unit, item, products, items, change, threshold AS floor,
    round(margin, 9) AS margin, reason,
    CASE
        WHEN reason = 'shown' THEN CASE WHEN change * better > 0 THEN 'better' ELSE 'worse' END
        WHEN reason IN ('one-repeat', 'too-few-bugs', 'too-few-runs') THEN 'no-verdict'
        ELSE 'same'
    END AS verdict,
    {mean: round(list_avg(before), 9), min: list_min(before), max: list_max(before),
        deviation: round(list_stddev_samp(before), 9), by_repeat: before} AS before,
    {mean: round(list_avg(after), 9), min: list_min(after), max: list_max(after),
        deviation: round(list_stddev_samp(after), 9), by_repeat: after} AS after
FROM reasoned;
