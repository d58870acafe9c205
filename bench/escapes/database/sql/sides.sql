-- A side is what can be put on one side of a comparison: an arm under one label, or a version under any.
-- A series is one arm and model in one mode, on fixtures or on real products.

CREATE TEMP TABLE versioned AS
WITH named AS (
    SELECT rowid AS sample_id, * EXCLUDE (caught, clean),
        md5(to_json([arm, model, mode, fixtures::TEXT])) AS series,
        -- Nothing says what made an import, so two labels of them are never taken for one version.
        md5(to_json([series, list_sort(map_entries(hashes))::TEXT, CASE WHEN imported THEN label END])) AS version,
        md5(to_json([series, set_name, label])) AS label_side
    FROM stored.samples
), usual AS (
    SELECT label_side, arg_max(version, (samples, latest, version)) AS usual_version
    FROM (SELECT label_side, version, count(*) AS samples, max(measured_at) AS latest FROM named WHERE gap IS NULL
        GROUP BY ALL)
    GROUP BY label_side
)
SELECT * EXCLUDE (gap), label_side AS side, 'label' AS kind,
    coalesce(gap, CASE WHEN version <> usual_version THEN 'its run is of another version than the rest' END) AS gap
FROM named LEFT JOIN usual USING (label_side)
UNION ALL BY NAME
SELECT *, version AS side, 'version' AS kind FROM named WHERE gap IS NULL;

-- Every repeat must cover the same products, or its mean would move with them. So a side keeps the repeats
-- that leave it the most samples: one more repeat of a single product does not cost it all the others.
CREATE TEMP TABLE kept_repeats AS
WITH ranked AS (
    SELECT side, label, repeat, count(*) - count(gap) AS products,
        row_number() OVER (PARTITION BY side ORDER BY count(*) - count(gap) DESC, label, repeat) AS place
    FROM versioned GROUP BY side, label, repeat
), chosen AS (
    SELECT side, arg_max(place, (place > 1 AND products > 0, place * products, -place)) AS repeats,
        count(*) - repeats AS repeats_left_out
    FROM ranked GROUP BY side
)
SELECT side, label, repeat, repeats, repeats_left_out, row_number() OVER (PARTITION BY side ORDER BY label, repeat) AS pass
FROM ranked JOIN chosen USING (side) WHERE place <= repeats;

CREATE TABLE stored.side_products AS
SELECT side, product, any_value(commits) AS commits, any_value(entries) AS entries,
    CASE WHEN count(pass) FILTER (gap IS NULL) < (max(max(repeats)) OVER (PARTITION BY side))
        THEN coalesce(arg_min(format('in repeat {}, {}', repeat, gap), repeat), 'it is not in every repeat')
    END AS gap
FROM versioned LEFT JOIN kept_repeats USING (side, label, repeat) GROUP BY side, product;

-- A product is in a metric only if every repeat measured it.
CREATE TABLE stored.side_measures AS
SELECT side, metric, product, pass, value, observed
FROM versioned v
JOIN kept_repeats USING (side, label, repeat)
JOIN stored.measures USING (sample_id)
WHERE v.gap IS NULL
QUALIFY count(*) OVER (PARTITION BY side, metric, product) = repeats;

CREATE TABLE stored.sides AS
SELECT side, kind, series, arm, model, mode, fixtures, min(set_name) AS set_name, min(label) AS label,
    list_sort(list_distinct(list(label) FILTER (pass IS NOT NULL))) AS labels,
    max(repeats) AS repeats, max(repeats_left_out) AS repeats_left_out,
    any_value(version) FILTER (gap IS NULL) AS version, any_value(hashes) FILTER (gap IS NULL) AS hashes,
    arg_min(identity, (product, label, repeat)) FILTER (gap IS NULL) AS identity,
    bool_or(imported) FILTER (gap IS NULL) IS TRUE AS imported, max(measured_at) AS measured_at
FROM versioned LEFT JOIN kept_repeats USING (side, label, repeat)
GROUP BY side, kind, series, arm, model, mode, fixtures;

CREATE VIEW stored.history AS
SELECT v.*, row_number() OVER (PARTITION BY series ORDER BY measured_at, snapshot, until, set_name, side) AS position
FROM stored.sides v LEFT JOIN stored.sets USING (set_name) WHERE kind = 'version';

CREATE VIEW history AS
WITH passes AS (
    SELECT side, metric, pass, count(*) AS products, round(favg(value), 9) AS value FROM stored.side_measures GROUP BY ALL
), spread AS (
    SELECT side, metric, max(products) AS products, list(value ORDER BY pass) AS by_repeat FROM passes GROUP BY ALL
)
SELECT arm, model, mode, fixtures, v.position, version, set_name, labels, measured_at, imported, hashes, metric, unit,
    products, round(list_avg(by_repeat), 9) AS mean, list_min(by_repeat) AS min, list_max(by_repeat) AS max,
    round(list_stddev_samp(by_repeat), 9) AS deviation, by_repeat
FROM stored.history v JOIN spread USING (side) JOIN stored.metrics m USING (metric)
ORDER BY fixtures, mode <> 'snapshot', mode, arm, model, v.position, m.position;
