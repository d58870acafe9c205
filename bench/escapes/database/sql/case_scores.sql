-- The published numbers of labelled cases. Counts are means of the repeats, and a share with a gap in it is null.

CREATE VIEW stored.case_keys AS SELECT block_id, label, arm, kind FROM stored.case_blocks;

CREATE TABLE stored.case_repeats AS
WITH totals AS (
    SELECT block_id, repeat, count(gap) = 0 AS complete, count(*) AS cases, count(*) FILTER (negative) AS negative_cases,
        sum(breaks)::BIGINT AS breaks, sum(near_misses)::BIGINT AS near_misses, sum(caught)::BIGINT AS caught,
        sum(false_alarms)::BIGINT AS false_alarms, sum(unjudged)::BIGINT AS unjudged, count(*) FILTER (clean) AS clean,
        count(*) FILTER (status NOT IN ('finished', 'fault')) AS unfinished_runs,
        CASE WHEN count(cost_usd) = count(run_id) THEN tidy(coalesce(fsum(cost_usd), 0)) END AS cost_usd
    FROM stored.case_outcomes GROUP BY block_id, repeat
)
SELECT *, CASE WHEN complete THEN caught / nullif(caught + false_alarms, 0) END AS precision,
    CASE WHEN complete THEN caught / nullif(breaks, 0) END AS recall,
    CASE WHEN complete THEN clean / nullif(negative_cases, 0) END AS clean_share
FROM totals;

CREATE TABLE stored.case_scores AS
WITH means AS (
    SELECT block_id, bool_and(complete) AS complete, any_value(cases) AS cases,
        any_value(negative_cases) AS negative_cases, any_value(breaks) AS breaks, any_value(near_misses) AS near_misses,
        avg(caught) AS caught, avg(false_alarms) AS false_alarms, avg(unjudged) AS unjudged, avg(clean) AS clean,
        sum(unfinished_runs)::BIGINT AS unfinished_runs,
        CASE WHEN count(cost_usd) = count(*) THEN tidy(favg(cost_usd)) END AS cost_usd
    FROM stored.case_repeats GROUP BY block_id
), conditions AS (
    SELECT c.block_id, max(r.model) AS model, max(r.cap_usd) AS cap_usd, max(r.finished_at) AS measured_at,
        list_sort(list(DISTINCT c.labelled_by)) AS labelled_by,
        sha256(string_agg(concat_ws(' ', c.name, c.task, c.labels_hash), ' ' ORDER BY c.name) FILTER (c.repeat = 1))
            AS suite_hash
    FROM case_scans c LEFT JOIN stored.runs r USING (run_id) GROUP BY c.block_id
), judged AS (
    SELECT block_id, count(DISTINCT (name, file, symbol)) AS units
    FROM stored.case_sites WHERE verdict IN ('caught', 'false-alarm') GROUP BY block_id
), shares AS (
    -- Reporting a unit again in each repeat adds no evidence, so precision rests on no more than the units.
    SELECT block_id, value, share, if(value = 'precision', least(effective_bugs, units), effective_bugs) AS size,
        abs(tidy(wilson(share, size, -1))) AS low, tidy(wilson(share, size, 1)) AS high
    FROM stored.estimates LEFT JOIN judged USING (block_id) WHERE dimension = 'case'
)
SELECT b.*, p.share AS precision, r.share AS recall, c.share AS clean_share, means.* EXCLUDE (block_id),
    p.low AS precision_low, p.high AS precision_high, r.low AS recall_low, r.high AS recall_high,
    c.low AS clean_low, c.high AS clean_high, conditions.* EXCLUDE (block_id)
FROM stored.case_blocks b JOIN means USING (block_id) JOIN conditions USING (block_id)
LEFT JOIN (FROM shares WHERE value = 'precision') p USING (block_id)
LEFT JOIN (FROM shares WHERE value = 'recall') r USING (block_id)
LEFT JOIN (FROM shares WHERE value = 'clean') c USING (block_id);

INSERT INTO stored.samples BY NAME
SELECT 'cases' AS set_name, b.kind = 'fixtures' AS fixtures, b.label, b.arm, 'case' AS mode, b.model, o.name AS product,
    o.repeat, [c.task] AS commits, c.labels_hash AS entries, r.source = 'imported' AS imported,
    r.finished_at AS measured_at, map_concat(r.hashes, MAP {'set': b.suite_hash}) AS hashes, r.identity, o.gap,
    (SELECT list((verdict = 'caught')::DOUBLE ORDER BY file, symbol) FROM stored.case_sites s
        WHERE s.run_id = o.run_id AND verdict IN ('caught', 'missed')) AS caught,
    CASE WHEN o.negative THEN [o.clean::DOUBLE] END AS clean,
    o.false_alarms, o.cost_usd, o.caught / nullif(o.caught + o.false_alarms, 0) AS precision
FROM stored.case_outcomes o
JOIN stored.case_scores b USING (block_id)
JOIN stored.cases c ON c.label = b.label AND c.name = o.name
LEFT JOIN stored.runs r ON r.run_id = o.run_id;

CREATE VIEW cases AS SELECT * EXCLUDE (units) FROM stored.cases ORDER BY label, name;

CREATE VIEW case_scores AS SELECT * EXCLUDE (block_id) FROM stored.case_scores ORDER BY block_id DESC;

CREATE VIEW case_repeats AS
SELECT * EXCLUDE (block_id) FROM stored.case_keys JOIN stored.case_repeats USING (block_id) ORDER BY block_id DESC, repeat;

CREATE VIEW case_outcomes AS
SELECT * EXCLUDE (block_id) FROM stored.case_keys JOIN stored.case_outcomes USING (block_id)
ORDER BY block_id DESC, name, repeat;

CREATE VIEW case_sites AS
SELECT * EXCLUDE (block_id) FROM stored.case_keys JOIN stored.case_sites USING (block_id)
ORDER BY block_id DESC, name, repeat, file, symbol, rank;

CREATE VIEW case_traps AS
SELECT label, arm, kind, trap, count(DISTINCT (name, file, symbol)) AS near_misses,
    count(*) FILTER (verdict = 'false-alarm') / repeats AS false_alarms
FROM stored.case_blocks JOIN stored.case_sites USING (block_id)
WHERE trap IS NOT NULL AND block_id IN (SELECT block_id FROM stored.case_scores WHERE complete)
GROUP BY label, arm, kind, trap, repeats ORDER BY label, kind, arm, trap;
