-- What became of each bug in each repeat. It starts from what the set asks for, not from the runs that
-- exist, so that nothing missing can shrink a denominator.

CREATE TEMP TABLE targets AS
FROM read_json(getvariable('targets'), columns = {
    set_name: 'TEXT', mode: 'TEXT', product: 'TEXT', commit: 'TEXT', ids: 'TEXT[]'
}, hive_partitioning = false);

-- A block is one arm under one label, in one mode, against one set.
CREATE TABLE stored.blocks AS
WITH meant AS (
    -- The forward scan LABEL goes with the sets LABEL@DAY, and every other label with every other set.
    -- Any other pairing would be all gaps, unless somebody has matched it.
    WITH followed AS (SELECT set_name, regexp_extract(set_name, '^(.*?)@\d{4}-\d\d-\d\d$', 1) AS scan FROM stored.sets)
    SELECT set_name, label FROM followed, (SELECT DISTINCT label FROM stored.runs)
    WHERE label = scan OR scan = '' AND label NOT IN (SELECT scan FROM followed)
    UNION SELECT set_name, label FROM stored.matchings JOIN stored.runs USING (run_id)
)
SELECT row_number() OVER (ORDER BY s.set_name, r.label, r.mode, r.arm) AS block_id,
    s.set_name, r.label, r.arm, r.mode,
    coalesce(max(r.repeat) FILTER (t.commit IS NOT NULL), 1) AS repeats,
    CASE WHEN coalesce(bool_or(r.source = 'imported') FILTER (t.commit IS NOT NULL), bool_or(r.source = 'imported'))
        THEN 'imported' ELSE 'run' END AS source,
    max(r.training_cutoff) FILTER (t.commit IS NOT NULL) AS training_cutoff
FROM stored.runs r
JOIN stored.sets s ON s.state = 'frozen'
LEFT JOIN targets t ON (t.set_name, t.mode, t.product, t.commit) = (s.set_name, r.mode, r.product, r.commit)
WHERE r.mode <> 'case' AND (s.set_name, r.label) IN (FROM meant)
GROUP BY s.set_name, r.label, r.arm, r.mode;

-- Each scan that a block needs. `gap` says what keeps one from being scored in full.
CREATE TABLE stored.scans AS
WITH needed AS (
    SELECT b.block_id, b.set_name, b.label, b.arm, b.mode, t.product, t.commit, t.ids,
        unnest(range(1, b.repeats + 1))::INTEGER AS repeat
    FROM stored.blocks b JOIN targets t USING (set_name, mode)
), elsewhere AS (
    SELECT label, arm, mode, product, repeat, arg_max(commit, (finished_at, commit)) AS other_commit
    FROM stored.runs WHERE mode = 'snapshot' GROUP BY ALL
)
SELECT n.block_id, n.set_name, n.product, n.commit, n.repeat, n.ids, r.run_id,
    CASE
        WHEN r.run_id IS NULL AND other_commit IS NOT NULL THEN 'other-commit'
        WHEN r.run_id IS NULL THEN 'no-run'
        WHEN r.status = 'fault' THEN 'fault'
        WHEN r.findings_lost THEN 'lost-findings'
        WHEN m.run_id IS NULL THEN 'not-matched'
        WHEN NOT m.fresh THEN 'stale'
        WHEN len(m.incomplete) > 0 THEN 'undecided'
    END AS gap,
    gap IS NULL OR gap = 'undecided' AS matched,
    CASE gap
        WHEN 'other-commit' THEN format('it was scanned at {}, but the set needs {}', other_commit[:12], n.commit[:12])
        WHEN 'no-run' THEN 'it has no run'
        WHEN 'fault' THEN concat_ws(': ', 'the run ended in a fault that is not the arm''s', nullif(r.detail, ''))
        WHEN 'lost-findings' THEN 'the stored findings of its run are missing or altered'
        WHEN 'not-matched' THEN 'its run has not been matched against this set'
        WHEN 'stale' THEN 'its findings or the set changed after they were matched'
        WHEN 'undecided' THEN array_to_string(m.incomplete, '; ')
    END AS why
FROM needed n
LEFT JOIN stored.runs r USING (label, arm, mode, product, commit, repeat)
LEFT JOIN elsewhere USING (label, arm, mode, product, repeat)
LEFT JOIN stored.matchings m ON m.set_name = n.set_name AND m.run_id = r.run_id;

