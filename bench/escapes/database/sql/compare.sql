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

CREATE TEMP MACRO z_of_bugs() AS 1.959963984540054;

-- Student's t for 98%, by the Cornish-Fisher series. Stricter than 95%, so that the three usual metrics together
-- stay under one false alarm in twenty.
CREATE TEMP MACRO t_of_runs(freedom) AS
    2.326348 + 3.729075 / freedom + 5.719747 / freedom ^ 2 + 6.71858 / freedom ^ 3 + 5.625016 / freedom ^ 4;

CREATE TEMP TABLE compared AS
WITH passes AS (
    SELECT baseline, candidate, metric, is_new, pass, round(favg(value), 9) AS value FROM shared GROUP BY ALL
), ranges AS (
    SELECT baseline, candidate, metric,
        list(value ORDER BY pass) FILTER (NOT is_new) AS before, list(value ORDER BY pass) FILTER (is_new) AS after
    FROM passes GROUP BY ALL
), products AS (
    SELECT baseline, candidate, metric, product, count(*) - 2 AS freedom,
        var_samp(value) FILTER (is_new) / count(*) FILTER (is_new)
            + var_samp(value) FILTER (NOT is_new) / count(*) FILTER (NOT is_new) AS variance
    FROM shared GROUP BY ALL
), of_runs AS (
    -- Welch's test, paired by product: each product's change against the noise of its own repeats.
    SELECT baseline, candidate, metric, count(*) AS products, sqrt(fsum(variance)) / count(*) AS error_of_runs,
        coalesce(min(freedom) * fsum(variance) ^ 2 / nullif(fsum(variance ^ 2), 0), 1) AS freedom
    FROM products GROUP BY baseline, candidate, metric
), items AS (
    SELECT baseline, candidate, metric, product, number, 1 / any_value(siblings) AS weight,
        favg(x) FILTER (is_new) - favg(x) FILTER (NOT is_new) AS change
    FROM (
        SELECT *, unnest(observed) AS x, generate_subscripts(observed, 1) AS number, len(observed) AS siblings
        FROM shared
    ) GROUP BY baseline, candidate, metric, product, number
), of_bugs AS (
    -- McNemar's test, weighted. As for ties, one more changed bug on each side makes it take six to none.
    SELECT baseline, candidate, metric, count(*) AS items,
        sqrt(fsum((weight * change) ^ 2) + 2 * favg(weight ^ 2)) / fsum(weight) AS error_of_bugs,
        sqrt(fsum(weight ^ 2) + 2 * favg(weight ^ 2)) / fsum(weight) AS error_if_all_change
    FROM items GROUP BY baseline, candidate, metric
), weighed AS (
    SELECT *, round(list_avg(after) - list_avg(before), 9) + 0 AS change,
        round(f.floor * CASE WHEN relative THEN list_avg(before) ELSE 1 END, 9) AS threshold,
        list_min(after) > list_max(before) OR list_max(after) < list_min(before) AS apart,
        -- A run that crashes misses its bugs together, so bugs are never taken for steadier than their runs.
        CASE item WHEN 'bug' THEN z_of_bugs() * greatest(error_of_bugs, error_of_runs)
            ELSE t_of_runs(freedom) * error_of_runs END AS margin,
        CASE item WHEN 'bug' THEN z_of_bugs() * error_if_all_change >= 1
            ELSE products * (len(before) + len(after)) <= 4 END AS too_few
    FROM ranges
    JOIN of_runs USING (baseline, candidate, metric)
    JOIN of_bugs USING (baseline, candidate, metric)
    JOIN stored.metrics USING (metric)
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
    CASE WHEN reason <> 'one-repeat' THEN round(margin, 9) END AS margin, reason,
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
