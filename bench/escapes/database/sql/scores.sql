-- The published numbers. Counts and costs of a block are means of its repeats: what one pass over the set gives.

CREATE TEMP TABLE statuses AS
SELECT set_name, run_id, count(*) FILTER (status <> 'unjudged') AS decided,
    count(*) FILTER (status = 'duplicate') AS duplicates, count(*) FILTER (status = 'confirmed') AS confirmed,
    count(*) FILTER (status = 'false-alarm') AS false_alarms
FROM stored.verdicts GROUP BY ALL;

CREATE TABLE stored.repeats AS
WITH of_scans AS (
    SELECT s.block_id, s.repeat, count(s.gap) = 0 AS complete,
        CASE WHEN count(r.cost_usd) = count(r.run_id) THEN tidy(fsum(r.cost_usd)) END AS cost_usd,
        coalesce(sum(r.hits), 0)::BIGINT AS hits,
        coalesce(sum(v.duplicates), 0)::BIGINT AS duplicates,
        coalesce(sum(v.confirmed), 0)::BIGINT AS confirmed,
        coalesce(sum(v.false_alarms), 0)::BIGINT AS false_alarms,
        coalesce(sum(r.hits - coalesce(v.decided, 0)) FILTER (s.matched), 0)::BIGINT AS unjudged
    FROM stored.scans s
    LEFT JOIN stored.runs r USING (run_id)
    LEFT JOIN statuses v ON v.set_name = s.set_name AND v.run_id = s.run_id AND s.matched
    GROUP BY s.block_id, s.repeat
), of_bugs AS (
    SELECT block_id, repeat, count(*) AS bugs, count(*) FILTER (caught) AS caught,
        CASE WHEN count(caught) = count(*) THEN avg(caught::INTEGER) END AS recall,
        count(*) FILTER (located) AS located, tidy(fsum(located_by_chance)) AS located_by_chance,
        count(*) FILTER (flagged) AS flagged,
        CASE WHEN count(clean) = count(*) THEN avg(clean::INTEGER) END AS clean_share
    FROM stored.outcomes GROUP BY block_id, repeat
)
SELECT block_id, repeat, complete, coalesce(bugs, 0) AS bugs, coalesce(caught, 0) AS caught, recall,
    of_scans.* EXCLUDE (block_id, repeat, complete), coalesce(located, 0) AS located,
    coalesce(located_by_chance, 0) AS located_by_chance, coalesce(flagged, 0) AS flagged, clean_share
FROM of_scans LEFT JOIN of_bugs USING (block_id, repeat);

-- Pairs that execution or a person also decided are a test of the judge.
CREATE TABLE stored.agreement AS
SELECT s.block_id, count(DISTINCT s.run_id) AS judged_runs, count(j.rank) AS pairs,
    count(j.rank) - count(j.same) AS undecided, count(*) FILTER (j.split) AS split_pairs,
    count(j.same = j.executed) AS executed_pairs, count(*) FILTER (j.same = j.executed) AS executed_agreed,
    count(j.same = j.ruled) AS ruled_pairs, count(*) FILTER (j.same = j.ruled) AS ruled_agreed,
    executed_agreed / nullif(executed_pairs, 0) AS agreement_with_execution,
    ruled_agreed / nullif(ruled_pairs, 0) AS agreement_with_rulings,
    split_pairs / nullif(pairs, 0) AS disagreement
FROM stored.scans s
JOIN stored.matchings m USING (set_name, run_id)
LEFT JOIN stored.judged_pairs j USING (set_name, run_id)
WHERE s.matched AND (m.judge_hash IS NOT NULL OR j.rank IS NOT NULL)
GROUP BY s.block_id;