-- `caught` is null where a gap leaves it open. In `fixed` mode, where silence is right, `clean` takes its place.
CREATE TABLE stored.outcomes AS
WITH reached AS (
    SELECT set_name, run_id, entry_id,
        min(rank) FILTER (is_catch) AS rank,
        arg_min(rung, rank) FILTER (is_catch) AS rung,
        arg_min(finding_id, rank) FILTER (is_catch) AS finding_id,
        bool_or(rung = 'located') AS located,
        bool_or(status = 'false-alarm' AND rung <> 'located') AS flagged
    FROM stored.matches GROUP BY ALL
)
SELECT s.block_id, s.set_name, s.product, s.entry_id, s.repeat, s.commit, s.run_id,
    CASE WHEN b.mode = 'fixed' THEN NULL WHEN m.rank IS NOT NULL THEN true WHEN s.gap IS NULL THEN false END AS caught,
    m.rung, m.rank, m.finding_id,
    -- A catch hides whether it also pointed at the place, so this and its chance are both about the rest.
    m.rank IS NULL AND m.located IS TRUE AS located,
    CASE WHEN m.rank IS NULL THEN coalesce(c.chance, 0) ELSE 0 END AS located_by_chance,
    m.flagged IS TRUE AS flagged,
    -- An arm that broke down said nothing, which is not the same as finding nothing.
    CASE WHEN b.mode <> 'fixed' THEN NULL WHEN m.flagged THEN false
        WHEN s.gap IS NULL THEN r.status NOT IN ('crashed', 'bad-answer') END AS clean,
    e.reported_at < b.training_cutoff AS before_cutoff,
    -- An import's time is only when it was brought in, of findings made who knows how.
    (b.mode = 'snapshot' AND r.source = 'run' AND r.status <> 'fault' AND e.reported_at > r.finished_at) IS TRUE
        AS forward
FROM (SELECT *, unnest(ids) AS entry_id, CASE WHEN matched THEN run_id END AS matched_run FROM stored.scans) s
JOIN stored.blocks b USING (block_id)
JOIN stored.entries e ON e.set_name = s.set_name AND e.id = s.entry_id
LEFT JOIN stored.runs r ON r.run_id = s.run_id
LEFT JOIN reached m ON m.set_name = s.set_name AND m.run_id = s.matched_run AND m.entry_id = s.entry_id
LEFT JOIN chances c ON c.set_name = s.set_name AND c.run_id = s.matched_run AND c.entry_id = s.entry_id;

-- Every share that we publish is a mean over these rows: one for each bug in each slice of a block.
-- `score` is the share of repeats in which the bug counts, and `open` the share in which we can't tell.
CREATE TEMP TABLE slices AS
WITH each_repeat AS (
    SELECT o.block_id, o.product, o.entry_id, coalesce(o.caught, o.clean) IS NULL AS open, unnest(
        CASE WHEN b.mode = 'fixed' THEN [{dimension: 'clean', value: 'all', counts: o.clean}] ELSE
            [
                {dimension: 'all', value: 'all', counts: o.caught},
                {dimension: 'class', value: coalesce(e.class, 'unknown'), counts: o.caught},
                {dimension: 'severity', value: e.severity, counts: o.caught},
                {dimension: 'language', value: coalesce(e.language, 'unknown'), counts: o.caught},
                {dimension: 'direction', value: e.direction, counts: o.caught},
                {dimension: 'product', value: o.product, counts: o.caught},
                {dimension: 'cutoff', value: CASE o.before_cutoff WHEN true THEN 'before' WHEN false THEN 'after' END,
                    counts: o.caught}
            ]
            || [{dimension: 'rung', value: each, counts: o.rung = each} FOR each IN ['executed', 'judged', 'ruled']]
            || [{dimension: 'first', value: k::TEXT, counts: o.rank <= k} FOR k IN range(1, 11)]
        END, recursive := true)
    FROM stored.outcomes o
    JOIN stored.blocks b USING (block_id)
    JOIN stored.entries e ON e.set_name = o.set_name AND e.id = o.entry_id
)
SELECT block_id, dimension, value, product, entry_id,
    avg((counts IS TRUE)::INTEGER) AS score, avg(open::INTEGER) AS open
FROM each_repeat WHERE value IS NOT NULL GROUP BY ALL;

-- A bug is forward if it is so in every repeat. `forward-by` has, for each day, those reported by its end.
INSERT INTO slices
WITH bugs AS (
    SELECT block_id, o.product, entry_id, any_value(e.reported_at)::DATE AS reported,
        avg((caught IS TRUE)::INTEGER) AS score, avg((caught IS NULL)::INTEGER) AS open
    FROM stored.outcomes o JOIN stored.entries e ON e.set_name = o.set_name AND e.id = o.entry_id
    GROUP BY block_id, o.product, entry_id HAVING bool_and(forward)
), days AS (SELECT DISTINCT block_id, reported AS day FROM bugs)
SELECT block_id, 'forward', 'all', product, entry_id, score, open FROM bugs
UNION ALL
SELECT block_id, 'forward-by', day::TEXT, product, entry_id, score, open
FROM bugs JOIN days USING (block_id) WHERE reported <= day;
