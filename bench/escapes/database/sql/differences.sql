-- Each arm against each other arm of its label, bug by bug. Only blocks without a gap are compared.
CREATE TABLE stored.differences AS
WITH bugs AS (
    SELECT b.block_id, b.set_name, b.label, b.mode, s.product, s.entry_id, s.score
    FROM slices s JOIN stored.blocks b USING (block_id)
    WHERE s.dimension = 'all' AND block_id NOT IN (SELECT block_id FROM stored.scans WHERE gap IS NOT NULL)
), by_product AS (
    SELECT a.block_id, b.block_id AS other_id, product, count(*) AS n, fsum(a.score - b.score) AS total,
        fsum((a.score - b.score) ^ 2) AS squares
    FROM bugs a JOIN bugs b USING (set_name, label, mode, product, entry_id)
    WHERE a.block_id <> b.block_id GROUP BY ALL
), pooled AS (
    -- As in McNemar's test, the variance is never less than that of the bugs on which the arms differ. One more such
    -- bug on each side keeps a few lucky catches from separating them: it takes six to none, as in the exact test.
    SELECT block_id, other_id, sum(n)::BIGINT AS bugs, fsum(total) / bugs AS mean,
        z() / bugs * sqrt(2 + greatest(
            fsum(squares),
            variance_between(count(*), fsum(total ^ 2) - 2 * mean * fsum(total * n) + mean ^ 2 * sum(n * n))
        )) AS margin
    FROM by_product GROUP BY block_id, other_id
)
SELECT block_id, other_id, bugs, tidy(mean) AS difference,
    tidy(greatest(mean - margin, -1)) AS low, tidy(least(mean + margin, 1)) AS high,
    CASE WHEN mean > margin THEN 'better' WHEN mean < -margin THEN 'worse' ELSE 'tie' END AS verdict
FROM pooled;

CREATE VIEW differences AS
SELECT a.set_name, a.label, a.mode, a.arm, b.arm AS other_arm, d.* EXCLUDE (block_id, other_id)
FROM stored.differences d
JOIN stored.blocks a USING (block_id)
JOIN stored.blocks b ON b.block_id = d.other_id
ORDER BY d.block_id, d.other_id;
