-- What `regress` compares. A sample is what one arm did on one product in one repeat.

CREATE TABLE stored.samples (
    set_name TEXT, fixtures BOOLEAN, label TEXT, arm TEXT, mode TEXT, model TEXT, product TEXT, repeat INTEGER,
    -- Two samples are comparable if these are equal.
    commits TEXT[], entries TEXT,
    imported BOOLEAN, measured_at TIMESTAMP, hashes MAP(TEXT, TEXT), identity JSON, gap TEXT,
    -- A list has a 0 or a 1 for each entry, in a fixed order.
    caught DOUBLE[], clean DOUBLE[], false_alarms DOUBLE, cost_usd DOUBLE, precision DOUBLE
);

INSERT INTO stored.samples BY NAME
WITH scans AS (
    SELECT s.block_id, s.product, s.repeat, s.commit, s.why, r.source, r.finished_at, r.identity, r.cost_usd,
        coalesce(v.false_alarms, 0) AS false_alarms,
        map_concat(r.hashes, MAP {'set': sets.set_hash, 'matcher': m.matcher_hash, 'judge': m.judge_hash}) AS parts
    FROM stored.scans s
    JOIN stored.sets sets USING (set_name)
    LEFT JOIN stored.runs r USING (run_id)
    LEFT JOIN stored.matchings m USING (set_name, run_id)
    LEFT JOIN statuses v USING (set_name, run_id)
), of_scans AS (
    SELECT block_id, product, repeat, list(commit ORDER BY commit) AS commits,
        bool_or(source = 'imported') AS imported, max(finished_at) AS measured_at, arg_min(parts, commit) AS hashes,
        arg_min(identity, commit) AS identity,
        coalesce(min(why), CASE WHEN count(DISTINCT parts) > 1 THEN 'its runs are of several versions' END) AS gap,
        sum(false_alarms) AS false_alarms, CASE WHEN count(cost_usd) = count(*) THEN fsum(cost_usd) END AS cost_usd
    FROM scans GROUP BY block_id, product, repeat
), of_bugs AS (
    SELECT block_id, o.product, repeat,
        md5(string_agg(concat_ws(' ', id, pre_fix_sha, fix_sha, commit), ' ' ORDER BY id)) AS entries,
        list(caught ORDER BY id) AS caught, list(clean ORDER BY id) AS clean
    FROM stored.outcomes o JOIN stored.entries e ON e.set_name = o.set_name AND e.id = o.entry_id
    GROUP BY block_id, o.product, repeat
)
SELECT b.set_name, b.fixtures, b.label, b.arm, b.mode, b.model, each.* EXCLUDE (block_id)
FROM (FROM of_scans LEFT JOIN of_bugs USING (block_id, product, repeat)) each JOIN stored.scores b USING (block_id);
