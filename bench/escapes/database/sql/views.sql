-- The scores as people read them: by set, label, arm and mode, in place of our numbers for blocks.

CREATE VIEW stored.keys AS SELECT block_id, set_name, label, arm, mode FROM stored.blocks;

CREATE VIEW scores AS
SELECT * EXCLUDE (block_id, flagged) FROM stored.scores
ORDER BY set_name, label, mode <> 'snapshot', mode, rank NULLS LAST, at_least DESC, arm;

CREATE VIEW leaderboard AS SELECT * EXCLUDE (mode) FROM scores WHERE mode = 'snapshot';

CREATE VIEW negative_cases AS
SELECT s.set_name, s.label, s.arm, s.mode, s.source, e.bugs AS cases, e.counted AS clean, e.share AS clean_share,
    e.low, e.high, s.flagged, e.undecided, s.fixtures, s.complete
FROM stored.scores s JOIN stored.estimates e USING (block_id) WHERE e.dimension = 'clean' ORDER BY block_id;

CREATE VIEW breakdowns AS
SELECT k.* EXCLUDE (block_id), dimension, value, bugs, counted AS caught, share AS recall, low, high, undecided
FROM stored.estimates JOIN stored.keys k USING (block_id)
WHERE dimension NOT IN ('all', 'first', 'clean', 'forward', 'forward-by') ORDER BY block_id, dimension, value;

CREATE VIEW recall_at_k AS
SELECT k.* EXCLUDE (block_id), try_cast(value AS INTEGER) AS k, bugs, counted AS caught, share AS recall, low, high,
    undecided
FROM stored.estimates JOIN stored.keys k USING (block_id)
WHERE dimension = 'first' ORDER BY block_id, try_cast(value AS INTEGER);

CREATE VIEW repeats AS
SELECT k.* EXCLUDE (block_id), r.* EXCLUDE (block_id)
FROM stored.repeats r JOIN stored.keys k USING (block_id) ORDER BY block_id, repeat;

CREATE VIEW outcomes AS
SELECT k.* EXCLUDE (block_id), o.* EXCLUDE (block_id, set_name)
FROM stored.outcomes o JOIN stored.keys k USING (block_id) ORDER BY block_id, entry_id, repeat;

CREATE VIEW judge_agreement AS
SELECT k.* EXCLUDE (block_id), a.* EXCLUDE (block_id)
FROM stored.agreement a JOIN stored.keys k USING (block_id) ORDER BY block_id;

CREATE VIEW versions AS
WITH parts AS (
    SELECT s.block_id, unnest(map_entries(r.hashes) || [
        {key: 'matcher', value: m.matcher_hash}, {key: 'judge', value: m.judge_hash}
    ], recursive := true)
    FROM stored.scans s
    JOIN stored.runs r USING (run_id)
    LEFT JOIN stored.matchings m ON m.set_name = s.set_name AND m.run_id = s.run_id AND s.matched
)
SELECT k.* EXCLUDE (block_id), key AS part, value AS hash, count(*) AS runs
FROM parts JOIN stored.keys k USING (block_id) WHERE value IS NOT NULL GROUP BY ALL ORDER BY ALL;

CREATE VIEW gaps AS
SELECT b.set_name, b.label, b.arm, b.mode, s.product, s.commit, s.repeat, s.gap AS kind, s.why,
    CASE s.gap WHEN 'lost-findings' THEN 'restore them, or delete the run''s folder and '
        WHEN 'undecided' THEN 'remove the cause, then ' ELSE '' END || 'run `escapes ' ||
    CASE
        WHEN s.gap = 'undecided' AND starts_with(s.why, 'The judge left') THEN 'score --judge --cap-usd X'
        WHEN s.gap IN ('not-matched', 'stale', 'undecided') THEN 'match'
        WHEN b.source = 'imported' THEN
            format('import FILE --arm {} --product {} --repeat {} --commit {}', b.arm, s.product, s.repeat, s.commit)
        ELSE format('run --arm {} --mode {} --repeats {}', b.arm, b.mode, b.repeats)
    END || format(' --label {} --set {}`', b.label, b.set_name) AS remedy
FROM stored.scans s JOIN stored.blocks b USING (block_id)
WHERE s.gap IS NOT NULL ORDER BY block_id, s.product, s.commit, s.repeat;