CREATE TABLE stored.scores AS
WITH of_runs AS (
    SELECT s.block_id, count(DISTINCT s.product) AS products, count(r.run_id) AS runs,
        count(*) FILTER (r.status IN ('capped', 'timed-out')) AS stopped_runs,
        count(*) FILTER (r.status IN ('crashed', 'bad-answer')) AS crashed_runs,
        count(*) FILTER (r.environment = 'bare') AS bare_runs,
        bool_or(r.unlimited) AS unlimited, string_agg(DISTINCT r.model, ', ' ORDER BY r.model) AS model,
        string_agg(DISTINCT r.tool_version, ', ' ORDER BY r.tool_version) AS tool_version,
        CASE WHEN count(r.cap_usd) = count(r.run_id) THEN max(r.cap_usd) END AS cap_usd,
        max(r.finished_at) AS measured_at, max(m.matched_at) FILTER (s.matched) AS matched_at
    FROM stored.scans s
    LEFT JOIN stored.runs r USING (run_id)
    LEFT JOIN stored.matchings m USING (set_name, run_id)
    GROUP BY s.block_id
), means AS (
    SELECT block_id, bool_and(complete) AS complete,
        CASE WHEN count(cost_usd) = count(*) THEN tidy(avg(cost_usd)) END AS cost_usd,
        tidy(avg(COLUMNS(['hits', 'duplicates', 'confirmed', 'false_alarms', 'unjudged', 'located',
            'located_by_chance', 'flagged'])))
    FROM stored.repeats GROUP BY block_id
), ranks AS (
    SELECT d.block_id, count(*) FILTER (verdict = 'worse') AS beaten_by,
        list(other.arm ORDER BY other.arm) FILTER (verdict = 'tie') AS tied_with
    FROM stored.differences d JOIN stored.blocks other ON other.block_id = d.other_id GROUP BY d.block_id
)
SELECT block_id, b.set_name, b.label, b.arm, b.source,
    coalesce(e.bugs, 0) AS bugs, coalesce(e.counted, 0) AS caught, e.share AS recall, e.low, e.high, m.cost_usd,
    b.mode, sets.fixtures, m.complete IS NOT false AS complete,
    CASE WHEN m.complete AND e.share IS NOT NULL THEN 1 + coalesce(beaten_by, 0) END AS rank,
    coalesce(tied_with, []) AS tied_with, coalesce(e.undecided, 0) AS undecided, e.at_least, e.at_most,
    e.effective_bugs, CASE WHEN m.complete THEN tidy(m.cost_usd / nullif(e.counted, 0)) END AS usd_per_catch,
    CASE WHEN b.source = 'run' THEN r.cap_usd END AS cap_usd, r.unlimited IS TRUE AS unlimited,
    coalesce(COLUMNS(m.* EXCLUDE (block_id, complete, cost_usd)), 0), b.repeats,
    coalesce(COLUMNS(['products', 'runs', 'stopped_runs', 'crashed_runs', 'bare_runs']), 0),
    r.model, r.tool_version, b.training_cutoff,
    CASE WHEN b.training_cutoff IS NOT NULL THEN coalesce(later.bugs, 0) END AS bugs_after_cutoff,
    later.share AS recall_after_cutoff,
    (ahead.bugs = e.bugs) IS TRUE AS forward, coalesce(ahead.bugs, 0) AS forward_bugs, ahead.share AS forward_recall,
    a.agreement_with_execution AS judge_agreement_with_execution,
    a.agreement_with_rulings AS judge_agreement_with_rulings, a.disagreement AS judge_disagreement,
    r.measured_at, r.matched_at, sets.set_hash
FROM stored.blocks b
JOIN stored.sets sets USING (set_name)
LEFT JOIN of_runs r USING (block_id)
LEFT JOIN means m USING (block_id)
LEFT JOIN ranks USING (block_id)
LEFT JOIN stored.agreement a USING (block_id)
LEFT JOIN (SELECT * EXCLUDE (products) FROM stored.estimates WHERE dimension = 'all') e USING (block_id)
LEFT JOIN (SELECT block_id, bugs, share FROM stored.estimates WHERE dimension = 'cutoff' AND value = 'after') later
    USING (block_id)
LEFT JOIN (SELECT block_id, bugs, share FROM stored.estimates WHERE dimension = 'forward') ahead USING (block_id);
