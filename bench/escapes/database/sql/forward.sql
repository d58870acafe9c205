-- Recall on the bugs that were reported after the scan had finished, which nothing can have leaked to the arm.

CREATE VIEW forward_by_day AS
SELECT k.* EXCLUDE (block_id), try_cast(value AS DATE) AS day, bugs, counted AS caught, share AS recall, low, high,
    undecided
FROM stored.estimates JOIN stored.keys k USING (block_id)
WHERE dimension = 'forward-by' ORDER BY block_id, value;

CREATE VIEW forward_by_set AS
SELECT k.* EXCLUDE (block_id), s.fixtures, s.until, bugs, counted AS caught, share AS recall, low, high, undecided
FROM stored.estimates JOIN stored.keys k USING (block_id) JOIN stored.sets s USING (set_name)
WHERE dimension = 'forward' ORDER BY label, arm, fixtures, until NULLS LAST, set_name;
