-- Runs and their findings, which depend on no set, and what matching made of them against each set.

CREATE TABLE stored.runs AS
SELECT position AS run_id, label, arm, product, mode, repeat, status, costUsd AS cost_usd, commit, source,
    capUsd AS cap_usd, model, trainingCutoff AS training_cutoff, toolVersion AS tool_version, unlimited, hits,
    startedAt AS started_at, finishedAt AS finished_at, detail, environment, problems, hashes, identity,
    findingsHash AS findings_hash, findingsFile IS NULL AS findings_lost, findingsFile AS findings_file
FROM read_json(getvariable('runs'), columns = {
    position: 'INTEGER', label: 'TEXT', arm: 'TEXT', product: 'TEXT', mode: 'TEXT', commit: 'TEXT',
    repeat: 'INTEGER', status: 'TEXT', detail: 'TEXT', source: 'TEXT', startedAt: 'TIMESTAMP',
    finishedAt: 'TIMESTAMP', costUsd: 'DOUBLE', capUsd: 'DOUBLE', model: 'TEXT', trainingCutoff: 'TIMESTAMP',
    toolVersion: 'TEXT', unlimited: 'BOOLEAN', hits: 'INTEGER', findingsHash: 'TEXT',
    hashes: 'MAP(TEXT, TEXT)', identity: 'JSON', environment: 'TEXT', problems: 'TEXT[]', findingsFile: 'TEXT'
}, hive_partitioning = false);

CREATE TABLE stored.findings AS
SELECT r.run_id, f.rank, f.id AS finding_id, f.title, f.failure, f.location.path AS path,
    try_cast(f.location.line AS INTEGER) AS line, f.location.symbol AS symbol, f.rule,
    f.reproduction.command AS reproduction, f.patch
FROM read_json(getvariable('findings'), columns = {
    rank: 'INTEGER', id: 'TEXT', title: 'TEXT', failure: 'TEXT', rule: 'TEXT', patch: 'TEXT',
    location: 'STRUCT(path TEXT, line TEXT, symbol TEXT)', reproduction: 'STRUCT(command TEXT)'
}, format = 'newline_delimited', filename = true, hive_partitioning = false,
    maximum_object_size = getvariable('longest_line')) f
JOIN stored.runs r ON r.findings_file = f.filename;

ALTER TABLE stored.runs DROP findings_file;

-- A matching is stale once the findings or the set are no longer the ones that it saw.
CREATE TEMP TABLE matching_records AS
SELECT m.setName AS set_name, r.run_id,
    (m.setHash = s.set_hash AND m.findingsHash = r.findings_hash AND NOT r.findings_lost
        AND m.formatVersion = 1 AND m.verdicts IS NOT NULL) IS TRUE AS fresh,
    m.matcherHash AS matcher_hash, m.judgeHash AS judge_hash, m.matchedAt AS matched_at, m.incomplete,
    m.verdicts, m.locatedByChance AS chances, m.judged
FROM read_json(getvariable('matchings'), columns = {
    formatVersion: 'INTEGER', label: 'TEXT', arm: 'TEXT', product: 'TEXT', mode: 'TEXT', commit: 'TEXT',
    repeat: 'INTEGER', setName: 'TEXT', setHash: 'TEXT', findingsHash: 'TEXT', matcherHash: 'TEXT',
    judgeHash: 'TEXT', matchedAt: 'TIMESTAMP', incomplete: 'TEXT[]', locatedByChance: 'MAP(TEXT, DOUBLE)',
    verdicts: 'STRUCT(rank INTEGER, findingId TEXT, status TEXT, reason TEXT, confirmedBy TEXT,
        matches STRUCT(entryId TEXT, rung TEXT, isCatch BOOLEAN, reason TEXT)[])[]',
    judged: 'STRUCT(rank INTEGER, entryId TEXT, same BOOLEAN, executed BOOLEAN, ruled BOOLEAN,
        votes STRUCT(judge TEXT, same BOOLEAN, reason TEXT)[])[]'
}, format = 'newline_delimited', hive_partitioning = false, maximum_object_size = getvariable('longest_line')) m
JOIN stored.runs r USING (label, arm, product, mode, commit, repeat)
JOIN stored.sets s ON s.set_name = m.setName;

CREATE TABLE stored.matchings AS SELECT * EXCLUDE (verdicts, chances, judged) FROM matching_records;

CREATE TABLE stored.verdicts AS
SELECT set_name, run_id, v.rank, v.findingId AS finding_id, v.status, v.reason, v.confirmedBy AS confirmed_by,
    v.matches
FROM (SELECT set_name, run_id, unnest(verdicts) AS v FROM matching_records WHERE fresh);

CREATE TABLE stored.matches AS
SELECT set_name, run_id, rank, finding_id, status, m.entryId AS entry_id, m.rung, m.isCatch AS is_catch, m.reason
FROM (SELECT set_name, run_id, rank, finding_id, status, unnest(matches) AS m FROM stored.verdicts);

CREATE TEMP TABLE chances AS
SELECT set_name, run_id, unnest(map_keys(chances)) AS entry_id, unnest(map_values(chances)) AS chance
FROM matching_records WHERE fresh;

CREATE TABLE stored.judged_pairs AS
SELECT set_name, run_id, j.rank, j.entryId AS entry_id, j.same, j.executed, j.ruled, j.votes,
    len(list_distinct([vote.same FOR vote IN j.votes])) > 1 AS split
FROM (SELECT set_name, run_id, unnest(judged) AS j FROM matching_records WHERE fresh);

CREATE VIEW runs AS SELECT * EXCLUDE (run_id), run_id FROM stored.runs;

-- Once for each set that its run is matched against. Until then it has no set and no status.
CREATE VIEW findings AS
SELECT m.set_name, r.label, r.arm, r.product, r.mode, r.repeat, f.finding_id, f.rank, f.title,
    CASE WHEN m.fresh THEN coalesce(v.status, 'unjudged') END AS status,
    v.reason, v.confirmed_by, r.commit, f.path, f.line, f.rule, f.failure, f.reproduction, r.run_id
FROM stored.findings f
JOIN stored.runs r ON r.run_id = f.run_id
LEFT JOIN (FROM stored.matchings WHERE fresh) m ON m.run_id = f.run_id
LEFT JOIN stored.verdicts v ON v.set_name = m.set_name AND v.run_id = f.run_id AND v.rank = f.rank;

CREATE VIEW matches AS
SELECT m.set_name, r.label, r.arm, r.product, r.mode, r.repeat, m.finding_id, m.entry_id, m.rung, m.is_catch,
    m.rank, m.reason, r.commit, run_id
FROM stored.matches m JOIN stored.runs r USING (run_id);

CREATE VIEW judged_pairs AS
SELECT j.set_name, r.label, r.arm, r.product, r.mode, r.repeat, j.* EXCLUDE (set_name, run_id), run_id
FROM stored.judged_pairs j JOIN stored.runs r USING (run_id);
