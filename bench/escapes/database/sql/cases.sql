-- Labelled cases, which depend on no set. Like `outcomes`, this starts from what a label's cases ask for, so
-- that a missing run can't shrink a denominator.

CREATE TABLE stored.cases AS
FROM read_json(getvariable('cases'), columns = {
    label: 'TEXT', name: 'TEXT', kind: 'TEXT', bump: 'TEXT', negative: 'BOOLEAN', repo: 'TEXT', commit: 'TEXT',
    labelled_by: 'TEXT', labeller: 'TEXT', task: 'TEXT', labels_hash: 'TEXT', source: 'TEXT',
    units: 'STRUCT(file TEXT, symbol TEXT, breaks BOOLEAN, trap TEXT, confirmed TEXT, why TEXT)[]'
}, hive_partitioning = false);

-- A block is one arm under one label, on fixtures or on real repositories. Its number is below zero, so that
-- it can share `slices` with the blocks of sets.
CREATE TABLE stored.case_blocks AS
SELECT -row_number() OVER (ORDER BY r.label, c.kind, r.arm) AS block_id, r.label, r.arm, c.kind,
    coalesce(max(r.repeat) FILTER (r.commit = c.task), 1) AS repeats
FROM stored.runs r JOIN stored.cases c ON c.label = r.label AND c.name = r.product
WHERE r.mode = 'case' GROUP BY r.label, r.arm, c.kind;

CREATE TEMP TABLE case_scans AS
WITH needed AS (
    SELECT b.block_id, b.arm, c.*, unnest(range(1, b.repeats + 1))::INTEGER AS repeat
    FROM stored.case_blocks b JOIN stored.cases c USING (label, kind)
)
SELECT n.*, r.run_id, r.status, r.cost_usd,
    CASE
        WHEN r.run_id IS NULL THEN 'it has no run on its present tree and notes'
        WHEN r.status = 'fault' THEN concat_ws(': ', 'the run ended in a fault that is not the arm''s', nullif(r.detail, ''))
        WHEN r.findings_lost THEN 'the stored findings of its run are missing or altered: delete the run''s folder'
    END AS gap
FROM needed n
LEFT JOIN stored.runs r
    ON (r.label, r.arm, r.mode, r.product, r.commit, r.repeat) = (n.label, n.arm, 'case', n.name, n.task, n.repeat);

-- Every unit that is labelled or reported, in each scan that can be scored.
CREATE TABLE stored.case_sites AS
WITH labelled AS (
    SELECT run_id, unnest(units, recursive := true) FROM case_scans WHERE gap IS NULL
), reported AS (
    SELECT run_id, f.path AS file, s.bare AS symbol, min(f.rank) AS rank, arg_min(f.line, f.rank) AS line,
        arg_min(f.failure, f.rank) AS reason, arg_min(f.patch, f.rank) AS patch
    FROM stored.findings f
    JOIN case_scans USING (run_id)
    LEFT JOIN read_json(getvariable('symbols'), columns = {written: 'TEXT', bare: 'TEXT'}, hive_partitioning = false) s
        ON s.written = f.symbol
    WHERE gap IS NULL
    -- Findings that name no site can't be known for repeats of each other.
    GROUP BY run_id, f.path, s.bare, CASE WHEN s.bare IS NULL THEN f.rank END
)
SELECT c.block_id, c.name, c.repeat, file, symbol,
    CASE WHEN l.breaks IS NULL THEN 'unjudged'
        WHEN r.rank IS NULL THEN if(l.breaks, 'missed', 'avoided')
        ELSE if(l.breaks, 'caught', 'false-alarm') END AS verdict,
    l.trap, l.confirmed, l.why, r.rank, r.line, r.reason, r.patch, run_id
FROM labelled l FULL JOIN reported r USING (run_id, file, symbol) JOIN case_scans c USING (run_id);

CREATE TABLE stored.case_outcomes AS
SELECT c.block_id, c.name, c.repeat, c.bump, c.negative, c.run_id, c.status, c.cost_usd, c.gap,
    len([unit FOR unit IN c.units IF unit.breaks]) AS breaks, len(c.units) - breaks AS near_misses,
    coalesce(s.caught, 0) AS caught, coalesce(s.false_alarms, 0) AS false_alarms, coalesce(s.unjudged, 0) AS unjudged,
    -- An arm that broke down or was cut off said nothing, which is not the same as finding nothing.
    CASE WHEN c.negative AND c.gap IS NULL THEN c.status = 'finished' AND coalesce(s.reported, 0) = 0 END AS clean
FROM case_scans c
LEFT JOIN (
    SELECT run_id, count(rank) AS reported, count(*) FILTER (verdict = 'caught') AS caught,
        count(*) FILTER (verdict = 'false-alarm') AS false_alarms, count(*) FILTER (verdict = 'unjudged') AS unjudged
    FROM stored.case_sites GROUP BY run_id
) s USING (run_id);

-- The three headlines get their intervals as recall on a set does, with each case as a cluster.
INSERT INTO slices BY NAME
WITH observed AS (
    SELECT block_id, 'recall' AS value, name, to_json([file, symbol]) AS item, verdict = 'caught' AS counts
    FROM stored.case_sites WHERE verdict IN ('caught', 'missed')
    UNION ALL
    SELECT block_id, 'precision', name, to_json([file, symbol, repeat::TEXT]), verdict = 'caught'
    FROM stored.case_sites WHERE verdict IN ('caught', 'false-alarm')
    UNION ALL
    SELECT block_id, 'clean', name, NULL, clean FROM stored.case_outcomes WHERE negative
)
SELECT block_id, 'case' AS dimension, value, name AS product, item AS entry_id, avg(counts::INTEGER) AS score, 0 AS open
FROM observed WHERE block_id NOT IN (SELECT block_id FROM case_scans WHERE gap IS NOT NULL) GROUP BY ALL;
