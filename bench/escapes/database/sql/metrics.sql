-- What `regress` and the history of versions measure. A new metric is one more row here.
--
--   unit      `share`, `count` or `usd`: how it is printed
--   better    1 if more is better, -1 if less is
--   floor     the change that is too small to matter: in its unit, or as a part of the baseline if `relative`
--   item      what the paired test pairs: each `bug`, or each `product`
--   observed  in the sample `s`, for each item. A product with a null among them has no part in the metric.
CREATE TEMP MACRO metrics_of(s) AS [
    -- metric        unit  better floor relative item      observed
    ('recall',       'share',  1, 0.02, false, 'bug',     s.caught),
    ('precision',    'share',  1, 0.02, false, 'product', [s.precision]),
    ('clean-share',  'share',  1, 0.02, false, 'bug',     s.clean),
    ('false-alarms', 'count', -1, 0.5,  false, 'product', [s.false_alarms]),
    ('cost',         'usd',   -1, 0.1,  true,  'product', [s.cost_usd])
]::STRUCT(
    metric TEXT, unit TEXT, better INTEGER, floor DOUBLE, relative BOOLEAN, item TEXT, observed DOUBLE[]
)[];

CREATE TABLE stored.metrics AS
SELECT position, m.* EXCLUDE (observed)
FROM (SELECT unnest(listed) AS m, generate_subscripts(listed, 1) AS position
    FROM (SELECT metrics_of(s) AS listed FROM (SELECT NULL) LEFT JOIN (FROM stored.samples LIMIT 0) s ON true));

CREATE TABLE stored.measures AS
SELECT sample_id, m.metric, m.observed, list_avg(m.observed) AS value
FROM (SELECT s.rowid AS sample_id, unnest(metrics_of(s)) AS m FROM stored.samples s)
WHERE len(m.observed) > 0 AND list_count(m.observed) = len(m.observed);

CREATE VIEW metrics AS SELECT * EXCLUDE (position) FROM stored.metrics ORDER BY position;
