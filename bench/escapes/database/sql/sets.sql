-- Sets, and the issues that they were chosen from. A frozen set's own file holds only this part.
-- Each variable names a JSON Lines file. Times are UTC.
CREATE SCHEMA stored;

CREATE TABLE stored.sets AS
SELECT name AS set_name, state, hash AS set_hash, problem, snapshot, until, fixtures,
    minPerProduct AS min_per_product, maxPerProduct AS max_per_product
FROM read_json(getvariable('sets'), columns = {
    name: 'TEXT', state: 'TEXT', hash: 'TEXT', problem: 'TEXT', snapshot: 'TIMESTAMP', until: 'TIMESTAMP',
    fixtures: 'BOOLEAN', minPerProduct: 'INTEGER', maxPerProduct: 'INTEGER'
}, hive_partitioning = false);

CREATE TABLE stored.products AS
SELECT setName AS set_name, repo AS product, direction, reporters, snapshotSha AS snapshot_sha
FROM read_json(getvariable('products'), columns = {
    setName: 'TEXT', repo: 'TEXT', direction: 'TEXT', reporters: 'TEXT', snapshotSha: 'TEXT'
}, hive_partitioning = false);

CREATE TABLE stored.funnel AS
SELECT setName AS set_name, position, step, removed, "left" AS remaining
FROM read_json(getvariable('funnel'), columns = {
    setName: 'TEXT', position: 'INTEGER', step: 'TEXT', removed: 'INTEGER', "left": 'INTEGER'
}, hive_partitioning = false);

CREATE TABLE stored.entries AS
SELECT setName AS set_name, id, product, issue.number AS issue, language, direction,
    class[1] AS class, severity, snapshot.live AS live, snapshot.basis AS live_basis, executable,
    fixSha AS fix_sha, preFixSha AS pre_fix_sha, introducedAt AS introduced_at, introducedSha AS introduced_sha,
    issue.createdAt AS reported_at, fix.mergedAt AS fixed_at, issue.title AS title, issue.url AS url,
    fix.url AS fix_url, fix.howLinked AS how_linked, class AS classes, snapshot.why AS live_reason,
    alsoReported AS also_reported, issue.signal.reactions AS reactions, issue.signal.comments AS comments,
    tests, coalesce(corrections, []) AS corrections, issue.userWords AS user_words, sites
FROM read_json(getvariable('entries'), columns = {
    setName: 'TEXT', id: 'TEXT', product: 'TEXT', direction: 'TEXT', language: 'TEXT',
    issue: 'STRUCT(number INTEGER, url TEXT, title TEXT, createdAt TIMESTAMP, userWords TEXT,
        signal STRUCT(reactions INTEGER, comments INTEGER))',
    alsoReported: 'INTEGER[]', fix: 'STRUCT(url TEXT, mergedAt TIMESTAMP, howLinked TEXT[])',
    preFixSha: 'TEXT', fixSha: 'TEXT', introducedSha: 'TEXT', introducedAt: 'TIMESTAMP',
    sites: 'STRUCT(path TEXT, lines INTEGER[], symbol TEXT)[]', tests: 'TEXT[]',
    snapshot: 'STRUCT(live BOOLEAN, basis TEXT, why TEXT)', class: 'TEXT[]', severity: 'TEXT',
    executable: 'BOOLEAN', corrections: 'STRUCT("by" TEXT, why TEXT)[]'
}, hive_partitioning = false);

CREATE TABLE stored.candidates AS
SELECT setName AS set_name, product, issue, accepted, reason, fixSha AS fix_sha, preFixSha AS pre_fix_sha,
    live, executable, rule, entryId AS entry_id, title, url
FROM read_json(getvariable('candidates'), columns = {
    setName: 'TEXT', product: 'TEXT', issue: 'INTEGER', url: 'TEXT', title: 'TEXT', accepted: 'BOOLEAN',
    rule: 'INTEGER', reason: 'TEXT', entryId: 'TEXT', fixSha: 'TEXT', preFixSha: 'TEXT', live: 'BOOLEAN',
    executable: 'BOOLEAN'
}, hive_partitioning = false);

CREATE VIEW sets AS FROM stored.sets;
CREATE VIEW funnel AS FROM stored.funnel ORDER BY set_name, position;
CREATE VIEW entries AS SELECT * EXCLUDE (sites) FROM stored.entries;

CREATE VIEW products AS
SELECT p.*, count(e.id) AS entries, count(*) FILTER (e.live) AS live
FROM stored.products p LEFT JOIN stored.entries e USING (set_name, product) GROUP BY ALL ORDER BY ALL;

CREATE VIEW candidates AS
SELECT c.*, e.id IS NOT NULL AS in_set
FROM stored.candidates c
LEFT JOIN stored.entries e ON e.set_name = c.set_name AND e.id = c.entry_id
ORDER BY c.set_name, c.product, c.issue;

CREATE VIEW sites AS
SELECT set_name, id AS entry_id, site.path AS path, site.symbol AS symbol,
    site.lines[1] AS first_line, site.lines[2] AS last_line
FROM (SELECT set_name, id, unnest(sites) AS site FROM stored.entries);
